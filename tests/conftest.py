"""Fixtures that hold kote to pandas' exact answer, and check who gave it."""

import contextlib
import warnings

import numpy as np
import pandas
import pytest

import kote
import kote.pandas
from kote.pandas.face.dispatch import adopt
from kote.pandas.face.state import from_plan, plan_of

pytest_plugins = ["tests.servers.fixtures"]


def _plain(value):
    """`value` computed in full, in pandas' own classes."""
    if isinstance(value, pandas.DataFrame | pandas.Series):
        cls = pandas.DataFrame if value.ndim == 2 else pandas.Series
        plain = cls(value)
        plain.attrs = value.attrs
        return plain
    if type(value) in (list, tuple):
        return type(value)(_plain(item) for item in value)
    if type(value) is dict:
        return {key: _plain(item) for key, item in value.items()}
    return value


def _assert_same_index(got, want):
    pandas.testing.assert_index_equal(got, want, exact=True, check_exact=True)
    assert getattr(got, "freq", None) == getattr(want, "freq", None)
    if isinstance(want, pandas.MultiIndex):
        for got_level, want_level in zip(got.levels, want.levels, strict=True):
            pandas.testing.assert_index_equal(got_level, want_level)


def _assert_same(got, want, rtol=0.0):
    """Values, dtypes, index class, names and order agree. `rtol` is for float sums alone."""
    got, want = _plain(got), _plain(want)
    assert type(got) is type(want), f"{got!r} is not a {type(want).__name__}"
    if isinstance(want, pandas.DataFrame):
        _assert_same_index(got.index, want.index)
        _assert_same_index(got.columns, want.columns)
        assert got.attrs == want.attrs
        for position in range(want.shape[1]):
            _assert_same(got.iloc[:, position], want.iloc[:, position], rtol)
    elif isinstance(want, pandas.Series):
        _assert_same_index(got.index, want.index)
        assert got.attrs == want.attrs
        inexact = rtol and want.dtype.kind in "fO"
        tolerance = {"check_exact": False, "rtol": rtol, "atol": rtol} if inexact else {}
        pandas.testing.assert_series_equal(got, want, **{"check_exact": True, **tolerance})
        if want.dtype == object:
            assert [type(item) for item in got] == [type(item) for item in want]
    elif isinstance(want, pandas.Index):
        _assert_same_index(got, want)
    elif isinstance(want, np.ndarray):
        np.testing.assert_array_equal(got, want, strict=True)
    elif isinstance(want, pandas.api.extensions.ExtensionArray):
        pandas.testing.assert_extension_array_equal(got, want, check_exact=True)
    elif type(want) is dict:
        _assert_same(list(got.items()), list(want.items()), rtol)
    elif type(want) in (list, tuple):
        for got_item, want_item in zip(got, want, strict=True):
            _assert_same(got_item, want_item, rtol)
    elif isinstance(want, float | np.floating):
        assert got == pytest.approx(want, rel=rtol, abs=rtol, nan_ok=True)
    else:
        assert got is want or got == want or (got != got and want != want)


def _lazy(obj):
    """A lazy kote object over the memory of a pandas frame or Series."""
    lazy = from_plan(plan_of(adopt(obj)))
    lazy.attrs = obj.attrs
    return lazy


def _outcome(function, arguments):
    """(result, type of the exception from the call itself, categories of warnings)."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result, error = function(*arguments), None
        except Exception as raised:
            result, error = None, raised
        return _plain(result), error, {warning.category for warning in caught}


@contextlib.contextmanager
def _native():
    with kote.profile() as profile:
        yield profile
    assert profile.fallbacks == []


def _check(function, *data, native=True, rtol=0.0):
    """`function(*data)` gives pandas' result, exception and warnings, on computed and lazy inputs.

    With `native`, and no exception, nothing may fall back. With `native=False` something must.
    With `None` either will do.
    """
    want, wanted_error, wanted_warnings = _outcome(function, [item.copy() for item in data])
    for enter in (lambda item: getattr(kote.pandas, type(item).__name__)(item), _lazy):
        arguments = [enter(item.copy()) for item in data]
        for argument, item in zip(arguments, data, strict=True):
            argument.attrs = item.attrs
        with kote.profile() as profile:
            got, error, warned = _outcome(function, arguments)
        if error is not None and type(error) is not type(wanted_error):
            raise error
        assert type(error) is type(wanted_error)
        assert warned == wanted_warnings
        _assert_same(got, want, rtol)
        if native is not None and error is None:
            assert bool(profile.fallbacks) != native, profile
    return profile


@pytest.fixture(autouse=True)
def _engine_for_every_size():
    with kote.options.override(min_rows=0):
        yield


@pytest.fixture(scope="session")
def assert_same():
    return _assert_same


@pytest.fixture(scope="session")
def check():
    return _check


@pytest.fixture(scope="session")
def lazy():
    return _lazy


@pytest.fixture(scope="session")
def native():
    """`with native() as profile:` fails if anything in the block falls back."""
    return _native
