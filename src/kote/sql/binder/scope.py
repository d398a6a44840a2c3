"""Finding a column by name."""

from collections.abc import Sequence

from kote.errors import BinderException
from kote.messages import suggestion
from kote.sql.binder.correlation import Parts
from kote.sql.binder.rows import Column
from kote.sql.syntax.nodes import Name

_SCHEMAS = ("main", "memory", "temp")


class Found(Name):
    """A column that a star stood for. Its name alone might be ambiguous."""

    column: Column


class Scope:
    def __init__(self, columns: Sequence[Column]) -> None:
        self.columns = columns
        self._by_name: dict[str, list[Column]] = {}
        for column in columns:
            self._by_name.setdefault(column.name.lower(), []).append(column)

    def find(self, parts: Parts) -> tuple[Column, Parts] | None:
        """The column that `parts` starts with, and the struct fields that follow it."""
        for at in range(min(len(parts), 4) - 1, -1, -1):
            named = self._by_name.get(parts[at].lower())
            if named is None or any(it.lower() not in _SCHEMAS for it in parts[: max(at - 1, 0)]):
                continue
            table = parts[at - 1].lower() if at else None
            found = [it for it in named if (it.table == table if at else not it.is_hidden)]
            if not found and not at:
                found = [it for it in named if it.is_implicit]
            if len(found) > 1:
                choices = " or ".join(f'"{it.table}.{it.name}"' for it in found if it.table)
                raise BinderException(
                    f'Binder Error: the column name "{".".join(parts[: at + 1])}" is ambiguous. '
                    f"It could be {choices}."
                )
            if found:
                return found[0], parts[at + 1 :]
        return None

    def of_table(self, table: str) -> list[Column]:
        table = table.lower()
        return [it for it in self.columns if it.table == table and not it.is_implicit]

    def unknown(self, parts: Parts, aliases: Sequence[str] = ()) -> BinderException:
        tables = {column.table for column in self.columns if column.table}
        if len(parts) > 1 and parts[-2].lower() not in tables:
            return BinderException(
                f'Binder Error: there is no table "{parts[-2]}" in FROM.'
                + suggestion(parts[-2], tables)
            )
        names = [it.name for it in self.columns if len(parts) == 1 or it.table == parts[-2].lower()]
        return BinderException(
            f'Binder Error: the column "{".".join(parts)}" was not found.'
            + suggestion(parts[-1], [*names, *aliases])
        )
