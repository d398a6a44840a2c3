"""Types as a program sees them, in `description` and in a relation's `types`."""

from collections.abc import Sequence
from typing import Any

from kote.sql_types import SqlType


class ColumnType(str):
    """A type's spelling in SQL."""

    __slots__ = ()

    @property
    def id(self) -> str:
        """Its kind, without any digits or members."""
        if self.endswith("]"):
            return "list" if self.endswith("[]") else "array"
        return self.partition("(")[0].lower()

    def __repr__(self) -> str:
        return str(self)


class TypeGroup:
    """PEP 249's type object: it equals each type whose `id` starts or ends with one of these."""

    def __init__(self, *stems: str) -> None:
        self._stems = stems

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ColumnType):
            return self is other
        return other.id.startswith(self._stems) or other.id.endswith(self._stems)

    def __hash__(self) -> int:
        return hash(self._stems)


STRING = TypeGroup("varchar")
BINARY = TypeGroup("blob")
NUMBER = TypeGroup(
    "integer", "tinyint", "smallint", "bigint", "hugeint", "float", "double", "decimal"
)
DATETIME = TypeGroup("date", "time")


def description_of(names: Sequence[str], types: Sequence[SqlType]) -> list[tuple[Any, ...]]:
    return [(name, ColumnType(it), *[None] * 5) for name, it in zip(names, types, strict=True)]
