"""`loc`, `iloc`, `at` and `iat`. Their calls are named like "DataFrame.loc[]="."""

import sys
from collections.abc import Callable
from typing import Any

import pandas

from kote.pandas import internals
from kote.pandas.face import cells
from kote.pandas.face.dispatch import NO_LOWERING, attempt, falling_back
from kote.pandas.face.registry import call_named
from kote.pandas.face.state import PLAN
from kote.pandas.internals import NO_DEFAULT, computed_length, part_of_pandas
from kote.pandas.plans import Decline
from kote.pandas.plans.block_keys import join_only_block
from kote.pandas.plans.fallback import InPandas, running
from kote.settings import options


def picks_one_row(key: object) -> bool:
    """Whether this is scalar access, which costs pandas less than any plan would."""
    if type(key) is tuple:
        return bool(key) and picks_one_row(key[0])
    if isinstance(key, str | int):
        return True
    return not (isinstance(key, slice) or callable(key) or hasattr(key, "__len__"))


def _subclass(base: Any, getitem: Callable[..., Any], setitem: Callable[..., None]) -> Any:
    @part_of_pandas
    def warn_and_set(self: Any, key: Any, value: Any) -> None:
        if (
            internals.CHECKS_CHAINED_ASSIGNMENT
            and sys.getrefcount(self.obj) <= internals.TEMPORARY_IN_INDEXER
        ):
            internals.warn_of_chained_assignment("__setitem__")
        # Its reference to the object keeps pandas from warning a second time.
        setitem(self, self.obj, key, value)

    members = {"__getitem__": getitem, "__setitem__": warn_and_set, "__module__": base.__module__}
    return type(base.__name__, (base,), {**members, "__doc__": base.__doc__})


def indexer_class(base: Any, owner: str, name: str) -> Any:
    reading, writing = call_named(f"{owner}.{name}[]"), call_named(f"{owner}.{name}[]=")

    @part_of_pandas
    def getitem(self: Any, key: Any) -> Any:
        obj = self.obj
        if computed_length(obj) < options.min_rows or running.in_pandas:
            return base.__getitem__(self, key)
        is_view = type(key) is slice and name == "iloc" and PLAN not in obj.__dict__
        if is_view or picks_one_row(key):
            if PLAN in obj.__dict__ and self.axis is None:
                found = cells.read(obj, key, by_label=name == "loc")
                if found is not NO_DEFAULT:
                    return found
                # The label may repeat, or stand for a span of times.
                if name == "loc" and owner == "DataFrame" and PLAN in obj.__dict__:
                    outcome = attempt(reading, obj, (key,), {})
                    if type(outcome) is not Decline:
                        return outcome
            # Spelt out, because `InPandas` would cost as much as the look-up itself.
            running.in_pandas = True
            try:
                return base.__getitem__(self, key)
            finally:
                running.in_pandas = False
        outcome = attempt(reading, obj, (key,), {}) if self.axis is None else NO_LOWERING
        if type(outcome) is not Decline:
            return outcome
        with falling_back(reading, outcome, obj):
            return base.__getitem__(self, key)

    @part_of_pandas
    def setitem(self: Any, obj: Any, key: Any, value: Any) -> None:
        in_pandas = base.__setitem__
        if owner == "DataFrame" and isinstance(value, pandas.DataFrame):
            in_pandas = set_frame
        if computed_length(obj) < options.min_rows or running.in_pandas:
            in_pandas(self, key, value)
        elif picks_one_row(key):
            is_lazy = PLAN in obj.__dict__ and self.axis is None
            if not (is_lazy and cells.write(obj, key, value, by_label=name == "loc")):
                with InPandas():
                    in_pandas(self, key, value)
        else:
            outcome = attempt(writing, obj, (key, value), {}) if self.axis is None else NO_LOWERING
            if type(outcome) is Decline:
                with falling_back(writing, outcome, obj):
                    in_pandas(self, key, value)

    @part_of_pandas
    def set_frame(self: Any, key: Any, value: Any) -> None:
        # pandas aligns frames of one block each by other rules, and refuses more of them.
        join_only_block(self.obj)
        join_only_block(value)
        base.__setitem__(self, key, value)

    return _subclass(base, getitem, setitem)


def cell_indexer(name: str) -> Callable[[Any], Any]:
    """The getter of `at` or `iat`. An object that is not lazy gets pandas' own indexer."""
    by_label = name == "at"
    base = internals.AtIndexer if by_label else internals.IAtIndexer

    @part_of_pandas
    def getitem(self: Any, key: Any) -> Any:
        obj = self.obj
        if PLAN in obj.__dict__ and (type(key) is tuple) == (obj.ndim == 2):
            found = cells.read(obj, key, by_label)
            if found is not NO_DEFAULT:
                return found
        return base.__getitem__(self, key)

    @part_of_pandas
    def setitem(self: Any, obj: Any, key: Any, value: Any) -> None:
        if not (PLAN in obj.__dict__ and cells.write(obj, key, value, by_label)):
            with InPandas():
                base.__setitem__(self, key, value)

    of_lazy = _subclass(base, getitem, setitem)
    return lambda obj: (of_lazy if PLAN in obj.__dict__ else base)(name, obj)
