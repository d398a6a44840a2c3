"""Vectors in SQL: their sources, their measures, and what is refused."""

import math
from fractions import Fraction

import numpy as np
import pandas
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import kote
from kote import _engine
from kote.settings import tuned

MEASURES = {
    "list_cosine_distance": lambda m, q: 1 - m @ q / np.sqrt((m * m).sum(1) * (q @ q)),
    "list_cosine_similarity": lambda m, q: m @ q / np.sqrt((m * m).sum(1) * (q @ q)),
    "list_distance": lambda m, q: np.sqrt(((m - q) ** 2).sum(1)),
    "list_inner_product": lambda m, q: m @ q,
    "list_negative_dot_product": lambda m, q: -(m @ q),
    "L2SquaredDistance": lambda m, q: ((m - q) ** 2).sum(1),
    "L1Distance": lambda m, q: abs(m - q).sum(1),
    "LinfDistance": lambda m, q: abs(m - q).max(1),
}


def random_vectors(rows, width, dtype="f4"):
    return np.random.default_rng(width).standard_normal((rows, width)).astype(dtype)


def fixed(matrix):
    return pa.FixedSizeListArray.from_arrays(matrix.ravel(), matrix.shape[1])


def column(result):
    return [row[0] for row in result.fetchall()]


@pytest.fixture(params=["in memory", "stored"])
def db(request, tmp_path):
    with kote.connect(tmp_path / "db" if request.param == "stored" else None) as connection:
        yield connection


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("width", [1, 3, 4, 16, 37, 384])
def test_measures_are_right_and_have_the_same_bits_at_every_cpu_level(con, width, dtype):
    matrix = random_vectors(41, width, dtype)
    q = matrix[-1] + np.ones(width, dtype)
    con.register("t", pa.table({"v": fixed(matrix), "w": fixed(np.tile(q, (41, 1)))}))
    for name, measure in MEASURES.items():
        found = set()
        try:
            for level in _engine.cpu_levels():
                _engine.set_cpu_level(level)
                rows = con.execute(f"select {name}(v, q), {name}(q, v), {name}(v, w) from t")
                found |= set(zip(*rows.fetchall(), strict=True))
        finally:
            _engine.set_cpu_level(_engine.cpu_levels()[-1])
        (got,) = found
        want = measure(matrix.astype(np.longdouble), q.astype(np.longdouble))
        np.testing.assert_allclose(got, want, rtol=6.1e-8 if dtype == "f4" else 1e-14, atol=1e-13)


@pytest.mark.parametrize(
    "types", ["float[2] float[2]", "float[2] double[2]", "double[2] double[2]"]
)
def test_duckdbs_names_and_types(con, duck, types):
    names = "distance cosine_distance cosine_similarity inner_product dot_product"
    names += " negative_inner_product negative_dot_product"
    calls = [f"{kind}_{name}(a, b)" for kind in ("list", "array") for name in names.split()]
    calls += ["a <-> b", "a <=> b", "list_distance(a, [1, 2])", "list_distance([1, 0], [1, 2])"]
    rows = "values ([3, 4]::{}, [4, 3]::{}), ([-1, 0], [1, 2])".format(*types.split())
    sql = f"select {', '.join(calls)} from ({rows}) t(a, b)"
    for got, want in zip(con.execute(sql).fetchall(), duck.execute(sql).fetchall(), strict=True):
        assert got == pytest.approx(want, rel=1e-6)
    assert [it[1] for it in con.description] == [str(it[1]) for it in duck.description]


def test_clickhouses_names_and_types():
    calls = "cosineDistance(a, b), L2Distance(a, b), L2SquaredDistance(a, b), dotProduct(a, b), "
    calls += "L1Distance(a, b), LinfDistance(a, b), L2Norm(a), normL1(a), L2SquaredNorm(a)"
    answer = kote.query(f"select {calls} from (select [3, -4] as a, [-3, 4] as b)")
    assert str(answer) == "2,10,100,-25,14,8,5,7,25\n"
    t, q = pa.table({"v": fixed(random_vectors(2, 3))}), [1.0, 2, 3]  # noqa: F841
    calls = "L2Norm(v), L2Distance(v, q), L2Distance(v, CAST(q AS Array(Float32)))"
    typed = kote.query(f"select {calls} from Python(t)", "ArrowTable")
    assert typed.schema.types == [pa.float32(), pa.float64(), pa.float32()]


