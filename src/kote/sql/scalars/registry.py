"""Functions by name, and the choice among a name's overloads."""

import functools
from collections.abc import Callable, Sequence
from types import EllipsisType
from typing import Literal, NamedTuple, TypeAlias, TypeVar

from kote.errors import BinderException, CatalogException
from kote.messages import suggestion
from kote.sql.scalars.casts import cast
from kote.sql.scalars.coercion import WRITTEN_TEXT, Source, cast_cost, source_of, type_of
from kote.sql.scalars.kernels import kernel
from kote.sql.scalars.literals import constant
from kote.sql.value import Value
from kote.sql_types import NULL, SqlType, decimal, list_of

Parameter: TypeAlias = SqlType | Literal["ANY", "DECIMAL", "LIST", "STRUCT", "ENUM"]
"""ANY and DECIMAL leave an argument as it is, even an integer. LIST makes an array a list."""
Parameters: TypeAlias = Sequence[Parameter | EllipsisType]
"""An ellipsis stands for any more like the one before it."""
Implementation: TypeAlias = Callable[..., Value]
_Declared = TypeVar("_Declared", bound=Implementation)

_MOST_REMEMBERED = 32
_ANY_COST = 5


class _Overload(NamedTuple):
    parameters: tuple[Parameter, ...]
    repeats_last: bool
    implementation: Implementation

    def __str__(self) -> str:
        return ", ".join([*map(str, self.parameters), *["..."] * self.repeats_last])


_overloads: dict[str, list[_Overload]] = {}
_forms: dict[str, Callable[[Sequence[Value], Sequence[str | None]], Value]] = {}


def function(names: str, *signatures: Parameters) -> Callable[[_Declared], _Declared]:
    """Declares a function under each of the space-separated `names`, for each signature."""

    def declare(implementation: _Declared) -> _Declared:
        for signature in signatures:
            fixed = tuple(each for each in signature if not isinstance(each, EllipsisType))
            overload = _Overload(fixed, len(fixed) < len(signature), implementation)
            for name in names.split():
                _overloads.setdefault(name, []).append(overload)
        return implementation

    return declare


def native(names: str, result: SqlType, *signatures: Parameters) -> Implementation:
    """Declares a function that is just the kernel of its first name."""
    return function(names, *signatures)(functools.partial(kernel, names.split()[0], result))


def with_named_arguments(
    name: str, implementation: Callable[[Sequence[Value], Sequence[str | None]], Value]
) -> None:
    _forms[name] = implementation


def function_names() -> list[str]:
    """Without those that start with an underscore, which other dialects are translated to."""
    return sorted(name for name in _overloads.keys() | _forms.keys() if not name.startswith("_"))


def call(name: str, arguments: Sequence[Value], names: Sequence[str | None] = ()) -> Value:
    """Any function or operator. `names` go with the arguments, as in `struct_pack(a := 1)`."""
    if name in _forms:
        return _forms[name](arguments, names)
    if len(arguments) > _MOST_REMEMBERED:
        implementation, targets = _resolve.__wrapped__(name, *map(source_of, arguments))
    else:
        implementation, targets = _resolve(name, *map(source_of, arguments))
    if targets is None:
        return implementation(*arguments)
    pairs = zip(arguments, targets, strict=True)
    return implementation(*[each if to is None else cast(each, to) for each, to in pairs])


def apply(name: str, *arguments: Value | float | str | None) -> Value:
    """As `call`, and an argument may be a Python constant."""
    return call(name, [it if isinstance(it, Value) else constant(it) for it in arguments])


@functools.lru_cache(maxsize=4096)
def _resolve(name: str, *sources: Source) -> tuple[Implementation, list[SqlType | None] | None]:
    """The cheapest overload, and what to cast each argument to, if any needs it."""
    if name not in _overloads:
        raise CatalogException(
            f"Catalog Error: Scalar Function with name {name} does not exist!"
            + suggestion(name, function_names())
        )
    fitting = [
        (sum(cost for cost, _ in matches), overload, [target for _, target in matches])
        for overload in _overloads[name]
        if (matches := _match(overload, sources)) is not None
    ]
    fitting.sort(key=lambda fit: fit[0])
    is_tie = len(fitting) > 1 and fitting[0][0] == fitting[1][0] and WRITTEN_TEXT in sources
    if not fitting or is_tie:
        problem = "Could not choose a best candidate for" if is_tie else "No function matches"
        raise BinderException(
            f"Binder Error: {problem} '{name}({', '.join(map(str, sources))})'."
            " You might need to add explicit type casts.\n\tCandidate functions:"
            + "".join(f"\n\t{name}({overload})" for overload in _overloads[name])
        )
    _, overload, targets = fitting[0]
    return overload.implementation, targets if any(targets) else None


def _match(
    overload: _Overload, sources: Sequence[Source]
) -> list[tuple[int, SqlType | None]] | None:
    parameters = overload.parameters
    if overload.repeats_last:
        parameters += parameters[-1:] * (len(sources) - len(parameters))
    if len(parameters) != len(sources):
        return None
    matches = []
    for source, parameter in zip(sources, parameters, strict=True):
        match = (_ANY_COST, None) if parameter == "ANY" else _match_one(source, parameter)
        if match is None:
            return None
        matches.append(match)
    return matches


def _match_one(source: Source, parameter: Parameter) -> tuple[int, SqlType | None] | None:
    type = type_of(source)
    if isinstance(parameter, SqlType):
        target = parameter
    elif parameter == "DECIMAL" and (type.is_number or type == NULL):
        cost = cast_cost(source, decimal(1, 0))
        return None if cost is None else (cost, decimal(1, 0) if type == NULL else None)
    elif parameter == "LIST" and (type.is_list or type == NULL):
        target = list_of(type.children[0] if type.is_list else NULL)
    else:
        return (0, None) if type.id == parameter else None
    cost = cast_cost(source, target)
    return None if cost is None else (cost, None if source == target else target)
