"""The members that a lazy frame or Series answers from its plan, or that guard its state."""

import copyreg
import functools
from collections.abc import Callable
from typing import Any

import pandas

from kote.pandas import internals
from kote.pandas.face import checkpoints, walking
from kote.pandas.face.registry import own_accessors
from kote.pandas.face.state import (
    COLUMNS,
    INDEX,
    PLAN,
    Gate,
    become,
    forget_plan,
    is_own,
    own_classes,
    plan_of,
)
from kote.pandas.internals import MANAGER, PENDING, part_of_pandas
from kote.pandas.plans import Labels, PositionIndex
from kote.pandas.plans.fallback import running


def shared_members(base: Any) -> dict[str, Any]:

    initialise = internals.blaming_the_user(base.__init__)

    @functools.wraps(base.__init__)
    @part_of_pandas
    def construct(self: Any, /, *args: Any, **kwargs: Any) -> None:
        outer, running.in_pandas = running.in_pandas, True
        try:
            initialise(self, *args, **kwargs)
        finally:
            running.in_pandas = outer
        if PLAN in self.__dict__ or PENDING in self.__dict__:
            forget_plan(self)

    def length(self: Any) -> int:
        plan = self.__dict__.get(PLAN)
        if plan is not None and plan.rows.known_length is None and not running.in_pandas:
            checkpoints.compute_if_busy_part(self)
        return len(get_index(self)) if plan is None else int(plan.rows.length())

    def get_index(self: Any) -> Any:
        state = self.__dict__
        if (data := state.get(MANAGER)) is not None or (data := state.get(PENDING)) is not None:
            return data.axes[-1]
        plan = state.get(PLAN)
        # Whoever wants the labels of a Series nearly always wants its values too.
        if plan is None or (base is pandas.Series and not plan.index.is_known()):
            return base.index.__get__(self)
        if (index := state.get(INDEX)) is None:
            index = state[INDEX] = plan.index.get()
        return index

    def set_index(self: Any, labels: Any) -> None:
        if PLAN in self.__dict__ and internals.has_plain_flags(self):
            labels, plan = internals.as_index(labels), plan_of(self)
            if len(labels) == plan.rows.length():
                become(self, plan, plan.with_index(PositionIndex(plan.rows, labels.view())))
                self.__dict__[INDEX] = labels
                return
        base.index.__set__(self, labels)

    @part_of_pandas
    def set_attribute(self: Any, name: str, value: Any) -> None:
        # pandas would read each of these, and so compute it, before replacing it.
        if name == MANAGER:
            self.__dict__[MANAGER] = value
            if PLAN in self.__dict__ or PENDING in self.__dict__:
                forget_plan(self)
        elif name == "index":
            object.__setattr__(self, name, value)
        else:
            base.__setattr__(self, name, value)

    def reduce(self: Any, protocol: Any) -> Any:
        if not is_own(self):
            return object.__reduce_ex__(self, protocol)
        return vars(copyreg)["_reconstructor"], (base, object, None), self.__getstate__()

    def from_shape(name: str, answer: Callable[[Any], Any]) -> property:
        original = getattr(base, name)

        def getter(self: Any) -> Any:
            return answer(self) if PLAN in self.__dict__ else original.fget(self)

        return property(getter, doc=original.__doc__)

    def width(self: Any) -> int:
        return len(plan.columns) if (plan := self.__dict__.get(PLAN)) else len(self.columns)

    def is_empty(self: Any) -> bool:
        checkpoints.compute_if_busy_part(self)
        plan = self.__dict__.get(PLAN)
        return bool(self.empty if plan is None else not plan.columns or plan.rows.is_empty())

    is_frame = base is pandas.DataFrame
    return {
        MANAGER: Gate(),
        "__init__": construct,
        "__len__": length,
        "ndim": property(lambda self: 2 if is_frame else 1, doc=base.ndim.__doc__),
        "__setattr__": set_attribute,
        "__reduce_ex__": reduce,
        "index": property(get_index, set_index, doc=base.index.__doc__),
        "shape": from_shape("shape", lambda o: (len(o), width(o)) if is_frame else (len(o),)),
        "size": from_shape("size", lambda o: len(o) * (width(o) if is_frame else 1)),
        "empty": from_shape("empty", is_empty),
    }


def frame_members() -> dict[str, Any]:
    base = pandas.DataFrame

    def get_columns(self: Any) -> Any:
        state = self.__dict__
        if (data := state.get(MANAGER)) is not None or (data := state.get(PENDING)) is not None:
            return data.axes[0]
        plan = state.get(PLAN)
        if plan is None:
            return base.columns.__get__(self)
        if (columns := state.get(COLUMNS)) is None:
            columns = state[COLUMNS] = plan.labels.index.view()
        return columns

    def set_columns(self: Any, labels: Any) -> None:
        if PLAN in self.__dict__ and internals.has_plain_flags(self):
            labels, plan = internals.as_index(labels), plan_of(self)
            if len(labels) == len(plan.columns):
                become(self, plan, plan.with_labels(Labels.of(labels)))
                self.__dict__[COLUMNS] = labels
                return
        base.columns.__set__(self, labels)

    def get_dtypes(self: Any) -> Any:
        plan = self.__dict__.get(PLAN)
        if plan is None:
            return base.dtypes.fget(self)
        dtypes = [column.dtype for column in plan.columns]
        return own_classes[pandas.Series](dtypes, index=self.columns.view(), dtype=object)

    def missing_attribute(self: Any, name: str) -> Any:
        plan = self.__dict__.get(PLAN)
        if plan is None or not plan.labels.is_text:
            return base.__getattr__(self, name)
        if name in plan.labels and not internals.is_reserved_name(self, name):
            return self[name]
        return object.__getattribute__(self, name)

    return {
        "iterrows": walking.iterrows,
        "itertuples": walking.itertuples,
        "columns": property(get_columns, set_columns, doc=base.columns.__doc__),
        "dtypes": property(get_dtypes, doc=base.dtypes.__doc__),
        "__getattr__": missing_attribute,
    }


def series_members() -> dict[str, Any]:
    base = pandas.Series

    def get_dtype(self: Any) -> Any:
        plan = self.__dict__.get(PLAN)
        return base.dtype.fget(self) if plan is None else plan.column.dtype

    def has_label(self: Any, plan: Any, name: str) -> bool:
        if plan is None:
            return name in self.index
        return plan.index.may_hold_text() and name in plan.index.get()

    def missing_attribute(self: Any, name: str) -> Any:
        if internals.is_known_label(self, name) and not internals.is_reserved_name(self, name):
            return self[name]
        plan = self.__dict__.get(PLAN)
        if name in own_accessors and not has_label(self, plan, name):
            return own_accessors[name](self)
        if plan is None or plan.index.may_hold_text():
            return base.__getattr__(self, name)
        return object.__getattribute__(self, name)

    return {
        "__iter__": walking.iterate,
        "tolist": walking.tolist,
        "to_list": walking.tolist,
        "dtype": property(get_dtype, doc=base.dtype.__doc__),
        "dtypes": property(get_dtype, doc=base.dtypes.__doc__),
        "__getattr__": missing_attribute,
    }
