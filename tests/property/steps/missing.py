"""`isna`, `fillna`, `dropna`, `where` and `mask`."""

from pandas import DataFrame, Series

from .elementwise import predicate
from .operands import (
    call,
    dtypes,
    has_plain_labels,
    is_everyday,
    is_numpy_number,
    keywords,
    label,
    labels,
    pick,
    scalar,
    series,
)
from .step import Step, step


def _is_everyday(x):
    return has_plain_labels(x) and all(map(is_everyday, dtypes(x))) and bool(dtypes(x))


@step(DataFrame, Series)
def isna(draw, x):
    return Step(f"x = x.{pick(draw, 'isna', 'notna')}()", _is_everyday(x))


@step(Series, weight=2)
def fill_series(draw, x):
    value, suits = scalar(draw, x)
    return Step(f"x = x.fillna({value})", suits and is_everyday(x.dtype))


@step(DataFrame)
def fill_frame(draw, x):
    if pick(draw, False, True):
        return Step("x = x.fillna(0)", _is_everyday(x) and all(map(is_numpy_number, dtypes(x))))
    chosen = label(draw, x)
    values = x.get(chosen)
    value, suits = scalar(draw, values if isinstance(values, Series) else None)
    return Step(f"x = x.fillna({{{chosen!r}: {value}}})", suits and _is_everyday(x))


@step(DataFrame, Series)
def dropna(draw, x):
    choices = {"ignore_index": [True]}
    if x.ndim == 2:
        choices["subset"] = [labels(draw, x)]
        choices |= pick(draw, {"how": ["any", "all"]}, {"thresh": [1, 2]})
    return Step(f"x = x.dropna({call(**keywords(draw, **choices))})", _is_everyday(x))


@step(DataFrame, Series, weight=2)
def where(draw, x):
    text, values = series(draw, x)
    condition, native = predicate(draw, x, depth=1)
    native = native and values is not None and is_numpy_number(values.dtype)
    form = pick(draw, "scalar", "nothing", "column")
    if form == "scalar":
        other, suits = scalar(draw, values)
        condition, native = f"{condition}, {other}", native and suits
    elif form == "column":
        other, others = series(draw, x)
        condition = f"{condition}, {other}"
        native = native and others is not None and others.dtype == values.dtype
    target = "x" if x.ndim == 1 else pick(draw, "x['new']", "x")
    code = f"{target} = {text}.{pick(draw, 'where', 'mask')}({condition})"
    return Step(code, native and not x.empty)
