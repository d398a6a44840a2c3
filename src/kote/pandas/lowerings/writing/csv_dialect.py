"""When a field is quoted or escaped.

Python's `csv` module has changed its rules more than once, so they are read off its answers.
"""

import csv
import functools
from collections.abc import Sequence
from dataclasses import asdict, dataclass

import pandas

from kote._engine import CsvField, CsvFormat
from kote.pandas.plans import Decline

_MAX_LINE_END = 8


@dataclass(frozen=True)
class Dialect:
    """Arguments of `to_csv` that pandas has accepted, with its defaults filled in."""

    sep: str
    lineterminator: str
    quoting: int
    quotechar: str | None
    escapechar: str | None
    doublequote: bool

    def __post_init__(self) -> None:
        if not self._characters().isascii() or len(self.lineterminator) > _MAX_LINE_END:
            raise Decline("the separator, quote or line end is long or not ASCII")
        if self.quoting not in (
            csv.QUOTE_MINIMAL,
            csv.QUOTE_ALL,
            csv.QUOTE_NONNUMERIC,
            csv.QUOTE_NONE,
        ):
            raise Decline("the way of quoting is not one of the usual four")

    def spelt(self, text: str, *, is_alone: bool) -> str:
        """A field with this text, in a line that has no other fields or else some."""
        line = _line(self, (text,) if is_alone else (text, text), self.quoting)
        if line is None:
            raise Decline(f"the csv module refuses a field of {text!r}")
        return line if is_alone else line[: len(line) // 2]

    def format(self, fields: Sequence[CsvField], run_rows: int) -> CsvFormat:
        is_alone = len(fields) == 1
        if is_alone and self.quoting == csv.QUOTE_NONE:
            raise Decline("a lone field may be empty, which cannot be written without quotes")
        when_needed = csv.QUOTE_NONE if self.quoting == csv.QUOTE_NONE else csv.QUOTE_MINIMAL
        spellings = {c: _line(self, (c,), when_needed) for c in self._characters() + "\r\n\0"}
        # A character is written bare, after an escape, in quotes, or in quotes after an escape.
        written = {c: text for c, text in spellings.items() if text is not None}
        return CsvFormat(
            fields,
            separator=self.sep,
            line_end=self.lineterminator,
            quote=self.quotechar or '"',
            quoted_for="".join(c for c, text in written.items() if len(text) > 2),
            quoted_text="" if is_alone else None,
            escapes={c: t[len(t) // 2 - 1] for c, t in written.items() if len(t) % 2 == 0},
            forbidden="".join(spellings.keys() - written.keys()),
            booleans=("False", "True"),
            run_rows=run_rows,
        )

    def _characters(self) -> str:
        return self.sep + self.lineterminator + (self.quotechar or "") + (self.escapechar or "")


@functools.lru_cache(maxsize=256)
def _line(dialect: Dialect, texts: tuple[str, ...], quoting: int) -> str | None:
    """Without its end. None if it cannot be written."""
    keywords = {**asdict(dialect), "quoting": quoting}
    try:
        line: str = pandas.DataFrame([texts], dtype=object).to_csv(
            header=False, index=False, **keywords
        )
    except csv.Error:
        return None
    return line.removesuffix(dialect.lineterminator)
