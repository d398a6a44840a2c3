"""Times put into the periods of a frequency, for `resample` and `Grouper`.

pandas' periods depend only on the earliest and the latest time. So pandas lays them out for those
two, with every option that it has, and the engine finds each row's place among their edges.
"""

import copy
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas
from numpy.typing import NDArray

from kote._engine import Expr, Function, call, cast, literal, lookup
from kote.pandas import internals
from kote.pandas.plans import Column, Decline, Rows
from kote.pandas.plans.dtypes import INT64, Storage, engine_array
from kote.pandas.plans.rows import run_plan

_NAT = np.iinfo(np.int64).min


@dataclass(frozen=True, slots=True)
class Periods:
    times: Expr
    column: Column
    """The label of each row's period."""
    labels: Any
    """Those of all periods, empty ones too."""
    _sample: Any
    _grouper: Any

    def level(self) -> Any:
        """The labels as a level of a MultiIndex."""
        sample = self._sample
        keys = [copy.copy(self._grouper), np.zeros(len(sample))]
        return sample.groupby(keys).size().index.levels[0]


def periods_of(times: Column, rows: Rows, name: object, grouper: Any) -> Periods:
    """This runs a plan over `times`, since pandas too raises at the call if they do not suit."""
    if times.storage is not Storage.NUMPY or times.dtype.kind != "M":
        raise Decline(f"the engine has no periods of dtype {times.dtype}")
    ends = internals.time_array(_ends(times.expr, rows), times.dtype)
    sample = pandas.Series(0, pandas.DatetimeIndex(ends, name=name))
    grouper = copy.copy(grouper)
    grouper.key = grouper.level = None
    try:
        with warnings.catch_warnings(action="error"):
            labels = sample.groupby(copy.copy(grouper)).size().index
            edges = internals.period_edges(grouper, sample.index.dropna())
    except (ValueError, TypeError, OverflowError, ZeroDivisionError, Warning) as error:
        raise Decline("pandas refuses these periods, or warns of them") from error
    if labels.dtype != times.dtype or labels.hasnans or not labels.is_unique:
        raise Decline("the periods have odd labels")
    values, _ = engine_array(internals.values_of(labels), "periods", owner=labels)
    column = Column(lookup(values, _place(times.expr, edges[: len(labels)])), times.dtype)
    return Periods(times.expr, column, labels, sample, grouper)


def _ends(times: Expr, rows: Rows) -> NDArray[np.int64]:
    """The ticks of the earliest and the latest time, after NaT if there is one."""
    wanted = [(function, (times,), 0.0) for function in ("min", "max", "count")]
    plan = rows.plan.aggregate((), [*wanted, ("count_rows", (), 0.0)])
    result = run_plan(plan, plan.columns)
    first, last, present, length = (result.take_numpy(n)[0].item() for n in range(4))
    rows.known_length = length
    if not present or max(-first, last, last - first) >= 2**63 - 2**60:
        raise Decline("there are no times, or they are near the limits of their unit")
    return np.array([_NAT] * (present < length) + [first, last], np.int64)


def _place(times: Expr, starts: NDArray[np.int64]) -> Expr:
    """The number of the last period that starts no later than each time."""
    ticks, widths = cast(times, INT64), np.diff(starts)
    if (widths <= 0).any():
        raise Decline("a period has no length")
    if len(widths) and (widths == widths[0]).all():
        elapsed = call("sub", ticks, literal(int(starts[0]), INT64))
        place = call("floordiv", elapsed, literal(int(widths[0]), INT64))
        # The last period may be the only one that is longer.
        last = literal(len(widths), INT64)
        return call("if_else", call("gt", place, last), last, place)
    shifted = Function.shifting_time(starts[1:].tolist(), range(len(starts))).apply([times])
    return call("sub", cast(shifted, INT64), ticks)
