"""Faults, redirects, secrets and changing objects."""

import gzip
import multiprocessing
import os
import signal
import threading
import urllib.error

import pandas
import pytest

import kote
import kote.pandas as pd
from kote.errors import Error, IOException
from tests.servers.nginx import PASSWORD
from tests.servers.programs import HOST, free_port
from tests.servers.proxy import Answer, Cut, Omit, Stall


@pytest.fixture
def path(site, sales):
    sales.to_parquet(site.folder / "a.parquet", row_group_size=20_000)
    return site.folder / "a.parquet"


def with_user(url, password=PASSWORD):
    return url.replace("://", f"://ann:{password}@")


@pytest.mark.parametrize(
    "fault",
    [
        Answer(429, {"Retry-After": "0"}),
        Answer(500),
        Answer(503),
        Cut(),
        Cut(20),
        Cut(170),
        Cut(30_000),
    ],
)
def test_passing_faults_are_retried(site, path, sales, proxy, assert_same, fault):
    front = proxy(site.nginx)
    front.faults.append(fault)
    frame = pd.read_parquet(site.url("a.parquet", front))
    front.faults.extend([fault] * 3)
    assert_same(frame, sales)
    assert not front.faults


def test_a_download_goes_on_for_as_long_as_it_advances(site, path, sales, proxy, assert_same):
    front = proxy(site.nginx)
    frame = pd.read_parquet(site.url("a.parquet", front))
    front.rule = lambda request: Cut(300_000)
    with kote.options.override(request_retries=1):
        assert_same(frame, sales)


def test_a_lasting_fault_is_an_error_and_the_frame_survives(site, path, sales, proxy, impatient):
    front = proxy(site.nginx)
    frame = pd.read_parquet(site.url("a.parquet", front))
    front.rule = lambda request: Answer(503)
    with pytest.raises(OSError, match=r"503.*a\.parquet"):
        frame.price.sum()
    front.requests.clear()
    front.rule = lambda request: None
    assert frame.price.sum() == sales.price.sum()


def test_silence_times_out(site, path, proxy):
    front = proxy(site.nginx)
    front.rule = lambda request: Stall()
    with (
        kote.options.override(request_timeout=0.1, request_retries=1),
        pytest.raises(urllib.error.URLError, match=r"a\.parquet: timed out"),
    ):
        pd.read_parquet(site.url("a.parquet", front))
    assert len(front.requests) == 2


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_ends_a_wait(site, path, sales, proxy, threads):
    front = proxy(site.nginx)
    frame = pd.read_parquet(site.url("a.parquet", front))
    once = threading.Lock()

    def stall_and_interrupt(request):
        if once.acquire(blocking=False):
            threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
        return Stall()

    front.rule = stall_and_interrupt
    with kote.options.override(threads=threads), pytest.raises(KeyboardInterrupt):
        frame.price.sum()
    front.rule = lambda request: None
    assert frame.price.sum() == sales.price.sum()


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_fetches_for_itself(site, path, sales):
    frame = pd.read_parquet(site.url("a.parquet"))
    assert frame.id.sum() == sales.id.sum()

    def check():
        assert frame.price.sum() == sales.price.sum()

    child = multiprocessing.get_context("fork").Process(target=check, daemon=True)
    child.start()
    check()
    child.join(20)
    assert child.exitcode == 0


@pytest.mark.parametrize("is_conditional", [True, False])
@pytest.mark.parametrize("change", ["rewrite", "delete"])
def test_an_object_that_changes_is_an_error(site, path, sales, proxy, change, is_conditional):
    front = proxy(site.nginx)
    front.rule = lambda request: None if is_conditional else Omit("If-Match")
    frame = pd.read_parquet(site.url("a.parquet", front))
    relation = kote.sql(f"select sum(price) from '{site.url('a.parquet', front)}'")
    if change == "delete":
        path.unlink()
    else:
        path.write_bytes(path.read_bytes()[::-1])
        os.utime(path, (0, 0))
    with pytest.raises(OSError, match=r"a\.parquet has changed"):
        frame.price.sum()
    with pytest.raises(IOException, match=r"a\.parquet has changed"):
        relation.fetchall()


