import warnings

import pandas
import pytest

import kote
import kote.pandas


@pytest.fixture
def same_reading(assert_same):
    """`read(pd)` gives pandas' frame or its type of error. If `native`, nothing falls back."""

    def compare(read, native=True):
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            try:
                want = read(pandas)
            except Exception as error:
                assert not native, f"pandas raised {error!r}"
                with pytest.raises(type(error)):
                    read(kote.pandas)
                return
            with kote.profile() as profile:
                assert_same(read(kote.pandas), want)
        assert bool(profile.fallbacks) != native, profile

    return compare


@pytest.fixture
def in_the_server():
    """Every result stays in PostgreSQL until it is needed."""
    with kote.options.override(database_read_limit=1):
        yield
