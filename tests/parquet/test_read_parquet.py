"""Labels, index, dtypes and attrs are those that pandas restores."""

import datetime
import decimal
import io
import uuid

import numpy as np
import pandas
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import kote
import kote.pandas as pd
from kote.pandas.face.state import is_plain

BACKENDS = [{}, {"dtype_backend": "numpy_nullable"}, {"dtype_backend": "pyarrow"}]
TIMES = pandas.to_datetime(["2024-03-31 00:30", None, "1960-01-01 00:00", "2024-03-31 03:00"])
PANDAS_COLUMNS = {
    "int": [3, 1, 2, 3],
    "float16": np.array([1, np.nan, 3, 4], "float16"),
    "bool": [True, False, True, True],
    "object bool": np.array([True, None, False, True]),
    "object int": np.array([1, None, 3, 4]),
    "str": ["b", None, "a", ""],
    "object str": pandas.Series(["b", None, "a", ""], dtype=object),
    "string": pandas.array(["b", None, "a", ""], "string"),
    "Int8": pandas.array([1, None, 3, 4], "Int8"),
    "UInt64": pandas.array([2**64 - 1, 2, 3, 4], "UInt64"),
    "Float32": pandas.array([1.5, None, 3, 4], "Float32"),
    "boolean": pandas.array([True, None, False, True], "boolean"),
    "arrow int": pandas.array([1, None, 3, 4], "int32[pyarrow]"),
    "arrow string": pandas.array(["a", None, "c", "d"], pandas.ArrowDtype(pa.string())),
    "arrow seconds": pandas.array([1, None, 3, 4], "timestamp[s][pyarrow]"),
    "category": pandas.Categorical(["b", None, "a", "b"], ["c", "b", "a"]),
    "ordered": pandas.Categorical(["b", "a", "a", "b"], ["b", "a"], ordered=True),
    "int category": pandas.Categorical([5, 7, 5, 5]),
    "seconds": TIMES.as_unit("s"),
    "nanoseconds": TIMES.as_unit("ns"),
    "utc": TIMES.tz_localize("UTC"),
    "zoned": TIMES.tz_localize("Europe/Paris"),
    "zoned seconds": TIMES.as_unit("s").tz_localize("Asia/Tokyo"),
    "offset": TIMES.tz_localize("+05:30"),
    "duration": TIMES - TIMES[0],
    "period": TIMES.to_period("M"),
    "interval": pandas.interval_range(0, 4),
    "date": [datetime.date(2024, 2, 29), None, datetime.date.min, datetime.date.max],
    "nothing": [None] * 4,
}
ARROW_COLUMNS = {
    "int with nulls": pa.array([2**53 + 1, None, 3, 4]),
    "uint8 with nulls": pa.array([1, None, 3, 255], pa.uint8()),
    "nan and null": pa.array([np.nan, None, 1, 2]),
    "bool with nulls": pa.array([True, None, False, True]),
    "binary": pa.array([b"\xff", None, b"", b"a"]),
    "decimal": pa.array([decimal.Decimal("1.25"), None, 3, 4]),
    "time": pa.array([1, None, 3, 4], pa.time32("ms")),
    "date64": pa.array([0, None, 86_400_000, 0], pa.date64()),
    "list": pa.array([[1], None, [], [2, None]]),
    "struct": pa.array([{"a": 1, "b": "x"}, None, {"a": None}, {"a": 2}]),
    "map": pa.array([[("k", 1)], None, [], []], pa.map_(pa.string(), pa.int8())),
    "dictionary": pa.array(["b", "a", None, "c"]).dictionary_encode(),
    "json": pa.array(["{}", None, "1", "[]"], pa.json_()),
    "uuid": pa.array([uuid.UUID(int=n).bytes for n in range(4)], pa.uuid()),
}
INDEXES = {
    "stepped range": pandas.RangeIndex(20, 8, -3, name="r"),
    "named range": pandas.RangeIndex(4, name="r"),
    "integers": pandas.Index([7, 7, 1, 0]),
    "consecutive integers": pandas.Index([0, 1, 2, 3]),
    "floats": pandas.Index([1.5, np.nan, 0, 2], name="f"),
    "text": pandas.Index(["b", "a", None, "c"], name="key"),
    "named as a column": pandas.Index([4, 3, 2, 1], name="a"),
    "masked": pandas.Index([1, None, 3, 4], dtype="Int64"),
    "days": pandas.date_range("2024", periods=4, tz="Asia/Tokyo"),
    "periods": pandas.period_range("2024", periods=4, freq="M"),
    "categories": pandas.CategoricalIndex(list("abba"), name="c"),
    "multi": pandas.MultiIndex.from_arrays([list("bbaa"), [2, 1, None, 1]], names=["k", None]),
}
LABELS = {
    "named": pandas.Index(["a", "b"], name="kind"),
    "object": pandas.Index(["a", "b"], dtype=object),
    "integers": pandas.Index([5, 2]),
    "range": pandas.RangeIndex(2),
    "times": pandas.date_range("2024", periods=2),
    "odd text": pandas.Index(["a.b", ""]),
    "multi": pandas.MultiIndex.from_tuples([("a", 1), ("a", 2)], names=["x", "y"]),
}


