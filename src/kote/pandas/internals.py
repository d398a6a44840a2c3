"""Every use of pandas' private API. The rest of kote sees only public names and this module."""

import functools
import os
import sys
import warnings
from collections.abc import Callable, Hashable, Iterator, Sequence
from types import FunctionType, SimpleNamespace
from typing import Any, TypeAlias, TypeVar

import numpy as np
import pandas
import pyarrow as pa
from numpy.typing import NDArray
from pandas._config import using_string_dtype
from pandas._libs import lib
from pandas._libs.internals import BlockPlacement
from pandas.api.typing import JsonReader
from pandas.compat import _constants
from pandas.core import common, indexing
from pandas.core.arrays import masked
from pandas.core.arrays._mixins import NDArrayBackedExtensionArray
from pandas.core.arrays.arrow.accessors import ArrowAccessor
from pandas.core.arrays.categorical import CategoricalAccessor
from pandas.core.arrays.sparse.accessor import BaseAccessor
from pandas.core.construction import sanitize_array
from pandas.core.dtypes import dtypes
from pandas.core.generic import NDFrame
from pandas.core.groupby.groupby import BaseGroupBy
from pandas.core.indexes import accessors
from pandas.core.indexes.accessors import ArrowTemporalProperties, Properties
from pandas.core.indexes.base import ensure_index, ensure_index_from_sequences
from pandas.core.internals.blocks import ensure_block_shape, maybe_coerce_values, new_block
from pandas.core.internals.managers import BlockManager, SingleBlockManager
from pandas.core.ops.common import _maybe_match_name
from pandas.core.strings.accessor import StringMethods
from pandas.core.window.rolling import BaseWindow
from pandas.errors import ChainedAssignmentError, cow
from pandas.io.parsers import TextFileReader
from pandas.util._exceptions import find_stack_level

Block: TypeAlias = Any
Manager: TypeAlias = Any
Values: TypeAlias = Any
"""One column's values: a NumPy array or a pandas extension array."""

_Function = TypeVar("_Function", bound=Callable[..., Any])

NO_DEFAULT: Any = lib.no_default
MaskedDtype: Any = dtypes.BaseMaskedDtype
PandasData: Any = NDFrame
ExtensionArray: Any = pandas.api.extensions.ExtensionArray
LocIndexer: Any = indexing._LocIndexer
ILocIndexer: Any = indexing._iLocIndexer
DatetimeProperties: Any = accessors.DatetimeProperties
TimedeltaProperties: Any = accessors.TimedeltaProperties
COMPANION_CLASSES: tuple[type, ...] = (
    BaseGroupBy,
    BaseWindow,
    StringMethods,
    Properties,
    CategoricalAccessor,
    ArrowTemporalProperties,
    ArrowAccessor,
    BaseAccessor,
    TextFileReader,
    JsonReader,
)
"""Bases of the objects that stand between a frame and a result, as `df.groupby(...)` does."""

SINCE_3_1 = tuple(map(int, pandas.__version__.split(".")[:2])) >= (3, 1)

MANAGER = "_mgr"
"""The attribute through which pandas reaches an object's data."""

# Beyond this many blocks pandas is slow, and soon warns of a fragmented frame.
_MAX_LOOSE_BLOCKS = 64
_STR = pandas.StringDtype("pyarrow", na_value=np.nan)


# Objects and managers


def row_count(obj: Any) -> int:
    """The length of a frame or Series, which this computes if it is lazy."""
    return len(obj._mgr.axes[-1])


def computed_length(obj: Any) -> int:
    """The length of a computed frame or Series; for anything else, more than any length."""
    try:
        return len(obj.__dict__["_mgr"].axes[-1])
    except (KeyError, AttributeError):
        return sys.maxsize


def new_object(cls: Any, name: Hashable = None) -> Any:
    """A frame or Series with everything but its manager."""
    obj = object.__new__(cls)
    state = obj.__dict__
    state["_attrs"] = {}
    state["_flags"] = pandas.Flags(obj, allows_duplicate_labels=True)
    if issubclass(cls, pandas.Series):
        state["_name"] = name
    return obj


