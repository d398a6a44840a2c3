"""Times to and from text, by a format."""

import functools
import re
from functools import partial

from kote import _engine
from kote.errors import InvalidInputException
from kote.sql.scalars.functions.conditionals import coalesce
from kote.sql.scalars.kernels import holds, is_present, known_text, null, unless, varchar
from kote.sql.scalars.literals import members_of
from kote.sql.scalars.registry import function
from kote.sql.value import Value
from kote.sql_types import DATE, TIMESTAMP, TIMESTAMP_NS, TIMESTAMP_TZ, VARCHAR, list_of

_DIRECTIVE = re.compile(r"%-?.?", re.DOTALL)
_SHORTHANDS = {"%c": "%Y-%m-%d %H:%M:%S", "%x": "%Y-%m-%d", "%X": "%H:%M:%S", "%h": "%b"}


def _constant_format(format: Value) -> str | None:
    if not format.expr.is_literal:
        raise InvalidInputException("Invalid Input Error: a time's format must be a constant")
    return known_text(format)


def _rewritten(format: str, others: dict[str, str]) -> str:
    table = _SHORTHANDS | others
    return _DIRECTIVE.sub(lambda found: table.get(found[0], found[0]), format)


def _bad_format(format: str, error: ValueError) -> InvalidInputException:
    return InvalidInputException(f'Invalid Input Error: in the format "{format}", {error}')


def _format_time(time: Value, format: Value) -> Value:
    text = _constant_format(format)
    if text is None:
        return null(VARCHAR)
    zone = {"%z": "+00", "%Z": "UTC" if time.type == TIMESTAMP_TZ else ""}
    try:
        return Value(_engine.format_time(time.expr, _rewritten(text, zone)), VARCHAR)
    except ValueError as error:
        raise _bad_format(text, error) from None


for _type in (DATE, TIMESTAMP, TIMESTAMP_NS, TIMESTAMP_TZ):
    function("strftime", [_type, VARCHAR])(_format_time)
    function("strftime", [VARCHAR, _type])(lambda format, time: _format_time(time, format))
for _name, _format in (("dayname", "%A"), ("monthname", "%B")):
    function(_name, [DATE], [TIMESTAMP], [TIMESTAMP_TZ])(
        partial(_format_time, format=varchar(_format))
    )


def _parse_time(tries: bool, text: Value, formats: Value) -> Value:
    is_list = formats.type.is_list and formats.expr.is_literal
    given = map(_constant_format, members_of(formats) if is_list else [formats])
    known = [format for format in given if format is not None]
    if not known:
        return null(TIMESTAMP)
    used = {directive for format in known for directive in _DIRECTIVE.findall(format)}
    type = TIMESTAMP_TZ if "%z" in used else TIMESTAMP_NS if "%n" in used else TIMESTAMP
    attempts = []
    for format in known:
        try:
            parsed = _engine.parse_time(
                text.expr, _rewritten(format, {}), type.engine, offsets="apply", lenient=True
            )
        except ValueError as error:
            raise _bad_format(format, error) from None
        attempts.append(Value(parsed, type))
    time = functools.reduce(coalesce, attempts)
    if tries:
        return time
    is_bad = holds("and", holds("is_missing", time), is_present(text))
    message = 'Could not parse string "{}" according to format "{}"'
    return unless(is_bad, time, "input", message, text, varchar('" or "'.join(known)))


for _name in ("strptime", "try_strptime"):
    function(_name, [VARCHAR, VARCHAR], [VARCHAR, list_of(VARCHAR)])(
        partial(_parse_time, _name != "strptime")
    )
