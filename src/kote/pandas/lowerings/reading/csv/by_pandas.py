"""pandas' own conversion of one column's text, which spares it the rest of the file.

This serves the rules that the engine lacks: mixed types, huge integers, and rare dtypes.
"""

import io
import itertools
from typing import Any

import pandas
import pyarrow as pa
import pyarrow.compute as pc

from kote.pandas import internals
from kote.pandas.internals import Values
from kote.pandas.lowerings.reading.csv.arguments import Arguments
from kote.pandas.lowerings.reading.csv.fields import Field
from kote.pandas.plans import Decline

_CONVERSION_KEYWORDS = ("decimal", "thousands", "true_values", "false_values", "na_filter")


def convert(texts: Any, field: Field, dtype: Any, arguments: Arguments) -> Values:
    """What pandas makes of an Arrow array of fields, taken together."""
    texts = (
        pa.chunked_array(texts).combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts
    )
    before, after, nothing = (pa.scalar(text, texts.type) for text in ('"', '"\n', ""))
    escaped = pc.replace_substring(texts, '"', '""')
    lines = pc.binary_join_element_wise(before, escaped, after, nothing)
    size = pc.sum(pc.binary_length(lines)).as_py()
    keywords = {k: v for k, v in arguments.keywords.items() if k in _CONVERSION_KEYWORDS}
    if not internals.SINCE_3_1:
        keywords["float_precision"] = "round_trip"
    try:
        frame = pandas.read_csv(
            io.BytesIO(lines.buffers()[2][:size]),
            header=None,
            dtype=dtype,
            low_memory=False,
            **_missing_keywords(field, arguments),
            **keywords,
        )
    except (ValueError, TypeError, OverflowError, NotImplementedError) as error:
        # Its message would name the wrong column.
        raise Decline(str(error)) from None
    return internals.values_of(frame[0])


def convert_by_window(
    texts: Any, field: Field, arguments: Arguments, window: int | None
) -> tuple[Values, float | None]:
    """The column, and None unless it has mixed types.

    Then it is the share of the rows in the longest run of numbers, twice that at either end.
    """
    dtype = "str" if field.is_date else field.dtype
    step = window or len(texts)
    if isinstance(dtype, pandas.CategoricalDtype) and step < len(texts):
        raise Decline("pandas unites the categories of each window")
    parts = [
        convert(texts[start : start + step], field, dtype, arguments)
        for start in range(0, len(texts), step)
    ]
    if len({part.dtype for part in parts}) == 1:
        return internals.joined_in_common_dtype(parts), None
    if not internals.SINCE_3_1:
        parts = [part.astype(object) if part.dtype == "str" else part for part in parts]
    joined = internals.joined_in_common_dtype(parts)
    is_mixed = joined.dtype == object and len({part.dtype for part in parts}) > 1
    # A Series makes text of objects that are all text.
    values = internals.values_of(pandas.Series(joined, copy=False))
    return values, _longest_run_of_numbers(parts) / len(texts) if is_mixed else None


def _longest_run_of_numbers(parts: list[Values]) -> int:
    runs = [
        sum(map(len, run)) if is_number else 0
        for is_number, run in itertools.groupby(parts, lambda part: part.dtype.kind in "iuf")
    ]
    return max(*runs, 2 * runs[0], 2 * runs[-1])


def _missing_keywords(field: Field, arguments: Arguments) -> dict[str, Any]:
    """`na_values` that give this field's own markers, since pandas adds spellings to any."""
    given = arguments.get("na_values")
    if isinstance(given, dict):
        key = field.name if field.name is not None and field.name in given else field.position
        given = {0: given[key]} if key in given else None
    return {"na_values": given, "keep_default_na": arguments.get("keep_default_na", True)}
