"""How pandas spells each dtype in CSV, as fields for the engine."""

import csv
import datetime
import re
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas
import pyarrow as pa

from kote import _engine
from kote._engine import CsvField, Expr
from kote.pandas import internals
from kote.pandas.elementwise import boxes
from kote.pandas.elementwise.logic import is_outside
from kote.pandas.elementwise.times import ticks, zones
from kote.pandas.lowerings.writing.csv_dialect import Dialect
from kote.pandas.plans import Column, Decline, KeyIndex, LazyIndex, Rows
from kote.pandas.plans.column import compute
from kote.pandas.plans.dtypes import INT64, Storage, engine_array, storage_of
from kote.pandas.plans.pieces import are_too_many

_FLOAT_FORMAT = re.compile(r"%0?(?:\.([0-9]{1,2}))?([feg])")
_DATE_FORMAT = re.compile(r"(?:[ -$&-~]|%[YymdjHMSfz%])+")
# pandas cuts a longer one to the width of a NumPy array of text.
_MAX_NA_REP = 16
_TEXT = pandas.StringDtype("pyarrow")
_OBJECTS_SPELT_BY_STR = ("string", "empty", "boolean", "integer", "decimal", "date", "time")
_FOUR_DIGIT_YEARS = [int(np.datetime64(year, "D").astype(np.int64)) for year in ("1000", "10000")]
_SECONDS_PER_DAY = 86_400


class Field(NamedTuple):
    spelling: CsvField
    values: tuple[Expr, ...]


