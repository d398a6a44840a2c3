import dataclasses
import os
import pathlib
import tempfile

import pytest

from kote.store.limits import limits

_SHARED = "/dev/shm"


@pytest.fixture
def path():
    """In a file system in memory if there is one, since these tests sync thousands of times."""
    with tempfile.TemporaryDirectory(dir=_SHARED if os.access(_SHARED, os.W_OK) else None) as top:
        yield pathlib.Path(top, "db")


@pytest.fixture
def set_limits(monkeypatch):
    def set_all(**values):
        assert values.keys() <= {field.name for field in dataclasses.fields(limits)}
        for name, value in values.items():
            monkeypatch.setattr(limits, name, value)

    return set_all


@pytest.fixture
def tiny(set_limits):
    """A few rows reach every kind of compaction."""
    set_limits(fresh_rows=8, segment_rows=64, zone_rows=16, spare_edits=3)
