"""What is fetched of a Parquet file, as nginx's log tells it."""

import numpy as np
import pandas
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import kote
import kote.pandas as pd
from benchmarks.remote.houses import houses
from kote import _engine
from kote.settings import tuned
from tests.servers.proxy import Omit

TAIL = 64 << 10


def stored_size(path, columns, groups=None):
    footer = pq.read_metadata(path)
    groups = range(footer.num_row_groups) if groups is None else groups
    places = [footer.schema.names.index(name) for name in columns]
    return sum(
        footer.row_group(g).column(at).total_compressed_size for g in groups for at in places
    )


def test_a_large_file_gives_its_length_and_two_columns_for_little_more(site, native, assert_same):
    path, url = site.folder / "houses.parquet", site.url("houses.parquet")
    # One dictionary for each column makes the file quick to write.
    table = houses(140_000)
    coded = [it.dictionary_encode() if it.type == pa.string() else it for it in table.columns]
    table = pa.concat_tables([pa.table(coded, table.column_names)] * 20)
    pq.write_table(table, path, row_group_size=280_000, store_schema=False)
    with native():
        frame = pd.read_parquet(url)
        assert frame.shape == (2_800_000, 14)
        assert site.nginx.take_bytes_sent() < 300_000
        means = pandas.Series(pd.read_parquet(url).groupby("town").price.mean())
    footer = pq.read_metadata(path).serialized_size
    allowed = 1.1 * stored_size(path, ["town", "price"]) + footer
    assert site.nginx.take_bytes_sent() <= allowed
    expected = pandas.read_parquet(path, columns=["town", "price"]).groupby("town").price.mean()
    assert_same(means, expected, 1e-12)

    query = f"select town, avg(price) from '{url}' group by town order by town"
    assert dict(kote.sql(query).fetchall()) == pytest.approx(expected.to_dict())
    assert site.nginx.take_bytes_sent() <= allowed

    assert len(pandas.DataFrame(frame.head())) == 5
    assert site.nginx.take_bytes_sent() < path.stat().st_size / 5


def test_row_groups_that_statistics_rule_out_are_not_fetched(site, sales, assert_same):
    sales.to_parquet(path := site.folder / "a.parquet", row_group_size=10_000)
    frame = pd.read_parquet(site.url("a.parquet"))
    site.nginx.take_log()
    chosen = frame[frame.id.between(20_000, 29_999)][["id", "town", "price"]]
    assert_same(chosen, sales[sales.id.between(20_000, 29_999)][["id", "town", "price"]])
    (request,) = site.nginx.take_log()
    assert request.size == stored_size(path, ["id", "town", "price"], [2])


def test_what_was_fetched_is_not_fetched_again(site, sales):
    sales.to_parquet(site.folder / "a.parquet")
    frame = pd.read_parquet(site.url("a.parquet"))
    assert frame.price.sum() == sales.price.sum()
    site.nginx.take_log()
    assert (frame.price % 7).max() == 6
    assert site.nginx.take_log() == []


def test_requests_overlap_and_connections_are_reused(site, sales, proxy):
    sales.to_parquet(site.folder / "a.parquet", row_group_size=2_000)
    slow = proxy(site.nginx, delay=0.1)
    for _ in range(3):
        assert pd.read_parquet(site.url("a.parquet", slow)).price.sum() == sales.price.sum()
    assert slow.most_delayed >= 8
    assert slow.connections <= 30 < len(slow.requests) / 2


def test_requests_overlap_across_the_parts_of_a_concatenation(site, sales, proxy):
    sales.to_parquet(site.folder / "a.parquet")
    slow = proxy(site.nginx)
    frames = [pd.read_parquet(site.url("a.parquet", slow)) for _ in range(12)]
    slow.delay = 0.2
    assert pd.concat(frames).price.sum() == 12 * sales.price.sum()
    assert slow.most_delayed >= 6


@pytest.mark.parametrize("group_rows", [2_400_000, 60_000])
def test_a_file_larger_than_the_budget_is_streamed(site, sales, group_rows):
    table = pa.concat_tables([pa.Table.from_pandas(sales[["id", "score"]])] * 40)
    path = site.folder / "a.parquet"
    pq.write_table(table, path, row_group_size=group_rows, use_dictionary=False, compression="none")
    budget = 12 << 20
    assert path.stat().st_size > 2 * budget
    with kote.options.override(memory_limit=_engine.memory_in_use() + budget):
        frame = pd.read_parquet(site.url("a.parquet"))
        assert (frame.id * frame.score).max() == (sales.id * sales.score).max()


@pytest.mark.parametrize("indexed", [False, True])
@pytest.mark.parametrize(
    "step",
    [
        lambda df: df,
        lambda df: df.head(3),
        lambda df: df.tail(3),
        lambda df: df.iloc[31_000:33_500],
        lambda df: df.nlargest(4, "score"),
        lambda df: df[df.price > 999_000].head(2),
        lambda df: df[df.price > 999_000].tail(2),
        lambda df: df[(df.id < 700) | df.id.between(41_000, 41_900) | (df.id > 59_990)],
        lambda df: df[df.id.isin([5, 33_333, 59_999]) & df.town.notna()],
        lambda df: df[df.id < 0],
        lambda df: df.merge(df[df.id.between(100, 103)][["id"]]),
    ],
)
def test_any_rows_of_a_remote_file(site, sales, native, assert_same, step, indexed):
    layout = {"row_group_size": 25_000, "max_rows_per_page": 900, "write_page_index": indexed}
    sales.to_parquet(site.folder / "a.parquet", **layout)
    with native(), tuned(morsel_rows=1_000):
        result = pandas.DataFrame(step(pd.read_parquet(site.url("a.parquet"))))
    assert_same(result, step(sales))


