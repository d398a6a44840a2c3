import datetime
import gc

import numpy as np
import pandas
import polars
import pyarrow as pa
import pytest

import kote
import kote.pandas
from kote import _engine
from kote.pandas.face.state import is_lazy
from kote.settings import tuned

VALUES = [
    "range % 2 = 0",
    *(f"range::{type}" for type in ("tinyint", "uinteger", "ubigint", "hugeint", "float")),
    "range::hugeint * 10000000000000000000000000000",
    "(range / 4)::decimal(4, 2)",
    "(-range / 4)::decimal(30, 2)",
    "repeat('é', range)",
    "'the same long text in every row'",
    "encode(repeat('a', range))",
    "'a279a986-ee09-4f25-940a-d953214a9b3d'::uuid",
    "['b', 'a'][range % 2 + 1]::enum('b', 'a')",
    "date '2020-01-01' + range::int",
    "time '01:00:00' + to_minutes(range)",
    *(f"make_timestamp(range * 1000000)::timestamp{it}" for it in ("", "_s", "_ms", "_ns", "tz")),
    "to_months(range::int) + to_hours(range)",
    "range(range)",
    "[range, nullif(range, 2)]",
    "[repeat('x', range)]",
    "[range, 1]::int[2]",
    "[range, nullif(range, 2)]::float[2]",
    "[[range], []]",
    "{'a': range, 'b': [range::varchar]}",
]


def queries(value):
    """With no NULL, some, only NULLs, and no rows."""
    rows = f"select range, {value} as v from range(20) where range % 3 > 0"
    some = f"select v from range(20) left join ({rows}) using (range) order by range"
    return [f"select {value} as v from range(20)", some, f"{some} limit 1", f"{some} limit 0"]


def with_lazy_nulls(value):
    """Without a join, a frame may stay lazy. DuckDB has no CASE of arrays."""
    some = f"select case when range > 3 then {value} end as v from range(9)"
    return [] if value.endswith("[2]") else [some, f"{some} limit 1"]


def plain(value):
    if isinstance(value, np.ndarray):
        return type(value).__name__, str(value.dtype), [plain(it) for it in value.tolist()]
    return type(value), repr(value)


@pytest.mark.parametrize("value", VALUES)
def test_arrow_has_duckdbs_types_and_values(con, duck, value):
    for query in queries(value):
        want = duck.sql(query).to_arrow_table()
        with tuned(morsel_rows=8, batch_rows=3):
            tables = [
                con.sql(query).to_arrow_table(),
                con.execute(query).to_arrow_table(),
                con.execute(query).arrow(7).read_all(),
                pa.table(con.sql(query)),
            ]
        for got in tables:
            got.validate(full=True)
            assert got.schema == want.schema
            assert got.to_pylist() == want.to_pylist()


@pytest.mark.parametrize("value", [it for it in VALUES if "to_months" not in it])
def test_polars_has_duckdbs_types_and_values(con, duck, value):
    for query in queries(value):
        got, want = con.sql(query).pl(), duck.sql(query).pl()
        assert (got.schema, got.rows()) == (want.schema, want.rows())


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("value", VALUES)
def test_frames_and_arrays_have_duckdbs_dtypes_and_values(con, duck, value):
    for query in [*queries(value), *with_lazy_nulls(value)]:
        want = duck.sql(query).df()
        for got in (con.sql(query).df(), con.execute(query).df()):
            assert isinstance(got, kote.pandas.DataFrame)
            assert got.v.dtype == want.v.dtype
            assert list(map(plain, got.v)) == list(map(plain, want.v))
        if "enum" not in value and "limit 0" not in query:
            assert plain(con.execute(query).fetchnumpy()["v"]) == plain(
                duck.sql(query).fetchnumpy()["v"]
            )


def test_dates_as_objects(con):
    query = "select * from (values (date '2020-01-02'), (null)) t(d)"
    for source in (con.sql(query), con.execute(query)):
        assert source.df(date_as_object=True).d.tolist() == [datetime.date(2020, 1, 2), pandas.NaT]


def test_repeated_names_are_numbered_only_where_they_must_be(con):
    relation = con.sql("select 1 a, 2 a")
    assert relation.to_arrow_table().column_names == ["a", "a"]
    assert (
        list(relation.df()) == relation.pl().columns == list(relation.fetchnumpy()) == ["a", "a_1"]
    )


