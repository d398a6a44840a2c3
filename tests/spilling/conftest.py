import contextlib

import pytest

from kote import _engine
from tests.property.engines import engine

# With morsels this small, thousands of rows make several levels of partitions and of merges.
TUNINGS = {
    "one thread": {"threads": 1, "morsel_rows": 16, "batch_rows": 7},
    "many threads": {"threads": 5, "morsel_rows": 64, "batch_rows": 50},
}


@pytest.fixture(params=TUNINGS)
def spilling(request):
    """A block in which the engine has no memory to speak of, and must be seen to spill."""

    @contextlib.contextmanager
    def block():
        before = _engine.bytes_spilled()
        with engine(memory_limit=1, **TUNINGS[request.param]):
            yield
        assert _engine.bytes_spilled() > before

    return block
