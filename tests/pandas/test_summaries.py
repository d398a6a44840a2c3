"""What a first look at a table asks for, and looking again."""

import io

import numpy as np
import pandas
import pytest

import kote
from kote.pandas.face.state import is_lazy


@pytest.fixture
def flats():
    random = np.random.default_rng(8)
    size = 300
    seconds = pandas.to_timedelta(random.integers(0, 10**8, size), "s")
    return pandas.DataFrame(
        {
            "id": np.arange(size),
            "rooms": random.integers(1, 5, size),
            "rent": np.where(random.random(size) < 0.1, np.nan, random.lognormal(6, 1, size)),
            "area": pandas.array(random.choice(np.array(["north", "old town", None]), size), "str"),
            "kind": pandas.Categorical(random.choice(["a", "b"], size), ["b", "c", "a"]),
            "free": random.random(size) < 0.3,
            "seen": (pandas.Timestamp("2020-01-01") + seconds).where(random.random(size) < 0.9),
            "floor": pandas.array(random.choice(np.array([1, 2, None]), size), "Int64"),
        }
    )


def info_of(obj, **options):
    buffer = io.StringIO()
    obj.info(buf=buffer, **options)
    return buffer.getvalue()


def running(code):
    return lambda df: eval(code, {"df": df, "info_of": info_of})


@pytest.mark.parametrize(
    "code",
    [
        "df.describe()",
        "df.describe(include='all', percentiles=[0.1, 0.5])",
        "df.describe(exclude='number')",
        "df[['area', 'free']].describe()",
        "df[['id', 'area']].describe(include='object')",
        "df.seen.describe(), df.kind.describe()",
        "df.mode(), df.rooms.mode(), df.area.mode(), df.mode(numeric_only=True)",
        "df.rent.skew(), df.rooms.kurt(), df.rent.sem(ddof=0), df[['rent', 'free']].skew()",
        "df.id.is_unique, df.rent.is_unique, df.rent.hasnans, df.id.hasnans",
        "df.id.is_monotonic_increasing, df.rooms.is_monotonic_decreasing",
        "df.rent.equals(df.rent + 0), df[['id', 'area']].equals(df[['id', 'area']].shift(0))",
        "df.rent.equals(df.rent.fillna(0))",
        "df[['id', 'rooms', 'rent', 'floor']].corr(method='spearman')",
        "df[['id', 'rent']].corrwith(df.rooms)",
        "df.select_dtypes(['number', 'category'], exclude='float64')",
        "info_of(df), info_of(df.rent), info_of(df, verbose=False, memory_usage=False)",
        "info_of(df[df.free].drop(columns='area'), show_counts=False)",
        "df.duplicated().sum(), df.duplicated(['rooms', 'free', 'area'], keep='last')",
        "df.assign(id=df.id % 290)[['id', 'free', 'kind']].drop_duplicates(keep=False)",
    ],
)
def test_summaries_are_native(check, flats, code):
    check(running(code), flats, rtol=1e-10)


@pytest.mark.parametrize(
    "code",
    [
        "df.describe(include='timedelta')",
        "df.describe(include='all', exclude='number')",
        "df.select_dtypes()",
        "df.area.mode(dropna=False), df[df.id < 0].rooms.mode()",
        "(df.rooms * 0).skew(), df.rent.head(2).kurt()",
        "df.skew()",
        "df.memory_usage(deep=True), info_of(df, memory_usage='deep')",
    ],
)
def test_odd_and_bad_input_gives_pandas_answer(check, flats, code):
    check(running(code), flats, native=None, rtol=1e-10)


def test_each_dtype(check, series):
    frame = pandas.DataFrame({"x": series, "n": [0, 1, 2, 3, 4, 0, 6, 7], "m": 0})
    for code in (
        "df.x.mode()",
        "df.x.is_unique, df.x.hasnans, df.x.is_monotonic_increasing",
        "info_of(df, memory_usage=False)",
        "df.duplicated()",
    ):
        check(running(code), frame, native=None)


@pytest.mark.parametrize("kind", ["few values", "wide range", "both signs", "one outlier"])
def test_quantiles_of_many_rows(check, kind):
    random = np.random.default_rng(1)
    values = {
        "few values": random.integers(0, 5, 40_000).astype(float),
        "wide range": random.integers(-(2**62), 2**62, 40_000),
        "both signs": random.normal(size=40_000).round(2),
        "one outlier": np.r_[random.integers(0, 1000, 40_000), 2**60],
    }[kind]
    fractions = [0, 0.001, 0.25, 0.5, 0.5001, 0.99, 1]
    with kote.options.override(threads=2):
        check(lambda s: s.quantile(fractions, interpolation="lower"), pandas.Series(values))


