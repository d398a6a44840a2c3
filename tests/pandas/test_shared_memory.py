"""Writes that pass by copy-on-write reach what they reach in pandas, and no earlier result."""

import numpy as np
import pandas
import pytest

import kote.pandas as pd
from kote.pandas.plans.stored import secured_index


@pytest.fixture
def frame():
    return pandas.DataFrame(
        {
            "number": [5, 2, 7, 1],
            "nullable": pandas.array([1, 2, 3, 4]),
            "text": list("abcd"),
            "python_text": pandas.array(list("abcd"), "string[python]"),
            "interval": pandas.interval_range(0, 4),
        }
    )


HAND_OUTS = {
    "text array": lambda df: df["text"].array,
    "text values": lambda df: df.text.values,
    "interval array": lambda df: df["interval"].array,
    "nullable to_numpy": lambda df: df["nullable"].to_numpy(),
    "nullable asarray": lambda df: np.asarray(df["nullable"]),
    "python text to_numpy": lambda df: df["python_text"].to_numpy(),
    "loc": lambda df: df.loc[:, "number"].array,
    "iloc": lambda df: df.iloc[:, 0].array,
}


@pytest.mark.parametrize("hand_out", HAND_OUTS)
def test_a_write_reaches_the_frame_alone(check, frame, hand_out):
    def write(df):
        df = df[df.number > 1]
        before = df[df.number > 2]
        array = HAND_OUTS[hand_out](df)
        between = df[df.number > 2]
        array[0] = array[1]
        return before, between, df

    check(write, frame)


@pytest.mark.parametrize("name", ["number", "nullable"])
def test_array_without_a_copy(frame, name):
    series = pd.Series(frame.pop(name).copy())
    doubled, wanted = series * 2, [2 * value for value in series.tolist()]
    pd.array(series, copy=False)[0] = 99
    assert (doubled.tolist(), series[0]) == (wanted, 99)


@pytest.mark.parametrize("name", ["number", "nullable"])
def test_a_plain_operand_is_not_deferred(frame, name):
    ones = pd.Series([1, 1, 1, 1])
    wanted = (frame[name] + 1).tolist()
    results = [ones + frame[name]]
    frame[name].array[0] = 99
    frame[name].array[0] = wanted[0] - 1
    results.append(frame[name] + ones)
    frame[name].array[0] = 99
    assert [result.tolist() for result in results] == [wanted, wanted]


@pytest.mark.parametrize("dtype", ["int64", "float64", "datetime64[s]"])
def test_labels_over_the_users_array_are_not_deferred(check, frame, dtype):
    def write(df):
        labels = np.array([3, 1, 4, 9]).astype(dtype)
        df.index = labels
        results = df[df.number > 1], df.sort_values("number")
        labels[0] = labels[3]
        return results

    check(write, frame)


@pytest.mark.parametrize("name", ["number", "nullable", "text"])
def test_labels_that_only_pandas_holds_are_not_copied(frame, name):
    index = frame.set_index(name).index.view()
    assert secured_index(index) is index
