import bz2
import gzip
import io
import lzma
import zipfile

import pandas
import pytest

import kote
import kote.pandas as pd
from kote import _engine
from kote.pandas.face.state import is_lazy
from kote.pandas.internals import SINCE_3_1

ORDERS = """id,shop,price,qty,paid,day
1,north,2.5,3,True,2024-01-15
2,"east, far",4.25,,False,2024-02-01
4,north,NA,7,True,
"""


@pytest.mark.parametrize(
    "keywords",
    [
        {},
        {"header": None},
        {"header": 0, "names": list("abcdef")},
        {"names": list("abcde"), "skiprows": 1},
        {"names": ["x", "y"], "usecols": [1, 3], "header": 0},
        {"usecols": lambda name: "p" in name},
        {"index_col": 0},
        {"index_col": "shop"},
        {"index_col": ["shop", "id"]},
        {"index_col": "day", "parse_dates": True},
        {"parse_dates": ["day"]},
        {"parse_dates": [5], "date_format": "%Y-%m-%d"},
        {"dtype": str},
        {"dtype": object},
        {"dtype": {"id": "uint8", "qty": "Int16", "price": "float32", "paid": bool}},
        {"dtype": {"shop": "category", "qty": "category", "day": "string"}},
        {"dtype": {"shop": pandas.CategoricalDtype(["north", "east, far", "x"], ordered=True)}},
        {"na_values": {"shop": ["north"], 0: [2]}},
        {"na_values": [2.5], "keep_default_na": False},
        {"na_filter": False},
        {"nrows": 2},
        {"skiprows": range(1, 3)},
        {"true_values": ["north"], "false_values": ["east, far"]},
    ],
    ids=lambda keywords: ",".join(keywords),
)
def test_keywords(write, same_read, keywords):
    same_read(write(ORDERS), **keywords)


@pytest.mark.parametrize(
    ("text", "keywords"),
    [
        ("a;b\n1.234,5;1.000\n-2,25;7\n", {"sep": ";", "decimal": ",", "thousands": "."}),
        ("\ufeffa,a,,a.1\r1,2,3,4\r5\r", {}),
        ("a,b\n\n  \n1,2\r\n\r\n3\r\n", {}),
        ("a,b\nx,1,2\ny,3,4\n", {}),
        ("a,b\n1,2,\n3,4,\n", {"index_col": False}),
        ('a, b\n1,  "x, y"\n', {"skipinitialspace": True}),
        ('a,b\n5" nail,"x"y"z\n', {}),
        ("a,b\nTrue,1\n,2\nfalse,3\n", {}),
        ("a\n2024-01-15T08:00:00Z\nNA\n", {"parse_dates": ["a"]}),
        ("a\n15/01/2024\n01/02/2024\n", {"parse_dates": ["a"], "dayfirst": True}),
        ("a\n1.0\nNA\n3\n", {"dtype": "Int64"}),
    ],
)
def test_texts(write, same_read, text, keywords):
    same_read(write(text), **keywords)


def test_read_table(write, same_read):
    same_read(write("a\tb\n1\tx,y\n"), call="read_table")


def test_bad_lines_are_skipped(write, same_read):
    same_read(write("a,b\n1,2\nx,y,z\n3,4\n"), on_bad_lines="skip", native=SINCE_3_1)


@pytest.mark.parametrize(
    ("content", "keywords"),
    [
        ("a,b\n1,2\n3,4,5\n", {}),
        ('a,b\n1,2\n3,"never closed\n', {}),
        (b"a,b\n1,2\n3,caf\xe9\n", {}),
        (b"a\n1\n\x81\n", {"encoding": "cp1252"}),
        (b"a\n1\n", {"compression": "gzip"}),
        ("a,b\n1,2\n3,x\n", {"dtype": {"b": float}}),
        ("a,b\n1,2\n3,\n", {"dtype": int}),
        ("a,b\n1,2\n", {"usecols": ["c"]}),
        ("a,b\n1,2\n", {"parse_dates": ["c"]}),
        ("", {}),
    ],
)
def test_bad_input_raises_what_pandas_raises(write, same_read, content, keywords):
    path = write(content)
    with pytest.raises((ValueError, OSError)):
        pd.read_csv(path, **keywords)
    same_read(path, native=False, **keywords)


