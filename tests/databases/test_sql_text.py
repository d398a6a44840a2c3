"""The statements of `kote.sql_text`, run on DuckDB and PostgreSQL and compared with pandas."""

import os
import random
import re

import duckdb
import numpy as np
import pandas
import pyarrow as pa
import pyarrow.parquet
import pytest
import sqlglot

import kote
import kote.pandas as pd

WORDS = ["a", "B", "ab", "", "é", "日本", "it's", "z\\", "10%", None]


def make_tables(rows=60):
    draw = np.random.default_rng(5)

    def some(values, count=rows):
        return [values[at] for at in draw.integers(len(values), size=count)]

    days = pandas.to_datetime(draw.integers(-(10**8), 2 * 10**9, 9), unit="s").as_unit("us")
    sales = {
        "id": draw.permutation(rows),
        "n": draw.integers(-4, 5, rows),
        "tiny": draw.integers(-128, 128, rows).astype("int8"),
        "x": some([1.5, -2.25, 0.0, -0.0, 8.0, 0.5, np.nan]),
        "y": some([2.0, 0.0, -0.0, -1.0, np.inf, np.nan]),
        "town": pandas.array(some(WORDS), "str"),
        "paid": draw.random(rows) < 0.5,
        "at": pandas.array(some([*days, pandas.NaT]), "datetime64[us]"),
    }
    towns = {"town": pandas.array(some([*WORDS, "new"], 12), "str"), "size": np.arange(12.0)}
    return {"sales": pandas.DataFrame(sales), "towns": pandas.DataFrame(towns)}


TABLES = make_tables()


def as_arrow(frame):
    """With both NaN and NULL for a missing float."""
    table = pa.Table.from_pandas(frame, preserve_index=False)
    if "y" not in frame:
        return table
    return table.set_column(table.column_names.index("y"), "y", pa.array(frame.y.to_numpy()))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("it's")
    for name, frame in TABLES.items():
        pa.parquet.write_table(as_arrow(frame), folder / f"{name}.parquet")
    return folder


@pytest.fixture(scope="module")
def databases(postgresql):
    """For each dialect, a function from a statement to its names and rows."""
    import psycopg

    settings = {"autoinstall_known_extensions": False, "threads": 1}
    with duckdb.connect(config=settings) as duck, psycopg.connect(postgresql.url) as postgres:
        postgres.autocommit = True
        postgres.execute("create schema written; set search_path = written; set jit = off")
        for name, frame in TABLES.items():
            duck.from_arrow(as_arrow(frame)).create(name)
            postgresql.put("loading", as_arrow(frame))
            postgres.execute(f"create table {name} as table public.loading; analyze {name}")

        def on(connection):
            def run(sql):
                cursor = connection.execute(sql)
                return [column[0] for column in cursor.description], cursor.fetchall()

            return run

        yield {"duckdb": on(duck), "postgres": on(postgres)}
        postgres.execute("drop schema written cascade")


def assert_rows(found, answer):
    frame = answer.to_frame(answer.name or "values") if answer.ndim == 1 else answer
    frame = frame.reset_index(drop=frame.index.names == [None])
    wanted = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    names, rows = found
    assert (names, len(rows)) == (list(frame.columns), len(wanted))
    for row, wanted_row in zip(rows, wanted, strict=True):
        for got, want in zip(row, wanted_row, strict=True):
            # SQL has no reason to make floats of integers that have gaps.
            assert got == (
                pytest.approx(want, rel=1e-12, abs=1e-12) if type(want) is float else want
            )
            assert isinstance(got, bool) == isinstance(want, bool)


def check_chain(chain, folder, databases, source="parquet"):
    def run(library, frames):
        return eval(chain, {"pd": library, "np": np, **frames})

    if source == "parquet":
        frames = {name: pd.read_parquet(folder / f"{name}.parquet") for name in TABLES}
    else:
        frames = {name: pd.DataFrame(frame) for name, frame in TABLES.items()}
    lazy, answer = run(pd, frames), run(pandas, TABLES)
    tables = frames if source == "memory" else None
    for dialect, database in databases.items():
        assert_rows(database(kote.sql_text(lazy, dialect, tables=tables)), answer)


