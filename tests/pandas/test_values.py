"""`astype`, `round`, `clip`, `replace` and NumPy's ufuncs."""

import numpy as np
import pandas
import pytest

COLUMNS = {
    "int": pandas.Series([5, -25, 0, 15, 1]),
    "large": pandas.Series([2**63 - 1, -(2**63), 0, 300, 2**53 + 1]),
    "byte": pandas.Series([0, 1, 100, 255, 5], dtype="uint8"),
    "whole": pandas.Series([5.0, -0.0, 1.0, 100.0, 2.0]),
    "float": pandas.Series([2.5, -0.5, 1.005, 1234.5678, 1.0]),
    "odd": pandas.Series([np.nan, np.inf, 1e300, 1.0, -3.0]),
    "single": pandas.Series([2.5, np.nan, 1.005, 0.1, 1.0], dtype="float32"),
    "bool": pandas.Series([True, False, True, True, False]),
    "Int": pandas.Series([1, None, -300, 5, 0], dtype="Int64"),
    "Float": pandas.Series([1.0, None, 2.55, -5.0, 0.0], dtype="Float64"),
    "boolean": pandas.Series([True, None, False, True, False], dtype="boolean"),
    "digits": pandas.Series(["1", "-20", "007", "-0", "9007199254740993"]),
    "numbers": pandas.Series(["1.5", None, "1e-3", ".5", "-2."]),
    "words": pandas.Series(["a", None, " 1", "1_0", "+5"]),
    "string": pandas.Series(["a", None, "b", "1", "a"], dtype="string"),
    "kind": pandas.Series(pandas.Categorical(["b", None, "a", "b", "a"], ["b", "a"], ordered=True)),
    "time": pandas.Series(np.array([-1500, "NaT", 0, 1, 10**14], "M8[ms]")),
    "length": pandas.Series(np.array([-1500, "NaT", 0, 1, 5], "m8[ms]")),
}
DTYPES = [
    *(int, "int8", "uint8", "uint64", float, "float32", bool, str, "string"),
    *("Int64", "UInt8", "Float64", "Float32", "boolean"),
    *("M8[s]", "M8[ns]", "m8[us]", "M8[D]", "datetime64[us, UTC]", "nonsense"),
    *("category", pandas.CategoricalDtype(ordered=True), pandas.CategoricalDtype(["b", "a"])),
]


@pytest.mark.parametrize("name", COLUMNS)
def test_any_cast(check, name):
    for dtype in DTYPES:
        check(lambda s, dtype=dtype: s.astype(dtype), COLUMNS[name], native=None)


def test_usual_casts_are_native(check):
    frame = pandas.DataFrame(COLUMNS)
    dtypes = {"int": str, "large": "int8", "whole": "Int8", "float": int, "odd": bool}
    dtypes |= {"digits": int, "numbers": float, "Int": float, "time": "M8[s]", "length": int}
    check(lambda df: df.astype(dtypes), frame)
    check(lambda df: df[["int", "words", "kind"]].astype("category").astype({"kind": str}), frame)
    check(lambda df: df.loc[df["int"] > 99, ["int", "words"]].astype("category"), frame)
    check(lambda df: df["int"].astype(pandas.CategoricalDtype(range(200, -99, -1))), frame)
    check(lambda df: df["Int"].dropna().astype(int), frame)
    check(lambda df: df.astype({"absent": int}), frame)


def test_a_failed_cast_raises_at_the_call(lazy, assert_same):
    plain = pandas.DataFrame(COLUMNS)
    frame = lazy(plain)
    with pytest.raises(pandas.errors.IntCastingNaNError):
        frame["odd"] = frame["odd"].astype(int)
    with pytest.raises(ValueError, match="invalid literal"):
        frame["words"] = frame["words"].dropna().astype(int)
    assert_same(frame, plain)


@pytest.mark.parametrize("decimals", [0, 2, 7, -1, -2])
def test_round(check, decimals):
    frame = pandas.DataFrame(COLUMNS)
    for name in ("large", "byte", "time"):
        check(lambda s: s.round(decimals), COLUMNS[name], native=None)
    usual = frame.drop(columns=["large", "byte", "time", "length"])
    check(lambda df: (df.round(decimals), df.round({"float": decimals, "absent": 1})), usual)
    many = pandas.Series(np.random.default_rng(0).normal(0, 1000, 5000))
    check(lambda s: (np.round(s, decimals), round(s.astype("float32"), decimals)), many)


