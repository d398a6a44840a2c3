"""`sort_values`, `nlargest` and `nsmallest`."""

from pandas import DataFrame, Series

from .operands import (
    call,
    dtypes,
    has_plain_labels,
    is_comparable,
    is_numpy_number,
    keywords,
    labels,
    pick,
    rarely,
)
from .step import Step, step


@step(DataFrame, Series, weight=4)
def sort_values(draw, x):
    by, keys = [], [x.dtype] if x.ndim == 1 else []
    if x.ndim == 2:
        by = labels(draw, x, is_comparable)
        keys = dtypes(x, by)
        if x.index.names[-1] is not None and pick(draw, False, True):
            by.append(x.index.names[-1])
            keys.append(x.index.get_level_values(-1).dtype)
    named = keywords(
        draw,
        ascending=[False, [pick(draw, False, True) for _ in by or [0]]],
        na_position=["first", "last"],
        ignore_index=[False, True],
        kind=["stable", "quicksort"],
    )
    native = has_plain_labels(x) and all(map(is_comparable, keys))
    # pandas 3.0 overlooks `ignore_index` on a Series that is already in order.
    native = native and not (x.ndim == 1 and named.get("ignore_index"))
    if not native:
        named["kind"] = "stable"  # A fallback breaks ties in pandas' way.
    arguments = [pick(draw, by, by[0]) if len(by) == 1 else by] if by else []
    form = "x.sort_values({}, inplace=True)" if named and rarely(draw) else "x = x.sort_values({})"
    return Step(
        form.format(call(*arguments, **named)),
        native,
        reference=form.format(call(*arguments, **named | {"kind": "stable"})),
        runs=True,
    )


@step(DataFrame, Series, weight=2)
def extremes(draw, x):
    count = pick(draw, 3, 1, 2, 5, 12, 100, 0)
    by = labels(draw, x, lambda dtype: dtype.kind in "iufbmM", most=2) if x.ndim == 2 else []
    arguments = [count, pick(draw, by, by[0]) if len(by) == 1 else by] if by else [count]
    named = keywords(draw, keep=["first", "last", "all"])
    native = count > 0 and len(by) < 2 and all(map(is_numpy_number, dtypes(x, by)))
    code = f"x = x.{pick(draw, 'nlargest', 'nsmallest')}({call(*arguments, **named)})"
    return Step(code, native and has_plain_labels(x), runs=True)
