# ruff: noqa: F841
import datetime as dt
import tracemalloc
import uuid
from decimal import Decimal

import numpy as np
import pandas
import polars
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset
import pytest

import kote
import kote.pandas
from kote.pandas.face.state import is_lazy
from kote.settings import tuned

LONG = "text that is longer than twelve bytes"
MOMENT = dt.datetime(2020, 2, 29, 1, 2, 3)
TEXTS = ["", LONG, None, "é\0"]
LISTS = [[1, None], [], None, [3]]
DECIMALS = [Decimal("-1.25"), None, Decimal("99.00")]
ARROW_COLUMNS = [
    *(pa.array(TEXTS, it) for it in (pa.string(), pa.large_string(), pa.string_view())),
    *(pa.array(TEXTS, it) for it in (pa.binary(), pa.large_binary(), pa.binary_view())),
    pa.array([b"ab", None, b"cd"], pa.binary(2)),
    pa.array([1.5, None, -2], pa.float16()),
    pa.nulls(3),
    *(pa.array(DECIMALS, it(9, 2)) for it in (pa.decimal32, pa.decimal64, pa.decimal256)),
    pa.array([*DECIMALS, Decimal("1e30")], pa.decimal128(38, 2)),
    pa.array([MOMENT.date(), None, dt.date(1960, 1, 1)], pa.date64()),
    *(
        pa.array([MOMENT.time(), None], it)
        for it in (pa.time32("s"), pa.time32("ms"), pa.time64("ns"))
    ),
    *(
        pa.array([MOMENT, None], pa.timestamp(it, zone))
        for it in ("s", "ns")
        for zone in (None, "CET")
    ),
    *(pa.array([dt.timedelta(-1, 5), None], pa.duration(it)) for it in ("s", "ms", "us", "ns")),
    pa.array([uuid.UUID(int=5), None], pa.uuid()),
    *(
        pa.array(LISTS, it(pa.int16()))
        for it in (pa.list_, pa.large_list, pa.list_view, pa.large_list_view)
    ),
    pa.array([[[LONG], None], None, [[None, ""]]]),
    pa.array([{"a": True, "b": [MOMENT]}, None, {"a": None, "b": None}]),
    pa.array([[{"a": Decimal("1.5")}], None, [None]]),
    pa.array(TEXTS).dictionary_encode(),
    pa.DictionaryArray.from_arrays(pa.array([1, 0, None], pa.uint8()), pa.array([None, 2.5] * 40)),
    pa.array([["a", None], None, ["b"]], pa.list_(pa.dictionary(pa.int8(), pa.string()))),
    pc.run_end_encode(pa.array(["a", "a", None, LONG, LONG])),
]


@pytest.mark.parametrize("column", ARROW_COLUMNS, ids=lambda it: str(it.type))
def test_every_arrow_type_sliced_chunked_and_in_any_order(con, column):
    chunks = [column.slice(1), column.slice(0, 0), column, column.slice(1, 1)]
    want = [(value,) for chunk in chunks for value in chunk.to_pylist()]
    table = pa.table({"i": range(len(want)), "v": pa.chunked_array(chunks)})
    with tuned(morsel_rows=4, batch_rows=2):
        assert con.execute('select v from "table"').fetchall() == want
    assert con.execute('select v from "table" order by i desc').fetchall() == want[::-1]
    assert con.execute('select v from "table" where i = 1').fetchall() == want[1:2]


@pytest.mark.parametrize("element", [pa.float32(), pa.float64(), pa.int8()])
@pytest.mark.parametrize("rows", [[[0, 0], [1, 2], [3, 4]], [[0, 0], None, [3, None]]])
def test_fixed_size_lists(con, element, rows):
    vectors = pa.table({"v": pa.array(rows, pa.list_(element, 2)).slice(1)})
    assert con.execute("from vectors").fetchall() == [(it and tuple(it),) for it in rows[1:]]


def test_intervals_keep_their_months(con):
    spans = pa.table({"v": pa.array([(14, 2, 3000), None], pa.month_day_nano_interval())})
    assert con.execute("from spans").to_arrow_table() == spans


