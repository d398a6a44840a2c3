"""Rows by a list of positions: `take`, `iloc` and `sample`."""

import weakref
from typing import Any, TypeVar

import numpy as np
import pandas
from numpy.typing import NDArray

from kote import capacity
from kote._engine import Expr, Table
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import is_lazy, plan_of, to_pandas
from kote.pandas.internals import Values
from kote.pandas.lowerings.arguments import is_down
from kote.pandas.lowerings.indexing.drawing import start_of_permutation
from kote.pandas.plans import (
    Column,
    Decline,
    FramePlan,
    LazyIndex,
    ObjectPlan,
    PositionIndex,
    Rows,
    SeriesPlan,
)
from kote.pandas.plans.alignment import aligned_column
from kote.pandas.plans.index import Step, by_take

_Plan = TypeVar("_Plan", bound=ObjectPlan)

# pandas picks so few rows out of memory in less time than a pass over all of them takes.
_FEW_ROWS = 4096
_MOST_PASSES_FOR_FEW = 8
_FEW_SHARE = 16
_passes: weakref.WeakKeyDictionary[LazyIndex, int] = weakref.WeakKeyDictionary()


def plan_to_pick_from(obj: Any, count: int) -> Any:
    """The plan of `obj`, unless the rows are few and it is in memory or picked at in a loop."""
    if count > _FEW_ROWS:
        return plan_of(obj)
    if is_lazy(obj):
        plan = plan_of(obj)
        _passes[plan.index] = _passes.get(plan.index, 0) + 1
        if _passes[plan.index] <= _MOST_PASSES_FOR_FEW:
            return plan
    raise Decline("pandas goes straight to a few rows in memory", row_work=False)


def matched(plan: _Plan, value: Expr, wanted: Values, step: Step) -> tuple[_Plan, Expr]:
    """For each of `wanted` in turn the rows that have that `value`; and its place in `wanted`."""
    table = Rows.scan(Table.of_length(len(wanted)))
    key = Column.from_values(wanted, table, "wanted").expr
    joined, (place,) = plan.rows.plan.join(table.plan, "inner", [value], [key], [table.position])
    rows = plan.rows.selection(joined.sort([(place, False, False)]).cache())
    return plan.with_index(plan.index.after_join(rows, step)), place


def taken(plan: _Plan, positions: NDArray[np.int64], step: Step = by_take) -> _Plan:
    """`positions` all lie among the rows, and nobody writes to them afterwards."""
    count = len(positions)
    first = int(positions[0]) if count else 0
    if not count or (positions[-1] - first == count - 1 and (np.diff(positions) == 1).all()):
        return plan.with_rows(plan.rows.plan.limit(count, first), step)
    result, _ = matched(plan, plan.rows.position, positions, step)
    result.rows.known_length, result.rows.is_scattered = count, True
    return result


def is_position_list(key: object) -> bool:
    if type(key) is np.ndarray:
        return key.ndim > 0
    return type(key) in (list, range) or isinstance(key, pandas.Index | pandas.Series)


def at_positions(obj: Any, key: Any) -> Any:
    """The plan of `obj.take(key)`."""
    if not is_position_list(key) or getattr(key, "ndim", 1) != 1:
        raise Decline("the positions are not a list")
    plan = plan_to_pick_from(obj, len(key))
    if type(key) is list and not set(map(type, key)) <= {int, np.int64}:
        raise Decline("the positions are not all integers")
    given, length = np.asarray(key), plan.rows.length()
    if given.dtype.kind != "i" or (len(key) and not -length <= given.min() <= given.max() < length):
        raise Decline("the positions are not integers within the rows")
    positions = given.astype(np.int64)
    positions[positions < 0] += length
    return taken(plan, positions)


@lowers("DataFrame.take", "Series.take", takes_object=True)
def take(obj: Any, indices: object, axis: object = 0) -> Any:
    if not is_down(axis):
        raise Decline("columns are taken")
    return at_positions(obj, indices)


@lowers("DataFrame.sample", "Series.sample", takes_object=True)
def sample(
    obj: Any,
    n: object = None,
    frac: object = None,
    replace: object = False,
    weights: object = None,
    random_state: object = None,
    axis: object = None,
    ignore_index: object = False,
) -> Any:
    """pandas draws the positions, so they are the same for a seed. Nothing declines after that."""
    if axis is not None and not is_down(axis):
        raise Decline("columns are sampled")
    plan = plan_of(obj)
    chances = None if weights is None else _weights(plan, weights)
    length = plan.rows.length()
    is_plain = chances is None and replace is False
    positions = _few_of_many(length, n, frac, random_state) if is_plain else None
    if positions is None:
        numbers = pandas.DataFrame(index=pandas.RangeIndex(length))
        positions = numbers.sample(n, frac, replace, chances, random_state).index.to_numpy()
    result = obj.take(positions)
    return result.reset_index(drop=True) if ignore_index else result


def _few_of_many(length: int, n: object, frac: object, seed: object) -> NDArray[np.int64] | None:
    """What pandas would draw by shuffling the numbers of all the rows, if those are too many."""
    if type(frac) is float and n is None and 0 <= frac <= 1:
        n = round(frac * length)
    elif frac is not None:
        return None
    count = 1 if n is None else n
    if type(count) is not int or not 0 <= count <= length // _FEW_SHARE:
        return None
    if not capacity.strains_budget(length * np.int64().itemsize):
        return None
    if type(seed) is int and 0 <= seed < 2**32:
        seed = np.random.RandomState(seed)
    if seed is not None and type(seed) is not np.random.RandomState:
        return None
    return start_of_permutation(length, count, seed or np.random)


def _weights(plan: ObjectPlan, weights: object) -> Any:
    column = None
    if isinstance(weights, pandas.Series):
        column = aligned_column(plan, plan_of(weights))
    elif type(weights) is str and isinstance(plan, FramePlan):
        column = plan.find_unique_column(weights)
    elif type(weights) in (list, np.ndarray):
        return weights
    if column is None or not column.is_numpy("iuf"):
        raise Decline("the weights are not plain numbers")
    return to_pandas(SeriesPlan(PositionIndex(plan.rows), column))
