"""Memory and disk follow what the job needs, whatever the shape of its rows."""

import os
import subprocess
import sys

import duckdb
import numpy as np
import pandas
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import kote
import kote.pandas as pd
from kote import _engine
from tests.property.engines import engine


def long_rows(count, length):
    order = np.random.default_rng(3).permutation(count)
    return pandas.DataFrame({"n": order, "text": [f"{n:06}".ljust(length, "x") for n in order]})


@pytest.mark.parametrize("rows", ["[:3000]", "[2500:3000]", "[-3000:]", "[-3000:-2500]"])
def test_a_long_limit_writes_only_about_its_own_rows(rows, spilling, tmp_path, assert_same):
    real = pandas.DataFrame({"x": np.random.default_rng(1).random(60_000)})
    real.to_parquet(tmp_path / "t.parquet", row_group_size=500)
    chain = f"df[df['x'] > 0.1].iloc{rows}['x'].sort_values().reset_index(drop=True)"
    before = _engine.bytes_spilled()
    with spilling():
        assert_same(
            eval(chain, {"df": pd.read_parquet(tmp_path / "t.parquet")}), eval(chain, {"df": real})
        )
    assert _engine.bytes_spilled() - before < 60_000 * 8


def test_a_long_limit_of_endless_rows_ends():
    query = "select sum(range) from (from range(10000000000) where range % 2 = 0 limit 2000000)"
    with engine(memory_limit=1):
        assert kote.sql(query).fetchall() == [(2_000_000 * 1_999_999,)]


@pytest.mark.parametrize("suffix", ["parquet", "csv", "feather"])
def test_a_large_file_of_few_rows_stays_lazy(suffix, tmp_path, assert_same):
    path = tmp_path / f"t.{suffix}"
    text = [np.random.default_rng(n).bytes(10_000).hex() for n in range(100)]
    getattr(pandas.DataFrame({"text": text}), f"to_{suffix}")(path)
    expected = getattr(pandas, f"read_{suffix}")(path).sort_values("text")
    for limit, is_lazy in [("1GB", False), ("8MB", True)]:
        with kote.options.override(memory_limit=limit, min_rows=50_000):
            frame = getattr(pd, f"read_{suffix}")(path)
            with kote.profile() as profile:
                assert_same(frame.sort_values("text"), expected)
        assert bool(profile.plans) == is_lazy


@pytest.mark.parametrize("has_dictionary", [False, True])
@pytest.mark.parametrize(
    "query",
    [
        "select n, text from t order by text desc",
        "select n, text from t order by n",
        "select text, min(n) from t group by text order by 2",
        "select a.n, b.text from t a join t b on a.text = b.text order by 1",
    ],
)
def test_long_text_is_weighed_and_spilled(query, has_dictionary, tmp_path):
    path = tmp_path / "t.parquet"
    table = pa.Table.from_pandas(long_rows(400, 30_000))
    pq.write_table(table, path, row_group_size=25, use_dictionary=has_dictionary)

    def answer(connection):
        connection.read_parquet(str(path)).create_view("t")
        return connection.execute(query).fetchall()

    expected = answer(duckdb.connect(config={"autoinstall_known_extensions": False}))
    before = _engine.bytes_spilled()
    with engine(memory_limit=1, morsel_rows=4096):
        assert answer(kote.connect()) == expected
    assert _engine.bytes_spilled() - before > 400 * 30_000


@pytest.mark.skipif(sys.platform != "linux", reason="others do not enforce RLIMIT_AS")
def test_the_default_budget_follows_a_limit_on_addresses():
    program = """if True:
        import resource
        resource.setrlimit(resource.RLIMIT_AS, (2_000_000_000, 2_000_000_000))
        import kote
        print(kote.options.memory_limit)
    """
    settings = {name: value for name, value in os.environ.items() if name != "KOTE_MEMORY_LIMIT"}
    assert (
        int(subprocess.check_output([sys.executable, "-c", program], env=settings)) == 400_000_000
    )
