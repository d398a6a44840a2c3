"""`corr` and `cov` of many columns, as products of matrices over blocks of rows.

An aggregate for each pair reads every column once for each of the others. Sums of products lose
digits if the values lie far from the origin, so that is taken from among them, and checked.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kote._engine import Reservation, cast, multiply_rows
from kote.pandas.lowerings.reductions.columns import check_number
from kote.pandas.lowerings.reductions.request import Request
from kote.pandas.plans import Column, Rows
from kote.pandas.plans.dtypes import FLOAT64
from kote.sinks.streaming import most_rows_in_piece, pieces

_LEAST_COLUMNS = 8
_BYTES_PER_PAIR = 80
_PIECE_ROWS = 2**17
# A block stays in the processor's cache between the passes over it.
_BLOCK_VALUES, _LEAST_BLOCK_ROWS = 2**16, 512
# How much larger a sum of squares may be than the one around the mean: this loses six bits.
_MOST_EXCESS = 64
_LEAST_SQUARES, _MOST_SQUARES = 1e-140, 1e140


class _Totals:
    """Entry `[i, j]` adds up column `i`, over the rows that also have a value in column `j`."""

    def __init__(self, origin: NDArray[np.float64]) -> None:
        self._origin = origin[:, None]
        shape = (len(origin), len(origin))
        self.counts, self.sums, self.squares, self.products = (np.zeros(shape) for _ in range(4))

    def add(self, block: NDArray[np.float64]) -> None:
        """`block` has a row for each column, and is overwritten."""
        block -= self._origin
        sums = block.sum(axis=1)
        gapped = np.flatnonzero(np.isnan(sums))
        gaps = np.isnan(block[gapped])
        block[gapped] = np.where(gaps, 0, block[gapped])
        sums[gapped] = block[gapped].sum(axis=1)
        products = _multiplied(block, block)
        self.products += products
        whole = np.ones(len(block), dtype=bool)
        whole[gapped] = False
        counts = np.full(len(block), float(block.shape[1]))
        counts[gapped] -= gaps.sum(axis=1)
        self.counts[:, whole] += counts[:, None]
        self.sums[:, whole] += sums[:, None]
        self.squares[:, whole] += products.diagonal()[:, None]
        if len(gapped):
            present = (~gaps).astype(np.float64)
            self.counts[np.ix_(whole, gapped)] += counts[gapped]
            self.counts[np.ix_(gapped, gapped)] += _multiplied(present, present)
            self.sums[:, gapped] += _multiplied(block, present)
            self.squares[:, gapped] += _multiplied(np.square(block), present)


def _multiplied(left: NDArray[np.float64], right: NDArray[np.float64]) -> NDArray[np.float64]:
    """Not by NumPy, whose BLAS starts threads that spin whenever the cores are busy."""
    products = np.empty((len(left), len(right)))
    multiply_rows(left, right, products)
    return products


def matrix(function: str, rows: Rows, columns: Sequence[Column]) -> NDArray[np.float64] | None:
    """With default options. None if the columns are few or too many, or it could be inexact."""
    room = Reservation.try_take(_BYTES_PER_PAIR * len(columns) ** 2)
    if len(columns) < _LEAST_COLUMNS or room is None:
        return None
    for column in columns:
        check_number(column, Request(function))
    with np.errstate(all="ignore"):
        totals = _totals(rows, columns)
        if totals is None or totals.counts.max() < 2:
            return None
        counts, sums, squares = totals.counts, totals.sums, totals.squares
        spreads = squares - sums * sums / counts
        is_in_range = (squares > _LEAST_SQUARES) & (squares < _MOST_SQUARES)
        is_constant = (squares == 0) & (sums == 0)
        is_exact = is_constant | (is_in_range & (spreads * _MOST_EXCESS > squares))
        if not (np.isfinite(squares) & (is_exact | (counts < 2))).all():
            return None
        shared = np.where(counts < 2, np.nan, totals.products - sums * sums.T / counts)
        if function == "cov":
            return shared / (counts - 1)
        return np.clip(shared / np.sqrt(spreads * spreads.T), -1, 1)


def _totals(rows: Rows, columns: Sequence[Column]) -> _Totals | None:
    values = [cast(column.expr, FLOAT64) for column in columns]
    step = max(_BLOCK_VALUES // len(values), _LEAST_BLOCK_ROWS)
    totals = None
    for piece in pieces(rows.plan, values, min(_PIECE_ROWS, most_rows_in_piece(values))):
        arrays = [piece.take_numpy(n)[0] for n in range(len(values))]
        totals = totals or _Totals(np.array([_typical(array) for array in arrays]))
        for start in range(0, len(arrays[0]), step):
            totals.add(np.stack([array[start : start + step] for array in arrays]))
    return totals


def _typical(values: NDArray[np.float64]) -> float:
    """One of the values, so that a constant column becomes exactly zero."""
    sample = values[:: len(values) // 256 + 1]
    present = np.sort(sample[~np.isnan(sample)])
    return float(present[len(present) // 2]) if len(present) else 0.0
