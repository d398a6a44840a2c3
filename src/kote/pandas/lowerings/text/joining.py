"""`str.cat` with other Series."""

import pandas

from kote._engine import TextFunction, call, literal
from kote.pandas.elementwise.text import holds_text
from kote.pandas.face.state import plan_of
from kote.pandas.lowerings.text.accessor import text_method
from kote.pandas.lowerings.text.arguments import text_argument
from kote.pandas.lowerings.text.texts import Texts
from kote.pandas.plans import Column, Decline
from kote.pandas.plans.alignment import aligned_columns
from kote.pandas.plans.dtypes import STRING


@text_method("cat", by_category=False)
def cat(
    texts: Texts,
    others: object = None,
    sep: object = None,
    na_rep: object = None,
    join: object = "left",
) -> Column:
    """With equal indexes, which is all that this takes, pandas ignores `join`."""
    separator = "" if sep is None else text_argument(sep)
    filler = None if na_rep is None else literal(text_argument(na_rep), STRING)
    columns = [
        c for other in _operands(others) for c in aligned_columns(texts.series, plan_of(other))
    ]
    if not columns or not all(map(holds_text, columns)):
        raise Decline("the others are not all text")
    values = [texts.expr, *(column.expr for column in columns)]
    if filler is not None:
        values = [call("coalesce", value, filler) for value in values]
    if separator:
        between = literal(separator, STRING)
        values = [part for value in values for part in (between, value)][1:]
    return texts.strings(TextFunction.concatenate()(*values))


def _operands(others: object) -> list[object]:
    if isinstance(others, pandas.DataFrame):
        labels = plan_of(others).labels
        if labels.is_flat and labels.index.is_unique:
            return [others]
    listed = list(others) if isinstance(others, list | tuple) else [others]
    if not all(isinstance(other, pandas.Series) for other in listed):
        raise Decline("the others are not Series, or a frame with distinct labels")
    return listed
