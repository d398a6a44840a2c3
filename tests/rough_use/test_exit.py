"""A program that ends during a query ends at once, with its own exit code and nothing printed."""

import socket

import pytest

WORK = [
    "one long query",
    "short queries",
    "a join",
    "patterns",
    "a function",
    "a writer",
    "parquet",
    "a stream",
    "a fetch",
]


@pytest.fixture
def silent_url():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield f"http://127.0.0.1:{server.getsockname()[1]}/table.parquet"


@pytest.mark.parametrize("work", [*WORK, "a full pipe"])
def test_daemon_threads_are_left_behind(run_program, work, silent_url):
    run_program("exit_during", work, "daemon", silent_url, code=3)


@pytest.mark.parametrize("work", ["one long query", "a join", "a writer", "a fetch", "a full pipe"])
def test_a_signal_handler_exits(run_program, work, silent_url):
    run_program("exit_during", work, "signal", silent_url, code=3)
