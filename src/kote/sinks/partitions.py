"""A tree of Parquet files, with a folder named `key=value` for each value of each key."""

import contextlib
import itertools
import os
import urllib.parse
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kote.settings import options
from kote.sinks.parquet import (
    ROW_GROUP_ROWS,
    Compression,
    plain_columns,
    require_short_values,
    write_parts,
)
from kote.sinks.replacement import replacing

_MISSING = "__HIVE_DEFAULT_PARTITION__"


class TooManyPartitions(ValueError):
    """Raised before the one that is too many is made."""


def write_partitions(
    tables: Iterable[Any],
    keys: Sequence[str],
    root: str,
    file_name: str,
    compression: Compression,
    most: int | None = None,
    schema: Any = None,
) -> None:
    """Write each partition's rows, in order and without the keys, to a file of this name.

    Within a table, rows with equal keys must be adjacent: see `sort_by` in `streaming.pieces`.
    `schema` is that of the files and keys, if not the tables' own.
    A failure leaves the tree as it was.
    """
    if bad := [key for key in keys if os.sep in key]:
        raise ValueError(f"cannot name a folder after the column {bad[0]!r}")
    files: dict[str, _PartitionFile] = {}
    with contextlib.ExitStack() as undo, ThreadPoolExecutor(options.threads) as threads:
        plain = None
        for table in tables:
            require_short_values(table)
            parts = _split(table, keys)
            if most is not None and len(files.keys() | parts.keys()) > most:
                raise TooManyPartitions(f"there are more than {most} partitions")
            if plain is None:
                plain = plain_columns(max(parts.values(), key=len))
            for name, part in parts.items():
                if name not in files:
                    folder = os.path.join(root, name)
                    undo.enter_context(_made_folder(folder))
                    path = undo.enter_context(replacing(os.path.join(folder, file_name)))
                    own = part.schema if schema is None else _without(schema, keys)
                    files[name] = _PartitionFile(path, own, compression, plain)
            largest_first = sorted(parts.items(), key=lambda item: -len(item[1]))
            list(threads.map(lambda item: files[item[0]].add(item[1]), largest_first))
            del table, parts, part, largest_first
        list(threads.map(_PartitionFile.finish, files.values()))


def _without(schema: Any, keys: Sequence[str]) -> Any:
    return pa.schema([field for field in schema if field.name not in keys], schema.metadata)


class _PartitionFile:
    """It is open only while it is written to, so there may be any number."""

    def __init__(self, path: str, schema: Any, compression: Compression, plain: list[str]) -> None:
        self._path = path
        self._mode = "wb"
        self._encoder = compression.encoder(schema, plain, 1)

    def add(self, table: Any) -> None:
        for start in range(0, len(table), ROW_GROUP_ROWS):
            self._append(self._encoder.add_row_group(table.slice(start, ROW_GROUP_ROWS)))

    def finish(self) -> None:
        self._append(self._encoder.finish())

    def _append(self, parts: list[bytes]) -> None:
        with open(self._path, self._mode) as file:
            write_parts(parts, file.write)
        self._mode = "ab"


def _split(table: Any, keys: Sequence[str]) -> dict[str, Any]:
    """Each partition's folder and rows."""
    starts = np.unique(np.concatenate([[0], *(_changes(table[key]) for key in keys)]))
    segments = (
        [f"{key}={_spelt(text)}" for text in table[key].take(starts).cast(pa.string()).to_pylist()]
        for key in keys
    )
    rest = table.drop_columns(list(keys))
    ranges = itertools.pairwise([*starts.tolist(), len(table)])
    slices: dict[str, list[Any]] = {}
    for (start, stop), *names in zip(ranges, *segments, strict=True):
        # A text may be spelt as the missing value is.
        slices.setdefault(os.path.join(*names), []).append(rest.slice(start, stop - start))
    return {folder: pa.concat_tables(parts) for folder, parts in slices.items()}


def _changes(column: Any) -> Any:
    """The rows whose value is not that of the row before."""
    if pa.types.is_dictionary(column.type):
        column = column.combine_chunks().indices
    before, after = column[:-1], column[1:]
    differs = pc.coalesce(pc.not_equal(before, after), pc.xor(before.is_null(), after.is_null()))
    return np.flatnonzero(differs.to_numpy(zero_copy_only=False)) + 1


def _spelt(text: str | None) -> str:
    return _MISSING if text is None else urllib.parse.quote(text, safe="")


@contextlib.contextmanager
def _made_folder(folder: str) -> Iterator[None]:
    """Make it and its parents, and take the new ones away again if the block fails."""
    new = []
    ancestor = os.path.abspath(folder)
    while not os.path.lexists(ancestor):
        new.append(ancestor)
        ancestor = os.path.dirname(ancestor)
    try:
        os.makedirs(folder, exist_ok=True)
        yield
    except BaseException:
        for path in new:
            with contextlib.suppress(OSError):
                os.rmdir(path)
        raise
