# ruff: noqa: F841
import gc

import pandas
import pytest

import kote

TABLE = """create table t as
    from (values (1, 'x'), (null, 'y'), (2, 'x'), (1, 'z'), (5, 'y'), (1, 'x')) v(a, b)"""
CALLS = """
t.filter('a > 1').project('a + 1 as c, b')
t.select('b', 'a').distinct()
t.order('a desc, b').limit(3, offset=1).filter('a < 5')
t.aggregate('b, sum(a)')
t.aggregate('count(*)', 'b')
t.aggregate('max(a)').union(t.a)
t.except_(t.limit(1))
t.intersect(t.filter('a = 1'))
t.join(t.set_alias('u'), 'a')
t.join(t.set_alias('u'), 'a, b', how='left')
t.join(t.set_alias('u'), 't.a < u.a').filter("u.b = 'x'").project('t.b, u.a')
t.join(t.filter('a > 1').set_alias('u'), 't.a = u.a', how='anti')
t.limit(2).cross(t.set_alias('u')).count('*')
t.sum('a')
t.count('a, b')
t.mean('a', groups='b', projected_columns='b')
t.max('a', window_spec='over (partition by b)', projected_columns='b')
t.quantile_cont('a', 0.25)
t.arg_max('b', 'a')
t.string_agg('b', "'")
t.rank('over (order by a)', 'a')
t.value_counts('b')
t.unique('b')
t['b']
t.select_types(['varchar'])
t.describe()
t.query('it', 'select max(a) from it')
con.values([1, 'a'])
con.table_function('range', [3])
con.sql('select a from t where a > $low', params={'low': 1}).sum('a')
con.sql('insert into t values (7, 7) returning a')
""".strip().splitlines()


@pytest.mark.parametrize("call", CALLS)
def test_a_relation_has_duckdbs_rows(con, duck, call):
    def answer(connection):
        connection.execute(TABLE)
        relation = eval(call, {"con": connection, "t": connection.table("t")})
        rows = [
            tuple(round(it, 9) if type(it) is float else it for it in row)
            for row in relation.fetchall()
        ]
        return relation.columns, list(map(str, relation.types)), sorted(rows, key=repr)

    assert answer(con) == answer(duck)


def test_a_relation_is_lazy_and_sees_the_tables_and_files_of_each_run(con, tmp_path):
    con.execute(TABLE)
    (path := tmp_path / "t.csv").write_text("a\n1\n")
    with kote.profile() as profile:
        total = con.table("t").filter("a > 1").sum("a")
    assert not profile.plans
    lines = con.read_csv(path).filter("a > 0")
    assert (total.fetchall(), lines.shape) == ([(7,)], (1, 1))
    con.execute("insert into t values (10, '')")
    path.write_text("a\n1\n22\n")
    assert (total.fetchall(), lines.union(lines).sum("a").fetchall()) == ([(17,)], [(46,)])
    assert len(lines) == 2


def test_a_relation_keeps_its_variables(con):
    def relation_of(number):
        df = pandas.DataFrame({"a": [number]})
        relation = con.sql("from df")
        df.loc[0, "a"] = -1
        return relation

    both = relation_of(1).union(relation_of(2))
    both.create_view("v")
    gc.collect()
    con.execute("create table df as select 9 as a")
    assert both.fetchall() == con.cursor().execute("from v").fetchall() == [(1,), (2,)]


def test_a_relation_of_another_database_reads_its_own_tables(con):
    other = kote.connect()
    other.execute("create table t as select 'theirs'")
    con.execute("create table t as select 'ours'")
    theirs = other.table("t")
    assert con.execute("from t, theirs").fetchall() == [("ours", "theirs")]


def test_fetching_goes_on_and_then_starts_again(con):
    relation = con.sql("from range(3)")
    assert (relation.fetchone(), relation.fetchall()) == ((0,), [(1,), (2,)])
    assert relation.fetchmany(2) == [(0,), (1,)]
    assert relation.execute().fetchone() == (0,)


def test_writing_to_tables(con):
    relation = con.sql("select 1 as a")
    relation.create("my table")
    relation.project("a + 1").insert_into('"my table"')
    con.table("my table").insert([3])
    con.append("my table", pandas.DataFrame({"a": [4]}))
    assert con.table("my table").fetchall() == [(1,), (2,), (3,), (4,)]
    assert con.sql('drop table "my table"') is None


def test_mistakes_are_raised_at_the_call(con):
    relation = con.sql("select 1 as amount")
    with pytest.raises(kote.BinderException, match="amount"):
        relation.filter("amout > 1")
    for text in ("true; drop table t", "true order by 1", "true union select 2", ""):
        with pytest.raises(kote.ParserException):
            relation.filter(text)
    with pytest.raises(kote.InvalidInputException, match="set_alias"):
        relation.join(relation, "amount")
    assert not hasattr(relation, "nothing")


def test_a_relation_prints_as_a_table(con):
    assert str(con.sql("from (values (1, '日本'), (null, e'a\\nb')) v(n, s)")) == (
        "┌───────┬─────────┐\n"
        "│   n   │    s    │\n"
        "│ int32 │ varchar │\n"
        "├───────┼─────────┤\n"
        "│     1 │ 日本    │\n"
        "│  NULL │ a\\nb    │\n"
        "└───────┴─────────┘\n"
    )
    assert str(con.sql("from range(100)")).endswith("99 │\n└───────┘\n100 rows (20 shown)\n")
    assert "10,000 rows or more" in str(con.sql("from range(1000000000000)"))
    assert str(con.sql("from range(0)")).endswith("0 rows\n")


def test_a_wide_table_is_cut_to_fit(con, capsys):
    con.sql("select " + ", ".join(f"repeat('x', 50) as c{n}" for n in range(9))).show(max_width=80)
    lines = capsys.readouterr().out.splitlines()
    assert max(map(len, lines)) <= 80
    assert "c0" in lines[1] and "c8" in lines[1] and "hidden" in lines[-2]


def test_explain(con):
    relation = con.sql("from range(10)").filter("range > 5")
    assert "Filter" in kote.explain(relation)
    assert "4 rows" in kote.explain(relation, analyze=True)
