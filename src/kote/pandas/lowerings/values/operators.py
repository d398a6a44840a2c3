"""Python's operators, in their reflected, in-place and named forms, and `between` and `isin`."""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any

import pandas

from kote._engine import call, literal
from kote.pandas import internals
from kote.pandas.elementwise import (
    arithmetic,
    comparison,
    distinct,
    logic,
    membership,
    replacement,
    scalars,
)
from kote.pandas.elementwise.comparison import BOUNDS
from kote.pandas.elementwise.numbers import Operand
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import become, is_lazy, is_own, plan_of
from kote.pandas.lowerings.indexing.aligning import united
from kote.pandas.lowerings.operands import cell_operands, row_operand
from kote.pandas.plans import Column, Decline, FramePlan, ObjectPlan, Rows, SeriesPlan
from kote.pandas.plans.block_keys import join_blocks
from kote.pandas.plans.dtypes import Storage, engine_type

Operation = Callable[[Column, Operand, Rows | None], Column]

_COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")
_ARITHMETIC = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow")
_LOGIC = ("and", "or", "xor")
_ALIASES = {
    "sub": ("subtract",),
    "mul": ("multiply",),
    "truediv": ("div", "divide"),
    "rtruediv": ("rdiv",),
}
# Fewer are computed as the Series that they are, which keeps them for the next use.
_MANY_CANDIDATES = 100_000


_aligning: set[Operation] = set()
"""The operations that take the union of two indexes, with gaps where one lacks a label."""


def _operation(name: str, reflected: bool) -> Operation:
    def operate(column: Column, other: Operand, rows: Rows | None) -> Column:
        if name in _COMPARISONS:
            if type(other) is str:
                column.note_comparison()
            return comparison.compare(name, column, other)
        left, right = (other, column) if reflected else (column, other)
        if name in _LOGIC:
            return logic.combine(name, left, right)
        return arithmetic.calculate(name, left, right, rows)

    if name in _ARITHMETIC:
        _aligning.add(operate)
    return operate


def _on_series(operate: Operation, series: SeriesPlan, other: object) -> SeriesPlan:
    aligns = operate in _aligning and isinstance(other, pandas.Series)
    union = united(series, plan_of(other)) if aligns else None
    index, left, right = union or (series.index, series.column, row_operand(series, other))
    column = operate(left, right, index.rows)
    name = series.name
    if isinstance(other, pandas.Series):
        name = internals.common_name(series, other)
    return SeriesPlan(index, column, name)


def _on_frame(operate: Operation, frame: FramePlan, other: object, down: bool = False) -> FramePlan:
    """With `down`, a Series has a value for each row, and otherwise one for each column."""
    if not frame.columns:
        raise Decline("the frame has no columns")
    operands: Sequence[Operand]
    if not isinstance(other, pandas.Series):
        operands = cell_operands(frame, other)
    elif down:
        operands = [row_operand(frame, other)] * len(frame.columns)
    else:
        operands = _one_for_each_column(frame, other)
    # No rows are given: in a frame, a zero divisor widens every column that shares its block.
    pairs = zip(frame.columns, operands, strict=True)
    return frame.with_columns([operate(column, operand, None) for column, operand in pairs])


def _one_for_each_column(frame: FramePlan, series: Any) -> list[Column]:
    """As in `df - df.mean()`. These values are typed, unlike scalars."""
    columns = (plan_of(series).column, *frame.columns)
    if not all(c.storage is Storage.NUMPY and scalars.number_dtype(c) for c in columns):
        raise Decline("a Series is matched with columns that are not plain numbers")
    if not series.index.identical(frame.labels.index):
        raise Decline("the labels of the Series are not the frame's columns")
    type_ = engine_type(series.dtype)
    return [Column(literal(value, type_), series.dtype) for value in series.tolist()]


def _operator(operate: Operation, plan: ObjectPlan, other: object) -> ObjectPlan:
    if isinstance(plan, SeriesPlan):
        return _on_series(operate, plan, other)
    assert isinstance(plan, FramePlan)
    return _on_frame(operate, plan, other)


def _in_place(operate: Operation, obj: Any, other: object) -> Any:
    plan = plan_of(obj)
    result = _operator(operate, plan, other)
    if result.rows is not plan.rows:
        raise Decline("the other has more rows")
    become(obj, plan, plan.with_columns(result.columns))
    return obj


def _series_method(
    operate: Operation,
    series: SeriesPlan,
    other: object,
    level: object = None,
    fill_value: object = None,
    axis: object = 0,
) -> SeriesPlan:
    if level is not None or axis not in (0, "index"):
        raise Decline("level or axis is given")
    return _on_series(_filling(operate, fill_value), series, other)


def _frame_method(
    operate: Operation,
    frame: FramePlan,
    other: object,
    axis: object = "columns",
    level: object = None,
    fill_value: object = None,
) -> FramePlan:
    if level is not None or axis not in (0, 1, "index", "columns"):
        raise Decline("level is given, or axis is unknown")
    if fill_value is not None and isinstance(other, pandas.Series):
        raise Decline("fill_value is given with a Series")
    return _on_frame(_filling(operate, fill_value), frame, other, down=axis in (0, "index"))


