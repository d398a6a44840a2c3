"""The first records of a file, and what their cells look like."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from kote import _engine
from kote._engine import CsvDialect
from kote.sources.csv import CsvText

_VALUE = re.compile(
    r"[-+]?(\d[\d.,'\s]*|[.,]\d+)(e[-+]?\d+)?|true|false"
    r"|(\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|\d\d?[ -][a-z]{3,9}[ -]\d{2,4}|\d\d?:\d\d)([ T:]\d.*)?",
    re.IGNORECASE,
)


class Record(NamedTuple):
    begin: int
    end: int
    cells: list[str]
    """A blank line has none."""

    @property
    def filled(self) -> int:
        return sum(1 for cell in self.cells if cell.strip())


def read_sample(text: CsvText, dialect: CsvDialect, offset: int, count: int) -> list[Record]:
    """Bytes that are not UTF-8 are kept as surrogates. Raises `CsvError`."""
    return [
        Record(begin, end, [field.decode(errors="surrogateescape") for field in fields])
        for begin, end, fields in _engine.csv_records(text.file, dialect, offset, count)
    ]


def is_value(cell: str) -> bool:
    """Whether this looks like a number, a boolean or a time, and so not like a name."""
    return _VALUE.fullmatch(cell.strip()) is not None


def value_columns(rows: Sequence[Record], nulls: Sequence[str]) -> set[int]:
    """The columns in which most cells that are filled hold values."""
    leads: dict[int, int] = {}
    for row in rows:
        for place, cell in enumerate(row.cells):
            if cell.strip() and cell not in nulls:
                leads[place] = leads.get(place, 0) + (1 if is_value(cell) else -1)
    return {place for place, lead in leads.items() if lead > 0}
