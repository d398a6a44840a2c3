"""The files below a local folder, by the rules of pyarrow's datasets."""

import os
from collections.abc import Iterator

# Writers keep their markers, checksums and unfinished work under such names.
_IGNORED_PREFIXES = (".", "_")


def is_ignored(name: str) -> bool:
    return name.startswith(_IGNORED_PREFIXES)


def list_files(source: str) -> list[str]:
    """A file itself, or all files below a folder in order of path."""
    if not os.path.isdir(source):
        return [source]
    return sorted(_files_below(source), key=os.fsencode)


def _files_below(folder: str) -> Iterator[str]:
    with os.scandir(folder) as scan:
        entries = [entry for entry in scan if not is_ignored(entry.name)]
    for entry in entries:
        if entry.is_dir():
            yield from _files_below(entry.path)
        elif entry.is_file():
            yield entry.path
