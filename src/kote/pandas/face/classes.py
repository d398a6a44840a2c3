"""kote's `DataFrame` and `Series`: pandas' own, with a gate before the data and wrapped methods."""

import abc
import functools
import inspect
from types import FunctionType
from typing import Any

import pandas

from kote.pandas import internals
from kote.pandas.face import guards, hand_outs, inherited, shortcuts, targets
from kote.pandas.face.dispatch import wrap_method
from kote.pandas.face.indexers import cell_indexer, indexer_class
from kote.pandas.face.members import frame_members, series_members, shared_members
from kote.pandas.face.state import (
    STANDS_FOR,
    own_classes,
)
from kote.pandas.internals import part_of_pandas

_REFLECTED = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "and", "or", "xor")


class StandIn(abc.ABCMeta):
    """Makes kote's two classes answer for pandas', and equal them, as pandas' assertions demand.

    It derives from `ABCMeta` only so that users' subclasses can still mix in an ABC.
    """

    def __instancecheck__(cls, obj: object) -> bool:
        return type.__instancecheck__(_stood_for(cls), obj)

    def __subclasscheck__(cls, other: type) -> bool:
        return type.__subclasscheck__(_stood_for(cls), other)

    def __repr__(cls) -> str:
        return type.__repr__(_stood_for(cls))

    def __eq__(cls, other: object) -> bool:
        return cls is other or _stood_for(cls) is other

    def __ne__(cls, other: object) -> bool:
        return not (cls is other or _stood_for(cls) is other)

    def __hash__(cls) -> int:
        return type.__hash__(_stood_for(cls))


def _stood_for(cls: type) -> type:
    base: type = cls.__dict__.get(STANDS_FOR, cls)
    return base


class _Accessor:
    """`str`, `dt` and their kin. On the class it gives the accessor's type, as pandas' does."""

    def __init__(self, owner: str, name: str, original: Any) -> None:
        self._original = original
        self._get = wrap_method(f"{owner}.{name}", lambda obj: original.__get__(obj, None), False)

    def __get__(self, obj: Any, cls: type | None = None) -> Any:
        return self._original.__get__(None, cls) if obj is None else self._get(obj)


def _wrapped_member(base: Any, name: str) -> Any:
    member = inspect.getattr_static(base, name)
    owner = base.__name__
    call, row_work = f"{owner}.{name}", name not in inherited.WITHOUT_ROW_WORK
    if name in ("loc", "iloc"):
        pandas_indexer = internals.LocIndexer if name == "loc" else internals.ILocIndexer
        indexer = indexer_class(pandas_indexer, owner, name)
        return property(lambda self: indexer(name, self), doc=member.__doc__)
    if name in ("at", "iat"):
        return property(cell_indexer(name), doc=member.__doc__)
    if name in ("str", "dt", "cat", "list", "struct", "sparse"):
        return _Accessor(owner, name, member)
    hands_out = base is pandas.Series and name in hand_outs.SERIES_MEMBERS
    if isinstance(member, property) and member.fget is not None:
        getter = wrap_method(call, member.fget, row_work)
        return member.getter(hand_outs.guarded_member(getter) if hands_out else getter)
    if not isinstance(member, FunctionType):
        return None
    method = wrap_method(call, member, row_work)
    if hands_out:
        return hand_outs.guarded_member(method)
    if name == "__getitem__":
        general = shortcuts.direct_for_labels(method, member)
        if base is pandas.DataFrame:
            return shortcuts.direct_for_columns(general)
        return functools.update_wrapper(part_of_pandas(internals.reading_labels(general)), method)
    if base is pandas.Series and name in internals.QUICK_METHODS:
        method = shortcuts.quick_when_small(method, *internals.QUICK_METHODS[name])
    if name in inherited.WRITE_FILES:
        return targets.protecting_file(method)
    if name == "__setitem__":
        return guards.warning_setitem(method)
    if name in inherited.WARN_WHEN_CHAINED or name == "update":
        return guards.warning_when_in_place(method)
    if name in ("compare", "__array_ufunc__"):
        return guards.adopting_arguments(method)
    if name in ("query", "eval"):
        return guards.seeing_callers_variables(method)
    if name.startswith("__r") and name[3:-2] in _REFLECTED:
        return guards.keeping_operand_order(method, f"__{name[3:]}")
    return method


def _subclass(base: Any, own_members: dict[str, Any]) -> Any:
    members = {**shared_members(base), **own_members}
    for name in dir(base):
        is_private = name.startswith("_") and not name.endswith("_")
        if is_private or name in members or name in inherited.UNTOUCHED:
            continue
        if (member := _wrapped_member(base, name)) is not None:
            members[name] = member
    members.update(__module__="kote.pandas", __doc__=base.__doc__, __hash__=None)
    members[STANDS_FOR] = base
    cls = StandIn(base.__name__, (base,), members)
    internals.retarget_inplace_warning(cls)
    own_classes[base] = cls
    return cls


DataFrame: Any = _subclass(pandas.DataFrame, frame_members())
Series: Any = _subclass(pandas.Series, series_members())
DataFrame.__array_ufunc__ = Series.__array_ufunc__ = guards.shared_by(
    DataFrame.__array_ufunc__, Series.__array_ufunc__
)
internals.install_constructors(DataFrame, Series)
internals.install_column_shortcut(DataFrame, Series)
