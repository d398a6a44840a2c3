import duckdb
import pytest

import kote


@pytest.fixture
def con():
    with kote.connect() as connection:
        yield connection


@pytest.fixture(scope="session")
def _reference():
    config = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    with duckdb.connect(config=config | {"threads": 1}) as connection:
        yield connection


@pytest.fixture
def duck(_reference):
    """A connection to DuckDB, whose changes are undone after the test."""
    with _reference.cursor() as cursor:
        cursor.execute("set timezone = 'UTC'; begin")
        yield cursor
