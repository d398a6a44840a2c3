"""NumPy's promotion of two numeric operands, which masked dtypes follow too."""

import functools
from typing import Any

import numpy as np
import pandas

from kote._engine import Expr, Type, cast
from kote.pandas.elementwise.scalars import is_number, number_dtype, number_literal
from kote.pandas.plans import Column, Decline
from kote.pandas.plans.dtypes import Dtype, Storage

Operand = Any
"""A `Column`, or a scalar."""


def describe(*operands: Operand) -> str:
    names = (str(o.dtype) if isinstance(o, Column) else type(o).__name__ for o in operands)
    return " and ".join(names)


def common_dtype(left: Operand, right: Operand) -> np.dtype[Any]:
    """Python's scalars are weak: they take the width of a column of their kind."""
    return _promoted(_promotion_key(left), _promotion_key(right))


def _promotion_key(operand: Operand) -> object:
    if isinstance(operand, Column):
        if (dtype := number_dtype(operand)) is not None:
            return dtype.char
    elif is_number(operand):
        return operand.dtype.char if isinstance(operand, np.generic) else type(operand)
    raise Decline(f"no exact rule for an operand of {describe(operand)}")


@functools.cache
def _promoted(*keys: Any) -> np.dtype[Any]:
    return np.result_type(*(key() if isinstance(key, type) else key for key in keys))


def result_storage(left: Operand, right: Operand) -> Storage:
    """The family of the result: a masked or Arrow operand wins over a NumPy one."""
    storages = {o.storage for o in (left, right) if isinstance(o, Column)} - {Storage.NUMPY}
    if len(storages) > 1:
        raise Decline(f"no exact rule for {describe(left, right)}")
    return storages.pop() if storages else Storage.NUMPY


def nan_is_missing() -> bool:
    """Whether pandas turns a NaN in a nullable column into NA, as it does by default."""
    return not pandas.get_option("future.distinguish_nan_and_na")


@functools.cache
def dtype_in(storage: Storage, dtype: np.dtype[Any]) -> Dtype:
    """The dtype of this family that holds NumPy's `dtype`."""
    if storage is Storage.ARROW:
        return pandas.api.types.pandas_dtype(f"{dtype.name}[pyarrow]")
    if storage is Storage.MASKED:
        name = "boolean" if dtype.kind == "b" else dtype.name.capitalize().replace("Ui", "UI")
        return pandas.api.types.pandas_dtype(name)
    return dtype


def converted(operand: Operand, dtype: np.dtype[Any], type_: Type) -> Expr:
    if not isinstance(operand, Column):
        return number_literal(operand, dtype, type_)
    return cast(operand.expr, type_)
