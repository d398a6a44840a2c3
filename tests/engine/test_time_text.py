"""The options of `parse_time` and `format_time` that the pandas face does not use."""

import pyarrow as pa
import pytest

from kote import _engine
from kote._engine import Array, Plan, Settings, Table, Type, format_time, lookup, parse_time

MILLIS = Type("timestamp", unit="ms")


def reformatted(text, format=None, type_=MILLIS, shown="%F %T.%g", **options):
    plan = Plan.scan(Table.of_length(1))
    texts = lookup(Array.from_arrow(pa.chunked_array([[text]]), Type("string")), plan.columns[0])
    value = format_time(parse_time(texts, format, type_, **options), shown)
    (chunk,) = _engine.run(plan, [value], Settings(threads=1)).take_strings(0)
    return pa.array(chunk)[0].as_py()


@pytest.mark.parametrize(
    ("text", "options", "want"),
    [
        ("2024-03-01 00:30+01", {}, None),
        ("2024-03-01 00:30+01", {"offsets": "apply"}, "2024-02-29 23:30:00.000"),
        ("2024-03-01 00:30+01", {"offsets": "ignore"}, "2024-03-01 00:30:00.000"),
        ("2024-03-01 00:30+01", {"offsets": 7200}, None),
        ("2024-03-01", {"offsets": 0}, None),
        ("2024-03-01 00:00:00.1239", {}, None),
        (" 2024-03-01 00:00:00.1239 ", {"lenient": True}, "2024-03-01 00:00:00.123"),
        ("0000-01-01", {"lenient": True}, "0000-01-01 00:00:00.000"),
        ("1900-02-29", {}, None),
        ("2263-01-01", {"type_": Type("timestamp", unit="ns")}, None),
        ("1969-12-31 23:59", {"type_": Type("date")}, "1969-12-31 00:00:00.000"),
        (" 5.3.24", {"format": "%e.%m.%y", "shown": "%-d/%-m %n"}, "5/3 000000000"),
    ],
)
def test_options(text, options, want):
    assert reformatted(text, **options) == want


@pytest.mark.parametrize("format", ["%Q", "100%", "%d %j"])
def test_a_bad_format_is_refused(format):
    with pytest.raises(ValueError, match="format"):
        reformatted("", format)
