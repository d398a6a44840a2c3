"""Locations and messages without their secrets: a URL's password and its query."""

import re
from collections.abc import Iterable

# A password may hold an unescaped slash, in which case what follows the colon is no port.
_USER = r"(?:(?<=http://)|(?<=https://))[^/?#\s]*@|(?<=://)[^/:@\s\[]*:(?!\d+(?:[/?]|$))\S*@"
_USERS = re.compile(_USER, re.IGNORECASE)
# Outside HTTP, a question mark may be a wildcard.
_QUERY = r"(https?://[^?#{0}]*)[?#][^{0}]*|(://[^?{0}]*)\?[\w-]+=[^{0}]*"
_QUERY_OF_URL = re.compile(_QUERY.format(r"\0"), re.IGNORECASE)
_QUERIES_IN_TEXT = re.compile(_QUERY.format(r"\s'\""), re.IGNORECASE)

MEMBER_SEPARATOR = " :: "


def shown(location: str) -> str:
    """The name by which messages and plans know a path, a URL or an archive's pattern."""
    if "://" not in location:
        return location
    url, separator, members = location.partition(MEMBER_SEPARATOR)
    return _QUERY_OF_URL.sub(r"\1\2", _USERS.sub("", url)) + separator + members


def redacted(text: str, secrets: Iterable[str] = ()) -> str:
    """Another library's message, with each URL as it is `shown` and without `secrets`."""
    text = _QUERIES_IN_TEXT.sub(r"\1\2", _USERS.sub("", text))
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        text = text.replace(secret, "***")
    return text
