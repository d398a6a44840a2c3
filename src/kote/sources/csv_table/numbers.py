"""The ways to write a number, as readings for the parser to try in order."""

import functools
import itertools
from typing import Literal, NamedTuple, TypeAlias

from kote._engine import CsvReading
from kote.sources.csv_table.options import Options
from kote.sql_types import BOOLEAN, DATE, TIMESTAMP, TIMESTAMP_TZ, SqlType

_Kind: TypeAlias = Literal["integer", "float", "boolean", "time", "text"]


class Way(NamedTuple):
    """A reading. `point` is the decimal mark that it implies, if any."""

    kind: _Kind
    point: str | None = None
    thousands: str | None = None
    is_strict: bool = True

    @property
    def reading(self) -> CsvReading:
        return _reading(self)


TEXT = Way("text")
_OTHER_MARK = {".": ",", ",": "."}


def ways_for(asked: SqlType | None, options: Options, point: str | None = None) -> list[Way]:
    """The last is always text. Without `point` or the option, either decimal mark is tried."""
    point = options.point or point or _OTHER_MARK.get(options.thousands or "")
    numbers = [Way("integer")]
    for mark in point or ".,":
        numbers += _with_point(mark, options.thousands)
    has_formats = options.date_format or options.time_format
    times = [] if has_formats else [Way("time")]
    if asked is None:
        return [TEXT] if options.all_text else [*numbers, Way("boolean"), *times, TEXT]
    if asked.is_number:
        # A plus and leading zeros are no sign of a code in a column that is said to be numbers.
        lenient = [Way("integer", is_strict=False), Way("float", point or ".", is_strict=False)]
        return [*lenient, *numbers[1:], TEXT]
    if asked == BOOLEAN:
        return [Way("boolean"), TEXT]
    return [*times, TEXT] if asked in (DATE, TIMESTAMP, TIMESTAMP_TZ) else [TEXT]


def _with_point(point: str, thousands: str | None) -> list[Way]:
    separators = [_OTHER_MARK[point], " " if point == "," else "'"]
    if thousands is not None:
        separators = [thousands] if thousands else []
    kinds: tuple[_Kind, ...] = ("integer", "float")
    grouped = [Way(kind, point, mark) for mark in separators for kind in kinds]
    return [Way("float", point), *grouped]


@functools.cache
def _reading(way: Way) -> CsvReading:
    return CsvReading(
        way.kind,
        point=way.point or ".",
        thousands=way.thousands,
        is_strict=way.is_strict,
        takes_nan=True,
        trues=_in_any_case("t", "yes") if way.kind == "boolean" else (),
        falses=_in_any_case("f", "no") if way.kind == "boolean" else (),
    )


def _in_any_case(*words: str) -> list[str]:
    cases = (itertools.product(*zip(word, word.upper(), strict=True)) for word in words)
    return ["".join(letters) for letters in itertools.chain(*cases)]