LOOKS = {
    "repr": repr,
    "html": lambda df: df._repr_html_(),
    "column": lambda df: repr(df.rent),
    "head": lambda df: repr(df.head()),
    "tail": lambda df: df.tail(3)._repr_html_(),
    "info": lambda df: info_of(df, memory_usage=False),
    "size": lambda df: info_of(df[["rooms", "rent"]]),
}
STEPS = {
    "filtered": lambda df: df[df.rooms > 1].assign(double=lambda d: d.rent * 2),
    "sorted": lambda df: df.sort_values(["rooms", "id"], ascending=False),
    "grouped": lambda df: df.groupby(["id", "free"])[["rooms", "rent"]].max(),
}


@pytest.mark.parametrize("step", STEPS.values(), ids=STEPS)
@pytest.mark.parametrize("look", LOOKS.values(), ids=LOOKS)
def test_looking_again_runs_nothing(lazy, flats, step, look):
    df = step(lazy(flats))
    text = look(df)
    with kote.profile() as profile:
        assert look(df) == text
    assert profile.plans == 0
    assert is_lazy(df)
    assert text == look(step(flats))


def test_a_change_shows_in_the_next_look(lazy, flats):
    ours, theirs = (df[df.rooms > 1] for df in (lazy(flats), flats))
    for _ in range(2):
        for df in ours, theirs:
            df["rent"] = df.rent.fillna(0) + df.id.cumsum()
            df.iloc[1, 1] += 5
        for look in (*LOOKS.values(), lambda df: repr(df.describe())):
            assert look(ours) == look(theirs)


@pytest.mark.parametrize(
    "options",
    [
        ("display.max_rows", 5),
        ("display.max_rows", 1),
        ("display.min_rows", None),
        ("display.min_rows", 3, "display.max_columns", 4),
        ("display.show_dimensions", False, "display.precision", 1),
        ("display.max_rows", None),
        ("display.large_repr", "info", "display.memory_usage", False),
    ],
)
def test_display_options(lazy, flats, options):
    with pandas.option_context(*options):
        for look in list(LOOKS.values())[:5]:
            assert look(STEPS["filtered"](lazy(flats))) == look(STEPS["filtered"](flats))


def test_dropping_duplicates_after_counting_them_finds_them_once(lazy, flats):
    df = lazy(pandas.concat([flats, flats.head(3)], ignore_index=True))
    assert df.duplicated().sum() == 3
    with kote.profile() as profile:
        assert len(df.drop_duplicates()) == len(flats)
    assert profile.plans == 0


@pytest.mark.parametrize(
    "code",
    [
        "df.groupby('area').rent.nlargest(2)",
        "df[df.area == 'north'].groupby('area').rooms.nsmallest(3)",
        "df.groupby(['area', 'rooms']).ngroup()",
        "df.groupby(df.id % 40).area.value_counts(normalize=True)",
        "df.groupby('area')[['rooms', 'rent']].agg(len)",
        "df.ffill().bfill().groupby('free').resample('W', on='seen').id.size()",
        "df.dropna(subset='seen').set_index('seen').between_time('22:00', '3:30')",
        "(df[['rooms', 'area']] == 1).sum()",
        "df.groupby('rooms').rent.agg(['sem', 'count'])",
        "df.groupby(['rooms', 'free']).rent.describe()",
        "df.ffill().bfill().groupby('area').resample('MS', on='seen').rooms.max()",
        "df.ffill().bfill().set_index('seen').groupby('free').resample('YE').agg({'id': 'sum'})",
        "df.resample('QS', on='seen').agg(most=('rent', 'max'))",
        "df.resample('W', on='seen').rooms.ohlc()",
        "df.resample('ME', on='seen').rent.quantile(0.3)",
        "df.dropna(subset='seen').set_index('seen').sort_index().rooms.resample('W').ffill()",
        "df.rent.rolling(5, min_periods=2).agg(['mean', 'max'])",
    ],
)
def test_reports_by_group_and_period_are_native(check, flats, code):
    check(running(code), flats, rtol=1e-10)


def test_a_function_of_repeated_text_is_right_in_every_order_and_run(tmp_path, assert_same):
    path = tmp_path / "pages.csv"
    pages = pandas.Series(np.random.default_rng(2).integers(0, 300, 6000)).map("/p/{}?x".format)
    pandas.DataFrame({"url": pages.mask(pages.index % 97 == 0), "n": range(6000)}).to_csv(path)

    def report(library):
        df = library.read_csv(path)
        df["path"] = df.url.str.replace("?x", "").str.upper()
        df = df[df.path.str.len() > 4].sort_values(["path", "n"])
        df["before"] = df.path.shift()
        return df.path.value_counts().sort_index(), df.tail(), (df.path != df.before).sum(), df

    assert_same(report(kote.pandas), report(pandas))
