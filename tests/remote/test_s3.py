import io
import os
import sys

import pandas
import pytest

import kote
import kote.pandas as pd
from kote.errors import Error
from kote.sources.remote import s3
from tests.servers.minio import BUCKET, KEY, REGION, SECRET
from tests.servers.programs import HOST, free_port
from tests.servers.proxy import Answer, Cut


def test_an_object_by_each_kind_of_setting(
    bucket, sales, native, assert_same, monkeypatch, tmp_path
):
    bucket.put({"a b+c=é.parquet": sales.to_parquet()})
    url, endpoint = bucket.url("a b+c=é.parquet"), bucket.options()["endpoint_url"]
    with native():
        assert_same(pd.read_parquet(url), sales)
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.delenv(name)
    assert len(pd.read_parquet(url, storage_options=bucket.options())) == len(sales)
    query = f"?scheme=http&endpoint_override={HOST}:{bucket.minio.port}&region={REGION}"
    assert len(pd.read_parquet(url.replace("://", f"://{KEY}:{SECRET}@") + query)) == len(sales)
    (tmp_path / "config").write_text(
        f"[profile mine]\naws_access_key_id={KEY}\naws_secret_access_key={SECRET}\n"
        f"region={REGION}\nendpoint_url={endpoint}\n"
    )
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "config"))
    assert len(pd.read_parquet(url, storage_options={"profile": "mine"})) == len(sales)
    with pytest.raises(PermissionError, match="AccessDenied"):
        pd.read_parquet(url, storage_options={**bucket.options(), "anon": True})


def test_a_listing_of_more_than_a_thousand_keys(bucket):
    one = pandas.DataFrame({"n": [1]}).to_parquet()
    bucket.put({f"{number:04}.parquet": one for number in range(1_005)})
    query = f"select filename from read_parquet('{bucket.url('*00[04].parquet')}', filename=true)"
    names = [os.path.basename(name) for (name,) in kote.sql(query).fetchall()]
    assert names == ["0000.parquet", "0004.parquet", "1000.parquet", "1004.parquet"]


def test_folders_patterns_and_lists(bucket, sales, native, assert_same, proxy):
    parts = [sales[start : start + 100].reset_index(drop=True) for start in range(0, 2_000, 100)]
    bucket.put({f"t/{n // 10}/{n:02}.parquet": it.to_parquet() for n, it in enumerate(parts)})
    bucket.put({"t/_SUCCESS": b"", "t/0/.hidden.parquet": b"", "t-other/x.parquet": b""})
    with native():
        for name in ("t", "t/", "t/*/*.parquet", "t/**/*.parquet"):
            assert_same(pd.read_parquet(bucket.url(name)), sales[:2_000])
        assert_same(pd.read_parquet(bucket.url("t/0/0?.parquet")), sales[:1_000])
        listed = pd.read_parquet([bucket.url("t/1/"), bucket.url("t/0/00.parquet")])
        assert listed.id.tolist() == [*range(1_000, 2_000), *range(100)]
    slow = proxy(bucket.minio, delay=0.2)
    assert len(pd.read_parquet(bucket.url("t/"), storage_options=bucket.options(slow))) == 2_000
    assert slow.most_delayed >= 10


def test_partitions_are_pruned(bucket, sales, tmp_path, native, assert_same, proxy):
    sales.assign(year=sales.id % 3 + 2020).to_parquet(tmp_path, partition_cols=["year"])
    bucket.put_folder(tmp_path)
    front = proxy(bucket.minio)

    def years_asked():
        targets = [request.target for request in front.requests]
        front.requests.clear()
        return {year for year in (2020, 2021, 2022) if any(f"D{year}/" in it for it in targets)}

    filters, expected = [("year", "=", 2022)], pandas.read_parquet(tmp_path)
    with native():
        frame = pd.read_parquet(
            bucket.url(), storage_options=bucket.options(front), filters=filters
        )
        assert_same(frame, pandas.read_parquet(tmp_path, filters=filters))
        assert years_asked() == {2020, 2022}
        frame = pd.read_parquet(bucket.url(), storage_options=bucket.options(front))
        years_asked()
        assert_same(frame[frame.year == 2021], expected[expected.year == 2021])
        assert years_asked() == {2021}

    reading = f"read_parquet('{bucket.url('*/*')}', storage_options = {bucket.options(front)})"
    relation = kote.sql(f"select sum(price) from {reading} where year % 10 = 2")
    years_asked()
    assert relation.fetchall() == [(expected.price[expected.year == 2022].sum(),)]
    assert years_asked() == {2022}


