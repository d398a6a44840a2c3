"""Order statistics, distinct counts, products and pairs: of a whole object, or by group."""

from pandas import DataFrame, Series

from .grouping import groups
from .operands import call, dtypes, has_plain_labels, is_number, keywords, labels, pick, slack
from .step import Step, step

_SKIPNA = {"skipna": [False]}
_KEYWORDS = {
    "nunique": {"dropna": [False]},
    "median": _SKIPNA,
    "quantile": {
        "q": [0, 0.3, 0.75, 1, [0.9, 0.25]],
        "interpolation": ["lower", "higher", "midpoint", "nearest"],
    },
    "prod": _SKIPNA | {"min_count": [1, 3]},
    **dict.fromkeys(("any", "all", "idxmin", "idxmax"), _SKIPNA),
}
_OF_GROUPS = _KEYWORDS | dict.fromkeys(("first", "last"), _SKIPNA | {"min_count": [2]})
# These depend on neither the labels nor the size of the values.
_ALWAYS_NATIVE = ("nunique", "median", "any", "all", "first", "last")


def _step(x, target, chosen, native, function, named):
    values = dtypes(x, chosen)
    native = native and function in _ALWAYS_NATIVE and not named and bool(values)
    native = native and all(dtype in ("int64", "float64") for dtype in values)
    # A product is compared by its relative error alone.
    error = 0.0 if function == "prod" else None
    return Step(f"x = {target}.{function}({call(**named)})", native, slack=error, runs=True)


def _numbers(draw, x):
    if x.ndim == 1:
        return "x", None
    chosen = labels(draw, x, is_number)
    return f"x[{chosen}]", chosen


@step(DataFrame, Series, weight=2)
def of_all_rows(draw, x):
    function = pick(draw, *_KEYWORDS)
    named = keywords(draw, **_KEYWORDS[function])
    return _step(x, *_numbers(draw, x), has_plain_labels(x), function, named)


@step(DataFrame, Series, weight=3)
def of_groups(draw, x):
    function, grouped = pick(draw, *_OF_GROUPS), groups(draw, x)
    named = keywords(draw, **_OF_GROUPS[function])
    return _step(x, grouped.text, grouped.values, grouped.native, function, named)


@step(DataFrame, Series)
def summary(draw, x):
    target, chosen = _numbers(draw, x)
    if pick(draw, False, True):
        grouped = groups(draw, x)
        target, chosen = grouped.text, grouped.values
    texts = ["describe()", "describe([0.1, 0.5])"]
    if x.ndim == 2:
        texts += ["corr()", "corr(min_periods=3)", "cov()", "cov(ddof=0)"]
    text = pick(draw, *texts)
    # A correlation is at most 1 whatever the size of the values.
    error = slack(x, ["var"], chosen) + (1e-9 if text.startswith("corr") else 0)
    return Step(f"x = {target}.{text}", native=False, slack=error)
