"""`ewm`: statistics in which the weight of a row falls with its age."""

import dataclasses
import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas

from kote._engine import call, literal
from kote.pandas.elementwise.scalars import NUMPY_FLOAT64
from kote.pandas.face import companions
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import plan_of
from kote.pandas.lowerings.windows import moving
from kote.pandas.lowerings.windows.partitions import Partitions, as_rows
from kote.pandas.plans import Column, Decline, ObjectPlan
from kote.pandas.plans.decline import check_flags
from kote.pandas.plans.dtypes import BOOL

DECAYING_STATISTICS = ("mean", "var", "std")


@dataclasses.dataclass(frozen=True, slots=True)
class Decay:
    """How the weight of a row falls with its age."""

    center_of_mass: float
    min_count: int
    adjust: bool
    ignore_na: bool

    @staticmethod
    def of(
        com: Any = None,
        span: Any = None,
        halflife: Any = None,
        alpha: Any = None,
        min_periods: object = 0,
        adjust: object = True,
        ignore_na: object = False,
    ) -> "Decay":
        check_flags(adjust, ignore_na)
        given = [rate for rate in (com, span, halflife, alpha) if rate is not None]
        is_number = len(given) == 1 and type(given[0]) in (int, float, np.int64, np.float64)
        if not (is_number and 1e-9 < given[0] < 1e9) or (span or 1) < 1 or (alpha or 1) > 1:
            raise Decline("the decay is not one number in its range")
        if span is not None:
            com = (span - 1) / 2
        elif halflife is not None:
            com = 1 / (1 - float(np.exp(math.log(0.5) / halflife))) - 1
        elif alpha is not None:
            com = (1 - alpha) / alpha
        min_count = 1 if min_periods is None else max(as_rows(min_periods), 1)
        return Decay(float(com), min_count, bool(adjust), bool(ignore_na))

    def statistic(self, name: str, over: Partitions, column: Column) -> Column:
        value = moving.finite(column)
        # At this one rate pandas gives the first value after a gap the weight that others lost.
        has_own_rule = self.center_of_mass == 1 and not (self.adjust or self.ignore_na)
        if has_own_rule and over.any(call("is_missing", value)):
            raise Decline("pandas weighs values after a gap differently at this rate of decay")
        result = over.compute(
            "smooth_mean" if name == "mean" else "smooth_var",
            value,
            literal(self.adjust, BOOL),
            literal(self.ignore_na, BOOL),
            parameter=1 / (1 + self.center_of_mass),
            min_count=self.min_count,
        )
        return Column(call("sqrt", result) if name == "std" else result, NUMPY_FLOAT64)


@dataclasses.dataclass(frozen=True, slots=True)
class _Decaying:
    """The state of an `ExponentialMovingWindow`. It sees later changes to the object."""

    obj: Any
    decay: Decay


@lowers("Series.ewm", "DataFrame.ewm", takes_object=True)
def ewm(
    obj: Any,
    com: object = None,
    span: object = None,
    halflife: object = None,
    alpha: object = None,
    min_periods: object = 0,
    adjust: object = True,
    ignore_na: object = False,
) -> Any:
    arguments = (com, span, halflife, alpha, min_periods, adjust, ignore_na)
    cls = pandas.api.typing.ExponentialMovingWindow
    build: Callable[[], Any] = functools.partial(cls, obj, *arguments)
    return companions.deferred(cls, _Decaying(obj, Decay.of(*arguments)), build)


def _statistic(name: str, state: _Decaying, /) -> ObjectPlan:
    plan: ObjectPlan = plan_of(state.obj)
    if not plan.columns:
        raise Decline("there are no columns to aggregate")
    over = Partitions(plan.rows)
    return plan.with_columns([state.decay.statistic(name, over, c) for c in plan.columns])


for _name in DECAYING_STATISTICS:
    lowers(f"ExponentialMovingWindow.{_name}")(functools.partial(_statistic, _name))
