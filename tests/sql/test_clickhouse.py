import datetime
import json
import pathlib
from decimal import Decimal

import pandas
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import kote

CASES = pathlib.Path(__file__).with_name("clickhouse.txt").read_text().split("\nquery ")[1:]
df = pandas.DataFrame({"i": [1, 2], "f": [1.5, None], "s": ["a", None]})


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    columns = {
        "a": [1, 2, None],
        "s": ['é"/x', None, "b\tc"],
        "f": [1.0, 2.5e21, float("nan")],
        "t": [datetime.datetime(2020, 1, 2, 3, 4, 5)] * 3,
        "d": [datetime.date(2020, 1, 2)] * 3,
        "m": [Decimal("1.50")] * 3,
        "b": [True, False, None],
        "l": [["a'b", None], [], None],
    }
    pq.write_table(pa.table(columns), "t.parquet")
    pathlib.Path("t.csv").write_text("x,y\n1,a\n2,\n")
    pathlib.Path("bare.csv").write_text("1,2.5\n\\N,3\n")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.split("\n")[1][7:47])
def test_the_text_is_chdbs(case):
    format, query, _, want = case.split("\n", 3)
    assert str(kote.query(query, format)) == want


def test_json():
    result = kote.query("select count() as n, max(s) as s from Python(df)", "json")
    found = json.loads(result.bytes())
    assert found["meta"] == [
        {"name": "n", "type": "UInt64"},
        {"name": "s", "type": "Nullable(String)"},
    ]
    assert (found["data"], found["rows"], result.rows_read()) == ([{"n": 2, "s": "a"}], 1, 1)
    assert json.loads(kote.query("select 1 from numbers(0)", "JSON").data())["data"] == []


def test_frames_and_tables():
    local = pa.table({"n": [1, 2]})  # noqa: F841
    query = "select count() as c, sum(n) as s from Python(local)"
    want = pa.table({"c": pa.array([2], pa.uint64()), "s": [3]})
    assert kote.query(query, "ArrowTable") == want
    pandas.testing.assert_frame_equal(kote.query(query, "DataFrame"), want.to_pandas())


@pytest.mark.parametrize(
    ("query", "named"),
    [
        ("select number from numbers(2) group by rollup (number)", "ROLLUP"),
        ("select m / 3 from file('t.parquet')", "decimals"),
        ("select substring('éa', 2)", "counts bytes"),
        ("select cityHash64(1)", "cityHash64"),
        ("select topK(2)(1)", "topK"),
        ("select 1 settings max_threads = 1", "max_threads"),
        ("select 1 format Native", "Native"),
        ("select * from numbers(2) array join [1] as x", "ARRAY JOIN"),
        ("select * from numbers(2) a left any join numbers(2) b using (number)", "ANY"),
        ("select number from numbers(2) limit 1 by number", "LIMIT"),
        ("select count() from numbers(2) group by number with totals", "TOTALS"),
        ("select 1 from numbers(2) prewhere number > 0", "(?i)PREWHERE"),
        ("select * from hdfs('x')", "hdfs"),
        ("select * from df", r"Python\(df\)"),
        ("select intDiv(1, number) from numbers(1)", "by zero"),
        ("create table t (a Int8)", "SELECT"),
    ],
)
def test_what_would_differ_is_refused_by_name(query, named):
    with pytest.raises(kote.Error, match=named):
        kote.query(query)
