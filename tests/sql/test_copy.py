import gzip
import json

import pyarrow.parquet as pq
import pytest

import kote

QUERY = """select * from (values
    (1, '', 1.5e20, true, [1, null], timestamp '2020-01-01 01:02:03.5', 1.50, date '2020-01-02'),
    (null, e'x,"y\\n', 0.25, null, [], null, null, null),
    (3, 'é|#', 2, false, null, timestamp '1960-01-01', -0.01, date '0020-01-02')
) v(n, "s,", f, b, l, t, m, d)"""


@pytest.mark.parametrize(
    "options",
    [
        "format csv",
        "header false, delimiter '|'",
        "nullstr 'NA', quote '''', escape '\\'",
        'force_quote ("n", b)',
        "force_quote *",
        "dateformat '%d/%m', timestampformat '%H'",
    ],
)
def test_csv_is_duckdbs(con, duck, tmp_path, options):
    for name, connection in (("got", con), ("want", duck)):
        statement = f"copy ({QUERY}) to '{tmp_path / name}' ({options})"
        assert connection.execute(statement).fetchall() == [(3,)]
    assert (tmp_path / "got").read_text() == (tmp_path / "want").read_text()


@pytest.mark.parametrize("name", ["t.csv", "t.csv.gz", "t.parquet"])
def test_a_table_goes_out_and_comes_back(con, tmp_path, name):
    con.execute(f'create table a as select * replace (nullif("s,", \'\') as "s,") from ({QUERY})')
    con.execute("create table b as from a limit 0")
    con.execute(f"copy a to '{tmp_path / name}'")
    assert con.execute(f"copy b from '{tmp_path / name}'").fetchall() == [(3,)]
    assert con.table("b").fetchall() == con.table("a").fetchall()


def test_copy_from_keeps_text_and_fails_whole(con, tmp_path):
    (path := tmp_path / "t.csv").write_text("007;1\n008;x\n")
    con.execute("create table t (n int default 5, s text, other text)")
    with pytest.raises(kote.ConversionException):
        con.execute(f"copy t (s, n) from '{path}' (delimiter ';', header false)")
    con.execute(f"copy t (s, other) from '{path}' (delimiter ';', header false)")
    assert con.table("t").fetchall() == [(5, "007", "1"), (5, "008", "x")]


def test_json(con, tmp_path):
    query = r"""select range as n, e'"\\\n\x01é' as s, [{'a': 'inf'::double}, null] as l,
        1.50 as m, date '2020-01-02' as d from range({})"""
    row = {"s": '"\\\n\x01é', "l": [{"a": None}, None], "m": 1.5, "d": "2020-01-02"}
    for count in (0, 2):
        rows = query.replace("{}", str(count))
        con.execute(f"copy ({rows}) to '{tmp_path}/a.json.gz'")
        con.execute(f"copy ({rows}) to '{tmp_path}/b.json' (array true)")
        lines = gzip.decompress((tmp_path / "a.json.gz").read_bytes()).splitlines()
        want = [{"n": n, **row} for n in range(count)]
        assert list(map(json.loads, lines)) == json.loads((tmp_path / "b.json").read_text()) == want


def test_a_relation_writes_files(con, tmp_path):
    relation = con.sql("select range as a, null::text as b from range(5)")
    relation.to_parquet(tmp_path / "it's", compression="zstd", row_group_size=2)
    metadata = pq.read_metadata(tmp_path / "it's")
    assert (metadata.num_row_groups, metadata.row_group(0).column(0).compression) == (3, "ZSTD")
    assert con.read_parquet(tmp_path / "it's").fetchall() == relation.fetchall()
    relation.limit(1).to_csv(tmp_path / "c", sep="\t", na_rep="-")
    assert (tmp_path / "c").read_text() == "a\tb\n0\t-\n"


def test_partitions(con, tmp_path):
    def copy(count, more=""):
        rows = f"select range as a, range % 2 as k, '../x' as s from range({count})"
        con.execute(
            f"copy ({rows}) to '{tmp_path}/out' (format parquet, partition_by (k, s){more})"
        )
        return sorted(str(it.relative_to(tmp_path)) for it in tmp_path.rglob("*.parquet"))

    assert copy(5) == [f"out/k={k}/s=..%2Fx/data_0.parquet" for k in (0, 1)]
    found = con.sql(f"select k, s, sum(a) from '{tmp_path}/out/*/*/*.parquet' group by all")
    assert sorted(found.fetchall()) == [(0, "../x", 6), (1, "../x", 4)]
    with pytest.raises(kote.IOException, match="not empty"):
        copy(1)
    assert len(copy(1, ", overwrite_or_ignore")) == 2
    assert len(copy(1, ", overwrite")) == 1


@pytest.mark.parametrize("format", ["csv", "parquet", "json"])
def test_a_copy_that_fails_leaves_the_file(con, tmp_path, format):
    (path := tmp_path / "t").write_text("old")
    for rows, more, error in [
        ("select ('x' || range)::int from range(2)", "", kote.ConversionException),
        ("select 1", ", no_such_option 1", kote.NotImplementedException),
        ("select 1", ", compression 'rar'", kote.Error),
    ]:
        with pytest.raises(error):
            con.execute(f"copy ({rows}) to '{path}' (format {format}{more})")
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")
    with pytest.raises(kote.IOException):
        con.execute(f"copy (select 1) to '{tmp_path}/none/t' (format {format})")


def test_options_may_come_without_parentheses(con, tmp_path):
    path = tmp_path / "out.txt"
    con.execute(f"copy (select 1 a, null b) to '{path}' with csv header delimiter as '|' null '-'")
    assert path.read_text() == "a|b\n1|-\n"
