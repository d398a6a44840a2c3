"""A database's columns, and names and text as its SQL spells them."""

from typing import Literal, NamedTuple, TypeAlias

import pyarrow as pa

Dialect: TypeAlias = Literal["postgres", "sqlite"]


class DatabaseColumn(NamedTuple):
    name: str
    declared: str
    """The database's own name for its type."""
    type: pa.DataType
    selected: str
    """SQL for its values."""
    compared: str | None
    """SQL that compares as those values do, and that an index can serve if there is one."""


class Unsupported(Exception):
    """The rows might not come as they would through the connection's own driver."""


def quoted_name(*parts: str | None) -> str:
    return ".".join('"' + _whole(part).replace('"', '""') + '"' for part in parts if part)


def quoted_text(text: str, dialect: Dialect = "postgres") -> str:
    quoted = "'" + _whole(text).replace("'", "''") + "'"
    # Only with the E does a backslash mean the same whatever the session's settings.
    has_escapes = dialect == "postgres" and "\\" in text
    return "E" + quoted.replace("\\", "\\\\") if has_escapes else quoted


def _whole(text: str) -> str:
    if "\0" in text:
        raise Unsupported("a NUL character would end the statement")
    return text