def object_over(cls: Any, manager: Manager, name: Hashable = None) -> Any:
    obj = new_object(cls, name)
    obj.__dict__["_mgr"] = manager
    return obj


def recast(obj: Any, cls: Any) -> Any:
    """A shallow copy of a frame or Series as an instance of `cls`."""
    return object_over(cls, obj._mgr.copy(deep=False)).__finalize__(obj)


def has_plain_flags(obj: Any) -> bool:
    return bool(obj._flags._allows_duplicate_labels)


apply_if_callable: Callable[[Any, Any], Any] = common.apply_if_callable
"""An argument's value for an object: a function or a `pd.col` expression is applied to it."""
common_name: Callable[[Any, Any], Hashable] = _maybe_match_name
"""The name of the result of an operator, from two things that have a `name`."""


infers_strings: Callable[[], bool] = using_string_dtype
"""The option "future.infer_string", without the warning that reading it gives."""


def is_reserved_name(obj: Any, name: str) -> bool:
    """Whether `obj.name` can never mean a column or a label."""
    return name in obj._internal_names_set or name in obj._metadata or name in obj._accessors


def companion_rows(companion: Any) -> int:
    """The length of the data behind a group-by, window or accessor. A reader has none yet."""
    state = companion.__dict__
    for name in ("obj", "_orig", "_parent", "_data"):
        if state.get(name) is not None:
            return len(state[name])
    return 0


def series_manager(block: Block, slot: int, index: Any) -> Manager:
    return SingleBlockManager(column_block(block, slot), index)


def frame_manager(columns: Sequence[tuple[Block, int]], labels: Any, index: Any) -> Manager:
    """A manager over (block, slot) pairs, sharing their memory and references.

    Columns that follow each other in one block stay in one block.
    """
    runs: list[tuple[Block, int, list[int]]] = []
    open_runs: dict[tuple[int, int], list[int]] = {}
    for position, (block, slot) in enumerate(columns):
        positions = open_runs.pop((id(block), slot), None)
        if positions is None:
            runs.append((block, slot, positions := []))
        positions.append(position)
        open_runs[id(block), slot + 1] = positions
    blocks = []
    for block, slot, positions in runs:
        values = block.values
        if values.ndim == 2:
            values = values[slot : slot + len(positions)]
        else:
            values = ensure_block_shape(values.view(), 2)
        placement = BlockPlacement(np.array(positions, np.intp))
        blocks.append(type(block)(values, placement=placement, ndim=2, refs=block.refs))
    manager = BlockManager(tuple(blocks), [labels, index], verify_integrity=False)
    if sum(not block.is_extension for block in blocks) > _MAX_LOOSE_BLOCKS:
        manager._consolidate_inplace()
    return manager


def set_axes(manager: Manager, index: Any, labels: Any) -> None:
    """Install index objects that the user already holds. `None` keeps an axis."""
    if index is not None:
        manager.axes[-1] = index
    if labels is not None:
        manager.axes[0] = labels


# Blocks


def blocks_of(obj: Any) -> Iterator[tuple[Block, Sequence[int]]]:
    """Each block of a computed frame or Series, with the positions of its columns."""
    manager = obj._mgr
    for block in manager.blocks:
        yield block, block.mgr_locs.as_array.tolist() if manager.ndim == 2 else (0,)


def join_blocks(frame: Any, key: Callable[[Block], Hashable]) -> None:
    """Copy a frame's NumPy blocks that have equal keys into one."""
    groups: dict[Hashable, list[Block]] = {}
    for block in frame._mgr.blocks:
        groups.setdefault(key(block), []).append(block)
    if len(groups) < len(frame._mgr.blocks):
        blocks = tuple(_joined(group) if len(group) > 1 else group[0] for group in groups.values())
        frame._mgr = BlockManager(blocks, frame._mgr.axes, verify_integrity=False)


