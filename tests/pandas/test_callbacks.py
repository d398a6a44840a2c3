"""A user's function is called as pandas calls it, and its answers get pandas' dtype."""

import collections
import datetime
import decimal
import functools
import pickle
import warnings

import numpy as np
import pandas
import pytest

import kote
import kote.pandas as pd
from kote.pandas.face.state import is_lazy

DAYS = pandas.to_datetime(["2024-03-01", None, "2024-03-01", "2023-01-05", "2024-07-01"])
COLUMNS = {
    "int": [3, -1, 3, 2**40, 0],
    "uint": np.array([3, 1, 2**64 - 1, 4, 0], np.uint64),
    "small": np.array([3, -1, 3, 4, 0], np.int8),
    "float": [0.5, np.nan, -0.0, 0.5, np.inf],
    "single": np.array([0.1, np.nan, 2, 3, 4], np.float32),
    "bool": [True, False, True, True, False],
    "text": ["a", None, "é" * 20, "a", ""],
    "string": pandas.array(["a", None, "b", "a", ""], "string"),
    "time": DAYS,
    "zoned": DAYS.tz_localize("Europe/Berlin").as_unit("s"),
    "span": DAYS - DAYS[0],
    "object": np.array([1, "a", None, (1, 2), 2.5], object),
    "nullable": pandas.array([1, None, 3, 1, 5], "Int64"),
    "category": pandas.Categorical(["x", "y", None, "x", "y"]),
}
STAMP = pandas.Timestamp("2020-02-02")
ANSWERS = [
    [True, False],
    [1, -(2**63)],
    [1.5, np.nan],
    [np.nan],
    [None],
    ["a", "é" * 30, ""],
    [None, "a", np.nan],
    ["a", pandas.NA],
    ["a", 1],
    [1, 2.5],
    [2.5, 1],
    [1, None],
    [1.5, None],
    [True, None],
    [True, 1],
    [1, 2**63],
    [1, 2**70],
    [np.float32(1.5)],
    [np.int8(1), np.int16(2)],
    [np.array(3), 4],
    [np.str_("a"), "b"],
    [STAMP, pandas.NaT],
    [pandas.NaT],
    [STAMP.tz_localize("UTC")],
    [datetime.date(2020, 1, 1)],
    [datetime.timedelta(1), None],
    [pandas.Period("2020-01")],
    [decimal.Decimal(1)],
    [(1, 2), (3, 4)],
    [[1, 2], [3, 4]],
    [{"a": 1}],
    [pandas.Series({"p": 1, "q": 2.5})],
]


@pytest.fixture
def frame():
    return pandas.DataFrame(COLUMNS).set_axis([10, 7, 8, 30, 4])


@pytest.fixture
def sales():
    return pandas.DataFrame(
        {
            "shop": ["b", "a", None, "b", "a", "c", "b"],
            "kind": pandas.Categorical(list("xyxxyxy"), list("xyz")),
            "n": [4, 1, 2, 8, 5, 7, 3],
            "price": [1.5, np.nan, 2.0, 4.0, 0.5, 1.0, 3.0],
            "day": pandas.date_range("2024-01-01", periods=7),
            "note": list("pqrstuv"),
        },
        index=[6, 5, 9, 1, 0, 3, 2],
    )


def in_turn(answers):
    cycle = iter(answers * 99)
    return lambda _: next(cycle)


def described(value):
    return f"{type(value).__name__} {value!r} {getattr(value, 'unit', '')} {value is np.nan}"


@pytest.mark.parametrize("name", COLUMNS)
def test_each_value_is_given_once_and_in_order(check, frame, name):
    def calls(df):
        seen = []
        df[name].apply(lambda value: seen.append(described(value)))
        df[name].map(lambda value: seen.append(described(value)), na_action="ignore")
        return seen, df[name].map(lambda value: value), df[name].map(str, na_action="ignore")

    check(calls, frame, native=False)


@pytest.mark.parametrize("answers", ANSWERS, ids=lambda answers: repr(answers)[:30])
def test_answers_get_pandas_dtype(check, frame, answers):
    def results(df):
        names = ["int", "text", "string", "time", "object"]
        by_rows = [
            df[labels].apply(in_turn(answers), axis=1, result_type=result_type)
            for labels, result_type in [(names, None), (names, "expand"), (["int", "float"], None)]
        ]
        return [df[name].apply(in_turn(answers)) for name in names], by_rows

    check(results, frame, native=False)
    if not isinstance(answers[0], pandas.Series):
        check(lambda df: df[["int", "text", "time"]].map(in_turn(answers)), frame, native=False)


