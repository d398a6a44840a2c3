"""Rows by position and by label, new labels, and Series with other rows."""

import warnings

import numpy as np
import pandas
import pytest

import kote
from kote.pandas.face.state import is_lazy


@pytest.fixture
def readings():
    times = pandas.date_range("2024-01-28", periods=10, unit="us").delete([2, 5])
    data = {
        "key": [7, 3, 9, 1, 4, 12, 8, 5],
        "tag": list("abacbdaa"),
        "time": times,
        "level": [1.5, np.nan, 2.0, 8.0, 0.5, 3.0, np.nan, 4.0],
        "ok": [True, False, True, True, False, False, True, False],
    }
    return pandas.DataFrame(data)


def running(code):
    *statements, last = code.split("; ")

    def run(df):
        names = {"df": df, "pd": pandas, "np": np}
        exec("\n".join(statements), names)
        return eval(last, names)

    return run


NATIVE = [
    "df.take([3, 1, -1, 3])",
    "df.iloc[np.array([6, 4, 2]), [0, 3]]",
    "df.key.iloc[range(2, 5)]",
    "df.sample(3, random_state=1)",
    "df.sample(frac=1.5, replace=True, random_state=2, ignore_index=True)",
    "df.sample(2, weights='key', random_state=3)",
    "df[df.ok].loc[[6, 0], ['tag', 'key']]",
    "df.loc[df.groupby('tag').key.idxmax()]",
    "df.set_index('tag').loc[['c', 'a', 'c'], 'key']",
    "df.set_index('time').loc['2024-02':'2024-02-04']",
    "df.set_index('time').key['2024-02-01':]",
    "df[df.ok].loc[1:5]",
    "df.loc[[1, 5], 'key'] = 0; df",
    "df.loc[df[df.ok].index, 'new'] = 'x'; df",
    "df.loc[2:4, ['key', 'level']] = 1; df",
    "df.drop([0, 1])",
    "df.drop(index=df[df.ok].index)",
    "df.set_index('tag').key.drop(['a', 'z'], errors='ignore')",
    "df.reindex([5, 100, 0, 5])",
    "df.set_index('key').level.reindex(range(14), fill_value=0)",
    "df.set_index('time').key.reindex(pd.date_range('2024-01-27', periods=12), method='ffill')",
    "df.groupby(['tag', 'key']).size().reindex(pd.MultiIndex.from_product([['a', 'z'], [7, 8]]))",
    "df.reindex(columns=['level', 'new'])",
    "df.set_index('key', verify_integrity=True)",
    "df.set_index('tag', append=True).reset_index(names=['row', 'name'])",
    "df.set_index([df.tag.astype('category'), 'key'])",
    "df.sort_index(axis=1).filter(like='e').rename_axis('row')",
    "df['part'] = df.key[df.ok]; df['flag'] = df.ok[df.key > 3]; df",
    "df['moved'] = df.key.sort_values().cumsum().iloc[1:]; df",
    "part = df[df.ok][lambda d: d.key > 1]; part['whole'] = df.level; part",
    "df.level + df.key[df.ok]",
    "df.key[df.ok] * df.key",
]
OTHERS = [
    "df.take([8])",
    "df.iloc[[True] * 8]",
    "df.sample(9)",
    "df.sample(2, weights='absent')",
    "df.loc[[1, 8]]",
    "df[df.ok].loc[[1]]",
    "df.set_index('key').loc[2:8]",
    "df.loc[[1, 8], 'key'] = 0; df",
    "df.loc[[1], 'key'] = 0.5; df",
    "df.drop([8])",
    "df.set_index('tag').reindex(['a'])",
    "df.set_index('key').reindex([1, 2], method='ffill')",
    "df[['key']].reindex([9], fill_value=0.5)",
    "df.set_index('tag', verify_integrity=True)",
    "df = df.set_index('tag'); df['part'] = df.key[df.ok]; df",
    "df = df.set_index('key'); df.level + df.level[df.ok]",
    "df.key == df.key[df.ok]",
    "part = df.key[df.ok]; part += df.key; part",
]


@pytest.mark.parametrize("code", NATIVE)
def test_picking_is_native(check, lazy, native, readings, code):
    check(running(code), readings, native=None)
    with native(), warnings.catch_warnings(action="ignore"):
        running(code)(lazy(readings))


@pytest.mark.parametrize("code", OTHERS)
def test_odd_and_bad_input_gives_pandas_answer(check, readings, code):
    check(running(code), readings, native=None)


@pytest.mark.parametrize(
    "code",
    [
        "df.take([0, 2, 4])",
        "df.take([5, 5, 1])",
        "df.iloc[[]]",
        "df.take(range(8))",
        "df.loc[df.index[[1, 3, 5]]]",
        "df.loc[df.index[5] : df.index[7]]",
        "df.drop(df.index[:2])",
        "df.drop(df.index[::2])",
        "df.reindex(df.index[::-3])",
        "df.set_index('s', append=True)",
        "df['part'] = df.n[df.n % 2 == 0]; df",
        "df.x - df.n[df.n % 2 == 0]",
    ],
)
def test_each_kind_of_index(check, indexed, code):
    check(running(code), indexed, native=None)


def test_each_dtype_gets_gaps(check, series):
    frame = pandas.DataFrame({"x": series, "n": range(8)})
    for code in (
        "df.reindex([1, 9])",
        "df['y'] = df.x[df.n > 2]; df",
        "df['y'] = df.x.take([5, 1]); df",
    ):
        check(running(code), frame, native=None)


def test_a_sample_leaves_the_frame_lazy_and_uses_the_generator_once(lazy, readings):
    df, ours, theirs = lazy(readings), np.random.default_rng(5), np.random.default_rng(5)
    assert df.sample(3, random_state=ours).key.tolist() == (
        readings.sample(3, random_state=theirs).key.tolist()
    )
    assert is_lazy(df)
    assert ours.random() == theirs.random()


def test_positions_are_copied_at_the_call(lazy, readings):
    positions = np.array([3, 0])
    picked = lazy(readings).take(positions)
    positions[:] = 1
    assert picked.key.tolist() == [1, 7]


def test_a_loop_of_small_picks_stops_running_plans(lazy, readings):
    df = lazy(readings).assign(double=lambda d: d.key * 2)
    with kote.profile() as profile:
        for _ in range(40):
            assert df.iloc[[5, 2]].double.tolist() == [24, 18]
    assert profile.plans < 20
