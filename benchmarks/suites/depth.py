"""Chains of 1 to 32 steps that reprice taxi rides and drop outliers, and then a mean.

Every step reads the fare as the steps before left it, and changes it or drops rows. So an
optimizer cannot skip a step, or move a filter ahead of the arithmetic.
"""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.suite import Question, Shape, Suite, Tables
from benchmarks.suites.rides import rides_of

DEPTHS = (1, 2, 4, 8, 16, 32)


class Step(NamedTuple):
    """`polars` takes the lazy frame and `polars.col`. `sql` has `{}` for the step before."""

    pandas: Callable[[Any], Any]
    polars: Callable[[Any, Any], Any]
    sql: str


# In SQL, an exponent makes a number a double rather than a decimal.
def _surcharge(turn: int) -> Step:
    rate = (10 + turn) / 1000
    return Step(
        lambda rides: rides.assign(fare=rides["fare"] * 1.02 + rides["minutes"] * rate),
        lambda rides, col: rides.with_columns(fare=col.fare * 1.02 + col.minutes * rate),
        f"select * replace (fare * 1.02e0 + minutes * {rate}e0 as fare) from {{}}",
    )


def _drop_dear(turn: int) -> Step:
    most = 70 - 4 * turn
    return Step(
        lambda rides: rides[rides["fare"] / rides["seats"] < most],
        lambda rides, col: rides.filter(col.fare / col.seats < most),
        f"select * from {{}} where fare / seats < {most}",
    )


def _discount(turn: int) -> Step:
    off = (15 + turn) / 100
    return Step(
        lambda rides: rides.assign(fare=(rides["fare"] - rides["seats"] * off).clip(lower=3.0)),
        lambda rides, col: rides.with_columns(fare=(col.fare - col.seats * off).clip(3.0)),
        f"select * replace (greatest(fare - seats * {off}e0, 3e0) as fare) from {{}}",
    )


def _drop_cheap(turn: int) -> Step:
    least = (45 + 2 * turn) / 100
    return Step(
        lambda rides: rides[rides["fare"] > rides["minutes"] * least],
        lambda rides, col: rides.filter(col.fare > col.minutes * least),
        f"select * from {{}} where fare > minutes * {least}e0",
    )


_KINDS = (_surcharge, _drop_dear, _discount, _drop_cheap)
STEPS = [_KINDS[number % len(_KINDS)](number // len(_KINDS)) for number in range(max(DEPTHS))]


def _in_pandas(steps: list[Step], table: Tables, _: Any) -> Any:
    rides = table("rides")
    for step in steps:
        rides = step.pandas(rides)
    return rides["fare"].mean()


def _in_polars(steps: list[Step], table: Tables) -> Any:
    from polars import col

    rides = table("rides")
    for step in steps:
        rides = step.polars(rides, col)
    return rides.select(col.fare.mean())


def _in_sql(steps: list[Step]) -> str:
    names = ["rides", *(f"step{number}" for number in range(len(steps)))]
    parts = (f"{names[n + 1]} as ({step.sql.format(names[n])})" for n, step in enumerate(steps))
    return f"with {', '.join(parts)} select avg(fare) as mean from {names[-1]}"


def question_of(steps: list[Step]) -> Question:
    return Question(
        f"depth_{len(steps)}",
        functools.partial(_in_pandas, steps),
        _in_sql(steps),
        polars=functools.partial(_in_polars, steps),
    )


def _write(folder: Path, rows: int) -> None:
    rides_of(rows).to_parquet(folder / "rides.parquet")


SUITE = Suite(
    rows=5_000_000,
    compares_threads=False,
    shapes=[Shape("parquet", "As `DataFrame.to_parquet` writes it.", _write)],
    questions=[question_of(STEPS[:depth]) for depth in DEPTHS],
)
