"""Columns with a constant for each file: its name, and the folders named key=value above it."""

import contextlib
import datetime
import re
from collections.abc import Callable, Sequence
from pathlib import PurePath
from urllib.parse import unquote

from kote import _engine
from kote.errors import BinderException
from kote.sources.files import Found
from kote.sources.table import TypedExpr
from kote.sql_types import BIGINT, DATE, TIMESTAMP, VARCHAR, SqlType

_NULLS = ("NULL", "__HIVE_DEFAULT_PARTITION__")
_EPOCH = datetime.datetime(1970, 1, 1)
_DAY = r"\d{4}-\d\d-\d\d"


def file_names(files: Sequence[Found]) -> list[TypedExpr]:
    return [
        (_engine.literal(it.name.encode(errors="replace"), VARCHAR.engine), VARCHAR) for it in files
    ]


def partition_columns(
    files: Sequence[Found], is_wanted: bool | None, infers_types: bool = True
) -> dict[str, list[TypedExpr]]:
    """Each key's constant for each file. Unless asked for, only if all files have the same keys."""
    if is_wanted is False:
        return {}
    found = [_keys_in(file.path) for file in files]
    for file, keys in zip(files, found, strict=True):
        if keys.keys() != found[0].keys():
            if is_wanted:
                raise BinderException(
                    f"Binder Error: {file.name} and {files[0].name} are not partitioned by the "
                    "same keys"
                )
            return {}
    return {key: _constants([it[key] for it in found], infers_types) for key in sorted(found[0])}


def _keys_in(path: str) -> dict[str, str | None]:
    pairs = (folder.split("=") for folder in PurePath(path).parts[:-1] if folder.count("=") == 1)
    return {unquote(key): None if text in _NULLS else unquote(text) for key, text in pairs if key}


def _constants(texts: Sequence[str | None], infers_types: bool) -> list[TypedExpr]:
    def parsed(type: SqlType, parse: Callable[[str], int | str]) -> list[TypedExpr]:
        values = [None if text is None else parse(text) for text in texts]
        return [(_engine.literal(value, type.engine), type) for value in values]

    if infers_types and any(texts):
        for type, parse in ((BIGINT, _integer), (DATE, _days), (TIMESTAMP, _microseconds)):
            with contextlib.suppress(ValueError):
                return parsed(type, parse)
    return parsed(VARCHAR, str)


def _spelled(pattern: str, text: str) -> str:
    if not re.fullmatch(pattern, text, re.ASCII):
        raise ValueError(text)
    return text


def _integer(text: str) -> int:
    value = int(_spelled(r"-?(0|[1-9]\d*)", text))
    if not -(2**63) <= value < 2**63:
        raise ValueError(text)
    return value


def _days(text: str) -> int:
    return (datetime.datetime.fromisoformat(_spelled(_DAY, text)) - _EPOCH).days


def _microseconds(text: str) -> int:
    moment = datetime.datetime.fromisoformat(_spelled(_DAY + r"[ T][\d:.]+", text))
    return (moment - _EPOCH) // datetime.timedelta(microseconds=1)
