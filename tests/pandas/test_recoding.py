"""Assigning several columns or NumPy's text, and the wider forms of filling and replacing."""

import numpy as np
import pandas
import pytest

FRAME = pandas.DataFrame(
    {
        "a": [1, 0, -3, 4],
        "b": [2.5, np.nan, np.nan, 0.0],
        "c": [np.nan, np.nan, 1.0, -7.25],
        "name": ["Li, Zoë", "$1,5", " ", "Li, Zoë"],
        "note": ["x", None, "y", "٣"],
        "nullable": pandas.array([1, None, 0, 5], "Int64"),
    },
    index=[7, 5, 6, 8],
)


@pytest.mark.parametrize(
    "code",
    [
        "x[['last', 'first']] = x['name'].str.split(',', n=1, expand=True)",
        "x[['a', 'b']] = x[['b', 'a']]",
        "x[['b', 'c']] = x[['b', 'c']].fillna(0).round()",
        "x[['b', 'new']] = 0",
        "x[['b', 'new']] = [1, 'one']",
        "x[['b', 'new']] = np.arange(8).reshape(4, 2)",
        "x[['b', 'new']] = x[['a']]",
        "x.loc[:, 'new'] = x['a'] * 2",
        "x.loc[:, 'b'] = x['a']",
        "x.loc[:, 'a'] = x['a'] * 2.0",
        "x.loc[:, 'a'] = x['b']",
        "x.loc[:, 'a'] = np.arange(4)",
        "x.loc[:, 'name'] = x['name'].str.lower()",
        "x.loc[:, 'name'] = 5",
        "x.loc[:, ['b', 'c']] = x[['c', 'b']] + 1",
        "x.loc[x['a'] > 0, ['b', 'name']] = [1.5, 'none']",
        "x.loc[x['a'] > 0, ['b', 'c']] *= 2",
        "x = x[['a', 'b']]; x.loc[x['a'] > 0] = 9",
        "x['new'] = np.where(x['a'] > 0, 'a long text with é', '')",
        "x['new'] = np.select([x['a'] > 1, x['b'].isna()], ['😀', 'a\\0b'], 'other')",
        "x['new'] = np.array(['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h'])[::2]",
        "x['new'] = np.where(x['a'] > 0, x['b'], x['c'])",
        "x = x[['a', 'b']]; x[x < 1] = 7",
        "x = x[['b', 'c']]; x[x['b'] > 1] = np.nan",
        "x['new'] = None; x.loc[x['a'] > 0, 'new'] = 'yes'; x.loc[x['a'] > 1, 'new'] = 2",
        "x['new'] = x[['name', 'name']].apply('-'.join, axis=1)",
        "x['new'] = x[['name', 'note']].fillna('').agg(', '.join, axis=1)",
    ],
)
def test_assignment(check_code, code):
    check_code(f"{code}; x", FRAME)


def test_text_that_is_not_unicode_is_left_to_pandas(check_code):
    check_code("x['new'] = np.array(['a', 'b', 'c', '\\ud800']); x", FRAME, native=None)


@pytest.mark.parametrize(
    "code",
    [
        "x['b'].add(x['c'], fill_value=0), x['b'].rdiv(x['a'], fill_value=1.5)",
        "x['b'].sub(1, fill_value=0), x[['b', 'c']].mul(2, fill_value=1)",
        "x[['b', 'c']].add(x[['b', 'c']].shift(), fill_value=0)",
        "x['b'].combine_first(x['c']), x['note'].combine_first(x['name'])",
        "x.dropna(axis=1), x.dropna(axis='columns', how='all'), x.dropna(axis=1, thresh=2.5)",
        "x[['a', 'b', 'name']].fillna(0), x[['note']].assign(one=1.0).fillna('?')",
        "x['name'].replace('[$,]', '', regex=True), x['note'].replace(r'\\d', 'n', regex=True)",
        "x['name'].replace(r'(\\w+), (\\w+)', r'\\2 \\1', regex=True)",
        "x.drop(columns='nullable').replace(r'^\\s*$', np.nan, regex=True)",
        "x['name'].replace({'L': 'l', ',': ''}, regex=True)",
        "x['note'].replace({'x': 1, 'y': 0}), x['a'].replace({1: 'one', 0: 'none'})",
        "x['a'].replace({n: -n for n in range(200)})",
        "x['nullable'].map({1: 'one', 5: 'five'}), x['nullable'].map({1: 2})",
    ],
)
def test_values(check_code, code):
    check_code(code, FRAME)


@pytest.mark.parametrize(
    "code",
    [
        "x.combine_first(x.shift().astype({'a': 'Int64'}).fillna({'a': 0}).astype({'a': int}))",
        "x.fillna(0)",
        "x = x[['a', 'b']]; x[x < 1] = np.nan; x",
        "x = x[['a', 'b']]; x[x > 9] = 0.5; x",
        "x[['name', 'note']].agg('-'.join, axis=1)",
        "x['note'].astype('category').replace({'x': 'y'})",
        "x['note'].astype('category').replace({'x': 'z'})",
        "x['b'].add(x['c'][1:], fill_value=0)",
        "x['note'].replace('x', None)",
        "x['a'].replace(1, None)",
    ],
)
def test_exact(check_code, code):
    check_code(code, FRAME, native=None)


@pytest.mark.parametrize(
    "pattern", [r"\D", r"\s+", r"[$,]", r"[^\w\s]+", r"[a-c\]]", r"[^]a]", r"\W"]
)
@pytest.mark.parametrize("new", ["", " ", "_", "é", "<>"])
def test_replacing_a_set_of_characters(check_code, pattern, new):
    ascii_ = "".join(map(chr, range(128)))
    text = pandas.Series(["$1,2  a]b\v\t_", None, "", "٣ é\u2003,, x", ascii_, "  "])
    check_code(f"x.str.replace({pattern!r}, {new!r}, regex=True)", text)
    check_code(f"x.replace({pattern!r}, {new!r}, regex=True)", text)


@pytest.mark.parametrize(
    "code",
    [
        "x, x.isna().sum(), x.dropna(), x['v'] == True, x['v'] != 0, x['v'].isin([True])",
        "x['v'].fillna(False), x['v'].fillna('no').astype(bool), x['v'].astype(str)",
        "x['v'].map({True: 1, False: 0}), x['v'].replace({True: 'y'}), x.replace(np.inf, np.nan)",
        "x.duplicated(['v', 'b']), x[['name', 'v']].drop_duplicates(keep='last')",
    ],
)
def test_booleans_with_gaps(check_code, code):
    check_code(f"x.loc[x['a'] >= 0, 'v'] = x['a'] > 0; {code}", FRAME.drop(columns="nullable"))
