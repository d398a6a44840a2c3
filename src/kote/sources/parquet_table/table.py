"""The options of `read_parquet`, and the columns of its files matched by name."""

import functools
import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields

import pyarrow as pa

from kote import _engine
from kote._engine import Expr, Plan
from kote.errors import BinderException, InvalidInputException, IOException, NotImplementedException
from kote.sources.arrow_table import arrow_column, sql_type_of
from kote.sources.parquet import OpenParquet, ParquetSource, open_parquet
from kote.sources.parquet_table.columns import ScannedFiles
from kote.sources.path_columns import file_names, partition_columns
from kote.sources.sql_locations import find_files, input_errors, take_access
from kote.sources.table import SourceTable, TypedExpr, unique_names
from kote.sql_types import BIGINT, DOUBLE, FLOAT, INTEGER, SMALLINT, TINYINT, SqlType

_FILES_HELD_OPEN = 32
_UNSUPPORTED = ("encryption_config", "explicit_cardinality", "hive_types", "schema")
_WIDENING = (TINYINT, SMALLINT, INTEGER, BIGINT, FLOAT, DOUBLE)


@dataclass(frozen=True)
class _Options:
    binary_as_string: bool = False
    file_row_number: bool = False
    filename: bool | str = False
    hive_partitioning: bool | None = None
    hive_types_autocast: bool = True
    union_by_name: bool = False


def read_parquet_table(paths: str | Sequence[str], **given: object) -> SourceTable:
    """Reads only the footers. Each of `paths` is a location."""
    access = take_access(given)
    options = _checked(given)
    found = find_files(paths, access, by_ranges=True)
    keys = partition_columns(found, options.hive_partitioning, options.hive_types_autocast)
    by_file: dict[str, list[TypedExpr]] = {}
    if options.filename:
        name = options.filename if isinstance(options.filename, str) else "filename"
        by_file[name] = file_names(found)
    added = [*["file_row_number"] * options.file_row_number, *by_file]
    by_file |= keys
    with input_errors():
        # A query soon ends, so it is enough to hold a few files open.
        files = open_parquet(found, is_protected=len(found) > _FILES_HELD_OPEN)
        rows = sum(file.footer.rows for file in files)
        scans = [_scan(files, span, by_file, options, rows) for span in _alike(files, options)]

    columns = _stored_columns(scans, [it.source.name for it in scans], options.union_by_name)
    for name in added:
        if name.lower() in columns:
            raise BinderException(f'Binder Error: the files already have a column "{name}"')
    if options.file_row_number:
        numbers = [(scan.row_number, BIGINT) for scan in scans]
        columns["file_row_number"] = _Column("file_row_number", [], numbers)
    for place, (name, values) in enumerate(by_file.items()):
        scanned = [(scan.constants[place], values[0][1]) for scan in scans]
        columns[name.lower()] = _Column(name, [], scanned)
    required = {field.name for field in files[0].schema if not field.nullable}
    return _as_table(scans, list(columns.values()))._replace(required=required)


def _checked(given: dict[str, object]) -> _Options:
    known = [field.name for field in fields(_Options)]
    values: dict[str, bool | str] = {}
    for name, value in given.items():
        if name in _UNSUPPORTED:
            raise NotImplementedException(f"Not implemented Error: read_parquet's option {name}")
        if name not in known:
            raise BinderException(
                f'Binder Error: read_parquet has no option "{name}"; it has {", ".join(known)}'
            )
        if name == "filename" and isinstance(value, str):
            values[name] = value
        elif value in (True, False):
            values[name] = bool(value)
        else:
            raise BinderException(f"Binder Error: {name} must be true or false, not {value!r}")
    return _Options(**values)  # type: ignore[arg-type]


def _alike(files: Sequence[OpenParquet], options: _Options) -> list[slice]:
    """The runs of files that can share a scan."""
    starts = [
        number
        for number, file in enumerate(files)
        if not number
        or options.file_row_number
        or not file.schema.equals(files[number - 1].schema)
        or file.footer.held_types != files[number - 1].footer.held_types
    ]
    return [slice(*ends) for ends in itertools.pairwise([*starts, len(files)])]


def _scan(
    files: Sequence[OpenParquet],
    span: slice,
    by_file: dict[str, list[TypedExpr]],
    options: _Options,
    all_rows: int,
) -> ScannedFiles:
    constants = [(name, [it for it, _ in values[span]]) for name, values in by_file.items()]
    return ScannedFiles(ParquetSource(files[span]), options.binary_as_string, constants, all_rows)


@dataclass(frozen=True)
class _Column:
    name: str
    places: Sequence[int | None]
    """Where each scan stores it, if it does."""
    values: Sequence[TypedExpr] | None
    """Of one type, for each scan. None if Arrow must read it."""


