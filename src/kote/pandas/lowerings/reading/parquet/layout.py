"""The frame that pandas makes of a Parquet schema: its labels, index, dtypes and attrs.

pyarrow's conversion is the authority. What is not plain from the metadata is learnt by converting
no rows, once for each kind of column.
"""

import functools
import json
import re
from collections.abc import Collection, Hashable
from typing import Any, NamedTuple

import pandas
import pyarrow as pa
from pandas.api.types import pandas_dtype

from kote.pandas import internals
from kote.pandas.internals import NO_DEFAULT, Values
from kote.pandas.plans import Decline, Labels
from kote.pandas.plans.dtypes import Dtype, require_arrow_text
from kote.sources.arrow_files import ColumnsByArrow
from kote.sources.parquet import Field, ParquetSource

Source = ParquetSource | ColumnsByArrow

_PLAIN_DTYPES = {
    **{f"{sign}int{n}": f"{sign}int{n}" for sign in ("", "u") for n in (8, 16, 32, 64)},
    "float": "float32",
    "double": "float64",
    "bool": "bool",
    "string": "str",
    "large_string": "str",
}
_NULLABLE_DTYPES = {
    **{pa.type_for_alias(f"int{n}"): pandas_dtype(f"Int{n}") for n in (8, 16, 32, 64)},
    **{pa.type_for_alias(f"uint{n}"): pandas_dtype(f"UInt{n}") for n in (8, 16, 32, 64)},
    pa.float32(): pandas.Float32Dtype(),
    pa.float64(): pandas.Float64Dtype(),
    pa.bool_(): pandas.BooleanDtype(),
    pa.string(): pandas.StringDtype("pyarrow"),
    pa.large_string(): pandas.StringDtype("pyarrow"),
}
_TYPE_MAPPERS: dict[object, Any] = {
    "numpy_nullable": _NULLABLE_DTYPES.get,
    "pyarrow": pandas.ArrowDtype,
}
# Arrow's datasets add columns of these names, and take a leading dot for a path into a struct.
_RESERVED_NAME = re.compile(r"__(filename|fragment_index|batch_index|last_in_fragment)$|\.")
_UNNAMED_LEVEL = re.compile(r"__index_level_\d+__")
_BAD_METADATA = (ValueError, TypeError, LookupError, AttributeError, SyntaxError, pa.ArrowException)


def check_conversion(backend: object) -> None:
    """Raises `Decline` unless pandas would convert from Arrow as is done here."""
    if backend not in (NO_DEFAULT, *_TYPE_MAPPERS):
        raise Decline("dtype_backend is not known")
    require_arrow_text()


class Conversion(NamedTuple):
    """All that decides how an Arrow column becomes a pandas array, besides its type."""

    backend: object
    is_level: bool = False
    numpy_type: str = "object"
    """The dtype that the column had in the frame that was written."""
    zone: str | None = None

    def apply(self, column: pa.ChunkedArray) -> Values:
        mapper = _TYPE_MAPPERS.get(self.backend)
        if self.is_level:
            return internals.values_of(column.to_pandas(types_mapper=mapper))
        entry = {
            "name": "values",
            "field_name": "values",
            "numpy_type": self.numpy_type,
            "pandas_type": "datetimetz" if self.zone else "object",
            "metadata": {"timezone": self.zone},
        }
        metadata = {"pandas": json.dumps({"index_columns": [], "columns": [entry]})}
        frame = pa.table([column], ["values"], metadata=metadata).to_pandas(types_mapper=mapper)
        return internals.values_of(frame["values"])


class StoredColumn(NamedTuple):
    """A field of the files. `dtype` is what it becomes if it has no nulls and no categories."""

    field: Field
    arrow_type: pa.DataType
    conversion: Conversion
    dtype: Dtype