def _joined(blocks: Sequence[Block]) -> Block:
    positions = np.concatenate([block.mgr_locs.as_array for block in blocks])
    return new_block(np.vstack([b.values for b in blocks]), BlockPlacement(positions), ndim=2)


def block_over(values: Values) -> Block:
    return new_block(maybe_coerce_values(values), BlockPlacement(slice(0, len(values))), ndim=1)


def shared_block(block: Block) -> Block:
    """A copy-on-write reference: while it lives, pandas copies before it writes."""
    return block.copy(deep=False)


def private_block(block: Block) -> Block:
    return block.copy(deep=True)


def column_values(block: Block, slot: int) -> Values:
    return block.values if block.values.ndim == 1 else block.values[slot]


def column_block(block: Block, slot: int) -> Block:
    """One column of a block, as a copy-on-write reference."""
    values = column_values(block, slot).view()
    return type(block)(values, BlockPlacement(slice(0, len(values))), ndim=1, refs=block.refs)


def sharers_of(block: Block) -> list[Any]:
    """The blocks and indexes that pandas knows to share this block's memory, and the block."""
    # This also clears out the dead references, of which there can be hundreds.
    block.refs.has_reference()
    return [sharer for ref in block.refs.referenced_blocks if (sharer := ref()) is not None]


def share_array(series: Any, frame: Any) -> None:
    """Compute `frame`, and let a write through the array of `series`, its column, reach it.

    Views of NumPy memory do that anyway. An array over Arrow memory replaces its contents instead.
    """
    own, blocks = series._mgr.blocks[0], frame._mgr.blocks
    if isinstance(own.values, pandas.arrays.ArrowExtensionArray):
        for block in blocks:
            if block.refs is own.refs and len(block.values) == len(own.values):
                block.values = own.values


def references_of(index: Any) -> Any:
    """What stands for a flat Index where a block's references and `values` are wanted."""
    return _IndexAsBlock(index)


class _IndexAsBlock:
    def __init__(self, index: Any) -> None:
        self._index, self.refs = index, index._references

    @property
    def values(self) -> Values:
        return self._index._data


def values_of_sharer(sharer: Any) -> Values:
    return sharer._data if isinstance(sharer, pandas.Index) else sharer.values


# Arrays


def texts_of(index: Any) -> list[str] | None:
    """The labels of an Index of the default `str` dtype, if none is missing."""
    values: Any = index._data if type(index) is pandas.Index else None
    if type(values) is not pandas.arrays.ArrowStringArray or values.dtype.na_value is pandas.NA:
        return None
    return None if values._pa_array.null_count else list(values._pa_array.to_pylist())


def text_index(texts: Sequence[str], name: Hashable) -> Any:
    """The reverse of `texts_of`, at a fraction of the constructor's cost."""
    values = pandas.arrays.ArrowStringArray(pa.array(texts, pa.large_string()), dtype=_STR)
    return pandas.Index._simple_new(values, name=name)


def as_index(labels: Any) -> Any:
    """What pandas makes of labels that are assigned to an axis."""
    return ensure_index(labels)


def column_values_from(value: Any, length: int) -> Values:
    """The new array that pandas makes when a scalar or a sequence is assigned to a column."""
    values = sanitize_array(value, pandas.RangeIndex(length), copy=True, allow_2d=True)
    return maybe_coerce_values(values)


def joined_values(first: Values, *others: Values) -> Values:
    """Arrays of one dtype, end to end."""
    if isinstance(first, np.ndarray):
        return np.concatenate([first, *others])
    return type(first)._concat_same_type([first, *others])


def index_from_arrays(arrays: Sequence[Values], names: Sequence[Hashable]) -> Any:
    """The index that `set_index` makes of these columns."""
    return ensure_index_from_sequences(list(arrays), list(names))


def values_of(obj: Any) -> Values:
    """The array behind a Series or an Index. It must not be written to."""
    return obj._values