def last_rows(frame):
    return frame[frame.a > 1]


@pytest.mark.parametrize("backend", BACKENDS, ids=str)
@pytest.mark.parametrize("name", PANDAS_COLUMNS)
def test_dtype_written_by_pandas(same_read, path, name, backend):
    pandas.DataFrame({"a": range(4), "x": PANDAS_COLUMNS[name]}).to_parquet(path, row_group_size=3)
    same_read(path, **backend)
    same_read(path, last_rows, **backend)


@pytest.mark.parametrize("backend", BACKENDS, ids=str)
@pytest.mark.parametrize("name", ARROW_COLUMNS)
def test_type_written_by_arrow(same_read, path, name, backend):
    pq.write_table(pa.table({"a": range(4), "x": ARROW_COLUMNS[name]}), path, row_group_size=3)
    same_read(path, **backend)


@pytest.mark.parametrize("backend", BACKENDS, ids=str)
@pytest.mark.parametrize("name", INDEXES)
def test_stored_index(same_read, path, name, backend):
    pandas.DataFrame({"a": range(4), "b": list("wxyz")}, INDEXES[name]).to_parquet(path)
    same_read(path, **backend)
    same_read(path, last_rows, **backend)
    same_read(path, columns=["b"], **backend)


@pytest.mark.parametrize("name", LABELS)
def test_stored_labels(same_read, path, name):
    pandas.DataFrame([[1, 2.5], [3, 4.5]], columns=LABELS[name]).to_parquet(path)
    same_read(path)


def test_string_views(same_read, path):
    pq.write_table(pa.table({"x": pa.array(["a", None, "b" * 20, ""], pa.string_view())}), path)
    same_read(path)


def test_attrs(same_read, path):
    frame = pandas.DataFrame({"a": [1, 2]})
    frame.attrs = {"units": ["m", 1]}
    frame.to_parquet(path)
    same_read(path)
    assert pd.read_parquet(path).attrs == {"units": ["m", 1]}


@pytest.mark.parametrize("columns", [["b", "a"], ["key", "a"], ["key"], []], ids=str)
def test_chosen_columns(same_read, path, columns):
    pandas.DataFrame({"a": range(4), "b": list("wxyz")}, INDEXES["text"]).to_parquet(path)
    same_read(path, columns=columns)


def test_no_rows(same_read, path):
    pandas.DataFrame(PANDAS_COLUMNS)[:0].to_parquet(path)
    same_read(path)


def test_stored_range_of_another_length_is_ignored(same_read, path):
    frame = pandas.DataFrame({"a": range(4)}, INDEXES["stepped range"])
    pq.write_table(pa.Table.from_pandas(frame)[:3], path)
    same_read(path)


def test_list_and_folder(same_read, tmp_path):
    parts = {"b": [1, 2], "a/nested": [3, None], "c": [5]}
    (tmp_path / "a").mkdir()
    for name, values in parts.items():
        words = pa.array([name] * len(values)).dictionary_encode()
        pq.write_table(pa.table({"n": values, "word": words}), tmp_path / name)
    (tmp_path / "_SUCCESS").touch()
    same_read(tmp_path)
    same_read([tmp_path / "c", str(tmp_path / "b"), tmp_path / "c"])


