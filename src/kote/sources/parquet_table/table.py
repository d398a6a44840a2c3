"""The options of `read_parquet`, and the columns of its files matched by name."""

import contextlib
import functools
import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields

import pyarrow as pa

from kote import _engine
from kote._engine import Expr, Plan
from kote.errors import BinderException, InvalidInputException, IOException, NotImplementedException
from kote.sources.arrow_table import arrow_column, sql_type_of
from kote.sources.listing import find_files
from kote.sources.parquet import ParquetSource, SchemaMismatchError
from kote.sources.parquet_table.columns import ScannedFiles
from kote.sources.parquet_table.hive import partition_columns
from kote.sources.table import SourceTable, TypedExpr
from kote.sql_types import BIGINT, DOUBLE, FLOAT, INTEGER, SMALLINT, TINYINT, VARCHAR, SqlType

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


def is_parquet_name(name: str) -> bool:
    return name.lower().endswith(".parquet")


def read_parquet_table(paths: str | Sequence[str], **given: object) -> SourceTable:
    """Reads only the footers. Each of `paths` is a file or a pattern."""
    options = _checked(given)
    files = find_files(paths)
    constants = partition_columns(files, options.hive_partitioning, options.hive_types_autocast)
    is_per_file = bool(constants or options.filename or options.file_row_number)
    try:
        scans = [ScannedFiles(it, options.binary_as_string) for it in _open(files, is_per_file)]
    except OSError as error:
        raise IOException(f"IO Error: {error}") from error

    columns = _stored_columns(scans, files, options.union_by_name)
    added: dict[str, list[TypedExpr]] = {}
    if options.file_row_number:
        added["file_row_number"] = [(scan.row_number, BIGINT) for scan in scans]
    if options.filename:
        name = options.filename if isinstance(options.filename, str) else "filename"
        added[name] = [(_engine.literal(path, VARCHAR.engine), VARCHAR) for path in files]
    for name in added:
        if name.lower() in columns:
            raise BinderException(f'Binder Error: the files already have a column "{name}"')
    for name, values in (added | constants).items():
        columns[name.lower()] = _Column(name, [], values)
    return _as_table(scans, list(columns.values()))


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


def _open(paths: Sequence[str], is_per_file: bool) -> list[ParquetSource]:
    # A query soon ends, so it is enough to hold a few files open.
    is_protected = len(paths) > _FILES_HELD_OPEN
    if not is_per_file:
        with contextlib.suppress(SchemaMismatchError):
            return [ParquetSource(paths, is_protected=is_protected)]
    return [ParquetSource([path], is_protected=is_protected) for path in paths]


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
        for place, name in enumerate(_distinct(scan.names)):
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


def _distinct(names: Sequence[str]) -> list[str]:
    """Names that differ only in case get a number."""
    chosen: dict[str, str] = {}
    for name in names:
        numbered = (f"{name}_{number}" for number in itertools.count(1))
        free = next(it for it in itertools.chain([name], numbered) if it.lower() not in chosen)
        chosen[free.lower()] = free
    return list(chosen.values())


def _unified(name: str, scans: Sequence[ScannedFiles], places: Sequence[int | None]) -> _Column:
    stored = {
        number: scan.values[place]
        for number, (scan, place) in enumerate(zip(scans, places, strict=True))
        if place is not None and not pa.types.is_null(scan.source.types[place])
    }
    decoded = {number: value for number, value in stored.items() if value is not None}
    if len(decoded) != len(stored):
        return _Column(name, places, None)
    type = _common_type(name, {type for _, type in decoded.values()} or {INTEGER})
    exprs = (
        _engine.cast(decoded[number][0], type.engine)
        if number in decoded
        else _engine.literal(None, type.engine)
        for number in range(len(scans))
    )
    return _Column(name, places, [(expr, type) for expr in exprs])


def _common_type(name: str, types: set[SqlType]) -> SqlType:
    if len(types) == 1:
        return next(iter(types))
    if types <= set(_WIDENING):
        widest = max(types, key=_WIDENING.index)
        return DOUBLE if widest.is_float else widest
    raise _mismatch(name, types)


def _mismatch(name: str, types: Iterable[object]) -> InvalidInputException:
    return InvalidInputException(
        f'Invalid Input Error: the files give column "{name}" different types: '
        + " and ".join(sorted(set(map(str, types))))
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
        raise _mismatch(column.name, arrow_types)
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
