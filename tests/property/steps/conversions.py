"""Parsing, bins, aggregates of rows, `query`, and values that pandas holds as objects."""

from pandas import DataFrame, Series

from .operands import is_number, is_numpy_number, label, labels, pick, series
from .step import Step, step


def _target(x):
    return "x" if x.ndim == 1 else "x['new']"


def _is_datetime(dtype):
    return dtype.kind == "M"


@step(DataFrame, Series)
def through_text(draw, x):
    function, suits = pick(draw, ("to_numeric", is_number), ("to_datetime", _is_datetime))
    text, _ = series(draw, x, suits)
    errors = pick(draw, "raise", "coerce")
    return Step(f"{_target(x)} = pd.{function}({text}.astype(str), errors={errors!r})", False)


@step(DataFrame, Series)
def from_counts(draw, x):
    text, _ = series(draw, x, is_number)
    function, unit = pick(draw, "to_datetime", "to_timedelta"), pick(draw, "D", "s", "ms")
    return Step(f"{_target(x)} = pd.{function}({text}, unit={unit!r})", False)


@step(DataFrame, Series)
def bins(draw, x):
    text, _ = series(draw, x, is_number)
    edges = pick(draw, "cut({}, [-5, 0, 1, 7.5]", "cut({}, 3, right=False", "qcut({}, 2")
    return Step(f"{_target(x)} = pd.{edges.format(text)}, labels={pick(draw, None, False)})", False)


@step(DataFrame, Series, weight=2)
def as_objects(draw, x):
    if pick(draw, True, False):
        text, _ = series(draw, x, lambda dtype: dtype == "str")
        made = pick(draw, "str.split(' ').str[0]", "str.split('b').str[-1].str.upper()")
    else:
        text, _ = series(draw, x, _is_datetime)
        made = pick(draw, "dt.date", "dt.to_period('M')", "dt.strftime('%d %b %Y')")
    return Step(f"{_target(x)} = {text}.{made}", False)


@step(DataFrame)
def explode(draw, x):
    chosen = label(draw, x, lambda dtype: dtype == "str")
    return Step(f"x[{chosen!r}] = x[{chosen!r}].str.split()\nx = x.explode({chosen!r})", False)


@step(DataFrame)
def across(draw, x):
    chosen = labels(draw, x, is_numpy_number)
    function = pick(draw, "min", "max", "any", "all", "count", "sum", "mean")
    return Step(f"x['new'] = x[{chosen!r}].{function}(axis=1)", False)


@step(DataFrame)
def query(draw, x):
    first, second = label(draw, x, is_number), label(draw, x, is_number)
    return Step(f"x = x.query('`{first}` > 0 or `{second}` in [1, 2]')", False)
