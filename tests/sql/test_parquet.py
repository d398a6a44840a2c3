"""Parquet files in SQL give DuckDB's names, types and rows."""

import datetime
import uuid
from decimal import Decimal

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import kote
from kote import errors


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def reference():
    connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    return connection.execute("set timezone = 'UTC'")


def answer(connection, query):
    columns = connection.execute(f"describe {query}").fetchall()
    rows = connection.execute(f"select columns(*)::varchar from ({query})").fetchall()
    return [column[:2] for column in columns], rows


def assert_same(query):
    assert answer(kote.connect(), query) == answer(reference(), query)


def write(tmp_path, name, **columns):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), tmp_path / name)


@pytest.mark.parametrize("digits", [1, 4, 9, 10, 18, 19, 27, 38])
@pytest.mark.parametrize(
    "layout",
    [
        {},
        {"use_dictionary": False},
        {"store_decimal_as_integer": True},
        {"store_decimal_as_integer": True, "use_dictionary": False, "data_page_version": "2.0"},
        {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"},
        {"use_dictionary": False, "column_encoding": "BYTE_STREAM_SPLIT"},
    ],
    ids=range(6),
)
def test_decimals(digits, layout):
    most = 10**digits - 1
    unscaled = [-most, -most // 3, -1, None, 0, 1, most // 7, None, most]
    values = [None if n is None else Decimal(f"{n}e-1") for n in unscaled for _ in range(5)]
    table = pa.table({"d": pa.array(values, pa.decimal128(digits, 1))})
    pq.write_table(
        table, "t.parquet", row_group_size=12, write_batch_size=4, data_page_size=1, **layout
    )
    for test, wanted in [
        ("true", values),
        ("d < 0", [it for it in values if it and it < 0]),
        ("d = 0", [it for it in values if it == 0]),
        ("d >= 0.1", [it for it in values if it and it > 0]),
    ]:
        found = kote.connect().execute(f"from 't.parquet' where {test}").fetchall()
        assert found == [(it,) for it in wanted]
    described = kote.connect().execute("describe from 't.parquet'").fetchall()
    assert described[0][1] == f"DECIMAL({digits},1)"


def test_statistics_of_decimals_skip_row_groups():
    values = pa.array([Decimal(n).scaleb(-2) for n in range(-5000, 5000)], pa.decimal128(12, 2))
    pq.write_table(pa.table({"d": values}), "t.parquet", row_group_size=1000)
    plan = kote.connect().execute("explain analyze from 't.parquet' where d < -45").fetchall()
    assert "statistics  (1000 rows" in plan[0][-1]


def test_times_bytes_and_nested_values(tmp_path):
    ticks = [1_234_567, None, 86_399_000]
    write(
        tmp_path,
        "t.parquet",
        day=pa.array([-1, None, 20_000], pa.date32()),
        time_ms=pa.array(ticks, pa.time32("ms")),
        time_us=pa.array(ticks, pa.time64("us")),
        **{f"at_{unit}": pa.array(ticks, pa.timestamp(unit)) for unit in ("s", "ms", "us", "ns")},
        zoned=pa.array(ticks, pa.timestamp("ms", "Asia/Tokyo")),
        length=pa.array(ticks, pa.duration("ms")),
        blob=[b"\xff" * 20, None, b""],
        fixed=pa.array([b"\0" * 13, None, b"thirteen long"], pa.binary(13)),
        id=pa.array([uuid.UUID(int=7).bytes, None, b"\xff" * 16], pa.uuid()),
        coded=pa.array(["a", None, "a"]).dictionary_encode(),
        half=pa.array([1.5, None, -2], pa.float16()),
        small=pa.array([255, None, 0], pa.uint8()),
        items=[[1, None], None, []],
        record=[{"a": 1, "b": "x"}, None, {"a": None, "b": "y"}],
    )
    assert_same("from 't.parquet'")


def test_what_other_writers_store():
    reference().execute(
        "copy (select interval '14 months 3 days 5.25 seconds' as span, 1e30::decimal(38, 2) as d "
        "union all select null, -1) to 'duck.parquet'"
    )
    assert_same("from 'duck.parquet' where span > interval 1 day or span is null")
    table = pa.table({"moment": [datetime.datetime(1960, 1, 2, 3, 4, 5, 6), None]})
    pq.write_table(table, "old.parquet", use_deprecated_int96_timestamps=True)
    assert_same("from 'old.parquet'")


@pytest.mark.parametrize(
    "source",
    [
        "'t/*/*/a.parquet'",
        "read_parquet(['t/n=2/day=NULL/a.parquet', 't/n=1/day=2024-02-29/a.parquet'])",
        "read_parquet('t/**/a.parquet', hive_partitioning = false)",
        "read_parquet('t/n=1/*/a.parquet', hive_types_autocast = false)",
        "read_parquet('t/**/a.parquet', filename = true, file_row_number = true)",
        "read_parquet('t/**/*.parquet', union_by_name = true, filename = 'origin')",
        "read_parquet('t/n=2/**/b.parquet', binary_as_string = true, hive_partitioning = false)",
        "'t/*/*/a.parquet' where n = 2",
    ],
)
def test_several_files(tmp_path, source):
    write(tmp_path, "t/n=1/day=2024-02-29/a.parquet", x=[1, 2], items=[[1], [2, 3]])
    write(tmp_path, "t/n=2/day=NULL/a.parquet", items=[[4]], x=[3])
    write(tmp_path, "t/n=2/day=NULL/b.parquet", X=pa.array([4], pa.int16()), more=[b"text"])
    assert_same(f"from {source}")


def test_a_folder_named_null_is_null_among_text_too(tmp_path):
    for folder in ("k=NULL", "k=a"):
        write(tmp_path, f"{folder}/t.parquet", x=[1])
    assert kote.connect().execute("select k from '*/t.parquet'").fetchall() == [(None,), ("a",)]


def test_a_file_is_read_as_it_is_at_each_query(tmp_path):
    connection = kote.connect()
    for values in ([1, 2], [2, 1], ["a"]):
        write(tmp_path, "t.parquet", x=values)
        assert connection.execute("from 't.parquet'").fetchall() == [(it,) for it in values]


@pytest.mark.parametrize(
    ("source", "error", "words"),
    [
        ("'none*.parquet'", errors.IOException, "none"),
        ("'text.parquet'", errors.IOException, "text.parquet is not a readable Parquet file"),
        ("read_parquet(['a.parquet', 'b.parquet'])", errors.InvalidInputException, "union_by_name"),
        ("read_parquet(['a.parquet', 'c.parquet'])", errors.InvalidInputException, "VARCHAR"),
        ("read_parquet('a.parquet', filename = 'x')", errors.BinderException, "already"),
        ("read_parquet('a.parquet', file_name = true)", errors.BinderException, "file_name"),
        ("read_parquet('a.parquet', union_by_name = 'a')", errors.BinderException, "true or"),
        ("read_parquet('a.parquet', hive_types = 1)", errors.NotImplementedException, "hive_types"),
        ("read_parquet(1)", errors.BinderException, "a path"),
    ],
)
def test_errors_name_their_cause(tmp_path, source, error, words):
    write(tmp_path, "a.parquet", x=[1])
    write(tmp_path, "b.parquet", y=[1])
    write(tmp_path, "c.parquet", x=["one"])
    (tmp_path / "text.parquet").write_text("x\n1\n")
    with pytest.raises(error, match=words):
        kote.connect().execute(f"from {source}").fetchall()
