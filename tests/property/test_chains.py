"""kote gives pandas' answer to any chain of calls on any frame."""

import math
import os
import warnings

import pandas
import pytest
from hypothesis import HealthCheck, Phase, given, note, reject, seed, settings
from hypothesis import strategies as st

import kote
import kote.pandas

from . import sources
from .columns import NAMES
from .comparison import assert_same
from .engines import engine, engines, spilling_engines
from .frames import frame_of, frames
from .steps import KINDS

EXAMPLES = int(os.environ.get("KOTE_TEST_EXAMPLES", "800"))
SEED = int(os.environ.get("KOTE_TEST_SEED", "0"))
MOST_STEPS = 6


class Session:
    """The variables of a script that runs on one library."""

    def __init__(self, library, shared, source):
        self.names = shared | {"pd": library, "seen": []}
        self.earlier = []
        exec(source.load, self.names)

    @property
    def value(self):
        return self.names["x"]

    def run(self, code):
        """Return the exception that `code` raises, if it does."""
        self.earlier.append(self.value)
        try:
            exec(code, self.names)
        except Exception as error:
            return error
        return None


def replay(shared, source, chain):
    """Run the chain on kote, computing nothing early. Each step must end as it did in pandas."""
    session = Session(kote.pandas, shared, source)
    for step, expected in chain:
        with kote.profile() as profile:
            error = session.run(step.code)
        if error is not None and expected is None:
            raise error
        assert type(error) is type(expected), f"{step.code} gave {error!r}, not {expected!r}"
        if step.native and expected is None:
            assert not profile.fallbacks, f"{step.code} fell back: {profile.fallbacks}"
    return session


def rounds_alike(shared, source, chain, want):
    """Whether a float sum has pandas' very bits, so that later steps can be compared exactly."""
    try:
        assert_same(replay(shared, source, chain).value, want)
    except AssertionError:
        return False
    return True


def fails_by_layout(reference, code, error):
    """Whether columns fail in different ways, so that pandas' error is that of its first block."""
    frame = reference.value
    if not isinstance(frame, pandas.DataFrame) or len(frame._mgr.blocks) < 2:
        return False
    blocks = frame.copy()._mgr.blocks[::-1]
    manager = type(frame._mgr)(blocks, frame.axes[::-1])
    other = pandas.DataFrame._from_mgr(manager, manager.axes)
    try:
        exec(code, reference.names | {"x": other, "seen": []})
    except Exception as other_error:
        return type(other_error) is not type(error)
    return False


def draw_chain(draw, shared, source, reference):
    """Run random steps on pandas. Return them with their exceptions, and the answer's slack."""
    chain = []
    for _ in range(draw(st.integers(1, MOST_STEPS))):
        kinds = KINDS.get(type(reference.value))
        if kinds is None:
            break
        step = draw(st.sampled_from(kinds))(draw, reference.value)
        if step.slack == math.inf:
            continue
        note(step.code)
        error = reference.run(step.reference or step.code)
        if error is not None and fails_by_layout(reference, step.reference or step.code, error):
            reject()
        chain.append((step, error))
        rounds = step.slack is not None and error is None
        if rounds and not rounds_alike(shared, source, chain, reference.value):
            return chain, step.slack
    return chain, None


def examples(count):
    unchecked = {"database": None, "deadline": None, "suppress_health_check": list(HealthCheck)}
    phases = [Phase.generate, Phase.shrink]
    return settings(max_examples=count, phases=phases, report_multiple_bugs=False, **unchecked)


@pytest.mark.parametrize("origin", ["memory", "parquet"])
@seed(SEED)
@examples(EXAMPLES)
@given(data=st.data())
def test_chain_matches_pandas(origin, tmp_path, data):
    check_chain(data, origin, engines(), tmp_path)


@pytest.mark.parametrize("origin", ["memory", "parquet"])
def test_chain_matches_pandas_when_every_operator_spills(origin, tmp_path):
    @seed(SEED)
    @examples(EXAMPLES // 3)
    @given(data=st.data())
    def check(data):
        check_chain(data, origin, spilling_engines(), tmp_path)

    before = kote._engine.bytes_spilled()
    check()
    assert kote._engine.bytes_spilled() > before


def check_chain(data, origin, tunings, tmp_path):
    def draw(strategy):
        # Unlike `data.draw`, this leaves the report to the script's own lines.
        return data.conjecture_data.draw(strategy)

    frame, source, tuning = draw(frames()), draw(getattr(sources, origin)), draw(tunings)
    note(f"# engine(**{tuning})\nframe = {frame}\n{source.prepare}\n{source.load}")
    shared = NAMES | {
        "frame_of": frame_of,
        "laid_out": sources.laid_out,
        "write_parquet": sources.write_parquet,
        "path": tmp_path / "frame.parquet",
    }
    with warnings.catch_warnings(action="ignore"), engine(**tuning):
        try:
            exec(f"frame = {frame}\n{source.prepare}", shared)
            reference = Session(pandas, shared, source)
        except (ValueError, TypeError, NotImplementedError):
            reject()  # Not every frame can be built, written and read back.
        chain, slack = draw_chain(draw, shared, source, reference)

        with kote.profile() as profile:
            session = replay(shared, source, chain)
            assert_same(session.value, reference.value, slack)
        assert_same(session.names["seen"], reference.names["seen"])
        if chain:
            last, error = chain[-1]
            if last.native and last.runs and error is None and reference.earlier[-1].size > 1:
                assert profile.plans, f"{last.code} ran no plan"
            # Later steps and cached results must have left earlier values as they were.
            position = draw(st.integers(0, len(chain) - 1))
            note(f"# then the value before step {position}")
            # After steps that work in place, the earlier value is the answer itself.
            is_answer = reference.earlier[position] is reference.value
            wanted = reference.earlier[position]
            assert_same(session.earlier[position], wanted, slack if is_answer else None)
