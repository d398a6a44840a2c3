"""What it means for kote's answer to be pandas' answer."""

import numpy as np
import pandas
from pandas import testing


def assert_same(got, want, slack=None):
    """Values, dtypes, labels, index classes, names and order all agree.

    Floats must be equal too, unless `slack` gives the absolute error that adding in another order
    can cause.
    """
    if isinstance(want, pandas.DataFrame):
        assert isinstance(got, pandas.DataFrame), type(got)
        # What a lazy frame says of itself must agree with what it then computes.
        _assert_same_index(got.columns, want.columns)
        got = pandas.DataFrame(got)
        _assert_same_index(got.columns, want.columns)
        _assert_same_index(got.index, want.index)
        for n in range(want.shape[1]):
            _assert_same_values(got.iloc[:, n], want.iloc[:, n], slack)
    elif isinstance(want, pandas.Series):
        assert isinstance(got, pandas.Series), type(got)
        assert_same(got.name, want.name)
        got = pandas.Series(got)
        _assert_same_index(got.index, want.index)
        _assert_same_values(got, want, slack)
    elif isinstance(want, pandas.Index):
        _assert_same_index(got, want)
    elif isinstance(want, tuple | list):
        assert (type(got), len(got)) == (type(want), len(want)), f"{got!r} != {want!r}"
        for got_item, want_item in zip(got, want, strict=True):
            assert_same(got_item, want_item, slack)
    else:
        _assert_same_scalar(got, want, slack)


def _assert_same_scalar(got, want, slack):
    assert type(got) is type(want), f"{got!r} is not of the type of {want!r}"
    if isinstance(want, float | np.floating):
        _assert_same_floats(np.asarray(got), np.asarray(want), slack)
    else:
        assert got is want or got == want, f"{got!r} != {want!r}"
        assert repr(got) == repr(want)
        assert getattr(got, "unit", None) == getattr(want, "unit", None)


def _assert_same_floats(got, want, slack):
    if slack is None:
        np.testing.assert_array_equal(got, want)
    else:
        np.testing.assert_allclose(got, want, rtol=16 * np.finfo(want.dtype).eps, atol=slack)


def _assert_same_values(got, want, slack):
    assert got.dtype == want.dtype, f"{want.name!r} is {got.dtype!r}, not {want.dtype!r}"
    if want.dtype == object:
        assert_same(got.tolist(), want.tolist(), slack)
    elif want.dtype.kind == "f":
        np.testing.assert_array_equal(got.isna().to_numpy(), want.isna().to_numpy())
        dtype = getattr(want.dtype, "numpy_dtype", want.dtype)
        floats = (side.to_numpy(dtype, na_value=np.nan) for side in (got, want))
        _assert_same_floats(*floats, slack)
    else:
        got, want = got.reset_index(drop=True), want.reset_index(drop=True)
        testing.assert_series_equal(got, want, check_exact=True, check_names=False)


def _assert_same_index(got, want):
    assert type(got) is type(want), f"{got!r} is not of the class of {want!r}"
    assert list(got.names) == list(want.names)
    assert getattr(got, "freq", None) == getattr(want, "freq", None)
    if isinstance(want, pandas.MultiIndex):
        np.testing.assert_array_equal(got.codes, want.codes)
        pairs = zip(got.levels, want.levels, strict=True)
    else:
        pairs = [(got, want)]
    for pair in pairs:
        _assert_same_values(*(pandas.Series(side, dtype=side.dtype) for side in pair), None)