CHAINS = [
    "sales[sales.x != 1.5]",
    "sales[~(sales.y > 0) & ~(sales.town < 'a')][['id', 'town']].iloc[2:9]",
    "sales.assign(a=sales.x / sales.y, b=sales.n / 2, c=sales.id / sales.n, d=sales.y - sales.y)",
    "sales.assign(a=sales.n // 3, b=sales.n % -3, c=sales.id // -7, d=sales.tiny * sales.tiny)",
    "sales.assign(a=sales.x.fillna(0).astype('int64'), b=sales.paid * 2, c=sales.n.astype(bool))",
    "sales.assign(a=sales.x.where(sales.paid), b=sales.x.clip(0, 1), c=(-sales.x).abs())",
    "sales.assign(a=sales.x.round(), b=sales.x.round(1), c=sales.x**2)",
    "sales.n.astype('float32') / 3",
    "sales[sales.town.isin(['z\\\\', \"it's\"]) | sales.n.isin([1, 2])].town + '\\'; --'",
    "sales.assign(a=sales.town.str.len(), b=sales.town.str.startswith('z\\\\'))",
    "sales.town.str[:1]",
    "('\\u2003ßǅ' + sales.town + ' ').str.strip().str.upper() + sales.town.str.lower()",
    "sales.town.str.replace('\\\\', \"'\").str.rstrip('本]^')",
    "sales.assign(a=sales.town.map({'a': 1, 'é': 2}), b=sales.tiny**3, c=sales.n**2)",
    "sales.assign(c=sales.town.astype('category')).groupby('c').n.sum()",
    "sales.assign(a=sales['at'].dt.normalize(), b=sales['at'].dt.ceil('15min'))",
    "sales[sales.town.str.contains('%') | sales.town.str.endswith(\"'s\")].id",
    "sales.assign(a=sales['at'].dt.year, b=sales['at'].dt.day_of_week, c=sales['at'].dt.minute)",
    "sales[sales['at'] > '2001-02-03 04:05:06.5']['at'] + pd.Timedelta(hours=5)",
    "(sales['at'] - pd.Timestamp('2000-01-01')).dt.days",
    "sales.sort_values(['town', 'y'], ascending=[False, True], na_position='first').tail(20)",
    "sales.nlargest(7, 'n')",
    "sales.groupby('town').x.agg(['sum', 'mean', 'count', 'size', 'min'])",
    "sales.groupby('town').x.agg(['std', 'median', 'nunique'])",
    "sales.groupby(['y', 'paid'], dropna=False).agg(a=('town', 'max'), b=('at', 'last'))",
    "sales.groupby('town', sort=False, dropna=False, as_index=False).paid.agg(['any', 'sum'])",
    "sales.town.value_counts()",
    "sales.drop_duplicates(['n', 'paid'], keep='last')",
    "sales.dropna().set_index('id')",
    "sales.merge(towns, on='town')",
    "sales.merge(towns, on='town', how='left')",
    "sales.merge(towns, on='town', how='outer')",
    "sales[['id', 'y']].head(9).merge(sales[['n', 'y']].tail(9), on='y', how='right')",
    "pd.concat([sales[sales.paid], sales.head(5)], ignore_index=True)",
    "sales.assign(a=sales.x.cumsum(), b=sales.n.shift(2), c=sales.x.ffill(), d=sales.x.diff(-1))",
    "sales.assign(a=sales.x.rank(), b=sales.groupby('paid').n.rank(method='dense'))",
    "sales.town.rank(method='first', ascending=False)",
    "sales.n.astype('Int64').where(sales.paid).pipe(lambda n: n[n > 0] * 2)",
    "sales['at'].dt.tz_localize('UTC').dt.hour",
    "sales.assign(a=sales.groupby('town').x.transform('mean'), b=sales.groupby('n').cumcount())",
    "sales.x.rolling(3, min_periods=2).mean()",
    "sales.head(50).rename(columns={'id': 'a \"b\" `c`; --', 'n': 'c1_row'})",
]


