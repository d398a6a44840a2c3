"""Random calls of operators and functions on edge values, compared with DuckDB.

A template names its arguments by pools, as in `left($text, $count)`. Each argument becomes a
constant or a column. For a longer run: python -m tests.sql.scalar_grid CASES [SEED] [WORD]
"""

import random
import re
import sys
from pathlib import Path

import duckdb

import kote
from kote.errors import Error

EDGES = {
    "boolean": "true|false",
    "tinyint": "0|1|-1|7|127|-128",
    "smallint": "0|3|-15|181|32767|-32768",
    "integer": "0|1|2|-1|-7|15|46341|2147483647|-2147483648",
    "bigint": "0|5|-3|1250|3037000500|9007199254740993|9223372036854775807|-9223372036854775808",
    "hugeint": f"0|6|-9|{2**87}|{-(2**87) - 1}|{2**64}|{2**127 - 1}|{-(2**127) + 1}",
    "utinyint": "0|1|16|255",
    "usmallint": "0|2|256|65535",
    "uinteger": "0|3|65536|4294967295",
    "ubigint": "0|4|4294967296|18446744073709551615",
    "float": "0|1.5|-2.5|0.1|16777216|3e38|1e-7|inf|nan",
    "double": "0|-0.0|1|0.5|2.5|-3.5|0.1|-123.456|1e15|1e16|1e-5|1e308|inf|-inf|nan",
    "decimal(2,2)": "0|.05|-.5|.99",
    "decimal(5,2)": "0|1|2.5|-2.55|0.01|999.99",
    "decimal(15,2)": "0|0.07|-1.5|104949.5|9999999999999.99",
    "decimal(18,3)": "0|2|-0.005|123456.789|999999999999999.999",
    "decimal(30,10)": "0|1|-2.5|0.0000000001|12345678901234567890.0123456789",
    "decimal(38,0)": f"0|7|-2|{10**38 - 1}",
    "varchar": "|a|A b|hello|héllo wörld| x |abcabc|a,b,,c|1|-2.5|%|日本語のテキストです|it's|null",
    "blob": r"|a|\x00|a\x00\xFF|hello, long enough",
    "uuid": "00000000-0000-0000-0000-000000000001|a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11",
    "enum('b', 'a', '1')": "a|b|1",
    "date": "1970-01-01|1969-12-31|2020-02-29|2021-01-03|2024-12-31|2000-01-31|1700-03-01",
    "time": "00:00:00|01:02:03.5|12:00:00|23:59:59.999999",
    "timestamp": "1970-01-01|1969-12-31 23:59:59.5|2020-02-29 12:34:56.789|2021-03-14 02:30:00"
    "|2021-11-07 01:30:00|2000-01-31 23:00:00.000001|1900-01-01 06:00:00",
    "timestamp_s": "2020-02-29 12:34:56|1960-01-01 00:00:01",
    "timestamp_ms": "2020-02-29 12:34:56.789|1960-01-01 00:00:01.5",
    "timestamp_ns": "2020-02-29 12:34:56.123456789|1960-01-01 00:00:01.5|1970-01-01",
    "timestamptz": "2020-02-29 12:34:56.789+02|1969-12-31 23:59:59Z|2021-11-07 06:30:00",
    "interval": "0 days|1 month|30 days|-14 months|1 year 2 days 03:04:05.5|36 hours|-90 minutes",
    "integer[]": "[]|[1]|[3, 1, 2]|[1, null, 1]|[null]|[-5, 0, 7, 7]",
    "double[]": "[]|[1.5, -0.0]|[nan, 0, inf]|[null, 2]",
    "varchar[]": "[]|[a]|[b, a, '']|['a,b', null, a long piece of text]",
    "decimal(30,10)[]": "[]|[1.5, -2]|[null, 12345678901234567890.5]",
    "integer[][]": "[]|[[]]|[[1], [0, 2]]|[[null], null, [256]]",
    "float[2]": "[1, 2]|[0.5, -3]|[null, 1]",
    "struct(a integer, b varchar)": "{a: 1, b: x}|{a: null, b: ''}|{a: 1, b: null}|{a: -2, b: y}",
}


