"""The parser: precedence, errors and limits."""

import sys
import traceback
from dataclasses import fields

import duckdb
import pytest

import kote
from kote.errors import BinderException, ConversionException, ParserException
from kote.sql.syntax import nodes
from kote.sql.syntax.dialect import parse
from kote.sql.syntax.nesting import MAX_NESTING

INFIXES = [
    *("or", "and", "=", "<>", "<", "<=", ">", ">=", "is distinct from", "is not distinct from"),
    *("like", "not like", "ilike", "glob", "similar to", "between p and", "not between p and"),
    *("||", "&", "|", "<<", ">>", "~", "~~", "^@", "@>", "+", "-", "*", "/", "//", "%", "^", "**"),
    "at time zone",
]
PREFIXES = ["not", "-", "+", "~", "@"]
POSTFIXES = ["is null", "is not null", "isnull", "is true", "in (p)", "not in (p)", "::int", "[p]"]
FORMS = [
    *(
        (f"a {x} b {y} c", f"(a {x} b) {y} c", f"a {x} (b {y} c)")
        for x in INFIXES
        for y in INFIXES
        if x != y or x not in ("and", "or")
    ),
    *((f"{x} a {y} b", f"({x} a) {y} b", f"{x} (a {y} b)") for x in PREFIXES for y in INFIXES),
    *((f"a {x} b {y}", f"(a {x} b) {y}", f"a {x} (b {y})") for x in INFIXES for y in POSTFIXES),
    *((f"{x} a {y}", f"({x} a) {y}", f"{x} (a {y})") for x in PREFIXES for y in POSTFIXES),
]


def shape(member):
    if isinstance(member, tuple):
        return [shape(each) for each in member]
    if not isinstance(member, nodes.Node):
        return member
    return type(member), [shape(getattr(member, field.name)) for field in fields(member)]


def our_tree(text):
    try:
        return shape(parse(f"select {text}")[0].body.items[0].value)
    except ParserException:
        return None


def their_tree(text):
    try:
        return str(duckdb.SQLExpression(text))
    except duckdb.ParserException:
        return None


@pytest.mark.skipif(not duckdb.__version__.startswith("1."), reason="DuckDB 2 has another grammar")
def test_every_pair_of_operators_groups_as_in_duckdb():
    def grouping(tree, bare, *bracketed):
        return tree(bare) and [tree(each) == tree(bare) for each in bracketed]

    differing = [
        form[0]
        for form in FORMS
        if (theirs := grouping(their_tree, *form)) != [True, True]
        and grouping(our_tree, *form) != theirs
    ]
    assert differing == []


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("select a,, b", "line 1, column 10"),
        ("select 1,\n  2 +\nfrom t", "line 3, column 1"),
        ("selec 1", "line 1, column 1"),
        ("select (1", "line 1, column 10"),
        ("select case when 1 2 end", "line 1, column 20"),
        ("select 1 from t where", "line 1, column 22"),
        ("select 1; select 1 2", "line 1, column 20"),
        ("select 'open", "line 1, column 8"),
        ("select 1 from t group by", "line 1, column 25"),
        ("select from t", "line 1, column 8"),
        ("create table t (a int,, b int)", "line 1, column 23"),
    ],
)
def test_a_syntax_error_shows_its_position(text, place):
    with pytest.raises(ParserException, match=place):
        parse(text)


NESTINGS = {
    "parentheses": lambda depth: "select " + "(" * depth + "1" + ")" * depth,
    "calls": lambda depth: "select " + "abs(" * depth + "1" + ")" * depth,
    "sums": lambda depth: "select n" + " + 0" * depth + " from (select 1 as n from range(1))",
    "tables": lambda depth: "from (" * depth + "select 1" + ")" * depth,
    "subqueries": lambda depth: "select " + "(select " * depth + "1" + ")" * depth,
    "cases": lambda depth: (
        "select " + "case " * depth + "1" + " when 1 then 1 when 2 then 2 end" * depth
    ),
}


@pytest.mark.parametrize("kind", NESTINGS)
def test_nesting_works_up_to_the_limit_and_is_refused_past_it(kind):
    connection, limit = kote.connect(), sys.getrecursionlimit()
    assert connection.execute(NESTINGS[kind](MAX_NESTING - 10)).fetchall() == [(1,)]
    with pytest.raises(ParserException, match=f"more than {MAX_NESTING} levels"):
        connection.execute(NESTINGS[kind](MAX_NESTING * 20))
    assert sys.getrecursionlimit() == limit


def test_long_lists_are_not_nesting():
    connection = kote.connect()
    evens = ", ".join(map(str, range(0, 200_000, 2)))
    either = " or ".join(f"i = {number}" for number in range(3000))
    union = " union all ".join(f"select {number} as i" for number in range(1000))
    for source, count in [
        (f"range(300000) r(i) where i in ({evens})", 100_000),
        (f"range(5000) r(i) where {either}", 3000),
        (f"({union})", 1000),
    ]:
        assert connection.execute(f"select count(*) from {source}").fetchall() == [(count,)]


def test_a_view_that_refers_to_itself_is_an_error():
    connection = kote.connect()
    connection.execute("create view v as select 1; create or replace view v as from v")
    with pytest.raises(BinderException, match="refers to itself"):
        connection.execute("from v")


def test_a_url_that_fails_to_convert_keeps_its_secrets():
    with pytest.raises(ConversionException, match=r"127\.0\.0\.1/a") as raised:
        kote.connect().execute("from read_parquet(['http://u:hidden@127.0.0.1/a?key=hidden', 1])")
    assert "hidden" not in "".join(traceback.format_exception(raised.value, limit=0))
