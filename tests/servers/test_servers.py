import http.client

import pytest

from tests.servers.fixtures import required
from tests.servers.programs import HOST, find_program
from tests.servers.proxy import Answer, Cut


def fetch(port, path):
    connection = http.client.HTTPConnection(HOST, port, timeout=10)
    connection.request("GET", path)
    response = connection.getresponse()
    return response.status, response.read()


def test_the_proxy_spoils_requests_in_turn(nginx, proxy):
    (nginx.root / "zeros").write_bytes(bytes(10_000))
    front = proxy(nginx)
    front.faults.extend([Answer(503), Cut(5_000)])
    assert fetch(front.port, "/zeros") == (503, b"")
    with pytest.raises(http.client.IncompleteRead):
        fetch(front.port, "/zeros")
    nginx.take_log()
    assert fetch(front.port, "/zeros") == (200, bytes(10_000))
    assert nginx.take_log() == [(200, 10_000, "/zeros")]


def test_minio_keeps_objects(minio):
    minio.put({"kept": b"bytes"})
    assert minio.get("kept") == b"bytes"


def test_a_missing_server_is_named_and_fails_only_where_it_is_required(monkeypatch):
    def start():
        with required():
            find_program("no-such-server", "install it")

    monkeypatch.delenv("KOTE_REQUIRE_SERVERS", raising=False)
    with pytest.warns(match="no-such-server .* install it"), pytest.raises(pytest.skip.Exception):
        start()
    monkeypatch.setenv("KOTE_REQUIRE_SERVERS", "1")
    with pytest.raises(pytest.fail.Exception, match="install it"):
        start()
