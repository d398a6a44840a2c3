"""Rows as a table to look at."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from kote.sql import scalars
from kote.sql.binder.rows import Rows
from kote.sql.results.result_set import ResultSet
from kote.sql_types import VARCHAR, SqlType

_MOST_COUNTED = 10_000
_NARROWEST_CUT = 20
_GAP_LINES = 3
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_SHORT_TYPES = {"TIMESTAMP WITH TIME ZONE": "timestamptz", "STRUCT": "struct", "ENUM": "enum"}


class _Shown(NamedTuple):
    name: str
    type: str
    cells: list[str]
    is_number: bool
    width: int


def boxed(
    rows: Rows,
    *,
    max_rows: int | None = None,
    max_width: int | None = None,
    max_col_width: int | None = None,
    null_value: str = "NULL",
) -> str:
    """With `max_rows`, only the first rows are computed, and those in the middle are left out."""
    most = None if max_rows is None else max(max_rows + 1, _MOST_COUNTED)
    texts = rows.with_values(scalars.cast(value, VARCHAR) for value in rows.values)
    texts.plan = texts.plan.limit(most)
    found = ResultSet(texts).tuples()
    count = len(found)
    footer = "0 rows" if count == 0 else ""
    if max_rows is not None and count > max_rows:
        gap = [("·",) * len(rows.columns)] * _GAP_LINES
        if count == most:
            found, footer = found[:max_rows] + gap, f"{count:,} rows or more"
        else:
            found = found[: max_rows - max_rows // 2] + gap + found[count - max_rows // 2 :]
            footer = f"{count:,} rows"
        footer += f" ({max_rows} shown)"
    columns = [
        _column(it.name, it.value.type, [null_value if row[n] is None else row[n] for row in found])
        for n, it in enumerate(rows.columns)
    ]
    if max_width is not None:
        columns, hidden = _fitted(columns, max_width, max_col_width or _NARROWEST_CUT)
        if hidden:
            footer = f"{footer}  {len(rows.columns)} columns ({hidden} hidden)".strip()
    return "".join(f"{line}\n" for line in [*_lines(columns), *filter(None, [footer])])


def display_width(text: str) -> int:
    if text.isascii():
        return len(text)
    visible = (it for it in text if not unicodedata.combining(it))
    return sum(2 if unicodedata.east_asian_width(it) in "WF" else 1 for it in visible)


def padded(text: str, width: int, to_right: bool) -> str:
    spaces = " " * (width - display_width(text))
    return spaces + text if to_right else text + spaces


def _column(name: str, type: SqlType, cells: Sequence[str]) -> _Shown:
    spelled = type.engine.kind if type.is_integer and not type.is_wide else str(type).lower()
    name, label, *lines = map(_on_one_line, [name, _SHORT_TYPES.get(type.id, spelled), *cells])
    return _Shown(
        name, label, lines, type.is_number, max(map(display_width, [name, label, *lines]))
    )


def _on_one_line(text: str) -> str:
    """Data must not be able to move the cursor of a terminal."""
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


def _fitted(columns: list[_Shown], room: int, narrowest: int) -> tuple[list[_Shown], int]:
    """Cuts the widest columns, and then leaves out those in the middle."""

    def excess(widths: Sequence[int]) -> int:
        return sum(width + 3 for width in widths) + 1 - room

    widest = room
    while widest > narrowest and excess([min(it.width, widest) for it in columns]) > 0:
        widest -= 1
    kept = [it._replace(width=min(it.width, widest)) for it in columns]
    while (
        len(kept) > 1 and excess([it.width for it in kept] + [1] * (len(kept) < len(columns))) > 0
    ):
        del kept[len(kept) // 2]
    hidden = len(columns) - len(kept)
    if hidden:
        kept.insert((len(kept) + 1) // 2, _Shown("…", "", ["…"] * len(kept[0].cells), False, 1))
    return kept, hidden


def _cut(text: str, width: int) -> str:
    if display_width(text) <= width:
        return text
    text = text[: width - 1]
    while display_width(text) >= width:
        text = text[:-1]
    return f"{text}…"


def _lines(columns: Sequence[_Shown]) -> list[str]:
    def rule(left: str, middle: str, right: str) -> str:
        return left + middle.join("─" * (it.width + 2) for it in columns) + right

    def centred(text: str, width: int) -> str:
        text = _cut(text, width)
        return padded(" " * ((width - display_width(text)) // 2) + text, width, False)

    cells = [
        [
            *(centred(text, it.width) for text in (it.name, it.type)),
            *(padded(_cut(text, it.width), it.width, it.is_number) for text in it.cells),
        ]
        for it in columns
    ]
    names, types, *body = (f"│ {' │ '.join(line)} │" for line in zip(*cells, strict=True))
    return [rule(*"┌┬┐"), names, types, *[rule(*"├┼┤")] * bool(body), *body, rule(*"└┴┘")]
