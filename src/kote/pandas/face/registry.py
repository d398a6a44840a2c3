"""Which calls have a lowering."""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar

from kote._engine import UserCall

_Lowering = TypeVar("_Lowering", bound=Callable[..., Any])


class Call:
    """One of pandas' public calls, under a name such as "Series.sum" or "read_parquet"."""

    __slots__ = ("_shapes", "keeps_attrs", "lazy_only", "lowering", "name", "scope", "takes_object")

    def __init__(self, name: str) -> None:
        self.name = name
        self.scope = UserCall(name)
        self.lowering: Callable[..., Any] | None = None
        self.takes_object = False
        self.lazy_only = False
        self.keeps_attrs = True
        self._shapes: dict[tuple[object, ...], bool] = {}

    def accepts(self, count: int, keywords: dict[str, Any]) -> bool:
        """Whether the lowering can be called with so many positional arguments and these."""
        shape = (count, *keywords)
        fits = self._shapes.get(shape)
        if fits is None:
            assert self.lowering is not None
            try:
                inspect.signature(self.lowering).bind(*range(count), **keywords)
                fits = True
            except TypeError:
                fits = False
            # The keywords of `assign` and `agg` are the user's, and have no end.
            if len(self._shapes) < 256:
                self._shapes[shape] = fits
        return fits


calls: dict[str, Call] = {}
own_accessors: dict[str, Callable[[Any], Any]] = {}
"""Those of a Series that pandas lacks. A label of the same name comes first."""


def call_named(name: str) -> Call:
    return calls.get(name) or calls.setdefault(name, Call(name))


def lowers(
    *names: str, takes_object: bool = False, lazy_only: bool = False, keeps_attrs: bool = True
) -> Callable[[_Lowering], _Lowering]:
    """Register a lowering for the calls with these names.

    It gets the plan of `self` and then the caller's arguments. A call that does not fit its
    signature is declined. It returns a plan, any finished answer, or a `Decline`.

    takes_object: it gets the frame or Series itself, to change it or to look before it leaps.
    lazy_only: on computed data pandas does this without row work, so let it.
    keeps_attrs: a frame or Series that it returns gets a copy of the `attrs` of `self`.
    """

    def register(lowering: _Lowering) -> _Lowering:
        for name in names:
            call = call_named(name)
            assert call.lowering is None, f"{name} has two lowerings"
            call.lowering, call.takes_object = lowering, takes_object
            call.lazy_only, call.keeps_attrs = lazy_only, keeps_attrs
        return lowering

    return register
