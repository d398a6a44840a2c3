"""Objects in memory that are all strings, or all dates, do not keep a script in pandas."""

import datetime

import numpy as np
import pandas
import pytest

DAYS = [datetime.date(2024, 2, 29), datetime.date(1, 1, 1), datetime.date(9999, 12, 31)]


def table(values):
    objects = pandas.Series(values, dtype=object)
    return pandas.DataFrame({"key": objects, "n": np.arange(len(values))})


QUESTIONS = [
    lambda df, one: df[df.key == one],
    lambda df, one: df[df.n > 0].sort_values("key", kind="stable"),
    lambda df, one: df.groupby("key").n.sum(),
    lambda df, one: df.drop_duplicates("key"),
    lambda df, one: (df.key.isna(), df.key.nunique(), df.key.isin([one])),
]


@pytest.mark.parametrize("question", QUESTIONS)
@pytest.mark.parametrize(
    "values", [["b", "é" * 20, np.nan, "b", ""], [*DAYS, pandas.NaT, DAYS[0]], DAYS], ids=len
)
def test_uniform_objects_are_native(check, values, question):
    check(lambda df: (question(df, values[0]), df), table(values))


@pytest.mark.parametrize("question", QUESTIONS)
@pytest.mark.parametrize(
    "other", [None, 1, pandas.NA, np.str_("c"), "\ud800", DAYS[0], datetime.datetime(2024, 1, 1)]
)
def test_other_objects_stay_what_they_are(check, other, question):
    for one in ("b", DAYS[1]):
        check(lambda df, one=one: (question(df, one), df), table([one, other, one]), native=None)


@pytest.mark.parametrize("values", [["b", "a", np.nan], DAYS])
def test_gaps_from_a_join(check, values):
    def ask(df):
        joined = df[["n"]].assign(n=df.n + 1).merge(df, on="n", how="left")
        return joined[joined.key != values[1]], joined.sort_values("n"), df.key == values[0]

    check(ask, table(values), native=None)