def test_many_distinct_and_repeated_texts(check):
    texts = pandas.Series([f"text number {n * n % 70_001}" for n in range(20_000)])
    check(
        lambda s: (s.apply(str.upper), s.map(lambda t: t[-2:]).value_counts()), texts, native=False
    )


def test_arguments_attrs_and_errors(check, frame):
    frame.attrs = {"unit": ["kg"]}
    check(lambda df: df["int"].apply(lambda x, y, z: x + y + z, (1,), z=2), frame, native=False)
    check(lambda df: df.apply(lambda r, y: (r.attrs, y), 1, args=(2,)), frame, native=False)
    check(lambda df: df["int"].apply(lambda x: 1 // x), frame)
    check(lambda df: df["int"].apply(lambda x: next(iter(()))), frame)
    check(lambda df: df["int"].apply(lambda x: "\ud800"), frame)
    check(lambda df: df["int"][:0].apply(str), frame, native=None)


def test_the_next_call_is_native_and_the_frame_stays_lazy(lazy, sales, native):
    df = lazy(sales)
    df["upper"] = df.note.apply(str.upper)
    df["total"] = df.apply(lambda row: row["n"] * row.price, axis=1)
    df["centred"] = df.groupby("kind").n.transform(lambda n: n - n.min())
    with native():
        assert df[df.upper > "S"].total.sum() == 18.5
    assert is_lazy(df)


def test_rows_are_pandas_rows(check, frame):
    def calls(df):
        seen = []

        def look(row):
            cells = [described(row[label]) for label in df.columns]
            seen.append((row.copy(), described(row.name), cells, row.text, row.iloc[0]))

        df.apply(look, axis=1)
        return seen

    check(calls, frame, native=False)
    check(calls, frame[["text"]], native=False)
    check(lambda df: df.apply(lambda row: row["absent"], axis=1), frame)


def test_a_function_may_change_its_row(check, sales):
    def change(row):
        row["n"] = row["n"] + 1
        row["extra"] = row["n"] * 2
        del row["note"]
        return row

    check(lambda df: (df.apply(change, axis=1), df), sales, native=False)
    check(lambda df: df.apply(lambda row: row, axis=1), sales, native=False)


def test_a_function_of_columns_is_lowered(check, sales):
    numbers = sales[["n", "price"]]
    check(lambda df: df.apply(lambda column: column.max()), numbers)
    check(lambda df: df.apply(lambda column: column - column.min()), numbers)
    check(lambda df: df[df.n > 2].apply(lambda column: column.head(2)), numbers)
    check(lambda df: df.apply(lambda column: [column.name, 1]), numbers)
    check(lambda df: df.apply(lambda column: column.reset_index(drop=True)), numbers)


@pytest.mark.parametrize(
    "labels",
    [
        list(COLUMNS),
        ["int", "float"],
        ["float", "text"],
        ["bool", "time"],
        ["text"],
        ["time"],
        ["nullable", "int"],
        [],
    ],
    ids=lambda labels: "-".join(labels[:2]),
)
@pytest.mark.parametrize("min_rows", [0, 100])
def test_walking_over_rows(check, frame, labels, min_rows):
    def walk(df):
        tuples = [(repr(row), list(map(described, row))) for row in df.itertuples()]
        return list(df.iterrows()), tuples, repr(list(df.itertuples(index=False, name=None)))

    with kote.options.override(min_rows=min_rows):
        check(walk, frame[labels])


@pytest.mark.parametrize("name", ["text", "string", "time"])
def test_iterating_a_series(check, frame, name):
    def values(df):
        forms = (df[name], df[name].tolist(), df[df["int"] > 0][name].to_list(), df[name][:0])
        return [list(map(described, form)) for form in forms]

    check(values, frame)


def test_a_loop_sees_the_rows_as_they_were(check, sales):
    def walk(df):
        seen = []
        for (label, row), fields in zip(df.iterrows(), df.itertuples(), strict=True):
            df.at[2, "n"] = label
            row["price"] = 0.0
            seen.append((row["n"], fields.n))
        return seen, df

    check(walk, sales)


@pytest.mark.parametrize(
    ("by", "options"),
    [
        ("shop", {}),
        (["shop"], {"sort": False, "dropna": False}),
        (["kind", "shop"], {"as_index": False}),
        ("kind", {"observed": False, "group_keys": False}),
    ],
)
@pytest.mark.parametrize("min_rows", [0, 100])
def test_groups_are_pandas_groups(check, sales, by, options, min_rows):
    def calls(df):
        seen, grouped = [], df.groupby(by, **options)

        def look(group):
            seen.append((repr(getattr(group, "name", None)), group.shape, group.index))
            return len(group)

        return (
            grouped.apply(lambda g: look(g) + g["n"].sum() + g.price.count()),
            grouped.apply(lambda g: g.sort_values("n").head(1)),
            grouped[["n", "price"]].transform(lambda g: g - g.mean()),
            grouped.n.transform(lambda n: n * look(n)),
            grouped.filter(lambda g: look(g) > 1),
            grouped.n.agg(look),
            grouped.agg({"n": look, "price": "max", "note": list}),
            grouped.agg({"n": ["sum", look, lambda n: 1], "day": lambda d: d.max()}),
            grouped[["n", "price"]].agg([lambda x: x.min(), "count", lambda x: x.sum()]),
            grouped.price.agg([np.sum, np.mean, np.max, len]),
            grouped.agg(a=("n", look), b=("price", "min"), c=("n", np.sum), d=("note", "".join)),
            grouped.agg(a=("n", look), b=("price", look), c=("n", functools.partial(look))),
            [(repr(key), group) for key, group in grouped],
            seen,
        )

    with kote.options.override(min_rows=min_rows):
        check(calls, sales, native=None)


def test_a_group_may_be_changed_and_kept(check, sales):
    def change(df):
        groups = dict(iter(df.groupby("shop")))
        df.loc[6, "n"] = -1
        column = groups["b"]["n"]
        column.iloc[0] = 100
        groups["a"]["twice"] = groups["a"].n * 2
        groups["c"].index.name = "label"
        return column, pickle.loads(pickle.dumps(groups)), df

    check(change, sales, native=None)


def test_only_the_columns_that_a_function_reads_are_computed(tmp_path):
    columns = {name: np.random.default_rng(0).random(20_000) for name in "abcdefgh"}
    pandas.DataFrame({"key": np.arange(20_000) % 3, **columns}).to_parquet(tmp_path / "file")
    read = []
    for function in (lambda g: g.a.sum(), lambda g: g.sum().a):
        with kote.profile() as profile:
            pd.read_parquet(tmp_path / "file").groupby("key").apply(function)
        read.append(profile.bytes_read)
    assert read[0] * 4 < read[1]


def test_a_declined_agg_computes_only_the_columns_that_it_names(check, lazy, sales):
    def ask(df):
        grouped = df.groupby("shop", as_index=False)
        return grouped.agg({"n": ["sum", "kurt"], "note": "sum"}), grouped.agg(z=("note", "sum"))

    check(ask, sales, native=False)
    df = lazy(sales)
    ask(df)
    assert is_lazy(df)


def test_a_warning_about_a_function_blames_its_caller(lazy, sales):
    with warnings.catch_warnings(record=True, action="always") as caught:
        lazy(sales).groupby("shop").agg({"n": lambda n: n.head(1), "price": "sum"})
    assert {warning.filename for warning in caught} <= {__file__}


def test_numpy_reductions_are_native(check, sales):
    check(lambda df: df.groupby("shop").agg({"n": np.sum, "price": [np.mean, np.max]}), sales)
    check(lambda df: df.groupby("shop").n.agg(np.min), sales)


def test_a_used_group_by_pickles_as_pandas_own(sales):
    grouped = pd.DataFrame(sales).groupby("shop")
    grouped.apply(len)
    assert b"kote" not in pickle.dumps(grouped)


@pytest.mark.parametrize("name", sorted(COLUMNS.keys() - {"object", "category"}))
def test_reductions_of_small_series(frame, name):
    def reduce(df):
        results = collections.defaultdict(list)
        for series in (df[name], df[name].dropna(), df[name][:0]):
            for method in ("sum", "mean", "min", "max"):
                try:
                    results[method].append(repr(getattr(series, method)()))
                except TypeError:
                    results[method].append("refused")
        return dict(results)

    with kote.options.override(min_rows=100):
        assert reduce(pd.DataFrame(frame)) == reduce(frame)


@pytest.mark.parametrize("value", ["", "a", 0, True, 1.5, np.nan, None, np.float64("nan"), STAMP])
def test_isna_of_a_scalar(value):
    assert pd.isna(value) is pandas.isna(value)
    assert pd.notna(value) is pandas.notna(value)
