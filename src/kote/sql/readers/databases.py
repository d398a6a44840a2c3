"""`postgresql` and `sqlite` in FROM."""

from collections.abc import Mapping, Sequence
from typing import Any

from kote.errors import BinderException, CatalogException, InvalidInputException
from kote.sources.arrow_table import sql_type_of
from kote.sources.databases.addresses import Address
from kote.sources.databases.columns import Unsupported
from kote.sources.table import SourceTable

_USAGE = {
    "postgresql": "(url, table[, schema]) or"
    " ('host:port', database, table, user, password[, schema])",
    "sqlite": "(path, table)",
}
DATABASE_READERS = tuple(_USAGE)


def read_database(
    function: str, arguments: Sequence[Any], options: Mapping[str, object]
) -> SourceTable:
    from kote.sources.databases import postgresql, sqlite

    is_text = not options and all(isinstance(argument, str) for argument in arguments)
    try:
        match function, arguments if is_text else ():
            case "sqlite", [path, name]:
                table = sqlite.open_table(path, name)
            case "postgresql", [url, name, *schema] if len(schema) <= 1:
                table = postgresql.open_table(Address.of_url(url), name, "".join(schema))
            case "postgresql", [server, database, name, user, password, *schema] if (
                len(schema) <= 1
            ):
                place = Address.of_url(f"postgresql://{server}").settings
                address = Address({**place, "dbname": database, "user": user, "password": password})
                table = postgresql.open_table(address, name, "".join(schema))
            case _:
                raise BinderException(f"Binder Error: {function} takes text: {_USAGE[function]}")
    except LookupError as error:
        raise CatalogException(f"Catalog Error: {error}") from None
    except (ImportError, Unsupported, ValueError) as error:
        raise InvalidInputException(f"Invalid Input Error: {error}") from None
    plan, columns = table.scan(), table.origin.columns
    values = plan.columns
    return SourceTable(
        plan,
        [column.name for column in columns],
        lambda at: (values[at], sql_type_of(columns[at].type, columns[at].name)),
    )
