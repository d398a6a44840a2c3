import pandas
import pytest

import kote
import kote.pandas as pd


@pytest.fixture
def path(tmp_path):
    return tmp_path / "data.parquet"


@pytest.fixture
def same_read(assert_same):
    """Read with both libraries, apply `then`, and compare. kote declines exactly if `declines`."""

    def compare(source, then=lambda frame: frame, *, declines=False, **arguments):
        expected = then(pandas.read_parquet(source, **arguments))
        with kote.profile() as profile:
            lazy = then(pd.read_parquet(source, **arguments))
            # What is promised before the rows are computed must hold too.
            assert (len(lazy), list(lazy.dtypes)) == (len(expected), list(expected.dtypes))
            pandas.DataFrame(lazy)
        calls = [fallback.call for fallback in profile.fallbacks]
        assert calls == (["read_parquet"] if declines else []), profile
        assert_same(lazy, expected)
        return profile

    return compare
