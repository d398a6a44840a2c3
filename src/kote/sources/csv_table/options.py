"""The options of `read_csv`, checked. None means that one is to be inferred."""

import codecs
from collections.abc import Mapping
from typing import Any

from kote.errors import BinderException, NotImplementedException
from kote.messages import suggestion
from kote.sql_types import SqlType

_ALIASES = {
    "sep": "delim",
    "delimiter": "delim",
    "separator": "delim",
    "null": "nullstr",
    "column_names": "names",
    "column_types": "types",
    "dtypes": "types",
    "date_format": "dateformat",
    "timestamp_format": "timestampformat",
}
# These tune DuckDB's reader. Here every row is looked at, and any line end is one.
_WITHOUT_EFFECT = ("buffer_size", "max_line_size", "new_line", "parallel", "sample_size")
# The only value that each of these may have.
_FIXED = {
    "allow_quoted_nulls": True,
    "comment": "",
    "force_not_null": None,
    "ignore_errors": False,
    "normalize_names": False,
    "store_rejects": False,
    "auto_type_candidates": None,
}
_COMPRESSIONS = ("auto", "none", "uncompressed", "gzip", "zstd", "bz2")


class Options:
    def __init__(self, given: Mapping[str, object]) -> None:
        self._given = {_ALIASES.get(name, name): value for name, value in given.items()}
        self._known = [*_ALIASES, *_WITHOUT_EFFECT, *_FIXED]
        if len(self._given) != len(given):
            raise BinderException("Binder Error: read_csv is given one option under two names")

        self.infers = self._flag("auto_detect") is not False
        self.delimiter = self._mark("delim")
        self.quote, self.escape = self._mark("quote"), self._mark("escape")
        self.header = self._flag("header")
        self.skip: int | None = self._value("skip", int, "a count")
        self.pads = bool(self._flag("null_padding"))
        self.cuts = self._flag("strict_mode") is False
        self.skips_totals = bool(self._flag("skip_totals"))
        self.all_text = bool(self._flag("all_varchar"))
        self.is_partitioned = self._flag("hive_partitioning")
        self.unites_by_name = bool(self._flag("union_by_name"))
        self.point, self.thousands = self._mark("decimal_separator"), self._mark("thousands")
        self.date_format: str | None = self._value("dateformat", str, "text")
        self.time_format: str | None = self._value("timestampformat", str, "text")
        self.encoding: str = self._value("encoding", str, "text") or "utf-8"
        self.compression = str(self._value("compression", str, "text") or "auto").lower()
        nulls = self._texts("nullstr")
        self.nulls = [""] if nulls is None else nulls
        self.names = self._texts("names") or []
        self.types = self._types("types")
        self.columns = self._types("columns")
        filename = self._value("filename", bool | str, "a boolean or a name")
        self.filename_column: str | None = "filename" if filename is True else filename or None
        self._check()

    @property
    def tidies(self) -> bool:
        """Whether what spreadsheets add around a table is left out."""
        return self.infers and self.header is None and not self.columns

    def _value(self, name: str, kind: Any, described: str) -> Any:
        self._known.append(name)
        value = self._given.get(name)
        if name in self._given and not isinstance(value, kind):
            raise BinderException(f"Binder Error: {name} must be {described}, not {value!r}")
        return value

    def _flag(self, name: str) -> bool | None:
        value = self._value(name, int, "a boolean")
        return None if value is None else bool(value)

    def _mark(self, name: str) -> str | None:
        mark = self._value(name, str, "text")
        mark = "\t" if mark == "\\t" else mark
        if mark and (len(mark) > 1 or not mark.isascii() or mark in "\0\r\n"):
            raise NotImplementedException(
                f"Not implemented Error: {name} must be one ASCII character, not {mark!r}"
            )
        return None if mark is None else str(mark)

    def _texts(self, name: str) -> list[str] | None:
        value = self._value(name, str | list, "text or a list")
        texts = [value] if isinstance(value, str) else value
        if texts is not None and not all(isinstance(text, str) for text in texts):
            raise BinderException(f"Binder Error: {name} must hold only text")
        return None if texts is None else list(texts)

    def _types(self, name: str) -> dict[Any, SqlType]:
        """By name, or by position."""
        types = self._value(name, dict if name == "columns" else dict | list, "a struct of types")
        return dict(enumerate(types)) if isinstance(types, list) else dict(types or {})

    def _check(self) -> None:
        for name, value in self._given.items():
            if name in _FIXED and value != _FIXED[name]:
                raise NotImplementedException(f"Not implemented Error: read_csv's option {name}")
            if name not in self._known:
                raise BinderException(
                    f'Binder Error: read_csv has no option "{name}".'
                    + suggestion(name, self._known)
                )
        try:
            self.encoding = codecs.lookup(self.encoding).name
            "".encode(self.encoding)
        except LookupError:
            raise BinderException(f"Binder Error: {self.encoding!r} is no encoding") from None
        problems = {
            "skip must not be negative": (self.skip or 0) < 0,
            "delim must not be empty": self.delimiter == "",
            "delim and quote must differ": self.delimiter == (self.quote or '"'),
            "decimal_separator must be '.' or ','": self.point not in (None, ".", ","),
            "thousands must be a mark other than the decimal separator": bool(self.thousands)
            and (self.thousands == (self.point or "") or str(self.thousands).isalnum()),
            f"compression must be one of {', '.join(_COMPRESSIONS)}": (
                self.compression not in _COMPRESSIONS
            ),
            "columns cannot be given with names or types": bool(self.columns)
            and bool(self.names or self.types),
        }
        for problem, is_found in problems.items():
            if is_found:
                raise BinderException(f"Binder Error: {problem}")
