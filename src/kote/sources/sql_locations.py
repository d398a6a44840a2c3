"""Locations as SQL's readers take them, with SQL's errors."""

import contextlib
import os
from collections.abc import Iterator, Sequence

from kote.errors import BinderException, InvalidInputException, IOException
from kote.sources.locations import Access, Found, find, scheme_of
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