@dataclass(frozen=True)
class Speller:
    """Makes the fields of one call. `is_alone` if a line has just one."""

    rows: Rows
    dialect: Dialect
    is_alone: bool
    na_rep: Any
    float_format: Any
    date_format: Any
    decimal: Any

    def __post_init__(self) -> None:
        if type(self.na_rep) is not str or len(self.na_rep) > _MAX_NA_REP:
            raise Decline("na_rep is not a short text")
        if self.na_rep and not self.na_rep.isprintable():
            raise Decline("na_rep is not printable")

    def column(self, column: Column) -> Field:
        dtype, storage = column.dtype, column.storage
        if boxes.has_text_objects(column):
            return self._field(boxes.unboxed(column).expr)
        if boxes.has_date_objects(column):
            return self._field(boxes.unboxed(column).expr, fraction="by_run")
        if storage is Storage.CARRIED:
            return self._field(self._as_text(column))
        if storage is Storage.CATEGORY:
            return self._categories(column)
        if column.expr.type.kind == "string":
            return self._field(column.expr)
        if dtype.kind == "f":
            return self._floats(column)
        if dtype.kind in "biu":
            return self._field(column.expr, is_number=True)
        if storage is Storage.ARROW:
            return self._arrow_times(column)
        if dtype.kind == "m":
            return self._field(column.expr, fraction=_fraction_since_3_1())
        return self._datetimes(column, self.na_rep)

    def index(self, index: LazyIndex) -> list[Field]:
        if not index.has_levels():
            (labels,) = index.levels()
            is_datetime = labels.is_numpy("M")
            if is_datetime and self.date_format is not None:
                return [self._datetimes(labels, "")]
            return [self.column(labels)]
        if len(index.names) == 1:
            raise Decline("the MultiIndex has one level")
        if isinstance(index, KeyIndex) and not self._quotes_text:
            levels = index.levels()
            if all(_is_spelt_value_by_value(level.dtype) for level in levels):
                return [self.column(level) for level in levels]
        labels = index.get()
        if not all(_is_spelt_value_by_value(level.dtype) for level in labels.levels):
            labels = labels.remove_unused_levels()
        return [self._level(*level) for level in zip(labels.levels, labels.codes, strict=True)]

    @property
    def _quotes_text(self) -> bool:
        return self.dialect.quoting == csv.QUOTE_NONNUMERIC

    def _field(
        self, *values: Expr, is_number: bool = False, missing: str | None = None, **spelling: Any
    ) -> Field:
        text = self.na_rep if missing is None else missing
        is_quoted = self.dialect.quoting == csv.QUOTE_ALL or (self._quotes_text and not is_number)
        missing = self.dialect.spelt(text, is_alone=self.is_alone)
        return Field(CsvField(missing=missing, always_quoted=is_quoted, **spelling), values)

    def _as_text(self, column: Column) -> Expr:
        if column.dtype != object and not isinstance(column.dtype, pandas.StringDtype):
            raise Decline(f"the engine cannot spell {column.dtype}")
        if are_too_many(self.rows, [column]):
            raise Decline("the engine cannot spell so many objects")
        (values,) = compute(self.rows, [column])
        held = pandas.api.types.infer_dtype(values, skipna=True)
        is_by_str = not self._quotes_text and self.date_format is None
        if held not in _OBJECTS_SPELT_BY_STR or not (is_by_str or held == "string"):
            raise Decline(f"an object column holds {held} values")
        return Column.from_values(_text_array(values), self.rows).expr

    def _floats(self, column: Column) -> Field:
        kind, decimal = column.expr.type.kind, self.decimal
        if kind == "float16" or np.get_printoptions()["legacy"]:
            raise Decline("NumPy spells these floats in a way of its own")
        if type(decimal) is not str or len(decimal) != 1 or not "!" <= decimal <= "~":
            raise Decline("decimal is not one ASCII character")
        value = column.expr
        if column.storage is not Storage.NUMPY and self._takes_nan_as_missing(column.dtype):
            value = _engine.cast(value, _engine.Type(kind, sentinel=True))
        if self.float_format is not None:
            found = type(self.float_format) is str and _FLOAT_FORMAT.fullmatch(self.float_format)
            if not found:
                raise Decline("float_format is not of the form %.3f, %.3e or %.3g")
            rounding = found[2], int(found[1] or 6)
            return self._field(value, float_format=rounding, point=decimal)
        positional = 1e-4, 1e16
        if kind == "float32":
            if column.storage is Storage.ARROW or (
                self.dialect.quoting and not internals.SINCE_3_1
            ):
                raise Decline("pandas spells these float32 values as doubles")
            # NumPy 2.3 lowered the bound.
            positional = 1e-4, 1e6 if "e" in str(np.float32(1e6)) else 1e16
        return self._field(value, is_number=decimal == ".", point=decimal, positional=positional)

    def _takes_nan_as_missing(self, dtype: Any) -> bool:
        """For a dtype that has both, this depends on pandas' version, options and arguments."""
        if self.float_format is not None or self.decimal != ".":
            return True
        nan = np.full(1, np.nan, dtype.numpy_dtype)
        if isinstance(dtype, pandas.ArrowDtype):
            values = pandas.arrays.ArrowExtensionArray(pa.array(nan))
        else:
            values = pandas.arrays.FloatingArray(nan, np.zeros(1, bool))
        sample = pandas.Series(values, copy=False)
        return "?" in sample.to_csv(na_rep="?", quoting=self.dialect.quoting)

    def _datetimes(self, column: Column, missing: str) -> Field:
        local = zones.wall_clock(column, self.rows).expr
        is_zoned = ticks.zone_of(column) is not None
        values = (local, column.expr) if is_zoned else (local,)
        spelling: dict[str, Any] = {"missing": missing, "has_offset": is_zoned}
        if self.date_format is not None:
            if type(self.date_format) is not str or not _DATE_FORMAT.fullmatch(self.date_format):
                raise Decline("date_format has more than ASCII text and numeric directives")
            self._require_four_digit_years(local)
            return self._field(*values, time_pattern=self.date_format, **spelling)
        if not is_zoned:
            return self._field(local, fraction="by_run", pads_year=internals.SINCE_3_1, **spelling)
        if type(column.dtype.tz) is datetime.timezone:
            self._require_four_digit_years(local)
        if not internals.SINCE_3_1 and local.type.unit == "ns":
            self._require_whole_minutes(local, column.expr)
        return self._field(*values, fraction=_fraction_since_3_1(), **spelling)

    def _arrow_times(self, column: Column) -> Field:
        value = column.expr
        if value.type.kind == "duration" or value.type.zone:
            raise Decline(f"the engine cannot spell {column.dtype}")
        self._require_four_digit_years(value)
        return self._field(value, fraction="by_value")

    def _require_four_digit_years(self, value: Expr) -> None:
        unit = value.type.unit
        if unit != "ns":
            per_day = 1 if unit is None else _SECONDS_PER_DAY * ticks.PER_SECOND[unit]
            first, stop = (days * per_day for days in _FOUR_DIGIT_YEARS)
            if self.rows.any(is_outside(value, first, stop - 1)):
                raise Decline("a year has more or fewer than four digits")

    def _require_whole_minutes(self, local: Expr, utc: Expr) -> None:
        offset = _engine.call("sub", _engine.cast(local, INT64), _engine.cast(utc, INT64))
        rest = _engine.call("mod", offset, _engine.literal(60 * ticks.PER_SECOND["ns"], INT64))
        if self.rows.any(_engine.call("ne", rest, _engine.literal(0, INT64))):
            raise Decline("pandas 3.0 puts nanoseconds inside an offset that has seconds")

    def _categories(self, column: Column) -> Field:
        categories, storage = column.dtype.categories, storage_of(column.dtype.categories.dtype)
        is_time = categories.dtype.kind in "mM"
        if is_time and storage is not Storage.NUMPY:
            raise Decline(f"the engine cannot spell categories of {categories.dtype}")
        if is_time or storage is Storage.STRING:
            return self.column(_looked_up(internals.values_of(categories), column.expr))
        each = pandas.Categorical.from_codes(np.arange(len(categories)), dtype=column.dtype)
        return self._spelt_by_pandas(pandas.CategoricalIndex(each), column.expr)

    def _level(self, level: Any, codes: Any) -> Field:
        if self._quotes_text and (codes < 0).any():
            raise Decline("pandas quotes the numbers of a level that has a missing label")
        places = Column.from_values(codes.copy(), self.rows).expr
        if _is_spelt_value_by_value(level.dtype) and level.dtype != "category":
            return self.column(_looked_up(internals.values_of(level).copy(), places))
        return self._spelt_by_pandas(level, places)

    def _spelt_by_pandas(self, labels: Any, codes: Expr) -> Field:
        objects = internals.csv_values(
            labels,
            na_rep=self.na_rep,
            float_format=self.float_format,
            date_format=self.date_format,
            decimal=self.decimal,
            quoting=self.dialect.quoting,
        )
        are_texts = {isinstance(item, str) for item in objects}
        are_numbers = {isinstance(item, int | float | np.number) for item in objects}
        if self._quotes_text and False in are_texts and False in are_numbers:
            raise Decline("only some of the labels would be quoted")
        texts = [item if isinstance(item, str) else str(item) for item in objects]
        value = _looked_up(_text_array(texts), codes).expr
        return self._field(value, is_number=False not in are_numbers)


def _fraction_since_3_1() -> Literal["by_run", "by_value"]:
    return "by_run" if internals.SINCE_3_1 else "by_value"


def _is_spelt_value_by_value(dtype: Any) -> bool:
    """The spelling of times depends on their neighbours, which in a MultiIndex are the level."""
    if isinstance(dtype, pandas.CategoricalDtype):
        dtype = dtype.categories.dtype
    return dtype.kind not in "mM" and storage_of(dtype) is not Storage.CARRIED


def _text_array(objects: Any) -> Any:
    try:
        return pandas.array(objects, dtype=_TEXT)
    except UnicodeError:
        raise Decline("a text is not valid Unicode") from None


def _looked_up(values: Any, codes: Expr) -> Column:
    array, _ = engine_array(values)
    return Column(_engine.lookup(array, _engine.cast(codes, INT64)), values.dtype)
