"""What one statement sees: a catalog and parameters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from kote.errors import CatalogException, InvalidInputException
from kote.sources.csv_table import is_csv_name
from kote.sources.parquet_table import is_parquet_name
from kote.sources.table import SourceTable
from kote.sql.binder.context import View
from kote.sql.binder.naming import spelled
from kote.sql.binder.rows import suggestion
from kote.sql.binder.table_functions import ROW_MAKERS
from kote.sql.catalog import Catalog, StoredTable, StoredView, key_of
from kote.sql.csv_files import CSV_READERS, read_csv
from kote.sql.parquet_files import PARQUET_READERS, read_parquet
from kote.sql.syntax import nodes
from kote.sql.syntax.nodes import Query, TableName
from kote.sql.value import Value


@dataclass(slots=True)
class StatementEnvironment:
    catalog: Catalog
    parameters: Mapping[str, Value]
    used_only_catalog: bool = True
    """Whether a plan bound here holds for as long as the catalog does."""

    def find_table(self, name: TableName) -> SourceTable | View:
        entry = self.catalog.get(key_of(name) or "")
        if isinstance(entry, StoredTable):
            return _source_of(entry)
        if isinstance(entry, StoredView):
            return View(entry.query, entry.columns)
        if is_csv_name(path := ".".join(name.parts)):
            return self.read("read_csv", [path], {})
        if is_parquet_name(path):
            return self.read("read_parquet", [path], {})
        raise CatalogException(
            f'Catalog Error: there is no table "{".".join(name.parts)}".'
            + suggestion(name.parts[-1], (it.name for it in self.catalog.values()))
        )

    def read(
        self, function: str, arguments: Sequence[object], options: Mapping[str, object]
    ) -> SourceTable | View:
        self.used_only_catalog = False
        if function in CSV_READERS:
            return read_csv(arguments, options)
        if function in PARQUET_READERS:
            return read_parquet(arguments, options)
        raise CatalogException(
            f'Catalog Error: there is no table function "{function}".'
            + suggestion(function, (*ROW_MAKERS, *CSV_READERS, *PARQUET_READERS))
        )

    def parameter(self, key: str) -> Value:
        self.used_only_catalog = False
        if key not in self.parameters:
            raise InvalidInputException(f"Invalid Input Error: no value is given for ${key}")
        return self.parameters[key]

    def column_rules(self, query: Query) -> Mapping[str, tuple[str, str | None, str | None]]:
        match query.body:
            case nodes.Select(items=[nodes.Item(value=nodes.Star())], source=TableName() as name):
                table = self.catalog.get(key_of(name) or "")
                if isinstance(table, StoredTable):
                    return _rules_of(table)
        return {}


def _source_of(table: StoredTable) -> SourceTable:
    plan, exprs = table.rows.scan()
    names = [column.name for column in table.columns]
    return SourceTable(plan, names, lambda place: (exprs[place], table.columns[place].type))


def _rules_of(table: StoredTable) -> dict[str, tuple[str, str | None, str | None]]:
    keys = {
        place: "PRI" if index.is_primary else "UNI"
        for index in sorted(table.indexes, key=lambda index: index.is_primary)
        if not index.name
        for place in index.columns
    }
    return {
        it.name: (
            "NO" if it.not_null else "YES",
            keys.get(place),
            it.default and spelled(it.default),
        )
        for place, it in enumerate(table.columns)
    }
