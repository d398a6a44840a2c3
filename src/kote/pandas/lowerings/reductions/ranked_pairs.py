"""Spearman's correlation: Pearson's, of the ranks among the rows that have both values."""

import math
from collections.abc import Sequence

from kote._engine import Expr, Plan, call, cast
from kote.pandas.lowerings.reductions.columns import check_number
from kote.pandas.lowerings.reductions.request import Request
from kote.pandas.plans import Column, Decline, Rows
from kote.pandas.plans.dtypes import FLOAT64
from kote.pandas.plans.totals import totals_of


def rank_correlations(rows: Rows, columns: Sequence[Column]) -> dict[tuple[int, int], float]:
    """For each pair of positions, in both orders."""
    for column in columns:
        check_number(column, Request("corr"))
    values = [cast(column.expr, FLOAT64) for column in columns]
    wanted = [a for v in values for a in (("count", (v,), 0.0), ("max", (call("abs", v),), 0.0))]
    length, *totals = totals_of(rows.plan, [("count_rows", (), 0.0), *wanted])
    if length < 2 or not all(map(math.isfinite, totals)):
        raise Decline("there are too few values, or infinite ones")
    whole = [n for n, count in enumerate(totals[::2]) if count == length]
    found = _among(rows.plan, {n: values[n] for n in whole}) if whole else {}
    for i, x in enumerate(values):
        for j, y in enumerate(values[: i + 1]):
            if (i, j) not in found:
                lacks = call("or", call("is_missing", x), call("is_missing", y))
                found[i, j] = _among(rows.plan.filter(call("not", lacks)), {i: x, j: y})[i, j]
    return found | {(j, i): number for (i, j), number in found.items()}


def _among(plan: Plan, values: dict[int, Expr]) -> dict[tuple[int, int], float]:
    plan, ranked = plan.window((), [("rank_average", (value,), 0) for value in values.values()])
    ranks = {n: cast(rank, FLOAT64) for n, rank in zip(values, ranked, strict=True)}
    pairs = [(i, j) for i in values for j in values if j <= i]
    totals = totals_of(plan, [("corr", (ranks[i], ranks[j]), 0) for i, j in pairs])
    return dict(zip(pairs, totals, strict=True))
