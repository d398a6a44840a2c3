"""Locations as SQL's readers take them, with SQL's errors."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from typing import Any

from kote.errors import BinderException, Error, InvalidInputException, IOException
from kote.sources.files import Found
from kote.sources.locations import Access, find, scheme_of
from kote.sources.redaction import MEMBER_SEPARATOR, shown

CODECS = {".gz": "gzip", ".zst": "zstd", ".bz2": "bz2"}


def suffixes_of(location: str) -> tuple[str, str | None]:
    """That of its format, in lower case, and the codec that a last one names."""
    stem, suffix = os.path.splitext(shown(location).lower())
    return (os.path.splitext(stem)[1], CODECS[suffix]) if suffix in CODECS else (suffix, None)


def is_plainly_local(location: str) -> bool:
    return scheme_of(location) is None and MEMBER_SEPARATOR not in location


def take_access(options: dict[str, object]) -> Access:
    """Removes `storage_options`, so that no later message can show them."""
    given = options.pop("storage_options", {})
    if not isinstance(given, dict):
        raise BinderException("Binder Error: storage_options must be a struct")
    return Access(given)


def find_files(paths: str | Sequence[str], access: Access, *, by_ranges: bool) -> list[Found]:
    if not isinstance(paths, str) and not paths:
        raise InvalidInputException("Invalid Input Error: at least one file is needed")
    with input_errors():
        try:
            return find(paths, access, by_ranges=by_ranges).files
        except (ImportError, TypeError, ValueError) as error:
            raise InvalidInputException(f"Invalid Input Error: {error}") from error


@contextlib.contextmanager
def input_errors() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        problem = f'no file matches "{error.filename}"' if error.filename else error.strerror
        raise IOException(f"IO Error: {problem}") from error
    except OSError as error:
        raise IOException(f"IO Error: {error}") from error


def versions_of(paths: Any) -> object:
    """None if finding out would cost as much as reading. A relation then keeps what it read."""
    try:
        if not all(map(is_plainly_local, [paths] if isinstance(paths, str) else paths)):
            return None
        found = find_files(paths, Access(), by_ranges=True)
        states = [(it.path, os.stat(it.path)) for it in found]
    except (Error, OSError, TypeError, ValueError):
        return object()  # The reader says what is wrong.
    return [(path, it.st_ino, it.st_size, it.st_mtime_ns, it.st_ctime_ns) for path, it in states]