def test_each_statement_sees_the_object_as_it_is_then(site):
    connection, query = kote.connect(), f"select count(*) from '{site.url('a.csv')}'"
    for count in (1, 2):
        (site.folder / "a.csv").write_text("n\n" + "1\n" * count)
        assert connection.execute(query).fetchall() == [(count,)]
        assert connection.sql(query).fetchall() == [(count,)]
        assert len(site.nginx.take_log()) == 2


def test_credentials_follow_a_redirect_only_within_their_origin(site, path, sales, proxy):
    home, other = proxy(site.nginx), proxy(site.nginx)
    moves = {"/start": "/next", "/next": site.url("a.parquet", other)}
    home.rule = lambda request: Answer(302, {"Location": moves[request.target]})
    headers = {"X-Api-Key": "k", "Cookie": "c", "User-Agent": "me"}
    frame = pd.read_parquet(with_user(f"{home.url}/start"), storage_options=headers)
    assert frame.price.sum() == sales.price.sum()
    secret = {"authorization", "cookie", "x-api-key"}
    assert [secret <= request.headers.keys() for request in home.requests] == [True, True]
    assert len(other.requests) > 1
    for request in other.requests:
        assert not secret & request.headers.keys()
        assert request.headers["user-agent"] == "me"


def test_a_redirect_that_has_expired_is_asked_for_again(site, path, sales, proxy):
    home, other = proxy(site.nginx), proxy(site.nginx)
    signed = site.url("a.parquet", other) + "?turn="
    home.rule = lambda request: Answer(307, {"Location": f"{signed}{len(home.requests)}"})
    frame = pd.read_parquet(f"{home.url}/start")
    other.rule = lambda request: Answer(403) if request.target.endswith("=1") else None
    assert frame.price.sum() == sales.price.sum()


@pytest.mark.parametrize(
    ("target", "problem"), [("/again", "more than 10 times"), ("file:///a.csv", "not HTTP")]
)
def test_redirects_that_lead_nowhere(nginx, proxy, target, problem):
    front = proxy(nginx)
    front.rule = lambda request: Answer(301, {"Location": target})
    with pytest.raises(OSError, match=f"a.csv redirects .*{problem}"):
        pd.read_csv(f"{front.url}/a.csv")


def test_tls_is_verified(site, path, sales, monkeypatch):
    url = site.url("a.parquet").replace(site.nginx.url, site.nginx.tls_url)
    with pytest.raises(OSError, match=r"a\.parquet.*CERTIFICATE_VERIFY_FAILED"):
        pd.read_parquet(url)
    monkeypatch.setenv("SSL_CERT_FILE", str(site.nginx.certificate))
    assert pd.read_parquet(url).price.sum() == sales.price.sum()


def test_a_proxy_in_the_environment_is_used(site, path, sales, proxy, monkeypatch):
    front = proxy(site.nginx)
    monkeypatch.setenv("http_proxy", front.url)
    assert len(pd.read_parquet(site.url("a.parquet"))) == len(sales)
    assert [request.target for request in front.requests] == [site.url("a.parquet")]


def test_a_password_with_a_slash_is_sent_nowhere(site, proxy, monkeypatch, told):
    # Whatever host a client made of this URL, its request would end here.
    front = proxy(site.nginx)
    front.rule = lambda request: Answer(404)
    monkeypatch.setenv("http_proxy", front.url)
    for password in (f"/{PASSWORD}", f"x/{PASSWORD}"):
        with pytest.raises(OSError, match=r"a\.csv: the URL .* not valid") as caught:
            pd.read_csv(with_user(site.url("a.csv"), password))
        assert PASSWORD not in told(caught.value)
    assert front.requests == []


READERS = [
    pd.read_parquet,
    pd.read_csv,
    pd.read_excel,
    lambda url: pd.read_parquet(url, memory_map=True),
    lambda url: pd.read_csv(f"{url} :: *.csv"),
    lambda url: kote.sql(f"from '{url}'"),
    lambda url: kote.sql(f"from read_csv('{url}')"),
    lambda url: kote.query(f"select * from url('{url}', Parquet)"),
]