def test_the_s3_function(bucket, sales):
    bucket.put({f"{n}.parquet": sales[:10].to_parquet() for n in range(3)} | {"c": b"x\n1\n2\n"})
    base = f"{bucket.options()['endpoint_url']}/{BUCKET}/{bucket.prefix}"
    for call, count in {
        f"s3('{base}/*.parquet', '{KEY}', '{SECRET}')": 30,
        f"s3('{base}/{{0..1}}.parquet', '{KEY}', '{SECRET}', 'Parquet')": 20,
        f"s3('{bucket.url('c')}', 'CSVWithNames')": 2,
        f"'{bucket.url('1.parquet')}'": 10,
    }.items():
        assert kote.sql(f"select count(*) from {call}").fetchall() == [(count,)]
        assert str(kote.query(f"select count() from {call}")) == f"{count}\n"


def test_an_object_that_is_replaced_is_an_error(bucket, sales):
    bucket.put({"a.parquet": sales.to_parquet()})
    frame = pd.read_parquet(bucket.url("a.parquet"))
    bucket.put({"a.parquet": sales[::-1].to_parquet(index=False)})
    with pytest.raises(OSError, match=r"a\.parquet has changed"):
        frame.price.sum()


def test_faults_are_retried(bucket, sales, proxy, assert_same):
    bucket.put({"a.csv": sales[:50].to_csv(index=False).encode()})
    front = proxy(bucket.minio)
    front.faults.extend([Answer(503), None, Answer(503), Cut(700)])
    frame = pd.read_csv(bucket.url("*.csv"), storage_options=bucket.options(front))
    assert_same(frame, sales[:50])


def test_a_bucket_in_another_region(bucket, proxy):
    bucket.put({"a.csv": b"x\n1\n"})
    front = proxy(bucket.minio)
    moved = Answer(301, {"x-amz-bucket-region": REGION})
    front.rule = lambda request: None if REGION in request.headers["authorization"] else moved
    options = bucket.options(front) | {"client_kwargs": {"region_name": "eu-west-2"}}
    assert pd.read_csv(bucket.url("a.csv"), storage_options=options).x.tolist() == [1]


def test_errors_name_the_source_and_no_secret(bucket, told):
    bucket.put({"a.parquet": b""})
    good = bucket.options()
    wrong = good | {"secret": "hunter2", "token": "deadbeef"}
    closed = good | {"endpoint_url": f"http://{HOST}:{free_port()}"}
    frame = pd.DataFrame({"x": [1]})
    cases = [
        (FileNotFoundError, pd.read_parquet, "gone.parquet", good),
        (FileNotFoundError, pd.read_csv, "*.csv", good),
        (PermissionError, pd.read_parquet, "a.parquet", wrong),
        (PermissionError, pd.read_parquet, "", wrong),
        (PermissionError, frame.to_csv, "a.csv", wrong),
        (OSError, pd.read_parquet, "a.parquet", closed),
        (OSError, pd.read_parquet, "", closed),
        (OSError, pd.read_parquet, "", good | {"token": "dead\nbeef"}),
    ]
    texts = []
    for kind, call, name, options in cases:
        with kote.options.override(request_retries=0), pytest.raises(kind) as caught:
            call(bucket.url(name), storage_options=options)
        assert bucket.url(name) in str(caught.value)
        texts.append(told(caught.value))
    call = f"s3('{good['endpoint_url']}/{BUCKET}/a.csv', '{KEY}', 'hunter2'"
    for query in (f"from {call})", f"from {call} 1)", f"from {call}, 1)", f"from {call}, '', '')"):
        for run in (kote.sql, kote.query):
            with pytest.raises(Error) as caught:
                run(f"select * {query}")
            texts.append(told(caught.value))
    assert [text for text in texts if any(it in text for it in (SECRET, "hunter2", "beef"))] == []