class Layout:
    """Raises `Decline` unless the schema, its pandas metadata and `chosen` are all in order."""

    columns: list[StoredColumn]
    labels: Labels
    levels: list[StoredColumn]
    level_names: list[Hashable]
    stored_range: Any
    """The RangeIndex that was written, unless it was the default one."""
    attrs: dict[Hashable, Any]

    def __init__(self, source: Source, chosen: object, backend: object) -> None:
        self._source, self._backend = source, backend
        self._places = {field.name: place for place, field in enumerate(source.fields)}
        if len(self._places) != len(source.fields) or any(map(_RESERVED_NAME.match, self._places)):
            raise Decline("a column's name repeats, or has a meaning for Arrow")
        if chosen is None:
            chosen = list(self._places)
        elif not (type(chosen) is list and all(isinstance(name, str) for name in chosen)):
            raise Decline("columns is not a list of names")
        elif len(set(chosen)) != len(chosen):
            raise Decline("columns repeats a name")
        try:
            self._interpret(chosen)
        except _BAD_METADATA as error:
            raise Decline(f"the stored pandas metadata cannot be used: {error!r}") from None

    def fields(self, also: Collection[str] = ()) -> list[StoredColumn]:
        """The frame's columns and index levels, and then any others of those named."""
        used = [*self.columns, *self.levels]
        others = set(also).difference(stored.field.name for stored in used) if also else ()
        return used + [self._stored(name) for name in sorted(others)]

    def conversion_of_key(self, name: str) -> Conversion:
        """For a column that is in the folders' names. The metadata may still describe it."""
        entry = self._entries.get(name, {"name": name, "numpy_type": "object"})
        if entry["name"] != name or entry.get("pandas_type") == "datetimetz":
            raise Decline("a key's label was not text, or its values had a zone")
        return Conversion(self._backend, numpy_type=entry["numpy_type"])

    def _interpret(self, chosen: list[str]) -> None:
        stored = self._source.metadata
        metadata: dict[str, Any] = {"columns": [], "index_columns": []}
        if b"pandas" in stored:
            metadata = json.loads(stored[b"pandas"])
        self._entries = {entry["field_name"]: entry for entry in metadata["columns"]}
        if self._backend != "pyarrow" or len(chosen) < len(self._entries):
            for entry in metadata["columns"]:
                _check_dtype_name(entry["numpy_type"])

        keys = self._read_index(metadata["index_columns"])
        names = [name for name in chosen if name not in keys]
        self.columns = [self._stored(name) for name in names]
        self.labels = self._read_labels(names, metadata)
        self.attrs = dict(metadata.get("attributes", {}))
        if b"PANDAS_ATTRS" in stored:
            self.attrs = dict(json.loads(stored[b"PANDAS_ATTRS"]))

    def _read_index(self, descriptions: list[Any]) -> list[str]:
        """Returns the names of the fields that are levels."""
        self.stored_range = None
        match descriptions:
            case [{"kind": "range", "start": start, "stop": stop, "step": step, "name": name}]:
                if (start, step, name) != (0, 1, None) or type(stop) is not int:
                    self.stored_range = pandas.RangeIndex(start, stop, step, name=name)
                descriptions = []
        self.levels = [self._stored(key, is_level=True) for key in descriptions]
        self.level_names = [self._level_name(key) for key in descriptions]
        if any(level.dtype == "float16" for level in self.levels):
            raise Decline("an index cannot be of float16")
        return descriptions

    def _level_name(self, key: str) -> Hashable:
        name: Hashable = self._entries[key]["name"]
        hash(name)
        return None if name == key and _UNNAMED_LEVEL.fullmatch(key) else name

    def _read_labels(self, names: list[str], metadata: dict[str, Any]) -> Labels:
        entries = self._entries
        if names and all(name not in entries or entries[name]["name"] == name for name in names):
            match metadata.get("column_indexes", []):
                case []:
                    return Labels.of_texts(names)
                case [
                    {
                        "name": str() | None as name,
                        "pandas_type": "unicode" | "string",
                        "numpy_type": "str" | "object",
                    }
                ]:
                    return Labels.of_texts(names, name)
        plain = [{**entry, "numpy_type": "object"} for entry in metadata["columns"]]
        labelled = json.dumps({**metadata, "columns": plain, "index_columns": []})
        empty = pa.table([pa.nulls(0)] * len(names), names, metadata={"pandas": labelled})
        return Labels.of(empty.to_pandas().columns)

    def _stored(self, name: str, *, is_level: bool = False) -> StoredColumn:
        place = self._places.get(name)
        if place is None:
            raise Decline(f"{name!r} is not a top-level column")
        field, arrow_type = self._source.fields[place], self._source.types[place]
        conversion = Conversion(self._backend, is_level)
        if (entry := self._entries.get(name)) is not None:
            is_zoned = entry["pandas_type"] == "datetimetz" and entry["metadata"]
            zone = entry["metadata"].get("timezone") if is_zoned else None
            if is_level and zone and zone != getattr(arrow_type, "tz", zone):
                raise Decline("the index's time zone is not the one in the metadata")
            conversion = Conversion(self._backend, is_level, entry["numpy_type"], zone)
        # Extension types need not be hashable.
        find_dtype = _dtype_of if isinstance(arrow_type, pa.BaseExtensionType) else _known_dtype_of
        return StoredColumn(field, arrow_type, conversion, find_dtype(arrow_type, conversion))


def _dtype_of(arrow_type: pa.DataType, conversion: Conversion) -> Dtype:
    plain = _PLAIN_DTYPES.get(str(arrow_type))
    if plain and conversion.backend is NO_DEFAULT and conversion.numpy_type in ("object", plain):
        return pandas_dtype(plain)
    return conversion.apply(pa.chunked_array([pa.nulls(0, arrow_type)])).dtype


_known_dtype_of = functools.lru_cache(maxsize=256)(_dtype_of)


@functools.lru_cache(maxsize=256)
def _check_dtype_name(name: str) -> None:
    """pandas fails on a name that it cannot parse, even that of a column which is not read."""
    pandas_dtype(name)
