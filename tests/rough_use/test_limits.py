"""What docs/limits.md says of queries and values: work up to a limit, and name it when past it."""

import re
from pathlib import Path

import pyarrow as pa
import pytest

import kote
from kote.sinks.parquet import Compression, write_parquet
from kote.sinks.partitions import write_partitions
from tests.rough_use.test_large_text import frame_of, zeros_as_text

PAGE = (Path(__file__).parents[2] / "docs" / "limits.md").read_text(encoding="utf-8")


def listed(pattern, count, separator=", "):
    return separator.join(pattern.format(n, n + 1) for n in range(count))


def chained_tables(count):
    return f"with t0 as (select 1 x), {listed('t{1} as (from t{0})', count)} from t{count}"


# A query of some size, a size that works, one that does not, and the limit that its message names.
QUERIES = {
    "parentheses": (lambda n: f"select {'(' * n}1{')' * n}", 490, 20_000, 500),
    "operators": (lambda n: f"select range{' + 1' * n} from range(1)", 990, 5000, 1000),
    "common tables": (chained_tables, 900, 5000, 500),
    "windows": (
        lambda n: f"select {listed('lag(range, {0}) over ()', n)} from range(1)",
        300,
        2100,
        2000,
    ),
    "grouping sets": (
        lambda n: f"select count(*) from range(1) group by cube({listed('range + {0}', n)})",
        8,
        60,
        4096,
    ),
    "pivot": (lambda n: f"pivot (from range({n})) on range", 1000, 100_001, 100_000),
    "array": (lambda n: f"select null::float[{n}]", 100_000, 100_001, 100_000),
}


@pytest.mark.parametrize("name", QUERIES)
def test_a_limit_of_sql(name):
    query, within, beyond, limit = QUERIES[name]
    assert kote.sql(query(within)).fetchone() is not None
    with pytest.raises((kote.ParserException, kote.BinderException), match=rf"\b{limit}\b"):
        kote.sql(query(beyond)).fetchone()
    assert f"{limit:,}" in PAGE


def test_a_nested_parameter():
    def nested(depth):
        return [nested(depth - 1)] if depth else 1

    assert kote.execute("select ?", [nested(100)]).fetchall() == [(nested(100),)]
    with pytest.raises(kote.InvalidInputException, match="more than 100 deep"):
        kote.execute("select ?", [nested(101)])


def test_names_in_braces():
    with pytest.raises(kote.BinderException, match="more than 100000 names"):
        kote.query("select * from file('{1..1000}-{1..1000}.csv')")


def test_one_string():
    long, too_long = (pa.chunked_array([zeros_as_text(1, (it << 30) + 5)[1]]) for it in (2, 4))
    assert frame_of(long).text.str.startswith("\0").all()
    with pytest.raises(MemoryError, match="4 GiB"):
        frame_of(too_long).text.str.len().tolist()
    with kote.connect() as con:
        con.register("long", pa.table({"text": long}))
        con.register("too_long", pa.table({"text": too_long}))
        assert con.sql("select strlen(text) from long").fetchall() == [((2 << 30) + 5,)]
        for query, limit in [
            ("from long", "2 GiB"),
            ("select strlen(text) from too_long", "4 GiB"),
            ("select strlen(repeat('ab', 3000000000))", "4 GiB"),
        ]:
            with pytest.raises(kote.Error, match=limit):
                con.sql(query).to_arrow_table()


def test_one_string_in_parquet(tmp_path):
    table = pa.table({"n": [1], "text": zeros_as_text(1, 2 << 30)[1]})
    with pytest.raises(ValueError, match="column 'text' is 2 GiB or more"):
        write_parquet(table.schema, [table], len, Compression())
    with pytest.raises(ValueError, match="column 'text' is 2 GiB or more"):
        write_partitions([table], ["n"], str(tmp_path), "t.parquet", Compression())
    assert not list(tmp_path.iterdir())


def test_the_page_has_one_table():
    assert len(re.findall(r"^\|---", PAGE, re.MULTILINE)) == 1
