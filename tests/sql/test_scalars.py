"""Values in one row: against DuckDB, against Python over many rows, and as parameters."""

import datetime as dt
import hashlib
import operator
import pathlib
import random
import re
import uuid
from decimal import Decimal

import numpy as np
import pandas
import pytest

import kote
from kote import _engine, errors
from kote.sql import scalars
from kote.sql.value import Value
from kote.sql_types import BIGINT
from tests.sql import scalar_grid

ROWS = 700
"""More than two of the blocks that vectorised kernels work in."""


@pytest.fixture(params=_engine.cpu_levels())
def cpu_level(request):
    _engine.set_cpu_level(request.param)
    yield
    _engine.set_cpu_level(_engine.cpu_levels()[-1])


def column(query, *parameters):
    return [row[0] for row in kote.connect().execute(query, parameters).fetchall()]


def over_pairs(expression, type, lefts, rights):
    pairs = f"select (?::{type}[])[i + 1] a, (?::{type}[])[i + 1] b from range({len(lefts)}) r(i)"
    return column(f"select {expression} from ({pairs})", lefts, rights)


def test_random_calls_agree_with_duckdb():
    connections = kote.connect(), scalar_grid.reference()
    found = [
        difference
        for template in scalar_grid.templates()
        for difference in scalar_grid.differences(template, 8, 0, connections)
    ]
    assert not found, "\n".join(found)


