"""Reshaping, picking rows by position or label, and summaries."""

from hypothesis import strategies as st
from pandas import DataFrame, Series

from .operands import call, is_comparable, is_number, keywords, label, labels, pick, slack
from .step import Step, step


def _positions(draw, x):
    return draw(st.lists(st.integers(-len(x), max(len(x) - 1, 0)), max_size=4))


@step(DataFrame, Series, weight=2)
def pick_rows(draw, x):
    positions = _positions(draw, x)
    chosen = f"x.index[{positions}]"
    text = pick(
        draw,
        f"take({positions})",
        f"iloc[{positions}]",
        f"sample({call(frac=0.5, random_state=1, **keywords(draw, replace=[True]))})",
        f"loc[{chosen}]",
        f"drop({chosen})",
        f"reindex({chosen})",
        f"reindex({[*positions, 99]})",
    )
    return Step(f"x = x.{text}", native=False)


@step(DataFrame)
def assign_other_rows(draw, x):
    source = f"x[{label(draw, x)!r}]"
    part = pick(draw, f"[{source}.notna()]", ".iloc[::-2]", f".take({_positions(draw, x)})")
    return Step(f"x = x.assign(part={source}{part})", native=False)


@step(DataFrame)
def pivot_table(draw, x):
    down, across = (label(draw, x, is_comparable) for _ in range(2))
    values, function = label(draw, x, is_number), pick(draw, "count", "max", "sum", "nunique")
    named = keywords(draw, margins=[True], dropna=[False], fill_value=[0])
    code = f"x = x.pivot_table({call(values, down, across, function, **named)})"
    return Step(code, native=False, slack=slack(x, [function], [values]))


@step(DataFrame, weight=2)
def reshape(draw, x):
    first, second, third = (label(draw, x, is_comparable) for _ in range(3))
    dummies = keywords(draw, dummy_na=[True], drop_first=[True], dtype=["int8"])
    text = pick(
        draw,
        f"pd.get_dummies(x, {call(columns=[first], **dummies)})",
        f"pd.crosstab(x[{first!r}], x[{second!r}], {call(**keywords(draw, margins=[True]))})",
        f"x.pivot({call(index=first, columns=second, values=third)})",
        f"x.groupby({[first, second]!r})[{third!r}].first().unstack({pick(draw, 0, 1)})",
        f"x.melt({call([first], labels(draw, x), **keywords(draw, ignore_index=[False]))})",
        f"x[{labels(draw, x)!r}].stack()",
    )
    return Step(f"x = {text}", native=False)


@step(DataFrame, Series)
def summarise(draw, x):
    texts = ["x.mode()", "x.duplicated()"]
    if x.ndim == 1:
        texts += ["x.is_unique", "x.hasnans", "x.is_monotonic_increasing"]
    else:
        texts += ["x.select_dtypes('number')"]
    return Step(f"x = {pick(draw, *texts)}", native=False)
