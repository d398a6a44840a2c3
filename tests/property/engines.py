"""Engine settings. None of them may change an answer."""

import contextlib

from hypothesis import strategies as st

import kote
from kote import _engine
from kote.settings import tuned


@st.composite
def engines(draw):
    """Keyword arguments for `engine`."""
    switches = _engine.switches()
    morsel_rows, batch_rows = draw(
        st.sampled_from([(8, 4), (None, None), (1, 1), (7, 3), (64, 64), (200, 33)])
    )
    nothing = st.just([])
    some = st.lists(st.sampled_from(switches), max_size=3, unique=True)
    return {
        "threads": draw(st.sampled_from([1, 2, 8])),
        "morsel_rows": morsel_rows,
        "batch_rows": batch_rows,
        "cpu_level": draw(st.sampled_from(_engine.cpu_levels())),
        "disabled": draw(draw(st.sampled_from([nothing, nothing, st.just(switches), some]))),
    }


@st.composite
def spilling_engines(draw):
    """The same with no memory. Operators always have room for a morsel, so morsels are tiny."""
    morsel_rows, batch_rows = draw(st.sampled_from([(1, 1), (2, 5), (4, 3)]))
    tiny = {"morsel_rows": morsel_rows, "batch_rows": batch_rows, "memory_limit": 1}
    return draw(engines()) | tiny


@contextlib.contextmanager
def engine(threads=2, memory_limit=None, **tuning):
    limit = memory_limit or kote.options.memory_limit
    with kote.options.override(min_rows=0, threads=threads, memory_limit=limit), tuned(**tuning):
        yield
