"""16 threads on one frame, and on one connection."""

import itertools
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas
import pytest

import kote
import kote.pandas as pd
from kote.pandas.face.state import is_lazy
from kote.pandas.plans.rows import state_lock
from tests.rough_use.sizes import sized

THREADS = 16
ROUNDS = sized(50, 4)
NUMBERS = np.arange(20_000)
PLAIN = pandas.DataFrame(
    {
        "n": NUMBERS * 7919 % 20_000,
        "key": NUMBERS % 7,
        "text": (NUMBERS % 50).astype(str),
        "x": np.where(NUMBERS % 9, NUMBERS / 4, np.nan),
    }
)
QUESTIONS = [
    lambda df: df.to_numpy()[-5:, :3],
    lambda df: (len(df), df.dtypes.tolist(), df.index[-1]),
    lambda df: repr(df),
    lambda df: df.groupby("key").x.sum(),
    lambda df: df.assign(total=df.n.cumsum(), before=df.x.shift()).tail(),
    lambda df: df.groupby("key").n.rank().head(),
    lambda df: df[df.text == "7"].n.max(),
    lambda df: df.text.str.contains("^1").sum(),
    lambda df: df.merge(df[["n", "key"]], on="n").key_y.sum(),
    lambda df: df.nlargest(3, "n"),
    lambda df: df.iloc[100].tolist(),
    lambda df: [df.n.iloc[row] for row in range(20)],
    lambda df: df.n.array[:3].tolist(),
    lambda df: df.drop_duplicates("text").n,
    lambda df: kote.sql("select sum(n) from df").fetchall(),
    lambda df: df.reset_index().loc[5:9],
]
FRAMES = {
    "memory": lambda pd, folder: pd.DataFrame(PLAIN.copy()),
    "parquet": lambda pd, folder: pd.read_parquet(folder / "t.parquet"),
    "csv": lambda pd, folder: pd.read_csv(folder / "t.csv", dtype={"text": str}),
    "sorted": lambda pd, folder: pd.read_parquet(folder / "t.parquet").sort_values("n"),
    "filtered": lambda pd, folder: pd.DataFrame(PLAIN).query("key > 1").assign(x=lambda d: d.x * 2),
}


@pytest.fixture(autouse=True)
def _frequent_switches():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(usual)


def at_once(work):
    start = threading.Barrier(THREADS)

    def begin(number):
        start.wait()
        return work(number)

    with ThreadPoolExecutor(THREADS) as threads:
        return list(threads.map(begin, range(THREADS)))


@pytest.mark.parametrize("origin", FRAMES)
def test_one_frame(origin, tmp_path, assert_same):
    PLAIN.to_parquet(tmp_path / "t.parquet", row_group_size=3000)
    PLAIN.to_csv(tmp_path / "t.csv", index=False)
    want = [question(FRAMES[origin](pandas, tmp_path)) for question in QUESTIONS]

    def ask(number):
        if changes_options:
            kote.options.threads = 1 + number % 4
            kote.options.memory_limit = "1GB" if number % 2 else "2MB"
            kote.options.min_rows = 10**6 if number == 9 else 0
        return QUESTIONS[(number + turn) % THREADS](df)

    for turn in range(ROUNDS):
        df, changes_options = FRAMES[origin](pd, tmp_path), turn % 2
        with kote.options.override(threads=2, memory_limit="1GB", min_rows=0):
            got = at_once(ask)
        assert_same(got, [want[(number + turn) % THREADS] for number in range(THREADS)])


def ask_while_another_computes(question, obj, moment):
    """Computes `obj` before the `moment`th line of the face runs, as another thread might."""
    lines = itertools.count()

    def trace(frame, event, _):
        if not frame.f_globals.get("__name__", "").startswith("kote.pandas.face"):
            return None
        if event == "line" and next(lines) == moment and not state_lock._is_owned():
            with ThreadPoolExecutor(1) as other:
                other.submit(obj.to_numpy).result()
        return trace

    usual = sys.gettrace()
    sys.settrace(trace)
    try:
        return question(obj), next(lines) > moment
    finally:
        sys.settrace(usual)


@pytest.mark.parametrize(
    "question",
    [
        "df.iloc[7].tolist(), df.loc[7].tolist()",
        "df.iat[7, 0], df.at[7, 'x']",
        "df.loc[7, 'n'], df.iloc[7, 1]",
        "df.index.tolist(), df.columns.tolist(), df.dtypes.tolist(), df.shape, df.empty",
        "df.n.sum(), df[['n']].tail(2).n.tolist()",
        "df.groupby('key').n.sum().tolist()",
        "series.iloc[7], series[7], series.at[7], series.name, len(series)",
    ],
)
def test_an_object_may_be_computed_at_any_moment_of_a_call(lazy, question):
    def ask(obj):
        return eval(question, {"df": obj, "series": obj})

    plain = PLAIN.head(20).n if question.startswith("series") else PLAIN.head(20)
    for moment in itertools.count():
        obj = lazy(plain.copy())
        assert is_lazy(obj)
        got, was_reached = ask_while_another_computes(ask, obj, moment)
        assert got == ask(plain)
        if not was_reached:
            break
    assert moment > 10


def test_one_connection():
    with kote.connect() as con:
        con.execute("create table t as from PLAIN; create table log (thread int, n int)")
        shared = con.sql("select key, count(*) from t group by key order by key")
        for _ in range(30):
            shared = shared.filter("key >= 0").order("key")
        counts = list(PLAIN.key.value_counts().sort_index().items())

        def work(number):
            cursor = con.cursor()
            cursor.execute(f"create table own{number} as from t where key = ?", [number % 7])
            for n in range(5):
                cursor.execute("insert into log values (?, ?)", [number, n])
                mine = cursor.execute("select count(*) from log where thread = ?", [number])
                assert mine.fetchone() == (n + 1,)
            assert shared.limit(9).fetchall() == counts
            return cursor.execute(f"select count(*) from own{number}").fetchone()[0]

        assert at_once(work) == [counts[number % 7][1] for number in range(THREADS)]
        assert con.sql("select count(*) from log").fetchall() == [(5 * THREADS,)]


def test_one_result_gives_each_row_once():
    result = kote.connect().execute("from range(200000)")

    def fetch(number):
        rows = []
        while more := result.fetchmany(1000 + number):
            rows += more
        return rows

    assert sorted(row for rows in at_once(fetch) for (row,) in rows) == list(range(200_000))