@pytest.mark.parametrize("chain", CHAINS)
def test_a_chain_gives_pandas_answer(folder, databases, chain):
    check_chain(chain, folder, databases)


@pytest.mark.parametrize("chain", [it for it in CHAINS if re.search("merge|concat|drop|sort", it)])
def test_a_chain_on_data_in_memory_gives_pandas_answer(folder, databases, chain):
    check_chain(chain, folder, databases, "memory")


def random_chain(seed):
    draw = random.Random(seed)

    def number(depth=2):
        if depth == 0 or draw.random() < 0.3:
            return f"df.{draw.choice(['n', 'x', 'y', 'id'])}"
        other = draw.choice([number(depth - 1), "2", "0", "-0.5"])
        return draw.choice(
            [
                f"({number(depth - 1)} {draw.choice('+-*')} {other})",
                f"({number(depth - 1)} / {draw.choice(['df.y', '4', '0'])})",
                f"{number(depth - 1)}.fillna(1)",
                f"{number(depth - 1)}.where({condition(0)})",
            ]
        )

    def condition(depth=1):
        relation = draw.choice(["==", "!=", "<", ">="])
        simple = [
            f"({number(depth)} {relation} {draw.choice([number(0), '0', '1.5'])})",
            f"(df.town {relation} {draw.choice(WORDS[:-1])!r})",
            f"{number(depth)}.notna()",
        ]
        if depth and draw.random() < 0.5:
            return f"(~{draw.choice(simple)} {draw.choice('&|^')} {condition(0)})"
        return draw.choice(simple)

    def step():
        key, flag = draw.choice(["town", "n", "x", "y"]), draw.random() < 0.5
        how = draw.choice(["inner", "left", "right", "outer"])
        reduce = draw.choice(["sum", "min", "max", "count", "first", "last"])
        others = [name for name in ("id", "n", "x", "y") if name != key]
        reductions = {**dict.fromkeys(others, reduce), "town": "min"}
        reductions.pop(key, None)
        return draw.choice(
            [
                f".loc[lambda df: {condition()}]",
                f".assign({draw.choice('xy')}=lambda df: {number()})",
                f".sort_values({key!r}, ascending={flag}, kind='stable')",
                f".{draw.choice(['head', 'tail'])}({draw.randint(5, 40)})",
                f".drop_duplicates({key!r}, keep={'first' if flag else 'last'!r})",
                f".groupby({key!r}, dropna={flag}, sort={how < 'o'})"
                f".agg({reductions}).reset_index()",
                f".merge(towns, on='town', how={how!r}).drop(columns='id')"
                ".rename(columns={'size': 'id'})",
                f".assign(id=lambda df: df.groupby({key!r}, dropna={flag})"
                f".id.transform({reduce!r}))",
            ]
        )

    return "sales[['id', 'n', 'x', 'y', 'town']]" + "".join(
        step() for _ in range(draw.randint(2, 5))
    )


FIRST_SEED = int(os.environ.get("KOTE_TEST_SEED", 0))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("KOTE_TEST_EXAMPLES", 20)))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_chain_gives_pandas_answer(folder, databases, seed):
    chain = random_chain(seed)
    print(chain)
    check_chain(chain, folder, databases)


def test_a_database_frame_is_read_from_its_own_query_or_table(postgresql, databases):
    query = "select town || '\n!' as town, y from written.sales where n > %s"
    for read in [
        lambda pd: pd.read_sql(query, postgresql.url, params=(0,)),
        lambda pd: pd.read_sql_table("sales", postgresql.url, "written"),
    ]:
        lazy, answer = (read(library).groupby("town").y.max() for library in (pd, pandas))
        assert_rows(databases["postgres"](kote.sql_text(lazy, "postgres")), answer)
    assert 'FROM "written"."sales"' in kote.sql_text(lazy, "duckdb")


