"""urllib3's pools, and trying again.

An error is raised only after the library's own has been left behind, since that may hold a URL.
"""

import contextlib
import functools
import os
import random
import ssl
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple, TypeVar
from urllib.parse import unquote

import urllib3
from urllib3 import BaseHTTPResponse
from urllib3.exceptions import (
    HTTPError,
    NameResolutionError,
    NewConnectionError,
    ProtocolError,
    ProxyError,
    SSLError,
    TimeoutError,
)

from kote.settings import options
from kote.sources.redaction import redacted
from kote.sources.remote import workers

_Result = TypeVar("_Result")

_TRANSIENT_STATUSES = frozenset({408, 429, 500, 502, 503, 504})
_FIRST_PAUSE = 0.1
_LONGEST_PAUSE = 30.0


class Route(NamedTuple):
    """All that decides which pools a request uses."""

    proxy: str | None
    trust: bool | str | None
    """A file of certificates, or whether to verify against the system's. None without TLS."""
    system_trust: tuple[str | None, ...]

    @staticmethod
    def to(url: str, trust: bool | str = True) -> "Route":
        parts = urllib3.util.parse_url(url)
        proxy = urllib.request.getproxies().get(parts.scheme or "")
        if proxy and urllib.request.proxy_bypass(parts.netloc or ""):
            proxy = None
        system_trust = os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR")
        return Route(proxy, trust if parts.scheme == "https" else None, system_trust)


class Transient(Exception):
    """The same request may succeed later. If it never does, `final` is raised."""

    def __init__(self, final: OSError, pause: float = 0.0) -> None:
        self.final, self.pause = final, pause


_pools: dict[tuple[int, Route], urllib3.PoolManager] = {}
"""By process, so that a child neither uses nor closes its parent's connections."""


def _pools_for(route: Route) -> urllib3.PoolManager:
    key = os.getpid(), route
    return _pools.get(key) or _pools.setdefault(key, _new_pools(route))


def _new_pools(route: Route) -> urllib3.PoolManager:
    context = None
    if route.trust is not None:
        file = route.trust if isinstance(route.trust, str) else None
        context = ssl.create_default_context(cafile=file)
        if route.trust is False:
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    make: Callable[..., urllib3.PoolManager] = urllib3.PoolManager
    if route.proxy:
        proxy = urllib3.util.parse_url(("" if "://" in route.proxy else "http://") + route.proxy)
        headers = urllib3.make_headers(proxy_basic_auth=proxy.auth and unquote(proxy.auth))
        make = functools.partial(
            urllib3.ProxyManager, proxy._replace(auth=None).url, proxy_headers=headers
        )
    pools = make(maxsize=workers.MAX_REQUESTS)
    if context is not None:
        pools.connection_pool_kw.update(ssl_context=context, cert_reqs=context.verify_mode)
    return pools


def get(route: Route, url: str, headers: Mapping[str, str]) -> BaseHTTPResponse:
    """One request, whose body is left to be read."""
    return _pools_for(route).urlopen(
        "GET",
        url,
        redirect=False,
        headers=headers,
        retries=False,
        timeout=options.request_timeout,
        preload_content=False,
        decode_content=False,
    )


@contextlib.contextmanager
def closing(response: BaseHTTPResponse) -> Iterator[BaseHTTPResponse]:
    """The connection is used again if the body was read to its end."""
    try:
        yield response
    finally:
        response.close()
        response.release_conn()


def refusal(response: BaseHTTPResponse, error: OSError) -> Exception:
    """What to raise for a response with no data."""
    if response.status not in _TRANSIENT_STATUSES:
        return error
    with contextlib.suppress(HTTPError):
        return Transient(error, urllib3.Retry().get_retry_after(response) or 0.0)
    return Transient(error)


def retrying(
    name: str, attempt: Callable[[], _Result], progress: Callable[[], object] = int
) -> _Result:
    """Attempts count as failures only while `progress()` stays the same."""
    failures, reached = 0, progress()
    while True:
        try:
            return attempt()
        except Transient as transient:
            final, pause = transient.final, transient.pause
        except (HTTPError, ValueError) as error:
            final, pause = urllib.error.URLError(f"cannot read {name}: {_reason(error)}"), 0.0
            failures += 0 if _may_pass(error) else options.request_retries + 1
        if reached != (reached := progress()):
            failures = 0
        if failures >= options.request_retries or workers.is_abandoned():
            raise final
        backoff = _FIRST_PAUSE * 2 ** min(failures, 16) * random.SystemRandom().uniform(0.5, 1)
        time.sleep(min(max(pause, backoff), _LONGEST_PAUSE))
        failures += 1


def _may_pass(error: Exception) -> bool:
    if isinstance(error, SSLError):
        return not any(isinstance(cause, ssl.SSLCertVerificationError) for cause in error.args)
    is_network = isinstance(error, ProtocolError | TimeoutError | ProxyError)
    return is_network and not isinstance(error, NameResolutionError)


def _reason(error: Exception) -> str:
    if isinstance(error, ValueError):
        return "the URL or a header is not valid"
    if isinstance(error, NewConnectionError):
        return f"no connection: {error.__cause__}"
    if isinstance(error, TimeoutError):
        return f"timed out after {options.request_timeout:g} s (kote.options.request_timeout)"
    if isinstance(error, ProtocolError):
        return "the connection was dropped"
    return redacted(str(error))
