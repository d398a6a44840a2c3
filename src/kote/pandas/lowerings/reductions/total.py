"""The aggregate of one whole column, in the type that pandas would give it.

The engine finds the value. Its type, or the kind of missing value that stands in for it, depends
on the dtype, the options, pandas' version and whether bottleneck is installed. So pandas is asked
the same of a sample, of at most three values, that has the column's dtype and its kind of gaps.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas
import pyarrow as pa

from kote.pandas import internals
from kote.pandas.internals import Values
from kote.pandas.plans import Decline
from kote.pandas.plans.dtypes import Dtype

_OPTIONS_OF_TYPES = ("compute.use_bottleneck", "future.python_scalars")


class Question(NamedTuple):
    """`function(**options)` of `copies` values, and of a missing one if there is a `gap`."""

    function: str
    dtype: Dtype
    copies: int
    gap: bool
    options: tuple[tuple[str, object], ...] = ()

    def sample(self, value: Values) -> Any:
        positions = np.array([*range(self.copies)] + [-1] * self.gap, np.intp)
        return pandas.Series(internals.take_values(value, positions, fill=self.gap), copy=False)

    def ask(self, obj: Any) -> Any:
        return getattr(obj, self.function)(**dict(self.options))


@dataclass(frozen=True, slots=True)
class Number:
    """A count, sum, mean or spread. The answer to `question` on zeros has its type."""

    question: Question
    number: int | float

    def scalar(self) -> Any:
        model = _model(self.question, 1, *map(pandas.get_option, _OPTIONS_OF_TYPES))
        if pandas.isna(model):
            return model
        if self.number != self.number and isinstance(self.question.dtype, internals.MaskedDtype):
            return pandas.NA
        with np.errstate(over="ignore"):
            return type(model)(self.number)

    def array(self) -> Values:
        model = _model(self.question, 2, *map(pandas.get_option, _OPTIONS_OF_TYPES))
        return model if pandas.isna(model[0]) else array_of([self.number], model.dtype)


@dataclass(frozen=True, slots=True)
class Value:
    """A result in the column's own dtype, as an array of one. `question` on it is the answer."""

    question: Question
    value: Values

    def scalar(self) -> Any:
        return self.question.ask(self.question.sample(self.value))

    def array(self) -> Values:
        question = self.question
        if question.copies and question.options == (("skipna", True),):
            return self.value
        return internals.values_of(question.ask(question.sample(self.value).to_frame()))


@dataclass(frozen=True, slots=True)
class Between:
    """A median or a quantile. `question` on the values on either side of it is the answer."""

    question: Question
    values: Values

    def scalar(self) -> Any:
        return self.question.ask(self.question.sample(self.values))

    def array(self) -> Values:
        question = self.question
        return internals.values_of(question.ask(question.sample(self.values).to_frame()))


Total = Number | Value | Between


def float_scalar(number: float) -> Any:
    """In the type that a statistic of float64 has."""
    return Number(Question("mean", np.dtype(np.float64), 1, False), number).scalar()


def row_of(totals: Sequence[Total], labels: Any) -> Any:
    """What a frame gives: a plain Series in the dtype that its columns' results have in common."""
    if (numbers := _of_one_dtype(totals)) is not None:
        return pandas.Series(numbers, index=labels, copy=False)
    arrays = [total.array() for total in totals]
    first = arrays[0].dtype
    if isinstance(first, np.dtype) and all(
        type(a) is np.ndarray and a.dtype == first for a in arrays
    ):
        return pandas.Series(np.concatenate(arrays), index=labels, copy=False)
    row = pandas.DataFrame(dict(enumerate(arrays))).iloc[0]
    row.index, row.name = labels, None
    questions = [total.question for total in totals]
    if any(
        q.function in ("any", "all") and isinstance(q.dtype, pandas.ArrowDtype) for q in questions
    ):
        # Arrow's booleans have no dtype in common with nullable ones, and end up as NumPy's.
        if row.hasnans:
            raise Decline("a missing truth value does not fit the result")
        return row.astype(bool)
    return row


def _of_one_dtype(totals: Sequence[Total]) -> Values | None:
    """Numbers of one NumPy dtype, however many, need one look at each distinct question."""
    numbers = [total for total in totals if type(total) is Number]
    if len(numbers) < len(totals):
        return None
    options = tuple(map(pandas.get_option, _OPTIONS_OF_TYPES))
    models = [_model(question, 2, *options) for question in {it.question for it in numbers}]
    if any(type(it) is not np.ndarray or pandas.isna(it[0]) for it in models):
        return None
    dtypes = {model.dtype for model in models}
    return array_of([it.number for it in numbers], *dtypes) if len(dtypes) == 1 else None


@functools.lru_cache(maxsize=1024)
def _model(question: Question, ndim: int, *options: object) -> Any:
    """The answer on zeros, from a Series or a frame. `options` only tell cached answers apart."""
    sample = question.sample(array_of([0], question.dtype))
    if ndim == 1:
        return question.ask(sample)
    return internals.values_of(question.ask(sample.to_frame()))


def array_of(numbers: Sequence[int | float], dtype: Dtype) -> Values:
    with np.errstate(over="ignore"):
        values = np.array(numbers, getattr(dtype, "numpy_dtype", dtype))
    if isinstance(dtype, pandas.ArrowDtype):
        return pandas.arrays.ArrowExtensionArray(pa.array(values, from_pandas=False))
    return values if isinstance(dtype, np.dtype) else pandas.array(values, dtype)
