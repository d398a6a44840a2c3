"""kote's objects are pandas' own to any code that meets them."""

import abc
import copy
import functools
import importlib
import inspect
import io
import pickle
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas
import pytest

import kote
import kote.pandas as pd
from kote.pandas.face import registry


def test_the_namespace_is_whole():
    assert all(hasattr(pd, name) for name in dir(pandas))
    assert pd.__version__ == pandas.__version__
    for name in ("api.types", "testing", "errors", "tseries.offsets", "io.formats.format"):
        module = importlib.import_module(f"kote.pandas.{name}")
        assert module is sys.modules[f"pandas.{name}"]
        assert module.__spec__.name == f"pandas.{name}"
    with pytest.raises(ModuleNotFoundError):
        importlib.import_module("kote.pandas.api.nope")


def test_importing_changes_nothing_in_pandas():
    script = """
import pandas
owners = pandas, pandas.DataFrame, pandas.Series, pandas.api.typing.DataFrameGroupBy
before = [dict(vars(owner)) for owner in owners]
import kote.pandas
for owner, old in zip(owners, before):
    assert old.keys() == vars(owner).keys() and all(vars(owner)[k] is old[k] for k in old), owner
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_every_lowering_of_a_method_names_a_real_one():
    for name, call in registry.calls.items():
        owner, _, member = name.removesuffix("=").removesuffix("[]").rpartition(".")
        if call.lowering is not None and owner in ("", "DataFrame", "Series"):
            assert hasattr(getattr(pandas, owner) if owner else pandas, member), name


def test_classes_stand_in_for_each_other(lazy, orders):
    df = lazy(orders)
    assert isinstance(orders, pd.DataFrame) and isinstance(df, pandas.DataFrame)
    assert not isinstance(orders, pd.Series)
    assert (type(df).__name__, repr(type(df))) == ("DataFrame", repr(pandas.DataFrame))
    pandas.testing.assert_frame_equal(df, orders)
    pandas.testing.assert_frame_equal(orders, df)
    describe = functools.singledispatch(lambda obj: "other")
    describe.register(pandas.DataFrame, lambda obj: "frame")
    assert describe(df) == "frame"
    assert pd.Series.nunique(orders.qty) == 7


def test_signatures_and_documentation_are_kept():
    for ours, theirs in [
        (pd.DataFrame, pandas.DataFrame),
        (pd.DataFrame.fillna, pandas.DataFrame.fillna),
        (pd.Series.sum, pandas.Series.sum),
        (pd.read_csv, pandas.read_csv),
    ]:
        assert inspect.signature(ours) == inspect.signature(theirs)
        assert ours.__doc__ == theirs.__doc__


def test_methods_named_by_strings_get_their_axis(check, orders):
    check(lambda d: d[["id", "qty"]].apply("sum", axis=1), orders, native=False)


@pytest.mark.parametrize("min_rows", [0, 1000])
@pytest.mark.parametrize(
    "call",
    [
        lambda d: d.describe(),
        lambda d: d.T,
        lambda d: d.iloc[0],
        lambda d: d.groupby("shop").qty.apply(list),
        lambda d: d.groupby("shop").size(),
        lambda d: d.qty.rolling(2).mean(),
        lambda d: d.shop.str.split("r", expand=True),
        lambda d: d.shop.astype("category").cat.codes,
        lambda d: d.align(d)[1],
        lambda d: next(iter(pd.read_csv(io.StringIO(d.to_csv()), chunksize=2))),
        lambda d: next(iter(d.groupby("shop")))[1],
        lambda d: d.qty.astype("Sparse[int]").sparse.to_dense(),
        lambda d: pd.crosstab(d.shop, d.qty),
        lambda d: pd.concat([pandas.DataFrame(d)] * 2),
        lambda d: pd.DataFrame.from_dict({"a": [1]}),
    ],
)
def test_results_are_kote_objects(orders, call, min_rows):
    with kote.options.override(min_rows=min_rows):
        assert type(call(pd.DataFrame(orders))).__module__ == "kote.pandas"


def test_a_frame_in_a_cell_is_returned_as_it_is(orders):
    cells = pd.Series({"only": None}, dtype=object)
    cells.array[0] = orders
    assert cells["only"] is cells.iloc[0] is cells.item() is orders


def test_users_subclasses(orders):
    class Kept(pd.DataFrame, abc.ABC):
        _metadata = ["unit"]  # noqa: RUF012

        @property
        def _constructor(self):
            return Kept

    class Lost(pd.DataFrame):
        pass

    kept = Kept(orders)
    kept.unit = "kg"
    part = kept[kept.qty > 2]
    assert (type(part), part.unit) == (Kept, "kg")
    assert type(Lost(orders).head()) is pd.DataFrame
    assert not isinstance(orders, Kept)


def test_pickles_do_not_need_kote(lazy, orders, assert_same):
    df = lazy(orders)
    for obj in (df[df.qty > 2], df.qty + 1):
        blob = pickle.dumps(obj)
        assert b"kote" not in blob
        assert_same(pickle.loads(blob), obj)
        assert_same(copy.deepcopy(obj), obj)
    assert_same(
        pickle.loads(pickle.dumps(df.groupby("shop"))).qty.sum(), orders.groupby("shop").qty.sum()
    )
    assert pickle.loads(pickle.dumps(pd.concat)) is pd.concat


@pytest.mark.parametrize("min_rows", [0, 1000])
def test_query_and_eval_see_the_callers_variables(check, orders, min_rows):
    def ask(df):
        floor = 4  # noqa: F841
        return df.query("qty > @floor"), df.eval("qty + @floor"), pd.eval("floor + 1")

    with kote.options.override(min_rows=min_rows):
        check(ask, orders, native=None)


@pytest.mark.parametrize("min_rows", [0, 1000])
@pytest.mark.parametrize(
    "statement",
    [
        "df['qty'][0] = 1",
        "df['qty'][df.id > 2] = 1",
        "df[df.id > 2]['qty'] = 1",
        "df['qty'].loc[0] = 1",
        "df['qty'].iloc[:2] = 1",
        "df['qty'].at[0] = 1",
        "df['price'].fillna(0, inplace=True)",
        "df['qty'].update(df.id)",
        "df[['qty']].clip(1, 2, inplace=True)",
        "df['price'].fillna(0)",
        "df['qty'] = 1",
        "df.qty = 1",
        "df['qty'] += 1",
        "df.loc[df.id > 2, 'qty'] = 1",
        "df.fillna({'price': 0}, inplace=True)",
        "s = df['qty']; s[0] = 1; s.iloc[1] = 2; s.where(s > 1, 0, inplace=True)",
        "df[df.id > 2][df.qty > 2]",
        "df.drop(columns='id', inplace=True)",
        "df.astype(object, copy=False)",
        "df.reindex_like(df, method='pad')",
        "df.extra = [1, 2]",
    ],
)
def test_warnings_are_pandas_own_and_blame_the_caller(lazy, orders, statement, min_rows):
    def warned(df):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            exec(compile(statement, "user.py", "exec"), {"df": df})
        return [(w.category, str(w.message), w.filename) for w in caught]

    with kote.options.override(min_rows=min_rows):
        want = warned(orders.copy())
        assert warned(lazy(orders)) == want
        assert warned(pd.DataFrame(orders)) == want


def test_a_plain_left_operand_gives_the_result_its_labels(assert_same):
    left = pandas.Series([1, 2], pandas.Index([0, 1], name="left"))
    right = pandas.Series([3, 4], pandas.Index([0, 1], name="right"))
    assert_same(left - pd.Series(right), left - right)


def test_plain_and_kote_objects_mix(check, orders):
    plain = orders.id * 2
    check(lambda d: (np.maximum(plain, d.qty), np.maximum(d.qty, plain)), orders)
    check(
        lambda d: (d.qty.compare(plain), d.equals(orders), orders.equals(d)), orders, native=False
    )
    check(lambda d: np.hypot(d.qty, d[["id"]]), orders)


def test_attrs_and_flags(check, orders):
    orders.attrs = {"source": ["till"]}
    check(lambda d: (d[d.qty > 2].head(), d.qty + d.id, d.assign(a=1), d.reset_index()), orders)
    strict = pd.DataFrame(orders).set_flags(allows_duplicate_labels=False)
    assert not strict[strict.qty > 2].flags.allows_duplicate_labels
    with pytest.raises(pandas.errors.DuplicateLabelError):
        strict.rename(columns={"id": "qty"})


def test_threads_that_compute_one_frame_share_one_manager(lazy):
    for _ in range(20):
        df = lazy(pandas.DataFrame({"n": np.arange(5000)})) + 1
        with ThreadPoolExecutor(4) as pool:
            arrays = list(pool.map(lambda _, df=df: df.to_numpy(), range(4)))
        assert all(np.shares_memory(array, arrays[0]) for array in arrays)


def test_explain_runs_nothing(lazy, orders):
    df = lazy(orders)
    with kote.profile() as profile:
        assert "qty" in kote.explain(df[df.qty > 2][["price"]])
    assert profile.plans == 0
    with pytest.raises(TypeError, match="DataFrame or a Series"):
        kote.explain([1])


def test_new_labels_are_objects_if_strings_are_not_inferred(check, orders):
    def summaries(df):
        with pandas.option_context("future.infer_string", False):
            grouped = df.groupby("id")
            return grouped.qty.agg(["sum", "max"]), grouped.agg(total=("qty", "sum"))

    check(summaries, orders, native=None)
