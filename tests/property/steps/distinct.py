"""Duplicates and counts of values."""

from pandas import DataFrame, Series

from .grouping import groups
from .operands import call, dtypes, has_plain_labels, is_comparable, keywords, labels, pick
from .step import Step, step


def _subset(draw, x):
    """The arguments that choose columns, and whether the engine must compare those."""
    chosen = labels(draw, x, is_comparable) if x.ndim == 2 and pick(draw, True, False) else None
    values = dtypes(x, chosen)
    native = has_plain_labels(x) and bool(values) and all(map(is_comparable, values))
    return [chosen] if chosen else [], native and "absent" not in (chosen or ())


@step(DataFrame, Series, weight=2)
def duplicates(draw, x):
    subset, native = _subset(draw, x)
    arguments = call(*subset, **keywords(draw, keep=["last", False]))
    method = pick(draw, "drop_duplicates", "drop_duplicates", "duplicated")
    return Step(f"x = x.{method}({arguments})", native, runs=True)


@step(DataFrame, Series, weight=2)
def value_counts(draw, x):
    subset, native = _subset(draw, x)
    named = keywords(draw, normalize=[True], sort=[False], ascending=[True], dropna=[False])
    native = native and x.ndim == 1 and "sort" not in named
    return Step(f"x = x.value_counts({call(*subset, **named)})", native, runs=True)


@step(DataFrame, Series)
def value_counts_by_group(draw, x):
    named = keywords(draw, normalize=[True], sort=[False], ascending=[True])
    return Step(f"x = {groups(draw, x).text}.value_counts({call(**named)})", native=False)
