"""Columns of every dtype, and indexes of every kind, all of one length."""

import datetime
import decimal

import numpy as np
import pandas
import pyarrow as pa
import pytest

import kote.pandas
from kote.pandas.face.state import is_plain

_WHOLE = [3, 0, 100, 7, 1, 0, 120, 2]
_SIGNED = [3, 0, -100, 7, -1, 0, 120, 2]
_GAPPED = [3, 0, None, 7, -1, None, 120, 2]
_REAL = [2.5, -0.0, np.nan, 7.0, -1.25, np.inf, 0.1, 3.0]
_REAL_OR_NONE = [2.5, 0.0, None, 7.0, -1.25, None, 0.1, 3.0]
_TRUTH = [True, False, None, True, False, None, True, True]
_TEXT = ["b", "", None, "é", "a", "b", None, "ab"]
_TIMES = ["2024-03-01", None, "1969-12-31 23:59:59", "2024-03-02"] * 2
_TIMES = pandas.to_datetime(_TIMES, format="ISO8601")

_COLUMNS = {
    "bool": np.array([value is True for value in _TRUTH]),
    **{name: np.array(_SIGNED, name) for name in ("int8", "int32", "int64")},
    **{name: np.array(_WHOLE, name) for name in ("uint8", "uint64")},
    **{name: np.array(_REAL, name) for name in ("float16", "float32", "float64")},
    "big": np.array([2**63 - 1, -(2**63), 2**53 + 1, 0, 1, -1, 2**53, 5]),
    "boolean": pandas.array(_TRUTH, "boolean"),
    **{name: pandas.array(_GAPPED, name) for name in ("Int8", "Int64", "int64[pyarrow]")},
    **{n: pandas.array(_REAL_OR_NONE, n) for n in ("Float32", "Float64", "double[pyarrow]")},
    "bool[pyarrow]": pandas.array(_TRUTH, "bool[pyarrow]"),
    **{name: pandas.array(_TEXT, name) for name in ("str", "string", "string[python]")},
    "arrow string": pandas.array(_TEXT, pandas.ArrowDtype(pa.string())),
    "category": pandas.Categorical(_TEXT, categories=["b", "a", "ab", "", "é", "unused"]),
    "ordered": pandas.Categorical(_GAPPED, categories=[120, 7, 3, 2, 0, -1], ordered=True),
    "seconds": _TIMES.as_unit("s").array,
    "nanoseconds": _TIMES.as_unit("ns").array,
    "zoned": _TIMES.tz_localize("Asia/Tokyo").array,
    "timedelta": (_TIMES - pandas.Timestamp("2024-03-01")).array,
    "arrow time": pandas.array(pa.array(_TIMES), pandas.ArrowDtype(pa.timestamp("us"))),
    "arrow date": pandas.array([datetime.date(2024, 3, 1), None] * 4, "date32[pyarrow]"),
    "object": np.array([None, np.nan, pandas.NA, "x", 0, 1.5, (1,), decimal.Decimal(2)], object),
    "period": pandas.period_range("2024-01", periods=8, freq="M").array,
    "interval": pandas.interval_range(0, 8).array,
    "complex": np.array(_SIGNED, complex),
}

_INDEXES = {
    "default": pandas.RangeIndex(8),
    "stepped": pandas.RangeIndex(20, -4, -3, name="r"),
    "integers": pandas.Index([5, 6, 7, 8, 1, 1, 3, 2], name="i"),
    "text": pandas.Index(list("hgfedcba")),
    "daily": pandas.date_range("2024-03-28", periods=8, tz="Europe/Berlin", name="day"),
    "levels": pandas.MultiIndex.from_product([["x", "y"], [4, 3, 2, 1]], names=["k", None]),
    "categories": pandas.CategoricalIndex(list("abababcc"), categories=list("dcba")),
    "periods": pandas.period_range("2024-01", periods=8, freq="M"),
}


@pytest.fixture
def columns():
    """A frame with a column of each dtype."""
    return pandas.DataFrame(_COLUMNS)


@pytest.fixture(params=_COLUMNS)
def series(request, columns):
    return columns[request.param]


@pytest.fixture(params=_INDEXES)
def indexed(request):
    """A small frame under each kind of index."""
    data = {"n": np.arange(8), "x": _REAL, "s": _TEXT}
    return pandas.DataFrame(data, index=_INDEXES[request.param])


@pytest.fixture
def orders():
    return pandas.DataFrame(
        {
            "id": [1, 2, 3, 4, 5, 6, 7],
            "price": [2.5, 4.0, None, 1.25, 3.5, 6.0, 0.75],
            "shop": ["north", "east", "north", None, "east", "north", "east"],
            "qty": [5, 2, 7, 0, 8, 3, 6],
        }
    )


class _Declined(BaseException):
    pass


@pytest.fixture
def check_if_lowered(check, lazy, monkeypatch):
    """`check`, skipped if the call is declined: pandas would only be compared with itself."""

    def stop(*arguments):
        raise _Declined

    def run(function, *data):
        with monkeypatch.context() as patch:
            patch.setattr("kote.pandas.face.dispatch.falling_back", stop)
            try:
                function(*map(lazy, data))
            except _Declined:
                return
            except (TypeError, ValueError, OverflowError):
                pass
        check(function, *data, native=None)

    return run


@pytest.fixture(scope="session")
def check_code(check):
    """`check` for statements that read `x` and `pd`, and end in an expression."""

    def run(code, data, **options):
        *statements, last = code.split("; ")

        def function(x):
            pd = pandas if is_plain(x) else kote.pandas
            names = {"x": x, "pd": pd, "np": np, "datetime": datetime}
            exec("\n".join(statements), names)
            return eval(last, names)

        return check(function, data, **options)

    return run
