"""Where a file's rows are, and which of their fields become the columns and the index."""

import codecs
import io
import warnings
from collections.abc import Collection, Hashable
from typing import Any

import numpy as np
import pandas

from kote import _engine
from kote.pandas.internals import NO_DEFAULT
from kote.pandas.lowerings.reading.csv.arguments import Arguments, is_count
from kote.pandas.lowerings.reading.small_files import is_small
from kote.pandas.plans import Decline
from kote.pandas.plans.warned import rehearse
from kote.sources.csv import CsvText

_COLLECTIONS = (list, tuple, set, frozenset, range, np.ndarray, pandas.Index)
_ABOUT_THE_SOURCE = ("encoding", "compression", "memory_map", "sep", "delimiter")

# Below this share of `min_rows`, what each column costs outweighs what its rows save.
_FEW_ROWS = 0.05

Record = tuple[int, int, list[bytes]]


class Layout:
    """Raises `Decline` where pandas fails or warns on the first row, or has rules of its own."""

    span: range
    """The bytes of the rows."""
    width: int
    names: dict[int, Hashable]
    """The label of each field that is used and has one, in order."""
    index_fields: list[int]
    has_implicit_index: bool
    has_spare_field: bool
    """Rows have a last field without a name, which pandas drops in silence if it is empty."""
    first_row: Any
    """The frame that pandas makes of the first row, which has the right labels."""

    def __init__(self, text: CsvText, arguments: Arguments) -> None:
        self._text, self._arguments = text, arguments
        given = arguments.get("names")
        given = None if given is NO_DEFAULT else given
        header = _header_line(arguments.get("header", "infer"), given)
        *above, (begin, end, first) = self._first_records(1 if header is None else header + 2)
        if not first or (above and not above[-1][2]):
            raise Decline("the header or the first row is blank")
        if is_small((text.file.size - begin) / (end - begin), text.file.size, _FEW_ROWS):
            raise Decline("the file has few rows", row_work=False)
        self.first_row = self._rehearse(end)

        self.has_repeated_names = False
        self.width = max(len(first), len(above[-1][2]) if above else 0)
        if given is not None:
            names = self._given_names(given, has_header=bool(above))
        else:
            names = self._header_names(above[-1]) if above else list(range(self.width))
        self._assign(names, is_given=given is not None)

        stop, count = text.file.size, arguments.get("nrows")
        if count is not None:
            stop = _engine.skip_csv_records(text.file, arguments.dialect(), begin, int(count))
        self.span = range(begin, stop)

    @property
    def column_fields(self) -> list[int]:
        return [field for field in self.names if field not in self.index_fields]

    def field_for(self, key: object) -> int:
        """The field that a label, or a position among the fields that are used, stands for."""
        fields = list(self.names)
        if type(key) is str and key in self.names.values():
            return fields[list(self.names.values()).index(key)]
        labels_are_positions = all(
            type(name) is str or name == position
            for position, name in enumerate(self.names.values())
        )
        if is_count(key) and labels_are_positions and (position := int(str(key))) < len(fields):
            return fields[position]
        raise Decline(f"{key!r} is neither a label nor plainly a position")

    def _first_records(self, count: int) -> list[Record]:
        file, arguments = self._text.file, self._arguments
        every_line = arguments.dialect(skips_blank_lines=False)
        skipped = _skipped_lines(arguments.get("skiprows"))
        records: list[Record] = []
        line, offset = 0, self._text.start
        while len(records) < count:
            if run := _run_from(line, skipped):
                offset = _engine.skip_csv_records(file, every_line, offset, run)
            found = _engine.csv_records(file, every_line, offset, 1)
            if not found:
                raise Decline("the file has no rows", row_work=False)
            line, offset = line + run + 1, found[0][1]
            if found[0][2] or not arguments.skips_blank_lines:
                records += found
        if skipped and (skipped[-1] if isinstance(skipped, range) else max(skipped)) >= line:
            raise Decline("skiprows leaves out rows after the first")
        return records

    def _rehearse(self, end: int) -> Any:
        head = self._text.file.read(0, end)
        if b"\0" in head or codecs.BOM_UTF8 in head[self._text.start :]:
            raise Decline("the header has a NUL, or another byte order mark")
        arguments = self._arguments
        if "sep" in arguments.keywords and "delimiter" in arguments.keywords:
            raise Decline("both sep and delimiter are given")
        keywords = {k: v for k, v in arguments.keywords.items() if k not in _ABOUT_THE_SOURCE}
        try:
            head.decode()
            frame, warned = rehearse(
                lambda: pandas.read_csv(io.BytesIO(head), sep=arguments.delimiter, **keywords)
            )
        except Exception as error:
            raise Decline(str(error)) from None
        # Those of this very class are about dates, and come again when these are parsed.
        if any(category is not UserWarning for _, category in warned):
            raise Decline("pandas warns of these arguments")
        if len(frame) != 1:
            raise Decline("pandas finds the first row elsewhere")
        return frame

    def _given_names(self, given: Any, has_header: bool) -> list[Hashable]:
        names = list(given)
        if not all(type(name) is str for name in names) and names != list(range(len(names))):
            raise Decline("names are neither texts nor the positions")
        if len(names) > self.width:
            if has_header or self._arguments.get("usecols") is not None:
                raise Decline("there are more names than fields")
            self.width = len(names)
        return names

    def _header_names(self, header: Record) -> list[Hashable]:
        names: list[Hashable] = [field.decode() for field in header[2]]
        distinct = set(names)
        if len(distinct) == len(names) and "" not in distinct:
            return names
        named = [name for name in names if name]
        self.has_repeated_names = len(set(named)) != len(named)
        quoted = ",".join('"' + str(name).replace('"', '""') + '"' for name in names)
        with warnings.catch_warnings(action="ignore"):
            return list(pandas.read_csv(io.StringIO(quoted)).columns)

    def _assign(self, names: list[Hashable], is_given: bool) -> None:
        index_col, usecols = self._arguments.get("index_col"), self._arguments.get("usecols")
        keys = [] if index_col is None or index_col is False else index_col
        keys = list(keys) if isinstance(keys, list | tuple) else [keys]
        num_unnamed = self.width - len(names)
        self.has_spare_field = num_unnamed == 1 and usecols is None and index_col is False
        self.has_implicit_index = num_unnamed > 0 and usecols is None and not self.has_spare_field
        if self.has_implicit_index:
            self.index_fields = list(range(num_unnamed))
            if index_col is False or (index_col is not None and keys != self.index_fields):
                raise Decline("the rows have more fields than there are names")
            self.names = dict(enumerate(names, num_unnamed))
        else:
            self.names = dict(enumerate(names)) if usecols is None else self._used(names, is_given)
            self.index_fields = [self.field_for(key) for key in keys]
        labels = [self.names[field] for field in self.column_fields]
        if not labels or labels != self.first_row.columns.tolist():
            raise Decline("pandas chooses other columns, or none")
        if len(set(self.index_fields)) != len(self.index_fields):
            raise Decline("index_col repeats a column")

    def _used(self, names: list[Hashable], is_given: bool) -> dict[int, Hashable]:
        usecols = self._arguments.get("usecols")
        if callable(usecols):
            usecols = [name for name in names if type(name) is str and usecols(name)]
        if not isinstance(usecols, _COLLECTIONS):
            raise Decline("usecols is not a collection")
        chosen = set(usecols)
        is_by_position = all(is_count(key) and key < self.width for key in chosen)
        if is_given and not all(type(name) is str for name in names):
            raise Decline("usecols may be labels or positions")
        if is_given and is_by_position and len(chosen) == len(names):
            return dict(zip(sorted(map(int, chosen)), names, strict=True))
        if len(names) != self.width and self._arguments.get("index_col") is not False:
            raise Decline("the rows have more fields than there are names")
        return {
            n: name for n, name in enumerate(names) if (n if is_by_position else name) in chosen
        }


def _header_line(header: Any, names: object) -> int | None:
    if isinstance(header, str) and header == "infer":
        return 0 if names is None else None
    if header is not None and not is_count(header):
        raise Decline("header is not one line")
    return None if header is None else int(header)


def _skipped_lines(skiprows: Any) -> range | set[int]:
    if skiprows is None or is_count(skiprows):
        return range(skiprows or 0)
    if isinstance(skiprows, range) and skiprows.step == 1:
        return skiprows
    if not (isinstance(skiprows, _COLLECTIONS) and all(map(is_count, skiprows))):
        raise Decline("skiprows is not a count or a collection of lines")
    return set(map(int, skiprows))


def _run_from(line: int, skipped: Collection[int]) -> int:
    """How many lines in a row are skipped."""
    if isinstance(skipped, range):
        return skipped.stop - line if line in skipped else 0
    return next(run for run in range(len(skipped) + 1) if line + run not in skipped)
