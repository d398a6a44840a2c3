"""The lists that `split` gives. They are made only if something needs more than one piece."""

from collections.abc import Callable
from typing import Any

import numpy as np

from kote._engine import Expr, Splitting, TextFunction, call
from kote.pandas import internals
from kote.pandas.face.fallback import InPandas
from kote.pandas.lowerings.text.arguments import integer_argument
from kote.pandas.lowerings.text.texts import Texts, numpy_integers
from kote.pandas.plans import Column, Decline, Rows
from kote.pandas.plans.column import compute

_OBJECT = np.dtype(object)


class Pieces(Column):
    """An object column of lists, which `in_pandas` makes from the text when they are needed."""

    __slots__ = ("_splitting", "_text")

    def __init__(
        self, texts: Texts, splitting: Splitting, name: str, in_pandas: Callable[[Any], Any]
    ) -> None:
        super().__init__(None, _OBJECT)
        text, rows = texts.series.column, texts.rows
        _check_some_present(rows, text.expr)
        self._text, self._splitting = text, splitting

        def make_lists() -> Column:
            (values,) = compute(rows, [text])
            with InPandas(f"StringMethods.{name}", "the engine has no lists", len(values)):
                return Column.from_values(internals.values_of(in_pandas(values)), rows)

        # The row number must be in the plan before other plans are built on it.
        _ = rows.position
        self._resolve = make_lists

    def answer(self, method: str, rows: Rows, *arguments: object) -> Column:
        """`.str.len()` or `.str[index]` on `rows`, which may be fewer than were split."""
        text = self._text.expr
        if method == "len":
            _check_some_present(rows, text)
            return numpy_integers(TextFunction.count_pieces(self._splitting)(text), text, rows)
        if method not in ("get", "__getitem__"):
            raise Decline(f"no exact rule for {method} of lists")
        piece = TextFunction.piece(self._splitting, integer_argument(arguments[0]))(text)
        _check_some_present(rows, piece)
        strings = self._text.with_expr(piece)

        def make_objects() -> Column:
            (values,) = compute(rows, [strings])
            return Column.from_values(values.to_numpy(dtype=object), rows)

        _ = rows.position
        return Column.deferred(make_objects, _OBJECT)


def _check_some_present(rows: Rows, values: Expr) -> None:
    if not rows.any(call("not", call("is_missing", values))):
        raise Decline("pandas infers another dtype when all the values are missing")
