"""Times as text."""

import re
import time

from kote._engine import Expr, call, cast, format_time, literal
from kote.pandas.elementwise import scalars
from kote.pandas.elementwise.logic import is_outside
from kote.pandas.elementwise.times.ticks import PER_SECOND
from kote.pandas.elementwise.times.zones import wall_clock
from kote.pandas.plans import Column, Decline, Rows
from kote.pandas.plans.dtypes import INT64

_DIRECTIVE = re.compile(r"%(.?)", re.DOTALL)
_WRITTEN = "YyGmbBdejaAuwUWVHIpMSfFTRD%"
_NAMED = "aAbBp"
_SECONDS_OF_YEAR_1000 = -30_610_224_000
_SECONDS_OF_YEAR_10000 = 253_402_300_800
_FRACTIONS = ((10**6, ".%n"), (10**3, ".%f"), (1, ".%g"))


def require_directives(format: str, allowed: str) -> None:
    if not scalars.is_text(format) or not format or "\0" in format:
        raise Decline("the format is not plain text")
    letters = _DIRECTIVE.findall(format)
    if not all(letter and letter in allowed for letter in letters):
        raise Decline("the format has a directive that the engine lacks")
    if any(letter in _NAMED for letter in letters):
        names = time.strftime("%a %A %b %B %p", (2000, 10, 4, 13, 0, 0, 2, 278, 0))
        if names != "Wed Wednesday Oct October PM":
            raise Decline("the locale's names are not English")


def require_four_digit_years(times: Expr, rows: Rows) -> None:
    """Python holds no later year, and how an earlier one is padded depends on the system."""
    per_second = PER_SECOND[times.type.unit]
    # A week's margin keeps the ISO year in range too.
    least, most = _SECONDS_OF_YEAR_1000 + 7 * 86400, _SECONDS_OF_YEAR_10000 - 7 * 86400
    if times.type.unit != "ns" and rows.any(
        is_outside(times, least * per_second, most * per_second)
    ):
        raise Decline("a year does not have four digits")


def formatted(column: Column, format: str, rows: Rows) -> Expr:
    """`dt.strftime`."""
    require_directives(format, _WRITTEN)
    require_four_digit_years(column.expr, rows)
    return format_time(wall_clock(column, rows).expr, format)


def as_text(column: Column, rows: Rows) -> Expr:
    """`astype(str)` of datetimes without a zone, all as precise as the most precise one."""
    value = column.expr
    require_four_digit_years(value, rows)
    per_second = PER_SECOND[value.type.unit]

    def has_rest(step: int) -> bool:
        rest = call("mod", cast(value, INT64), literal(step, INT64))
        return step > 1 and rows.any(call("ne", rest, literal(0, INT64)))

    if not has_rest(86400 * per_second):
        return format_time(value, "%F")
    if not has_rest(per_second):
        return format_time(value, "%F %T")
    fraction = next(shown for parts, shown in _FRACTIONS if has_rest(per_second // parts))
    return format_time(value, f"%F %T{fraction}")
