"""Where a PostgreSQL server is, and how to get in."""

import math
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, unquote

from kote.settings import options

_URL = re.compile(
    r"""postgres(?:ql)?(?:\+\w+)?://
    (?:(?P<user>[^:/]*)(?::(?P<password>[^@]*))?@)?
    (?:\[(?P<ipv6>[^/?@]+)\]|(?P<host>[^/:?@]*))(?::(?P<port>\d*))?
    (?:/(?P<dbname>[^?@]*))?(?:\?(?P<query>.*))?""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Address:
    settings: Mapping[str, str] = field(repr=False)
    """By libpq's names."""

    @staticmethod
    def of_url(url: str) -> "Address":
        match = _URL.fullmatch(url)
        if match is None:
            raise ValueError(
                "the database's URL is not of the form postgresql://user:password@host:port/name;"
                " within a password, write @ as %40"
            )
        parts = {name: unquote(part) for name, part in match.groupdict().items() if part}
        parts.pop("query", None)
        if "ipv6" in parts:
            parts["host"] = parts.pop("ipv6")
        for name, value in parse_qsl(match["query"] or ""):
            is_listed = name in ("host", "port") and name in parts and not match[name]
            parts[name] = f"{parts[name]},{value}" if is_listed else value
        return Address(parts)

    @property
    def connection_string(self) -> str:
        settings = {**self.settings, "client_encoding": "UTF8"}
        # libpq would wait for ever for a silent server, and cannot be interrupted.
        if "PGCONNECT_TIMEOUT" not in os.environ:
            settings.setdefault("connect_timeout", str(math.ceil(options.request_timeout)))
        escaped = {name: re.sub(r"['\\]", r"\\\g<0>", value) for name, value in settings.items()}
        return " ".join(f"{name}='{value}'" for name, value in escaped.items())

    @property
    def secrets(self) -> list[str]:
        return [value for name, value in self.settings.items() if name.endswith("password")]

    def __str__(self) -> str:
        host, port, name = (self.settings.get(part, "") for part in ("host", "port", "dbname"))
        return f"postgresql://{host}{':' * bool(port)}{port}/{name}"
