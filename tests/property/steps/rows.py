"""Masks, `loc`, `head`, `tail` and `reset_index`."""

from pandas import DataFrame, Series

from .elementwise import predicate
from .operands import has_plain_labels, label, labels, pick
from .step import Step, step


@step(DataFrame, Series, weight=4)
def mask(draw, x):
    condition, native = predicate(draw, x)
    return Step(pick(draw, f"x = x[{condition}]", f"x = x.loc[{condition}]"), native)


@step(DataFrame)
def mask_and_columns(draw, x):
    condition, native = predicate(draw, x)
    return Step(f"x = x.loc[{condition}, {pick(draw, labels, label)(draw, x)!r}]", native)


@step(DataFrame, Series, weight=3)
def head_or_tail(draw, x):
    count = pick(draw, "", 3, 10, 1, 2, 0, -2, 1000)
    return Step(f"x = x.{pick(draw, 'head', 'head', 'tail')}({count})", native=True)


@step(DataFrame, Series, weight=2)
def reset_index(draw, x):
    drop = pick(draw, False, True)
    levels = [x.index.get_level_values(n) for n in range(x.index.nlevels)]
    typed = all(level.dtype != object for level in levels)
    typed = typed and not (x.ndim == 1 and isinstance(x.name, tuple))
    return Step(f"x = x.reset_index(drop={drop})", drop or (typed and has_plain_labels(x)))


@step(DataFrame, Series)
def through_pandas(draw, x):
    """A call that kote leaves to pandas; the next one starts from its result."""
    return Step(pick(draw, "x = x.iloc[::-2]", "x = x.shift()", "x = x.copy()"), native=False)
