"""A value joined, looked up or concatenated with some of its own rows."""

from pandas import DataFrame, Series

from .operands import (
    call,
    dtypes,
    has_plain_labels,
    is_comparable,
    is_everyday,
    keywords,
    labels,
    pick,
    series,
)
from .step import Step, step

_PARTS = ["x.head(3)", "x.tail(4)", "x.iloc[1:6]", "x.head(0)"]
_MOST_ROWS = 3000


def _is_plain_frame(x):
    return (
        has_plain_labels(x)
        and x.columns.dtype == "str"
        and not any(label.endswith(("_x", "_y", "_merge")) for label in x.columns)
        and all(map(is_comparable, dtypes(x)))
    )


@step(DataFrame, weight=2)
def merge(draw, x):
    on = labels(draw, x, is_comparable, most=2)
    how = pick(draw, "left", "inner", "outer", "right", "left_anti", "right_anti")
    named = keywords(draw, sort=[True], indicator=[True])
    other = pick(draw, *_PARTS) if len(x) < _MOST_ROWS else "x.head(1)"
    # pandas 3.0 may shuffle the rows of an inner join.
    native = _is_plain_frame(x) and how != "inner" and all(map(is_everyday, dtypes(x, on)))
    return Step(f"x = x.merge({other}, {call(how, on, **named)})", native)


@step(DataFrame)
def join(draw, x):
    other = pick(draw, *_PARTS) if len(x) < _MOST_ROWS else "x.head(1)"
    named = keywords(draw, how=["inner", "outer", "right", "left_anti"], sort=[True])
    return Step(f"x = x.join({other}.add_suffix('_r'), {call(**named)})", native=False)


@step(DataFrame, Series)
def concat(draw, x):
    named = keywords(draw, ignore_index=[True], axis=[0, 0, 1])
    parts = "x, x" if named.get("axis") else f"{pick(draw, *_PARTS)}, x"
    native = x.ndim == 2 and x.shape[1] > 0 and _is_plain_frame(x)
    return Step(f"x = pd.concat([{parts}], {call(**named)})", native)


@step(DataFrame, Series)
def map_values(draw, x):
    keys, _ = series(draw, x, is_comparable)
    values = pick(draw, "[4, 5]", "[0.5, nan]", "['p', 'q']", "[True, False]")
    table = f"dict(zip({keys}.head(2).tolist(), {values}))"
    return Step(f"x = {keys}.map({table}, {call(**keywords(draw, na_action=['ignore']))})", False)
