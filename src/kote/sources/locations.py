"""Which files a location stands for.

A location is a path or a URL of a file, a folder or a pattern; or `archive :: pattern`.
"""

import errno
import glob
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import unquote, urlsplit

from kote.sources.copies import Copies
from kote.sources.files import Found, open_by_ranges
from kote.sources.listing import is_ignored, list_files
from kote.sources.patterns import fixed_prefix, has_wildcards, matches
from kote.sources.redaction import MEMBER_SEPARATOR, shown

if TYPE_CHECKING:
    from kote.sources.remote.objects import Store

_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*)(?:::[a-z0-9+.-]+)*://", re.IGNORECASE)
WEB_SCHEMES = ("http", "https")
S3_SCHEMES = ("s3", "s3a", "s3n")


@dataclass(frozen=True)
class Access:
    """How to get at remote files: pandas' `storage_options`, or one of fsspec's file systems."""

    options: Mapping[str, Any] = field(default_factory=dict, repr=False)
    file_system: Any = field(default=None, repr=False)


class Listing(NamedTuple):
    files: list[Found]
    folder: str | None = None
    """What every path starts with, if the location was a folder."""
    is_one_file: bool = False
    """Whether the location could not have stood for any other number."""


def scheme_of(location: str) -> str | None:
    found = _SCHEME.match(location)
    return found[1].lower() if found else None


def is_local_path(location: str) -> bool:
    """Whether it can be given to the operating system as it is."""
    if scheme_of(location) is not None:
        return False
    is_special = MEMBER_SEPARATOR in location or has_wildcards(location)
    return not is_special or os.path.lexists(os.path.expanduser(location))


def find(location: str | Sequence[str], access: Access, *, by_ranges: bool) -> Listing:
    """In a fixed order: that of a list, and otherwise by path. Raises `OSError` if there is none.

    `by_ranges` tells how the files will be opened, since finding one may be its first request.
    """
    finder = _Finder(access, by_ranges)
    if isinstance(location, str):
        return finder.find(location)
    # To HTTP the options are headers, which would give another store's keys away.
    if access.options and len({it in WEB_SCHEMES for it in map(scheme_of, location) if it}) > 1:
        raise ValueError("storage_options cannot serve both HTTP and another kind of store")
    return Listing([file for each in location for file in finder.find(each, is_listed=True).files])


def store_of(url: str, access: Access) -> "tuple[Store, str]":
    """The store of a URL that is not HTTP's, and the key in it."""
    if scheme_of(url) in S3_SCHEMES and access.file_system is None:
        from kote.sources.remote.s3 import s3_store
        from kote.sources.remote.s3_accounts import KNOWN_OPTIONS

        unknown = access.options.keys() - KNOWN_OPTIONS
        if not unknown:
            return s3_store(url, access.options)
        from importlib.util import find_spec

        if find_spec("s3fs") is None:
            raise ImportError(
                f"{shown(url)}: the storage option {min(unknown)!r} needs s3fs. Without it, the "
                f"options are {', '.join(sorted(KNOWN_OPTIONS))}"
            )
    from kote.sources.remote.file_systems import file_system_store

    return file_system_store(url, access.options, access.file_system)


def _no_match(location: str) -> FileNotFoundError:
    return FileNotFoundError(errno.ENOENT, "No file matches", shown(location))


def _is_missing(error: OSError) -> bool:
    return isinstance(error, FileNotFoundError) or getattr(error, "code", None) == 404


class _Finder:
    def __init__(self, access: Access, by_ranges: bool) -> None:
        self._access, self._by_ranges = access, by_ranges
        self._copies = Copies()

    def find(self, location: str, *, is_listed: bool = False) -> Listing:
        """A remote file that `is_listed` is taken on trust, so that all are opened at once."""
        if scheme_of(location) == "file":
            location = unquote(location.partition("://")[2].removeprefix("localhost"))
        is_local = scheme_of(location) is None and self._access.file_system is None
        if MEMBER_SEPARATOR not in location or (is_local and is_local_path(location)):
            return self._find_files(location, is_listed)
        # The separator may also be a part of the archive's own name, or of a plain file's.
        first_error = None
        for cut in re.finditer(MEMBER_SEPARATOR, location):
            try:
                archives = _Finder(self._access, True)._find_files(location[: cut.start()], False)
            except OSError as error:
                if not _is_missing(error):
                    raise
                first_error = first_error or error
            else:
                return self._find_members(archives, location[cut.end() :].strip())
        try:
            return self._find_files(location, False)
        except OSError as error:
            if not _is_missing(error):
                raise
        assert first_error is not None
        raise first_error

    def _find_members(self, archives: Listing, pattern: str) -> Listing:
        from kote.sources.archives import members_of

        files, no_match = [], None
        for archive in open_by_ranges(archives.files, is_protected=False):
            try:
                members = members_of(archive.file, archive.name, pattern, self._copies)
            except FileNotFoundError as error:
                no_match, members = no_match or error, {}
            prefix = archive.name + MEMBER_SEPARATOR
            files += [Found(prefix + path, path, copy=copy) for path, copy in members.items()]
        if no_match is not None and not files:
            raise no_match
        return Listing(files, is_one_file=archives.is_one_file and not has_wildcards(pattern))

    def _find_files(self, location: str, is_listed: bool) -> Listing:
        scheme = scheme_of(location)
        if self._access.file_system is None and scheme is None:
            return _find_local(os.path.expanduser(location))
        if self._access.file_system is not None or scheme not in WEB_SCHEMES:
            return self._find_in_store(location, is_listed)
        from kote.sources.remote.web import web_object

        remote = web_object(location, self._access.options)
        if not is_listed:
            remote.open(self._by_ranges)
        path = urlsplit(remote.name).path.lstrip("/")
        return Listing([Found(remote.name, path, remote)], is_one_file=True)

    def _find_in_store(self, location: str, is_listed: bool) -> Listing:
        store, key = store_of(location, self._access)

        def found(keys: Sequence[str]) -> list[Found]:
            return [Found(store.name_of(it), it, store.object_at(it)) for it in sorted(keys)]

        if has_wildcards(key):
            prefix = fixed_prefix(key)
            rest = key.removeprefix(prefix)
            keys = store.keys(prefix, is_deep="/" in rest or "**" in rest)
            if key in keys:
                return Listing(found([key]), is_one_file=True)
            if not (keys := [it for it in keys if matches(it, key)]):
                raise _no_match(location)
            return Listing(found(keys))

        missing = _no_match(location)
        if key and not location.endswith("/"):
            remote = store.object_at(key)
            try:
                if not is_listed:
                    remote.open(self._by_ranges)
                return Listing([Found(remote.name, key, remote)], is_one_file=True)
            except FileNotFoundError as error:
                missing = error
        folder = key and key.rstrip("/") + "/"
        keys = store.keys(folder, is_deep=True)
        keys = [it for it in keys if not any(map(is_ignored, it.removeprefix(folder).split("/")))]
        if not keys:
            raise missing
        return Listing(found(keys), folder)


def _find_local(path: str) -> Listing:
    if os.path.isdir(path):
        paths, folder = list_files(path), os.path.join(path, "")
    elif os.path.lexists(path):
        return Listing([Found(path, path)], is_one_file=True)
    else:
        matched = sorted(glob.glob(path, recursive=True))
        paths, folder = [it for it in matched if not os.path.isdir(it)], None
    if not paths:
        raise _no_match(path)
    return Listing([Found(it, it) for it in paths], folder)
