"""The engine's parser on its own, against Python's `csv`, `float` and `datetime`."""

import csv
import datetime
import io
import random
import struct

import numpy as np
import pyarrow as pa
import pytest

from kote import _engine
from kote._engine import CsvDialect, CsvReading, CsvRequest, Plan, Table, Type
from kote.settings import engine_settings, tuned
from kote.sources.csv import CsvText, look_up_columns

TYPES = {
    "integer": Type("int64"),
    "float": Type("float64"),
    "time": Type("timestamp", unit="us"),
    "text": Type("string"),
}
COMMAS = CsvDialect(",", quote='"')


def parse(text, kind, *, width=1, dialect=COMMAS, missing=()):
    source = CsvText.of_stream("text", io.BytesIO(text.encode() if type(text) is str else text))
    requests = [CsvRequest(field, [CsvReading(kind)], missing) for field in range(width)]
    return source.parse(dialect, range(source.file.size), width, requests)


def columns(text, kind, *, width=1, reverse=False, **options):
    parsed = parse(text, kind, width=width, **options)
    plan = Plan.scan(Table.of_length(parsed.rows))
    values = look_up_columns(parsed, [("", TYPES[kind])] * width, plan.columns[0])
    plan = plan.sort([(plan.columns[0], True, False)]) if reverse else plan
    result = _engine.run(plan, values, engine_settings())
    if kind == "text":
        chunks = (result.take_strings(field) for field in range(width))
        return [[v for chunk in each for v in pa.array(chunk).to_pylist()] for each in chunks]
    values, mask = result.take_numpy(0)
    return [np.ma.masked_array(values, False if mask is None else mask).tolist()]


@pytest.mark.parametrize("level", _engine.cpu_levels())
def test_any_bytes_are_cut_as_python_cuts_them(level):
    rng = random.Random(1)
    dialect = CsvDialect(",", quote='"', skips_blank_lines=False, long_rows="cut")
    compared = 0
    for _ in range(300):
        weights = [rng.random() ** 2 for _ in range(6)] + [3]
        text = "".join(rng.choices([",", '"', "\n", "\r\n", "\r", "é", "a"], weights, k=400))
        rows = list(csv.reader(io.StringIO(text + "\nend", newline="")))
        with tuned(morsel_rows=rng.choice([1, 10, 1000]), cpu_level=level):
            if rows[-1] != ["end"]:
                with pytest.raises(_engine.CsvError, match="a quote is never closed"):
                    parse(text + "\nend", "text", dialect=dialect)
                continue
            found = columns(text + "\nend", "text", width=3, dialect=dialect)
        assert found == [[[*row, "", "", ""][field] for row in rows] for field in range(3)]
        compared += 1
    assert compared > 100


def test_floats_are_correctly_rounded():
    rng = random.Random(2)
    texts = ["9007199254740993", "9007199254740992.5", "4.9e-324", "1e999", "-1e-999", "-0.0", "0"]
    texts += ["0." + "0" * 400 + "1e400", "1" * 400, "1.7976931348623157e308", "2.5E-3"]
    for _ in range(10_000):
        digits = str(rng.randrange(10 ** rng.randint(1, 21)))
        point = rng.randint(0, len(digits))
        halfway = (2 * rng.randrange(2**52, 2**53) + 1) * 125 + rng.randint(-1, 1)
        texts += [
            f"{digits[:point] or 0}.{digits[point:]}",
            f"-{halfway // 1000}.{halfway % 1000:03}",
        ]
        texts.append(repr(rng.gauss(0, 1)))
    (found,) = columns("\n".join(texts), "float")
    assert struct.pack(f"{len(texts)}d", *found) == struct.pack(
        f"{len(texts)}d", *map(float, texts)
    )


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize(
    "values",
    [
        [0, 255, None],
        [-7, 247, None],
        [0, 2**16 - 1, None],
        [5, 2**32 + 5],
        [-(2**63), 2**63 - 1, -(2**63) + 1, 0, None],
        [None, None],
        [0.1, -12.25, None, 1e9],
        [0.07, 21474836.47, None],
        [1.5, -0.0, float("inf"), None],
        [1.5] * 100 + [1.2345678, 0.1 + 0.2],
    ],
)
def test_narrow_storage_gives_every_value_back(values, reverse):
    kind = "float" if any(type(value) is float for value in values) else "integer"
    (found,) = columns("\n".join(map(repr, values)), kind, reverse=reverse, missing=["None"])
    assert list(map(repr, found)) == list(map(repr, values[:: -1 if reverse else 1]))


def test_iso_times():
    texts = [
        "0001-01-01",
        "9999-12-31 23:59:59.999999",
        "2024-02-29T01:02",
        "1969-12-31 00:00:01.5",
    ]
    epoch, micro = datetime.datetime(1970, 1, 1), datetime.timedelta(microseconds=1)
    wanted = [(datetime.datetime.fromisoformat(text) - epoch) // micro for text in texts]
    assert columns("\n".join(texts), "time") == [wanted]


@pytest.mark.parametrize(
    "text",
    [
        "2023-02-29",
        "2024-13-01",
        "2024/01/01",
        "2024-01-01Z",
        "2024-01-01 24:00",
        "2024-01-01 1:02:03",
    ],
)
def test_a_misfit_is_reported(text):
    column = parse(f"2024-01-01\n{text}\n", "time").column(0)
    assert (column.reading, column.misfits) == (None, [(11, text)])


def test_an_escape_protects_quotes_across_words():
    texts = ["x" * pad + tail for pad in range(130) for tail in ('"', "\\", '\\",\n')]
    lines = ('"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"' for text in texts)
    with tuned(morsel_rows=1):
        found = columns("\n".join(lines), "text", dialect=CsvDialect(",", quote='"', escape="\\"))
    assert found == [texts]


def test_a_record_may_be_longer_than_many_chunks():
    texts = ["a", "line\n" * 20_000, "b"]
    with tuned(morsel_rows=100):
        assert columns("\n".join(f'"{text}"' for text in texts), "text") == [texts]


@pytest.mark.parametrize(
    ("fault", "message"),
    [(b"1,2,3\n", "expected 2 fields, but found 3"), (b"1,\xff\n", "the text is not valid UTF-8")],
)
def test_the_first_fault_is_named_with_its_line(fault, message):
    with tuned(morsel_rows=4), pytest.raises(_engine.CsvError, match=f"text, line 501: {message}"):
        parse((b"1,2\r\n" * 500 + fault) * 3, "text", width=2)
