"""Aggregates of all rows, as Python's numbers."""

from collections.abc import Sequence
from typing import Any, TypeAlias

from kote._engine import Expr, Plan
from kote.pandas.plans.rows import run_plan

Aggregate: TypeAlias = tuple[str, Sequence[Expr], float]
"""One of the engine's aggregates: its name, its arguments and its parameter."""


def totals_of(plan: Plan, aggregates: Sequence[Aggregate]) -> list[Any]:
    """A number for each aggregate, from one run."""
    totals = plan.aggregate((), aggregates)
    result = run_plan(totals, totals.columns)
    return [result.take_numpy(n)[0].item() for n in range(len(aggregates))]