def test_home_folder(same_read, path, monkeypatch):
    pandas.DataFrame({"a": [1]}).to_parquet(path)
    monkeypatch.setenv("HOME", str(path.parent))
    same_read(f"~/{path.name}")


def test_schema_and_length_run_nothing(path):
    pq.write_table(pa.table({"a": [1, None], "b": ["x", "y"], "c": [[1], [2]]}), path)
    with kote.profile() as profile:
        frame = pd.read_parquet(path)
        assert frame.shape == (2, 3)
        assert [str(dtype) for dtype in frame.dtypes] == ["float64", "str", "object"]
    assert (profile.plans, profile.bytes_read, profile.fallbacks) == (0, 0, [])


def test_arrow_reads_only_the_column_that_is_needed(path):
    large = [np.random.default_rng(n).bytes(1000) for n in range(1000)]
    pq.write_table(pa.table({"large": large, "small": [[1]] * 1000}), path)
    frame = pd.read_parquet(path)
    with kote.profile() as profile:
        assert len(frame.small.tolist()) == 1000
    assert 0 < profile.bytes_read < path.stat().st_size / 5


@pytest.mark.parametrize("index", [False, None, True])
@pytest.mark.parametrize(
    ("keywords", "native"),
    [
        ({}, True),
        ({"columns": ["month", "v", "k"]}, True),
        ({"columns": ["v"]}, True),
        ({"filters": [("month", "==", 10)]}, True),
        ({"filters": [[("k", "in", ["a b"])], [("month", ">", 5), ("k", "!=", "x")]]}, True),
        ({"dtype_backend": "numpy_nullable"}, None),
        ({"dtype_backend": "pyarrow"}, None),
        ({"columns": ["k"]}, None),
        ({"columns": ["v", "k", "k"]}, None),
        ({"filters": [("month", "==", "text")]}, None),
        ({"filters": [("month", "==", 99)]}, False),
        ({"filters": [("v", ">", 2)]}, False),
    ],
)
def test_partitioned_folder(check, tmp_path, index, keywords, native):
    frame = pandas.DataFrame(
        {"k": ["x", "a b", "x", "y"], "v": [1, 2, 3, 4], "month": [9, 10, 10, 2]}
    )
    frame["kind"] = pandas.Categorical(["p", "q", "p", None])
    frame.to_parquet(tmp_path, partition_cols=["month", "k"], index=index)

    def read(like):
        return (pandas if is_plain(like) else pd).read_parquet(tmp_path, **keywords)

    check(read, frame, native=native)


def test_other_sources_and_arguments_go_to_pandas(same_read, path):
    pq.write_table(pa.table({"a": [1], "s": [{"x": 1}], "t": ["text"]}), path)
    same_read(io.BytesIO(path.read_bytes()), declines=True)
    same_read(path, read_dictionary=["t"], declines=True)
    same_read(path, columns=["s.x"], declines=True)
    with pandas.option_context("mode.string_storage", "python"):
        same_read(path, declines=True)


def test_small_files_go_straight_to_pandas(same_read, path):
    pq.write_table(pa.table({"a": [1, 2, 3]}), path)
    with kote.options.override(min_rows=4):
        assert same_read(path).plans == 0
    with kote.options.override(min_rows=3):
        assert same_read(path).plans == 1


def test_nan_in_a_nullable_float_follows_pandas_option(same_read, path):
    pq.write_table(pa.table({"x": ARROW_COLUMNS["nan and null"]}), path)
    with pandas.option_context("future.distinguish_nan_and_na", True):
        same_read(path, dtype_backend="numpy_nullable")


def test_categories_of_a_long_column(same_read, path):
    words = pa.array(np.random.default_rng(0).integers(0, 40_000, 140_000)).cast(pa.string())
    table = pa.table({"word": words.dictionary_encode()})
    pq.write_table(table, path, row_group_size=135_000, dictionary_pagesize_limit=1000)
    same_read(path)
