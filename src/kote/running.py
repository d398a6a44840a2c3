"""Running a plan whole, with the present settings, so that any open profile counts it."""

import time
from collections.abc import Sequence

from kote import _engine, profiling
from kote._engine import Expr, Plan
from kote.settings import engine_settings


def run(plan: Plan, values: Sequence[Expr]) -> _engine.Result:
    start = time.perf_counter()
    result = _engine.run(plan, values, engine_settings())
    profiling.record_plan(time.perf_counter() - start, result.bytes_read)
    return result


def first_row(plan: Plan, values: Sequence[Expr]) -> list[Expr]:
    """As literals, or nothing if there is no row."""
    start = time.perf_counter()
    row = _engine.first_row(plan, values, engine_settings())
    profiling.record_plan(time.perf_counter() - start, 0)
    return row
