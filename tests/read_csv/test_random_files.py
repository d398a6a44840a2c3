"""Random files and keywords against pandas, in chunks so small that every border is met."""

import os
import random

import pytest

import kote
from kote import _engine
from kote.pandas.internals import SINCE_3_1
from kote.settings import tuned

EXAMPLES = int(os.environ.get("KOTE_TEST_EXAMPLES", "800")) // 4
SEED = int(os.environ.get("KOTE_TEST_SEED", "0"))

MISSING = ["", "", "NA", "null", "N/A", "nan"]
WORDS = ["a", "north", "a longer piece of text", "é", "日本語", "x" * 70, " pad ", "-", "it's"]
AWKWARD = ["a,b", "a;b", 'say "hi"', '"', "two\nlines", "cr\r\nlf", "\n", '","', "\t", " ", "a|b"]
ODD_NUMBERS = [
    *(" 7", "8 ", "+3", "007", "1.", ".5", "1e3", "-2.5E-3", "inf", "-Infinity", "1e", "1.2.3"),
    *("1,000", "1.000,5", "12,5", "--1", "0x1F", "True", "9223372036854775807"),
    *("9223372036854775808", "-9223372036854775809", "99999999999999999999", "-9999", "-9999.0"),
]


def _date(rng):
    return f"{rng.randint(1990, 2030)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"


def _clock(rng):
    return f"{rng.randrange(24):02}:{rng.randrange(60):02}:{rng.randrange(60):02}"


VALUES = {
    "small": lambda rng: str(rng.randint(-3, 120)),
    "integer": lambda rng: str(rng.randint(-(10 ** rng.randint(1, 15)), 10 ** rng.randint(1, 15))),
    "price": lambda rng: f"{rng.randint(-9999, 99999) / 4:.2f}",
    "boolean": lambda rng: rng.choice(["True", "False", "true", "FALSE"]),
    "word": lambda rng: rng.choice(WORDS),
    "awkward": lambda rng: rng.choice(AWKWARD + WORDS),
    "key": lambda rng: f"{rng.choice(['k', 'a key of some length '])}{rng.randrange(10**6)}",
    "day": _date,
    "time": lambda rng: f"{_date(rng)} {_clock(rng)}",
    "zulu": lambda rng: f"{_date(rng)}T{_clock(rng)}.{rng.randrange(1000)}Z",
    "empty": lambda rng: "",
}
DTYPES = ["str", "object", "category", "float64", "float32", "int64", "int8", "Int64", "string"]


def _column(rng, kind, rows):
    missing, odd = rng.choice([0, 0, 0.1, 0.7]), rng.choice([0, 0, 0, 1.5 / rows])
    draws = (rng.random() for _ in range(rows))
    return [
        rng.choice(MISSING)
        if draw < missing
        else rng.choice(ODD_NUMBERS)
        if draw > 1 - odd
        else VALUES[kind](rng)
        for draw in draws
    ]


def _text(rng, rows, sep, quote):
    always, careless, ragged = (rng.random() < share for share in (0.2, 0.1, 0.25))
    end = rng.choice(["\n", "\n", "\r\n", "\r"])

    def spell(value):
        needs = any(mark in value for mark in (sep, quote, "\n", "\r"))
        if always or (needs and not (careless and rng.random() < 0.3)):
            return quote + value.replace(quote, 2 * quote) + quote
        return value

    lines = []
    for row in rows:
        if ragged and rng.random() < 0.1:
            lines.append(rng.choice(["", "", " ", "\t "]))
        if ragged and rng.random() < 0.1:
            row = row[: rng.randint(1, len(row))] if rng.random() < 0.95 else [*row, "1"]
        lines.append(sep.join(map(spell, row)))
    return end.join(lines) + rng.choice([end, end, "", 2 * end])


def _example(rng):
    kinds = rng.choices(list(VALUES), k=rng.randint(1, 6))
    count = rng.choice([1, 3, 20, 90])
    rows = [list(row) for row in zip(*(_column(rng, kind, count) for kind in kinds), strict=True)]
    names = [f"c{n}" for n in range(len(kinds))]
    dates = [
        name for name, kind in zip(names, kinds, strict=True) if kind in ("day", "time", "zulu")
    ]
    sep, quote = rng.choice(",,,;\t|"), rng.choice('"""\'')
    keywords = {"sep": sep, "quotechar": quote}

    if not SINCE_3_1:
        keywords["float_precision"] = "round_trip"

    def sometimes(share, **chosen):
        if rng.random() < share:
            keywords.update(chosen)

    header = rng.choice(
        [names] * 6 + [names[1:] or names, rng.choices(["a", "", "a.1"], k=len(names))]
    )
    if rng.random() < 0.2:
        keywords.update(rng.choice([{"header": None}, {"names": names}, {"names": names[1:]}]))
    else:
        rows.insert(0, header)
        sometimes(0.05, header=0, names=names)
    if rng.random() < 0.15:
        rows = [["A title"], [rng.choice(AWKWARD), "2"], *rows]
        keywords.update(rng.choice([{"skiprows": 2}, {"skiprows": [0, 1]}, {"header": 2}]))
    some = rng.sample(range(len(names)), rng.randint(1, len(names)))
    sometimes(0.15, usecols=rng.choice([some, [names[n] for n in some]]))
    sometimes(0.15, index_col=rng.choice([0, False, names[some[0]], some[:2]]))
    sometimes(
        0.2, dtype=rng.choice([str, {rng.choice([some[0], names[some[0]]]): rng.choice(DTYPES)}])
    )
    sometimes(0.7 if dates else 0.02, parse_dates=dates or True)
    sometimes(0.1, na_values=rng.choice([[-9999], "a", ["-", 1], {names[some[0]]: ["north", 2]}]))
    sometimes(0.08, keep_default_na=False)
    sometimes(0.03, na_filter=False)
    sometimes(0.08, nrows=rng.randint(1, count + 1))
    sometimes(
        0.08,
        **rng.choice([{"thousands": ","}, {"decimal": ","}, {"decimal": ",", "thousands": "."}]),
    )
    sometimes(0.08, skipinitialspace=True)
    sometimes(0.08, skip_blank_lines=False)
    sometimes(0.03, quoting=3)
    sometimes(0.1, low_memory=False)
    return rng.choice(["", "", "", "\ufeff"]) + _text(rng, rows, sep, quote), keywords


@pytest.mark.parametrize("memory_limit", ["1GB", "streamed"])
def test_random_files_read_as_in_pandas(write, same_read, memory_limit, monkeypatch):
    count = EXAMPLES if memory_limit == "1GB" else EXAMPLES // 4
    if memory_limit == "streamed":
        # A reservation of half the budget leaves no room to keep columns.
        monkeypatch.setattr(kote.options, "memory_limit", 1 << 30)
        held = _engine.Reservation.try_take((1 << 29) - _engine.memory_in_use() - 1)
        assert held is not None
    native = 0
    for number in range(count):
        rng = random.Random(f"{SEED} {memory_limit} {number}")
        text, keywords = _example(rng)
        level = rng.choice(_engine.cpu_levels())
        with tuned(morsel_rows=rng.choice([1, 16, 64, 4096]), batch_rows=7, cpu_level=level):
            try:
                native += same_read(write(text, f"{number}.csv"), native=None, **keywords)
            except Exception as error:
                error.add_note(f"example {number}: {text!r}, {keywords}")
                raise
    assert native > count / 3
