"""Rows as lines of CSV or JSON. The engine formats them, on every core."""

import json
from collections.abc import Callable, Container, Sequence
from typing import NamedTuple, TypeAlias

from kote import _engine
from kote._engine import CsvField, CsvFormat, Plan
from kote.sinks.streaming import streamed
from kote.sources.table import unique_names
from kote.sql import scalars
from kote.sql.binder.rows import Rows
from kote.sql.binder.values import text_rows
from kote.sql.scalars.functions.structs import fields_of
from kote.sql.scalars.kernels import if_else, is_present, kernel, only_if, varchar
from kote.sql.value import Value
from kote.sql_types import VARCHAR, SqlType

Write: TypeAlias = Callable[[bytes], object]

JSON_ESCAPES = {
    character: json.dumps(character)[1:-1] for character in ('"', "\\", *map(chr, range(32)))
}


class CsvStyle(NamedTuple):
    header: bool = True
    separator: str = ","
    line_end: str = "\n"
    quote: str = '"'
    escape: str = '"'
    null: str = ""
    always_quoted: Container[int] = ()


def write_csv(rows: Rows, style: CsvStyle, write: Write) -> int:
    """Gives the number of rows."""

    def lines(of: Rows) -> int:
        places = range(len(of.columns))
        format = CsvFormat(
            [
                CsvField(missing=style.null, always_quoted=place in style.always_quoted)
                for place in places
            ],
            separator=style.separator,
            line_end=style.line_end,
            quote=style.quote or '"',
            quoted_for=style.quote and f"{style.separator[0]}{style.quote}\r\n#",
            quoted_text=style.null if style.quote else None,
            escapes=dict.fromkeys((style.quote, style.escape), style.escape) if style.quote else {},
        )
        values = [it if _has_csv_form(it.type) else as_text(it) for it in of.values]
        with streamed(of.plan, [value.expr for value in values]) as stream:
            return _engine.write_csv(stream, format, write)

    if style.header:
        lines(text_rows(rows.names, [rows.names]))
    return lines(rows)


def _has_csv_form(type: SqlType) -> bool:
    return type.is_float or type.id == "BOOLEAN" or (type.is_integer and not type.is_wide)


def write_lines(plan: Plan, fields: Sequence[Value], separator: str, write: Write) -> int:
    """Writes texts as they are, a line for each row."""
    format = CsvFormat(
        [CsvField()] * len(fields),
        separator=separator,
        line_end="\n",
        quote='"',
        quoted_for="",
        quoted_text=None,
        escapes={},
    )
    with streamed(plan, [field.expr for field in fields]) as stream:
        return _engine.write_csv(stream, format, write)


def write_json(rows: Rows, write: Write, *, as_array: bool) -> int:
    """An object for each row, on a line of its own."""
    line = json_object(unique_names(rows.names), list(map(_json_of, rows.values)))
    if not as_array:
        return write_lines(rows.plan, [line], ",", write)
    write(b"[\n")
    count = write_separated(rows.plan, joined("\t", line), write)
    write(b"]\n")
    return count


def write_separated(plan: Plan, line: Value, write: Write) -> int:
    """With a comma at the end of every line but the last."""
    pending = b""

    def write_but_end(lines: bytes) -> None:
        nonlocal pending
        if lines:
            write(pending + lines[:-2])
            pending = lines[-2:]

    count = write_lines(plan, [joined(line, ",")], ",", write_but_end)
    write(pending[1:])
    return count


def _json_of(value: Value) -> Value:
    type = value.type
    if type.is_list:
        text = listed(value, _json_of)
    elif type.id == "STRUCT":
        text = only_if(
            json_object(type.names, list(map(_json_of, fields_of(value)))), is_present(value)
        )
    elif type.is_float:
        # JSON has no spelling for infinity and NaN.
        text = only_if(as_text(value), scalars.call("isfinite", [value]))
    elif type.is_number or type.id == "BOOLEAN":
        text = as_text(value)
    else:
        text = escaped(as_text(value), JSON_ESCAPES, '"')
    return or_else(text, "null")


def json_object(names: Sequence[str], members: Sequence[Value]) -> Value:
    parts: list[Value | str] = []
    for name, member in zip(names, members, strict=True):
        parts += [f"{',' if parts else '{'}{json.dumps(name, ensure_ascii=False)}:", member]
    return joined(*parts, "}")


def as_text(value: Value) -> Value:
    return scalars.cast(value, VARCHAR)


def joined(*parts: Value | str) -> Value:
    """A part that is NULL is left out."""
    return scalars.call("concat", [varchar(it) if isinstance(it, str) else it for it in parts])


def or_else(text: Value, if_null: str) -> Value:
    return if_else(is_present(text), text, varchar(if_null))


def escaped(text: Value, escapes: dict[str, str], quote: str = "") -> Value:
    """Between quotes, with each of some ASCII characters replaced."""
    return kernel(
        "escape", VARCHAR, text, options=(quote, *(old + new for old, new in escapes.items()))
    )


def listed(values: Value, spell: Callable[[Value], Value]) -> Value:
    """`[a,b]`, or NULL. `spell` never gives NULL."""
    parameters = scalars.lambda_parameters(values)
    spelled = scalars.call_lambda("list_transform", values, parameters, spell(parameters[0]))
    inside = scalars.call("array_to_string", [spelled, varchar(",")])
    return only_if(joined("[", inside, "]"), is_present(values))
