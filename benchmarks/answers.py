"""Whether an engine's answer is the expected one."""

import filecmp
import re
from pathlib import Path
from typing import Any

import pandas
import pyarrow.csv
import pyarrow.parquet
from pandas.testing import assert_frame_equal, assert_index_equal, assert_series_equal

# Parallel sums add floats in another order. Everything else must be equal.
_FLOAT_TOLERANCE = 1e-9


def difference(
    answer: Any, expected: Any, *, is_drop_in: bool, is_ordered: bool = True
) -> str | None:
    """What is wrong with `answer`, if anything.

    With `is_drop_in`, as for kote against pandas, types, dtypes and labels must match too.
    Otherwise values must, and their order if `is_ordered`. Files are compared as they read back,
    but a drop-in's CSV byte for byte.
    """
    if isinstance(answer, Path):
        if not answer.exists():
            return "wrong answer: no file"
        if is_drop_in and answer.suffix == ".csv":
            return (
                None
                if filecmp.cmp(answer, expected, shallow=False)
                else "wrong answer: other bytes"
            )
        answer, expected = _read(answer), _read(expected).to_pandas()
        answer = answer.to_pandas() if is_drop_in else answer
    try:
        if is_drop_in:
            assert type(answer) is type(expected), f"{type(answer)} is not {type(expected)}"
            _assert_same(_as_frame(answer), _as_frame(expected))
        else:
            rows = as_rows(answer), as_rows(expected)
            _assert_same_values(*(rows if is_ordered else map(_sorted, rows)))
    # The other two mean values that cannot even be converted to the expected type.
    except (AssertionError, TypeError, ValueError) as error:
        return f"wrong answer: {_shortened(str(error))}"
    return None


def in_column_order(answer: Any, expected: Any) -> Any:
    """For a peer that gives the expected columns in another order, as chDB's joins do."""
    if not isinstance(answer, pyarrow.Table):
        return answer
    names = list(map(str, as_rows(expected).columns))
    return answer.select(names) if sorted(answer.column_names) == sorted(set(names)) else answer


def _shortened(message: str) -> str:
    """On one line, with only the first three of each list of values."""
    return re.sub(r"(\[(?:[^,\[\]]*,){3})[^\]]*", r"\1 ...", " ".join(message.split()))


def _read(path: Path) -> Any:
    if path.suffix == ".parquet":
        return pyarrow.parquet.read_table(path)
    empty_is_missing = pyarrow.csv.ConvertOptions(strings_can_be_null=True)
    return pyarrow.csv.read_csv(path, convert_options=empty_is_missing)


def _as_frame(answer: Any) -> pandas.DataFrame:
    is_scalar = not isinstance(answer, pandas.DataFrame | pandas.Series)
    return pandas.DataFrame([answer] if is_scalar else answer)


def as_rows(answer: Any) -> pandas.DataFrame:
    """Any engine's answer as plain columns, of which named index levels are the first."""
    frame = answer.to_pandas() if hasattr(answer, "to_pandas") else _as_frame(answer)
    return frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True)


def _sorted(rows: pandas.DataFrame) -> pandas.DataFrame:
    """By the first two columns, which tell the rows of an unordered answer apart."""
    return rows.sort_values(list(rows.columns[:2]), ignore_index=True)


def _assert_same(answer: pandas.DataFrame, expected: pandas.DataFrame) -> None:
    assert_index_equal(answer.index, expected.index)
    assert_frame_equal(answer, expected, rtol=_FLOAT_TOLERANCE, atol=0)
    _assert_same_values(answer, expected)


def _assert_same_values(answer: pandas.DataFrame, expected: pandas.DataFrame) -> None:
    assert answer.shape == expected.shape, f"shape {answer.shape} is not {expected.shape}"
    for (_, ours), (name, theirs) in zip(answer.items(), expected.items(), strict=True):
        if ours.dtype.kind == "M" and theirs.dtype != ours.dtype:
            # Engines differ in the unit, and in whether they give times for dates or CSV's text.
            theirs = theirs.astype(ours.dtype) if theirs.dtype.kind == "O" else theirs
            ours, theirs = ours.dt.as_unit("ns"), theirs.dt.as_unit("ns")
        if ours.dtype.kind == "f" and pandas.api.types.infer_dtype(theirs) == "decimal":
            theirs = theirs.astype(ours.dtype)
        if theirs.dtype.kind == "f":
            ours, precision = ours.astype(theirs.dtype), {"rtol": _FLOAT_TOLERANCE, "atol": 0}
        else:
            precision = {"check_exact": True}
        assert_series_equal(
            ours, theirs, check_dtype=False, check_names=False, obj=f"column {name}", **precision
        )
