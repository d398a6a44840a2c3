"""Each operator gives pandas' rows, in pandas' order, when it works on disk."""

import duckdb
import numpy as np
import pandas
import pytest

import kote
import kote.pandas
from kote import _engine
from tests.property.engines import engine

ROWS = 1500


def table_of(skew):
    random = np.random.default_rng(5)
    key = np.where(random.random(ROWS) < skew, 7, random.integers(0, ROWS // 2, ROWS))
    gaps = random.random(ROWS) < 0.1
    return pandas.DataFrame(
        {
            "key": key,
            "word": pandas.Series([f"{'long ' * (n % 5)}{n}" for n in key]).mask(gaps),
            "real": np.where(gaps, np.nan, np.where(key % 2, -1, 1) * (key // 4 / 8)),
            "wide": random.integers(-(2**63), 2**63 - 1, ROWS),
            "masked": pandas.array(key % 400, "Int32").shift(3),
            "time": pandas.Series(random.integers(0, 900, ROWS).astype("M8[s]")).mask(gaps[::-1]),
            "flag": key % 3 == 0,
            "few": pandas.Series(["red", "a colour with a long name", ""])[key % 3].array,
            "n": np.arange(ROWS),
        }
    )


@pytest.fixture(scope="module", params=[0, 0.8], ids=["even", "skewed"])
def path(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("spilling") / "t.parquet"
    table_of(request.param).to_parquet(path, row_group_size=700)
    return path


def few_of_each(frame):
    return frame[(frame["key"] != 7) | (frame["n"] < 5)]


CHAINS = [
    "df.sort_values('key', kind='stable')",
    "df.sort_values(['word', 'time'], ascending=[False, True], na_position='first')",
    "df.sort_values(['flag', 'masked', 'real'], ascending=False).reset_index(drop=True)",
    "df[df['n'] != 9].sort_values('few', kind='stable').iloc[500:]",
    "df.sort_values('n')",
    "df.groupby('key').agg(a=('real', 'sum'), b=('word', 'count'), c=('word', 'last'))",
    "df.groupby('word', sort=False, dropna=False).agg(a=('n', 'median'), b=('time', 'max'))",
    "df.groupby(['masked', 'real'], dropna=False)['n'].agg(['first', 'size', 'nunique'])",
    "df.groupby('few')['n'].quantile(0.25)",
    "df['word'].value_counts()",
    "df.drop_duplicates('key', keep='last')",
    "df.drop_duplicates(['word', 'flag'])",
    "df.merge(few_of_each(df), on='key')",
    "few_of_each(df).head(100).merge(df, how='left', on='key')",
    "df.merge(df[df['key'] > 99], how='outer', left_on='n', right_on='key')",
    "df.merge(df[['word', 'n']].drop_duplicates('word'), how='right', on='word')",
    "df.merge(df.drop_duplicates('real'), how='left', on=['real', 'flag'])",
    "df.merge(few_of_each(df), on='key').groupby('few_x')['n_y'].sum()",
    "pd.merge_asof(df[['key', 'n']], df[df['flag']], on='n', by='key')",
    "df.assign(a=df.groupby('key')['real'].cumsum(), b=df.groupby('word')['time'].shift(-1))",
    "df.assign(a=df.groupby('key')['n'].transform('max'), b=df.groupby('key').cumcount())",
    "df.groupby(['flag', 'masked'])['real'].rank(method='first')",
    "df.groupby('key')['few'].transform('nunique')",
    "df[df['n'] % 7 > 0].reset_index(drop=True).reset_index().iloc[5:]",
    "df[df['n'] % 7 > 0].iloc[100:-100]",
    "df[df['n'] % 7 > 0].assign(a=lambda d: d['real'].rolling(3).max())",
]


@pytest.mark.parametrize("chain", CHAINS)
def test_pandas_chain(chain, path, spilling, assert_same):
    def answer(pd):
        return eval(chain, {"pd": pd, "df": pd.read_parquet(path), "few_of_each": few_of_each})

    with spilling(), kote.profile() as profile:
        assert_same(answer(kote.pandas), answer(pandas))
    assert not profile.fallbacks


QUERIES = [
    "select key, list(word order by n), sum(wide), median(n) from t group by all order by key",
    "select distinct word, flag from t order by all",
    "select n, [word, few], wide::hugeint * 3 from t order by 2 desc, 3",
    "select a.n, b.n from t a full join t b on a.masked = b.n and a.n < b.key order by all",
    "select n from t a where exists (from t where key = a.key and n > a.n) order by n",
    "select n from t where n not in (select key from t) order by n",
    "select n, sum(n) over (partition by word order by n rows 2 preceding) from t order by n",
    "select n, rank() over (partition by key order by time) from t order by n",
    "with g as (select n, word from t where wide > 0) from g a join g b using (n) order by n",
    "select n from t except all select key from t order by 1",
    "select count(*), sum(b.key) from t a join t b on a.n = b.n join t c on b.wide = c.wide",
]


@pytest.mark.parametrize("query", QUERIES)
def test_sql_query(query, path, spilling):
    def answer(connection):
        connection.read_parquet(str(path)).create_view("t")
        return connection.execute(query).fetchall()

    expected = answer(duckdb.connect(config={"autoinstall_known_extensions": False}))
    with spilling():
        assert answer(kote.connect()) == expected


def test_a_spilled_result_is_computed_once_for_a_frame(path, spilling):
    with spilling():
        sums = kote.pandas.read_parquet(path).groupby("n", sort=False)[["key"]].sum()
        total = sums["key"].sum()
        spilled = _engine.bytes_spilled()
        assert (sums["key"] * 2).sum() == 2 * total
        assert _engine.bytes_spilled() == spilled


def test_a_small_input_stays_in_memory_under_any_budget(path, assert_same):
    spilled = _engine.bytes_spilled()
    with engine(memory_limit=1):
        ordered = kote.pandas.read_parquet(path).sort_values("wide")
        assert_same(ordered, pandas.read_parquet(path).sort_values("wide"))
    assert _engine.bytes_spilled() == spilled
