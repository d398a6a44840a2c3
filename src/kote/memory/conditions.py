"""Conditions on memories, as SQL. A key is only ever a column's name, and a value a parameter."""

import datetime
import math
import numbers
import re
from collections.abc import Mapping, Set
from typing import Any

import numpy as np
import pandas
import pyarrow as pa

from kote.memory.metadata import TEXT, as_column, is_many
from kote.memory.refusal import InvalidArgument
from kote.memory.schema import VECTORS, Columns, is_same_kind
from kote.messages import suggestion
from kote.sql_types import DOUBLE, VARCHAR, SqlType, list_of, quoted

_EARLIEST = datetime.datetime.min.replace(tzinfo=datetime.UTC)


def checked_where(where: object) -> Mapping[str, object]:
    if where is not None and not isinstance(where, Mapping):
        raise InvalidArgument(f"where must map keys to values, and not be a {type(where).__name__}")
    return where or {}


def seconds_of(span: Any, name: str) -> float:
    """Of a timedelta, of text such as "30 days", or of a number of seconds."""
    seconds = math.nan
    if isinstance(span, np.timedelta64) or (isinstance(span, str) and span[-1:].isalpha()):
        try:
            known = re.sub(r"weeks?\b", "W", span) if isinstance(span, str) else span
            seconds = pandas.Timedelta(known).total_seconds()
        except ValueError as error:
            raise InvalidArgument(f"{name} is no length of time: {error}") from None
    elif isinstance(span, datetime.timedelta):
        seconds = span.total_seconds()
    elif isinstance(span, numbers.Real) and not isinstance(span, bool):
        seconds = float(span)
    if not seconds > 0:
        raise InvalidArgument(f"{name} must be a positive length of time, not {span!r}")
    return seconds


class Conditions:
    """All of which a row must meet."""

    def __init__(self, columns: Columns) -> None:
        self.parameters: list[object] = []
        self._columns = columns
        self._terms: list[str] = []

    def __str__(self) -> str:
        return f"where {' and '.join(self._terms)}" if self._terms else ""

    def bound(self, value: object) -> str:
        self.parameters.append(value)
        return f"${len(self.parameters)}"

    def compare_age(self, operator: str, seconds: float) -> None:
        now = datetime.datetime.now(datetime.UTC)
        is_on_calendar = seconds < (now - _EARLIEST).days * 86_400
        moment = now - datetime.timedelta(seconds=seconds) if is_on_calendar else _EARLIEST
        self._terms.append(f"{self.bound(moment)} {operator} ts")

    def match(self, where: Mapping[str, Any]) -> None:
        for key, given in where.items():
            candidates = list(given) if is_many(given) or isinstance(given, Set) else [given]
            present = [it for it in candidates if it is not None]
            options = [self._is_among(key, present)]
            if len(present) < len(candidates):
                options = [*options[: len(present)], f"{quoted(key)} is null"]
            self._terms.append(f"({' or '.join(options)})")

    def _is_among(self, key: str, candidates: list[object]) -> str:
        type = self._type_of(key)
        if not candidates:
            return "false"
        values = as_column(candidates, key)
        if values.null_count:
            raise InvalidArgument(f"Only None stands for a missing {key!r}, and NaN does not")
        if type == list_of(VARCHAR) and values.type == TEXT:
            return f"list_has_any({quoted(key)}, {self.bound(values.to_pylist())})"
        if pa.types.is_list(values.type) or not is_same_kind(values.type, type):
            raise InvalidArgument(f"{key!r} holds {type} values, and {candidates[0]!r} is not one")
        if type.is_number:
            # Compared as doubles, two large integers might be equal.
            try:
                values = values.cast(pa.float64() if type == DOUBLE else pa.int64())
            except pa.ArrowInvalid as error:
                raise InvalidArgument(f"{key!r} holds {type} values: {error}") from None
        return f"{quoted(key)} in ({', '.join(map(self.bound, values.to_pylist()))})"

    def _type_of(self, key: str) -> SqlType:
        if key == VECTORS or key not in self._columns:
            hint = suggestion(str(key), self._columns.keys() - {VECTORS}, least_likeness=0.6)
            raise InvalidArgument(f"No memory has the key {key!r}.{hint}")
        return self._columns[key]
