"""Group-bys, windows, accessors and chunked readers: the objects that lead to a result.

Each is an instance of a subclass of pandas' own class, made on first use, whose public members
are wrapped. One that a lowering returned is *deferred*: it holds a state for further lowerings,
and becomes pandas' real object only if a call is declined.
"""

import copyreg
import functools
import inspect
from collections.abc import Callable, Iterator
from types import FunctionType
from typing import Any

import pandas

from kote.pandas import internals
from kote.pandas.face import groups, inherited
from kote.pandas.face.dispatch import NO_LOWERING, adopt, lower
from kote.pandas.face.registry import Call, call_named
from kote.pandas.face.signatures import looking_like
from kote.pandas.face.state import is_own
from kote.pandas.internals import part_of_pandas
from kote.pandas.plans import Decline
from kote.pandas.plans.fallback import InPandas, running
from kote.pandas.plans.stored import secure_shared

_STATE = "_kote_state"
_BUILD = "_kote_build"
_subclasses: set[type] = set()


def deferred(cls: Any, state: object, build: Callable[[], Any]) -> Any:
    """An instance of pandas' `cls` whose lowerings get `state` as their first argument.

    `build` makes the real object. It runs at most once, and nothing is lowered inside it.
    """
    companion: Any = object.__new__(_subclass(cls))
    companion.__dict__.update({_STATE: state, _BUILD: build})
    return companion


def _realise(companion: Any) -> None:
    state = companion.__dict__
    if (build := state.get(_BUILD)) is not None:
        with InPandas():
            state.update(build().__dict__)
        state.pop(_BUILD, None)


@part_of_pandas
def _attempt(call: Call, companion: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    state = companion.__dict__.get(_STATE)
    if state is None or running.in_pandas:
        return NO_LOWERING
    try:
        with call.scope:
            return lower(call, (state, *args), kwargs)
    finally:
        secure_shared()


def _wrap(name: str, original: Callable[..., Any], row_work: bool) -> Callable[..., Any]:
    call = call_named(name)
    splits = name in groups.CALLS

    @looking_like(original)
    @part_of_pandas
    def method(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        outcome = _attempt(call, self, args, kwargs)
        if type(outcome) is not Decline:
            return outcome
        with call.scope:
            _realise(self)
        if splits:
            groups.prepare(self)
        if running.in_pandas:
            return adopt(original(self, *args, **kwargs))
        reason = outcome.reason if row_work and outcome.row_work else None
        with InPandas(name, reason, internals.companion_rows(self)) as block:
            result = original(self, *args, **kwargs)
            if not block.rows and isinstance(result, internals.PandasData):
                block.rows = len(result)
            return adopt(result)

    return method


class _Default:
    """A class attribute that pandas' constructor would have hidden with one of the instance."""

    def __init__(self, name: str, value: object) -> None:
        self.name, self.value = name, value

    def __get__(self, companion: Any, cls: type | None = None) -> Any:
        if companion is None:
            return self.value
        _realise(companion)
        return companion.__dict__.get(self.name, self.value)


@functools.cache
def _subclass(cls: Any) -> type:
    attribute_call = call_named(f"{cls.__name__}.__getattr__")

    def missing_attribute(self: Any, name: str) -> Any:
        if not name.startswith("_"):
            outcome = _attempt(attribute_call, self, (name,), {})
            if type(outcome) is not Decline:
                return outcome
        if _BUILD in self.__dict__ and not name.startswith(("__", "_ipython_", "_repr_")):
            _realise(self)
            return getattr(self, name)
        if _BUILD not in self.__dict__ and hasattr(cls, "__getattr__"):
            return cls.__getattr__(self, name)
        return object.__getattribute__(self, name)

    def set_attribute(self: Any, name: str, value: object) -> None:
        # An accessor refuses new attributes only once its constructor has run.
        _realise(self)
        cls.__setattr__(self, name, value)

    def reduce(self: Any, protocol: int) -> Any:
        _realise(self)
        state = {key: value for key, value in self.__dict__.items() if key != _STATE}
        return vars(copyreg)["_reconstructor"], (cls, object, None), state

    def iterate(self: Any) -> Iterator[Any]:
        if cls in internals.GROUP_BYS:
            _realise(self)
            groups.prepare(self)
        return map(adopt, cls.__iter__(self))

    members: dict[str, Any] = {"__getattr__": missing_attribute, "__reduce_ex__": reduce}
    if cls.__setattr__ is not object.__setattr__:
        members["__setattr__"] = set_attribute
    if hasattr(cls, "__iter__") and not hasattr(cls, "__next__"):
        members["__iter__"] = iterate
    for name in dir(cls):
        member = inspect.getattr_static(cls, name)
        public = not name.startswith("_") or name in ("__getitem__", "__len__", "__next__")
        public = public or (name == "__call__" and cls is internals.GroupByNthSelector)
        call_name = f"{cls.__name__}.{name}"
        row_work = name not in inherited.COMPANION_WITHOUT_ROW_WORK
        if member is None and not name.startswith("__"):
            members[name] = _Default(name, member)
        elif public and isinstance(member, FunctionType) and name != "pipe":
            members[name] = _wrap(call_name, member, row_work or cls.__name__ == "StringMethods")
        elif public and isinstance(member, property) and member.fget is not None:
            members[name] = member.getter(_wrap(call_name, member.fget, row_work))
    members.update(__module__=cls.__module__, __doc__=cls.__doc__)
    subclass: type = type(cls)(cls.__name__, (cls,), members)
    if cls in internals.GROUP_BYS:
        internals.install_unsorting(subclass)
    if cls is pandas.api.typing.SeriesGroupBy:
        internals.install_transforming(subclass, is_own)
    _subclasses.add(subclass)
    return subclass


def find_adopter(cls: Any) -> Callable[[Any], Any] | None:
    """How to make an instance of `cls` a kote object, if it is one of pandas' companions."""
    is_pandas_own = cls.__module__.startswith("pandas.") and cls not in _subclasses
    if not (is_pandas_own and issubclass(cls, internals.COMPANION_CLASSES)):
        return None

    def adopt_companion(companion: Any) -> Any:
        object.__setattr__(companion, "__class__", _subclass(cls))
        return companion

    return adopt_companion