def buffers_of(values: Values) -> tuple[NDArray[Any], ...]:
    """The NumPy arrays that hold `values`: data, codes or ticks, and then any mask."""
    if isinstance(values, np.ndarray):
        return (values,)
    if isinstance(values, masked.BaseMaskedArray):
        return values._data, values._mask
    if isinstance(values, NDArrayBackedExtensionArray):
        return (values._ndarray,)
    if isinstance(values, pandas.arrays.IntervalArray):
        return (*buffers_of(values._left), *buffers_of(values._right))
    return ()


def size_in_bytes(values: Values) -> int:
    # Arrow's `nbytes` works out which parts of the buffers are in use, which is slow.
    is_arrow = isinstance(values, pandas.arrays.ArrowExtensionArray)
    return int(values._pa_array.get_total_buffer_size() if is_arrow else values.nbytes)


def flat_index(values: Values) -> Any:
    """An Index of the array's own dtype, without a copy."""
    is_numbers = isinstance(values, np.ndarray) and values.dtype.kind in "iu"
    if is_numbers or type(values) is pandas.arrays.ArrowStringArray:
        return pandas.Index._simple_new(values)
    return pandas.Index(values, dtype=values.dtype, copy=False)


def arrow_chunks(values: Values) -> Any:
    return values._pa_array


def time_array(ticks: NDArray[Any], dtype: Any) -> Values:
    """Wrap int64 ticks, in UTC if the dtype has a zone, without a copy."""
    cls = pandas.arrays.TimedeltaArray if dtype.kind == "m" else pandas.arrays.DatetimeArray
    return cls._simple_new(ticks.view(dtype.base), dtype=dtype)


def categorical_array(codes: NDArray[Any], dtype: Any) -> Values:
    return pandas.Categorical.from_codes(codes, dtype=dtype, validate=False)


def take_values(values: Values, positions: NDArray[Any], *, fill: bool) -> Values:
    """With `fill`, the position -1 gives the missing value."""
    if fill:
        return pandas.api.extensions.take(values, positions, allow_fill=True)
    return values.take(positions)


# The caller's frame


def part_of_pandas(function: _Function) -> _Function:
    """Make pandas' warnings skip this function's frame, as they skip pandas' own.

    pandas blames the first frame whose file name does not start with its folder. The new name
    starts there and leads back to the true file, so tracebacks still show the source.
    """
    assert isinstance(function, FunctionType)
    code = function.__code__
    if code not in _relocated:
        folder = os.path.dirname(pandas.__file__)
        way_back = os.path.relpath(code.co_filename, os.path.realpath(folder))
        _relocated[code] = code.replace(co_filename=os.path.join(folder, way_back))
    function.__code__ = _relocated[code]
    return function


_relocated: dict[Any, Any] = {}

CHECKS_CHAINED_ASSIGNMENT: bool = not _constants.CHAINED_WARNING_DISABLED
# What `sys.getrefcount` gives for an object that only the running statement holds.
TEMPORARY_IN_SETITEM: int = _constants.REF_COUNT
TEMPORARY_IN_INDEXER: int = _constants.REF_COUNT_IDX
TEMPORARY_IN_METHOD: int = _constants.REF_COUNT_METHOD
# These two look at the frame that called their caller.
is_callers_local: Callable[[Any], bool] = common.is_local_in_caller_frame
is_setitem_syntax: Callable[[], bool] = getattr(
    common, "is_setitem_syntax_in_caller_frame", lambda: True
)


def is_true(flag: object) -> bool:
    """Whether pandas takes this for `inplace=True`, and does not refuse it."""
    return flag is True or flag is np.True_


def warn_of_chained_assignment(method: str) -> None:
    """Give pandas' warning, blaming the caller's caller."""
    if method == "__setitem__":
        message = cow._chained_assignment_msg
    elif method == "update":
        message = cow._chained_assignment_method_update_msg
    else:
        message = cow._chained_assignment_method_msg
    warnings.warn(message, ChainedAssignmentError, stacklevel=3)


