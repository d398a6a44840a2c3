"""`to_parquet`: the file that pyarrow would write, up to the choice of row groups and encodings."""

import io
import json
import os
import uuid
from typing import Any

import pandas
import pyarrow as pa

from kote import progress
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import plan_of
from kote.pandas.face.targets import local_path
from kote.pandas.lowerings.writing.arrow_tables import ArrowTables
from kote.pandas.plans import Decline
from kote.sinks.parquet import ROW_GROUP_ROWS, Compression, write_parquet
from kote.sinks.partitions import TooManyPartitions, write_partitions

_CODECS = {"none": "uncompressed", "lz4": "lz4_raw"}
_CODECS |= {name: name for name in ("snappy", "gzip", "brotli", "zstd")}
_KEYWORDS = {
    "engine",
    "compression",
    "compression_level",
    "index",
    "partition_cols",
    "row_group_size",
}
_ONLY_IF_NONE = {"storage_options", "filesystem"}
# pyarrow refuses more, if they are close together.
_MAX_PARTITIONS = 1024


@lowers("DataFrame.to_parquet", takes_object=True)
def to_parquet(obj: Any, path: Any = None, **keywords: Any) -> bytes | Decline | None:
    local = local_path(path)
    if any(keywords.get(name) is not None for name in _ONLY_IF_NONE):
        return Decline("the target is on another file system")
    if keywords.get("partition_cols") is not None:
        _write_tree(obj, local, keywords)
        return None
    if local is None:
        return _write_buffer(obj, path, keywords)
    if os.path.isdir(local) or not os.path.isdir(os.path.dirname(local) or os.curdir):
        return Decline("the path is a folder, or is not in one")
    file = _ParquetFile(obj, keywords)
    with open(local, "wb") as target:
        file.write(target)
    return None


class _ParquetFile:
    """What one call will write. Making it raises `Decline` unless that reads back as pandas'."""

    def __init__(self, obj: Any, keywords: dict[str, Any]) -> None:
        if unknown := keywords.keys() - _KEYWORDS - _ONLY_IF_NONE:
            raise Decline(f"the lowering does not take {min(unknown)}")
        _require_pyarrow(keywords)
        index, rows = keywords.get("index"), keywords.get("row_group_size")
        if type(index) not in (bool, type(None)):
            raise Decline("index is not a boolean")
        if rows is not None and (type(rows) is not int or not 0 < rows < 2**63):
            raise Decline("row_group_size is not a positive int")
        self.compression = _compression(keywords)
        with progress.share(progress.PROBES):
            self.source = source = ArrowTables(plan_of(obj), obj.attrs, index)
        self._has_exact_groups = rows is not None
        self._group_rows = rows or min(source.most_rows, ROW_GROUP_ROWS)
        try:
            if obj.attrs:
                attrs = {b"PANDAS_ATTRS": json.dumps(obj.attrs)}
                source.schema = source.schema.with_metadata(source.schema.metadata | attrs)
            write_parquet(source.schema, (), len, self.compression)
        except (TypeError, ValueError, OverflowError):
            raise Decline("the attrs, a dtype or the compression cannot be written") from None

    def write(self, target: Any) -> None:
        tables = self.source.tables(
            self._group_rows, codes_text=True, is_exact=self._has_exact_groups
        )
        write_parquet(self.source.schema, tables, target.write, self.compression)


def _write_buffer(obj: Any, buffer: Any, keywords: dict[str, Any]) -> bytes | None:
    target = io.BytesIO() if buffer is None else buffer
    if not isinstance(target, io.BufferedIOBase) or target.closed or not target.writable():
        raise Decline("the target is not a local path or a buffer of bytes")
    _ParquetFile(obj, keywords).write(target)
    target.flush()
    return target.getvalue() if buffer is None and isinstance(target, io.BytesIO) else None


def _write_tree(obj: Any, root: str | None, keywords: dict[str, Any]) -> None:
    keys = keywords["partition_cols"]
    keys = [keys] if type(keys) is str else keys
    if root is None or (os.path.lexists(root) and not os.path.isdir(root)):
        raise Decline("the target is not a local folder")
    if type(keys) is not list or not keys or keywords.get("row_group_size") is not None:
        raise Decline("partition_cols is not a list of names, or comes with row_group_size")
    file = _ParquetFile(obj, keywords)
    schema = file.source.schema
    places = [schema.get_field_index(key) if type(key) is str else -1 for key in keys]
    if -1 in places or not len(places) == len(set(places)) < len(schema):
        raise Decline("partition_cols does not name some of the columns, once each")
    if not all(os.sep not in key and _can_name_folders(schema.field(key).type) for key in keys):
        raise Decline("a key is a float, a duration or in a time zone, or its name has a slash")
    with progress.share(progress.PROBES):
        file.source.gather_equal(places)
    # A piece is sorted, and so held once more.
    tables = file.source.tables(file.source.most_rows // 2, places, codes_text=True)
    name = f"{uuid.uuid4().hex}-0.parquet"
    try:
        write_partitions(tables, keys, root, name, file.compression, _MAX_PARTITIONS, schema)
    except TooManyPartitions as error:
        raise Decline(str(error)) from None


def _can_name_folders(arrow_type: Any) -> bool:
    if pa.types.is_dictionary(arrow_type):
        arrow_type = arrow_type.value_type
    types = pa.types
    if types.is_timestamp(arrow_type):
        return arrow_type.tz is None
    tests = types.is_string, types.is_large_string, types.is_integer, types.is_boolean
    return any(test(arrow_type) for test in (*tests, types.is_date32))


def _require_pyarrow(keywords: dict[str, Any]) -> None:
    if "engine" in keywords:
        is_pyarrow = type(keywords["engine"]) is str and keywords["engine"] == "pyarrow"
    else:
        is_pyarrow = pandas.get_option("io.parquet.engine") in ("auto", "pyarrow")
    if not is_pyarrow:
        raise Decline("the engine is not pyarrow")


def _compression(keywords: dict[str, Any]) -> Compression:
    name, level = keywords.get("compression", "snappy"), keywords.get("compression_level")
    name = "none" if name is None else name
    if type(name) is not str or name.lower() not in _CODECS or type(level) not in (int, type(None)):
        raise Decline("the compression is not one codec for all columns")
    return Compression(_CODECS[name.lower()], level)