@pytest.mark.parametrize("read", READERS)
def test_errors_name_the_source_and_no_secret(site, proxy, told, read):
    forbidden = proxy(site.nginx)
    forbidden.rule = lambda request: Answer(403)
    problems = {
        site.url("gone.parquet"): "404",
        site.url("gone.parquet", forbidden): "403",
        site.url("gone.parquet", under="private/"): "401",
        f"http://{HOST}:{free_port()}/gone.parquet": "refused",
    }
    for url, problem in problems.items():
        with kote.options.override(request_retries=0), pytest.raises((OSError, Error)) as caught:
            read(with_user(url, "hunter2") + "?X-Amz-Signature=deadbeef")
        assert problem in str(caught.value)
        assert url in str(caught.value)
        assert "hunter2" not in told(caught.value)
        assert "deadbeef" not in told(caught.value)


def test_a_missing_page_is_the_error_that_pandas_raises(site):
    for library in (pandas, pd):
        with pytest.raises(urllib.error.HTTPError) as caught:
            library.read_csv(site.url("gone.csv"))
        assert caught.value.code == 404


def test_plans_profiles_and_other_errors_show_no_secret(site, path, told):
    (site.folder / "bad.parquet").write_text("not Parquet")
    url = with_user(site.url("a.parquet", under="private/")) + "?sig=dead/beef.x"
    with kote.profile() as profile:
        frame, relation = pd.read_parquet(url), kote.sql(f"from '{url}' limit 2")
        texts = [kote.explain(frame, analyze=True), kote.explain(relation), repr(relation)]
        pd.read_parquet(url, memory_map=True)
    assert site.url("a.parquet", under="private/") in texts[0]
    texts += [repr(profile), repr(kote.sql(f"from read_parquet('{url}', filename=true)"))]
    failing = [
        lambda: pd.read_parquet(url.replace("a.parquet", "bad.parquet")),
        lambda: pd.read_parquet(url, storage_options={"X-Key": "dead\nbeef"}),
        lambda: kote.sql(f"select nothing from '{url}'"),
        lambda: kote.sql(f"select no.thing from '{url}'"),
        lambda: kote.sql(f"from '{url}' wher x = 1"),
        lambda: kote.sql(f"from read_csv('a' '{url}"),
        lambda: kote.sql(f"from '{url.replace('.parquet', '')}'"),
        lambda: kote.sql(f"from url('{url}', 'Nothing')"),
        lambda: kote.sql(f"from read_csv('{url}')"),
    ]
    for fail in failing:
        with pytest.raises((OSError, Error)) as caught:
            fail()
        texts.append(told(caught.value))
    assert [text for text in texts if PASSWORD in text or "beef" in text] == []


@pytest.mark.parametrize("under", ["", "whole/", "unversioned/", "gzip/"])
def test_csv(site, sales, native, assert_same, under):
    text = sales.to_csv(index=False).encode()
    (site.folder / "a.csv").write_bytes(text)
    (site.folder / "a.csv.gz").write_bytes(gzip.compress(text, 1))
    with native():
        frame = pd.read_csv(site.url("a.csv?v=1", under=under))
    assert site.nginx.take_bytes_sent() <= len(text) + (1 << 20) * (under == "unversioned/")
    assert_same(frame, sales)
    assert_same(pd.read_csv(site.url("a.csv.gz?v=1"), nrows=3), sales[:3], 1e-12)


def test_an_empty_file(site):
    (site.folder / "a.csv").touch()
    with pytest.raises(pandas.errors.EmptyDataError, match=r"a\.csv"):
        pd.read_csv(site.url("a.csv"))
    with pytest.raises(OSError, match=r"a\.csv is not a readable Parquet file"):
        pd.read_parquet(site.url("a.csv"))


@pytest.mark.parametrize("method", ["to_csv", "to_parquet", "to_json"])
def test_writing_is_refused_rather_than_dropped(site, method):
    (site.folder / "a").write_text("a")
    with pytest.raises(OSError, match="HTTP is only read"):
        getattr(pd.DataFrame({"a": [1]}), method)(site.url("a"))
    assert site.nginx.take_log() == []


def test_a_column_named_after_a_subquery_shows_no_secret(site, path):
    rows = f"from '{site.url(path.name)}?signature=hunter2'"
    result = kote.sql(f"select (select count(*) {rows}), 1 in (select id {rows}), (select 'a://b')")
    assert "hunter2" not in str(result.columns)
    assert result.columns[2] == "(select 'a://b')"
