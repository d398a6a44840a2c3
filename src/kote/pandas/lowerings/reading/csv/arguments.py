"""The keywords of a call, as far as the engine can honour them. pandas validates them."""

import csv
import string
from typing import Any, Literal

import numpy as np

from kote._engine import CsvDialect, CsvReading
from kote.pandas import internals
from kote.pandas.internals import NO_DEFAULT
from kote.pandas.plans import Decline
from kote.pandas.plans.dtypes import require_arrow_text

# The only value with which each of these is read natively.
_FIXED: dict[str, object] = {
    "converters": None,
    "skipfooter": 0,
    "iterator": False,
    "chunksize": None,
    "lineterminator": None,
    "doublequote": True,
    "escapechar": None,
    "comment": None,
    "dialect": None,
    "storage_options": None,
    "dtype_backend": NO_DEFAULT,
}
_FLAGS = (
    "skipinitialspace",
    "keep_default_na",
    "na_filter",
    "skip_blank_lines",
    "dayfirst",
    "low_memory",
    "memory_map",
)
_MARKS = frozenset(string.printable + "\x01\x1e\x1f") - set("\r\n")
_MARKS_IN_NUMBERS = frozenset(string.punctuation + " ") - set("+-")


class Arguments:
    """Raises `Decline` for keywords that the engine cannot honour."""

    def __init__(self, keywords: dict[str, Any], default_delimiter: str) -> None:
        _check_supported(keywords)
        self.keywords = keywords
        self.get = keywords.get
        given = [keywords.get(name, NO_DEFAULT) for name in ("delimiter", "sep")]
        # Before 3.1 a delimiter of None meant that none was given.
        if given[0] is None and not internals.SINCE_3_1:
            given[0] = NO_DEFAULT
        self.delimiter: Any = next((v for v in given if v is not NO_DEFAULT), default_delimiter)
        quoting = self.get("quoting", csv.QUOTE_MINIMAL)
        self.quote = None if quoting == csv.QUOTE_NONE else self.get("quotechar", '"')
        self.skips_spaces = self.get("skipinitialspace", False)
        self.skips_blank_lines = self.get("skip_blank_lines", True)
        self.point, self.thousands = self.get("decimal", "."), self.get("thousands")

        if not (type(quoting) is int and quoting in (0, csv.QUOTE_ALL, csv.QUOTE_NONE)):
            raise Decline("quoting decides the types")
        marks = [self.delimiter, *([] if quoting == csv.QUOTE_NONE else [self.quote])]
        if not _are_distinct_among(marks, _MARKS) or self.quote in (" ", "\t"):
            raise Decline("sep or quotechar is not one ASCII character of its own")
        if self.skips_spaces and self.delimiter == " ":
            raise Decline("skipinitialspace skips the separator")
        marks = [self.point, *([] if self.thousands is None else [self.thousands])]
        if not _are_distinct_among(marks, _MARKS_IN_NUMBERS) or self.point == " ":
            raise Decline("decimal or thousands is not a mark of its own")

        self.integer = CsvReading("integer", point=self.point, thousands=self.thousands)
        self.float = CsvReading("float", point=self.point, thousands=self.thousands)
        self.boolean = CsvReading(
            "boolean", trues=self._words("true_values"), falses=self._words("false_values")
        )

    def dialect(self, *, skips_blank_lines: bool | None = None) -> CsvDialect:
        return CsvDialect(
            self.delimiter,
            quote=self.quote,
            skips_leading_spaces=self.skips_spaces,
            skips_blank_lines=(
                self.skips_blank_lines if skips_blank_lines is None else skips_blank_lines
            ),
            long_rows=self._long_rows(),
        )

    def _long_rows(self) -> Literal["fail", "cut", "drop"]:
        if self.get("usecols") is not None:
            return "cut"
        # Before 3.1, pandas keeps a long row that happens to start one of its windows.
        drops = internals.SINCE_3_1 and self.get("on_bad_lines") == "skip"
        return "drop" if drops and self.get("nrows") is None else "fail"

    def _words(self, keyword: str) -> list[str]:
        words = self.get(keyword)
        if words is None:
            return []
        if type(words) is not list or not all(type(word) is str for word in words):
            raise Decline(f"{keyword} is not a list of texts")
        # pandas would take some stretches of the column as numbers, and others as booleans.
        if any(set(word) & set(string.digits) or "inf" in word.lower() for word in words):
            raise Decline(f"{keyword} may hold a number")
        return words


def is_count(value: object) -> bool:
    return (type(value) is int or isinstance(value, np.integer)) and 0 <= int(value) < 2**63


def _check_supported(keywords: dict[str, Any]) -> None:
    for name, value in keywords.items():
        if name in _FIXED and value is not _FIXED[name]:
            raise Decline(f"{name} is given")
        if name in _FLAGS and type(value) is not bool:
            raise Decline(f"{name} is not a bool")
    if keywords.get("engine") not in (None, "c"):
        raise Decline("engine is not 'c'")
    if keywords.get("nrows") is not None and not is_count(keywords["nrows"]):
        raise Decline("nrows is not a count")
    require_arrow_text()


def _are_distinct_among(marks: list[Any], allowed: frozenset[str]) -> bool:
    return all(type(mark) is str and mark in allowed for mark in marks) and (
        len(set(marks)) == len(marks)
    )
