"""A bad file raises. It never crashes the interpreter."""

import collections

import numpy as np
import pandas
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import kote.pandas as pd

ROWS = 600


def sample():
    rows = np.arange(ROWS)
    return pa.table(
        {
            "code": rows % 13,
            "amount": pa.array(rows / 8, mask=rows % 5 == 0),
            "word": pa.array([f"word {row % 40}" for row in rows], mask=rows % 7 == 0),
            "flag": rows % 3 == 0,
            "items": [[row] * (row % 3) for row in rows],
        }
    )


def assert_same_error(source, **arguments):
    with pytest.raises((OSError, ValueError, TypeError, pa.ArrowException)) as expected:
        pandas.read_parquet(source, **arguments)
    with pytest.raises(expected.type) as actual:
        pd.read_parquet(source, **arguments)
    assert (actual.type, str(actual.value)) == (expected.type, str(expected.value))


@pytest.mark.parametrize("kept", [0, 3, 4, 12, 500, -9, -1])
def test_truncated_file_raises_at_the_call(path, kept):
    pq.write_table(sample(), path)
    path.write_bytes(path.read_bytes()[:kept])
    assert_same_error(path)


def test_missing_file_raises_at_the_call(path):
    assert_same_error(path)
    pq.write_table(sample(), path)
    assert_same_error([path, path.with_name("absent")])
    assert_same_error("null\0byte")


@pytest.mark.parametrize(
    "arguments",
    [
        {"columns": ["code", "absent"]},
        {"columns": [0]},
        {"filters": [("absent", ">", 1)]},
        {"filters": [("code", "~", 1)]},
        {"filters": [("code", ">", "text")]},
        {"filters": []},
        {"dtype_backend": "numpy"},
        {"engine": "other"},
        {"unknown": 1},
    ],
    ids=str,
)
def test_bad_argument_raises_at_the_call(path, arguments):
    pq.write_table(sample(), path)
    assert_same_error(path, **arguments)


@pytest.mark.parametrize("metadata", [b"{", b"[]", b"{}", b'{"columns": 1, "index_columns": []}'])
def test_bad_pandas_metadata_raises_at_the_call(path, metadata):
    pq.write_table(sample().replace_schema_metadata({b"pandas": metadata}), path)
    with pytest.raises((ValueError, TypeError, KeyError)) as expected:
        pandas.read_parquet(path)
    with pytest.raises(expected.type):
        pd.read_parquet(path)


@pytest.mark.parametrize("column", ["amount", "word", "items"])
def test_damaged_page_names_the_file_and_column(path, column):
    table = sample()
    pq.write_table(table, path)
    chunk = pq.read_metadata(path).row_group(0).column(table.column_names.index(column))
    with open(path, "r+b") as file:
        file.seek(chunk.data_page_offset)
        file.write(b"\xff" * 24)
    frame = pd.read_parquet(path)
    assert frame.code.sum() == sum(row % 13 for row in range(ROWS))
    with pytest.raises(OSError, match=rf"{path.name}.*{column}|{column}.*{path.name}"):
        frame[column].to_numpy()


@pytest.mark.parametrize(
    "writing",
    [
        {"compression": "none"},
        {"compression": "none", "use_dictionary": False},
        {"compression": "none", "data_page_version": "2.0"},
        {"compression": "snappy", "dictionary_pagesize_limit": 200},
        {"compression": "zstd", "data_page_version": "2.0", "use_dictionary": False},
    ],
    ids=str,
)
def test_corrupted_bytes_raise_or_answer(path, writing):
    table = sample().drop_columns("items")
    pq.write_table(
        table, path, row_group_size=400, data_page_size=300, write_batch_size=90, **writing
    )
    intact = np.frombuffer(path.read_bytes(), np.uint8)
    outcomes = collections.Counter()
    for seed in range(200):
        random = np.random.default_rng(seed)
        damaged = intact.copy()
        places = random.integers(len(intact), size=random.integers(1, 5))
        damaged[places] = random.choice([0, 0x7F, 0x80, 0xFF, random.integers(256)], len(places))
        path.write_bytes(damaged.tobytes())
        try:
            frame = pd.read_parquet(path)
            if list(frame.columns) == table.column_names:
                pandas.DataFrame(frame[frame.code > 6])
                pandas.Series(frame.groupby("word").amount.sum())
            pandas.DataFrame(frame)
            outcomes["answered"] += 1
        except (OSError, UnicodeDecodeError, pa.ArrowException):
            outcomes["raised"] += 1
    assert outcomes["answered"] and outcomes["raised"]


def test_a_file_that_lost_its_start_fails_at_the_call(tmp_path):
    path = tmp_path / "file"
    pq.write_table(pa.table({"n": range(1000)}), path)
    path.write_bytes(path.read_bytes()[900:])
    with pytest.raises(OSError):
        pd.read_parquet(path)
