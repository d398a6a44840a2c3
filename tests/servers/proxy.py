"""A proxy in front of one HTTP server, which delays requests and spoils some of them."""

import asyncio
import contextlib
import threading
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from tests.servers.programs import HOST

_PIECE_BYTES = 1 << 20


@dataclass(frozen=True)
class Answer:
    """The proxy answers by itself."""

    status: int
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Cut:
    """The connection is closed after so many bytes of the response, headers included."""

    after: int = 0


@dataclass(frozen=True)
class Stall:
    """No answer ever comes."""


@dataclass(frozen=True)
class Omit:
    """The server does not see this header."""

    header: str


Fault = Answer | Cut | Stall | Omit | None


class Request(NamedTuple):
    method: str
    target: str
    headers: dict[str, str]
    """By lower-case name."""


@dataclass
class Proxy:
    """Each request takes the next of `faults`, or if there is none asks `rule`."""

    upstream_port: int
    delay: float = 0.0
    faults: deque[Fault] = field(default_factory=deque)
    rule: Callable[[Request], Fault] = lambda request: None
    port: int = 0
    requests: list[Request] = field(default_factory=list)
    connections: int = 0
    most_delayed: int = 0
    """The most requests that were waiting out their delay at one time."""
    _delayed: int = 0

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.port}"

    async def relay(self, client: asyncio.StreamReader, to_client: asyncio.StreamWriter) -> None:
        self.connections += 1
        with (
            contextlib.suppress(OSError, asyncio.IncompleteReadError, asyncio.CancelledError),
            contextlib.ExitStack() as closing,
        ):
            closing.callback(to_client.close)
            server, to_server = await asyncio.open_connection(
                HOST, self.upstream_port, limit=_PIECE_BYTES
            )
            closing.callback(to_server.close)
            responses = _Responses()
            closing.callback(asyncio.create_task(responses.copy(server, to_client)).cancel)
            while True:
                head = await client.readuntil(b"\r\n\r\n")
                request = _parsed(head)
                self.requests.append(request)
                fault = self.faults.popleft() if self.faults else self.rule(request)
                await self._wait()
                match fault:
                    case Stall():
                        await client.read()
                        return
                    case Answer(status, headers):
                        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
                        ending = "Content-Length: 0\r\nConnection: close\r\n\r\n"
                        to_client.write(f"HTTP/1.1 {status} Fault\r\n{lines}{ending}".encode())
                        return
                    case Cut(after):
                        responses.allowance = after
                    case Omit(header):
                        start = f"{header.lower()}:".encode()
                        kept = (
                            it for it in head.split(b"\r\n") if not it.lower().startswith(start)
                        )
                        head = b"\r\n".join(kept)
                to_server.write(head)
                if size := int(request.headers.get("content-length", 0)):
                    to_server.write(await client.readexactly(size))

    async def _wait(self) -> None:
        self._delayed += 1
        self.most_delayed = max(self.most_delayed, self._delayed)
        await asyncio.sleep(self.delay)
        self._delayed -= 1


class _Responses:
    allowance: int | None = None

    async def copy(self, server: asyncio.StreamReader, to_client: asyncio.StreamWriter) -> None:
        with contextlib.suppress(OSError), contextlib.closing(to_client):
            while piece := await server.read(_PIECE_BYTES):
                to_client.write(piece[: self.allowance])
                await to_client.drain()
                if self.allowance is not None:
                    self.allowance -= len(piece)
                    if self.allowance <= 0:
                        return


def _parsed(head: bytes) -> Request:
    first, *lines = head.decode("latin-1").strip().split("\r\n")
    method, target, _ = first.split(" ")
    pairs = (line.partition(":") for line in lines)
    return Request(method, target, {name.lower(): value.strip() for name, _, value in pairs})


@contextlib.contextmanager
def proxying(upstream_port: int, delay: float = 0.0) -> Iterator[Proxy]:
    """It runs on a thread of this process."""
    proxy = Proxy(upstream_port, delay)
    started, stopped = threading.Event(), threading.Event()

    async def serve() -> None:
        server = await asyncio.start_server(proxy.relay, HOST, 0, backlog=1024)
        proxy.port = server.sockets[0].getsockname()[1]
        started.set()
        while not stopped.is_set():
            await asyncio.sleep(0.02)
        server.close()

    thread = threading.Thread(target=lambda: asyncio.run(serve()), daemon=True)
    thread.start()
    started.wait()
    try:
        yield proxy
    finally:
        stopped.set()
        thread.join()