def _stored_columns(
    scans: Sequence[ScannedFiles], paths: Sequence[str], is_union: bool
) -> dict[str, _Column]:
    """By lower-case name."""
    names: dict[str, str] = {}
    places: dict[str, list[int | None]] = {}
    for number, scan in enumerate(scans):
        if len(set(scan.names)) != len(scan.names):
            raise NotImplementedException(
                f"Not implemented Error: {paths[number]} has two columns of one name"
            )
        for place, name in enumerate(unique_names(scan.names)):
            if name.lower() not in names and (is_union or number == 0):
                names[name.lower()], places[name.lower()] = name, [None] * len(scans)
            if name.lower() in names:
                places[name.lower()][number] = place
    for key, found in places.items():
        if None in found and not is_union:
            raise InvalidInputException(
                f'Invalid Input Error: {paths[found.index(None)]} has no column "{names[key]}", '
                f"which {paths[0]} has; set union_by_name = true to read it as NULL"
            )
    return {key: _unified(names[key], scans, places[key]) for key in names}


def _unified(name: str, scans: Sequence[ScannedFiles], places: Sequence[int | None]) -> _Column:
    stored = {
        number: scan.values[place]
        for number, (scan, place) in enumerate(zip(scans, places, strict=True))
        if place is not None and not pa.types.is_null(scan.source.types[place])
    }
    decoded = {number: value for number, value in stored.items() if value is not None}
    if len(decoded) != len(stored):
        return _Column(name, places, None)
    holders = {type: scans[number].source.name for number, (_, type) in decoded.items()}
    type = _common_type(name, holders) if holders else INTEGER
    exprs = (
        _engine.cast(decoded[number][0], type.engine)
        if number in decoded
        else _engine.literal(None, type.engine)
        for number in range(len(scans))
    )
    return _Column(name, places, [(expr, type) for expr in exprs])


def _common_type(name: str, types: dict[SqlType, str]) -> SqlType:
    """`types` has the name of a file with each."""
    if len(types) == 1:
        return next(iter(types))
    if types.keys() <= set(_WIDENING):
        widest = max(types, key=_WIDENING.index)
        return DOUBLE if widest.is_float else widest
    raise _mismatch(name, types.items())


def _mismatch(name: str, types: Iterable[tuple[object, str]]) -> InvalidInputException:
    return InvalidInputException(
        f'Invalid Input Error: the files give column "{name}" different types: '
        + " and ".join(sorted({str(it): f"{it} in {file}" for it, file in types}.values()))
    )


def _as_table(scans: Sequence[ScannedFiles], columns: Sequence[_Column]) -> SourceTable:
    decoded = {place: it.values for place, it in enumerate(columns) if it.values is not None}
    parts: list[tuple[Plan, list[Expr]]] = []
    first_row = 0
    for number, scan in enumerate(scans):
        row = scan.row_number
        if first_row:
            row = _engine.call("add", row, _engine.literal(first_row, row.type))
        parts.append((scan.plan, [*(values[number][0] for values in decoded.values()), row]))
        first_row += scan.source.rows
    plan, exprs = parts[0]
    if len(parts) > 1:
        plan = Plan.concat(parts)
        exprs = plan.columns
    by_place = dict(zip(decoded, exprs, strict=False))

    @functools.cache
    def column(place: int) -> TypedExpr:
        if place in decoded:
            return by_place[place], decoded[place][0][1]
        return _read_by_arrow(scans, columns[place], exprs[-1])

    return SourceTable(plan, [it.name for it in columns], column)


def _read_by_arrow(scans: Sequence[ScannedFiles], column: _Column, row: Expr) -> TypedExpr:
    stored = {
        scan: place
        for scan, place in zip(scans, column.places, strict=True)
        if place is not None and not pa.types.is_null(scan.source.types[place])
    }
    arrow_types = [scan.source.types[place] for scan, place in stored.items()]
    if len({sql_type_of(type, column.name) for type in arrow_types}) > 1:
        raise _mismatch(
            column.name, zip(arrow_types, (it.source.name for it in stored), strict=True)
        )
    chunks = []
    for scan in scans:
        if scan not in stored:
            chunks.append(pa.nulls(scan.source.rows, arrow_types[0]))
            continue
        try:
            chunks += (
                scan.source.read_with_arrow(scan.names[stored[scan]]).cast(arrow_types[0]).chunks
            )
        except OSError as error:
            raise IOException(f"IO Error: {error}") from error
    return arrow_column(pa.chunked_array(chunks, arrow_types[0]), column.name)(row)
