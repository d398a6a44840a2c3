"""Users' subclasses, registered accessors and patches."""

import copy
import pickle

import pandas
import pytest

import kote.pandas as pd
from kote.pandas.face.state import is_lazy


def subclasses(pd):
    class Amounts(pd.Series):
        _constructor = property(lambda self: Amounts)
        _constructor_expanddim = property(lambda self: Ledger)

    class Ledger(pd.DataFrame):
        _metadata = ["currency"]  # noqa: RUF012
        _constructor = property(lambda self: Ledger)
        _constructor_sliced = Amounts

        def __init__(self, *args, currency=None, **kwargs):
            super().__init__(*args, **kwargs)
            self.currency = currency

        def dropna(self, **options):
            return super().dropna(subset="price", **options).assign(is_checked=True)

    return Ledger


USES = {
    "filter": lambda ledger, df: ledger[df.units > 3],
    "column": lambda ledger, df: ledger.total * 2,
    "to_frame": lambda ledger, df: ledger.total.to_frame(),
    "override": lambda ledger, df: ledger.dropna(),
    "group": lambda ledger, df: ledger.groupby("shop")[["total"]].sum(),
    "text": lambda ledger, df: ledger.shop.str.upper(),
    "on the right": lambda ledger, df: df.total + ledger.total,
    "merged into": lambda ledger, df: df[["day"]].merge(ledger),
    "merge": lambda ledger, df: ledger.merge(df[["day"]]),
    "concat": lambda ledger, df: pd.concat([ledger, df]),
    "copy": lambda ledger, df: copy.deepcopy(ledger),
}


@pytest.mark.parametrize("parent", [pd, pandas], ids=["of kote's", "of pandas'"])
@pytest.mark.parametrize("use", USES)
def test_subclasses(both, assert_same, parent, use):
    def run(df):
        ledger = subclasses(parent if is_lazy(df) else pandas)(df.copy(), currency="EUR")
        result = USES[use](ledger, df)
        return type(result).__name__, getattr(result, "currency", None), result

    assert_same(*both(run))


class Named(pd.DataFrame):
    _metadata = ["title"]  # noqa: RUF012


def test_a_subclass_survives_pickling(both, assert_same):
    named, plain = Named(both(lambda df: df)[0]), both(lambda df: df)[1]
    named.title = "sales"
    back = pickle.loads(pickle.dumps(named))
    assert (type(back), back.title) == (Named, "sales")
    assert_same(back, plain)


@pytest.fixture
def accessors():
    @pd.api.extensions.register_dataframe_accessor("sales")
    class Sales:
        def __init__(self, df):
            if "total" not in df.columns:
                raise AttributeError("there is no total")
            self.df = df

        def large(self, least):
            return self.df[self.df.total >= least]

    @pandas.api.extensions.register_series_accessor("money")
    class Money:
        def __init__(self, series):
            self.cents = series * 100

    yield
    for cls, name in (pandas.DataFrame, "sales"), (pandas.Series, "money"):
        delattr(cls, name)
        cls._accessors.discard(name)


def test_accessors_are_native_and_stay_lazy(both, assert_same, native, accessors):
    with native():
        got, want = both(lambda df: df.sales.large(20).total.money.cents)
    assert is_lazy(got)
    assert_same(got, want)


def test_an_accessor_may_refuse_a_frame(both, accessors):
    assert (
        both(lambda df: (hasattr(df[["shop"]], "sales"), "sales" in dir(df)))
        == ((False, True),) * 2
    )


@pytest.mark.parametrize("module", [pd, pandas])
def test_a_method_that_is_added_to_the_class(both, monkeypatch, module):
    monkeypatch.setattr(module.DataFrame, "width", lambda df: len(df.columns), raising=False)
    lazy, _ = both(lambda df: df)
    assert lazy.width() == lazy.describe(include="all").width() == 7
