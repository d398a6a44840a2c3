"""Aggregates of a whole Series or frame."""

import numpy as np
import pandas
import pyarrow as pa
import pytest

import kote

FUNCTIONS = ["sum", "mean", "min", "max", "count", "std", "var"]
NUMBERS = [
    *["int8", "uint32", "int64", "bool", "float32", "float64"],
    *["Int8", "UInt64", "Float32", "Float64", "boolean", "int16[pyarrow]", "double[pyarrow]"],
]
SHAPES = {"full": [1, 0, 1, 1], "gaps": [1, None, 0], "one": [1], "none": [None] * 2, "empty": []}


def numbers(values, dtype):
    dtype = pandas.api.types.pandas_dtype(dtype)
    if isinstance(dtype, np.dtype) and dtype.kind != "f":
        values = [value for value in values if value is not None]
    return pandas.Series(values, dtype=dtype)


def calls(function):
    yield {}
    if function != "count":
        yield {"skipna": False}
    if function == "sum":
        yield from ({"min_count": 1}, {"min_count": 3})
    if function in ("std", "var"):
        yield {"ddof": 0}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("dtype", NUMBERS)
def test_numbers_have_pandas_types_and_missing_values(check, dtype, shape):
    def reduce(obj):
        return [getattr(obj, f)(**options) for f in FUNCTIONS for options in calls(f)]

    series = numbers(SHAPES[shape], dtype)
    check(reduce, series, rtol=1e-6)
    check(reduce, series.to_frame("x"), rtol=1e-6)


@pytest.mark.parametrize("rows", [slice(None), slice(1, 2), slice(2, None), slice(0)])
@pytest.mark.parametrize(
    "values",
    [
        pandas.Series(["b", None, "B", "é"]),
        pandas.Series(["b", None, "B", "é"], dtype="string"),
        pandas.Series(["b", None, "B", "é"], dtype=pandas.ArrowDtype(pa.string())),
        pandas.Series(pandas.Categorical(["b", None, "a", "c"], ["c", "z", "b", "a"], True)),
        pandas.Series(np.array([5, None, -3, 9], "M8[ms]")).dt.tz_localize("UTC"),
        pandas.Series(np.array([5, None, -3, 9], "m8[s]")),
        pandas.Series(np.array([5, None, -3, 9], "M8[s]")).astype("timestamp[s][pyarrow]"),
    ],
    ids=lambda values: str(values.dtype),
)
def test_ordered_values(check, values, rows):
    def reduce(obj):
        return obj.min(), obj.max(), obj.max(skipna=False), obj.count()

    check(reduce, values[rows])
    check(reduce, values[rows].to_frame("x"))


def test_integer_sums_widen_wrap_and_stay_exact(check):
    df = pandas.DataFrame({"small": np.int8([127] * 3), "large": [2**62 + 1, 2**62, 2**62]})
    check(lambda df: (df.small.sum(), df.large.sum(), df.large.head(1).sum(), df.sum()), df)


def test_scalar_types_follow_pandas_options(check):
    for python_scalars in (False, True):
        with pandas.option_context("future.python_scalars", python_scalars):
            check(lambda s: (s.sum(), s.mean(), s.max(), s.count()), pandas.Series([1, 2]))


def test_numpy_functions_of_a_series(check):
    functions = np.sum, np.mean, np.min, np.max, np.std, np.var
    check(lambda s: [f(s) for f in functions], pandas.Series([1, None, 4.0]), rtol=1e-12)


def test_infinities(check):
    values = [np.inf, 1.0, -np.inf]
    for dtype in ("float64", "double[pyarrow]"):
        with np.errstate(invalid="ignore"):
            check(lambda s: (s.sum(), s[s > 0].mean(), s.min()), pandas.Series(values, dtype=dtype))


def test_variance_is_accurate_beside_a_large_mean(check):
    check(lambda s: (s.var(), s.std(ddof=2)), 1e9 + pandas.Series([1.0, 2, 3, 6]), rtol=1e-12)


def test_timedeltas_add_exactly_or_in_pandas(check):
    small = pandas.Series(np.array([7, None, -20, 3], "m8[s]"))
    check(lambda s: (s.sum(), s.mean(), s.sum(min_count=4), s.head(0).sum()), small)
    check(lambda s: s.sum(), pandas.Series(np.array([2**62] * 3, "m8[ns]")))
    check(lambda s: s.mean(), pandas.Series(np.array([2**61 + 1, 4], "m8[ns]")), native=False)


@pytest.fixture
def mixed():
    return pandas.DataFrame(
        {
            "i": [3, 1, 2],
            "f": np.float32([0.5, np.nan, 2]),
            "m": pandas.array([None, 4, 8], "Int16"),
            "b": [True, False, True],
            "s": ["x", None, "a"],
        }
    )


def test_a_frame_finds_a_common_dtype_from_one_run(check, mixed):
    assert check(lambda df: df.min(), mixed).plans == 1
    assert check(lambda df: df.sum(numeric_only=True), mixed).plans == 1
    check(lambda df: (df[["i", "f"]].max(), df[["i", "b"]].sum(), df.count(), df.size), mixed)


@pytest.mark.parametrize(
    "agg",
    [
        lambda df: df.i.agg("sum", min_count=5),
        lambda df: df.f.agg(["sum", "count", "size"]),
        lambda df: df.m.agg({"low": "min", "typical": "mean"}),
        lambda df: df.s.agg(low="min", known="count"),
        lambda df: df.agg("max"),
        lambda df: df.agg(["min", "count"]),
        lambda df: df[["i", "f", "m"]].aggregate(["sum", "mean", "size"]),
        lambda df: df.agg({"i": "sum", "s": "max"}),
        lambda df: df.agg({"f": ["sum", "min"], "i": "max"}),
        lambda df: df.agg(total=("i", "sum"), low=pandas.NamedAgg("f", "min")),
    ],
)
def test_every_form_of_agg_runs_once(check, mixed, agg):
    assert check(agg, mixed).plans == 1


def test_size_by_name_counts_rows(check, mixed):
    check(lambda df: (df.agg("size"), df.f.agg("size")), mixed)


def test_agg_returns_a_kote_object(lazy, mixed):
    assert type(lazy(mixed).agg(["min"])) is kote.pandas.DataFrame
    assert type(lazy(mixed).i.agg(["min"])) is kote.pandas.Series


@pytest.mark.parametrize(
    "reduce",
    [
        lambda df: df.mean(),
        lambda df: df.s.std(),
        lambda df: df.s.astype("category").min(),
        lambda df: df.i.sum(axis=1),
        lambda df: df.i.mean(min_count=1),
        lambda df: df.i.max(skipna=None),
        lambda df: df.agg({"absent": "sum"}),
        lambda df: df.i.agg(["sum", "absent"]),
    ],
)
def test_bad_input_raises_at_the_call(check, mixed, reduce):
    with pytest.raises((AttributeError, KeyError, TypeError, ValueError)):
        reduce(mixed)
    check(reduce, mixed)


def test_other_reductions_are_left_to_pandas(check, mixed):
    check(lambda df: df.s.sum(), mixed, native=False)
    check(lambda df: df[["i", "f"]].quantile(axis=1), mixed, native=False)
    check(lambda df: df.i.agg(["sum", "skew"]), mixed, native=False)