def test_keys_are_not_sent_as_headers_to_a_web_server(bucket, site):
    with pytest.raises(ValueError, match="both HTTP and another"):
        pd.read_csv([site.url("a.csv"), bucket.url("a.csv")], storage_options=bucket.options())
    assert site.nginx.take_log() == []


def test_writing(bucket, sales, lazy, native, assert_same):
    small, options = sales[:1_000], {"storage_options": bucket.options()}
    with native():
        lazy(small).to_parquet(bucket.url("a.parquet"), **options)
        lazy(small).to_csv(bucket.url("a.csv.gz"), index=False, **options)
        lazy(small.dropna()).to_parquet(bucket.url("tree"), partition_cols=["town"], index=False)
    pd.DataFrame(small).to_json(path_or_buf=bucket.url("a.json"), **options)
    assert_same(pandas.read_parquet(io.BytesIO(bucket.get("a.parquet"))), small)
    assert_same(pd.read_csv(bucket.url("a.csv.gz")), small)
    assert bucket.get("a.json").decode() == small.to_json()
    tree = pd.read_parquet(bucket.url("tree"))
    assert tree.town.value_counts().to_dict() == small.town.value_counts().to_dict()

    connection = kote.connect()
    connection.execute(f"copy (from range(3)) to '{bucket.url('r.csv')}'")
    assert bucket.get("r.csv") == b"range\n0\n1\n2\n"
    connection.execute(f"create table t (n int); copy t from '{bucket.url('r.csv')}'")
    assert connection.execute("select sum(n) from t").fetchall() == [(3,)]


def test_a_large_upload_is_whole_or_not_at_all(bucket, proxy, monkeypatch):
    monkeypatch.setattr(s3, "PART_BYTES", 5 << 20)
    frame = pd.DataFrame({"text": ["x" * 1_000] * 6_000})
    frame.to_csv(bucket.url("a.csv"))
    assert bucket.get("a.csv").decode() == frame.to_csv()

    front = proxy(bucket.minio)
    front.rule = lambda request: Answer(403) if "partNumber=2" in request.target else None
    with kote.options.override(request_retries=0), pytest.raises(OSError, match=r"a\.csv"):
        frame.to_csv(bucket.url("a.csv"), index=False, storage_options=bucket.options(front))
    assert bucket.get("a.csv").decode() == frame.to_csv()
    assert "Uploads" not in bucket.minio.client.list_multipart_uploads(Bucket=BUCKET)


def test_frames_keep_their_data_when_their_object_is_written_over(bucket, sales, assert_same):
    url = bucket.url("a.parquet")
    bucket.put({"a.parquet": sales.to_parquet()})
    frame, relation = pd.read_parquet(url), kote.sql(f"select sum(price) from '{url}'")
    frame[["id"]].to_parquet(url)
    assert_same(frame, sales)
    assert relation.fetchall() == [(sales.price.sum(),)]
    assert_same(pd.read_parquet(url), sales[["id"]])


def test_partitions_are_copied_into_a_folder_in_use_only_if_asked(bucket):
    def copy(value, more=""):
        target = f"'{bucket.url('tree')}' (format parquet, partition_by (k){more})"
        kote.execute(f"copy (select 1 as k, {value} as v) to {target}")

    read = f"select v from '{bucket.url('tree/*/*.parquet')}'"
    bucket.put({"trees": b""})
    copy(1)
    for more in ("", ", overwrite_or_ignore false", ", overwrite false"):
        with pytest.raises(Error, match='tree" is not empty'):
            copy(2, more)
    assert kote.sql(read).fetchall() == [(1,)]
    copy(3, ", overwrite_or_ignore")
    assert kote.sql(read).fetchall() == [(3,)]


@pytest.mark.parametrize("behavior", ["error", "delete_matching"])
def test_a_write_that_depends_on_what_is_there_is_left_to_pandas(bucket, monkeypatch, behavior):
    monkeypatch.setitem(sys.modules, "s3fs", None)
    with pytest.raises(ImportError, match="s3fs"):
        pd.DataFrame({"k": [1], "v": [2]}).to_parquet(
            bucket.url("tree"),
            partition_cols=["k"],
            existing_data_behavior=behavior,
            storage_options=bucket.options(),
        )