def test_a_page_index_spares_pages(site, sales, assert_same):
    layout = {"max_rows_per_page": 1_000, "write_page_index": True, "use_dictionary": ["town"]}
    sales.to_parquet(path := site.folder / "a.parquet", **layout)
    expected = sales[sales.id == 43_210]
    frame = pd.read_parquet(site.url("a.parquet"))
    assert_same(frame[frame.id == 43_210], expected)
    assert site.nginx.take_bytes_sent() - TAIL < path.stat().st_size / 10
    with kote.profile() as profile:
        frame = pd.read_parquet(path)
        assert_same(frame[frame.id == 43_210], expected)
    assert profile.bytes_read < stored_size(path, sales.columns) / 10


@pytest.mark.parametrize(
    ("column", "condition"),
    [
        ("code", "code = 123456"),
        ("code", "code in (123456, 7, 9)"),
        ("code", "code = 123456 or code = 7"),
        ("small", "small = 123456"),
        ("text", "text = 'k123456'"),
    ],
)
def test_bloom_filters_spare_row_groups(site, column, condition):
    codes = np.random.default_rng(1).permutation(100_000) * 2
    texts = [f"k{code}" for code in codes]
    table = pa.table({"code": codes, "small": codes.astype("uint32"), "text": texts})
    filters = {name: {"ndv": 10_000, "fpp": 0.01} for name in table.column_names}
    path = site.folder / "a.parquet"
    pq.write_table(table, path, row_group_size=10_000, bloom_filter_options=filters)
    for location in (path, site.url("a.parquet")):
        with kote.profile() as profile:
            rows = kote.sql(f"select code from '{location}' where {condition}").fetchall()
        assert rows == [(123456,)]
        assert profile.bytes_read < stored_size(path, {column, "code"}) / 3
    assert site.nginx.take_bytes_sent() - TAIL < stored_size(path, {column, "code"}) / 2


@pytest.mark.parametrize("kind", ["int8", "uint8", "int32", "uint32", "int64", "uint64", "string"])
def test_a_bloom_filter_loses_no_value(tmp_path, kind):
    limits = np.iinfo("int64" if kind == "string" else kind)
    values = [limits.min, limits.max, 0, 1, limits.max - 1]
    noise = np.random.default_rng(2).integers(2, 100, 20_000).tolist()
    column = pa.array(values + noise, str(limits.dtype)).cast(kind)
    path, filters = tmp_path / "a.parquet", {"x": {"ndv": 100, "fpp": 0.01}}
    pq.write_table(pa.table({"x": column}), path, bloom_filter_options=filters)
    frame, plain = pd.read_parquet(path), pandas.read_parquet(path)
    for value in column[:5].to_pylist():
        assert len(frame[frame.x == value]) == len(plain[plain.x == value]) > 0
        assert len(frame[frame.x.isin([value])]) == len(plain[plain.x == value])


def test_a_long_footer(site, sales, assert_same):
    sales[:3_000].to_parquet(path := site.folder / "a.parquet", row_group_size=10)
    assert pq.read_metadata(path).serialized_size > TAIL
    frame = pd.read_parquet(site.url("a.parquet"))
    assert len(site.nginx.take_log()) == 2
    assert_same(frame[frame.id > 2_950], sales[2_951:3_000].iloc[list(range(49))])


@pytest.mark.parametrize("under", ["whole/", "unversioned/"])
def test_without_ranges_of_one_version_a_file_is_downloaded_once(site, sales, assert_same, under):
    sales.to_parquet(path := site.folder / "a.parquet", row_group_size=10_000)
    frame = pd.read_parquet(site.url("a.parquet", under=under))
    size = path.stat().st_size
    path.unlink()
    assert_same(frame, sales)
    assert size <= site.nginx.take_bytes_sent() <= size + TAIL * (under != "whole/")


def test_a_server_that_stops_honouring_ranges(site, sales, proxy, assert_same):
    sales.to_parquet(site.folder / "a.parquet", row_group_size=20_000)
    front = proxy(site.nginx)
    frame = pd.read_parquet(site.url("a.parquet", front))
    front.rule = lambda request: Omit("Range")
    assert_same(frame, sales)


def test_requests_overlap_for_a_column_that_arrow_decodes(site, sales, proxy, assert_same):
    frame = sales[["town", "note"]].astype({"town": "category"})
    frame.to_parquet(site.folder / "a.parquet", row_group_size=5_000)
    slow = proxy(site.nginx, delay=0.1)
    assert_same(pd.read_parquet(site.url("a.parquet", slow)).town, frame.town)
    assert slow.most_delayed >= 4


def test_columns_and_arguments_that_pandas_handles(site, sales, assert_same):
    frame = sales[:500].assign(kind=sales.town.astype("category"), parts=[[1, 2]] * 500)
    frame.to_parquet(path := site.folder / "a.parquet")
    for keywords in ({}, {"read_dictionary": ["note"]}, {"filters": [("score", "!=", 0.5)]}):
        got = pd.read_parquet(site.url("a.parquet"), **keywords)
        expected = pandas.read_parquet(path, **keywords)
        assert [list(it) for it in got.pop("parts")] == [list(it) for it in expected.pop("parts")]
        assert_same(got, expected)