PANDAS_COLUMNS = [
    pandas.Series([1.5, np.nan], dtype="float32"),
    pandas.Series([1, None], dtype="UInt8"),
    pandas.Series([True, None], dtype="boolean"),
    pandas.Series([1, None], dtype="int64[pyarrow]"),
    pandas.Series(["a", None], dtype="string[python]"),
    pandas.Series([MOMENT, None], dtype="M8[ns]"),
    pandas.Series([MOMENT, None], dtype="M8[ns]").dt.tz_localize("Asia/Tokyo"),
    pandas.Series([dt.timedelta(2, 3), None], dtype="m8[ms]"),
    pandas.Series(pandas.Categorical(["a", None, "b"], ["b", "a"])),
    pandas.Series(pandas.Categorical([30, 10])),
    *(
        pandas.Series(values, dtype=object)
        for values in (
            [1, None, 2],
            [1, 2**40],
            [2**70, -1],
            [1, 2.5, None],
            [1, "a", None],
            ["a", np.nan],
            [None, None],
            [b"a", None],
            [dt.time(1), None],
            [dt.timedelta(1), None],
            [MOMENT.date(), None],
            [MOMENT, MOMENT.date(), None],
            [uuid.UUID(int=1), None],
            [["a"], [], None],
            [{"a": "x"}, None],
            [np.array([1.0, 2]), None],
        )
    ),
]


@pytest.mark.parametrize("column", PANDAS_COLUMNS, ids=lambda it: f"{it.dtype}-{it[0]}")
def test_pandas_columns_have_duckdbs_types_and_values(con, duck, lazy, column):
    frame = pandas.DataFrame({"v": column})
    want = duck.from_df(frame)
    for given in (frame, kote.pandas.DataFrame(frame), lazy(frame)):
        got = con.from_df(given)
        assert list(map(str, got.types)) == list(map(str, want.types))
        # As text, since DuckDB needs another package to give a time with a zone.
        assert got.project("v::varchar").fetchall() == want.project("v::varchar").fetchall()


def test_a_column_is_converted_only_if_it_is_mentioned(con, lazy):
    df = pandas.DataFrame({"a": [1], "p": pandas.period_range("2020", periods=1)})
    recorded = lazy(df)
    maps = pa.table({"a": [1], "p": pa.array([[("k", 1)]], pa.map_(pa.string(), pa.int8()))})
    for name in ("df", "recorded", "maps"):
        assert con.execute(f"select a from {name}").fetchall() == [(1,)]
        with pytest.raises(kote.NotImplementedException, match='column "p"'):
            con.execute(f"select p from {name}")


def test_the_type_of_objects_follows_from_all_of_them(con):
    df = pandas.DataFrame({"v": pandas.Series([1] * 5000 + [0.5], dtype=object)})
    assert con.execute("select sum(v) from df").fetchall() == [(5000.5,)]
    df = pandas.DataFrame(
        {"v": pandas.Series([MOMENT, MOMENT.replace(tzinfo=dt.UTC)], dtype=object)}
    )
    with pytest.raises(kote.InvalidInputException, match="with and without a zone"):
        con.execute("from df")


def test_numpy_arrays_in_any_layout(con):
    arrays = {
        "back": np.arange(3)[::-1],
        "swapped": np.array([1, 2, 300], ">i4"),
        "masked": np.ma.array([1.0, np.nan, 3], mask=[1, 0, 0]),
        "text": np.array(["a", "é", ""]),
        "day": np.array(["2020-01-01", "NaT", "1960-01-01"], "M8[D]"),
    }
    assert con.execute("from arrays").fetchall() == [
        (2, 1, None, "a", dt.datetime(2020, 1, 1)),
        (1, 2, None, "é", None),
        (0, 300, 3.0, "", dt.datetime(1960, 1, 1)),
    ]
    uneven = {"a": np.arange(2), "b": np.arange(3)}
    with pytest.raises(kote.InvalidInputException, match="one length"):
        con.execute("from uneven")


def test_labels_that_repeat_or_are_not_text(con):
    df = pandas.DataFrame([[1, 2, 3, 4]], columns=["a", "a", "A", 7])
    assert con.execute('select a, a_1, a_2, "7" from df').fetchall() == [(1, 2, 3, 4)]