def _filling(operate: Operation, fill_value: object) -> Operation:
    """The same, with `fill_value` for a missing operand whose partner is present."""
    if fill_value is None:
        return operate

    def filled(column: Column, partner: Operand) -> Column:
        if not column.is_numpy("iuf"):
            raise Decline(f"no exact rule for fill_value in {column.dtype}")
        whole = replacement.filled(column, fill_value)
        if whole is column or not isinstance(partner, Column):
            return whole
        is_alone = replacement.is_missing(partner)
        return column.with_expr(call("if_else", is_alone, column.expr, whole.expr))

    def operate_filled(column: Column, other: Operand, rows: Rows | None) -> Column:
        is_number = isinstance(other, Column) or (scalars.is_number(other) and other == other)
        if not (operate in _aligning and is_number and scalars.is_number(fill_value)):
            raise Decline("fill_value is not a number in arithmetic on numbers")
        partner = filled(other, column) if isinstance(other, Column) else other
        return operate(filled(column, other), partner, rows)

    return operate_filled


def _unary(function: Callable[[Column], Column], plan: ObjectPlan) -> ObjectPlan:
    return plan.with_columns([function(column) for column in plan.columns])


def _joining_blocks(lowering: Callable[..., Any], takes_object: bool) -> Callable[..., Any]:
    """For `//` and `%` of a frame. If pandas must do them, its blocks decide the dtypes."""

    def divide(obj: Any, /, *args: Any, **kwargs: Any) -> Any:
        try:
            return lowering(obj if takes_object else plan_of(obj), *args, **kwargs)
        except Decline:
            for operand in (obj, *args, *kwargs.values()):
                if is_own(operand) and operand.ndim == 2:
                    join_blocks(operand)
            raise

    divide.__dict__["__signature__"] = inspect.signature(lowering)
    return divide


def _register_binary(
    method_name: str, lowering: Callable[..., Any], takes_object: bool = False
) -> None:
    if method_name.startswith("DataFrame.") and method_name.rstrip("_").endswith(
        ("floordiv", "mod")
    ):
        lowering, takes_object = _joining_blocks(lowering, takes_object), True
    lowers(method_name, takes_object=takes_object)(lowering)


def _register() -> None:
    def both(method: str) -> tuple[str, str]:
        return f"Series.{method}", f"DataFrame.{method}"

    for name in (*_COMPARISONS, *_ARITHMETIC, *_LOGIC):
        forms = {name: _operation(name, False)}
        if name not in _COMPARISONS:
            forms[f"r{name}"] = _operation(name, True)
            in_place = functools.partial(_in_place, forms[name])
            for method_name in both(f"__i{name}__"):
                _register_binary(method_name, in_place, takes_object=True)
        for form, operate in forms.items():
            for method_name in both(f"__{form}__"):
                _register_binary(method_name, functools.partial(_operator, operate))
            for method in () if name in _LOGIC else (form, *_ALIASES.get(form, ())):
                lowers(f"Series.{method}")(functools.partial(_series_method, operate))
                _register_binary(f"DataFrame.{method}", functools.partial(_frame_method, operate))
    lowers(*both("__invert__"))(functools.partial(_unary, logic.inverted))
    lowers(*both("__neg__"))(functools.partial(_unary, arithmetic.negated))
    lowers(*both("__abs__"), *both("abs"))(functools.partial(_unary, arithmetic.absolute))


_register()


@lowers("Series.between")
def between(
    series: SeriesPlan, left: object, right: object, inclusive: object = "both"
) -> SeriesPlan:
    if not isinstance(inclusive, str) or inclusive not in BOUNDS:
        raise Decline("inclusive is unknown")
    above, below = (
        _on_series(_operation(name, False), series, bound)
        for name, bound in zip(BOUNDS[inclusive], (left, right), strict=True)
    )
    column = logic.combine("and", above.column, below.column)
    return SeriesPlan(series.index, column, internals.common_name(above, below))


@lowers("Series.isin")
def series_isin(series: SeriesPlan, values: object) -> SeriesPlan:
    column = series.column
    if column.storage is Storage.CARRIED and type(values) in (list, tuple, set):
        return series.with_column(
            distinct.by_distinct_value(column, series.rows, lambda own: own.isin(values))
        )
    found = None
    if isinstance(values, pandas.Series) and is_lazy(values):
        candidates = plan_of(values)
        if candidates.rows.guess_length() >= _MANY_CANDIDATES:
            found = membership.is_among_integers(column, candidates)
    return series.with_column(found or membership.is_among(column, values))


@lowers("DataFrame.isin")
def frame_isin(frame: FramePlan, values: object) -> FramePlan:
    if type(values) not in (list, tuple, set):
        raise Decline("the values are not a plain collection")
    if any(column.storage not in (Storage.NUMPY, Storage.STRING) for column in frame.columns):
        raise Decline("a column is nullable or categorical")
    return frame.with_columns([membership.is_among(column, values) for column in frame.columns])