@pytest.mark.parametrize(
    ("type", "scale"),
    [("float", 2.0**120), ("float", 2.0**-145), ("double", 2.0**1000), ("double", 2.0**-1070)],
)
def test_extreme_elements_neither_overflow_nor_underflow(con, type, scale):
    a, b = f"$1::{type}[20]", f"$2::{type}[20]"
    vectors = [[3 * scale, 4 * scale] + [0.0] * 18, [4 * scale, 3 * scale] + [0.0] * 18]
    sql = f"select list_cosine_similarity({a}, {b}), L2Norm({a}), {a} <=> {a}"
    assert con.execute(sql, vectors).fetchone() == (pytest.approx(0.96, rel=1e-7), 5 * scale, 0)


def test_sums_are_accurate(con):
    a = np.full(100_000, 0.1, "f4")
    exact = float(Fraction(float(a[0])) ** 2 * len(a))
    assert con.execute("select dotProduct(a, a)").fetchone() == (np.float32(exact),)
    cancels = "select dotProduct([1e200, 1e200]::double[], [1e200, -1e200]::double[])"
    assert con.execute(cancels).fetchone() == (0,)


SOURCES = {
    "fixed": lambda m, _: pa.table({"v": fixed(m)}),
    "sliced": lambda m, _: pa.table({"v": fixed(np.vstack([m, m]))[len(m) :]}),
    "lists": lambda m, _: pa.table({"v": pa.chunked_array([list(m[:7]), list(m[7:])])}),
    "large lists": lambda m, _: pa.table({"v": pa.array(m.tolist(), pa.large_list(pa.float64()))}),
    "polars arrays": lambda m, _: polars.DataFrame({"v": m}),
    "polars lists": lambda m, _: polars.DataFrame({"v": m.tolist()}),
    "numpy cells": lambda m, _: pandas.DataFrame({"v": list(m)}),
    "strided cells": lambda m, _: pandas.DataFrame({"v": list(np.asfortranarray(m))}),
    "mixed cells": lambda m, _: pandas.DataFrame({"v": [m[0].astype("f8"), *m[1:]]}),
    "list cells": lambda m, _: pandas.DataFrame({"v": m.tolist()}),
    "arrow dtype": lambda m, _: pa.table({"v": fixed(m)}).to_pandas(types_mapper=pandas.ArrowDtype),
    "parquet": lambda m, path: pq.write_table(pa.table({"v": list(m)}), path) or path,
}


@pytest.mark.parametrize("source", SOURCES)
def test_sources(con, tmp_path, source):
    matrix = random_vectors(20, 5)
    q = matrix[11]
    given = SOURCES[source](matrix, str(tmp_path / "v.parquet"))
    name = f"'{given}'" if isinstance(given, str) else "given"
    want = MEASURES["list_distance"](matrix.astype("f8"), q)
    for call in ("v <-> q", "array_distance(v::float[5], q::float[5])", "v::double[] <-> q"):
        got = column(con.execute(f"select {call} from {name}"))
        np.testing.assert_allclose(got, want, rtol=1e-7)
    assert column(con.execute(f"select v from {name}")) in (
        matrix.tolist(),
        list(map(tuple, matrix.tolist())),
    )
    con.execute(f"create table t (v float[5]); insert into t select v from {name}")
    np.testing.assert_array_equal(np.stack(con.execute("from t").df()["v"]), matrix)


@pytest.mark.parametrize("type", ["float", "double"])
def test_lists_of_floats_keep_their_elements_through_every_form(db, type):
    cells = [[-0.5, 0.0, 2.0**100], [], None, [1.0, None, None, None, None, None], [-math.inf]]
    db.execute(f"create table t (v {type}[])")
    for cell in cells:
        db.register("arrow", pa.table({"v": pa.array([cell], pa.list_(pa.type_for_alias(type)))}))
        size = len(cell) if cell is not None else None
        assert db.execute("select v, len(v) from arrow").fetchall() == [(cell, size)]
        db.execute("delete from t; insert into t from arrow")
        for other in ("float", "double") if cell else ():
            both_ways = f"select v::{other}[{size}], v::{other}[{size}]::{type}[] from t"
            assert db.execute(both_ways).fetchall() == [(tuple(cell), cell)]


