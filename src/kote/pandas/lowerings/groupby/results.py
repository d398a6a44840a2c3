"""From requests for aggregates to the columns and index of the result."""

from collections.abc import Sequence

import numpy as np
import pandas

from kote.pandas.internals import Values
from kote.pandas.lowerings.groupby.functions import FUNCTIONS, Recipe
from kote.pandas.lowerings.groupby.groups import Groups, Keys
from kote.pandas.lowerings.groupby.keys import Grouping
from kote.pandas.lowerings.reductions.request import Request
from kote.pandas.plans import Column, Decline, FramePlan, LazyIndex, PositionIndex, Rows
from kote.pandas.plans.dtypes import Storage


def aggregate(
    grouping: Grouping,
    rows: Rows,
    requests: Sequence[tuple[Column, Request]],
    *,
    by_block: bool = False,
) -> tuple[LazyIndex, list[Column]]:
    """A column for each request, all from one aggregation.

    `by_block` says that pandas would aggregate NumPy columns of one dtype together.
    """
    keys = Keys(grouping, rows, aggregating=True)
    recipes = [FUNCTIONS[request.function](keys, column, request) for column, request in requests]
    aggregates = [aggregate for recipe in recipes for aggregate in recipe.aggregates]
    # Often only one column of a whole frame's result is used.
    groups = Groups(keys, aggregates, whole=not by_block or len(requests) == 1)
    columns, start = [], 0
    for recipe in recipes:
        columns.append(recipe.finish(groups, groups.values[start : start + len(recipe.aggregates)]))
        start += len(recipe.aggregates)
    if by_block:
        inputs = [column for column, _ in requests]
        check_blocks_agree(inputs, [recipe.narrows for recipe in recipes], columns)
    if keys.has_unobserved:
        return _with_unobserved(groups, recipes, columns)
    return groups.index(), columns


def check_blocks_agree(
    inputs: Sequence[Column], narrowing: Sequence[bool], results: Sequence[Column]
) -> None:
    """pandas narrows all the results of a block or none, and a plan does not know the blocks."""
    siblings: dict[object, list[Column]] = {}
    for column, narrows, result in zip(inputs, narrowing, results, strict=True):
        if narrows and column.storage is Storage.NUMPY:
            siblings.setdefault(column.dtype, []).append(result)
    if any(len(same) > 1 and len({c.dtype for c in same}) > 1 for same in siblings.values()):
        raise Decline("only some results of one dtype fit it, so theirs depends on pandas' blocks")


def _with_unobserved(
    groups: Groups, recipes: Sequence[Recipe], columns: Sequence[Column]
) -> tuple[LazyIndex, list[Column]]:
    """Computed at the call: the groups that no row is in must be fitted in among the others."""
    index, arrays, places = groups.with_unobserved(columns)
    rows = Rows.in_memory(len(index))
    return PositionIndex(rows, index), [
        Column.from_values(_spread_out(values, places, recipe), rows)
        for values, recipe in zip(arrays, recipes, strict=True)
    ]


def _spread_out(values: Values, places: Values, recipe: Recipe) -> Values:
    if recipe.zero_if_unobserved or recipe.one_if_unobserved:
        kind = {"m": pandas.Timedelta, "b": bool}.get(values.dtype.kind, int)
        fill = kind(int(recipe.one_if_unobserved))
        filled = pandas.api.extensions.take(values, places, allow_fill=True, fill_value=fill)
        return filled.astype(values.dtype, copy=False)
    if isinstance(values, np.ndarray) and values.dtype.kind in "biu" and (places < 0).any():
        values = values.astype(np.float64)
    return pandas.api.extensions.take(values, places, allow_fill=True)


def keys_as_columns(frame: FramePlan, *, may_skip: bool) -> FramePlan:
    """The result for `as_index=False`.

    A key is left out if a column has its name. Without `may_skip` pandas raises instead.
    """
    names, levels = frame.index.names, frame.index.levels()
    if len(names) > 1 and any(isinstance(name, int | float | np.number) for name in names):
        raise Decline("pandas may take a key's name for the number of a level")
    for number in reversed(range(len(names))):
        name = names[number]
        if name is None:
            name = "index" if len(names) == 1 else f"level_{number}"
        if type(name) is not str and not frame.labels.is_flat:
            raise Decline("a key's name does not fit the levels of the labels")
        # `reset_index` looks for the whole label, and the other way for its first level.
        if (name if may_skip or frame.labels.is_flat else (name, "")) not in frame.labels:
            frame = frame.insert(0, name, levels[number])
        elif not may_skip:
            raise Decline(f"{name!r} names both a key and a result")
    return frame.with_default_index()