def test_data_in_memory_goes_by_its_variables_name(databases):
    sales = pd.DataFrame(TABLES["sales"])
    sql = kote.sql_text(sales[sales.n > 0].id)
    assert_rows(databases["duckdb"](sql), TABLES["sales"].query("n > 0").id)


def test_a_file_can_be_given_a_tables_name(folder, databases):
    sales = pd.read_parquet(folder / "sales.parquet")
    sql = kote.sql_text(sales.n + 1, tables={"sales": sales})
    assert "parquet" not in sql
    assert_rows(databases["duckdb"](sql), TABLES["sales"].n + 1)
    with pytest.raises(ValueError, match="not as it was read"):
        kote.sql_text(sales.n + 1, tables={"sales": sales.assign(n=sales.id)})


def test_clickhouses_statement_parses_and_names_its_file(folder):
    sales = pd.read_parquet(folder / "sales.parquet")
    sql = kote.sql_text(sales[sales.town != "z\\"].groupby("town").x.std(), "clickhouse")
    texts = {it.name for it in sqlglot.parse_one(sql, "clickhouse").find_all(sqlglot.exp.Literal)}
    assert {str(folder / "sales.parquet"), "z\\"} <= texts


def test_the_statement_grows_as_the_chain_does(folder):
    x = pd.read_parquet(folder / "sales.parquet").x
    for _ in range(40):
        x = x / x
    assert len(kote.sql_text(x, "postgres")) < 40 * 1000


@pytest.mark.parametrize(
    ("chain", "named"),
    [
        (lambda df: df.town.str.title(), "utf8_title"),
        (lambda df: df.x % df.y, "mod"),
        (lambda df: df.id.astype("uint64"), "uint64"),
        (lambda df: df.groupby("n").x.prod(), "prod"),
        (lambda df: df["at"].dt.as_unit("ns"), "nanosecond"),
        (lambda df: df[["n", "n"]], "a name of their own"),
    ],
)
def test_what_cannot_be_said_exactly_is_refused_by_name(folder, chain, named):
    with pytest.raises(NotImplementedError, match=named):
        kote.sql_text(chain(pd.read_parquet(folder / "sales.parquet")), "postgres")


def test_bad_arguments(folder):
    with pytest.raises(ValueError, match="duckdb, postgres"):
        kote.sql_text(pd.read_parquet(folder / "sales.parquet"), "oracle")
    with pytest.raises(TypeError, match="not list"):
        kote.sql_text([])
    with pytest.raises(ValueError, match="already computed"):
        kote.sql_text(pd.DataFrame({"a": [1]}))
    with pytest.raises(NotImplementedError, match="tables"):
        kote.sql_text(pd.DataFrame({"a": [1]}).a + 1)


def test_two_sources_are_never_taken_for_one_table(tmp_path, postgresql):
    frames = []
    for year in ("2023", "2024"):
        (tmp_path / year).mkdir()
        pandas.DataFrame({"year": [year]}).to_parquet(tmp_path / year / "sales.parquet")
        frames.append(pd.read_parquet(tmp_path / year / "sales.parquet"))
    with pytest.raises(NotImplementedError, match=r"'sales' stands for .*2023"):
        kote.sql_text(pd.concat(frames), "postgres")
    assert '"old"' in kote.sql_text(pd.concat(frames), "postgres", tables={"old": frames[0]})

    urls = postgresql.url, postgresql.url.removesuffix("postgres") + "template1"
    frames = [pd.read_sql("select current_database() as name", url) for url in urls]
    with pytest.raises(NotImplementedError, match=r"both .*/postgres and .*/template1"):
        kote.sql_text(pd.concat(frames), "postgres")


def test_duckdb_reads_the_column_that_pandas_reads(tmp_path, databases):
    path = tmp_path / "a=7" / "f.parquet"
    path.parent.mkdir()
    pandas.DataFrame({"a": [1], "A": [2]}).to_parquet(path)
    assert databases["duckdb"](kote.sql_text(pd.read_parquet(path).a)) == (["a"], [(1,)])
    with pytest.raises(NotImplementedError, match="only in case"):
        kote.sql_text(pd.read_parquet(path).A)
