"""Finding duplicate rows among many columns, when most rows have none.

Grouping by every column would hold a copy of the whole frame. A fingerprint of each row shows the
few that may be duplicates, and only those are compared.
"""

import weakref
from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from kote._engine import Expr, Plan, Table, call, is_in, literal
from kote.pandas.elementwise.logic import folded
from kote.pandas.plans import Column, Rows
from kote.pandas.plans.dtypes import INT64, engine_array
from kote.pandas.plans.remembered import remembered
from kote.pandas.plans.rows import run_plan
from kote.pandas.plans.totals import totals_of

_Flags: TypeAlias = NDArray[np.bool_] | None

_MANY_COLUMNS = 3
_GLANCE_ROWS = 16_384
_SPREADING_FACTOR = 0x2545F4914F6CDD1D


def rare_duplicates(
    rows: Rows, columns: Sequence[Column], keep: object, kept: Callable[[Plan], Plan]
) -> _Flags:
    """Whether each row is a duplicate; or None if the columns are few, or many leading rows are.

    `kept` gives the positions of the rows that are no duplicates, among some of `rows`.
    """
    if len(columns) < _MANY_COLUMNS:
        return None
    question = (keep, *map(weakref.ref, columns))
    (latest,) = remembered(rows, "duplicates", columns[:1], lambda _: [dict[object, _Flags]()])
    if (flags := latest.get(question)) is None and question not in latest:
        flags = _flags(rows, columns, kept)
        latest.clear()
        latest[question] = flags
    return None if flags is None else flags.copy()


def _flags(rows: Rows, columns: Sequence[Column], kept: Callable[[Plan], Plan]) -> _Flags:
    fingerprint = _fingerprint([column.expr for column in columns])
    wanted = [("count_rows", (), 0.0), ("count_distinct", (fingerprint,), 0.0)]
    count, distinct = totals_of(rows.plan.limit(_GLANCE_ROWS), wanted)
    if 4 * distinct <= 3 * count:
        return None
    flags = _repeated(rows.run([fingerprint]).take_numpy(0)[0])
    if flags.any():
        is_suspect = Column.from_values(flags.copy(), rows).expr
        positions = kept(rows.plan.filter(is_suspect))
        flags[run_plan(positions, positions.columns).take_numpy(0)[0]] = False
    return flags


def _fingerprint(values: Sequence[Expr]) -> Expr:
    """Each column has an odd factor of its own, so that rows differ if two values swap places."""
    factors = (pow(_SPREADING_FACTOR, n + 1, 2**63) for n in range(len(values)))
    terms = [
        call("mul", call("fingerprint", value), literal(factor, INT64))
        for value, factor in zip(values, factors, strict=True)
    ]
    return folded("add", terms)


def _repeated(words: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Which words occur more than once. Sorting them takes a third of the time of hashing them."""
    in_order = np.sort(words)
    shared = in_order[1:][in_order[1:] == in_order[:-1]]
    rows = Rows.scan(Table.of_length(len(words)))
    word = Column.from_values(words, rows).expr
    flags: NDArray[np.bool_] = rows.run([is_in(word, engine_array(shared)[0])]).take_numpy(0)[0]
    return flags
