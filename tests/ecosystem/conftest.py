"""One frame, as pandas computes it and as kote leaves it lazy."""

import numpy as np
import pandas
import pytest

import kote.pandas
from kote.pandas.face.state import is_lazy


def _sales(pd):
    random, rows = np.random.default_rng(0), 120
    df = pd.DataFrame(
        {
            "shop": random.choice(["north", "south", "east"], rows),
            "size": pd.Categorical(random.choice(["S", "L"], rows)),
            "day": pd.date_range("2024-01-01", periods=rows),
            "units": random.integers(0, 9, rows),
            # Quarters add up exactly, in any order.
            "price": np.where(random.random(rows) < 0.1, np.nan, random.integers(4, 80, rows) / 4),
        }
    )
    df = df[df.units > 0]
    return df.assign(total=df.units * df.price.fillna(1), is_bulk=df.units > 4)


@pytest.fixture
def both():
    """`both(function)` gives its result on kote's lazy frame, and then on pandas' own."""

    def run(function):
        lazy = _sales(kote.pandas)
        assert is_lazy(lazy)
        return function(lazy), function(_sales(pandas))

    return run
