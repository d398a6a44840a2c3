"""Telling whether a user's function is a mere formula, so that nobody can see how often it runs."""

import builtins
import dis
from collections import ChainMap
from collections.abc import Container, Sequence
from types import FunctionType
from typing import Any

import numpy as np

# Without jumps, stores to anything but locals, imports, or functions that it makes itself.
_STEPS = frozenset(
    {
        *("RESUME", "NOP", "EXTENDED_ARG", "COPY_FREE_VARS", "RETURN_VALUE"),
        *("LOAD_CONST", "LOAD_SMALL_INT", "BUILD_MAP", "BUILD_CONST_KEY_MAP"),
        *("BINARY_OP", "BINARY_SUBSCR", "COMPARE_OP", "UNARY_NEGATIVE"),
        *("PUSH_NULL", "KW_NAMES", "PRECALL", "CALL", "CALL_KW"),
    }
)
_STEPS_ON_LOCALS = ("LOAD_FAST", "STORE_FAST")
_CONSTANTS = (bool, int, float, str, type(None), np.int64, np.float64)


def as_formula(
    function: Any, attributes: Container[str], stand_ins: Sequence[tuple[object, object]]
) -> FunctionType | None:
    """A copy of it, if it only applies operators and `attributes` to its argument and constants.

    It may also name the first object of a pair in `stand_ins`, and the copy then gets the second.
    """
    if type(function) is not FunctionType or function.__kwdefaults__:
        return None
    try:
        values = [cell.cell_contents for cell in function.__closure__ or ()]
    except ValueError:
        return None
    if not all(type(value) in _CONSTANTS for value in (*values, *(function.__defaults__ or ()))):
        return None
    known = ChainMap(function.__globals__, vars(builtins))
    scope: dict[str, object] = {}
    for step in dis.get_instructions(function):
        name = step.argval
        if step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            is_harmless = name in attributes
        elif step.opname == "LOAD_GLOBAL":
            value = known.get(name, function)
            scope[name] = next((other for real, other in stand_ins if real is value), value)
            is_harmless = scope[name] is not value or type(value) in _CONSTANTS
        elif step.opname == "LOAD_DEREF":
            is_harmless = name in function.__code__.co_freevars
        else:
            is_harmless = step.opname in _STEPS or step.opname.startswith(_STEPS_ON_LOCALS)
        if not is_harmless:
            return None
    return FunctionType(function.__code__, scope, None, function.__defaults__, function.__closure__)