@pytest.mark.parametrize("big", [2**63, 2**64, -(2**63) - 1])
@pytest.mark.parametrize("other", ["1", "-1", "NA", "1.5", "x"])
def test_integers_beyond_int64_are_left_to_pandas(write, same_read, big, other):
    exact = {} if SINCE_3_1 else {"float_precision": "round_trip"}
    same_read(write(f"a,b\n{big},1\n{other},2\n"), native=False, **exact)


@pytest.mark.parametrize(
    ("early", "late", "native"),
    [
        ("1", "2.5", True),
        ("x", "y", True),
        ("True", "", True),
        ("1", "x", False),
        ("x", "1", False),
        ("", "x", False),
        ("True", "1", False),
    ],
)
def test_each_window_of_low_memory_has_its_own_type(write, same_read, early, late, native):
    # At this width, a window has 512 rows.
    rest = "," * 1023 + "\n"
    path = write("a" + rest + (early + rest) * 512 + late + rest)
    same_read(path, usecols=[0], native=native)
    same_read(path, usecols=[0], low_memory=False)


@pytest.mark.parametrize("every", [40_000, 10**9])
def test_mixed_types_in_a_file_that_pandas_may_read_in_parallel(write, same_read, every):
    rest = ",12345678" * 3 + ",0" * 29 + "\n"
    cells = ("x" if row % every == every // 2 else "1" for row in range(70_000))
    same_read(write("".join(cell + rest for cell in cells) + "x" + rest), header=None, native=False)


def _zipped(content):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("inner.csv", content)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("suffix", "compress"),
    [("gz", gzip.compress), ("bz2", bz2.compress), ("xz", lzma.compress), ("zip", _zipped)],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "latin-1"])
def test_compression_and_encoding(write, same_read, suffix, compress, encoding):
    content = compress((ORDERS + "9,café\n").encode(encoding))
    same_read(write(content, f"data.csv.{suffix}"), encoding=encoding)


def test_buffers_are_read_from_where_they_are(write, same_read):
    def after_title(buffer):
        buffer.readline()
        return buffer

    text = "title\n" + ORDERS
    same_read(lambda: after_title(io.StringIO(text)))
    same_read(lambda: after_title(io.BytesIO(text.encode())))
    same_read(lambda: after_title(io.StringIO(text + "1,2,3,4,5,6,7\n")), native=False)
    with open(write(ORDERS)) as file:
        assert len(pd.read_csv(file)) == 3
        assert file.read() == ""


def test_small_files_go_to_pandas_and_few_rows_come_computed(write):
    with kote.options.override(min_rows=100), kote.profile() as profile:
        assert type(pd.read_csv(write(ORDERS))) is pd.DataFrame
        assert (profile.plans, profile.fallbacks) == (0, [])
        assert not is_lazy(pd.read_csv(write("a\n" + "some longer text\n" * 99)))
        assert is_lazy(pd.read_csv(write("a\n" + "some longer text\n" * 100)))


def test_columns_are_kept_narrow_and_the_file_is_read_once(write):
    rows = 100_000
    path = write(
        "n,price,shop\n" + "".join(f"{n % 200},{n % 999}.5,shop {n % 9}\n" for n in range(rows))
    )
    before = _engine.memory_in_use()
    with kote.profile() as profile:
        frame = pd.read_csv(path)
        path.unlink()
        assert _engine.memory_in_use() - before < 5 * rows
        assert frame["n"].sum() == 199 * rows // 2
    assert 0 < profile.bytes_read < 17 * rows


def test_a_file_beyond_the_budget_is_streamed_as_it_was(write, assert_same):
    path = write("key,n\n" + "".join(f"{'k' * 90}{n},{n % 7}\n" for n in range(60_000)))
    size, want = path.stat().st_size, pandas.read_csv(path)
    with kote.options.override(memory_limit=_engine.memory_in_use() + size):
        frame = pd.read_csv(path)
        write("overwritten\n")
        with kote.profile() as profile:
            assert frame["n"].sum() == want["n"].sum()
        assert profile.bytes_read > size / 2
        assert_same(frame[frame["key"].str.endswith("777")], want[want["key"].str.endswith("777")])


def test_a_file_that_other_code_left_open_is_no_reason_to_decline(write, native, monkeypatch):
    path, real = write(ORDERS), pandas.read_csv

    def read_while_collecting(*arguments, **keywords):
        path.open()
        return real(*arguments, **keywords)

    monkeypatch.setattr(pandas, "read_csv", read_while_collecting)
    with native():
        assert pd.read_csv(path).id.sum() == 7
