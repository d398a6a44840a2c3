import warnings

import pandas
import pytest

import kote
import kote.pandas as pd


@pytest.fixture
def write(tmp_path):
    def write(content, name="data.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


def _outcome(read, source, keywords):
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            result, error = read(source() if callable(source) else source, **keywords), None
        except Exception as raised:
            result, error = None, (type(raised), str(raised))
    return result, error, {warning.category for warning in caught}


@pytest.fixture(scope="session")
def same_read(assert_same):
    """Both libraries give the same frame, error and warnings. Returns whether kote did it alone.

    `source` is a path, or makes a buffer. `native` says what is expected, if anything.
    """

    def compare(source, *, native=True, call="read_csv", **keywords):
        want, wanted_error, wanted_warnings = _outcome(getattr(pandas, call), source, keywords)
        with kote.profile() as profile:
            got, error, warned = _outcome(getattr(pd, call), source, keywords)
        assert (error, warned) == (wanted_error, wanted_warnings)
        if error is None:
            assert (len(got), list(got.dtypes)) == (len(want), list(want.dtypes))
            assert_same(got, want)
        is_native = error is None and profile.plans > 0 and not profile.fallbacks
        assert native is None or is_native == native, (error, profile)
        return is_native

    return compare
