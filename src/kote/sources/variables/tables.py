"""Which objects are tables. A library that is not imported yet can have made none of them."""

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import pyarrow as pa

from kote._engine import Plan, Table
from kote.errors import InvalidInputException
from kote.sources.arrow_table import arrow_column, no_type_for
from kote.sources.table import ColumnReader, Mentions, SourceTable
from kote.sources.variables.arrays import array_column
from kote.sources.variables.streams import read_stream

Opener: TypeAlias = Callable[[Mentions], SourceTable]
"""Gives a new scan each time, of the rows that the object had when the opener was made."""

lazy_frame_openers: list[Callable[[Any], Opener | None]] = []
"""The pandas face adds the way to its frames' plans."""


def lazy_frame_opener(value: object) -> Opener | None:
    """For a lazy frame, whose rows nothing can change."""
    return next(filter(None, (find(value) for find in lazy_frame_openers)), None)


def opener_of(value: Any, name: str) -> Opener | None:
    """None if `value` is no table. `name` is the variable's, for an error."""
    if _is_instance(value, "pandas", "DataFrame"):
        return _of_pandas(value, name)
    if isinstance(value, pa.Table | pa.RecordBatch):
        return _of_arrow(value, name)
    if _is_instance(value, "polars", "DataFrame"):
        return _of_polars(value.clone(), name)
    if _is_instance(value, "polars", "LazyFrame"):
        names = value.collect_schema().names()
        return _computed(names, lambda chosen: _of_polars(value.select(chosen).collect(), name))
    if _is_instance(value, "pyarrow.dataset", "Dataset"):
        return _computed(value.schema.names, lambda chosen: _of_dataset(value, chosen, name))
    if _is_instance(value, "pyarrow.dataset", "Scanner"):
        return _of_arrow(value.to_table(), name)
    if _is_instance(value, "numpy", "ndarray") and value.ndim in (1, 2):
        columns = [value] if value.ndim == 1 else value
        return _of_arrays({f"column{place}": it for place, it in enumerate(columns)}, name)
    if isinstance(value, dict):
        are_arrays = (_is_instance(it, "numpy", "ndarray") for it in value.values())
        return _of_arrays(dict(value), name) if value and all(are_arrays) else None
    if hasattr(type(value), "__arrow_c_stream__"):
        return _of_arrow(read_stream(value, name), name)
    return None


def is_deferred(value: object) -> bool:
    """Whether it is a recipe for rows, which may be others each time that it is opened."""
    return _is_instance(value, "polars", "LazyFrame") or _is_instance(
        value, "pyarrow.dataset", "Dataset"
    )


def mentioned_places(names: Sequence[str], mentions: Mentions) -> list[int]:
    lower = [name.lower() for name in names]
    # A query knows a repeated name by another.
    if mentions is None or len(set(lower)) < len(lower):
        return list(range(len(names)))
    return [place for place, name in enumerate(lower) if name in mentions]


def _is_instance(value: object, module: str, class_name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), class_name, ()))


def _in_memory(
    name: str, length: int, names: Sequence[str], load: Callable[[int], ColumnReader]
) -> Opener:
    if not names:
        raise InvalidInputException(f'Invalid Input Error: "{name}" has no columns')
    readers: dict[int, ColumnReader] = {}

    def reader(place: int) -> ColumnReader:
        return readers.get(place) or readers.setdefault(place, load(place))

    def open_table(mentions: Mentions) -> SourceTable:
        plan = Plan.scan(Table.of_length(length))
        return SourceTable(plan, names, lambda place: reader(place)(plan.columns[0]))

    return open_table


def _of_pandas(frame: Any, name: str) -> Opener:
    # While this shallow copy or a Series of it lives, pandas writes to copies of the columns.
    frame = sys.modules["pandas"].DataFrame(frame)
    labels = frame.columns.tolist()
    names = [str(label) for label in labels]
    by_name = all(type(label) is str for label in labels) and len(set(names)) == len(names)

    def load(place: int) -> ColumnReader:
        series = frame[names[place]] if by_name else frame.iloc[:, place]
        return array_column(series.array, names[place], owner=series)

    return _in_memory(name, len(frame), names, load)


def _of_arrays(arrays: Mapping[object, Any], name: str) -> Opener:
    columns, names = list(arrays.values()), [str(key) for key in arrays]
    if any(it.ndim != 1 or len(it) != len(columns[0]) for it in columns):
        raise InvalidInputException(
            f'Invalid Input Error: the arrays of "{name}" must have one dimension and one length'
        )
    length = len(columns[0]) if columns else 0
    return _in_memory(name, length, names, lambda at: array_column(columns[at], names[at]))


def _of_arrow(table: pa.Table | pa.RecordBatch, name: str) -> Opener:
    names = table.schema.names
    return _in_memory(name, len(table), names, lambda at: arrow_column(table.column(at), names[at]))


def _of_polars(frame: Any, name: str) -> Opener:
    names = frame.columns

    def load(place: int) -> ColumnReader:
        series = frame.to_series(place)
        if series.dtype.is_object():
            return array_column(series.to_numpy(), names[place])
        try:
            return arrow_column(pa.chunked_array(series), names[place])
        except pa.ArrowInvalid:
            raise no_type_for(series.dtype, names[place]) from None

    return _in_memory(name, frame.height, names, load)


def _of_dataset(dataset: Any, chosen: Sequence[str], name: str) -> Opener:
    return _of_arrow(dataset.to_table(columns=list(chosen)), name)


def _computed(names: Sequence[str], compute: Callable[[list[str]], Opener]) -> Opener:
    """Has another library produce the columns that a query mentions, or else the first."""
    computed: dict[frozenset[int], Opener] = {}

    def open_table(mentions: Mentions) -> SourceTable:
        wanted = frozenset(mentioned_places(names, mentions) or range(len(names))[:1])
        held = next((places for places in computed if wanted <= places), wanted)
        order = sorted(held)
        if held not in computed:
            computed[held] = compute([names[place] for place in order])
        table = computed[held](None)
        return SourceTable(table.plan, names, lambda place: table.column(order.index(place)))

    return open_table
