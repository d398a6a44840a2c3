"""Results that depend on which columns pandas holds in one block."""

import pandas
import pytest

import kote.pandas as pd

COLUMNS = {"a": [4, 5, 6, 7], "b": [1, 0, 2, 3], "c": [9, 8, 7, 6]}


def looked_at(df):
    df.to_numpy()
    return df


def divided_in_place(df):
    df //= df
    return df


STEPS = {
    "as read": lambda df: df,
    "filtered": lambda df: df[df.a < 7],
    "sorted": lambda df: df.sort_values("c"),
    "selected": lambda df: df[df.a < 7][["a", "b"]],
    "doubled": lambda df: df * 2,
    "looked at": lambda df: looked_at(df[df.a < 7]),
    "looked at and filtered": lambda df: looked_at(df * 2).loc[lambda d: d.a < 13],
    "with a new column": lambda df: df.assign(d=df.a + 1),
    "with a new divisor": lambda df: df.assign(b=df.b * 2),
}
DIVISIONS = {
    "floordiv": lambda df: df // df,
    "mod": lambda df: df.mod(other=df),
    "reflected": lambda df: 7 // df,
    "in place": divided_in_place,
}


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize("division", DIVISIONS)
def test_a_zero_divisor_widens_its_whole_block(tmp_path, assert_same, step, division):
    pandas.DataFrame(COLUMNS).to_parquet(tmp_path / "file")
    for make in (lambda m: m.DataFrame(COLUMNS), lambda m: m.read_parquet(tmp_path / "file")):
        got, want = (DIVISIONS[division](STEPS[step](make(module))) for module in (pd, pandas))
        assert_same(got, want)