@pytest.mark.parametrize("width", [2, 5])
def test_the_ways_out(db, tmp_path, width):
    matrix = random_vectors(3, width)
    cells = [matrix[0].tolist(), None, matrix[2].tolist()]
    db.execute(f"create table t (n integer, v float[{width}])")
    db.executemany("insert into t values (?, ?)", list(enumerate(cells)))
    assert column(db.execute("select v from t")) == [it and tuple(it) for it in cells]
    arrow = db.execute("select v from t").to_arrow_table()["v"]
    assert (arrow.type.list_size, arrow.to_pylist()) == (width, cells)
    first, missing, last = db.execute("select v from t").df()["v"]
    assert (first.dtype, [first.tolist(), None, last.tolist()]) == (np.float32, cells)
    assert missing is pandas.NA
    assert db.execute("select v from t where n > 5").df().empty
    for format in ("csv", "parquet"):
        path = tmp_path / f"t.{format}"
        db.execute(f"copy t to '{path}'; delete from t; copy t from '{path}'")
        assert db.execute("select v from t").to_arrow_table()["v"].to_pylist() == cells


@pytest.mark.parametrize(
    ("given", "type"),
    [
        ([1.5, -2.0], "DOUBLE[]"),
        ((1, 2.5), "DOUBLE[]"),
        ([1, -(2**31)], "INTEGER[]"),
        ([1, 2**31], "BIGINT[]"),
        ([2**53 + 1], "BIGINT[]"),
        ([1.0, None], "DOUBLE[]"),
        ([True, False], "BOOLEAN[]"),
        ([np.float32(0.5)], "FLOAT[]"),
        (np.arange(6, dtype=">f4")[::2], "FLOAT[]"),
        (np.array([0.5], "f2"), "FLOAT[]"),
        (np.array([1, 2], "u1"), "INTEGER[]"),
    ],
)
def test_parameters(con, given, type):
    assert con.execute("select $1, typeof($1)", [given]).fetchone() == (list(given), type)


def test_a_variable_is_a_vector_only_where_one_is_expected(con):
    q, v, text = [1.0, 0.0], [9.0, 9.0], "[1, 0]"  # noqa: F841
    con.execute("create table t (v float[2]); insert into t values (q), ([0, 1])")
    relation = con.sql("select v <=> q from t")
    q.reverse()
    assert column(con.execute("select v <=> q from t")) == [1, 0]
    con.execute("insert into t values ([2, 0])")
    assert column(relation) == [0, 1, 0]
    for sql in ("select q from t", "delete from t where q is not null", "select v <=> text from t"):
        with pytest.raises(kote.BinderException, match="was not found"):
            con.execute(sql)


@pytest.mark.parametrize("threads", [1, 2])
def test_the_nearest_rows_with_ties_in_the_tables_order(db, threads):
    matrix = np.tile(random_vectors(50, 20), (40, 1))
    source = pa.table({"id": np.arange(2000), "v": fixed(matrix)})  # noqa: F841
    db.execute("create table t as from source")
    q = matrix[7] + matrix[8]
    distances = np.tile(MEASURES["list_cosine_distance"](matrix[:50].astype("f8"), q), 40)
    want = [it for it in np.argsort(distances, kind="stable").tolist() if it % 3]
    sql = "select id, v <=> q as d from t where id % 3 > 0 order by d"
    with kote.options.override(threads=threads), tuned(morsel_rows=200, batch_rows=64):
        assert column(db.execute(sql)) == want
        assert column(db.execute(f"{sql} limit 30 offset 5")) == want[5:35]


@pytest.mark.parametrize("limit", ["", "limit 3", "limit 3 offset 1"])
def test_a_distance_that_is_selected_and_sorted_by_is_computed_once(con, limit):
    t, q = pa.table({"v": fixed(random_vectors(20, 4))}), [1, 2, 3, 4]  # noqa: F841
    plan = con.sql(f"select array_cosine_distance(v, q) from t order by v <=> q {limit}").explain()
    assert plan.count("vector_measure[") == 1, plan


