"""`to_datetime`, `to_timedelta`, `to_numeric`, and casts between text and other values."""

import random

import numpy as np
import pandas
import pytest

import kote.pandas

# Text in one format. The odd strings come after the rows that pandas is shown first.
FORMATS = {
    "%Y-%m-%d": ["2024-02-29", "1999-1-5", "0001-01-01", "9999-12-31"],
    "%Y-%m-%d %H:%M:%S": ["2024-02-29 23:59:59", "1969-12-31  1:2:3"],
    "%Y-%m-%dT%H:%M:%S.%f": ["2024-02-29T00:00:00.5", "1960-01-01T10:00:00.000001"],
    "%Y-%m-%dT%H:%M:%S%z": ["2024-02-29T00:00:00Z", "2024-03-01T00:00:00+00:00"],
    "%Y-%m-%d %H:%M%z": ["2024-02-29 00:00-05:30", "2024-03-01 12:00-0530"],
    "%d/%m/%Y": ["31/12/2020", "1/2/2021"],
    "%m/%d/%y %I:%M %p": ["12/31/68 12:05 AM", "1/2/69 12:05 pm", "1/2/00 1:05 PM"],
    "%a, %d %b %Y": ["Mon, 01 Jan 2024", "fri, 9 SEP 2024"],
    "%B %d, %Y": ["March 5, 2020", "may 31, 2021"],
    "%Y%m%d": ["20240229", "19991231"],
    "%Y-%j": ["2024-366", "2023-1"],
    "%H:%M": ["23:59", "0:00"],
    "ISO8601": ["2024-02-29", "2024-02-29T01:02", "2024-02-29 01:02:03.25", "2024-02", "20240229"],
    "mixed": ["2024-02-29", "3 May 2020", "2024-02-29 01:02:03"],
}
ODD = ["", "NaT", "nan", "unknown", "2023-02-29", " 2024-02-29", "2024-02-29 23:59:60", "13/13/13"]
NUMBERS = pandas.DataFrame(
    {
        "whole": [0, 1_700_000, -86_401, 5],
        "small": np.array([0, 23, -1, 5], "int8"),
        "nullable": pandas.array([1, None, -7, 90], "Int64"),
        "floats": [1.0, np.nan, -7.0, 90.0],
        "fractions": [1.5, np.nan, -7.123456789, 0.1],
        "huge": [1, 2**62, 3, 4],
    }
)


def _texts(values, *later, dtype="str"):
    return pandas.Series([None, *values * 20, *later], dtype=dtype, name="text")


@pytest.mark.parametrize("format", FORMATS)
def test_datetimes_in_a_format(check_code, format):
    values = FORMATS[format]
    check_code(f"pd.to_datetime(x, format={format!r})", _texts(values, "", "NaT"))
    check_code(f"pd.to_datetime(x, format={format!r}, utc=True)", _texts(values, dtype="string"))
    check_code(f"pd.to_datetime(x, format={format!r}, errors='coerce')", _texts(values, *ODD[:5]))
    for errors in ("raise", "coerce"):
        call = f"pd.to_datetime(x, format={format!r}, errors={errors!r})"
        check_code(call, _texts(values, *ODD), native=None)
    check_code("pd.to_datetime(x, errors='coerce')", _texts(values), native=None)


@pytest.mark.parametrize(
    ("values", "later", "options"),
    [
        (["2024-02-29 10:00:00"], [], ""),
        (["", "2024-02-29"], ["2024-13-01"], ""),
        (["13/02/2024"], ["01/02/2024"], ""),
        (["01/02/2024"], ["13/02/2024"], "dayfirst=True"),
        (["2024-02-29 10:00:00.5"], ["2024-02-29 10:00:00.123456789"], ""),
        (["2024-02-29 10:00+01:00"], ["2024-07-29 10:00+02:00"], ""),
        (["2024-02-29 10:00+01:00"], ["2024-07-29 10:00+02:00"], "utc=True"),
        (["2024-02-29 10:00+01:00"], ["2024-07-29"], "utc=True, format='ISO8601'"),
        (["2024-02-29"], ["2024-07-29 10:00Z"], "errors='coerce', format='ISO8601'"),
        (["never", "no"], ["29.02.2024"], "errors='coerce', format='%d.%m.%Y'"),
        (["2024-02-29"], [], "format='%Y-%Q'"),
        (["1/2/21 3:05"], ["12/31/70 23:59", "1/2/68 0:00", "13/2/99 1:00", "2024-02-29"], ""),
        (["1/2/21"], ["12/11/10", "2/13/00", "2/30/21"], "dayfirst=True, errors='coerce'"),
        (["01-Jan-21"], ["31-dec-12", "5-May-85"], "format='mixed'"),
        (["1/2/21 12:05 AM"], ["1/2/21 12:05 pm", "1/2/2021"], ""),
    ],
)
def test_dtype_warning_or_error_that_the_text_decides(check_code, values, later, options):
    check_code(f"pd.to_datetime(x, {options})", _texts(values, *later))


@pytest.mark.parametrize("format", FORMATS)
def test_damaged_text_is_read_as_pandas_reads_it(check_code, format):
    choose = random.Random(format).choice
    damaged = []
    for _ in range(150):
        text = choose(FORMATS[format])
        at = choose(range(len(text)))
        damaged.append(text[:at] + choose(["", *"0123569 -:/TZ.+"]) + text[at + choose([0, 1]) :])
    call = f"pd.to_datetime(x, format={format!r}, errors='coerce', utc=True)"
    check_code(call, _texts(FORMATS[format], *damaged))