def _quoted(text):
    return "'" + text.replace("'", "''") + "'"


def _typed(*types):
    """Groups of values, each group of one type."""
    return [
        [f"{_quoted(text)}::{type}" for text in EDGES[type].split("|")] + [f"null::{type}"]
        for type in types
    ]


def _texts(texts):
    return [[_quoted(text) for text in texts.split("|")]]


_IS_OUR_DIALECT = duckdb.__version__.startswith("1.5")
_OTHER_UNITS = ["timestamp_s", "timestamp_ms", "timestamp_ns"] if _IS_OUR_DIALECT else []
"""Later versions of DuckDB convert these in other ways."""
_TYPES = [type for type in EDGES if "timestamp_" not in type or type in _OTHER_UNITS]
_INTEGERS = _TYPES[_TYPES.index("tinyint") : _TYPES.index("float")]
_DECIMALS = _TYPES[_TYPES.index("decimal(2,2)") : _TYPES.index("varchar")]
_WRITTEN = [["0", "1", "2", "(-3)", "100", "1000"], ["0.5", "2.25", "(-1.5)"]]
POOLS = {
    "any": _typed(*_TYPES) + _WRITTEN,
    "number": _typed(*_INTEGERS, *_DECIMALS, "float", "double") + _WRITTEN,
    "money": _typed("decimal(2,2)", "decimal(5,2)", "decimal(30,10)", "decimal(38,0)") + _WRITTEN,
    "integer": _typed(*_INTEGERS) + _WRITTEN[:1],
    "double": _typed("double"),
    "boolean": _typed("boolean"),
    "count": [["0", "1", "2", "3", "7", "(-1)", "(-2)", "(-9)", "null::integer"]],
    "text": _typed("varchar"),
    "part": [[*_texts("|a|l|,|bc|ö| |語|ab")[0], "null::varchar"]],
    "enum": _typed("enum('b', 'a', '1')"),
    "blob": _typed("blob"),
    "uuid": _typed("uuid"),
    "date": _typed("date"),
    "time": _typed("time"),
    "timestamp": _typed("timestamp"),
    "zoned": _typed("timestamptz"),
    "moment": _typed("date", "timestamp", "timestamptz", *_OTHER_UNITS),
    "plain": _typed("date", "timestamp"),
    "interval": _typed("interval"),
    "list": _typed(*_TYPES[_TYPES.index("integer[]") : -1]),
    "integers": _typed("integer[]"),
    "struct": _typed(_TYPES[-1]),
    "like": _texts("%|a%|%c|%l%|_|a_c%|%a%c|h%l%o%|a%c|%_%_|hello||%ö%r%|%%b%%|A%|%$%%|日_語%"),
    "glob": _texts("*|a*|?|[a-c]*|[!a]*|*l?o*|h[e]llo|*\\*"),
    "regex": _texts(r"a|l+|(a)(b)|^\w|(\w+) (\w+)|[,b]|\bw|(a)|(?P<n>b)c$|.|\d+|[(]|(?i)A|x(y)?"),
    "numeral": _texts(
        "0| 12 |-7|+3|1.5|-2.5|.5|1e2|125e-1|1_000|0x1F|0b11|127|128|255|1e30|abc||1 2|-|1e|nan"
        "|-inf|99999999999999999999|0.005|t|no|TRUE|007"
    ),
    "when": _texts(
        "2020-01-02|2020-1-2 3:4:5|2020/01/02|2020-02-30|2020-01-02T03:04:05.678901Z|x|"
        "|2020-01-02 03:04:05+05:30|2020-01-02 03:04|2020-01-02 25:00:00|1900-12-31 23:59:59.9"
        "|12:30|12:30:61| 2020-01-02|2020-13-01|2020-01-02 03:04:05 UTC"
    ),
    "span": _texts(
        "1 day|2 years 3 mons|1.5 hours|90 min|-1 week|1 day ago|10:20:30.5|3 decades|1.5 days|7"
        "|1 day -01:00:00|x|1 lightyear||2 quarters|500 ms|1h30m"
    ),
}
CONSTANT_POOLS = {
    "type": _TYPES,
    "numeric": ["boolean", *_INTEGERS, *_DECIMALS, "float", "double"],
    "temporal": _TYPES[_TYPES.index("date") : _TYPES.index("interval")],
    "compare": ["=", "<>", "<", "<=", ">", ">="],
    "digits": ["0", "1", "2", "5", "-1", "-2"],
    "unit": _texts(
        "year|quarter|month|week|day|hour|minute|second|millisecond|microsecond|decade|isoyear"
        "|century|millennium"
    )[0],
    "field": _texts("dow|isodow|doy|yearweek|era|epoch|julian")[0],
    "zone": _texts("UTC|America/New_York|Asia/Kolkata|Europe/London")[0],
    "width": [f"interval '{text}'" for text in ("15 minutes", "1 day", "2 weeks", "5 months")],
}
_ARGUMENT = re.compile(r"\$([a-z]+)")
_ALTERNATIVES = re.compile(r"<<<(.*?)>>>")