def test_only_rows_that_pass_the_filter_are_measured(con):
    cells = [[float(n), 0.0] if n % 2 else [None, 1.0, 2.0] for n in range(500)]
    con.register("t", pa.table({"n": range(500), "v": cells}))
    with tuned(morsel_rows=100, batch_rows=16):
        sql = "select n from t where n % 2 = 1 order by v <-> [300, 0] limit 2"
        assert column(con.execute(sql)) == [299, 301]


def test_a_zero_vector_is_last(db):
    db.execute("create table t (n integer, v float[2])")
    db.execute("insert into t values (0, [0, 0]), (1, [-1, 0]), (2, [1, 1])")
    assert column(db.execute("select v <=> [1, 0] from t where n < 2")) == [2, 2]
    for key in ("v <=> [1, 0]", "array_cosine_similarity(v, [1, 0]) desc"):
        assert column(db.execute(f"select n from t order by {key} limit 3")) == [2, 1, 0]
    assert db.execute("select n, v <=> [0, 0] d from t order by d limit 1").fetchall() == [(0, 2)]


ROUTES = [
    "insert into t values (2, $1)",
    "insert into t values (2, [0, 0, 1]), (3, $1)",
    "insert into t select 2, v from arrow",
    "insert into t select 2, v from frame",
    "insert into t values (1, $1) on conflict do update set v = excluded.v",
    "insert into t values (1, [0, 0, 1]) on conflict do update set v = $1",
    "update t set v = $1",
    "update t set v = '{text}'",
    "copy t from '{csv}'",
    "create or replace table t as select v::float[3] from arrow",
    "alter table t add column w float[3] default '{text}'",
    "alter table t alter column v type float[3] using '{text}'",
    "executemany",
]


@pytest.mark.parametrize(
    ("vector", "message"),
    [
        ([1.0, 2.0], "length 2 .* length 3"),
        ([1.0, 2.0, 3.0, 4.0], "length 4 .* length 3"),
        ([1.0, math.nan, 3.0], "NaN at position 2"),
        ([1.0, 2.0, -math.inf], "infinity at position 3"),
        ([None, 2.0, 3.0], "(NULL|NaN) at position 1"),
        ([1e39, 2.0, 3.0], "out of range|infinity at position 1"),
    ],
)
def test_a_bad_vector_is_refused_by_every_route(db, tmp_path, vector, message):
    db.execute("create table t (n integer primary key, v float[3])")
    db.execute("insert into t values (1, [1, 2, 3])")
    db.register("arrow", pa.table({"v": [vector]}))
    db.register("frame", pandas.DataFrame({"v": [np.array(vector, "f8")]}))
    text, csv = str(vector).replace("None", "NULL"), tmp_path / "bad.csv"
    csv.write_text(f'n,v\n2,"{text}"\n')
    for route in ROUTES:
        with pytest.raises(kote.Error, match=message):
            if route == "executemany":
                db.executemany(ROUTES[0].replace("2", "$2"), [([0, 0, 1], 2), (vector, 3)])
            else:
                db.execute(route.format(text=text, csv=csv), [vector] * ("$1" in route))
        assert db.execute("from t").fetchall() == [(1, (1, 2, 3))], route


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("v <=> [1, 2]", "have 3 and 2 elements"),
        ("v <=> [1, 2]::float[2]", "have 3 and 2 elements"),
        ("v <=> [1, 'nan'::float, 3]", "query vector has NaN at position 2"),
        ("v <=> [1, 2, null]", "query vector has NULL at position 3"),
        ("v <=> ['a']", "not VARCHAR"),
        ("v <=> 1", "not INTEGER"),
    ],
)
def test_a_bad_query_is_refused_even_without_rows(con, call, message):
    with pytest.raises(kote.Error, match=message):
        con.execute(f"create table t (v float[3]); select {call} from t")


def test_bad_rows_outside_tables(con):
    for cell, message in (([1.0], "have 1 and 2"), ([1.0, None], "NULL at position 2")):
        con.register("t", pa.table({"v": [[1.0, 2.0], None, cell]}))
        with pytest.raises(kote.InvalidInputException, match=message):
            con.execute("select v <=> [1, 2] from t").fetchall()
    con.register("t", pa.table({"v": [[math.nan, 1.0], None, [1.0, 2.0]]}))
    assert column(con.execute("select v <=> [1, 2] from t")) == [2, None, 0]