def test_a_bad_date_raises_at_the_call(lazy):
    with pytest.raises(ValueError, match="day"):
        kote.pandas.to_datetime(lazy(_texts(["2024-02-29"], "2024-02-30")))


@pytest.mark.parametrize("name", NUMBERS)
@pytest.mark.parametrize("unit", ["D", "h", "s", "ms", "ns"])
def test_times_from_counts(check_code, name, unit):
    is_native = None if name == "huge" else True
    for function in ("to_datetime", "to_timedelta"):
        check_code(f"pd.{function}(x, unit={unit!r})", NUMBERS[name], native=is_native)
    code = f"pd.to_datetime(x, unit={unit!r}, origin='1899-12-30', utc=True)"
    check_code(code, NUMBERS[name], native=None)


def test_datetimes_from_fields(check_code):
    parts = pandas.DataFrame({"year": [2024, 1999], "Month": [2, 12], "days": [29, 31]})
    check_code("pd.to_datetime(x)", parts)
    check_code("pd.to_datetime(x.assign(hour=23, second=5), utc=True)", parts)
    check_code("pd.to_datetime(x.assign(year=2023))", parts)
    check_code("pd.to_datetime(x.assign(year=2023), errors='coerce')", parts, native=None)
    check_code("pd.to_datetime(x.assign(hour=24))", parts, native=False)
    check_code("pd.to_datetime(x['year'] * 10000 + 101, format='%Y%m%d')", parts)
    check_code("pd.to_datetime(pd.to_datetime(x), utc=True)", parts)


def test_timedeltas_from_text(check_code):
    clocks = ["00:00:01", "23:59:59", "1:2:3"]
    check_code("pd.to_timedelta(x)", _texts(clocks, "2 days", "25:00:00", "1ns"))
    check_code("pd.to_timedelta(x)", _texts(clocks, "soon"))
    check_code("pd.to_timedelta(x, errors='coerce')", _texts(clocks, "soon"))


@pytest.mark.parametrize(
    "values",
    [
        ["1", " -20 ", "007", "9007199254740993"],
        ["1", None],
        ["1.5", "1e-3", ".5", "-2.", "0.30000000000000004", "-0"],
        ["1.5", "+5", "inf", "", "\t3"],
        ["1", "TBD", "1,000", "1_0", "0x10", "1e"],
        ["1", "+5"],
        ["1", "18446744073709551615"],
        ["1.5", "99999999999999999999", "1e400"],
        ["True", "2"],
        ["n/a"],
    ],
)
@pytest.mark.parametrize("dtype", ["str", "string"])
def test_numbers_from_text(check_code, values, dtype):
    text = pandas.Series(values, dtype=dtype)
    is_usual = not any(value and len(value) > 19 for value in values) and values != ["1", "+5"]
    is_usual = is_usual and (dtype == "str" or not {"n/a", "TBD", "True"} & {*values})
    for errors in ("raise", "coerce"):
        check_code(f"pd.to_numeric(x, errors={errors!r})", text, native=is_usual or None)
    for target in ("float64", "int64", "int8", "Int64", "Float64"):
        check_code(f"x.astype({target!r})", text, native=None)


@pytest.mark.parametrize(
    "code",
    [
        "pd.to_numeric(x['whole'], downcast='integer')",
        "pd.to_numeric(x['whole'].abs(), downcast='unsigned')",
        "pd.to_numeric(x['nullable'], downcast='signed')",
        "pd.to_numeric(x['whole'].astype('category'))",
        "x.astype(str)",
        "(x['fractions'] * 1e16).astype(str).astype(float)",
        "(x['fractions'] / 1e4).astype('string')",
        "x.astype('category')",
        "x.astype({'whole': 'category', 'floats': 'Int64'}).astype({'whole': float})",
        "(x['small'] > 0).astype('category').astype(str)",
        "x['floats'].astype('category').astype(str).astype(object)",
        "x['whole'].astype(str).astype(bool)",
    ],
)
def test_casts(check_code, code):
    check_code(code, NUMBERS)


@pytest.mark.parametrize(
    "last", ["", " 10:00", " 10:00:00.5", " 10:00:00.0005", " 1:00:00.0000005"]
)
def test_casts_between_text_and_datetimes(check_code, last):
    text = _texts(["2024-02-29", "1969-12-31"], f"1950-01-01{last}", "3 May 2020")
    check_code("x.astype('datetime64[ns]').astype(str)", text)
    check_code("x.astype('datetime64[s]')", text)


@pytest.mark.parametrize(
    "format",
    ["%Y-%m", "%F %T.%f", "%a %A %b %B %e", "%y %j %u %w %U %W %G-%V", "%I:%M %p, 100%% é %D %R"],
)
def test_strftime(check_code, format):
    times = pandas.Series(pandas.date_range("1968-12-20", periods=400, freq="4567891s")).shift()
    check_code(f"x.dt.strftime({format!r})", times)
    check_code(
        f"x.dt.tz_localize('UTC').dt.tz_convert('Asia/Tokyo').dt.strftime({format!r})", times
    )
    check_code(f"x[:0].dt.strftime({format!r})", times, native=None)
