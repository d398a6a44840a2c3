"""The wrappers that take a public call to its lowering, or else to pandas.

Each calls pandas from its own frame, so that exactly one frame stands between pandas and the user.
"""

import abc
import copy
import functools
import sys
from collections.abc import Callable
from typing import Any

import pandas

from kote._engine import LimitError
from kote.pandas import internals
from kote.pandas.face import checkpoints, in_place, inherited, room
from kote.pandas.face.registry import Call, call_named
from kote.pandas.face.signatures import looking_like
from kote.pandas.face.state import from_plan, is_lazy, is_own, is_plain, own_classes, plan_of
from kote.pandas.internals import PandasData, computed_length, part_of_pandas
from kote.pandas.plans import Decline, ObjectPlan
from kote.pandas.plans.fallback import InPandas, running
from kote.pandas.plans.stored import secure_shared
from kote.settings import options

NO_LOWERING = Decline("kote has no lowering for this call")
NO_ROW_WORK = Decline("pandas needs no pass over the rows", row_work=False)

_NARROW = 16

adopters: dict[type, Callable[[Any], Any] | None] = {}
"""For each type of result seen so far, how to make it a kote object, if there is a way."""
adopter_finders: list[Callable[[type], Callable[[Any], Any] | None]] = []


def adopt(result: Any) -> Any:
    """What pandas returned, as a kote object."""
    cls = type(result)
    # This leaves out kote's own classes, which as keys would be taken for pandas'.
    if type(cls) is not type and type(cls) is not abc.ABCMeta:
        return result
    try:
        adopter = adopters[cls]
    except KeyError:
        adopter = adopters[cls] = next(filter(None, (find(cls) for find in adopter_finders)), None)
    return result if adopter is None else adopter(result)


def _adopt_data(obj: Any) -> Any:
    return internals.recast(obj, own_classes[type(obj)])


def _adopt_tuple(items: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(map(adopt, items)) if any(map(is_plain, items[:3])) else items


adopters.update({pandas.DataFrame: _adopt_data, pandas.Series: _adopt_data, tuple: _adopt_tuple})


@part_of_pandas
def lower(call: Call, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """The lowering's answer to these arguments, with plans as lazy objects, or a `Decline`."""
    if call.lowering is None:
        return NO_LOWERING
    if not call.accepts(len(args), kwargs):
        return Decline(f"the lowering does not take these arguments: {', '.join(kwargs) or '*'}")
    try:
        outcome = call.lowering(*args, **kwargs)
    except Decline as decline:
        # The traceback would keep the plans, and their hold on pandas' memory, alive.
        return Decline(decline.reason, row_work=decline.row_work)
    except LimitError as error:
        return Decline(str(error))
    return from_plan(outcome) if isinstance(outcome, ObjectPlan) else outcome


def attempt(call: Call, obj: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Try to answer a method of a frame or Series without pandas."""
    if call.lowering is None:
        return NO_LOWERING
    if not is_own(obj):
        return Decline(f"{type(obj).__name__} is not one of kote's own classes")
    checkpoints.compute_if_overused(obj)
    checkpoints.compute_if_scattered(obj, call.name)
    if call.lazy_only and not is_lazy(obj):
        return NO_ROW_WORK
    attrs = obj.attrs
    for argument in (*args, *kwargs.values()):
        if isinstance(argument, PandasData) and argument.attrs and not _same(argument.attrs, attrs):
            return Decline("an argument has other attrs")
    try:
        operands = (obj if call.takes_object else plan_of(obj), *args)
        if "inplace" in kwargs and in_place.is_flagged(call.name, kwargs):
            lowering = functools.partial(lower, call, operands)
            outcome = in_place.apply(call.name, obj, args, kwargs, lowering)
        else:
            outcome = lower(call, operands, kwargs)
    except Decline as decline:
        return Decline(decline.reason)
    finally:
        secure_shared()
    if not isinstance(outcome, PandasData):
        checkpoints.note_run(obj)
    elif attrs and call.keeps_attrs and outcome is not obj:
        outcome.attrs = copy.deepcopy(attrs)
    return outcome


def _same(these: dict[Any, Any], those: dict[Any, Any]) -> bool:
    try:
        return these == those
    except (TypeError, ValueError):
        return False


def falling_back(call: Call, decline: Decline, obj: Any, row_work: bool = True) -> InPandas:
    """The block in which pandas runs a declined method. The object is computed before it starts."""
    if not isinstance(obj, PandasData):
        return InPandas()
    reason = decline.reason if row_work and decline.row_work else None
    with call.scope:
        room.require_room(call.name, obj, reason)
        return (
            InPandas() if reason is None else InPandas(call.name, reason, internals.row_count(obj))
        )


def _rows_of_pairs(frame: Any) -> int:
    """The work on all pairs of a wide frame's columns is that of many more rows than it has."""
    return computed_length(frame) * max((len(frame.columns) // _NARROW) ** 2, 1)


def _lengths(args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[int]:
    given = (*args, *kwargs.values())
    return [computed_length(it) for it in given if isinstance(it, PandasData)]


def wrap_method(name: str, original: Callable[..., Any], row_work: bool) -> Callable[..., Any]:
    """A method, or the getter of a property, of a frame or Series."""
    call = call_named(name)
    original = internals.blaming_the_user(original)
    adopts = name not in inherited.RETURN_CELLS
    size = _rows_of_pairs if name in ("DataFrame.corr", "DataFrame.cov") else computed_length
    is_join = name in ("DataFrame.merge", "DataFrame.join")

    @looking_like(original)
    @part_of_pandas
    def method(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        rows = max([size(self), *_lengths(args, kwargs)]) if is_join else size(self)
        if rows < options.min_rows or running.in_pandas:
            result = original(self, *args, **kwargs)
        else:
            with call.scope:
                outcome = attempt(call, self, args, kwargs)
                if type(outcome) is not Decline:
                    return outcome
                with falling_back(call, outcome, self, row_work) as block:
                    result = original(self, *args, **kwargs)
                    if is_join:
                        block.rows = max({block.rows, *_lengths(args, kwargs)} - {sys.maxsize})
        return adopt(result) if adopts else result

    return method


def wrap_function(name: str, original: Callable[..., Any], row_work: bool) -> Callable[..., Any]:
    """A function such as `concat`. Its lowering compares sizes with `min_rows` itself."""
    call = call_named(name)
    original = internals.blaming_the_user(original)

    @looking_like(original)
    @part_of_pandas
    def function(*args: Any, **kwargs: Any) -> Any:
        if running.in_pandas:
            return adopt(original(*args, **kwargs))
        try:
            with call.scope:
                outcome = lower(call, args, kwargs)
        finally:
            secure_shared()
        if type(outcome) is not Decline:
            return outcome
        with call.scope, InPandas() as block:
            result = original(*args, **kwargs)
            if row_work and outcome.row_work:
                sizes = map(computed_length, (result, *args, *kwargs.values()))
                rows = max((size for size in sizes if size != sys.maxsize), default=None)
                if rows is not None:
                    block.call, block.reason, block.rows = name, outcome.reason, rows
        # Some readers return a frame for each table or sheet.
        if name.startswith("read_") and row_work and type(result) is list:
            return [adopt(item) for item in result]
        if name.startswith("read_") and row_work and type(result) is dict:
            return {key: adopt(item) for key, item in result.items()}
        return adopt(result)

    return function
