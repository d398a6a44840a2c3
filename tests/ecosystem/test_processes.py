"""Lazy objects go to other processes, which need not have kote."""

import pickle
import subprocess
import sys

import joblib
from joblib.externals.loky import get_reusable_executor

WITHOUT_KOTE = """
import pickle, sys
sys.modules["kote"] = None
import joblib, pandas

frame, series, groups, nested = pickle.load(open("objects", "rb"))
frames = [frame, nested["frames"][0], pandas.read_pickle("frame"), joblib.load("dump")]
assert all(type(item) is pandas.DataFrame for item in frames) and type(series) is pandas.Series
pickle.dump([frames, series, groups.total.sum()], open("back", "wb"))
"""


def test_plain_pandas_reads_the_pickles(both, assert_same, tmp_path):
    df, plain = both(lambda df: df)
    df.attrs = plain.attrs = {"currency": "EUR"}
    objects = df[:], df.total * 2, df.groupby("shop"), {"frames": [df.sort_values("day")]}
    (tmp_path / "objects").write_bytes(pickle.dumps(objects))
    df.head(7).to_pickle(tmp_path / "frame")
    joblib.dump(df.dropna(), tmp_path / "dump")
    subprocess.run([sys.executable, "-c", WITHOUT_KOTE], cwd=tmp_path, check=True)
    frames = [plain, plain.sort_values("day"), plain.head(7), plain.dropna()]
    want = [frames, plain.total * 2, plain.groupby("shop").total.sum()]
    assert_same(pickle.loads((tmp_path / "back").read_bytes()), want)


def test_joblib_workers(both, assert_same):
    def summarise(part):
        import kote.pandas

        with kote.options.override(min_rows=0):
            frame = kote.pandas.DataFrame(part)
            return frame[frame.total > 9].groupby("size").total.sum()

    def in_workers(df):
        parts = [df[df.shop == shop] for shop in ("north", "south", "east")]
        # With this limit the arrays reach the workers as read-only memory maps.
        return joblib.Parallel(2, max_nbytes=1)(map(joblib.delayed(summarise), parts))

    lazy, plain = both(lambda df: df)
    try:
        got = in_workers(lazy)
    finally:
        get_reusable_executor().shutdown()
    want = plain[plain.total > 9].groupby(["shop", "size"]).total.sum()
    assert_same(got, [want[shop] for shop in ("north", "south", "east")])


def test_joblib_threads_share_one_lazy_frame(both, assert_same):
    def in_threads(df):
        total = joblib.delayed(lambda units: df[df.units == units].total.sum())
        return joblib.Parallel(4, prefer="threads")(map(total, range(9)))

    assert_same(*both(in_threads))


def test_joblib_recognises_a_frame_that_it_has_cached(both, tmp_path):
    calls = []
    cached = joblib.Memory(tmp_path, verbose=0).cache(lambda df: calls.append(len(df)))
    for least in 3, 3, 4:
        lazy, _ = both(lambda df: df)
        cached(lazy[lazy.units > least])
    assert len(calls) == 2
