"""Columns end to end, in the dtype that pandas gives them."""

import functools
from collections.abc import Sequence

import numpy as np
import pandas

from kote._engine import Expr, Plan, join_arrays, literal, lookup
from kote.pandas import internals
from kote.pandas.elementwise.gaps import keeps_dtype_in_gaps, widened
from kote.pandas.lowerings.joining.conversion import common_dtype, converted
from kote.pandas.plans import Column, Decline, Rows
from kote.pandas.plans.column import compute
from kote.pandas.plans.dtypes import Dtype, Storage, engine_type, storage_of
from kote.pandas.plans.rows import run_for_array
from kote.settings import options

# A part may be this many times shorter than `min_rows`. Shorter ones would cut up every batch.
_SHORT_SHARE = 8
# Labels and objects nest a level deeper each time, and only a growing plan gets a loop computed.
_MAX_STACKINGS = 8

Pieces = Sequence[Column | None]
"""A column's part in each source, or `None` where the source lacks it."""


def stacked(sources: Sequence[Rows], columns: Sequence[Pieces]) -> tuple[Rows, list[Column]]:
    dtypes = [common_dtype([piece for piece in pieces if piece is not None]) for pieces in columns]
    in_engine = [n for n, dtype in enumerate(dtypes) if storage_of(dtype) is not Storage.CARRIED]
    values = [
        [_values(columns[n][part], dtypes[n], source) for n in in_engine]
        for part, source in enumerate(sources)
    ]
    if _are_long_and_in_memory(sources):
        rows = Rows.in_memory(sum(source.length() for source in sources))
        rows.stackings = 1 + max(source.stackings for source in sources)
        each = zip(in_engine, zip(*values, strict=True), strict=True)
        outputs = {n: _in_place(sources, own, dtypes[n], rows) for n, own in each}
    else:
        plan = Plan.concat([(s.plan, own) for s, own in zip(sources, values, strict=True)])
        rows = Rows(plan)
        outputs = {n: Column(e, dtypes[n]) for n, e in zip(in_engine, plan.columns, strict=True)}
    results = []
    for n, (pieces, dtype) in enumerate(zip(columns, dtypes, strict=True)):
        if n not in outputs:
            results.append(_carried(sources, pieces, dtype, rows))
        else:
            results.append(widened(outputs[n]) if None in pieces else outputs[n])
    return rows, results


def _are_long_and_in_memory(sources: Sequence[Rows]) -> bool:
    if any(source.stackings >= _MAX_STACKINGS for source in sources):
        return False
    return all(s.is_memory and s.length() >= options.min_rows // _SHORT_SHARE for s in sources)


def _in_place(sources: Sequence[Rows], values: Sequence[Expr], dtype: Dtype, rows: Rows) -> Column:
    """The parts as one array, so that later steps move row numbers and not values.

    A part that is not stored is computed when the column is first used.
    """
    arrays = [source.array_behind(value) for source, value in zip(sources, values, strict=True)]

    def resolve() -> Column:
        parts = [
            run_for_array(source.plan, value) if array is None else array
            for array, source, value in zip(arrays, sources, values, strict=True)
        ]
        return Column(lookup(join_arrays(parts), rows.position), dtype)

    return Column.deferred(resolve, dtype)


def _values(piece: Column | None, dtype: Dtype, source: Rows) -> Expr:
    return literal(None, engine_type(dtype)) if piece is None else converted(piece, dtype, source)


def _carried(sources: Sequence[Rows], pieces: Pieces, dtype: Dtype, rows: Rows) -> Column:
    """Values that the engine lacks are gathered into one array when they are first needed."""
    if isinstance(dtype, pandas.SparseDtype) or (None in pieces and not keeps_dtype_in_gaps(dtype)):
        raise Decline(f"no exact rule for joining pieces of {dtype}")
    _ = rows.position
    return Column.deferred(functools.partial(_gathered, sources, pieces, rows), dtype)


def _gathered(sources: Sequence[Rows], pieces: Pieces, rows: Rows) -> Column:
    arrays = [
        None if piece is None else compute(source, [piece])[0]
        for source, piece in zip(sources, pieces, strict=True)
    ]
    nothing = next(array for array in arrays if array is not None)[:0]
    for n, source in enumerate(sources):
        if arrays[n] is None:
            arrays[n] = internals.take_values(nothing, np.full(source.length(), -1), fill=True)
    return Column.from_values(internals.joined_values(*arrays), rows)
