"""What each field that is used is asked to be."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas

from kote._engine import CsvReading, CsvRequest
from kote.pandas import internals
from kote.pandas.lowerings.reading.csv.arguments import Arguments
from kote.pandas.lowerings.reading.csv.layout import Layout
from kote.pandas.plans import Decline
from kote.pandas.plans.dtypes import Dtype, Storage, storage_of

TEXT = CsvReading("text")
_TIME = CsvReading("time")

ISO_FORMATS = {
    "%Y-%m-%d": 0,
    "%Y-%m-%d %H:%M": 1,
    "%Y-%m-%d %H:%M:%S": 2,
    "%Y-%m-%d %H:%M:%S.%f": 3,
    "%Y-%m-%dT%H:%M": 5,
    "%Y-%m-%dT%H:%M:%S": 6,
    "%Y-%m-%dT%H:%M:%S.%f": 7,
}
"""Formats that the parser reads itself, and their number in `CsvColumn.layouts`."""


@dataclass(slots=True)
class Field:
    position: int
    name: Hashable
    dtype: Dtype
    """The one that was asked for, if any."""
    missing: list[str]
    missing_floats: list[float]
    is_date: bool
    date_format: str | None
    readings: list[CsvReading]

    def request(self, window: int | None) -> CsvRequest:
        is_inferred = self.dtype is None and not self.is_date
        return CsvRequest(
            self.position,
            self.readings,
            self.missing,
            missing_floats=self.missing_floats,
            witness_rows=window if window and is_inferred else 0,
        )


def window_rows(layout: Layout, arguments: Arguments) -> int | None:
    """With `low_memory`, pandas infers a type for each window of this many rows on its own."""
    if not arguments.get("low_memory", True):
        return None
    return 1 << max((internals.fields_per_window() // layout.width - 1).bit_length() - 1, 0)


def fields_of(layout: Layout, arguments: Arguments) -> list[Field]:
    dates = _date_fields(layout, arguments)
    markers = _Markers(arguments)
    dtypes, formats = arguments.get("dtype"), arguments.get("date_format")
    if isinstance(dtypes, dict) and layout.has_repeated_names:
        raise Decline("a dtype is passed on to columns of the same name")
    fields = []
    for position in sorted({*layout.names, *layout.index_fields}):
        name = layout.names.get(position)
        # Labels that are numbers are the fields' own, unless some unnamed ones come first.
        key = position if name is None else name
        dtype = _dtype_for(dtypes, key, position)
        if isinstance(dtypes, dict) and dtype == np.dtype(object) and name not in dtypes:
            raise Decline("pandas infers anew the dtype of objects that are asked for by position")
        date_format = formats.get(name) if isinstance(formats, dict) else formats
        is_date = position in dates
        if is_date and (dtype is not None or not isinstance(date_format, str | None)):
            raise Decline("a column of dates has a dtype, or a format that is not text")
        if is_date:
            is_iso = date_format in (None, "ISO8601", *ISO_FORMATS)
            readings = [_TIME, TEXT] if is_iso and not arguments.get("dayfirst") else [TEXT]
        else:
            readings = _readings_for(dtype, arguments)
        texts, floats = markers.of(key, position)
        fields.append(Field(position, name, dtype, texts, floats, is_date, date_format, readings))
    return fields


def _date_fields(layout: Layout, arguments: Arguments) -> set[int]:
    asked = arguments.get("parse_dates")
    if asked is None:
        asked = arguments.get("date_format") is not None
    if type(asked) not in (bool, list):
        raise Decline("parse_dates is neither a bool nor a list")
    if asked and layout.has_implicit_index:
        raise Decline("dates are parsed beside an index that has no header")
    if type(asked) is bool:
        return set(layout.index_fields) if asked else set()
    return {layout.field_for(key) for key in asked}


def _dtype_for(dtypes: Any, key: Hashable, position: int) -> Dtype:
    dtype = dtypes
    if isinstance(dtypes, defaultdict) and key not in dtypes and position not in dtypes:
        raise Decline("dtype has a default")
    if isinstance(dtypes, dict):
        if key not in dtypes and position not in dtypes:
            return None
        return pandas.api.types.pandas_dtype(dtypes[key if key in dtypes else position])
    if dtype is not None:
        dtype = pandas.api.types.pandas_dtype(dtype)
        if dtype.names:
            raise Decline("dtype is a record")
    return dtype


def _readings_for(dtype: Dtype, arguments: Arguments) -> list[CsvReading]:
    if dtype is None:
        return [arguments.integer, arguments.float, arguments.boolean, TEXT]
    storage = storage_of(dtype)
    has_plain_numbers = arguments.thousands is None and arguments.point == "."
    if storage is Storage.NUMPY or (storage is Storage.MASKED and has_plain_numbers):
        if dtype.kind in "iu":
            return [arguments.integer, arguments.float]
        if dtype.kind == "f":
            return [arguments.float]
        if dtype == np.bool_:
            return [arguments.boolean]
    return [TEXT]


class _Markers:
    """The texts and floats that stand for a missing value."""

    def __init__(self, arguments: Arguments) -> None:
        given, keeps_default = arguments.get("na_values"), arguments.get("keep_default_na", True)
        self._default: tuple[list[str], list[float]] = [], []
        self._by_key: dict[Hashable, tuple[list[str], list[float]]] = {}
        if not arguments.get("na_filter", True):
            return
        if keeps_default:
            self._default = internals.DEFAULT_MISSING_TEXTS, []
        if given is None:
            return
        texts, floats = internals.missing_markers(given, keeps_default)
        if isinstance(texts, dict):
            self._by_key = {key: _as_lists(texts[key], floats[key]) for key in texts}
        else:
            self._default = _as_lists(texts, floats)

    def of(self, key: Hashable, position: int) -> tuple[list[str], list[float]]:
        return self._by_key.get(key) or self._by_key.get(position) or self._default


def _as_lists(texts: set[Any], floats: set[float]) -> tuple[list[str], list[float]]:
    if any(isinstance(text, bytes) for text in texts):
        raise Decline("na_values holds bytes")
    return sorted({str(text) for text in texts}), sorted(floats)
