"""`cut`, `qcut` and the `cat` accessor."""

import numpy as np
import pandas
import pytest

VALUES = pandas.DataFrame(
    {
        "float": [0.0, 0.5, np.nan, 2.0, 6.0, -3.0, 100.0, 2.0],
        "single": np.array([0.1, 0.5, np.nan, 2, 6, -3, 100, 2], "float32"),
        "int": [0, 1, 5, 2, 6, -3, 100, 2],
        "nullable": pandas.array([0, 1, None, 2, 6, -3, 100, 2], "Int64"),
    }
)


@pytest.mark.parametrize("name", VALUES)
@pytest.mark.parametrize(
    "code",
    [
        "pd.cut(x, [-1, 0, 2, 6, np.inf], labels=['a', 'b', 'c', 'd'])",
        "pd.cut(x, bins=[0, 2, 6], include_lowest=True)",
        "pd.cut(x, [0.1, 2, 6], right=False, include_lowest=True, retbins=True)",
        "pd.cut(x, range(-10, 200, 5), labels=False)",
        "pd.cut(x, np.arange(0, 50), right=False, labels=False)",
        "pd.cut(x, [0, 2, 2, 6], duplicates='drop', retbins=True)",
        "pd.cut(x, [0, 2, 6, 9], labels=['a', 'b', 'a'], ordered=False)",
        "pd.cut(x, 3, precision=1, retbins=True)",
        "pd.cut(x, 4, right=False).value_counts()",
        "pd.qcut(x, 3, retbins=True)",
        "pd.qcut(x, [0, 0.1, 0.9, 1], labels=False)",
        "pd.qcut(x, 10, duplicates='drop')",
        "pd.qcut(x.dropna(), 2, labels=[5, 4]).astype(int)",
        "pd.cut(x, [0, 2, 2, 6])",
        "pd.cut(x, [2, 0])",
        "pd.cut(x, [0, 2], labels=['a', 'b'])",
        "pd.cut(x, 0)",
    ],
)
def test_bins(check_code, name, code):
    check_code(code, VALUES[name])


@pytest.mark.parametrize(
    "code",
    [
        "x.cat.codes",
        "x.cat.categories, x.cat.ordered",
        "x.cat.add_categories('new').fillna('new')",
        "x.cat.add_categories(list(map(str, range(200))))",
        "x.cat.rename_categories({'a': 'z'})",
        "x.cat.set_categories(['b', 'q'], ordered=True)",
        "x.cat.reorder_categories(['a', 'b', 'unused']).cat.as_ordered().min()",
        "x.cat.remove_categories('b')",
        "x.cat.remove_unused_categories()",
        "x.cat.add_categories('a')",
        "x.astype(pd.CategoricalDtype(['a', 'b'], ordered=True))",
        "x.astype(object)",
    ],
)
def test_categories(check_code, code):
    values = pandas.Categorical(["a", None, "b", "a"], ["b", "unused", "a"])
    check_code(code, pandas.Series(values, [4, 3, 2, 1], name="kind"))
