"""Readers of any location: URLs, archives, patterns, lists and folders.

kote fetches each file, and the ordinary call reads it, with its lowering or in pandas.
"""

import functools
import importlib.util
import inspect
import io
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import pandas

from kote.pandas import internals
from kote.pandas.internals import part_of_pandas
from kote.pandas.plans.fallback import running
from kote.sources import locations
from kote.sources.files import Found, decompressed, downloaded
from kote.sources.listing import list_files
from kote.sources.locations import S3_SCHEMES, WEB_SCHEMES, Access, Listing
from kote.sources.reader import FileReader
from kote.sources.redaction import MEMBER_SEPARATOR

_DECOMPRESSING = frozenset(
    {"read_csv", "read_fwf", "read_json", "read_pickle", "read_stata", "read_table", "read_xml"}
)
READERS = _DECOMPRESSING | {"read_excel", "read_feather", "read_orc"}
# pandas hands these to urllib.
_PANDAS_SCHEMES = ("file", "ftp")


def text_of(source: object) -> str | None:
    """The location that a string or a path stands for."""
    is_path = isinstance(source, os.PathLike) and not hasattr(source, "read")
    name = os.fspath(source) if is_path else source  # type: ignore[call-overload]
    return name if isinstance(name, str) else None


def location_of(source: object) -> str | list[str] | None:
    if type(source) is not list:
        return text_of(source)
    names = [name for name in map(text_of, source) if name is not None]
    return names if names and len(names) == len(source) else None


def can_reach(location: str | list[str], storage_options: object) -> bool:
    """Otherwise pandas reads it, or says what is wrong with the call."""
    names = [location] if isinstance(location, str) else location
    schemes = set(map(locations.scheme_of, names))
    if storage_options is not None and not isinstance(storage_options, Mapping):
        return False
    if (storage_options and schemes == {None}) or schemes.intersection(_PANDAS_SCHEMES):
        return False
    needs_fsspec = schemes - {None, *WEB_SCHEMES, *S3_SCHEMES}
    return not needs_fsspec or importlib.util.find_spec("fsspec") is not None


def reading_anywhere(
    name: str, inner: Callable[..., Any], concat: Callable[..., Any]
) -> Callable[..., Any]:
    """For a function whose first argument is the file that it reads."""
    signature = inspect.signature(inner)
    parameters = list(signature.parameters)

    @functools.wraps(inner)
    @part_of_pandas
    def reader(*args: Any, **kwargs: Any) -> Any:
        location = location_of(args[0] if args else kwargs.get(parameters[0]))
        if location is None or running.in_pandas or _is_ordinary(name, location, kwargs):
            return inner(*args, **kwargs)
        signature.bind(*args, **kwargs)
        keywords = dict(zip(parameters, args, strict=False)) | kwargs
        del keywords[parameters[0]]
        listing = _find(location, keywords)
        if listing is None:
            return inner(*args, **kwargs)
        if len(listing.files) > 1 and (keywords.get("chunksize") or keywords.get("iterator")):
            raise ValueError(f"{name} reads in chunks from one file only, not {len(listing.files)}")
        results = []
        for found in downloaded(listing.files):
            source, own_keywords = _as_argument(found, name, keywords)
            try:
                results.append(inner(source, **own_keywords))
            except Exception as error:
                _name_source(error, found.name)
                raise
            if type(keywords.get("nrows")) is int and isinstance(results[-1], pandas.DataFrame):
                keywords["nrows"] -= len(results[-1])
                if keywords["nrows"] <= 0:
                    break
        return results[0] if len(results) == 1 else _joined(name, results, listing.files, concat)

    return reader


def _is_ordinary(name: str, location: str | list[str], keywords: Mapping[str, Any]) -> bool:
    if not isinstance(location, str) or not locations.is_local_path(location):
        return False
    if os.path.isdir(location):
        # Any other folder is an error, as in pandas.
        suffixes = {os.path.splitext(path)[1] for path in list_files(location)}
        return len(suffixes) != 1
    return not (os.path.isfile(location) and _compression(name, location, keywords) == "zstd")


def _compression(name: str, path: str, keywords: Mapping[str, Any]) -> object:
    given = keywords.get("compression", "infer") if name in _DECOMPRESSING else None
    return internals.infer_compression(path, given) if given == "infer" else given


def _find(location: str | list[str], keywords: dict[str, Any]) -> Listing | None:
    given = keywords.pop("storage_options", None)
    if not can_reach(location, given) or keywords.get("filesystem") is not None:
        return None
    try:
        return locations.find(location, Access(dict(given or {})), by_ranges=False)
    except FileNotFoundError:
        # What looked like a pattern may be anything, and pandas has the words for that.
        if isinstance(location, str) and not any(
            it in location for it in ("://", MEMBER_SEPARATOR)
        ):
            return None
        raise


def _as_argument(found: Found, name: str, keywords: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    compression = _compression(name, found.path, keywords)
    # pandas would need another package for this one.
    if compression == "zstd":
        found, compression = decompressed(found, "zstd"), None
    if found.copy is None:
        return found.path, keywords
    buffer = io.BufferedReader(FileReader(found.copy, found.name))
    return buffer, keywords | ({"compression": compression} if name in _DECOMPRESSING else {})


def _name_source(error: Exception, name: str) -> None:
    match error.args:
        case [str(message)] if name not in message:
            error.args = (f"{name}: {message}",)
        case _:
            error.add_note(f"while reading {name}")


def _joined(
    name: str, frames: Sequence[Any], files: Sequence[Found], concat: Callable[..., Any]
) -> Any:
    if not all(isinstance(frame, pandas.DataFrame) for frame in frames):
        raise ValueError(f"{name} can join several files only if each gives one DataFrame")
    # A file with no rows has no say in the types.
    parts = [(it.name, frame) for it, frame in zip(files, frames, strict=False) if len(frame)]
    for conflict in _conflicts(parts):
        raise ValueError(f"{conflict}; give it one dtype")
    frames = [frame for _, frame in parts] or frames
    is_numbered = all(type(it.index) is pandas.RangeIndex and not it.index.name for it in frames)
    return concat(frames, ignore_index=is_numbered, sort=False)


def _conflicts(parts: Sequence[tuple[str, Any]]) -> Iterator[str]:
    """Columns that one file has as text and another as numbers, booleans or times."""
    texts: dict[object, str] = {}
    others: dict[object, list[tuple[str, Any, Any]]] = {}
    for name, frame in parts:
        for place, (label, dtype) in enumerate(zip(frame.columns, frame.dtypes, strict=True)):
            if isinstance(dtype, pandas.StringDtype):
                texts.setdefault(label, name)
            elif dtype.kind in "biufmM":
                others.setdefault(label, []).append((name, frame, place))
    for label, text_name in texts.items():
        for name, frame, place in others.get(label, ()):
            if (column := frame.iloc[:, place]).count():
                yield f"column {label!r} is text in {text_name}, but {column.dtype} in {name}"
