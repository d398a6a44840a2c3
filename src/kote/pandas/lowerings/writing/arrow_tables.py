"""A frame as the table that `pyarrow.Table.from_pandas` makes of it, a piece at a time."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas
import pyarrow as pa

from kote._engine import Result, guess_rows
from kote.pandas.lowerings.writing.object_types import inferred_type
from kote.pandas.plans import Column, Decline, FramePlan, KeyIndex, LazyIndex, PositionIndex, Rows
from kote.pandas.plans.column import compute
from kote.pandas.plans.dtypes import INT64, STRING, Storage
from kote.pandas.plans.multi_index import MultiKeyIndex
from kote.pandas.plans.objects import OBJECT
from kote.pandas.plans.pieces import are_too_many, most_rows
from kote.pandas.plans.rows import run_plan
from kote.sinks.streaming import pieces

# So many labels nearly always show that an index is not a range.
_GLANCE_ROWS = 256
_FEW_PIECES = 16
# Each part is a row group, whose description is held until the end.
_MOST_PARTS = 2048


class ArrowTables:
    """`keeps_index` is `from_pandas`' `preserve_index`: with None, a range is only described."""

    def __init__(self, frame: FramePlan, attrs: dict[Any, Any], keeps_index: bool | None) -> None:
        if not frame.columns:
            raise Decline("the frame has no columns")
        _require_writable(frame.rows, frame.columns)
        described = _as_range(frame.index) if keeps_index is None else None
        is_stored = described is None and keeps_index is not False
        levels = _levels(frame.index, keeps_index) if is_stored else []
        columns = [*frame.columns, *levels]
        _require_writable(frame.rows, columns)

        dtypes = [_typed(frame.rows, column) for column in columns]
        empty = _without_rows(frame, dtypes)
        empty.attrs = attrs
        try:
            self.schema = pa.Table.from_pandas(empty, preserve_index=keeps_index).schema
        except (TypeError, ValueError, pa.ArrowException):
            raise Decline("pyarrow refuses the frame") from None
        if len(self.schema) != len(columns):
            raise Decline("pyarrow takes a level of the index for a range")
        self.schema = _describing(self.schema, described, columns)
        self._columns = columns
        self._values = [column.expr for column in columns]
        self._plan = frame.rows.plan
        self.most_rows = most_rows(columns)
        """How long a table can be within a modest share of the memory budget."""

    def tables(
        self,
        rows: int,
        sort_by: Sequence[int] = (),
        codes_text: bool = False,
        *,
        is_exact: bool = False,
    ) -> Iterator[Any]:
        """With `codes_text`, text of very few values is a dictionary, unlike in the schema."""
        results = pieces(self._plan, self._values, rows, sort_by, codes_text, is_exact=is_exact)
        return map(self._table, results)

    def gather_equal(self, keys: Sequence[int]) -> None:
        """Sort the rows by these columns, if pieces would cut their groups into too many parts."""
        num_pieces = guess_rows(self._plan) // self.most_rows
        if num_pieces <= _FEW_PIECES:
            return
        values = [self._values[key] for key in keys]
        if num_pieces * run_plan(self._plan.aggregate(values, ()), ()).rows > _MOST_PARTS:
            self._plan = self._plan.sort([(value, False, False) for value in values])

    def _table(self, piece: Result) -> Any:
        fields, arrays = list(self.schema), []
        for n, (column, value) in enumerate(zip(self._columns, self._values, strict=True)):
            if value.type.kind == "string" != piece.type_of(n).kind:
                codes, mask = piece.take_numpy(n)
                (entries,) = piece.take_strings(len(self._values) + n)
                array = pa.DictionaryArray.from_arrays(
                    pa.array(codes, mask=mask), pa.array(entries), safe=False
                )
                fields[n] = fields[n].with_type(array.type)
            elif column.dtype == OBJECT:
                array = _from_objects(piece, n, column, fields[n].type)
            else:
                values = column.take(piece, n)
                if type(values) is not np.ndarray:
                    values = pandas.Series(values, copy=False)
                array = pa.array(values, from_pandas=True)
            arrays.append(array)
        return pa.Table.from_arrays(arrays, schema=pa.schema(fields, self.schema.metadata))


