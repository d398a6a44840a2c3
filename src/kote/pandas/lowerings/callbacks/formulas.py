"""Telling whether a user's function is a mere formula, so that nobody can see how often it runs."""

import dis
from collections.abc import Container
from types import FunctionType

import numpy as np

# Without jumps, stores to anything but locals, imports, or functions that it makes itself.
_STEPS = frozenset(
    {
        *("RESUME", "NOP", "EXTENDED_ARG", "COPY_FREE_VARS", "RETURN_VALUE"),
        *("LOAD_CONST", "LOAD_SMALL_INT", "BINARY_OP", "UNARY_NEGATIVE"),
        *("PUSH_NULL", "KW_NAMES", "PRECALL", "CALL", "CALL_KW"),
    }
)
_STEPS_ON_LOCALS = ("LOAD_FAST", "STORE_FAST")
_CONSTANTS = (bool, int, float, str, type(None), np.int64, np.float64)


def is_formula(function: object, methods: Container[str]) -> bool:
    """Whether it only applies operators and these `methods` to its argument and to constants."""
    if type(function) is not FunctionType:
        return False
    values = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    try:
        values += [cell.cell_contents for cell in function.__closure__ or ()]
    except ValueError:
        return False
    for step in dis.get_instructions(function):
        if step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            is_harmless = step.argval in methods
        elif step.opname == "LOAD_GLOBAL":
            is_harmless = type(function.__globals__.get(step.argval, function)) in _CONSTANTS
        elif step.opname == "LOAD_DEREF":
            is_harmless = step.argval in function.__code__.co_freevars
        else:
            is_harmless = step.opname in _STEPS or step.opname.startswith(_STEPS_ON_LOCALS)
        if not is_harmless:
            return False
    return all(type(value) in _CONSTANTS for value in values)
