"""Aggregates of a whole Series or frame."""

from hypothesis import strategies as st
from pandas import DataFrame, Series

from .operands import (
    call,
    dtypes,
    has_plain_labels,
    is_comparable,
    is_number,
    keywords,
    labels,
    pick,
    slack,
)
from .step import Step, step

KEYWORDS = {
    "sum": {"skipna": [False], "numeric_only": [True], "min_count": [1, 3]},
    "mean": {"skipna": [False], "numeric_only": [True]},
    "min": {"skipna": [False], "numeric_only": [True]},
    "max": {"skipna": [False], "numeric_only": [True]},
    "count": {},
    "std": {"skipna": [False], "numeric_only": [True], "ddof": [0, 2]},
    "var": {"skipna": [False], "numeric_only": [True], "ddof": [0, 2]},
}
names = st.sampled_from([*KEYWORDS, "size"])
name_lists = st.lists(names, min_size=1, max_size=3, unique=True)


def is_native(function, dtype):
    """Whether the engine must compute this aggregate of a column of `dtype`."""
    if function == "size":
        return True
    if function in ("count", "min", "max"):
        return is_comparable(dtype)
    return is_comparable(dtype) and is_number(dtype)


def _step(x, text, functions, chosen=None, native=True):
    native = native and has_plain_labels(x) and bool(dtypes(x, chosen))
    native = native and all(is_native(f, dtype) for f in functions for dtype in dtypes(x, chosen))
    runs = bool(set(functions) - {"size", "count"})
    return Step(f"x = {text}", native, slack=slack(x, functions, chosen), runs=runs)


def _numbers(draw, x):
    """The text of `x` or of some of its numeric columns, and the labels of those."""
    if x.ndim == 1 or pick(draw, False, False, True):
        return "x", None
    chosen = labels(draw, x, is_number)
    return f"x[{chosen}]", chosen


@step(DataFrame, Series, weight=3)
def reduce(draw, x):
    function = pick(draw, *KEYWORDS)
    named = keywords(draw, **KEYWORDS[function])
    text, chosen = _numbers(draw, x)
    text = f"{text}.{function}({call(**named)})"
    nothing_left = "numeric_only" in named and not any(map(is_number, dtypes(x, chosen)))
    return _step(x, text, [function], chosen, named.get("ddof", 1) < 2 and not nothing_left)


@step(DataFrame, Series)
def size(draw, x):
    return Step("x = x.size", native=True)


@step(DataFrame, Series)
def agg(draw, x):
    text, chosen = _numbers(draw, x)
    functions = draw(name_lists)
    keys = chosen or (["p", "q"] if x.ndim == 1 else x.columns.tolist())
    by_key = {key: pick(draw, *functions) for key in keys}
    forms = [call(functions), call(functions[0]), call(by_key)]
    if x.ndim == 1:
        forms.append(call(**by_key))
    elif keys:
        forms.append(call(dict.fromkeys(keys, functions)))
        forms.append(call(**{f"n{n}": pair for n, pair in enumerate(by_key.items())}))
    step = _step(x, f"{text}.agg({pick(draw, *forms)})", functions, chosen)
    # The form may leave some of the functions out.
    return Step(step.code, step.native, slack=step.slack)
