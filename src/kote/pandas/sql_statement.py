"""`kote.sql_text` for frames and Series."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas

from kote import _engine
from kote._engine import Array, Expr, call
from kote.pandas.face.state import is_lazy, plan_of
from kote.pandas.internals import PandasData, values_of
from kote.pandas.plans import Column, Decline, FramePlan, PositionIndex
from kote.pandas.plans.dtypes import INT64, STRING, Storage, engine_array, storage_of
from kote.sql_writing.phrases import DIALECTS, refuse
from kote.sql_writing.steps import Output, statement_for


def statement_of(
    obj: Any, dialect: str, tables: Mapping[str, Any], variables: Mapping[str, Any]
) -> str:
    if not isinstance(obj, PandasData):
        raise TypeError(f"sql_text takes a DataFrame or a Series, not {type(obj).__name__}")
    if not isinstance(dialect, str) or dialect.lower() not in DIALECTS:
        raise ValueError(f"dialect must be one of {', '.join(DIALECTS)}, not {dialect!r}")
    for name, table in tables.items():
        if not (isinstance(name, str) and isinstance(table, pandas.DataFrame)):
            raise TypeError(
                f"tables must give a DataFrame for each name, and does not for {name!r}"
            )
    if not is_lazy(obj):
        raise ValueError(
            "this object is already computed, so it has no chain. pandas runs a call at once on"
            " fewer rows than kote.options.min_rows, and any call that kote.profile lists"
        )
    try:
        plan = plan_of(obj)
    except Decline as decline:
        raise ValueError(f"this object has no plan: {decline.reason}") from None
    index = plan.index
    named: list[tuple[str, Column]] = []
    if index.names != (None,) or not isinstance(index, PositionIndex):
        defaults = (
            [f"level_{n}" for n in range(len(index.names))] if index.has_levels() else ["index"]
        )
        names = (
            it if name is None else str(name)
            for name, it in zip(index.names, defaults, strict=True)
        )
        named += zip(names, index.levels(), strict=True)
    named += zip(plan.names(), plan.columns, strict=True)
    if not named or len(dict(named)) < len(named) or "" in dict(named):
        refuse("a result whose columns do not each have a name of their own")
    outputs = [Output(name, _values_of(name, column)) for name, column in named]
    frames = {name: it for name, it in variables.items() if isinstance(it, pandas.DataFrame)}
    known = _Tables(
        tables, {name: it for name, it in frames.items() if it is not obj and name[0] != "_"}
    )
    return statement_for(
        plan.rows.plan, outputs, DIALECTS[dialect.lower()], known, [*tables, *frames]
    )


def _values_of(name: str, column: Column) -> Expr:
    if column.storage is Storage.CATEGORY:
        categories = values_of(column.dtype.categories)
        if storage_of(categories.dtype) is not Storage.CARRIED:
            return _engine.lookup(engine_array(categories)[0], _engine.cast(column.expr, INT64))
    elif (few := column.few_objects) is not None:
        booleans = pandas.array(few)
        if booleans.dtype == "boolean":
            return _engine.lookup(engine_array(booleans)[0], column.expr)
    elif column.storage is not Storage.CARRIED or column.expr.type == STRING:
        return column.expr
    return refuse(f"the column {name!r}, of dtype {column.dtype}")


class _Tables:
    """A frame stands for the table of its name: one that is `given`, or else a variable."""

    def __init__(self, given: Mapping[str, Any], variables: Mapping[str, Any]) -> None:
        self._given, self._variables = given, variables

    def of_scan(self, row_number: int, *, only_given: bool) -> str | None:
        for name, plan in _plans(self._given if only_given else self._variables):
            scan = plan.rows.plan
            while (view := _engine.view_of_plan(scan))[0][0] in ("cache", "number_rows", "window"):
                scan = view[1][0]
            if view[0][0] == "scan" and view[0][4] == row_number:
                if all(map(_is_as_read, plan.names(), plan.columns)):
                    return name
                if only_given:
                    raise ValueError(f"the frame for the table {name!r} is not as it was read")
        return None

    def holding(self, array: Array, name: str) -> Sequence[str]:
        for frames in (self._given, self._variables):
            if found := [table for table, plan in _plans(frames) if _holds(plan, array, name)]:
                return found
        return ()


def _is_as_read(name: str, column: Column) -> bool:
    form, found, arguments, _, _ = _engine.view_of_expr(column.expr)
    while form == "call" and found == "cast":
        form, found, arguments, _, _ = _engine.view_of_expr(arguments[0])
    return column.storage is Storage.CARRIED or (form != "call" and found == name)


def _plans(frames: Mapping[str, Any]) -> Iterator[tuple[str, FramePlan]]:
    for name, frame in frames.items():
        try:
            yield name, plan_of(frame)
        except Decline:
            continue


def _holds(plan: FramePlan, array: Array, name: str) -> bool:
    column, rows = plan.find_unique_column(name), plan.rows
    if column is None or rows.known_length != len(array):
        return False
    wanted = _engine.lookup(array, rows.position)
    if column.storage in (Storage.CATEGORY, Storage.CARRIED) or column.expr.type != wanted.type:
        return False
    if column.storage is Storage.ARROW and wanted.type.kind.startswith("float"):
        refuse(f"the column {name!r}, in which NaN is not missing")
    if _engine.view_of_expr(column.expr)[0] != "lookup":
        return False
    gaps = (call("is_missing", value) for value in (column.expr, wanted))
    unequal = call("not", call("eq", column.expr, wanted))
    is_present = call("not", call("is_missing", wanted))
    return not rows.any(call("or", call("xor", *gaps), call("and", is_present, unequal)))