@pytest.mark.usefixtures("cpu_level")
@pytest.mark.parametrize(("type", "bits"), [("integer", 31), ("bigint", 63), ("hugeint", 127)])
@pytest.mark.parametrize(
    ("symbol", "operation"), [("+", operator.add), ("-", operator.sub), ("*", operator.mul)]
)
def test_arithmetic_is_exact_up_to_the_limit_and_fails_past_it(type, bits, symbol, operation):
    rng = random.Random(bits)
    for most_bits in (bits // 2 - 1, bits):
        pairs = []
        while len(pairs) < ROWS:
            a, b = (rng.choice((1, -1)) * rng.getrandbits(rng.randint(1, most_bits)) for _ in "ab")
            if -(2**bits) <= operation(a, b) < 2**bits:
                pairs.append((a, b))
        lefts, rights = map(list, zip(*pairs, strict=True))
        expected = list(map(operation, lefts, rights))
        assert over_pairs(f"a {symbol} b", type, lefts, rights) == expected

    lefts[-1], rights[-1] = 2**bits - 1, -2 if symbol == "-" else 2
    with pytest.raises(errors.OutOfRangeException, match=f"{2**bits - 1} {re.escape(symbol)}"):
        over_pairs(f"a {symbol} b", type, lefts, rights)
    shielded = f"case when a < {2**bits - 1} then a {symbol} b end"
    assert over_pairs(shielded, type, lefts, rights) == [*expected[:-1], None]


@pytest.mark.parametrize("divisor", [2, 3, 7, 64, 1000, 2**31 + 1, 2**62, 2**63 - 1])
def test_division_by_a_constant_rounds_towards_zero(divisor):
    rng = random.Random(divisor)
    values = [-(2**63), 2**63 - 1, divisor, -divisor, divisor - 1, 1 - divisor, 0]
    values += [rng.randrange(-(2**63), 2**63) for _ in range(100)]
    quotients = [abs(value) // divisor * (1 if value > 0 else -1) for value in values]
    expected = [[q, value - q * divisor] for q, value in zip(quotients, values, strict=True)]
    assert over_pairs(f"[a // {divisor}, a % {divisor}]", "bigint", values, values) == expected


@pytest.mark.usefixtures("cpu_level")
@pytest.mark.parametrize("digits", [6, 18])
def test_decimals_convert_over_many_rows(digits):
    rng = random.Random(digits)
    values = [
        Decimal(rng.randrange(1 - 10**digits, 10**digits)) / 4 // 1 / 100 for _ in range(ROWS)
    ]
    values[300] = None
    assert over_pairs("a::decimal(20,4)", "decimal(18,2)", values, values) == values
    doubles = [value and pytest.approx(float(value), rel=3e-16) for value in values]
    assert over_pairs("a::double", "decimal(18,2)", values, values) == doubles


@pytest.mark.parametrize(
    ("type", "ascending"),
    [
        ("hugeint", [-(2**127), -(2**87) - 1, -(2**87), -1, 0, 255, 2**87 - 1, 2**87, 2**127 - 1]),
        ("integer[]", [[], [-256], [0], [0, -1], [0, None], [255], [None], [None, 0]]),
        ("double[]", [[-1e9], [-0.5], [0.0], [0.0, 0.0], [float("inf")], [None]]),
        ("float[2]", [[-2.0, 9.0], [-1.0, 0.0], [1.0, -1.0], [256.0, 0.0]]),
        ("varchar[]", [[""], ["", "z"], ["\0"], ["a"], ["a", "b"], ["a\0"], ["a\0b"], ["ab"]]),
        ("integer[][]", [[[]], [[], [9]], [[0]], [[0], []], [[0, 0]], [[None]], [None]]),
        ("interval", [dt.timedelta(days, 5) for days in (-400, -1, 0, 1, 31)]),
    ],
)
def test_packed_values_sort_in_their_own_order(type, ascending):
    rows = ", ".join(f"({i}, ?::{type})" for i in reversed(range(len(ascending))))
    query = f"select i from (values {rows}) t(i, x) order by x"
    assert column(query, *reversed(ascending)) == list(range(len(ascending)))


@pytest.mark.parametrize("name", ["md5", "sha1", "sha256"])
def test_digests_of_every_length_around_a_block(name):
    expected = [hashlib.new(name, b"k" * size).hexdigest() for size in range(130)]
    assert column(f"select {name}(repeat('k', i)) from range(130) r(i)") == expected


def test_like_agrees_with_a_regular_expression():
    rng = random.Random(0)
    texts = ["".join(rng.choices("abé", k=rng.randint(0, 14))) for _ in range(60)]
    for _ in range(60):
        pattern = "".join(rng.choices("abé%%_"[: rng.choice((5, 6))], k=rng.randint(0, 6)))
        regex = re.compile(pattern.replace("%", ".*").replace("_", "."))
        expected = [bool(regex.fullmatch(text)) for text in texts]
        for test in (f"a like '{pattern}'", "a like b"):
            assert over_pairs(test, "varchar", texts, [pattern] * len(texts)) == expected, pattern


@pytest.mark.parametrize(
    ("given", "type", "text"),
    [
        (True, "BOOLEAN", "true"),
        (2**31, "BIGINT", "2147483648"),
        (2**63, "UBIGINT", "9223372036854775808"),
        (-(2**100), "HUGEINT", str(-(2**100))),
        (Decimal("-1.50"), "DECIMAL(3,2)", "-1.50"),
        (Decimal("1E+20"), "DECIMAL(21,0)", str(10**20)),
        ("it's", "VARCHAR", "it's"),
        (b"\0a", "BLOB", r"\x00a"),
        (uuid.UUID(int=1), "UUID", "00000000-0000-0000-0000-000000000001"),
        (dt.date(1, 2, 3), "DATE", "0001-02-03"),
        (dt.time(1, 2, 3, 4), "TIME", "01:02:03.000004"),
        (dt.datetime(1960, 1, 2, 3), "TIMESTAMP", "1960-01-02 03:00:00"),
        (
            dt.datetime.fromisoformat("2020-01-01T01:00+02:00"),
            "TIMESTAMP WITH TIME ZONE",
            "2019-12-31 23:00:00+00",
        ),
        (dt.timedelta(2, 3), "INTERVAL", "2 days 00:00:03"),
        ([1, None, 2.5], "DOUBLE[]", "[1.0, NULL, 2.5]"),
        ({"a": [], "b c": "x"}, 'STRUCT(a "NULL"[], "b c" VARCHAR)', "{'a': [], 'b c': x}"),
    ],
)
def test_a_python_value_becomes_a_constant_and_comes_back(given, type, text):
    assert column("select [typeof($1), $1::varchar]", given) == [[type, text]]
    assert scalars.python_value(scalars.constant(given)) == given


def test_numpy_and_pandas_values_are_constants():
    given = [np.int8(3), np.float32(0.5), np.arange(2), np.datetime64(1, "ns"), pandas.NaT]
    given += [pandas.NA, pandas.Timestamp("2020-01-02"), pandas.Timedelta(hours=1)]
    expected = ["3", "0.5", "[0, 1]", "1970-01-01 00:00:00.000000001", None]
    expected += [None, "2020-01-02 00:00:00", "01:00:00"]
    assert [column("select ?::varchar", each)[0] for each in given] == expected


def test_a_value_that_no_type_holds_is_refused():
    with pytest.raises(errors.NotImplementedException, match="complex"):
        scalars.constant(1j)
    endless = []
    endless.append(endless)
    with pytest.raises(errors.InvalidInputException, match="nested"):
        scalars.constant(endless)


def test_thousands_of_operands_stay_shallow():
    row = Value(_engine.Plan.scan(_engine.Table.of_length(1)).columns[0], BIGINT)
    numbers = [scalars.constant(i) for i in range(3000)]
    tests = [scalars.call("=", [row, number]) for number in numbers]
    branches = [each for pair in zip(tests, numbers, strict=True) for each in pair]
    calls = {"in": [row, *numbers], "or": tests, "case": [*branches, row], "coalesce": tests}
    for name, arguments in calls.items():
        assert scalars.call(name, arguments).expr.depth < 100
    whens = " ".join(f"when i <= {i} then {2 * i}" for i in range(100))
    assert column(f"select case {whens} end from range(101) r(i)") == [*range(0, 200, 2), None]


def test_the_manual_lists_every_function():
    page = (pathlib.Path(__file__).parents[2] / "docs" / "sql-functions.md").read_text()
    section = page.partition("## Functions")[2].partition("\n## ")[0]
    listed = set(" ".join(re.findall(r"`([^`]*)`", section)).split())
    listed |= {name.replace("list_", "array_") for name in listed} & {
        *scalars.function_names(),
        *scalars.LAMBDA_FUNCTIONS,
    }
    written_as_syntax = {"and", "or", "not", "between", "case", "in", "interval", "is_null"}
    written_as_syntax |= {"is_same", "like", "ilike", "glob", "slice", "subscript"}
    names = {name for name in scalars.function_names() if name.isidentifier()} - written_as_syntax
    assert listed == names | scalars.LAMBDA_FUNCTIONS | scalars.RANDOM_FUNCTIONS
