import datetime
import gzip
import io
import json

import duckdb
import pandas
import pyarrow as pa
import pytest

import kote
import kote.pandas as pd
from kote.errors import IOException

FRAME = pandas.DataFrame(
    {
        "n": [1, 2, 3],
        "x": [0.5, None, 2.0],
        "the text": ["a", None, "c"],
        "at": pandas.to_datetime(["2024-01-01", None, "2024-03-01"]).as_unit("ns"),
        "maybe": pandas.array([1, None, 3], "Int64"),
    }
)


@pytest.mark.parametrize("format", ["feather", "orc"])
@pytest.mark.parametrize("keywords", [{}, {"columns": ["x", "n"]}, {"dtype_backend": "pyarrow"}])
def test_columnar_files_are_read_by_arrow(tmp_path, native, assert_same, format, keywords):
    getattr(FRAME, f"to_{format}")(path := tmp_path / f"a.{format}")
    expected = getattr(pandas, f"read_{format}")(path, **keywords)
    with native():
        frame = getattr(pd, f"read_{format}")(path, **keywords)
        path.rename(moved := tmp_path / f"b.{format}")
        assert_same(frame, expected)
    rows = kote.sql(f"select n, \"the text\", maybe from '{moved}' where x > 0").fetchall()
    assert rows == [(1, "a", 1), (3, "c", 3)]


def test_feather_keeps_its_index_and_reads_only_the_columns_used(tmp_path, assert_same):
    frame = pandas.DataFrame({name: range(50_000) for name in "abcdefgh"}).set_index("b")
    frame.assign(kind=pandas.Categorical(["p", "q"] * 25_000)).to_feather(path := tmp_path / "a")
    with kote.profile() as profile:
        assert pd.read_feather(path).c.sum() == frame.c.sum()
    assert profile.bytes_read < path.stat().st_size / 2
    for keywords in ({}, {"columns": ["kind"]}):
        assert_same(pd.read_feather(path, **keywords), pandas.read_feather(path, **keywords))


def test_an_arrow_stream_in_sql(tmp_path):
    table = pa.table({"n": [1, 2]})
    with pa.ipc.new_stream(tmp_path / "a.arrows", table.schema) as stream:
        stream.write(table)
    assert kote.sql(f"from file('{tmp_path}/a.arrows')").fetchall() == [(1,), (2,)]


@pytest.mark.parametrize(
    ("rows", "keywords", "is_native"),
    [
        ([{"n": 1, "s": "a", "b": True}, {"b": False, "n": None, "late": 5}], {}, True),
        ([{"day": "2024-01-01", "date": "2024-01-02", "made_at": 1_700_000_000}] * 2, {}, True),
        ([{"digits": "12", "1": "1.5"}, {"digits": "007", "1": None}], {}, True),
        ([{"1": 1, "2": 2}], {}, True),
        ([{"x": 0.3, "y": 1.0}, {"x": 1, "y": 2.0}], {"precise_float": True}, True),
        ([{"x": 1}, {"x": 0.3}], {}, False),
        ([{"x": 2**63}], {"precise_float": True}, False),
        ([{"x": 1}, {"x": "a"}], {}, False),
        ([{"x": True}, {"x": None}], {}, False),
        ([{"x": {"y": 1}}], {}, False),
    ],
)
def test_json_lines_are_those_of_pandas(tmp_path, assert_same, rows, keywords, is_native):
    text = "".join(f"{json.dumps(row)}\n" for row in rows).encode()
    (tmp_path / "a.jsonl").write_bytes(text)
    (tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(text))
    expected = pandas.read_json(io.BytesIO(text), lines=True, **keywords)
    for path in tmp_path.iterdir():
        with kote.profile() as profile:
            assert_same(pd.read_json(path, lines=True, **keywords), expected)
        assert bool(profile.fallbacks) != is_native, profile


@pytest.mark.parametrize("as_array", [False, True])
def test_json_in_sql_is_that_of_duckdb(tmp_path, as_array):
    rows = [
        {"n": 1, "x": 1, "day": "2024-01-31", "at": "2024-01-31 10:00:00", "s": {"l": [1, 2]}},
        {"x": 0.3, "n": None, "day": None, "at": "2024-02-01 11:30:00", "late": "2024"},
    ]
    text = json.dumps(rows, indent=1) if as_array else "\n".join(map(json.dumps, rows))
    (path := tmp_path / "a.json").write_text(text)
    theirs = duckdb.connect(config={"autoinstall_known_extensions": False}).sql(f"from '{path}'")
    ours = kote.sql(f"from read_json('{path}')")
    assert (ours.columns, ours.fetchall()) == (theirs.columns, theirs.fetchall())
    assert ours.fetchall()[0][2] == datetime.date(2024, 1, 31)


@pytest.mark.parametrize(("suffix", "codec"), [("gz", "gzip"), ("zst", "zstd")])
def test_compressed_text(tmp_path, native, suffix, codec):
    for name, text in {"a.csv": b"n\n1\n2\n", "a.jsonl": b'{"n":1}\n{"n":2}\n'}.items():
        (path := tmp_path / f"{name}.{suffix}").write_bytes(pa.compress(text, codec, asbytes=True))
        with native():
            frame = pd.read_csv(path) if "csv" in name else pd.read_json(path, lines=True)
        assert frame.n.tolist() == [1, 2]
        assert kote.sql(f"select sum(n) from '{path}'").fetchall() == [(3,)]


def test_other_formats_go_through_pandas(nginx, assert_same):
    folder, url = nginx.root, nginx.url
    FRAME[["n", "x"]].to_stata(folder / "a.dta", write_index=False)
    with kote.profile() as profile:
        assert_same(pd.read_stata(f"{url}/a.dta"), pandas.read_stata(folder / "a.dta"))
    assert [fallback.call for fallback in profile.fallbacks] == ["read_stata"]


@pytest.mark.parametrize("suffix", ["json", "orc", "feather", "json.gz"])
def test_damage_names_the_file(tmp_path, suffix):
    (path := tmp_path / f"bad.{suffix}").write_text("{ not this format")
    with pytest.raises(IOException, match=f"bad.{suffix}"):
        kote.sql(f"from '{path}'")
