"""pandas' own `to_csv`, given a piece at a time of a frame that is too large to hold."""

from typing import IO, Any

import pandas

from kote.pandas import internals
from kote.pandas.plans import FramePlan
from kote.pandas.plans.fallback import InPandas
from kote.pandas.plans.pieces import arrays_by_piece, most_rows


def write_rows(
    frame: FramePlan, file: IO[str], keywords: dict[str, Any], chunk_rows: int, block: InPandas
) -> None:
    """Without a header. The index must be flat, if it is written."""
    columns = [*frame.columns, *(frame.index.levels() if keywords["index"] else ())]
    # pandas spells each chunk on its own, so whole chunks give the text of the whole frame.
    length = max(most_rows(columns) // chunk_rows, 1) * chunk_rows
    with block:
        for arrays in arrays_by_piece(frame.rows, columns, length):
            labels = internals.flat_index(arrays.pop()) if keywords["index"] else None
            series = (pandas.Series(values, dtype=values.dtype, copy=False) for values in arrays)
            piece = pandas.DataFrame(dict(enumerate(series)), copy=False)
            if labels is not None:
                piece.index = labels
            piece.to_csv(file, **(keywords | {"header": False, "chunksize": chunk_rows}))
            block.rows += len(piece)
