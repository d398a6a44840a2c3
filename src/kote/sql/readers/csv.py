"""`read_csv` in FROM: types that are named in its options, and the casts to them."""

from collections.abc import Sequence

from kote.errors import BinderException, ParserException
from kote.sources.csv_table import read_csv_table
from kote.sources.table import SourceTable, TypedExpr
from kote.sql import scalars
from kote.sql.binder.type_names import bind_type
from kote.sql.syntax import nodes
from kote.sql.syntax.dialect import parse
from kote.sql.value import Value
from kote.sql_types import SqlType

_TYPE_OPTIONS = ("columns", "types", "dtypes", "column_types")


def read_csv(paths: str | Sequence[str], /, **options: object) -> SourceTable:
    typed = {name: _types_in(options[name]) for name in _TYPE_OPTIONS if name in options}
    table = read_csv_table([paths] if isinstance(paths, str) else paths, **{**options, **typed})
    asked: dict[object, SqlType] = {}
    for types in typed.values():
        if isinstance(types, dict):
            asked.update((name.lower(), type_) for name, type_ in types.items())
        else:
            asked.update(enumerate(types))

    def column(place: int) -> TypedExpr:
        value = Value(*table.column(place))
        type_ = asked.get(table.names[place].lower()) or asked.get(place)
        value = value if type_ is None else scalars.cast(value, type_)
        return value.expr, value.type

    return table._replace(column=column)


def _types_in(option: object) -> dict[str, SqlType] | list[SqlType]:
    if isinstance(option, dict):
        return {name: _type_named(text) for name, text in option.items()}
    if isinstance(option, list):
        return [_type_named(text) for text in option]
    raise BinderException(f"Binder Error: types come in a struct or a list, not as {option!r}")


def _type_named(text: object) -> SqlType:
    if isinstance(text, SqlType):
        return text
    try:
        statements = parse(f"SELECT CAST(NULL AS {text})") if isinstance(text, str) else ()
    except ParserException:
        statements = ()
    match statements:
        case [nodes.Query(body=nodes.Select(items=[nodes.Item(value=nodes.Cast() as cast)]))]:
            return bind_type(cast.to)
    raise BinderException(f"Binder Error: {text!r} is not the name of a type")
