"""Where pandas cuts an object into groups for a user's function, and puts the results together."""

import copyreg
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np
import pandas
from numpy.typing import NDArray
from pandas._libs import lib
from pandas._libs.internals import BlockPlacement
from pandas.core import apply, common
from pandas.core.groupby.groupby import GroupBy
from pandas.core.groupby.ops import BaseGrouper
from pandas.core.internals.managers import SingleBlockManager
from pandas.core.util.numba_ import maybe_use_numba

from kote.pandas.internals.callers import part_of_pandas
from kote.pandas.internals.names import TIME_ARRAYS, Block, Manager, Values
from kote.pandas.internals.objects import has_plain_flags

Split: TypeAlias = Callable[[Any, NDArray[np.intp], Iterator[slice]], Iterable[Any] | None]
"""From an object, the order of its rows and each group's span in that, to the groups.

`None` leaves them to pandas.
"""

GROUP_BYS = (pandas.api.typing.DataFrameGroupBy, pandas.api.typing.SeriesGroupBy)


def splitting_with(split: Split) -> Callable[[Any], None]:
    """A function that makes a group-by get its groups from `split` from then on."""

    class Splitter:
        def __init__(self, grouper: Any, data: Any) -> None:
            self.grouper, self.data = grouper, data
            self.original = BaseGrouper._get_splitter(grouper, data)

        def __getattr__(self, name: str) -> Any:
            """`quantile` reads the sorted rows off a splitter, and does not iterate."""
            return getattr(self.original, name)

        def __iter__(self) -> Iterator[Any]:
            grouper, groups = self.grouper, None
            if grouper.ngroups:
                starts, ends = lib.generate_slices(grouper._sorted_ids, grouper.ngroups)
                spans = map(slice, starts.tolist(), ends.tolist())
                groups = split(self.data, grouper.result_ilocs, spans)
            yield from self.original if groups is None else groups

    def get_splitter(self: Any, data: Any) -> Splitter:
        return Splitter(self, data)

    def reduce(self: Any, protocol: int) -> Any:
        return vars(copyreg)["_reconstructor"], (BaseGrouper, object, None), self.__dict__

    members = {"_get_splitter": get_splitter, "__reduce_ex__": reduce}
    grouper_class = type("BaseGrouper", (BaseGrouper,), members)

    def install(grouped: Any) -> None:
        if type(grouped._grouper) is BaseGrouper:
            grouped._grouper.__class__ = grouper_class

    return install


def exclude_keys_with(grouped: Any, without: Callable[[frozenset[Hashable]], Any]) -> None:
    """If pandas is yet to drop the keys from a grouped frame, let `without` do that."""
    cache = grouped.__dict__.setdefault("_cache", {})
    if grouped._selection is None and grouped.exclusions and "_obj_with_exclusions" not in cache:
        cache["_obj_with_exclusions"] = without(grouped.exclusions)


def install_unsorting(cls: Any) -> None:
    """pandas sorts the results of `transform` back, where inverting the order is enough."""

    def in_row_order(self: Any, result: Any) -> Any:
        grouper = self._grouper
        order = grouper.result_ilocs
        if grouper.has_dropped_na or grouper.is_monotonic or len(order) != len(result):
            return GroupBy._set_result_index_ordered(self, result)
        places = np.empty_like(order)
        places[order] = np.arange(len(order))
        return result.reset_index(drop=True).take(places).set_axis(self.obj.index, axis=0)

    cls._set_result_index_ordered = in_row_order


def install_transforming(cls: Any, is_own: Callable[[Any], bool]) -> None:
    """pandas makes a new Series of what `transform` gets for each group, only to join them."""

    @part_of_pandas
    def transform(
        self: Any, func: Any, engine: Any, engine_kwargs: Any, *args: Any, **kwargs: Any
    ) -> Any:
        obj = self.obj
        is_bare = not obj.attrs and has_plain_flags(obj)
        if maybe_use_numba(engine) or not (is_bare and is_own(obj) and self._grouper.ngroups):
            general = pandas.api.typing.SeriesGroupBy._transform_general
            return general(self, func, engine, engine_kwargs, *args, **kwargs)
        series, parts = type(obj), []
        for name, group in self._grouper.get_iterator(self._obj_with_exclusions):
            object.__setattr__(group, "name", name)
            answer = func(group, *args, **kwargs)
            floats = _floats_for(group, answer)
            parts.append(series(answer, index=group.index) if floats is None else floats)
        if all(type(part) is np.ndarray for part in parts):
            joined = series(np.concatenate(parts), copy=False)
        else:
            each = [series(p, copy=False) if type(p) is np.ndarray else p for p in parts]
            joined = pandas.concat(each, ignore_index=True)
        result = self._set_result_index_ordered(joined)
        result.name = obj.name
        return result

    cls._transform_general = transform


def _floats_for(group: Any, answer: Any) -> NDArray[np.float64] | None:
    """A copy of the answer for each row of the group, if it is float64 and needs no aligning."""
    index = group._mgr.axes[0]
    if type(answer) in (float, np.float64):
        return np.full(len(index), answer)
    if type(answer) is not type(group) or not has_plain_flags(answer):
        return None
    values = answer._mgr.blocks[0].values
    is_float = type(values) is np.ndarray and values.dtype == np.float64
    return values.copy() if is_float and answer._mgr.axes[0].is_(index) else None


@part_of_pandas
def aggregated_by(grouped: Any, series: Any, function: Callable[..., Any]) -> Values:
    """What `agg` makes of `function` on the groups that `grouped` has, taken from `series`."""
    of_series = pandas.api.typing.SeriesGroupBy(
        series, grouper=grouped._grouper, observed=grouped.observed, dropna=grouped.dropna
    )
    return of_series.agg(function)._values


def aggregate_names(functions: list[Any]) -> list[Any]:
    """The labels of a list of aggregates, in which pandas numbers the lambdas."""
    return [common.get_callable_name(f) or f for f in apply.maybe_mangle_lambdas(functions)]


def index_slice(index: Any, span: slice) -> Any:
    return index._getitem_slice(span)


def column_slice(block: Block, span: slice, index: Any) -> Manager:
    """The manager of a Series over part of a column, as a copy-on-write reference."""
    values, placement = block.values, BlockPlacement(slice(0, span.stop - span.start))
    is_times = type(values) in TIME_ARRAYS
    values = values._from_backing_data(values._ndarray[span]) if is_times else values[span]
    return SingleBlockManager(type(block)(values, placement, 1, block.refs), index)


def block_of_column(manager: Manager, position: int) -> Block:
    return manager.iget(position).blocks[0]


def frame_slice(manager: Manager, span: slice) -> Manager:
    return manager.get_slice(span, axis=1)
