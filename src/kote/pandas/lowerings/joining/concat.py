"""`concat`: its arguments, and the labels of its result."""

import functools
from collections.abc import Hashable, Iterator, Sequence, ValuesView
from typing import Any

import numpy as np
import pandas

from kote.pandas.face.dispatch import wrap_function
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import is_lazy, plan_of
from kote.pandas.internals import NO_DEFAULT, computed_length
from kote.pandas.lowerings.joining.request import require_many_rows, with_shared_attrs
from kote.pandas.lowerings.joining.stacking import stacked
from kote.pandas.lowerings.joining.subsets import with_gaps
from kote.pandas.plans import (
    Column,
    Decline,
    FramePlan,
    Labels,
    LazyIndex,
    ObjectPlan,
    PositionIndex,
    SeriesPlan,
)
from kote.pandas.plans.alignment import aligned_columns
from kote.pandas.plans.fallback import InPandas
from kote.pandas.plans.late_index import LateIndex
from kote.pandas.plans.stored import secured_index
from kote.settings import options

_FEW_PARTS = 8
_SHORT_SHARE = 0.125
_public_concat = wrap_function("concat", pandas.concat, row_work=True)


@lowers("concat")
def concat(objs: Any, **arguments: Any) -> Any:
    if isinstance(objs, Iterator | ValuesView):
        # An iterator can be read only once, so the call starts again with what it gave.
        return _public_concat(list(objs), **arguments)
    if not arguments.keys() <= {"axis", "join", "ignore_index", "keys", "names", "sort"}:
        raise Decline(f"the lowering does not take these arguments: {', '.join(arguments)}")
    return _concat(objs, **arguments)


def _concat(
    objs: Any,
    *,
    axis: object = 0,
    join: object = "outer",
    ignore_index: object = False,
    keys: Any = None,
    names: Any = None,
    sort: object = NO_DEFAULT,
) -> Any:
    if type(objs) is dict and keys is None:
        keys, objs = list(objs), list(objs.values())
    if type(objs) not in (list, tuple):
        raise Decline("the objects are not in a list, a tuple or a dict")
    objects = list(objs) if keys is not None else [obj for obj in objs if obj is not None]
    require_many_rows(objects)
    if len(objects) > _FEW_PARTS and _are_mostly_short(objects):
        raise Decline("there are few rows in each part", row_work=False)
    if type(ignore_index) is not bool or not (sort is NO_DEFAULT or type(sort) is bool):
        raise Decline("ignore_index or sort is not a bool")
    if not isinstance(join, str) or join not in ("inner", "outer"):
        raise Decline("join is unknown")
    if keys is not None or names is not None:
        _check_keys(keys, names, len(objects), ignore_index)
    parts: list[ObjectPlan] = [plan_of(obj) for obj in objects]
    if keys is None and join == "outer" and all(obj.ndim == 2 for obj in objects):
        kept = [n for n, part in enumerate(parts) if part.columns or not part.rows.is_empty()]
        objects, parts = [objects[n] for n in kept], [parts[n] for n in kept]
    if not parts or not all(part.columns for part in parts):
        raise Decline("a frame has no columns")
    if any(part.index.has_levels() != (len(part.index.names) > 1) for part in parts):
        raise Decline("a MultiIndex has one level")
    if type(axis) in (int, str) and axis in (1, "columns"):
        labels = _labels_by_pandas(parts, axis=1, ignore_index=ignore_index, keys=keys, names=names)
        return with_shared_attrs(_side_by_side(parts, labels, join, sort), objects)
    if type(axis) not in (int, str) or axis not in (0, "index"):
        raise Decline("axis is unknown")
    if len({type(part) for part in parts}) > 1:
        raise Decline("frames are mixed with Series")
    make_index = PositionIndex if ignore_index else _appended_index(parts, keys, names)
    return with_shared_attrs(_end_to_end(parts, make_index, join, sort), objects)


def _are_mostly_short(objects: Sequence[Any]) -> bool:
    """Recording one column of a part takes as long as pandas takes to copy thousands of rows."""
    rows = sum(_expected_length(obj) for obj in objects)
    return rows < len(objects) * options.min_rows * _SHORT_SHARE


def _expected_length(obj: Any) -> int:
    if not is_lazy(obj):
        return computed_length(obj)
    known: int | None = plan_of(obj).rows.known_length
    return options.min_rows if known is None else known


def _check_keys(keys: object, names: object, count: int, ignore_index: bool) -> None:
    if not isinstance(keys, list | tuple) or len(keys) != count or ignore_index:
        raise Decline("keys is not a list with a label for each object")
    if {type(key) for key in keys} not in ({str}, {int}) or len(set(keys)) < count:
        raise Decline("the keys are not distinct strings or integers")
    if names is not None and not (
        type(names) is list and names and all(name is None or type(name) is str for name in names)
    ):
        raise Decline("names is not a list of strings")


