"""Python's lists and NumPy's arrays of numbers as constants, without a step for each element."""

import struct
import sys
from collections.abc import Sequence
from typing import Any

from kote import _engine
from kote.sources.float_lists import packer, plain_floats
from kote.sql.scalars.casts import cast
from kote.sql.value import Value
from kote.sql_types import BIGINT, DOUBLE, FLOAT, INTEGER, SqlType, list_of

_LARGEST_EXACT = 2**53


def is_vector(given: Any) -> bool:
    """Whether it is one or more numbers in a list, a tuple or an array of one dimension."""
    numpy = sys.modules.get("numpy")
    if numpy is not None and isinstance(given, numpy.ndarray):
        return bool(given.ndim == 1 and given.size and given.dtype.kind in "iuf")
    numbers = (int, float, numpy.integer, numpy.floating) if numpy else (int, float)
    classes = set(map(type, given)) if isinstance(given, list | tuple) else ()
    return bool(classes) and all(issubclass(it, numbers) and it is not bool for it in classes)


def number_list(given: Any) -> Value | None:
    """With the type that its elements would have in common. None if it takes a look at each."""
    numpy: Any = sys.modules.get("numpy")
    if not isinstance(given, list | tuple):
        if type(given) is not numpy.ndarray or not is_vector(given):
            return None
        if given.dtype.kind != "f":
            return _integers(given.tolist())
        element, layout = (FLOAT, "<f4") if given.dtype.itemsize <= 4 else (DOUBLE, "<f8")
        return _floats(given.astype(layout, copy=False).tobytes(), element)
    classes = set(map(type, given))
    if classes == {int}:
        return _integers(given)
    if numpy is not None and classes == {numpy.float32}:
        return number_list(numpy.array(given))
    if not classes or not all(it is int or issubclass(it, float) for it in classes):
        return None
    try:
        return _doubles(given)
    except (OverflowError, struct.error):
        return None


def _floats(elements: bytes, element: SqlType) -> Value:
    plain = _engine.literal(elements, plain_floats(element).engine)
    return Value(packer(element)(plain), list_of(element))


def _doubles(numbers: Sequence[float]) -> Value:
    return _floats(struct.pack(f"<{len(numbers)}d", *numbers), DOUBLE)


def _integers(numbers: Sequence[int]) -> Value | None:
    largest = max(max(numbers), ~min(numbers))
    if largest >= _LARGEST_EXACT:
        return None
    return cast(_doubles(numbers), list_of(INTEGER if largest < 2**31 else BIGINT))
