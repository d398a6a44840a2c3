"""`read_feather`, `read_orc` and `read_json` of lines, through Arrow's readers."""

import contextlib
import json
import os
from collections.abc import Callable, Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from kote._engine import SizeError
from kote.pandas import internals
from kote.pandas.face.dispatch import adopt
from kote.pandas.face.locating import text_of
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import from_plan
from kote.pandas.internals import NO_DEFAULT, convert_as_read_json
from kote.pandas.lowerings.reading.parquet.columns import ScannedColumns
from kote.pandas.lowerings.reading.parquet.layout import Layout, check_conversion
from kote.pandas.lowerings.reading.small_files import is_small
from kote.pandas.plans import Decline
from kote.pandas.plans.fallback import InPandas
from kote.settings import options
from kote.sources.arrow_files import ArrowFile, ColumnsByArrow, IpcFile, JsonFile, OrcFile
from kote.sources.files import Held, OpenFile, decompressed_file
from kote.sources.locations import scheme_of
from kote.sources.reader import FileReader
from kote.sources.snapshot import Snapshot

_SMALL = "the file has fewer rows than min_rows"
_IMPRECISE = "pandas rounds floats in its own way without precise_float=True"
_LEAST_JSON_ROW_BYTES = 10
_FIRST_LINE_BYTES = 1 << 16


@lowers("read_feather")
def read_feather(
    path: object,
    columns: object = None,
    use_threads: object = True,
    storage_options: object = None,
    dtype_backend: object = NO_DEFAULT,
) -> Any:
    if storage_options or columns == []:
        return Decline("storage_options is given, or no column is")
    return _lazy_frame(_open_feather, path, columns, dtype_backend)


@lowers("read_orc")
def read_orc(path: object, columns: object = None, dtype_backend: object = NO_DEFAULT) -> Any:
    if columns is not None and not (columns and type(columns) is list):
        return Decline("columns is not a list of names")
    return _lazy_frame(OrcFile, path, columns, dtype_backend)


@lowers("read_json")
def read_json(
    path_or_buf: object,
    *,
    lines: object = False,
    orient: object = None,
    engine: object = "ujson",
    compression: object = "infer",
    precise_float: object = False,
) -> Any:
    """Arrow parses the text. pandas then looks for dates and numbers, by its own rules."""
    if lines is not True or orient not in (None, "records") or engine != "ujson":
        return Decline("the text is not JSON Lines, or engine is given")
    check_conversion(NO_DEFAULT)
    with _declining():
        source = _opened(path_or_buf, is_protected=False)
        if source.file.size < options.min_rows * _LEAST_JSON_ROW_BYTES:
            return Decline(_SMALL, row_work=False)
        codec = internals.infer_compression(text_of(path_or_buf) or "", compression)
        if codec not in (None, "gzip", "bz2"):
            return Decline("Arrow cannot decompress it")
        if codec is not None:
            source = Held(source.name, decompressed_file(source, codec))
        if precise_float is not True and _starts_with_floats(source):
            return Decline(_IMPRECISE)
        table = _as_pandas_parses(JsonFile(source), precise_float is True)
    with InPandas():
        frame = convert_as_read_json(table.to_pandas())
    return adopt(frame)


def _starts_with_floats(source: OpenFile) -> bool:
    """Spares most such files from being parsed twice."""
    head = source.file.read(0, min(source.file.size, _FIRST_LINE_BYTES)).partition(b"\n")[0]
    first = json.loads(head) if len(head) < _FIRST_LINE_BYTES else {}
    return isinstance(first, dict) and any(isinstance(value, float) for value in first.values())


def _as_pandas_parses(file: JsonFile, is_precise: bool) -> pa.Table:
    if file.is_array or file.rows != file.lines or not file.schema.names:
        raise Decline("the lines do not have one object each")
    for name, column in zip(file.schema.names, file.table.columns, strict=True):
        if pa.types.is_floating(column.type):
            if not is_precise:
                raise Decline(_IMPRECISE)
            if not pc.max(pc.abs(column)).as_py() < 2**63:
                raise Decline(f"{name!r} may hold integers beyond int64")
        elif column.type not in (pa.int64(), pa.string(), pa.bool_()):
            raise Decline(f"{name!r} holds objects, lists or nothing")
        elif pa.types.is_boolean(column.type) and column.null_count:
            raise Decline(f"{name!r} holds booleans and nulls")
    return file.table


@contextlib.contextmanager
def _declining() -> Iterator[None]:
    """pandas reports what is wrong with a file, unless it might believe an absurd size."""
    try:
        yield
    except SizeError:
        raise
    except (OSError, TypeError, ValueError, pa.ArrowException) as error:
        raise Decline(str(error)) from None


def _opened(source: object, *, is_protected: bool = True) -> OpenFile:
    raw = getattr(source, "raw", None)
    if isinstance(raw, FileReader):
        return Held(raw.label, raw.file)
    path = text_of(source)
    if path is None or scheme_of(path) is not None:
        raise Decline("the source is a buffer, or one that only pandas can reach")
    return Snapshot(os.path.expanduser(path), is_protected=is_protected)


def _open_feather(source: OpenFile) -> ArrowFile:
    file = IpcFile(source)
    if file.stream is not None:
        raise Decline("a stream is not Feather")
    return file


def _lazy_frame(
    open_format: Callable[[OpenFile], ArrowFile], path: object, columns: Any, backend: object
) -> Any:
    """Each column is read when it is first used."""
    check_conversion(backend)
    with _declining():
        opened = _opened(path)
        source = ColumnsByArrow(open_format(opened))
    if not source.rows or is_small(source.rows, opened.file.size):
        return Decline(_SMALL, row_work=False)
    layout = Layout(source, columns, backend)
    if open_format is OrcFile and columns is not None:
        if not all(name.isidentifier() for name in columns):
            return Decline("the reader may take a name in columns for a path or a number")
        layout = Layout(source, [it.name for it in source.fields if it.name in columns], backend)
    if (columns is not None and layout.levels) or b"PANDAS_ATTRS" in source.metadata:
        return Decline("the stored index or attrs are read in another way than Parquet's")
    scanned = ScannedColumns(source, layout.fields())
    frame = from_plan(scanned.frame(layout, scanned.rows))
    if layout.attrs:
        frame.attrs = layout.attrs
    return frame