@pytest.mark.parametrize("dtype", ["float64", "Int64"])
def test_a_sum_copies_nothing(con, dtype):
    df = pandas.DataFrame({"a": np.ones(1_000_000)}).astype(dtype)
    con.execute("select sum(a) from df")
    tracemalloc.start()
    try:
        assert con.execute("select sum(a) from df").fetchall() == [(1_000_000,)]
        assert tracemalloc.get_traced_memory()[1] < 2_000_000
    finally:
        tracemalloc.stop()


def test_a_lazy_frame_gives_its_plan_and_joins_with_itself(con, tmp_path):
    pandas.DataFrame({"k": [1, 2, 2], "v": [10, 20, 30]}).to_parquet(tmp_path / "t.parquet")
    df = kote.pandas.read_parquet(tmp_path / "t.parquet")
    totals = df.groupby("k", as_index=False).v.sum()
    later = df[df.v > 10]
    query = """select a.v, b.v, later.v, totals.v from df a join df b using (k)
        join totals using (k) join later on later.v = a.v where a.v < b.v"""
    with kote.profile() as profile:
        assert con.execute(query).fetchall() == [(20, 30, 20, 50)]
    assert profile.plans == 1 and is_lazy(df) and is_lazy(totals)
    back = con.sql("select v from later where k = 2").df()
    assert is_lazy(back) and back.v.sum() == 50


def test_every_kind_of_table_joins_with_itself_and_the_others(con):
    table = pa.table({"k": [1, 2], "v": ["a", LONG]})

    class Stream:
        def __arrow_c_stream__(self, requested_schema=None):
            return table.__arrow_c_stream__()

    batch, reader, stream = table.to_batches()[0], table.to_reader(), Stream()
    dataset = pyarrow.dataset.dataset(table)
    scanner = dataset.scanner()
    eager = polars.from_arrow(table)
    deferred, relation = eager.lazy(), con.from_arrow(table)
    for name in (
        "batch",
        "reader",
        "stream",
        "dataset",
        "scanner",
        "eager",
        "deferred",
        "relation",
    ):
        query = f"select b.v, c.v from {name} a join {name} b using (k) join eager c using (k)"
        assert sorted(con.execute(query).fetchall()) == [("a", "a"), (LONG, LONG)]
    assert con.execute("select count(*) from deferred").fetchall() == [(2,)]


def test_a_consumed_stream_is_an_error_but_a_failed_query_does_not_consume(con):
    reader = pa.table({"a": [1]}).to_reader()
    with pytest.raises(kote.BinderException):
        con.execute("select b from reader")
    assert con.execute("select a from reader").fetchall() == [(1,)]
    with pytest.raises(kote.InvalidInputException, match="already consumed"):
        con.execute("select a from reader")
    reader = con.sql("select 1 where false").arrow()
    assert con.execute("from reader").fetchall() == []
    con.register("kept", pa.table({"a": [1]}).to_reader())
    assert [con.execute("from kept").fetchall() for _ in range(2)] == [[(1,)]] * 2


def test_which_table_a_name_means(con):
    t, number = pa.table({"a": ["variable"]}), 5
    assert con.execute("from t").fetchall() == [("variable",)]
    con.execute("create table t as select 'table'")
    assert con.execute("from t").fetchall() == [("table",)]
    con.register("T", pa.table({"a": ["registered"]}))
    assert con.execute("from t").fetchall() == [("registered",)]
    assert con.cursor().execute("from t").fetchall() == [("table",)]
    con.execute("drop view t")
    assert con.execute("from t").fetchall() == [("table",)]
    with pytest.raises(kote.InvalidInputException, match=r'"number" is of type int'):
        con.execute("from number")
    orders = t
    with pytest.raises(kote.CatalogException, match='Did you mean "orders"'):
        con.execute("from oders")


def test_variables_can_be_turned_off(con):
    df = pa.table({"a": [1]})
    con.execute("from df; set python_enable_replacements = false")
    with pytest.raises(kote.CatalogException) as raised:
        con.cursor().execute("from dff")
    assert '"df"' not in str(raised.value)
    assert con.execute("reset python_enable_replacements; from df").fetchall() == [(1,)]
    guarded = kote.connect(config={"python_enable_replacements": False})
    with pytest.raises(kote.InvalidInputException, match="config"):
        guarded.execute("set python_enable_replacements = true")
    with pytest.raises(kote.CatalogException):
        guarded.sql("from df")
    assert guarded.register("df", df).execute("from df").fetchall() == [(1,)]