def _from_objects(piece: Result, n: int, column: Column, type: Any) -> Any:
    """Text and dates that the engine holds need not become objects."""
    if column.expr.type == INT64:
        return pa.array(column.take(piece, n), type, from_pandas=True)
    if pa.types.is_null(type):
        return pa.nulls(piece.rows)
    if column.expr.type == STRING:
        return pa.chunked_array(list(map(pa.array, piece.take_strings(n)))).cast(type)
    return pa.array(piece.take_numpy(n)[0].view("M8[s]"), from_pandas=True).cast(type)


def _require_writable(rows: Rows, columns: Sequence[Column]) -> None:
    """Values that the engine lacks are converted twice, so they come here only if they must."""
    for column in columns:
        if column.storage is Storage.CARRIED and not are_too_many(rows, columns):
            raise Decline(f"the engine has no type for {column.dtype}")


def _typed(rows: Rows, column: Column) -> Any:
    """A dtype from which pyarrow takes the column's type, without seeing any value."""
    if column.dtype != OBJECT:
        return column.dtype
    return pandas.ArrowDtype(inferred_type(rows, column))


def _as_range(index: LazyIndex) -> Any:
    """The labels if they are a RangeIndex, and otherwise None."""
    if index.has_levels() or index.is_only_values():
        return None
    if index.pending():
        (labels,) = index.levels()
        if not _may_be_range(index.rows, [labels]):
            return None
    return index.if_range()


def _may_be_range(rows: Rows, levels: Sequence[Column]) -> bool:
    integers = [level for level in levels if level.dtype == np.int64]
    firsts = compute(Rows(rows.plan.limit(_GLANCE_ROWS)), integers) if integers else []
    return any(len(it) < 2 or (it[0] != it[1] and not np.diff(it, 2).any()) for it in firsts)


def _has_plain_keys(index: LazyIndex, keeps_index: bool | None) -> bool:
    """Whether the levels of a MultiIndex are written just as the plan has them."""
    if not isinstance(index, KeyIndex) or not index.pending():
        return False
    keys = index.levels()
    if any(key.storage is Storage.CARRIED for key in keys):
        return False
    if isinstance(index, MultiKeyIndex):
        keys = [key for key, it in zip(keys, index.level_values, strict=True) if it.may_be_regular]
    return keeps_index is not None or not _may_be_range(index.rows, keys)


def _levels(index: LazyIndex, keeps_index: bool | None) -> Sequence[Column]:
    if not index.has_levels() or _has_plain_keys(index, keeps_index):
        return index.levels()
    # A level's dtype depends on whether these very rows have a missing label.
    labels = index.get()
    if keeps_index is None and any(isinstance(level, pandas.RangeIndex) for level in labels.levels):
        unnamed = labels.set_names([None] * labels.nlevels)
        spread = map(unnamed.get_level_values, range(labels.nlevels))
        if any(isinstance(level, pandas.RangeIndex) for level in spread):
            raise Decline("a level of the index is a range")
    return PositionIndex(index.rows, labels).levels()


def _without_rows(frame: FramePlan, dtypes: Sequence[Any]) -> Any:
    """A frame with these labels. Any dtypes after its columns' are those of the index's levels."""
    width = len(frame.columns)
    empty = pandas.DataFrame({n: pandas.Series(dtype=dtypes[n]) for n in range(width)})
    empty.columns = frame.labels.index.view()
    labels = [pandas.Index([], dtype=dtype) for dtype in dtypes[width:]]
    if len(labels) > 1:
        empty.index = pandas.MultiIndex.from_arrays(labels, names=frame.index.names)
    else:
        empty.index = (labels[0] if labels else pandas.RangeIndex(0)).rename(frame.index.names[0])
    return empty


def _describing(schema: Any, labels: Any, columns: Sequence[Column]) -> Any:
    """With the `labels` of a RangeIndex, if there is one, and with objects called so."""
    objects = [n for n, column in enumerate(columns) if column.dtype == OBJECT]
    if labels is None and not objects:
        return schema
    description = schema.pandas_metadata
    if labels is not None:
        span = {"start": labels.start, "stop": labels.stop, "step": labels.step}
        description["index_columns"][0].update(span)
    for n in objects:
        description["columns"][n]["numpy_type"] = "object"
    return schema.with_metadata({**schema.metadata, b"pandas": json.dumps(description)})
