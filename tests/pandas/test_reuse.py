"""Work that long scripts must not repeat, and the short cuts for rows in memory."""

import numpy as np
import pandas
import pytest

import kote
import kote.pandas as pd
from kote import _engine
from kote.pandas.face.state import plan_of

ROWS = 20_000


@pytest.fixture(scope="module")
def people():
    numbers = np.random.default_rng(0).integers(0, 5 * ROWS, ROWS)
    mail = pandas.Series(numbers).astype(str).radd(" Some.Person").where(numbers % 50 != 0)
    kind = np.array(["a", "b", "a longer kind"])[numbers % 3]
    return pandas.DataFrame({"mail": mail, "kind": kind, "number": numbers, "half": numbers / 2})


def test_a_costly_column_is_kept_while_it_is_in_use(lazy, people, assert_same):
    df = lazy(people)
    df["mail"] = df["mail"].str.lower().str.strip()
    before = _engine.memory_in_use()
    df.head()["mail"].tolist()
    assert _engine.memory_in_use() == before
    df["mail"].count()
    assert _engine.memory_in_use() >= before + 16 * ROWS
    want = people.assign(mail=people["mail"].str.lower().str.strip())
    assert_same(
        df[df["number"] % 7 == 0].sort_values("mail", kind="stable"),
        want[want["number"] % 7 == 0].sort_values("mail", kind="stable"),
    )
    del df
    assert _engine.memory_in_use() <= before


def test_nothing_is_kept_without_room(lazy, people):
    df = lazy(people)
    df["mail"] = df["mail"].str.upper()
    before = _engine.memory_in_use()
    with kote.options.override(memory_limit=before + (1 << 20)):
        assert df["mail"].count() == df["mail"].count() == people["mail"].count()
        assert _engine.memory_in_use() == before


@pytest.mark.parametrize("keep", ["first", "last", False])
def test_duplicates_that_are_few(check_code, people, keep):
    check_code(f"x.drop_duplicates('mail', keep={keep!r})", people)
    check_code(f"x[x['number'] > 9].duplicated(['half', 'kind'], keep={keep!r})", people)


def test_groups_that_are_many(check_code, people):
    check_code("x['mail'].is_unique, x.drop_duplicates('mail')['mail'].is_unique", people)
    check_code("g = x.groupby('mail')['half']; g.transform('last'), g.cumcount()", people)


@pytest.mark.parametrize(
    "code",
    [
        "y",
        "y.sort_values(['number', 'kind', 'source'], kind='stable')",
        "y[y['number'] % 3 == 0].groupby(['source', 'kind'], dropna=False)['half'].max()",
        "pd.concat([y, y], ignore_index=True).iloc[19_990:60_010]",
    ],
)
def test_frames_in_memory_end_to_end(check_code, people, code):
    first = "x.assign(source='first', kind=np.where(x['number'] % 2, 'odd', 'even'))"
    second = "x.drop(columns='half').assign(source='second', mail=x['mail'].str.upper(), kind='k')"
    check_code(f"y = pd.concat([{first}, {second}], ignore_index=True); {code}", people)


def test_a_concat_of_frames_in_memory_is_one_scan(lazy, people):
    assert plan_of(pd.concat([lazy(people), lazy(people)])).rows.is_memory


@pytest.mark.parametrize("ticks", [[1, 2, 2, 3], ["NaT", 1, 2, 3], [1, 2, 3, "NaT"]])
def test_sorting_what_may_be_in_order(check_code, ticks):
    frame = pandas.DataFrame({"time": np.array(ticks, "M8[s]"), "tie": [4, 3, 2, 1]})
    check_code("x.sort_values('time', kind='stable'), x.sort_values(['time', 'tie'])", frame)


@pytest.mark.parametrize(("days", "is_kept"), [(5, True), (900, False)])
def test_totals_of_a_join_of_files(tmp_path, days, is_kept):
    """It is kept from the first total only if it has very few of the rows that were scanned."""
    rng = np.random.default_rng(1)
    rows = 10 * ROWS
    sales = {"day": rng.integers(0, 1000, rows), "item": rng.integers(0, 500, rows)}
    pandas.DataFrame(sales | {"units": rng.integers(1, 9, rows)}).to_parquet(tmp_path / "sales")
    pandas.DataFrame({"item": range(500), "size": range(500)}).to_parquet(tmp_path / "items")

    def joined(pd):
        sales = pd.read_parquet(tmp_path / "sales")
        return sales[sales["day"] < days].merge(pd.read_parquet(tmp_path / "items"), on="item")

    ours, theirs = joined(pd), joined(pandas)
    assert ours["units"][ours["size"] > 99].sum() == theirs["units"][theirs["size"] > 99].sum()
    with kote.profile() as profile:
        assert ours["units"].sum() == theirs["units"].sum()
    assert (profile.bytes_read == 0) == is_kept
