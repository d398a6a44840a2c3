"""COPY. A file that cannot be written in full is left as it was."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from kote.errors import BinderException, IOException, NotImplementedException
from kote.messages import refuse, suggestion
from kote.sinks.parquet import ROW_GROUP_ROWS, Compression, write_parquet
from kote.sinks.partitions import write_partitions
from kote.sinks.replacement import replacing
from kote.sinks.streaming import most_rows_in_piece
from kote.sinks.uploading import uploading
from kote.sources.locations import scheme_of
from kote.sources.redaction import shown
from kote.sources.sql_locations import input_errors, take_access
from kote.sources.table import unique_names
from kote.sql import scalars
from kote.sql.binder.context import Context
from kote.sql.binder.ordering import constant_of
from kote.sql.binder.rows import Column, Rows
from kote.sql.catalog.entries import Catalog
from kote.sql.environment import embedded
from kote.sql.results import lines
from kote.sql.results.result_set import ResultSet
from kote.sql.statements.insertion import insert
from kote.sql.statements.outcome import Outcome, counted
from kote.sql.statements.targets import find_target, places_of
from kote.sql.syntax import nodes
from kote.sql.syntax.statements import Copy, Insert
from kote.sql.value import Value

_CODECS = {".gz": "gzip", ".zst": "zstd"}
_FORMATS = {".parquet": "parquet", ".json": "json", ".jsonl": "json", ".ndjson": "json"}
_PARQUET_CODECS = ("uncompressed", "snappy", "gzip", "zstd", "brotli", "lz4", "lz4_raw")
_ALIASES = {"sep": "delim", "delimiter": "delim", "null": "nullstr", "codec": "compression"}


class _Options:
    """Each is taken as it is read, so that one which nothing reads can be refused."""

    def __init__(self, statement: Copy, context: Context) -> None:
        def value_of(node: nodes.Expression) -> object:
            if isinstance(node, nodes.Star):
                return "*"
            return scalars.python_value(constant_of(node, context, "An option of COPY"))

        path = value_of(statement.path)
        if not isinstance(path, str) or not path:
            raise BinderException(f"Binder Error: COPY takes a path, not {path!r}")
        self.path = os.path.expanduser(path)
        named = ((it.alias or "", it.value) for it in statement.options)
        self.rest = {_ALIASES.get(name, name): value_of(node) for name, node in named}
        if len(self.rest) < len(statement.options):
            raise BinderException("Binder Error: COPY is given an option twice")
        stem, suffix = os.path.splitext(shown(path).lower())
        self.codec_by_name = _CODECS.get(suffix, "none")
        suffix = os.path.splitext(stem)[1] if suffix in _CODECS else suffix
        self.format = self.take("format", _FORMATS.get(suffix, "csv")).lower()

    def take(self, name: str, default: Any) -> Any:
        """Of the same type as `default`."""
        value = self.rest.pop(name, default)
        if type(default) is bool and str(value).lower() in ("true", "false", "1", "0"):
            return str(value).lower() in ("true", "1")
        if type(default) is list and isinstance(value, str):
            return [value]
        if type(value) is not type(default):
            kind = type(default).__name__
            raise BinderException(f"Binder Error: {name} must be of type {kind}, not {value!r}")
        return value

    def finish(self) -> None:
        if self.rest:
            refuse(f"the option {min(self.rest)} of COPY TO {self.format}")


def copy_from(statement: Copy, catalog: Catalog, context: Context) -> Outcome:
    assert isinstance(statement.subject, nodes.TableName)
    options = _Options(statement, context)
    table = find_target(catalog, statement.subject)
    if options.format not in ("csv", "parquet"):
        refuse(f"COPY FROM {options.format}")
    if options.format == "csv":
        places = places_of(table.columns, statement.columns or [it.name for it in table.columns])
        options.rest["columns"] = {table.columns[at].name: table.columns[at].type for at in places}
    source = embedded(
        "file", lambda found, _: found.read(f"read_{options.format}", [options.path], options.rest)
    )
    rows = nodes.all_of(source)
    return insert(Insert(statement.subject, statement.columns, rows), catalog, context)


def copy_to(statement: Copy, context: Context) -> Rows:
    options = _Options(statement, context)
    if scheme_of(options.path) is None:
        return _write(statement, options, context)
    if options.take("overwrite", False):
        refuse("OVERWRITE of a remote folder, which would delete objects,")
    is_folder = bool(options.rest.get("partition_by"))
    is_new = is_folder and not options.take("overwrite_or_ignore", False)
    upload = uploading(options.path, take_access(options.rest), needs_empty_folder=is_new)
    with input_errors(), upload as options.path:
        return _write(statement, options, context)


def _write(statement: Copy, options: _Options, context: Context) -> Rows:
    subject = statement.subject
    query = subject if isinstance(subject, nodes.Query) else nodes.all_of(subject)
    if statement.columns:
        items = tuple(nodes.Item(nodes.Name((name,))) for name in statement.columns)
        query = nodes.Query(nodes.Select(items, subject))
    rows = context.bind_query(query, context)
    rows = Rows(rows.plan, list(map(Column, unique_names(rows.names), rows.values)))
    if options.format not in ("csv", "json", "parquet"):
        refuse(f"COPY TO the format {options.format}")
    if options.format == "parquet":
        return counted(_to_parquet(rows, options))
    formats = {
        "DATE": options.take("dateformat", ""),
        "TIMESTAMP": options.take("timestampformat", ""),
    }
    rows = rows.with_values(_formatted(value, formats) for value in rows.values)
    if options.format == "json":
        as_array = options.take("array", False)
        with _text_file(options) as write:
            return counted(lines.write_json(rows, write, as_array=as_array))
    style = _csv_style(rows, options)
    with _text_file(options) as write:
        return counted(lines.write_csv(rows, style, write))


def _formatted(value: Value, formats: dict[str, str]) -> Value:
    format = formats.get("TIMESTAMP" if value.type.is_timestamp else value.type.id)
    return scalars.call("strftime", [value, scalars.constant(format)]) if format else value


def _places(rows: Rows, names: list[Any]) -> list[int]:
    places = {name.lower(): place for place, name in enumerate(rows.names)}
    for name in map(str, names):
        if name.lower() not in places:
            raise BinderException(
                f'Binder Error: COPY has no column "{name}".' + suggestion(name, rows.names)
            )
    return [places[str(name).lower()] for name in names]


def _csv_style(rows: Rows, options: _Options) -> lines.CsvStyle:
    quoted = options.take("force_quote", [])
    quote = options.take("quote", '"')
    style = lines.CsvStyle(
        options.take("header", True),
        options.take("delim", ",").replace("\\t", "\t"),
        options.take("new_line", "\n").replace("\\r", "\r").replace("\\n", "\n"),
        quote,
        options.take("escape", quote) or quote,
        options.take("nullstr", ""),
        _places(rows, rows.names if quoted == ["*"] else quoted),
    )
    marks = style.separator + style.quote + style.escape
    if not marks.isascii() or len(style.quote) > 1 or len(style.escape) > 1:
        refuse(
            "a separator that is not ASCII, or a quote or an escape that is not one such character,"
        )
    if not 1 <= len(style.separator) <= 4 or style.separator in (style.quote, style.escape):
        raise BinderException("Binder Error: the separator has 1 to 4 characters, and is no quote")
    if style.separator in style.null or style.line_end not in ("\n", "\r\n", "\r"):
        raise BinderException("Binder Error: with this nullstr or new_line, rows could not be read")
    return style


@contextlib.contextmanager
def _text_file(options: _Options) -> Iterator[lines.Write]:
    codec = options.take("compression", "auto").lower()
    codec = options.codec_by_name if codec == "auto" else codec
    if codec not in ("none", "uncompressed", *_CODECS.values()):
        refuse(f"the compression {codec}")
    options.finish()
    with replacing(options.path) as path, open(path, "wb") as file:
        if codec not in _CODECS.values():
            yield file.write
            return
        with pa.CompressedOutputStream(file, codec) as compressed:
            yield compressed.write


def _to_parquet(rows: Rows, options: _Options) -> int:
    codec = options.take("compression", "snappy").lower()
    if codec not in _PARQUET_CODECS:
        raise BinderException(f"Binder Error: compression is one of {', '.join(_PARQUET_CODECS)}")
    compression = Compression(
        codec.removesuffix("_raw"), options.take("compression_level", 0) or None
    )
    has_exact_groups = "row_group_size" in options.rest
    group_rows = options.take("row_group_size", min(ROW_GROUP_ROWS, most_rows_in_piece(rows.exprs)))
    keys = [rows.columns[place] for place in _places(rows, options.take("partition_by", []))]
    replaces, adds = options.take("overwrite", False), options.take("overwrite_or_ignore", False)
    options.finish()
    if group_rows < 1:
        raise BinderException("Binder Error: row_group_size must be at least 1")
    if len(set(keys)) < len(keys) or len(keys) == len(rows.columns):
        raise BinderException("Binder Error: partition_by must name some columns, each once")
    if keys:
        rows.plan = rows.plan.sort([(key.value.expr, False, False) for key in keys])
        rows = rows.with_values(
            lines.as_text(it.value) if it in keys else it.value for it in rows.columns
        )
    result, count = ResultSet(rows), 0

    def tables() -> Iterator[pa.Table]:
        nonlocal count
        for table in result.arrow_tables(group_rows, is_exact=has_exact_groups):
            count += len(table)
            yield table

    try:
        if not keys:
            with replacing(options.path) as path, open(path, "wb") as file:
                write_parquet(result.schema(), tables(), file.write, compression)
            return count
        with _folder(options.path, replaces, adds) as root:
            write_partitions(
                tables(), [it.name for it in keys], root, "data_0.parquet", compression
            )
        return count
    except ValueError as error:
        raise NotImplementedException(f"Not implemented Error: in Parquet, {error}") from error


@contextlib.contextmanager
def _folder(path: str, replaces: bool, adds: bool) -> Iterator[str]:
    """Where to write. What the folder held goes only once all is written."""
    old = os.listdir(path) if os.path.lexists(path) else []
    if adds or not old:
        yield path
        os.makedirs(path, exist_ok=True)
        return
    if not replaces:
        raise IOException(
            f'IO Error: the folder "{path}" is not empty; give OVERWRITE to replace it'
        )
    with tempfile.TemporaryDirectory(prefix=".kote-", dir=path) as staging:
        new, discarded = os.path.join(staging, "new"), os.path.join(staging, "old")
        os.mkdir(new)
        yield new
        os.mkdir(discarded)
        for name in old:
            shutil.move(os.path.join(path, name), discarded)
        for name in os.listdir(new):
            shutil.move(os.path.join(new, name), path)