def templates():
    """One marked "1.5:" is left out against other versions of DuckDB, which changed its result."""
    lines = Path(__file__).with_suffix(".txt").read_text().splitlines()
    lines = [line for line in lines if line and not line.startswith("#")]
    if _IS_OUR_DIALECT:
        return [line.removeprefix("1.5: ") for line in lines]
    return [line for line in lines if not line.startswith("1.5: ")]


def random_query(template, rng):
    columns = []
    groups = {}

    def argument(found):
        if found[1] in CONSTANT_POOLS:
            return rng.choice(CONSTANT_POOLS[found[1]])
        if found[1] == "same":
            values = groups["latest"]
        else:
            values = groups["latest"] = rng.choice(POOLS[found[1]])
        if rng.random() < 0.4:
            return f"({rng.choice(values)})"
        columns.append([rng.choice(values) for _ in range(2)])
        return f"c{len(columns)}"

    chosen = _ALTERNATIVES.sub(lambda found: rng.choice(found[1].split()), template)
    expression = _ARGUMENT.sub(argument, chosen)
    rows = ", ".join(f"({', '.join(row)})" for row in zip("01", *columns, strict=True))
    names = ", ".join(f"c{i}" for i in range(len(columns) + 1))
    source = f"select {expression} as x from (values {rows}) t({names})"
    return f"select x::varchar, typeof(x) from ({source})"


def outcome(connection, query):
    try:
        rows = connection.execute(query).fetchall()
    except (duckdb.Error, Error) as error:
        return type(error).__name__
    # The sign of a NaN depends on the processor.
    return [(text and text.replace("-nan", "nan"), type) for text, type in rows]


def agree(ours, theirs):
    if isinstance(ours, str) or isinstance(theirs, str):
        return ours == theirs
    # DuckDB forgets the type of some calls with a constant NULL.
    return ours == theirs or (
        theirs[0][1] == '"NULL"' and [row[0] for row in ours] == [row[0] for row in theirs]
    )


def reference():
    connection = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
    connection.execute("set timezone = 'UTC'")
    # It would drop calls whose result it can foresee, and their errors with them.
    connection.execute("pragma disable_optimizer")
    return connection


def differences(template, cases, seed, connections):
    rng = random.Random(f"{seed} {template}")
    for _ in range(cases):
        query = random_query(template, rng)
        ours, theirs = (outcome(connection, query) for connection in connections)
        if not agree(ours, theirs):
            yield f"{query}\n    kote:   {ours}\n    DuckDB: {theirs}"


if __name__ == "__main__":
    cases, seed, word = [*sys.argv[1:], *["20", "0", ""][len(sys.argv) - 1 :]]
    connections = kote.connect(), reference()
    for template in templates():
        if word in template:
            for difference in differences(template, int(cases), seed, connections):
                print(difference)