@pytest.mark.parametrize("name", COLUMNS)
def test_any_clip(check, name):
    for bounds in [(0, 3), (3, 0), (0.5, None), (np.nan, 2.0), (-1000, 1000.5), (None, np.inf)]:
        check(lambda s, bounds=bounds: s.clip(*bounds), COLUMNS[name], native=None)


def test_usual_clips_are_native(check):
    def clips(df):
        numbers = df[["int", "float", "odd"]]
        between = df["float"].clip(df["int"], df["odd"]), df["int"].clip(upper=df["float"])
        early = df["time"].clip(upper=pandas.Timestamp("1980"))
        return numbers.clip(0, 2.5), np.clip(df["Int"], 0, 3), *between, early

    check(clips, pandas.DataFrame(COLUMNS))


@pytest.mark.parametrize("name", COLUMNS)
def test_any_replacement(check, name):
    for old in (1, 1.0, 0.1, True, np.nan, "a"):
        for new in (9, 0.5, np.nan, None, "z"):
            check(lambda s, pair=(old, new): s.replace(*pair), COLUMNS[name], native=None)


@pytest.mark.parametrize(
    "arguments",
    [
        (5, 6),
        ([np.inf, -np.inf, 0], np.nan),
        ([1, 5], [5, 1]),
        ({"a": "b", "b": "a", 5: 0.5, 1: 2},),
        ({"int": {5: 6}, "words": {"a": np.nan}, "absent": {1: 2}},),
        ({"int": 5, "float": [1, 2.5]}, -1),
        ({"int": 5, "float": 1}, {"int": 0}),
        (1, {"int": 2, "odd": 3}),
    ],
)
def test_usual_replacements_are_native(check, arguments):
    frame = pandas.DataFrame(COLUMNS)[["int", "float", "odd", "bool", "words"]]
    check(lambda df: df.replace(*arguments), frame)


@pytest.mark.parametrize("old", ["N/A", "?", ["unknown", "-"], "", "2024-01-02", "1 day"])
def test_text_is_replaced_in_a_frame_that_has_times(check, old):
    at = pandas.to_datetime(["2024-01-02", None, "2024-01-03"])
    frame = pandas.DataFrame(
        {"at": at, "zoned": at.tz_localize("UTC"), "took": at - at[0], "note": ["N/A", "?", "-"]}
    )
    could_be_time = old in ("", "2024-01-02", "1 day")
    check(lambda df: df.replace(old, np.nan), frame, native=None if could_be_time else True)


UNARY = """sqrt cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan arcsin arccos arctan sinh cosh
    tanh arcsinh floor ceil trunc rint sign fabs square deg2rad rad2deg isnan isinf isfinite
    absolute negative"""


@pytest.mark.parametrize("name", UNARY.split())
def test_unary_ufuncs_have_numpys_bits_and_warnings(check, name):
    ufunc = getattr(np, name)
    values = np.random.default_rng(1).normal(0, 3, 3000)
    frame = pandas.DataFrame({"a": values, "b": values.astype("f4"), "c": values.astype(int)})
    check(lambda df: (ufunc(df), ufunc(df.a[df.a > 0])), frame)
    for column in ("odd", "byte", "bool", "Int", "large"):
        check(ufunc, COLUMNS[column], native=None)


@pytest.mark.parametrize(
    "name", ["maximum", "minimum", "fmax", "arctan2", "hypot", "copysign", "add", "less"]
)
def test_binary_ufuncs(check, name):
    ufunc = getattr(np, name)

    def calls(df):
        x, n = df["single"], df["int"]
        return ufunc(x, n), ufunc(x, x), ufunc(x, 2), ufunc(0.5, n), ufunc(np.float64(2), x)

    check(calls, pandas.DataFrame(COLUMNS))


@pytest.mark.parametrize("exponent", [1.5, -0.3, 3, 0.5, 0, 1.0])
def test_powers_of_floats(check, exponent):
    values = np.random.default_rng(2).normal(20, 30, 3000)
    frame = pandas.DataFrame({"a": values, "b": values.astype("f4"), "c": values.astype(int)})
    check(lambda df: (df.a**exponent, df.b**exponent, np.power(df.c, float(exponent))), frame)


def test_a_ufunc_obeys_errstate_at_the_call(lazy):
    with np.errstate(divide="raise"), pytest.raises(FloatingPointError):
        np.log(lazy(COLUMNS["byte"].astype(int)))
