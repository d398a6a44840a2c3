"""http:// and https://. As in pandas, `storage_options` are headers and errors are urllib's."""

import email.message
import http.client
import urllib.error
from collections.abc import Mapping
from urllib.parse import unquote, urljoin

import urllib3
from urllib3 import BaseHTTPResponse

from kote.sources.redaction import shown
from kote.sources.remote import connections
from kote.sources.remote.connections import Route
from kote.sources.remote.objects import RemoteObject
from kote.sources.remote.ranges import HttpObject

_MAX_REDIRECTS = 10
_PORTS = {"http": 80, "https": 443}
# These say nothing of who asks. Any other of the caller's headers may be a credential.
_HARMLESS_HEADERS = ("accept", "accept-language", "user-agent")
_EXPIRED = (400, 401, 403, 404, 410)


def web_object(url: str, headers: Mapping[str, str]) -> RemoteObject:
    address = _Address(url, headers)
    return HttpObject(address.name, address.get, address.error_of)


class _Address:
    def __init__(self, url: str, headers: Mapping[str, str]) -> None:
        self.name = shown(url)
        self._url = url
        self._headers = {
            name: value
            for name, value in headers.items()
            if name.lower() not in ("accept-encoding", "range")
        }
        self._redirected: str | None = None
        self._routes: dict[str, Route] = {}

    def get(self, headers: Mapping[str, str]) -> BaseHTTPResponse:
        """Goes straight to where the last redirect led, for as long as that works."""
        # With an unescaped slash in the password, the user's name would be taken for the host.
        if _origin(self._url) != _origin(self.name):
            raise ValueError
        if self._redirected is not None:
            response = self._follow(self._redirected, headers)
            if response.status not in _EXPIRED:
                return response
            with connections.closing(response):
                self._redirected = None
        return self._follow(self._url, headers)

    def error_of(self, response: BaseHTTPResponse) -> OSError:
        meaning = http.client.responses.get(response.status, "Error")
        return urllib.error.HTTPError(
            self.name, response.status, f"{meaning}: {self.name}", email.message.Message(), None
        )

    def _follow(self, url: str, headers: Mapping[str, str]) -> BaseHTTPResponse:
        for _ in range(_MAX_REDIRECTS + 1):
            bare = urllib3.util.parse_url(url)._replace(auth=None, fragment=None).url
            route = self._routes.get(bare) or self._routes.setdefault(bare, Route.to(bare))
            response = connections.get(route, bare, {**self._headers_for(url), **headers})
            if not (target := response.get_redirect_location()):
                return response
            with connections.closing(response):
                url = urljoin(bare, target)
            if _origin(url)[0] not in _PORTS:
                raise urllib.error.URLError(f"{self.name} redirects to what is not HTTP")
            self._redirected = url
        self._redirected = None
        raise urllib.error.URLError(f"{self.name} redirects more than {_MAX_REDIRECTS} times")

    def _headers_for(self, url: str) -> dict[str, str]:
        is_home = url == self._url or _origin(url) == _origin(self._url)
        user = urllib3.util.parse_url(url).auth
        if is_home:
            user = user or urllib3.util.parse_url(self._url).auth
        return urllib3.make_headers(basic_auth=user and unquote(user)) | {
            name.lower(): value
            for name, value in self._headers.items()
            if is_home or name.lower() in _HARMLESS_HEADERS
        }


def _origin(url: str) -> tuple[str | None, str | None, int | None]:
    parts = urllib3.util.parse_url(url)
    return parts.scheme, parts.host, parts.port or _PORTS.get(parts.scheme or "")
