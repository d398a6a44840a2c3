"""Which files a path stands for: by the rules of pyarrow's datasets, or as a pattern in SQL."""

import glob
import os
from collections.abc import Iterator, Sequence

from kote.errors import InvalidInputException, IOException

# Writers keep their markers, checksums and unfinished work under such names.
_IGNORED_PREFIXES = (".", "_")


def list_files(source: str | list[str]) -> list[str]:
    """A file itself, a list in its own order, or all files below a folder in order of path."""
    if isinstance(source, list):
        return list(source)
    if not os.path.isdir(source):
        return [source]
    return sorted(_files_below(source), key=os.fsencode)


def _files_below(folder: str) -> Iterator[str]:
    with os.scandir(folder) as scan:
        entries = [entry for entry in scan if not entry.name.startswith(_IGNORED_PREFIXES)]
    for entry in entries:
        if entry.is_dir():
            yield from _files_below(entry.path)
        elif entry.is_file():
            yield entry.path


def find_files(paths: str | Sequence[str]) -> list[str]:
    """A path that exists is itself. Any other is a pattern, whose matches come in order."""
    found = []
    for path in map(os.path.expanduser, [paths] if isinstance(paths, str) else paths):
        matches = [path] if os.path.lexists(path) else sorted(glob.glob(path, recursive=True))
        files = [match for match in matches if not os.path.isdir(match)]
        if not files:
            raise IOException(f'IO Error: no file matches "{path}"')
        found += files
    if not found:
        raise InvalidInputException("Invalid Input Error: at least one file is needed")
    return found
