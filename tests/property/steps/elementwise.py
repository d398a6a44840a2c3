"""Comparisons, logic, arithmetic, `isin` and `between`."""

from pandas import DataFrame, Series

from .operands import (
    dtypes,
    has_plain_labels,
    is_everyday,
    is_number,
    is_numpy_number,
    pick,
    rarely,
    scalar,
    series,
)
from .step import Step, step

_COMPARISONS = ["<", ">", "==", "!=", "<=", ">="]
_ARITHMETIC = ["+", "-", "*", "/", "//", "%"]


def predicate(draw, x, depth=2):
    """The text of a boolean Series with the rows of `x`, and whether it must be native."""
    forms = ["scalar"] * 4 + ["column", "isin", "between", "isna"] + ["logic", "not"] * bool(depth)
    form = pick(draw, *forms)
    if form == "not":
        inner, native = predicate(draw, x, depth - 1)
        return f"~({inner})", native
    if form == "logic":
        left, left_native = predicate(draw, x, depth - 1)
        right, right_native = predicate(draw, x, depth - 1)
        return f"({left}) {pick(draw, '&', '|', '^')} ({right})", left_native and right_native

    text, values = series(draw, x)
    native = values is not None and is_everyday(values.dtype) and has_plain_labels(x)
    if form == "isna":
        return f"{text}.{pick(draw, 'isna', 'notna')}()", native
    if form == "column":
        other, others = series(
            draw, x, lambda dtype: values is None or dtype.kind == values.dtype.kind
        )
        native = native and others is not None and others.dtype == values.dtype
        return f"{text} {pick(draw, *_COMPARISONS)} {other}", native
    first, first_suits = scalar(draw, values)
    if form == "scalar":
        return f"{text} {pick(draw, *_COMPARISONS)} {first}", native and first_suits
    second, second_suits = scalar(draw, values)
    native = native and first_suits and second_suits
    if form == "isin":
        return f"{text}.isin([{first}, {second}])", native
    inclusive = pick(draw, "both", "neither", "left", "right")
    return f"{text}.between({first}, {second}, inclusive={inclusive!r})", native


def arithmetic(draw, x):
    """The text of a numeric Series with the rows of `x`, and whether it must be native."""
    text, values = series(draw, x, is_number)
    native = values is not None and is_numpy_number(values.dtype) and has_plain_labels(x)
    if rarely(draw):
        return pick(draw, f"-{text}", f"abs({text})", f"{text} ** 2"), native
    if pick(draw, True, False):
        other, others = series(draw, x, is_number)
        native = native and others is not None and is_numpy_number(others.dtype)
    else:
        other, suits = pick(draw, ("2", True), ("0.5", True), ("0", True), scalar(draw, values))
        native = native and suits
    left, right = pick(draw, (text, other), (other, text))
    operator = pick(draw, *_ARITHMETIC)
    # A zero divisor changes pandas' dtype in ways that kote follows only for the wide types.
    if native and operator in ("//", "%"):
        native = all(dtype.itemsize == 8 for dtype in dtypes(x) if is_numpy_number(dtype))
    return f"({left}) {operator} ({right})", native


def expression(draw, x):
    return pick(draw, arithmetic, arithmetic, predicate)(draw, x)


@step(DataFrame, Series, weight=2)
def compute(draw, x):
    text, native = expression(draw, x)
    return Step(f"x = {text}", native)


@step(DataFrame)
def whole_frame(draw, x):
    operator = pick(draw, *_COMPARISONS, *_ARITHMETIC)
    return Step(f"x = x {operator} {pick(draw, 2, 0.5, 0)}", native=False)
