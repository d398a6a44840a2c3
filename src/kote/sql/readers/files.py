"""The table functions that read files: one for each format, and `file`, `url` and `s3`."""

import functools
import itertools
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import unquote

from kote.errors import BinderException
from kote.sources.arrow_file_table import read_arrow_file_table
from kote.sources.arrow_files import IpcFile, JsonFile, OrcFile
from kote.sources.locations import WEB_SCHEMES, scheme_of
from kote.sources.parquet_table import read_parquet_table
from kote.sources.redaction import shown
from kote.sources.sql_locations import suffixes_of
from kote.sources.table import SourceTable
from kote.sql.readers.csv import read_csv

Reader = Callable[[Sequence[object], Mapping[str, object]], SourceTable]

_BY_SUFFIX = {
    ".parquet": "read_parquet",
    ".orc": "read_orc",
    **dict.fromkeys((".csv", ".tsv"), "read_csv"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "read_json"),
    **dict.fromkeys((".arrow", ".arrows", ".feather", ".ipc"), "read_arrow"),
}
_TABS: dict[str, object] = {"delim": "\t", "quote": ""}
_FORMATS: dict[str, tuple[str, dict[str, object]]] = {
    "parquet": ("read_parquet", {}),
    "orc": ("read_orc", {}),
    "csv": ("read_csv", {}),
    "csvwithnames": ("read_csv", {"header": True}),
    **dict.fromkeys(("tsv", "tabseparated"), ("read_csv", _TABS)),
    **dict.fromkeys(
        ("tsvwithnames", "tabseparatedwithnames"), ("read_csv", _TABS | {"header": True})
    ),
    **dict.fromkeys(("json", "jsoneachrow", "jsonlines", "ndjson"), ("read_json", {})),
    **dict.fromkeys(("arrow", "arrowstream", "feather"), ("read_arrow", {})),
}
"""By ClickHouse's names."""

_BRACES = re.compile(r"\{(\d+)\.\.(\d+)\}|\{([^{}]*,[^{}]*)\}")
_MAX_EXPANSIONS = 100_000
_AWS_HOST = re.compile(r"https://(?:([^/]+)\.)?s3(?:[.-]([a-z]+(?:-[a-z]+)+-\d))?\.amazonaws\.com/")


class Reading(NamedTuple):
    """A call of one of the readers for a format."""

    function: str
    paths: list[str]
    options: dict[str, object]


def reader_for(location: str) -> str | None:
    """The function for the format that its name suggests."""
    return _BY_SUFFIX.get(suffixes_of(location)[0])


def reading_for(function: str, arguments: Sequence[object]) -> Reading:
    """Each takes a location and perhaps a format. Between them, `s3` may have credentials."""
    words = [it for it in arguments if isinstance(it, str)]
    if not words or len(words) < len(arguments):
        raise BinderException(f"Binder Error: {function} takes a location, and only text after it")
    location, *rest = words
    format = rest.pop().lower() if rest and rest[-1].lower() in (*_FORMATS, "auto") else "auto"
    options: dict[str, object] = {}
    if function == "s3":
        location, options["storage_options"] = _s3_location(location, rest)
    elif rest:
        raise BinderException(
            f"Binder Error: {function} takes a location and a format: {', '.join(_FORMATS)}"
        )
    reader, implied = _FORMATS.get(format) or (reader_for(location), {})
    if reader is None:
        raise BinderException(
            f"Binder Error: the name {shown(location)} does not tell its format; "
            f"give one, as in {function}(..., 'Parquet')"
        )
    return Reading(reader, _expanded(location), implied | options)


def _s3_location(url: str, words: Sequence[str]) -> tuple[str, dict[str, Any]]:
    """An HTTP address names the endpoint as well as the bucket."""
    settings: dict[str, Any] = {}
    if len(words) == 1 and words[0].upper() == "NOSIGN":
        settings["anon"] = True
    elif len(words) in (0, 2, 3):
        settings |= zip(("key", "secret", "token"), words, strict=False)
    else:
        raise BinderException(
            "Binder Error: s3 takes a URL; perhaps a key, a secret and a token, or 'NOSIGN'; "
            f"and perhaps a format: {', '.join(_FORMATS)}"
        )
    if scheme_of(url) not in WEB_SCHEMES:
        return url, settings
    if aws := _AWS_HOST.match(url):
        if aws[2]:
            settings["client_kwargs"] = {"region_name": aws[2]}
        path = (f"{aws[1]}/" if aws[1] else "") + url[aws.end() :]
    else:
        *origin, path = [*url.split("/", 3), ""][:4]
        settings["endpoint_url"] = "/".join(origin)
    return f"s3://{unquote(path)}", settings


def _expanded(pattern: str) -> list[str]:
    """`{a,b}` and `{01..12}` stand for each of their members."""
    choices: list[Sequence[str]] = []
    end, count = 0, 1
    for braces in _BRACES.finditer(pattern):
        first, last, listed = braces.groups()
        numbers = range(int(first), int(last) + 1) if listed is None else range(0)
        count *= max(numbers.stop - numbers.start, 1) if listed is None else listed.count(",") + 1
        if count > _MAX_EXPANSIONS:
            raise BinderException(
                f"Binder Error: {shown(pattern)} stands for more than {_MAX_EXPANSIONS} names"
            )
        members = listed.split(",") if listed else [str(it).zfill(len(first)) for it in numbers]
        choices += [[pattern[end : braces.start()]], members]
        end = braces.end()
    return ["".join(parts) + pattern[end:] for parts in itertools.product(*choices)]


def _read_any(function: str, arguments: Sequence[object], options: Mapping[str, object]) -> Any:
    reading = reading_for(function, arguments)
    return READERS[reading.function]([reading.paths], {**reading.options, **options})


def _of_paths(name: str, read: Callable[..., SourceTable]) -> Reader:
    def reader(arguments: Sequence[object], options: Mapping[str, object]) -> SourceTable:
        match arguments:
            case [str(path)]:
                return read(path, **options)
            case [list(paths)] if all(isinstance(path, str) for path in paths):
                return read(paths, **options)
        raise BinderException(f"Binder Error: {name} takes a path or a list of paths")

    return reader


_READERS_OF_FORMATS: dict[str, Callable[..., SourceTable]] = {
    "read_csv read_csv_auto": read_csv,
    "read_parquet parquet_scan": read_parquet_table,
    "read_json read_json_auto read_ndjson read_ndjson_auto": functools.partial(
        read_arrow_file_table, JsonFile
    ),
    "read_arrow read_feather": functools.partial(read_arrow_file_table, IpcFile),
    "read_orc": functools.partial(read_arrow_file_table, OrcFile),
}
READERS: dict[str, Reader] = {
    **{
        name: _of_paths(name, read)
        for names, read in _READERS_OF_FORMATS.items()
        for name in names.split()
    },
    **{name: functools.partial(_read_any, name) for name in ("file", "url", "s3")},
}
