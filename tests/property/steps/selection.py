"""Selecting, assigning, dropping and renaming columns."""

from pandas import DataFrame, Series

from .elementwise import expression
from .operands import call, has_plain_labels, label, labels, pick
from .step import Step, step


@step(DataFrame, weight=2)
def one_column(draw, x):
    chosen = label(draw, x)
    by_attribute = chosen in tuple("abcdefg") and pick(draw, False, True)
    return Step(f"x = x.{chosen}" if by_attribute else f"x = x[{chosen!r}]", has_plain_labels(x))


@step(DataFrame)
def some_columns(draw, x):
    return Step(f"x = x[{labels(draw, x, most=4)}]", has_plain_labels(x))


@step(DataFrame, weight=3)
def assign(draw, x):
    target = pick(draw, "new", "other", label(draw, x))
    constant = pick(draw, None, None, None, None, "1", "2.5", "'text'", "True")
    value, native = (constant, True) if constant else expression(draw, x)
    forms = [f"x[{target!r}] = {value}"]
    if isinstance(target, str):
        forms += [
            f"x = x.assign(**{{{target!r}: {text}}})" for text in (value, f"lambda x: {value}")
        ]
    return Step(pick(draw, *forms), native and has_plain_labels(x) and not x.empty)


@step(DataFrame)
def assign_computed(draw, x):
    value = pick(draw, "np.arange(len(x)) % 3", "pandas.Series(np.arange(len(x)) / 2, x.index)")
    return Step(f"x['given'] = {value}", native=False)


@step(DataFrame)
def drop(draw, x):
    chosen = labels(draw, x, most=2)
    forms = [
        f"x = x.drop({call(columns=chosen)})",
        f"x = x.drop({call(chosen[0], axis=1)})",
        f"x = x.drop({call(columns=[*chosen, 'absent'], errors='ignore')})",
        f"del x[{chosen[0]!r}]",
    ]
    return Step(pick(draw, *forms), has_plain_labels(x))


@step(DataFrame)
def rename_columns(draw, x):
    names = {old: pick(draw, "renamed", "a", "b", 7) for old in labels(draw, x, most=2)}
    return Step(f"x = x.rename(columns={names})", has_plain_labels(x))


@step(Series)
def rename_series(draw, x):
    return Step(f"x = x.rename({pick(draw, 'renamed', None, 3)!r})", native=True)


@step(Series)
def to_frame(draw, x):
    return Step("x = x.to_frame('a')", native=False)