def test_fetches_of_any_form_go_on_from_the_last(con):
    con.execute("from range(5000)")
    assert [con.fetchone() for _ in range(100)] == [(n,) for n in range(100)]
    assert con.fetchmany(2) == [(100,), (101,)]
    assert con.fetchmany(0) == []
    assert con.fetchone() == (102,)
    assert con.fetch_df_chunk()["range"].tolist() == list(range(103, 103 + 2048))
    assert con.fetchone() == (2151,)
    assert con.to_arrow_table()["range"].to_pylist() == list(range(2152, 5000))
    assert (con.fetchone(), con.fetchall(), len(con.df())) == (None, [], 0)
    with pytest.raises(kote.InvalidInputException, match="-1"):
        con.fetchmany(-1)


def test_a_reader_computes_only_what_is_read_and_outlives_its_connection():
    con = kote.connect()
    reader = con.execute("select range, range::varchar from range(1000000000000)").arrow(1000)
    con.execute("select 1").close()
    assert [len(reader.read_next_batch()) for _ in range(3)] == [1000] * 3
    assert reader.read_next_batch()["range"][0].as_py() == 3000


def test_execute_raises_early_errors_and_a_fetch_late_ones(con):
    with pytest.raises(kote.ConversionException):
        con.execute("select ('x' || range)::int from range(3)")
    with tuned(morsel_rows=4096):
        con.execute("select if(range < 5000000, '1', 'x')::int from range(5000001)")
    with pytest.raises(kote.ConversionException):
        con.to_arrow_table()
    with pytest.raises(kote.InvalidInputException, match="failed"):
        con.fetchall()


@pytest.mark.parametrize("dtype", ["int64", "Int64", "m8[s]", "category", "M8[s]"])
def test_a_result_does_not_follow_edits_of_a_frame(con, dtype):
    df = pandas.DataFrame({"a": pandas.Series(range(3000)).astype(dtype)})
    want = con.execute("from df").fetchall()
    con.execute("from df")
    table = con.sql("from df").to_arrow_table()
    before = table.to_pylist()
    gc.collect()
    df.iloc[1:, 0] = df.iloc[0, 0]
    assert con.fetchall() == want
    assert table.to_pylist() == before


def test_a_result_does_not_follow_later_statements_nor_a_table_its_result(con):
    con.execute("create table t as select range as a from range(3)")
    cursor = con.cursor().execute("from t")
    for frame in (con.sql("from t").df(), con.execute("from t").df()):
        frame.loc[0, "a"] = 9
    con.sql("from t").fetchnumpy()["a"][:] = 9
    assert con.execute("from t").fetchall() == [(0,), (1,), (2,)]
    con.execute("delete from t")
    assert cursor.fetchall() == [(0,), (1,), (2,)]


def test_a_frame_of_a_plain_query_is_lazy_and_keeps_its_rows(con):
    con.execute("create table t as select range as a, range / 2 as b from range(4)")
    with kote.profile() as profile:
        frame = con.sql("from t where a > 0 order by a desc").df()
    assert is_lazy(frame) and not profile.plans
    con.execute("delete from t")
    assert frame.b.tolist() == [1.5, 1.0, 0.5]
    with pytest.raises(kote.OutOfRangeException):
        con.sql("select range + 9223372036854775807 from range(3)").df()


def test_results_stop_counting_against_the_budget(con):
    gc.collect()
    before = _engine.memory_in_use()
    table = con.sql("select range, range::varchar, [range] from range(200000)").to_arrow_table()
    assert len(table) == 200000 and _engine.memory_in_use() <= before


def test_old_names_warn(con):
    with pytest.warns(DeprecationWarning, match="to_arrow_table"):
        assert len(con.execute("select 1").fetch_arrow_table()) == 1
    with pytest.warns(DeprecationWarning, match="to_arrow_reader"):
        assert len(con.sql("select 1").fetch_record_batch(5).read_all()) == 1
    assert isinstance(con.sql("select 1").pl(lazy=True), polars.LazyFrame)


@pytest.mark.parametrize("function", ["min", "max", "bool_and", "bool_or"])
@pytest.mark.parametrize("truth", [False, True])
@pytest.mark.parametrize("empty", range(9))
def test_a_group_without_booleans_leaves_its_neighbours_alone(function, truth, empty):
    value = f"{function}(case when i <> {empty} then {truth} end)"
    rows = kote.sql(f"select {value} as it from range(9) t(i) group by i order by i")
    assert rows.to_arrow_table()["it"].to_pylist() == [
        None if i == empty else truth for i in range(9)
    ]
