"""`resample`, and `Grouper` as a key."""

import pandas
import pytest
from pandas import Grouper


@pytest.fixture(params=[None, "Europe/Paris"])
def visits(request):
    hours = pandas.to_timedelta([50, 0, 49, 24, 2000, None, 25, 72], "h")
    return pandas.DataFrame(
        {
            "at": (pandas.Timestamp("2024-03-29", tz=request.param) + hours).as_unit("s"),
            "page": list("abaabbab"),
            "clicks": [5, 2, 7, 1, 8, 3, 6, 4],
        }
    )


@pytest.mark.parametrize("rule", ["5h", "D", "W", "ME", "MS"])
def test_empty_periods_are_filled_in(check, visits, rule):
    functions = ["sum", "mean", "first", "max", "size", "nunique"]
    check(lambda df: df.set_index("at").clicks.resample(rule).agg(functions), visits)


@pytest.mark.parametrize(
    "options", [{"closed": "right"}, {"label": "right"}, {"origin": "end"}, {"offset": "1h"}]
)
def test_options(check, visits, options):
    check(lambda df: df.resample("24h", on="at", **options).last(), visits.dropna())


def test_groupers(check, visits):
    def results(df):
        monthly = Grouper(key="at", freq="ME")
        keys = monthly, [monthly, "page"], Grouper(key="page"), ["clicks", Grouper(key="page")]
        return [df.groupby(key).clicks.sum() for key in keys]

    check(results, visits)


def test_a_level_of_periods_keeps_its_freq(check, visits):
    def of_one_page(df):
        return df.groupby([Grouper(key="at", freq="D"), "page"]).clicks.sum().xs("a", level=1)

    check(of_one_page, visits.dropna(), native=None)


def test_other_methods_fall_back(check, visits):
    check(lambda df: df.resample("W", on="at").clicks.transform("sum"), visits, native=False)
    check(lambda df: df.groupby(Grouper(key="at", freq="W")).cumcount(), visits, native=False)


@pytest.mark.parametrize("in_order", [True, False])
def test_later_changes_are_seen_as_in_pandas(check, visits, in_order):
    def sums(df):
        weeks = df.resample("W", on="at")
        before = weeks.clicks
        df["clicks"] = df.clicks * 10
        return before.sum(), weeks.clicks.sum()

    check(sums, visits.dropna().sort_values("at") if in_order else visits, native=None)


def test_errors_come_at_the_call(lazy, visits):
    with pytest.raises(ValueError, match="requency"):
        lazy(visits).resample("fortnight", on="at")
    with pytest.raises(TypeError):
        lazy(visits).resample("D", on="clicks")
    with pytest.raises(KeyError):
        lazy(visits).groupby(Grouper(key="absent", freq="D"))
