"""Files that claim absurd sizes are refused by both faces, with little memory."""

import contextlib
import re
import sys
from pathlib import Path

import pandas
import pytest

import kote
import kote.pandas as pd
from kote import _engine
from kote.errors import InvalidInputException, IOException

_PANDAS_ERRORS = (_engine.SourceError, pandas.errors.ParserError)
_SQL_ERRORS = (IOException, InvalidInputException)
_MEMORY_ALLOWED = 200 << 20


def _status(name):
    return int(re.search(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) << 10


@contextlib.contextmanager
def _little_memory():
    if sys.platform != "linux":
        yield
        return
    Path("/proc/self/clear_refs").write_text("5")  # Forgets the peak so far.
    before = _status("VmRSS")
    yield
    assert _status("VmHWM") - before < _MEMORY_ALLOWED


def _through_pandas(path, reader):
    return pandas.DataFrame(getattr(pd, reader)(str(path)))


def _through_sql(path, reader):
    function = {"read_feather": "read_arrow"}.get(reader, reader)
    return kote.connect().sql(f"select * from {function}('{path}')").df()


@pytest.fixture(params=["pandas", "sql"])
def read(request):
    """`read(path, "read_csv")` gives all of a file through one face."""
    return _through_pandas if request.param == "pandas" else _through_sql


@pytest.fixture
def refused(read):
    """The error is kote's own, and names the file and the cause."""

    def check(path, reader, cause):
        errors = _PANDAS_ERRORS if read is _through_pandas else _SQL_ERRORS
        with _little_memory(), pytest.raises(errors, match=cause) as raised:
            read(path, reader)
        assert Path(str(path).partition(" :: ")[0]).name in str(raised.value)

    return check
