"""A column of more than 2 GiB of text, past what 32-bit offsets can reach."""

import io
import mmap

import numpy as np
import pandas
import pyarrow as pa
import pyarrow.compute as pc
import pytest

import kote
import kote.pandas as pd
from tests.rough_use.sizes import sized

COUNT, LENGTH = 2100, 1 << 20
FEWER = sized(COUNT, 200)
NUMBERS = np.arange(COUNT) * 11 % COUNT
MARKS = [f"{number:04}" for number in NUMBERS]


def zeros_as_text(count, length):
    """Pages that are only read cost no memory."""
    pages = mmap.mmap(-1, count * length, mmap.MAP_PRIVATE)
    data = np.frombuffer(pages, np.uint8).reshape(count, length)
    offsets = pa.py_buffer(np.arange(count + 1) * length)
    return data, pa.LargeStringArray.from_buffers(count, offsets, pa.py_buffer(data))


@pytest.fixture(scope="module")
def text():
    """Each string starts with its mark."""
    data, strings = zeros_as_text(COUNT, LENGTH)
    data[:, :4] = np.frombuffer("".join(MARKS).encode(), np.uint8).reshape(-1, 4)
    return strings


def frame_of(chunks):
    strings = pandas.arrays.ArrowStringArray(chunks, dtype=pandas.StringDtype(na_value=np.nan))
    return pd.DataFrame({"n": NUMBERS[: len(chunks)], "text": strings}, copy=False)


@pytest.fixture
def df(text):
    return frame_of(pa.chunked_array([text[:FEWER]]))


def marks_of(strings, length=LENGTH):
    chunks = pa.chunked_array(strings).chunks
    assert {it for chunk in chunks for it in pc.binary_length(chunk).to_pylist()} == {length}
    return [it.as_buffer()[:4].to_pybytes().decode() for chunk in chunks for it in chunk]


def test_one_chunk_is_filtered_and_sorted(text, native):
    df = frame_of(pa.chunked_array([text]))
    with native():
        ordered = df[df.n != 1].sort_values("text")
        assert marks_of(ordered.text) == sorted(set(MARKS) - {"0001"})


def test_many_chunks_are_grouped_and_joined(text, native):
    df = frame_of(pa.chunked_array([text[at : at + 100] for at in range(0, FEWER, 100)]))
    with native():
        assert df.groupby("text", as_index=False).n.sum().n.tolist() == sorted(NUMBERS[:FEWER])
        assert df.merge(df.tail(2), on="text").n_x.tolist() == NUMBERS[FEWER - 2 : FEWER].tolist()
        assert df.text.max().startswith(max(MARKS[:FEWER]))


def test_text_that_the_engine_makes(df, native):
    with native():
        assert marks_of(df.text + "end", LENGTH + 3) == MARKS[:FEWER]


def test_parquet_out_and_in(df, tmp_path, native):
    with native():
        df.assign(n=df.n + 1).to_parquet(tmp_path / "t.parquet", compression="lz4")
        assert marks_of(pd.read_parquet(tmp_path / "t.parquet").text) == MARKS[:FEWER]


def test_csv_out(df, native):
    class Counting(io.RawIOBase):
        size = 0

        def writable(self):
            return True

        def write(self, data):
            self.size += len(data)
            return len(data)

    with native():
        df[["text"]].to_csv(target := Counting(), index=False, header=False)
    assert target.size == FEWER * (LENGTH + 1)


def test_sql(text):
    table = pa.table({"text": text})  # noqa: F841
    result = kote.sql('from "table" order by text desc').to_arrow_table()
    result.validate()
    assert marks_of(result["text"]) == sorted(MARKS, reverse=True)
