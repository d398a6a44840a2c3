"""A result in ClickHouse's text formats."""

import functools
import json
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from kote.sql.binder.rows import Rows
from kote.sql.binder.values import text_rows
from kote.sql.clickhouse import spelling
from kote.sql.results.boxes import display_width, padded
from kote.sql.results.lines import Write, joined, json_object, or_else, write_lines, write_separated
from kote.sql.results.result_set import ResultSet
from kote.sql.value import Value

_WIDEST_NAME = 24
_MAGNITUDES = ((1e15, "quadrillion"), (1e12, "trillion"), (1e9, "billion"), (1e6, "million"))


class Answer(NamedTuple):
    rows: Rows
    are_nullable: Sequence[bool]
    started: float


def _separated(
    spell: Callable[[Value], Value], separator: str, has_names: bool, answer: Answer, write: Write
) -> int:
    rows = answer.rows
    if has_names:
        header = text_rows(rows.names, [rows.names])
        write_lines(header.plan, list(map(spell, header.values)), separator, write)
    return write_lines(rows.plan, list(map(spell, rows.values)), separator, write)


def _json_each_row(answer: Answer, write: Write) -> int:
    rows = answer.rows
    line = json_object(rows.names, list(map(spelling.for_json, rows.values)))
    return write_lines(rows.plan, [line], ",", write)


def _json(answer: Answer, write: Write) -> int:
    rows = answer.rows
    names = [json.dumps(name, ensure_ascii=False) for name in rows.names]
    types = map(spelling.type_name, (value.type for value in rows.values), answer.are_nullable)
    meta = ",\n".join(
        f'\t\t{{\n\t\t\t"name": {name},\n\t\t\t"type": {json.dumps(type)}\n\t\t}}'
        for name, type in zip(names, types, strict=True)
    )
    write(f'{{\n\t"meta":\n\t[\n{meta}\n\t],\n\n\t"data":\n\t[\n'.encode())
    parts: list[Value | str] = ["\t\t{"]
    for name, value in zip(names, rows.values, strict=True):
        parts += [f"{',' * (len(parts) > 1)}\n\t\t\t{name}: ", spelling.for_json(value)]
    count = write_separated(rows.plan, joined(*parts, "\n\t\t}"), write)
    elapsed = time.perf_counter() - answer.started
    statistics = f'\t"statistics":\n\t{{\n\t\t"elapsed": {elapsed:.9f}\n\t}}'
    end = f'\t],\n\n\t"rows": {count},\n\n{statistics}\n}}\n'
    write((end if count else f"\n{end}").encode())
    return count


def _pretty(is_compact: bool, answer: Answer, write: Write) -> int:
    rows = answer.rows
    types = [value.type for value in rows.values]
    texts = rows.with_values(or_else(spelling.plain(value), "ᴺᵁᴸᴸ") for value in rows.values)
    found = ResultSet(texts).tuples()
    if not found:
        return 0
    widths = [max(map(display_width, cells)) for cells in zip(*found, strict=True)]
    names = [_shortened(*pair) for pair in zip(rows.names, widths, strict=True)]
    widths = list(map(max, widths, map(display_width, names)))
    to_right = [it.is_number or it.is_timestamp or it.id == "DATE" for it in types]
    margin = " " * (len(str(len(found))) + 2)

    def rule(left: str, middle: str, right: str, line: str) -> str:
        return margin + left + middle.join(line * (width + 2) for width in widths) + right

    def across(cells: Sequence[str], bar: str) -> str:
        return f"{bar} {f' {bar} '.join(map(padded, cells, widths, to_right))} {bar}"

    if is_compact:
        lines = [
            "─" * (width - display_width(name)) for name, width in zip(names, widths, strict=True)
        ]
        titles = (
            line + name if right else name + line
            for name, line, right in zip(names, lines, to_right, strict=True)
        )
        head = [f"{margin}┌─{'─┬─'.join(titles)}─┐"]
    else:
        head = [rule(*"┏┳┓━"), margin + across(names, "┃"), rule(*"┡╇┩━")]
    has_tips = len(types) == 1 and types[0].is_number
    body = (
        f"{number}. ".rjust(len(margin)) + across(row, "│") + (_tip(row[0]) if has_tips else "")
        for number, row in enumerate(found, 1)
    )
    between = "\n" if is_compact else f"\n{rule(*'├┼┤─')}\n"
    write("\n".join([*head, between.join(body), rule(*"└┴┘─"), ""]).encode())
    return len(found)


def _shortened(name: str, width: int) -> str:
    room = max(width, _WIDEST_NAME)
    return name if len(name) <= room else f"{name[: room // 2]}⋯{name[-((room - 1) // 2) :]}"


def _tip(text: str) -> str:
    number = float(text) if text[-1].isdigit() else 0
    unit, word = next((it for it in _MAGNITUDES if abs(number) >= it[0]), (0, ""))
    return f" -- {number / unit:.2f} {word}" if abs(number) > _MAGNITUDES[-1][0] else ""


TEXT_FORMATS: dict[str, Callable[[Answer, Write], int]] = {
    **{
        name + "withnames" * has_names: functools.partial(_separated, spell, separator, has_names)
        for name, spell, separator in (
            ("csv", spelling.for_csv, ","),
            ("tsv", spelling.for_tsv, "\t"),
            ("tabseparated", spelling.for_tsv, "\t"),
        )
        for has_names in (False, True)
    },
    "json": _json,
    "jsoneachrow": _json_each_row,
    "pretty": functools.partial(_pretty, False),
    "prettycompact": functools.partial(_pretty, True),
}
"""Each writes the rows, and gives their number."""
