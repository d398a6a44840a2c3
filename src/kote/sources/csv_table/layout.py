"""Where the table lies in a file: under any titles and the header, and above any totals."""

import itertools
import re

from kote import _engine
from kote.errors import InvalidInputException
from kote.sources.csv import CsvText
from kote.sources.csv_table.options import Options
from kote.sources.csv_table.sample import Record, is_value, read_sample, value_columns
from kote.sources.csv_table.separators import common_width, find_separators

_MAX_TITLE_RECORDS = 40
_ROWS_COMPARED = 20
_TAIL_BYTES = 1 << 16
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)
_UNIT = re.compile(r"[\[(].*[\])]|[$€£¥%°].?")
_YEAR = re.compile(r"(19|20)\d\d")


class Layout:
    """Raises `CsvError` for a quote that is never closed."""

    header: list[str]
    """A name for each field, empty where it has none."""
    span: range
    """The bytes of the rows."""

    def __init__(self, text: CsvText, options: Options) -> None:
        self.text, self._options = text, options
        self._separators, offset = find_separators(text, options)
        sample = self._separators.sample(text, offset)
        self._check_encoding(sample)
        self._records = records = [record for record in sample if record.cells]
        self.width = len(options.columns) or common_width(records)[1]
        if options.pads and not options.columns:
            self.width = max((len(record.cells) for record in records), default=1)

        first = self._count_titles() if options.infers and options.skip is None else 0
        self.has_header = first < len(records) and self._is_header(first)
        self.header = [""] * self.width
        self.rows = records[first + self.has_header :]
        """The first few."""
        if self.has_header:
            self._take_header(records[first])
            offset = records[first].end
        elif first:
            offset = records[first].begin
        self.span = range(offset, text.file.size)
        if (options.tidies or options.skips_totals) and self.width > 1 and self.rows:
            if options.tidies:
                self._refuse_units()
            self.span = range(offset, self._end_of_rows())
        self.dialect = self._separators.dialect(
            # In a single column, a blank line is how NULL is written.
            skips_blank_lines=self.width > 1,
            pads_short_rows=options.pads,
            long_rows="cut" if options.cuts else "cut if empty",
        )

    @property
    def delimiter(self) -> str:
        return self._separators.delimiter

    def place(self, offset: int) -> str:
        """The file and the line of a byte, for a message."""
        return f"{self.text.name}, line {_engine.line_at(self.text.file, offset)}"

    def _check_encoding(self, sample: list[Record]) -> None:
        for record in sample:
            if re.search("[\udc80-\udcff]", "".join(record.cells)):
                raise _engine.CsvError(f"{self.place(record.begin)}: the text is not valid UTF-8")

    def _count_titles(self) -> int:
        """How many records come before the header, or else before the first row."""
        records = self._records
        for count, record in enumerate(records[:_MAX_TITLE_RECORDS]):
            if self._is_as_wide(record) and not self._is_sparse(record):
                above = records[:count]
                is_sure = count == 0 or (self._options.header is not False and self._names(count))
                if is_sure or all(map(self._is_title, above, records[1:])):
                    return count if is_sure or self._may_follow_titles(count) else 0
                break
        return 0

    def _is_as_wide(self, record: Record) -> bool:
        """Rows may end in separators that their header lacks."""
        size = len(record.cells)
        if size >= self.width:
            return not any(record.cells[self.width :])
        later = (row for row in self._records if row.begin > record.begin)
        return size > 1 and not any(any(row.cells[size:]) for row in later)

    def _is_sparse(self, record: Record) -> bool:
        fullest = max(each.filled for each in self._records[:_MAX_TITLE_RECORDS])
        is_remark = record.cells[0].startswith("# ") and record.filled < fullest
        # An unnamed index and one name are a header.
        is_index_header = len(record.cells) == 2 and record.cells[1] != ""
        return (
            is_remark
            or self._numbers_the_columns(record)
            or (2 * record.filled <= fullest and not is_index_header)
        )

    def _numbers_the_columns(self, record: Record) -> bool:
        """1, 2, 3 and so on, above the names."""
        numbers = [cell for cell in record.cells if is_value(cell)]
        later = next((row for row in self._records if row.begin > record.begin), record)
        is_counting = numbers == [str(number + 1) for number in range(len(numbers))]
        is_above_names = later.filled == self.width and not any(map(is_value, later.cells))
        return is_counting and len(numbers) > 2 and is_above_names

    def _is_title(self, record: Record, following: Record) -> bool:
        if record.filled == 0 or record.cells[0].startswith("#"):
            return True
        is_set_off = following.begin > record.end or following.filled == 0
        if not self._is_as_wide(record):
            return record.filled == 1 or is_set_off
        is_lone = record.filled == 1 and record.cells[0] != "" and not is_value(record.cells[0])
        return is_lone and (self.width > 2 or is_set_off)

    def _may_follow_titles(self, count: int) -> bool:
        """Rows without a header are trusted to start only after remarks, or after a gap."""
        last = self._records[count - 1]
        is_set_off = self._records[count].begin > last.end and not self._is_as_wide(last)
        return self._is_header(count) or last.cells[0].startswith("#") or is_set_off

    def _value_columns(self, first: int) -> set[int]:
        return value_columns(self._records[first : first + _ROWS_COMPARED], self._options.nulls)

    def _names(self, index: int) -> bool:
        """Whether a record plainly names the values below it."""
        cells = self._records[index].cells
        below = self._records[index + 1].cells if index + 1 < len(self._records) else []
        if _are_years(cells) and not _are_years(below):
            return True
        return any(
            cell.strip() and cell not in self._options.nulls and not is_value(cell)
            for place in self._value_columns(index + 1)
            for cell in cells[place : place + 1]
        )

    def _is_header(self, index: int) -> bool:
        options = self._options
        if options.header is not None or not options.infers:
            return bool(options.header)
        cells = [cell.strip().lower() for cell in self._records[index].cells]
        if self._names(index) or cells == [name.lower() for name in options.columns]:
            return True
        if options.columns:
            typed = zip(cells, options.columns.values(), strict=False)
            return any(kind.is_number and cell.isalpha() for cell, kind in typed)
        if index + 1 == len(self._records):
            return not any(map(is_value, cells))
        return not self._value_columns(index + 1)

    def _take_header(self, record: Record) -> None:
        names = [cell.strip() for cell in record.cells]
        if not self._options.columns and not self._options.pads:
            is_shorter = len(names) < self.width
            self.width = len(names) if is_shorter or any(names[self.width :]) else self.width
        self.header = [*names, *self.header][: self.width]

    def _refuse_units(self) -> None:
        first, *rest = self.rows
        filled = [place for place, cell in enumerate(first.cells) if cell.strip()]
        words = {first.cells[place].strip() for place in filled} - set(self._options.nulls)
        if (
            self.has_header
            and (any(map(_UNIT.fullmatch, words)) or len(words) > 1)
            and not any(map(is_value, words))
            and not any(map(str.isdigit, "".join(words)))
            and set(filled) <= value_columns(rest[:_ROWS_COMPARED], self._options.nulls)
        ):
            line = _engine.line_at(self.text.file, first.begin)
            raise InvalidInputException(
                f"Invalid Input Error: {self.place(first.begin)} seems to hold units or more "
                f"names. Drop it with skip={line} and names=[...], or keep it with header=true."
            )

    def _end_of_rows(self) -> int:
        """Leaves out last rows of bare separators. What looks like totals may be data: it asks."""
        start = max(self.span.start, self.span.stop - _TAIL_BYTES)
        lines = self.text.file.read(start, self.span.stop - start).splitlines(keepends=True)
        if start > self.span.start:
            start += len(lines.pop(0))
        ends = list(itertools.accumulate(map(len, lines), initial=start))
        nothing = f"{self.delimiter} \t\r\n".encode()
        has_dropped_totals = False
        while lines:
            if lines[-1].strip(nothing):
                if has_dropped_totals or not self._is_totals(lines[-1], ends[len(lines) - 1]):
                    break
                if not self._options.skips_totals:
                    raise InvalidInputException(
                        f"Invalid Input Error: {self.place(ends[len(lines) - 1])} seems to hold "
                        "totals. Drop it with skip_totals=true, or keep it with header=true."
                    )
                has_dropped_totals = True
            lines.pop()
        return ends[len(lines)]

    def _is_totals(self, line: bytes, offset: int) -> bool:
        if line.count((self._separators.quote or "\0").encode()) % 2 or not re.search(
            rb"(?i)total|sum", line
        ):
            return False
        cells = read_sample(self.text, self._separators.dialect(), offset, 1)[0].cells
        label = next((place for place, cell in enumerate(cells) if cell.strip()), 0)
        rows = [row for row in self.rows[:_ROWS_COMPARED] if row.begin < offset and row.filled]
        if not rows or not _TOTAL.fullmatch(cells[label].strip()):
            return False
        # Where "Total" is one more name among names, and its row is like theirs, it is data.
        lacks_cell = any(
            not cell and all(row.cells[place : place + 1] != [""] for row in rows)
            for place, cell in enumerate(cells)
        )
        is_grand = "grand" in cells[label].lower()
        is_odd = is_grand or lacks_cell or label in value_columns(rows, self._options.nulls)
        return is_odd or self._options.skips_totals


def _are_years(cells: list[str]) -> bool:
    numbers = [cell.strip() for cell in cells if is_value(cell)]
    if len(numbers) < 2 or not all(map(_YEAR.fullmatch, numbers)):
        return False
    steps = {int(later) - int(earlier) for earlier, later in itertools.pairwise(numbers)}
    return len(steps) == 1 and abs(steps.pop()) in (1, 5, 10)