def blaming_the_user(function: Any) -> Any:
    """One of pandas' functions, changed to search for the user's frame if it would count to it.

    A few warn with a fixed `stacklevel`, which a wrapper would put out by one.
    """
    code = function.__code__
    if "warn" not in code.co_names or {"find_stack_level", "getrefcount"} & set(code.co_names):
        return function
    scope = {**function.__globals__, "warnings": SimpleNamespace(**vars(warnings) | _SEARCHING)}
    changed = FunctionType(code, scope, None, function.__defaults__, function.__closure__)
    changed.__kwdefaults__ = function.__kwdefaults__
    return functools.update_wrapper(changed, function)


@part_of_pandas
def _warn_user(message: Any, category: type[Warning] | None = None, stacklevel: int = 1) -> None:
    warnings.warn(message, category, stacklevel=find_stack_level())


_SEARCHING = {"warn": _warn_user}


def retarget_inplace_warning(cls: Any) -> None:
    """pandas 3.1 gives this one warning from a private method."""
    if check := getattr(NDFrame, "_check_inplace_deprecation", None):
        cls._check_inplace_deprecation = blaming_the_user(check)


def install_constructors(frame: Any, series: Any) -> None:
    """Have pandas make the results of these two classes as instances of them.

    pandas' own hooks take a slow way for every subclass. These keep it for users' subclasses.
    """

    def from_manager(cls: Any, hook: str) -> Callable[..., Any]:
        def construct(self: Any, mgr: Manager, axes: Any) -> Any:
            result = object_over(cls, mgr)
            if type(self) is frame or type(self) is series:
                return result
            return getattr(self, hook)(result)

        return construct

    frame._constructor = property(lambda self: frame)
    frame._constructor_sliced = series
    frame._constructor_from_mgr = from_manager(frame, "_constructor")
    frame._constructor_sliced_from_mgr = from_manager(series, "_constructor_sliced")
    series._constructor = property(lambda self: series)
    series._constructor_expanddim = property(lambda self: frame)
    series._constructor_from_mgr = from_manager(series, "_constructor")
    series._constructor_expanddim_from_mgr = from_manager(frame, "_constructor_expanddim")


def register_arrow_extension_types() -> None:
    """Let Arrow recognise the periods and intervals that pandas writes."""
    import pandas.core.arrays.arrow.extension_types  # noqa: F401


def shares_values(series: Any, other: Any) -> bool:
    """Whether pandas knows two computed Series to be views of one block."""
    return bool(series._mgr.references_same_values(other._mgr, 0))


LABEL_MEMBERS = frozenset(
    [
        "_format_multi",
        "_id",
        "_is_multi",
        "_typ",
        "_values",
        "dtype",
        "dtypes",
        "empty",
        "get_level_values",
        "is_",
        "name",
        "names",
        "freq",
        "ndim",
        "nlevels",
        "shape",
        "size",
        "to_flat_index",
        "to_frame",
        "to_list",
        "to_numpy",
        "tolist",
        "values",
    ]
)
"""What a MultiIndex answers alike whatever unused values its levels hold."""


def take_over_index(index: Any, model: Any, identity: Any) -> None:
    """Make `index` be `model` in place, and the same index as the views of `identity`."""
    object.__setattr__(index, "__dict__", {**model.__dict__, "_id": identity._id})
    object.__setattr__(index, "__class__", type(model))


def with_sorted_levels(index: Any) -> Any:
    """A MultiIndex as `sort_index` leaves it."""
    return index._sort_levels_monotonic()


def period_edges(grouper: Any, times: Any) -> NDArray[np.int64]:
    """The first tick of each period that a `Grouper` with a `freq` lays over `times`, and more."""
    bounds, _, _ = grouper._get_time_bins(times)
    _, edges = grouper._adjust_bin_edges(bounds, times.asi8)
    return np.asarray(edges + (grouper.closed == "right"), np.int64)
