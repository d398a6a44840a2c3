"""The lists that `split` gives. They are made only if something needs more than one piece."""

from collections.abc import Callable
from typing import Any, NamedTuple

from kote._engine import Splitting, TextFunction
from kote.pandas import internals
from kote.pandas.elementwise import boxes
from kote.pandas.lowerings.text.arguments import integer_argument
from kote.pandas.lowerings.text.texts import Texts, numpy_integers
from kote.pandas.plans import Column, Decline, Rows
from kote.pandas.plans.column import compute
from kote.pandas.plans.fallback import InPandas
from kote.pandas.plans.objects import OBJECT


class Rule(NamedTuple):
    separator: str | None
    """`None` for white space."""
    limit: int | None
    from_right: bool


class Pieces(Column):
    """An object column of lists, which `in_pandas` makes from the text when they are needed."""

    __slots__ = ("_splitting", "rule", "text")

    def __init__(
        self,
        texts: Texts,
        splitting: Splitting,
        rule: Rule,
        name: str,
        in_pandas: Callable[[Any], Any],
    ) -> None:
        super().__init__(None, OBJECT)
        text, rows = texts.series.column, texts.rows
        boxes.require_some_present(text.expr, rows)
        self.text, self._splitting, self.rule = text.expr, splitting, rule

        def make_lists() -> Column:
            (values,) = compute(rows, [text])
            with InPandas(f"StringMethods.{name}", "the engine has no lists", len(values)):
                return Column.from_values(internals.values_of(in_pandas(values)), rows)

        # The row number must be in the plan before other plans are built on it.
        _ = rows.position
        self._resolve = make_lists

    def answer(self, method: str, rows: Rows, *arguments: object) -> Column:
        """`.str.len()` or `.str[index]` on `rows`, which may be fewer than were split."""
        text = self.text
        if method == "len":
            boxes.require_some_present(text, rows)
            return numpy_integers(TextFunction.count_pieces(self._splitting)(text), text, rows)
        if method not in ("get", "__getitem__"):
            raise Decline(f"no exact rule for {method} of lists")
        piece = TextFunction.piece(self._splitting, integer_argument(arguments[0]))(text)
        boxes.require_some_present(piece, rows)
        return boxes.text_objects(piece)
