"""Assignment to masked rows, `inplace`, `astype`, `round`, `clip`, `replace` and ufuncs."""

import numpy as np
from pandas import DataFrame, Series

from .elementwise import predicate
from .operands import (
    has_plain_labels,
    is_everyday,
    is_number,
    is_numpy_number,
    label,
    pick,
    scalar,
    series,
)
from .step import Step, step


def _target(draw, x):
    return "x" if x.ndim == 1 else pick(draw, "x['new']", "x")


@step(DataFrame, Series, weight=2)
def assign_to_mask(draw, x):
    mask, native = predicate(draw, x, depth=1)
    if x.ndim == 1:
        cells, values = f"x{pick(draw, '', '.loc')}[{mask}]", x
    else:
        chosen = pick(draw, label(draw, x), label(draw, x), "added")
        cells, values = f"x.loc[{mask}, {chosen!r}]", x.get(chosen)
    values = values if isinstance(values, Series) else None
    form = pick(draw, "scalar", "scalar", "column", "augmented")
    if form == "scalar":
        value, suits = scalar(draw, values)
        native = native and suits and is_everyday(values.dtype) and has_plain_labels(x)
        # A copy has memory of its own, which no array outside it can share.
        return Step(f"x = x.copy()\n{cells} = {value}", native and not x.empty)
    change = f"= {series(draw, x)[0]}" if form == "column" else pick(draw, "+= 1", "*= -0.5")
    return Step(f"x = x.copy()\n{cells} {change}", False)


@step(DataFrame, Series)
def in_place(draw, x):
    calls = ["dropna(", "reset_index(drop=True, "]
    # If pandas fails part of the way, what it has written depends on the frame's blocks.
    if x.ndim == 1 or all(map(is_numpy_number, x.dtypes)):
        calls += ["fillna(0, ", "clip(0, 5, ", "replace(1, 2.5, "]
    return Step(f"x = x.copy()\nseen.append(x.{pick(draw, *calls)}inplace=True) is x)", False)


@step(DataFrame, Series, weight=2)
def astype(draw, x):
    text, values = series(draw, x)
    dtype = pick(draw, "float64", "int64", "int8", "uint32", "float32", "bool", "str", "Int64")
    native = values is not None and is_numpy_number(values.dtype) and dtype in ("float64", "bool")
    return Step(f"{_target(draw, x)} = {text}.astype({dtype!r})", native and has_plain_labels(x))


@step(DataFrame, Series, weight=2)
def adjust(draw, x):
    text, values = series(draw, x)
    (first, suits), (second, suits_too) = scalar(draw, values), scalar(draw, values)
    call = pick(
        draw,
        f"round({pick(draw, 0, 1, 3)})",
        f"clip({first}, {second})",
        f"replace({first}, {second})",
        f"replace([{first}, {second}], [{second}, nan])",
    )
    native = suits and suits_too and values.dtype in (np.int64, np.float64) and has_plain_labels(x)
    if x.ndim == 2 and all(map(is_number, x.dtypes)) and suits and suits_too:
        return Step(f"x = x.{call}", False)
    return Step(f"{_target(draw, x)} = {text}.{call}", native)


@step(DataFrame, Series)
def ufunc(draw, x):
    text, values = series(draw, x, is_numpy_number)
    name = pick(draw, "sqrt", "log", "log1p", "sin", "floor", "sign", "isnan", "maximum", "arctan2")
    other = f", {pick(draw, '2', '0.5', text)}" if name in ("maximum", "arctan2") else ""
    native = values is not None and is_numpy_number(values.dtype) and values.dtype.itemsize >= 4
    return Step(f"{_target(draw, x)} = np.{name}({text}{other})", native and has_plain_labels(x))
