"""`read_parquet` by pandas, of files that only kote knows how to reach."""

import posixpath
from typing import Any

import pandas
import pyarrow as pa
from pyarrow import fs

from kote.sources.files import Found, open_by_ranges
from kote.sources.locations import Listing
from kote.sources.reader import FileReader


def read_listing(listing: Listing, keywords: dict[str, Any]) -> Any:
    files = {_path_of(found, listing.folder): found for found in listing.files}
    paths = [_path_of(found, listing.folder) for found in listing.files]
    if keywords.get("engine") == "fastparquet" and listing.is_one_file:
        return pandas.read_parquet(_reader(listing.files[0]), **keywords)
    file_system = fs.PyFileSystem(_FoundFiles(files))
    source = paths[0] if listing.is_one_file else paths
    return pandas.read_parquet(source, filesystem=file_system, **keywords)


def _path_of(found: Found, folder: str | None) -> str:
    """Much like the file's name, but with `key=value` only where that makes a partition."""
    inside = found.path.removeprefix(folder or "")
    outside = found.name.removesuffix(inside).replace("=", "%3D").replace("://", ":/")
    return posixpath.join(outside, inside)


def _reader(found: Found) -> FileReader:
    (source,) = open_by_ranges([found], is_protected=False)
    return FileReader(source.file, source.name)


def _unused(*arguments: object) -> Any:
    raise NotImplementedError("these files can only be read, and by name")


class _FoundFiles(fs.FileSystemHandler):  # type: ignore[misc]
    def __init__(self, files: dict[str, Found]) -> None:
        self._files = files

    def get_type_name(self) -> str:
        return "kote"

    def normalize_path(self, path: str) -> str:
        return path

    def get_file_info(self, paths: list[str]) -> list[fs.FileInfo]:
        kinds = {True: fs.FileType.File, False: fs.FileType.NotFound}
        return [fs.FileInfo(path, kinds[path in self._files]) for path in paths]

    def open_input_file(self, path: str) -> pa.NativeFile:
        return pa.PythonFile(_reader(self._files[path]), mode="r")

    open_input_stream = open_input_file
    get_file_info_selector = create_dir = delete_dir = delete_dir_contents = _unused
    delete_root_dir_contents = delete_file = move = copy_file = _unused
    open_output_stream = open_append_stream = _unused
