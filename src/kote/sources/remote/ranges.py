"""An object that is read with HTTP's conditional range requests."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from urllib3 import BaseHTTPResponse
from urllib3.exceptions import ProtocolError

from kote import _engine
from kote.locks import new_lock
from kote.sources.copies import Copies
from kote.sources.remote import connections, workers
from kote.sources.remote.objects import HEAD_BYTES, TAIL_BYTES, RemoteObject, Request

_CONTENT_RANGE = re.compile(r"bytes (\d+)-(\d+)/(\d+)")
_PIECE_BYTES = 256 << 10
_WHOLE, _PARTIAL = 200, 206
_RANGE_REFUSED = (400, 416, 501)
_OTHER_VERSION = (404, 410, 412, 416)

Get = Callable[[Mapping[str, str]], BaseHTTPResponse]
"""Sends a request with these headers besides its own."""


class _Version(NamedTuple):
    tag: str | None
    modified: str | None
    """Only if there is no tag."""

    @staticmethod
    def of(response: BaseHTTPResponse) -> "_Version":
        tag = response.headers.get("ETag")
        return _Version(tag, None if tag else response.headers.get("Last-Modified"))

    def conditions(self) -> dict[str, str]:
        # A weak tag never matches, so only the response tells.
        if self.tag:
            return {} if self.tag.startswith("W/") else {"If-Match": self.tag}
        return {"If-Unmodified-Since": self.modified} if self.modified else {}


class HttpObject(RemoteObject):
    def __init__(self, name: str, get: Get, error_of: Callable[[BaseHTTPResponse], OSError]):
        super().__init__(name)
        self._get, self._error_of = get, error_of
        self._version = _Version(None, None)
        self._copying = new_lock()

    def _pin(self, from_end: bool) -> None:
        wanted = f"bytes=-{TAIL_BYTES}" if from_end else f"bytes=0-{HEAD_BYTES - 1}"
        if not connections.retrying(self.name, lambda: self._take_sample(wanted, from_end)):
            connections.retrying(self.name, self._take_whole)

    def _take_sample(self, wanted: str, from_end: bool) -> bool:
        with connections.closing(self._get({"Range": wanted})) as response:
            if response.status in _RANGE_REFUSED:
                return False
            if response.status != _PARTIAL:
                self._copy_from(response)
                return True
            span, self.size = _span_of(response)
            self._version = _Version.of(response)
            is_at_edge = span.stop == self.size if from_end else span.start == 0
            is_pinned = any(self._version) or len(span) == self.size
            if not (span and is_at_edge and is_pinned) or _is_encoded(response):
                _require_body(response)
                return False
            self._sample = response.read()
            return len(self._sample) == len(span)

    def _take_whole(self) -> None:
        with connections.closing(self._get({})) as response:
            self._copy_from(response)

    def _copy_from(self, response: BaseHTTPResponse) -> None:
        if response.status != _WHOLE:
            raise connections.refusal(response, self._error_of(response))
        # Servers often call a .gz file encoded, and whoever reads it goes by its name.
        pieces = response.stream(_PIECE_BYTES, decode_content=not self.name.endswith(".gz"))
        is_framed = any(
            name in response.headers for name in ("Content-Length", "Transfer-Encoding")
        )
        copy = Copies().add(self.name, _while_wanted(pieces))
        if not (copy.size or is_framed):
            raise ProtocolError
        self._copy, self.size = copy, copy.size

    def _fill(self, request: Request) -> None:
        connections.retrying(self.name, lambda: self._attempt(request), lambda: request.start)

    def _attempt(self, request: Request) -> None:
        while request.is_wanted:
            if self._copy is not None:
                self._fill_from(self._copy, request)
                return
            wanted = {"Range": f"bytes={request.start}-{request.stop - 1}"}
            with connections.closing(self._get(wanted | self._version.conditions())) as response:
                self._take_range(response, request)

    def _take_range(self, response: BaseHTTPResponse, request: Request) -> None:
        if response.status not in (_WHOLE, _PARTIAL, *_OTHER_VERSION):
            raise connections.refusal(response, self._error_of(response))
        if response.status in _OTHER_VERSION:
            raise self.changed()
        if _Version.of(response) != self._version:
            _require_body(response)
            raise self.changed()
        if response.status == _WHOLE:
            with self._copying:
                if self._copy is None:
                    copy = Copies().add(self.name, _while_wanted(response.stream(_PIECE_BYTES)))
                    if copy.size != self.size:
                        raise self.changed()
                    self._copy = copy
            return
        span, size = _span_of(response)
        if span.start != request.start or not span or _is_encoded(response):
            _require_body(response)
            raise _engine.SourceError(f"{self.name}: the server sent other bytes than were asked")
        if size != self.size:
            _require_body(response)
            raise self.changed()
        while request.is_wanted and request.start < span.stop:
            left = min(request.stop, span.stop) - request.start
            if not (piece := response.read(min(_PIECE_BYTES, left))):
                raise ProtocolError
            request.append(piece)


def _span_of(response: BaseHTTPResponse) -> tuple[range, int]:
    """Which bytes a partial response has, and of how many."""
    found = _CONTENT_RANGE.fullmatch(response.headers.get("Content-Range", ""))
    first, last, size = map(int, found.groups()) if found else (0, -1, 0)
    return range(first, last + 1), size


def _require_body(response: BaseHTTPResponse) -> None:
    """Headers that a dropped connection has cut short look complete, but nothing follows them."""
    if not response.read(1):
        raise ProtocolError


def _is_encoded(response: BaseHTTPResponse) -> bool:
    return response.headers.get("Content-Encoding", "").lower() in ("gzip", "x-gzip", "deflate")


def _while_wanted(pieces: Iterator[bytes]) -> Iterator[bytes]:
    for piece in pieces:
        if workers.is_abandoned():
            raise InterruptedError
        yield piece
