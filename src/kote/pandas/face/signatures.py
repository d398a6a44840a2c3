"""How a wrapper takes on the looks of the function that it wraps."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar

_Wrapper = TypeVar("_Wrapper", bound=Callable[..., Any])


class _LateSignature(inspect.Signature):
    """That of `function`, worked out when first read. Of the hundreds, a program reads few."""

    __slots__ = ("function",)
    function: Callable[..., Any]

    def __getattr__(self, name: str) -> Any:
        if name not in vars(inspect.Signature)["__slots__"]:
            raise AttributeError(name)
        setattr(self, name, value := getattr(inspect.signature(self.function), name))
        return value


def looking_like(original: Callable[..., Any]) -> Callable[[_Wrapper], _Wrapper]:
    """`functools.wraps`, and the signature too: pandas reads it in a way that sees no wrapping."""

    def disguise(wrapper: Any) -> Any:
        functools.update_wrapper(wrapper, original)
        wrapper.__signature__ = object.__new__(_LateSignature)
        wrapper.__signature__.function = original
        return wrapper

    return disguise
