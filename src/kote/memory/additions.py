"""What `add` and `add_many` are given, as one Arrow table."""

import datetime
import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import pandas
import pyarrow as pa

from kote.memory.embeddings import as_matrix
from kote.memory.metadata import TEXT, TIME, as_column, is_many, repeated
from kote.memory.refusal import InvalidArgument
from kote.memory.schema import VECTORS, check_key


class Additions(NamedTuple):
    texts: Any
    embeddings: Any
    metadata: dict[str, Any]
    """For each key, a value for each text."""


def unpacked(given: Any, embeddings: Any, records: Sequence[Mapping[str, Any]] | None) -> Additions:
    """`given` is texts, a frame, or mappings that are its rows. `records` are more metadata."""
    columns = _columns_of(given)
    if "text" not in columns:
        raise InvalidArgument("The memories have no column 'text'")
    vectors = [columns.pop(name) for name in (VECTORS, "embedding") if name in columns]
    if len(vectors) + (embeddings is not None) > 1:
        raise InvalidArgument("The embeddings are given twice")
    if records is not None:
        columns = _merged(columns, _transposed(records))
    return Additions(columns.pop("text"), vectors[0] if vectors else embeddings, columns)


def as_table(
    additions: Additions, shared: Mapping[str, Any], embed: Callable[[list[str]], Any]
) -> pa.Table | None:
    """`shared` has one value for all the texts. None if there is no text."""
    texts = as_column(additions.texts, "text")
    count = len(texts)
    columns = _merged(
        {check_key(key): as_column(values, key) for key, values in additions.metadata.items()},
        {check_key(key): repeated(value, count, key) for key, value in shared.items()},
    )
    for key, values in columns.items():
        if len(values) != count:
            raise InvalidArgument(f"There are {count} texts, but {len(values)} values of {key!r}")
    if not count and (additions.embeddings is None or not list(additions.embeddings)):
        return None
    if count and (texts.type != TEXT or texts.null_count):
        raise InvalidArgument("The text of a memory must be a string")
    times = columns.pop("ts", pa.nulls(count))
    if times.type not in (TIME, pa.null()):
        raise InvalidArgument(f"ts must be a datetime, not {times.type}")
    if times.null_count:
        times = times.cast(TIME).fill_null(datetime.datetime.now(datetime.UTC))

    given = embed(texts.to_pylist()) if additions.embeddings is None else additions.embeddings
    matrix = as_matrix(given, count)
    vectors = pa.FixedSizeListArray.from_arrays(matrix.reshape(-1), matrix.shape[1])
    return pa.table(_merged({"text": texts, VECTORS: vectors, "ts": times}, columns))


def with_keywords(
    additions: Additions, keywords: Mapping[str, Any]
) -> tuple[Additions, dict[str, Any]]:
    """Those that have a value for each text join the metadata. The others are returned."""
    each = {key: values for key, values in keywords.items() if is_many(values)}
    shared = {key: value for key, value in keywords.items() if key not in each}
    return additions._replace(metadata=_merged(additions.metadata, each)), shared


def _columns_of(given: Any) -> dict[str, Any]:
    if isinstance(given, str | bytes):
        raise InvalidArgument("add_many takes a list of texts. For one text there is add.")
    if isinstance(given, Mapping):
        return dict(given)
    if isinstance(given, pandas.DataFrame):
        return _named(given.columns, [values for _, values in given.items()])
    if hasattr(given, "schema") and hasattr(type(given), "__arrow_c_stream__"):
        table = pa.table(given)
        return _named(table.column_names, table.columns)
    items = given if is_many(given) else list(given)
    is_records = isinstance(items, list | tuple) and items and isinstance(items[0], Mapping)
    return _transposed(items) if is_records else {"text": items}


def _named(names: Sequence[str], columns: Sequence[Any]) -> dict[str, Any]:
    if len(set(names)) < len(names):
        raise InvalidArgument("Two columns of the frame have one name")
    return dict(zip(names, columns, strict=True))


def _transposed(records: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    if not all(isinstance(record, Mapping) for record in records):
        raise InvalidArgument("Expected a mapping for each text")
    keys = dict.fromkeys(itertools.chain.from_iterable(records))
    return {key: [record.get(key) for record in records] for key in keys}


def _merged(these: dict[str, Any], those: dict[str, Any]) -> dict[str, Any]:
    if repeats := [key for key in those if key in these]:
        raise InvalidArgument(f"{repeats[0]!r} is given twice")
    return these | those
