"""`ewm`, `interpolate` and moving averages, which give pandas' own bits."""

import itertools

import numpy as np
import pandas
import pytest


def _frame():
    random = np.random.default_rng(3)
    values = random.normal(5, 3, 60)
    gapped = np.where(random.random(60) < 0.45, np.nan, values)
    gapped[[0, 1, -1]] = np.nan
    edges = [1, np.nan, np.inf, np.nan, np.inf, np.nan, -np.inf, np.nan, np.nan, 2] * 6
    columns = {"f": values, "gaps": gapped, "edges": edges, "same": 0.1, "none": np.nan}
    return pandas.DataFrame({**columns, "n": random.integers(-9, 9, 60)}, random.permutation(60))


FRAME = _frame()


@pytest.mark.parametrize("rate", ["span=5", "com=0.5", "halflife=3", "alpha=0.1", "alpha=1"])
def test_decaying_statistics(check_code, rate):
    for adjust, skips in itertools.product([False, True], repeat=2):
        window = f"w = x.ewm({rate}, adjust={adjust}, ignore_na={skips}, min_periods={skips * 3})"
        check_code(f"{window}; w.mean(), w.var(), w.std()", FRAME)


def test_weights_that_halve(check_code):
    check_code("x.f.ewm(span=3, adjust=False).mean(), x.gaps.ewm(alpha=0.5).mean()", FRAME)
    check_code("x.gaps.ewm(span=3, adjust=False).mean()", FRAME, native=None)


@pytest.mark.parametrize("direction", [None, "forward", "backward", "both"])
def test_interpolation(check_code, direction):
    for limit, area in itertools.product([None, 1, 2], [None, "inside"]):
        options = f"limit={limit}, limit_direction={direction!r}, limit_area={area!r}"
        check_code(f"x.interpolate({options}), x.gaps.interpolate('linear', {options})", FRAME)


@pytest.mark.parametrize(
    "code",
    [
        "x.f.ewm().mean()",
        "x.f.ewm(span=0.5).mean()",
        "x.f.ewm(alpha=2).mean()",
        "x.f.ewm(span=2, com=1).mean()",
        "x.ewm(span=4).f.mean(), x.f.ewm(span=4).sum(), x.f.ewm(span=4).var(bias=True)",
        "x.assign(t='a').ewm(span=4).mean()",
        "x[:0].ewm(span=4).mean(), x[:0].interpolate()",
        "x.astype('float32').ewm(span=4).mean(), x.gaps.astype('Float64').ewm(span=4).mean()",
        "w = x.ewm(span=4); x['f'] = 1.0; w.mean()",
        "x.gaps.interpolate(limit=0)",
        "x.gaps.interpolate('index'), x.gaps.interpolate(limit_area='outside')",
        "x.assign(t='a').interpolate()",
        "x.interpolate(inplace=True), x",
    ],
)
def test_other_forms_agree(check_code, code):
    check_code(code, FRAME, native=None)


@pytest.mark.parametrize(
    "window",
    [
        "rolling(4)",
        "rolling(7, 1, center=True)",
        "rolling(1)",
        "rolling(3, 0, closed='left')",
        "expanding()",
        "rolling('5h')",
        "rolling('2h', closed='neither')",
    ],
)
def test_moving_averages_have_pandas_bits_so_that_ties_fall_alike(check_code, window):
    random = np.random.default_rng(9)
    prices = random.choice([0.1, 0.1, 0.7, -0.3, 1e9 / 3, np.nan, 0.0, 19.99], 3000)
    hours = pandas.to_datetime(random.integers(0, 3, 3000).cumsum(), unit="h")
    frame = pandas.DataFrame({"k": random.integers(0, 5, 3000), "price": prices}, hours)
    for values in "x.price", "x.groupby('k').price":
        check_code(f"w = {values}.{window}; w.mean(), w.sum()", frame)
