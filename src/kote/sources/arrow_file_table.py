"""JSON, Feather and ORC files as a table for SQL. Columns are those of any file, by name."""

import contextlib
import functools
from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa

from kote import _engine
from kote._engine import Array, Expr, Plan, Table, Type
from kote.errors import BinderException, InvalidInputException, NotImplementedException
from kote.sources.arrow_files import ArrowFile, JsonFile
from kote.sources.arrow_table import arrow_column
from kote.sources.files import Found, OpenFile, decompressed, downloaded, open_by_ranges
from kote.sources.path_columns import file_names, partition_columns
from kote.sources.sql_locations import CODECS, find_files, input_errors, suffixes_of, take_access
from kote.sources.table import SourceTable, TypedExpr

_CHOICES: dict[str, tuple[object, ...]] = {
    "auto_detect": (True,),
    "compression": ("auto", "none", "uncompressed", *CODECS.values()),
    "filename": (False, True),
    "format": ("auto", "newline_delimited", "nd", "array", "unstructured"),
    "hive_partitioning": (None, False, True),
    "union_by_name": (True, False),
}
"""The first is the default."""


def read_arrow_file_table(
    open_format: Callable[[OpenFile], ArrowFile], paths: str | Sequence[str], **given: object
) -> SourceTable:
    access = take_access(given)
    for name, value in given.items():
        if name not in _CHOICES:
            raise NotImplementedException(
                f"Not implemented Error: the option {name} of this reader"
            )
        if value not in _CHOICES[name]:
            raise BinderException(f"Binder Error: {name} cannot be {value!r}")
    found = find_files(paths, access, by_ranges=False)
    with input_errors():
        plain = (_plain(it, str(given.get("compression", "auto"))) for it in downloaded(found))
        files = [open_format(source) for it in plain for source in open_by_ranges([it])]

    is_partitioned = given.get("hive_partitioning")
    constants = partition_columns(found, None if is_partitioned is None else bool(is_partitioned))
    if given.get("filename"):
        constants = {"filename": file_names(found)} | constants
    stored = dict.fromkeys(name for file in files for name in file.schema.names)
    if not stored:
        raise InvalidInputException(f"Invalid Input Error: {files[0].name} has no columns")
    types = {name: _common_type(name, files) for name in stored if name not in constants}
    plan = Plan.scan(Table.of_length(sum(file.rows for file in files)))
    columns = list(stored | constants)

    @functools.cache
    def column(place: int) -> TypedExpr:
        name, row = columns[place], plan.columns[0]
        if name in constants:
            return _by_file(constants[name], files, row)
        with input_errors():
            values = _joined(name, types[name], files)
        return arrow_column(_as_times(values) if open_format is JsonFile else values, name)(row)

    return SourceTable(plan, columns, column)


def _plain(found: Found, compression: str) -> Found:
    codec = suffixes_of(found.path)[1] if compression == "auto" else compression
    return decompressed(found, codec) if codec and codec in CODECS.values() else found


def _common_type(name: str, files: Sequence[ArrowFile]) -> pa.DataType:
    holders = [file for file in files if name in file.schema.names]
    schemas = [pa.schema([it.schema.field(it.schema.names.index(name))]) for it in holders]
    common, deciding = schemas[0], holders[0]
    for file, schema in zip(holders, schemas, strict=True):
        try:
            widened = pa.unify_schemas([common, schema], promote_options="permissive")
        except pa.ArrowException:
            raise InvalidInputException(
                f'Invalid Input Error: column "{name}" is {common.types[0]} in {deciding.name}, '
                f"but {schema.types[0]} in {file.name}"
            ) from None
        common, deciding = widened, deciding if widened == common else file
    return common.types[0]


def _joined(name: str, type: pa.DataType, files: Sequence[ArrowFile]) -> pa.ChunkedArray:
    chunks = []
    for file in files:
        if name not in file.schema.names:
            chunks.append(pa.nulls(file.rows, type))
            continue
        try:
            chunks += file.column(file.schema.names.index(name)).cast(type).chunks
        except (pa.ArrowInvalid, pa.ArrowTypeError, pa.ArrowNotImplementedError) as error:
            raise InvalidInputException(
                f'Invalid Input Error: column "{name}" of {file.name} is no {type}: {error}'
            ) from None
    return pa.chunked_array(chunks, type)


def _as_times(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """Text that is all ISO 8601 dates, or all such times, which are then in UTC."""
    if pa.types.is_string(values.type) and values.null_count < len(values):
        for type in (pa.date32(), pa.timestamp("us"), pa.timestamp("us", "UTC")):
            with contextlib.suppress(pa.ArrowInvalid):
                times = values.cast(type)
                return times.cast(pa.timestamp("us")) if pa.types.is_timestamp(type) else times
    return values


def _by_file(values: Sequence[TypedExpr], files: Sequence[ArrowFile], row: Expr) -> TypedExpr:
    type = values[0][1]
    ends = Array.from_numpy(np.cumsum([file.rows for file in files], dtype=np.int64), Type("int64"))
    choices = _engine.array_of([value.value for value, _ in values], type.engine)
    return _engine.lookup(choices, _engine.count_edges(row, ends, True)), type
