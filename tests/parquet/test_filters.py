"""`filters=` follows Arrow's rules for nulls and NaN, not pandas'."""

import datetime

import pandas
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

NAN = float("nan")
EPOCH = datetime.datetime(1970, 1, 1)
SECOND = datetime.timedelta(seconds=1)
TABLE = pa.table(
    {
        "row": range(7),
        "small": pa.array([1, 1, None, -128, 2, 127, 3], pa.int8()),
        "real": [1.0, 1.0, NAN, None, -0.0, 2.5, 0.0],
        "single": pa.array([0.1, 0.5, NAN, None, 1, 2, 3], pa.float32()),
        "text": ["a", "a", None, "", "é", "b", "z"],
        "flag": [True, None, False, True, True, False, False],
        "time": pa.array([0, 1000, None, 1001, 2000, -1, 5], pa.timestamp("ms")),
        "zoned": pa.array([0, 10**9, None, 1, 2, 3, 4], pa.timestamp("ns", "Asia/Tokyo")),
        "day": pa.array([0, 1, None, 2, 3, 4, 5], pa.date32()),
        "items": [[1], [None], None, [], [2], [3], [4]],
    }
)
OPERANDS = {
    "small": [1, 127, 1000, -1000],
    "text": ["a", "", "zz"],
    "flag": [True, False],
    "time": [EPOCH + SECOND, pandas.Timestamp("1970-01-01")],
    "zoned": [pandas.Timestamp("1970-01-01 09:00:01", tz="Asia/Tokyo")],
    "day": [datetime.date(1970, 1, 3)],
    "real": [1.0, 0, NAN],
    "single": [0.1, 0.5, 2],
}


@pytest.fixture(autouse=True)
def table(path):
    pq.write_table(TABLE, path, row_group_size=3)


@pytest.mark.parametrize("column", OPERANDS)
@pytest.mark.parametrize("operator", ["=", "==", "!=", "<", "<=", ">", ">="])
def test_comparison(same_read, path, column, operator):
    # Whether Arrow keeps a NaN here depends on its row group's statistics.
    declines = operator == "!=" and column in ("real", "single")
    for operand in OPERANDS[column]:
        same_read(path, filters=[(column, operator, operand)], declines=declines)


@pytest.mark.parametrize("operator", ["in", "not in"])
@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("small", [1, 3]),
        ("small", {2, 1000}),
        ("small", [1, None]),
        ("text", ("a", "é")),
        ("text", ["", None]),
        ("flag", [True]),
        ("time", [EPOCH, EPOCH + SECOND]),
        ("day", [datetime.date(1970, 1, 3)]),
    ],
    ids=str,
)
def test_membership(same_read, path, column, operator, values):
    same_read(path, filters=[(column, operator, values)])


@pytest.mark.parametrize(
    "backend", [{}, {"dtype_backend": "numpy_nullable"}, {"dtype_backend": "pyarrow"}], ids=str
)
def test_alternatives_on_columns_that_are_not_chosen(same_read, path, backend):
    filters = [[("small", ">", 1), ("text", "!=", "b")], [("real", "==", 1.0)]]
    same_read(path, filters=filters, columns=["flag", "row", "small"], **backend)


def test_dtypes_follow_the_rows_that_pass(same_read, path):
    same_read(path, filters=[("row", ">", 3)])
    same_read(path, filters=[("row", "<", 3)])
    same_read(path, lambda frame: frame[frame.small > 2], filters=[("row", ">", 3)])


@pytest.mark.parametrize("least", [0, 2])
@pytest.mark.parametrize(
    "index",
    [
        pandas.RangeIndex(4),
        pandas.RangeIndex(10, 18, 2, name="r"),
        pandas.Index([9, 8, 7, 7], name="i"),
        pandas.MultiIndex.from_arrays([list("abcd"), [1, 1, 2, 2]]),
    ],
    ids=lambda index: type(index).__name__,
)
def test_index(same_read, path, index, least):
    pandas.DataFrame({"a": range(4)}, index).to_parquet(path)
    same_read(path, filters=[("a", ">=", least)])


@pytest.mark.parametrize(
    "filters",
    [
        pc.field("row") > 2,
        [("row", "<", 2.5)],
        [("real", "in", [0.0])],
        [("text", "==", None)],
        [("text", "in", "ab")],
        [("time", ">", EPOCH + SECOND / 10**6)],
    ],
    ids=str,
)
def test_other_filters_go_to_pandas(same_read, path, filters):
    same_read(path, filters=filters, declines=True)


def test_categories_depend_on_arrows_pruning(same_read, path):
    words = pa.chunked_array([pa.array([word]).dictionary_encode() for word in "xy"])
    pq.write_table(pa.table({"a": [1, 2], "word": words}), path, row_group_size=1)
    same_read(path, filters=[("a", ">", 1)], declines=True)
