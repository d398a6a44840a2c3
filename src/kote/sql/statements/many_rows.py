"""`executemany` of an INSERT of parameters, as one INSERT of all the rows."""

import contextlib
import datetime
from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa

from kote import _engine
from kote._engine import Plan, Table
from kote.sources.arrow_table import arrow_column, reader_of
from kote.sources.table import ColumnReader, SourceTable
from kote.sql import scalars
from kote.sql.catalog.entries import Catalog, StoredTable
from kote.sql.environment import embedded
from kote.sql.parameters import given_objects
from kote.sql.statements.targets import find_target, places_of
from kote.sql.syntax import nodes
from kote.sql.syntax.statements import Insert, OnConflict, Statement
from kote.sql_types import SqlType

_ARROW_TYPES = {
    bool: pa.bool_(),
    int: pa.int64(),
    float: pa.float64(),
    str: pa.large_string(),
    datetime.date: pa.date32(),
}


def as_one_insert(statement: Statement, sets: Sequence[object], catalog: Catalog) -> Insert | None:
    """None unless it inserts one row of nothing but parameters."""
    match statement:
        case Insert(
            query=nodes.Query(nodes.Values([row]), (), (), None, None), by_name=False, returning=()
        ) if all(isinstance(it, nodes.Parameter) for it in row):
            keys = [it.key for it in row if isinstance(it, nodes.Parameter)]
        case _:
            return None
    table = find_target(catalog, statement.table)
    places = places_of(table.columns, statement.columns or [it.name for it in table.columns])
    rule = statement.on_conflict
    if len(places) != len(keys) or (rule and not _can_take_turns(rule, table)):
        return None
    given = [given_objects(statement, each) for each in sets]
    readers = [
        _column([each[key] for each in given], table.columns[place].type)
        for key, place in zip(keys, places, strict=True)
    ]
    plan = Plan.scan(Table.of_length(len(sets)))
    source = SourceTable(plan, keys, lambda place: readers[place](plan.columns[0]))
    query = nodes.all_of(embedded("parameters", lambda *_: source))
    return replace(statement, query=query, on_conflict=rule and replace(rule, takes_turns=True))


def _can_take_turns(rule: OnConflict, table: StoredTable) -> bool:
    """Whether rows with different keys cannot affect each other."""
    if len(table.keys) != 1 or rule.parameters:
        return False
    assigned = places_of(table.columns, [item.alias or "" for item in rule.assignments])
    reads_tables = any(isinstance(it, nodes.Subquery) for it in rule.landmarks)
    return not reads_tables and set(assigned).isdisjoint(table.keys[0].columns)


def _column(objects: list[object], type_: SqlType) -> ColumnReader:
    """Each object must end as what a parameter of its own would be cast to."""
    classes = set(map(type, objects)) - {type(None)}
    if len(classes) == 1 and (arrow_type := _ARROW_TYPES.get(classes.pop())):
        with contextlib.suppress(OverflowError, UnicodeError, pa.ArrowInvalid):
            return arrow_column(pa.array(objects, arrow_type), "")
    values = [scalars.cast(scalars.constant(it), type_) for it in objects]
    for value in values:
        if not value.expr.is_literal:
            scalars.python_value(value)  # A cast that fails stays a call, and this runs it.
    return reader_of(_engine.array_of([value.expr.value for value in values], type_.engine), type_)
