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

from kote.pandas.internals.callers import part_of_pandas
from kote.pandas.internals.names import TIME_ARRAYS, Block, Manager, Values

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


def frame_slice(manager: Manager, span: slice) -> Manager:
    return manager.get_slice(span, axis=1)
