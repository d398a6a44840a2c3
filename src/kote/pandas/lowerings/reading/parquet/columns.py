"""A Parquet file's columns and index as plans.

The engine scans a column if it decodes to the values that pandas would hold. Arrow reads any other
when it is first needed.
"""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas
import pyarrow as pa

from kote import _engine
from kote._engine import Type
from kote.pandas.elementwise import few_objects
from kote.pandas.elementwise.numbers import nan_is_missing
from kote.pandas.elementwise.scalars import NUMPY_FLOAT64
from kote.pandas.internals import Values
from kote.pandas.lowerings.reading.parquet import large_columns as large
from kote.pandas.lowerings.reading.parquet.layout import Layout, Source, StoredColumn
from kote.pandas.plans import Column, FramePlan, KeyIndex, PositionIndex, Rows
from kote.pandas.plans.column import compute
from kote.pandas.plans.dtypes import FLOAT64, Storage, engine_type, storage_of
from kote.pandas.plans.index import LazyIndex
from kote.pandas.plans.objects import OBJECT
from kote.sources.parquet import Constants, ParquetSource


class ScannedColumns:
    """One scan of `source`. `values` has an expression for each field that the engine decodes."""

    def __init__(
        self, source: Source, fields: Sequence[StoredColumn], constants: Constants = ()
    ) -> None:
        self._source = source
        self._is_large = isinstance(source, ParquetSource) and large.are_too_many(source.rows)
        declared = [
            (stored.field.name, _scanned_type(stored, decoded), stored.field.null_count != 0)
            for stored in fields
            if (decoded := stored.field.type) is not None
            and (not _is_wrapped(stored.arrow_type) or self._scans_categories(stored))
        ]
        self.rows = Rows.scan(source.table(declared, constants))
        self.constants = self.rows.plan.columns[len(declared) : -1]
        names = (name for name, _, _ in declared)
        self._scanned = dict(zip(names, self.rows.plan.columns, strict=False))
        wrapped = {stored.field.name for stored in fields if _is_wrapped(stored.arrow_type)}
        self.values = {name: it for name, it in self._scanned.items() if name not in wrapped}

    def _scans_categories(self, stored: StoredColumn) -> bool:
        return self._is_large and large.is_categorical(stored)

    def frame(self, layout: Layout, rows: Rows) -> FramePlan:
        """On `rows`: those of the scan, or the ones that pass the call's filters."""
        index = _stored_index(rows, layout, [self._column(key, rows) for key in layout.levels])
        data, block_key = [self._column(field, rows) for field in layout.columns], object()
        for column in data:
            column.block_key = block_key
        return FramePlan(index, data, layout.labels)

    def _column(self, stored: StoredColumn, rows: Rows) -> Column:
        dtype, nulls = stored.dtype, stored.field.null_count
        value = self.values.get(stored.field.name)
        if value is None or not _holds(dtype, value.type):
            varies = _has_no_missing_value(dtype) or isinstance(dtype, pandas.CategoricalDtype)
            return self._read_by_arrow(stored, rows, None if varies else dtype)
        if nulls == 0 or not _has_no_missing_value(dtype):
            if value.type.sentinel and storage_of(dtype) is Storage.MASKED:
                value = _engine.cast(value, engine_type(dtype))
            return Column(value, dtype)

        if dtype.kind == "b" and self._is_large:
            widened = few_objects.booleans(value, None)
        elif dtype.kind == "b":
            widened = self._read_by_arrow(stored, rows, OBJECT)
        else:
            widened = Column(_engine.cast(value, FLOAT64), NUMPY_FLOAT64)
        if nulls is not None and rows is self.rows:
            return widened
        is_missing, plain = _engine.call("is_missing", value), Column(value, dtype)
        return Column.deferred(lambda: widened if rows.any(is_missing) else plain)

    def _read_by_arrow(self, stored: StoredColumn, rows: Rows, dtype: Any) -> Column:
        def read() -> Column:
            if self._is_large and (found := self._without_reading(stored, rows)) is not None:
                return found
            column = self._source.read_with_arrow(stored.field.name)
            if rows is not self.rows:
                column = column.take(rows.run([self.rows.position]).take_numpy(0)[0])
            return Column.from_values(stored.conversion.apply(column), rows, stored.field.name)

        # The row number must be in the plan before other plans are built on it.
        _ = rows.position
        return Column.deferred(read, dtype)

    def _without_reading(self, stored: StoredColumn, rows: Rows) -> Column | None:
        assert isinstance(self._source, ParquetSource)
        files, scanned = (
            self._source.streamed(stored.field.name),
            self._scanned.get(stored.field.name),
        )
        return large.large_column(stored, files, scanned, self.rows.position, rows is self.rows)


def _is_wrapped(arrow_type: pa.DataType) -> bool:
    return isinstance(arrow_type, pa.DictionaryType | pa.BaseExtensionType)


def _has_no_missing_value(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "biu"


def _scanned_type(stored: StoredColumn, decoded: Type) -> Type:
    """`decoded`, with the rule for missing values under which pandas reads it."""
    if not decoded.kind.startswith(("float", "timestamp", "duration")):
        return decoded
    storage = storage_of(stored.dtype)
    # A nullable float takes NaN for missing too, unless pandas is told to tell them apart.
    sentinel = storage is Storage.NUMPY or (storage is Storage.MASKED and nan_is_missing())
    return Type(decoded.kind, sentinel=sentinel, unit=decoded.unit, zone=decoded.zone)


def _holds(dtype: Any, scanned: Type) -> bool:
    """Whether values of `dtype` are the scanned ones, with no conversion."""
    if storage_of(dtype) in (Storage.CARRIED, Storage.CATEGORY):
        return False
    held = engine_type(dtype)
    same_ticks = held.unit == scanned.unit and bool(held.zone) == bool(scanned.zone)
    return held.kind == scanned.kind and same_ticks


def _stored_index(rows: Rows, layout: Layout, levels: Sequence[Column]) -> LazyIndex:
    """The index that was written with the frame, or else the default one."""
    if len(levels) > 1:
        return KeyIndex(rows, levels, layout.level_names, _MultiIndexBuilder(rows, levels))
    if levels:
        return KeyIndex(rows, levels, layout.level_names)
    if layout.stored_range is not None and len(layout.stored_range) == rows.length():
        return PositionIndex(rows, layout.stored_range)
    return PositionIndex(rows)


class _MultiIndexBuilder:
    """Labels for some of the rows. As in pandas, the levels keep the values of all of them."""

    def __init__(self, rows: Rows, keys: Sequence[Column]) -> None:
        self._rows, self._keys = rows, keys

    def __call__(self, arrays: Sequence[Values]) -> Any:
        # Levels are sorted, so the order of the rows does not show. Objects may have no order.
        is_whole = len(arrays[0]) == self._rows.known_length
        if is_whole and not any(array.dtype == object for array in arrays):
            return _multi_index(arrays)
        codes = [
            level.get_indexer(pandas.Index(array, dtype=array.dtype, copy=False))
            for level, array in zip(self._levels, arrays, strict=True)
        ]
        return pandas.MultiIndex(self._levels, codes, verify_integrity=False)

    @functools.cached_property
    def _levels(self) -> list[Any]:
        return list(_multi_index(compute(self._rows, self._keys)).levels)


def _multi_index(arrays: Sequence[Values]) -> Any:
    return pandas.MultiIndex.from_arrays(
        [pandas.Series(array, dtype=array.dtype, copy=False) for array in arrays]
    )
