"""`split` and `rsplit`, at a literal or at white space."""

from typing import Any

import pandas

from kote._engine import Splitting, TextFunction
from kote.pandas.lowerings.text.accessor import text_method
from kote.pandas.lowerings.text.arguments import (
    boolean_argument,
    integer_argument,
    literal_in,
    text_argument,
)
from kote.pandas.lowerings.text.pieces import Pieces, Rule
from kote.pandas.lowerings.text.texts import Texts
from kote.pandas.lowerings.text.transforming import WHITESPACE
from kote.pandas.plans import Column, Decline, FramePlan, Labels
from kote.pandas.plans.rows import run_plan

# Each column splits the text anew, so the work grows with the square of their number.
_MAX_COLUMNS = 64


@text_method("split", by_category=False)
def split(
    texts: Texts,
    pat: object = None,
    *,
    n: object = -1,
    expand: object = False,
    regex: object = None,
) -> Column | FramePlan:
    if pat is not None:
        separator = text_argument(pat)
        is_regex = len(separator) != 1 if regex is None else boolean_argument(regex)
        if is_regex and (pat := literal_in(separator)) is None:
            raise Decline("the separator is a regular expression")
    return _split("split", texts, pat, n, expand)


@text_method("rsplit", by_category=False)
def rsplit(
    texts: Texts, pat: object = None, *, n: object = -1, expand: object = False
) -> Column | FramePlan:
    return _split("rsplit", texts, pat, n, expand)


def _split(name: str, texts: Texts, pat: object, n: object, expand: object) -> Column | FramePlan:
    separator = WHITESPACE if pat is None else text_argument(pat)
    limit = -1 if n is None else integer_argument(n)
    if texts.is_arrow or not separator or limit < -1:
        raise Decline("the text has an Arrow dtype, the separator is empty or n is below -1")
    splitting = Splitting(
        separator,
        by_runs=pat is None,
        max_splits=limit if limit > 0 else None,
        from_right=name == "rsplit",
    )
    if boolean_argument(expand):
        return _expanded(texts, splitting)
    if texts.is_nullable:
        raise Decline("pandas mixes NA and NaN in the pieces of nullable text")

    def in_pandas(values: Any) -> Any:
        methods = pandas.Series(values, dtype=values.dtype, copy=False).str
        return methods.split(pat, n=n, regex=False) if name == "split" else methods.rsplit(pat, n=n)

    rule = Rule(None if pat is None else separator, limit if limit > 0 else None, name == "rsplit")
    return Pieces(texts, splitting, rule, name, in_pandas)


def _expanded(texts: Texts, splitting: Splitting) -> FramePlan:
    """The labels depend on the text, so it is read once at the call."""
    counts = TextFunction.count_pieces(splitting)(texts.expr)
    widest = texts.rows.plan.aggregate([], [("max", [counts], 0)])
    values, mask = run_plan(widest, widest.columns).take_numpy(0)
    width = int(values[0]) if mask is None else 0
    if not 0 < width <= _MAX_COLUMNS:
        raise Decline("no row has a piece, or one has very many")
    columns = [texts.strings(TextFunction.piece(splitting, n)(texts.expr)) for n in range(width)]
    return FramePlan(texts.series.index, columns, Labels.of(pandas.RangeIndex(width)))
