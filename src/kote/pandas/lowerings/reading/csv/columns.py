"""Parsed fields as columns of the dtypes that pandas gives them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas
import pyarrow as pa

from kote import _engine
from kote._engine import CsvColumn, Expr, Type, call, cast, literal
from kote.pandas import internals
from kote.pandas.elementwise import few_objects
from kote.pandas.elementwise.boxes import STR
from kote.pandas.elementwise.logic import is_outside
from kote.pandas.lowerings.reading.csv import by_pandas
from kote.pandas.lowerings.reading.csv.arguments import Arguments
from kote.pandas.lowerings.reading.csv.fields import ISO_FORMATS, Field
from kote.pandas.plans import Column, Rows
from kote.pandas.plans.column import compute
from kote.pandas.plans.dtypes import (
    BOOL,
    FLOAT64,
    INT64,
    STRING,
    Storage,
    engine_array,
    engine_type,
    storage_of,
)
from kote.pandas.plans.objects import OBJECT
from kote.pandas.plans.rows import run_plan

_LAYOUTS_WITH_Z = 0xFF00
_EXACT_FLOATS = 2**53


class ParsedField:
    """A field, and what the parser found in it."""

    def __init__(self, field: Field, found: CsvColumn) -> None:
        self.field, self.found = field, found
        self.kind = None if found.reading is None else field.readings[found.reading].kind

    @property
    def type(self) -> Type:
        """What to read it as."""
        match self.kind:
            case "time":
                zone = "UTC" if self.found.layouts & _LAYOUTS_WITH_Z else ""
                return Type("timestamp", sentinel=True, unit="us", zone=zone)
            case "float":
                return FLOAT64
            case "integer":
                return FLOAT64 if self.found.has_missing and self.field.dtype is None else INT64
            case "boolean":
                return INT64
        return STRING


class Converter:
    """Makes columns on `rows`, where the engine's rules are sure to be pandas'."""

    def __init__(self, rows: Rows, arguments: Arguments, window: int | None) -> None:
        self._rows, self._arguments = rows, arguments
        self._length = rows.length()
        self._window = window or self._length
        self.mixed: list[Field] = []
        """The fields that pandas warns of."""

    def column(self, parsed: ParsedField, value: Expr) -> Column | None:
        """None if only pandas can tell. Dates that are not ISO's are left as text."""
        field, found = parsed.field, parsed.found
        if parsed.kind is None:
            return None
        if field.is_date:
            return Column(value, STR) if parsed.kind == "text" else _times(parsed, value)
        if field.dtype is not None:
            return self._as_asked(parsed, value)
        if found.overflow == "whole":
            return None
        # pandas 3.0 gives up on a window that starts with one, and then sees no missing values.
        may_give_up = found.overflow and (parsed.kind == "float" or found.has_missing)
        if may_give_up and not internals.SINCE_3_1:
            return None
        if parsed.kind == "text":
            return Column(value, STR) if self._is_text_throughout(found.witnesses) else None
        if parsed.kind == "boolean":
            return self._objects(field, value) if found.has_missing else _booleans(value)
        return Column(value, np.dtype(value.type.kind))

    def _is_text_throughout(self, witnesses: Sequence[int]) -> bool:
        num_windows = -(-self._length // self._window)
        return num_windows == 1 or len({row // self._window for row in witnesses}) == num_windows

    def _objects(self, field: Field, truth: Expr) -> Column:
        """Booleans and NaN."""
        if self._window < self._length:
            window = call("floordiv", self._rows.position, literal(self._window, INT64))
            counts = [("count", [truth], 0.0), ("count_rows", [], 0.0)]
            plan = self._rows.plan.aggregate([window], counts)
            result = run_plan(plan, plan.columns[1:])
            present, rows = (result.take_numpy(n)[0] for n in range(2))
            if ((present == 0) | (present == rows)).any():
                self.mixed.append(field)
        return few_objects.booleans(truth, np.nan)

    def _as_asked(self, parsed: ParsedField, value: Expr) -> Column | None:
        dtype, found = parsed.field.dtype, parsed.found
        storage = storage_of(dtype)
        if parsed.kind == "text":
            if storage is Storage.CATEGORY:
                return self._categories(parsed.field, value) if found.has_present else None
            if dtype == OBJECT:
                return self._text_objects(parsed.field, value)
            return Column(value, dtype) if storage is Storage.STRING else None
        if found.has_missing and storage is Storage.NUMPY and dtype.kind != "f":
            return None
        if parsed.kind == "boolean":
            return _booleans(value)
        # pandas reads these as integers if it can, and so differs in signs of zero and in markers.
        if parsed.kind == "float" and dtype.kind != "f" and parsed.field.missing_floats:
            return None
        if dtype.kind == "f" and (storage is Storage.MASKED and parsed.field.missing_floats):
            return None
        return Column(cast(value, engine_type(dtype)), dtype) if self._holds(dtype, value) else None

    def _holds(self, dtype: Any, value: Expr) -> bool:
        numpy_dtype = getattr(dtype, "numpy_dtype", dtype)
        if numpy_dtype == value.type.kind:
            return True
        if numpy_dtype.kind == "f":
            low, high = float(np.finfo(numpy_dtype).min), float(np.finfo(numpy_dtype).max)
            return not self._rows.any(is_outside(value, low, high))
        largest = _EXACT_FLOATS - 1 if value.type == FLOAT64 else 2**63 - 1
        limits = np.iinfo(numpy_dtype)
        misfit = is_outside(value, max(limits.min, -largest), min(limits.max, largest))
        if value.type == FLOAT64:
            fraction = call("mod", value, literal(1.0, FLOAT64))
            misfit = call("or", misfit, call("gt", fraction, literal(0.0, FLOAT64)))
        return not self._rows.any(misfit)

    def _text_objects(self, field: Field, text: Expr) -> Column:
        rows = self._rows

        def make() -> Column:
            (texts,) = compute(rows, [Column(text, STR)])
            return Column.from_values(texts.astype(OBJECT), rows, field.name)

        return Column.deferred(make, OBJECT)

    def _categories(self, field: Field, text: Expr) -> Column:
        """pandas makes the categories, from one of each text."""
        plan = self._rows.plan.filter(call("not", call("is_missing", text)))
        plan = plan.aggregate([text], [("min", [self._rows.position], 0.0)])
        result = run_plan(plan, plan.columns)
        texts = pa.chunked_array([pa.array(chunk) for chunk in result.take_strings(0)])
        categorical = by_pandas.convert(texts, field, field.dtype, self._arguments)
        if not internals.SINCE_3_1 and field.dtype.categories is None:
            # Each window's new categories come after those of the windows before it.
            first_windows = np.empty(len(texts), np.int64)
            first_windows[categorical.codes] = result.take_numpy(1)[0] // self._window
            order = np.argsort(first_windows, kind="stable")
            categorical = categorical.reorder_categories(categorical.categories.take(order))
        codes, _ = engine_array(categorical)
        find = _engine.Function.position_among(_engine.Array.from_arrow(texts, STRING))
        code = _engine.lookup(codes, find.apply([text]))
        return Column(call("coalesce", code, literal(-1, code.type)), categorical.dtype)


def _booleans(truth: Expr) -> Column:
    return Column(cast(truth, BOOL), np.dtype(bool))


def _times(parsed: ParsedField, value: Expr) -> Column | None:
    layouts, date_format = parsed.found.layouts, parsed.field.date_format
    if date_format == "ISO8601":
        is_uniform = bool(layouts & _LAYOUTS_WITH_Z) != bool(layouts & ~_LAYOUTS_WITH_Z)
    elif date_format is None:
        is_uniform = layouts.bit_count() == 1
    else:
        is_uniform = layouts == 1 << ISO_FORMATS[date_format]
    if not is_uniform:
        return None
    return Column(
        value, pandas.DatetimeTZDtype("us", "UTC") if value.type.zone else np.dtype("M8[us]")
    )
