"""Operators and replacements: pandas' answer for every dtype, and the engine's for common ones."""

import datetime
import operator

import numpy as np
import pandas
import pytest

COMPARISONS = [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge]
ARITHMETIC = [operator.add, operator.sub, operator.mul, operator.truediv]
ARITHMETIC += [operator.floordiv, operator.mod, operator.pow]
LOGIC = [operator.and_, operator.or_, operator.xor]
SCALARS = [
    *(True, 0, 2, -1, 1000, 2**63, 10**400, 0.0, 0.1, 0.5, 2.0, 1e300, np.inf, np.nan),
    *(np.True_, np.int8(3), np.uint64(7), np.float32(0.1), np.float64(0.1)),
    *(None, pandas.NA, pandas.NaT, "b", "zz", "\ud800", "2024-03-01", "1 day"),
    pandas.Timestamp("2024-03-01"),
    pandas.Timestamp("2024-03-01 00:00:00.5"),
    pandas.Timestamp("2024-03-01", tz="Asia/Tokyo"),
    pandas.Timestamp("2024-02-29 15:00", tz="UTC"),
    pandas.Timedelta(days=1),
    datetime.date(2024, 3, 1),
]


@pytest.mark.parametrize("operators", [COMPARISONS, ARITHMETIC, LOGIC])
def test_with_scalars(check_if_lowered, series, operators):
    for op in operators:
        for scalar in SCALARS:
            check_if_lowered(lambda s, op=op, scalar=scalar: op(s, scalar), series)
            if not isinstance(scalar, str):
                check_if_lowered(lambda s, op=op, scalar=scalar: op(scalar, s), series)


def test_with_columns(check_if_lowered, series, columns):
    for _, other in columns.items():
        for op in [operator.eq, operator.lt, *ARITHMETIC, *LOGIC]:
            check_if_lowered(op, series, other)
        check_if_lowered(lambda s, t: s.fillna(t), series, other)
        check_if_lowered(lambda s, t: s.where(np.arange(8) % 3 > 0, t), series, other)


def test_replacing_with_scalars(check_if_lowered, series):
    some, every = np.arange(8) % 3 > 0, np.ones(8, bool)
    check_if_lowered(lambda s: s.where(some), series)
    for scalar in SCALARS:
        check_if_lowered(lambda s, scalar=scalar: s.fillna(scalar), series)
        check_if_lowered(lambda s, scalar=scalar: s.mask(some, scalar), series)
        check_if_lowered(lambda s, scalar=scalar: s.where(every, scalar), series)


def test_unary(check_if_lowered, series):
    for function in (operator.neg, operator.invert, abs):
        check_if_lowered(function, series)
    for method in ("isna", "notna", "dropna"):
        check_if_lowered(operator.methodcaller(method), series)


def test_isin(check_if_lowered, series):
    lists = [[], [3, 7.0, 0.1], {0, 2**53 + 1}, [np.nan, 2.5], ["b", None], range(3), [-1, 255]]
    arrays = [np.array([3, 0], "uint8"), np.array([0.1], "float32"), series.iloc[:3]]
    for values in (*lists, *arrays, *([scalar] for scalar in SCALARS)):
        check_if_lowered(lambda s, values=values: s.isin(values), series)


@pytest.mark.parametrize(
    "expression",
    [
        "d.int8 + d.uint8 * 2 - d.float32 / 3",
        "d.int8 / 1000",
        "(np.float64(2) - d.float32, np.int64(2) * d.int8, np.float64(0.1) < n)",
        "(d.int64 // d.int32, d.int64 % d.int32, 7 // d.uint8, d.int64 // 0, d.big // -1)",
        "(d.int64 ** 2, d.float64 ** 2, d.float64.abs() ** 0.5, d.float64 % -2, d.float64 // 0)",
        "(d.Int64 + d.float64, d.Int8 / d.Int8, d.Int64 // 2, -d.Float64)",
        "d['double[pyarrow]'] * 2 > 3",
        "(d.int8 < 1000, d.uint8 > -1, d.big == 2**53 + 1, d.float32 == 0.1, d.float64 != None)",
        "(d['str'] != 'b', d['str'] < d['str'], d.string == 'b', d['arrow string'] >= 'ab')",
        "(d.category == 'b', d.category != 'zz', d.ordered > 3, d.category.isin(['a', None]))",
        "(d.seconds >= '2024-03-01', d.zoned < '2024-03-02', d.timedelta > '0 days')",
        "(d.boolean | (d.int64 > 0), d.boolean & False, ~d.boolean, d.int8 & 6, d['bool'] ^ True)",
        "(d.int64.between(0, 7), d.float64.between(d.int8, 7, 'neither'))",
        "(d['str'].between('a', 'b'), d['str'].isin({'a'}))",
        "(d.int64.isin([0, 7]), d.float64.isin([np.nan, 7]), d.Int8.isin([3]))",
        "(d.int64.where(d.int64 > 0), d.int64.where(d.int64 < 999), d.int8.mask(d.boolean, 0.5))",
        "(d.int64.where(d['bool'], d.float64), d.float32.where(d['bool'], 0.5))",
        "(d['str'].where(d['bool'], 'z'), d.category.mask(d['bool']), d.zoned.where(d['bool']))",
        "d.fillna({'float64': 0, 'str': '?', 'category': 'a', 'Int8': 9, 'absent': 1})",
        "(d.int64.radd(1), d.int64.div(d.int8), d.int64.le(3), d.int64 + np.arange(8))",
        "(n + 1, 2 / n, n * n, n > 0, n.sub(d.int32, axis=0), -n, n.where(n > 0), n[n > 0])",
        "(n.isna(), n.fillna(0), n.isin([0, 7]), n.mask(d['bool'], -1))",
        "n - pandas.Series([1.5, 2.0, 3.0], index=n.columns)",
        "(n.dropna(), n.dropna(how='all'), n.dropna(thresh=3, ignore_index=True))",
        "d.dropna(subset=['str', 'zoned'])",
    ],
)
def test_common_cases_are_native(check, columns, expression):
    def evaluate(d):
        n = d[["int8", "int64", "float64"]]
        return eval(expression, {"d": d, "n": n, "np": np, "pandas": pandas})

    assert check(evaluate, columns).plans > 0


def test_in_place_operators_change_the_object(check, orders):
    def update(df):
        qty = alias = df["qty"]
        qty += df["price"]
        df["id"] *= 2
        numbers = same = df[["id", "price"]]
        numbers /= 4
        return alias, df, same

    check(update, orders)


def test_a_zero_divisor_in_a_frame_is_left_to_pandas(check, orders):
    check(lambda df: 12 // df[["id", "qty"]], orders, native=False)


def test_series_with_other_labels_are_aligned_by_pandas(check, orders):
    check(lambda df: df.qty[df.id < 5] + df.qty[df.id > 2], orders, native=False)
    check(lambda df: df.qty[df.id < 5] == df.qty[df.id > 3], orders)


def test_series_with_equal_labels_need_no_fallback(check, orders):
    check(lambda df: df.qty[df.id < 5] + df.price[df.id <= 4], orders)


def test_arrow_refuses_an_integer_past_int64(check):
    check(lambda s: s == 2**63, pandas.Series([2**63, 1], dtype="uint64[pyarrow]"))
