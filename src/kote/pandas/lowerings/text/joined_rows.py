"""`df.agg(separator.join, axis=1)`, and the same through `apply`."""

from kote._engine import TextFunction, call, literal
from kote.pandas.elementwise import boxes, scalars
from kote.pandas.elementwise.logic import folded
from kote.pandas.plans import FramePlan, SeriesPlan
from kote.pandas.plans.dtypes import STRING, Storage


def joined_rows(frame: FramePlan, function: object) -> SeriesPlan | None:
    """`None` unless the function is a string's `join`, and every cell is a string."""
    separator = getattr(function, "__self__", None)
    if not (type(separator) is str and function == separator.join and scalars.is_text(separator)):
        return None
    if not frame.columns or any(column.storage is not Storage.STRING for column in frame.columns):
        return None
    values = [column.expr for column in frame.columns]
    has_gap = folded("or", [call("is_missing", value) for value in values])
    if frame.rows.is_empty() or frame.rows.any(has_gap):
        return None
    parts = [part for value in values for part in (literal(separator, STRING), value)][1:]
    return SeriesPlan(frame.index, boxes.inferred_text(TextFunction.concatenate()(*parts)))
