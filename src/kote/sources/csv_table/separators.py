"""Which separator, quote and escape a file uses: those that give the most rows of one width."""

import collections
import dataclasses
import re
from dataclasses import dataclass
from typing import Any

from kote import _engine
from kote._engine import CsvDialect
from kote.sources.csv import CsvText
from kote.sources.csv_table.options import Options
from kote.sources.csv_table.sample import Record, read_sample

# In case of a tie the first wins, since the later ones are the more likely to occur in text.
_SEPARATORS = "\t;|,"
_NO_SEPARATOR = "\x1f"
_SAMPLE_RECORDS = 100
_HEAD_BYTES = 1 << 16
_DECLARATION = re.compile(rb'"?sep=([\t -~])"?\1*(\r\n|\n|\r)', re.IGNORECASE)
_DOUBLED_QUOTE = re.compile(rb'[^,;\t|\r\n\\]""|""[^,;\t|\r\n]')


@dataclass(frozen=True)
class Separators:
    delimiter: str
    quote: str | None
    escape: str | None = None
    skips_spaces: bool = False

    def dialect(self, **rules: Any) -> CsvDialect:
        return CsvDialect(
            self.delimiter,
            quote=self.quote,
            escape=None if self.escape == self.quote else self.escape,
            skips_leading_spaces=self.skips_spaces,
            **rules,
        )

    def sample(self, text: CsvText, offset: int) -> list[Record]:
        return read_sample(text, self.dialect(skips_blank_lines=False), offset, _SAMPLE_RECORDS)


def common_width(records: list[Record]) -> tuple[int, int]:
    """How many records have the commonest width, and that width."""
    counts = collections.Counter(len(record.cells) for record in records if record.cells)
    return max(((count, width) for width, count in counts.items()), default=(0, 1))


def find_separators(text: CsvText, options: Options) -> tuple[Separators, int]:
    """Also returns the offset after the lines that are to be skipped."""
    offset, delimiter = text.start, options.delimiter
    if options.skip:
        lines = CsvDialect(delimiter or ",", quote=None, skips_blank_lines=False)
        offset = _engine.skip_csv_records(text.file, lines, offset, options.skip)
    head = text.file.read(offset, min(_HEAD_BYTES, text.file.size - offset))
    if options.infers and (declared := _DECLARATION.match(head)):
        offset, delimiter = offset + declared.end(), delimiter or declared[1].decode()
    quote = '"' if options.quote is None else options.quote or None
    usual = Separators(delimiter or ",", quote, options.escape or None)
    if not options.infers:
        return usual, offset

    present = delimiter or [mark for mark in _SEPARATORS if mark.encode() in head]
    candidates = [dataclasses.replace(usual, delimiter=mark) for mark in present if mark != quote]
    if options.escape is None and b'\\"' in head and not _DOUBLED_QUOTE.search(head):
        candidates[:0] = [dataclasses.replace(each, escape="\\") for each in candidates]
    if options.quote is None and b'"' not in head and b"'" in head:
        candidates += [dataclasses.replace(each, quote="'") for each in candidates]
    best, best_score, records, fault = None, 0, [], None
    for candidate in candidates:
        try:
            sample = candidate.sample(text, offset)
        except _engine.CsvError as error:
            fault = fault or (error if candidate.quote == quote else None)
            continue
        if (score := _score(sample, options)) > best_score:
            best, best_score, records = candidate, score, sample
    if best is None and fault is not None:
        raise fault
    if best is None:
        return _for_one_column(text, offset, usual, options), offset
    return dataclasses.replace(best, skips_spaces=_is_spaced(records)), offset


def _score(sample: list[Record], options: Options) -> int:
    count, width = common_width(sample)
    if options.columns:
        width = len(options.columns)
        count = sum(len(record.cells) == width for record in sample)
    if options.delimiter:
        return count + 1
    if width == 2 and _is_one_column_of_decimals(sample):
        return 0
    return count if width > 1 else 0


def _is_one_column_of_decimals(sample: list[Record]) -> bool:
    name, *rows = (record for record in sample if record.cells)
    return (
        len(name.cells) == 1
        and all(row.end - row.begin < 40 for row in rows)
        and all(re.fullmatch(r"-?\d+(,\d+)?", ",".join(row.cells)) for row in rows)
        and not name.cells[0].startswith("#")
    )


def _for_one_column(text: CsvText, offset: int, usual: Separators, options: Options) -> Separators:
    """A first line of several fields over shorter ones is no single column, but a fault."""
    if not options.columns:
        for mark in _SEPARATORS:
            candidate = dataclasses.replace(usual, delimiter=mark)
            first = read_sample(text, candidate.dialect(), offset, 1)
            if first and len(first[0].cells) > 1 and (mark == "," or options.pads):
                return candidate
    elif len(options.columns) > 1:
        return usual
    return dataclasses.replace(usual, delimiter=_NO_SEPARATOR)


def _is_spaced(records: list[Record]) -> bool:
    """Whether a space follows each separator, as when people type. A quote may come without."""
    width = common_width(records)[1]
    rows = [record.cells[1:] for record in records if len(record.cells) == width]
    cells = [cell for row in rows for cell in row if cell]
    spaced = sum(cell.startswith(" ") for cell in cells)
    is_first_spaced = bool(rows) and all(cell.startswith(" ") for cell in rows[0] if cell)
    return is_first_spaced and 2 * spaced > len(cells)
