"""Chains of 5,000 steps give the right answer, on a small stack, in few runs and bindings."""

import gc
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas
import pytest

import kote
import kote.pandas as pd
from benchmarks.rough_use import chains
from kote.pandas.face.state import is_lazy
from kote.sql.binder import queries
from tests.rough_use.sizes import sized

LENGTH = 5000
SMALL_STACK = 256 << 10
# The others run for a few times the length at which a chain is computed.
AT_FULL_LENGTH = ("assign", "series")
RUN_AT_EVERY_STEP = ("set_index", "drop_duplicates")


def on_a_small_stack(work):
    """All that `work` makes is freed there too."""
    usual = threading.stack_size(SMALL_STACK)
    try:
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(work).result()
    finally:
        threading.stack_size(usual)


@pytest.mark.parametrize("name", chains.STEPS)
def test_a_chain_of_pandas_calls(name, native, assert_same):
    length = LENGTH if name in AT_FULL_LENGTH else sized(LENGTH, 220)
    want = chains.chain(pandas, chains.start(pandas, 300), chains.STEPS[name], length)

    def work():
        with native() as profile:
            got = chains.chain(pd, chains.start(pd, 300), chains.STEPS[name], length)
            got.to_numpy()
        assert_same(got, want)
        return profile.plans

    assert on_a_small_stack(work) <= (length + 1 if name in RUN_AT_EVERY_STEP else length // 4)


def test_a_chain_stays_lazy_if_its_rows_would_not_fit(tmp_path):
    chains.start(pandas, 200_000).to_parquet(tmp_path / "t.parquet")
    with kote.options.override(memory_limit="4MB"), kote.profile() as profile:
        df = chains.chain(pd, pd.read_parquet(tmp_path / "t.parquet"), chains.STEPS["filter"], 300)
        assert is_lazy(df) and profile.plans == 0
        assert df.id.sum() == sum(range(200_000)) - 3 * sum(range(300))


RELATION_STEPS = {
    "filter": (lambda r, n: r.filter(f"id <> {n + 3}"), lambda length: [(0, 0), (1, 1), (2, 2)]),
    "project": (
        lambda r, n: r.project("id, x + 1 as x"),
        lambda length: [(n, n + length) for n in range(10)],
    ),
    "variable": (
        lambda r, n: kote.sql("select id, x + 1 as x from r order by x"),
        lambda length: [(n, n + length) for n in range(10)],
    ),
    "union": (
        lambda r, n: r.union(kote.sql(f"select {n + 10}, 0")),
        lambda length: [(n, n * (n < 10)) for n in range(length + 10)],
    ),
    "join": (
        lambda r, n: r.join(kote.sql("select range id, 2 y from range(9)"), "id").project(
            "id, x + y as x"
        ),
        lambda length: [(n, n + 2 * length) for n in range(9)],
    ),
    "itself": (
        lambda r, n: r.union(r).aggregate("id, max(x) + 1 as x") if n > 20 else r.limit(10),
        lambda length: [(n, n + length - 21) for n in range(10)],
    ),
}


def relation_chain(relation, name, length):
    for n in range(length):
        relation = RELATION_STEPS[name][0](relation, n)
    return relation


@pytest.mark.parametrize("name", RELATION_STEPS)
def test_a_chain_of_relations(name, monkeypatch):
    length = LENGTH if name == "project" else sized(LENGTH, 520 if name == "filter" else 150)
    bindings = []
    bind = queries.bind_select
    monkeypatch.setattr(queries, "bind_select", lambda *given: bindings.append(0) or bind(*given))

    def work():
        start = kote.sql("select range as id, range as x from range(10)")
        return sorted(relation_chain(start, name, length).fetchall())

    assert on_a_small_stack(work) == RELATION_STEPS[name][1](length)
    assert len(bindings) <= 20 * length


def test_a_long_chain_sees_changes_to_its_tables_and_files(tmp_path):
    path = tmp_path / "t.parquet"
    pandas.DataFrame({"id": [1], "x": [10]}).to_parquet(path)
    with kote.connect() as con:
        con.execute("create table t as select 2 as id, 20 as x")
        start = con.sql(f"from '{path}' union all from t")
        end = relation_chain(start, "project", 300)
        con.execute("update t set x = 30")
        assert sorted(end.fetchall()) == [(1, 310), (2, 330)]
        pandas.DataFrame({"id": [3], "x": [0]}).to_parquet(path)
        both = start.set_alias("a").join(end.set_alias("b"), "id")
        assert sorted(both.fetchall()) == [(2, 30, 330), (3, 0, 300)]


def test_a_long_chain_draws_anew_and_fails_only_for_rows_that_it_keeps():
    drawn = relation_chain(kote.sql("select 1 as id, random() as x"), "project", 40)
    assert drawn.fetchall() != drawn.fetchall()
    failing = kote.sql("select text::int as id, 0 as x from (values ('a')) t(text)")
    assert relation_chain(failing, "project", 100).project("x").fetchall() == [(100,)]


def test_a_long_chain_keeps_only_its_latest_rows():
    gc.collect()
    before = kote._engine.memory_in_use()
    start = kote.sql("select range as id, range as x from range(100000)")
    end = relation_chain(start, "variable", 400)
    assert end.aggregate("min(x)").fetchall() == [(400,)]
    assert kote._engine.memory_in_use() - before < 4 * 100_000 * 16


def test_long_lists_of_terms_that_can_fail():
    rows = "(select range as n, if(range < 3000, range::text, 'x') as text from range(0, 4000, 7))"
    terms = [f"text::int + {n} = {3 * n}" for n in range(1500)]
    either = " or ".join(["n >= 3000", *terms])
    cases = " ".join(f"when {term} then {n}" for n, term in enumerate(terms))
    numbers = np.arange(0, 4000, 7)
    assert kote.sql(f"select count(*) from {rows} where {either}").fetchall() == [
        (np.sum((numbers >= 3000) | (numbers % 2 == 0)),)
    ]
    assert kote.sql(f"select case when n >= 3000 then -1 {cases} end from {rows}").fetchall() == [
        (-1 if n >= 3000 else None if n % 2 else n // 2,) for n in numbers
    ]
    with pytest.raises(kote.ConversionException, match="'x'"):
        kote.sql(f"select n from {rows} where {' or '.join(terms)}").fetchall()