def _end_to_end(parts: Sequence[Any], make_index: Any, join: str, sort: object) -> ObjectPlan:
    sources = [part.rows for part in parts]
    if isinstance(parts[0], SeriesPlan):
        rows, (column,) = stacked(sources, [[part.column for part in parts]])
        return SeriesPlan(make_index(rows), column, _shared_name([part.name for part in parts]))
    labels = parts[0].labels
    if sort is not True and labels.is_text and all(labels.identical(p.labels) for p in parts):
        table: list[Sequence[Column | None]] = [part.columns for part in parts]
    else:
        if not all(part.labels.is_flat and part.labels.index.is_unique for part in parts):
            raise Decline("the column labels repeat, or have levels")
        if any(part.labels.index.dtype.kind == "M" for part in parts) and sort is NO_DEFAULT:
            raise Decline("pandas may sort labels that are dates, with a warning")
        labels = _labels_by_pandas(parts, join=join, sort=sort)
        table = [
            [
                part.columns[n] if n >= 0 else None
                for n in part.labels.index.get_indexer(labels.index)
            ]
            for part in parts
        ]
    pieces = list(zip(*table, strict=True))
    rows, columns = stacked(sources, pieces)
    # Columns that share a block in every part share one in pandas' result.
    block_keys: dict[object, object] = {}
    for column, own in zip(columns, pieces, strict=True):
        keys = tuple(piece and piece.block_key for piece in own)
        if None not in keys:
            column.block_key = block_keys.setdefault(keys, object())
    return FramePlan(make_index(rows), columns, labels)


def _shared_name(names: Sequence[Hashable]) -> Hashable:
    if not all(name is None or type(name) in (str, int) for name in names):
        raise Decline("a name is not a string or an integer")
    return names[0] if len(set(names)) == 1 else None


def _appended_index(parts: Sequence[ObjectPlan], keys: Any, names: Any) -> Any:
    """A function from the result's rows to their index."""
    indexes = [part.index for part in parts]
    if len({len(index.names) for index in indexes}) > 1:
        raise Decline("the indexes have different numbers of levels")
    each_level = zip(*(index.names for index in indexes), strict=True)
    shared = [_shared_name(level) for level in each_level]
    first = indexes[0]
    may_be_range = not (first.has_levels() or first.is_only_values())
    if keys is None and may_be_range and first.names[0] != shared[0]:
        raise Decline("a range may keep its name, though the other indexes have different ones")
    if keys is not None:
        keys, names = list(keys), list(names or [None])
        if len(names) not in (1, 1 + len(shared)):
            raise Decline("there is not a name for each level")
        if len(names) == 1 and len({index.names for index in indexes}) > 1:
            raise Decline("the names of the levels depend on whether the labels are equal")
        shared = names + shared if len(names) == 1 else names
    secured = [
        PositionIndex(i.rows, secured_index(i.get())) if i.is_known() else i for i in indexes
    ]
    build = functools.partial(_append, secured, keys)
    return functools.partial(LateIndex, names=shared, build=build)


def _append(indexes: Sequence[LazyIndex], keys: list[Hashable] | None) -> Any:
    first, *others = (index.get() for index in indexes)
    if keys is None:
        return first.append(others)
    with InPandas():
        frames = [pandas.DataFrame(index=index) for index in (first, *others)]
        return pandas.concat(frames, keys=keys).index


def _side_by_side(
    parts: Sequence[ObjectPlan], labels: Labels, join: str, sort: object
) -> FramePlan:
    first = parts[0]
    if sort is True:
        raise Decline("the rows are to be sorted")
    columns, subsets = list(first.columns), []
    for part in parts[1:]:
        if part.index.names != first.index.names:
            raise Decline("the indexes have different names")
        if join == "outer" and (own := _spread_over(first, part)) is not None:
            subsets.append(part.index)
            columns += own
        elif _is_same_index(first.index, part.index):
            columns += aligned_columns(first, part)
        else:
            raise Decline("the indexes differ, so the rows need aligning")
    if not subsets:
        return FramePlan(first.index, columns, labels)
    union = functools.partial(_union, [part.index for part in parts])
    return FramePlan(LateIndex(first.rows, first.index.names, union), columns, labels)


def _spread_over(first: ObjectPlan, part: ObjectPlan) -> list[Column] | None:
    """The columns of `part`, if a mask took it from `first`, whose labels are a rising range."""
    if part.rows.origin is None or not first.index.is_known():
        return None
    labels = first.index.get()
    return with_gaps(first, part) if type(labels) is pandas.RangeIndex and labels.step > 0 else None


def _union(indexes: Sequence[LazyIndex]) -> Any:
    """Equal to the first, but whether it is still a range is up to pandas."""
    frames = [pandas.DataFrame(index=index.get()) for index in indexes]
    return pandas.concat(frames, axis=1, keys=range(len(frames))).index


def _is_same_index(first: LazyIndex, second: LazyIndex) -> bool:
    if first.rows is second.rows and first.parts is second.parts:
        return True
    ours, theirs = first.get(), second.get()
    # Equal MultiIndexes may have different levels.
    return bool(ours.is_(theirs) or (ours.nlevels == 1 and ours.identical(theirs)))


def _labels_by_pandas(parts: Sequence[ObjectPlan], **arguments: Any) -> Labels:
    """The column labels that pandas gives to objects like these, with one row each."""
    with InPandas():
        stand_ins = [
            pandas.DataFrame(np.zeros((1, len(part.columns))), columns=part.labels.index.view())
            if isinstance(part, FramePlan)
            else pandas.Series([0.0], name=getattr(part, "name", None))
            for part in parts
        ]
        try:
            return Labels.of(pandas.concat(stand_ins, **arguments).columns)
        except (AssertionError, TypeError, ValueError) as error:
            raise Decline(str(error)) from None
