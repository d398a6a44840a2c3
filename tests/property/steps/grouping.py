"""Group-bys: keys, options, column selection and every form of aggregate."""

from dataclasses import dataclass

from pandas import DataFrame, RangeIndex, Series

from .elementwise import predicate
from .operands import (
    call,
    dtypes,
    has_plain_labels,
    is_comparable,
    is_number,
    keywords,
    labels,
    pick,
    rarely,
    slack,
)
from .reductions import KEYWORDS, is_native, name_lists, names
from .step import Step, step


@dataclass(frozen=True)
class Groups:
    """The text of a group-by, the labels that it aggregates, and whether it must be native."""

    text: str
    values: list | None
    is_series: bool
    native: bool


def _keys(draw, x):
    """The first arguments of `groupby`, the labels they use up, and whether they are native."""
    forms = ["labels"] * 6 * (x.ndim - 1) + ["series", "condition", "array"]
    has_labels = not isinstance(x.index, RangeIndex) or rarely(draw)
    form = pick(draw, *forms, *["level"] * 3 * has_labels)
    if form == "level":
        level = pick(draw, 0, x.index.names[-1] or 0, list(range(x.index.nlevels)))
        by_name = isinstance(level, str) and pick(draw, False, True)
        levels = [x.index.get_level_values(n) for n in range(x.index.nlevels)]
        native = all(
            is_comparable(values.dtype) and values.dtype.kind in "bfO" for values in levels
        )
        return call(level) if by_name else call(level=level), [], native
    if form == "condition":
        return predicate(draw, x, depth=0)[0], [], False
    if form == "array":
        values = "x" if x.ndim == 1 else f"x.iloc[:, {pick(draw, 0, -1)}]"
        forms = f"{values}.to_numpy()", f"{values}.array", f"{values}.tolist()", "x.index"
        return pick(draw, *forms), [], False
    if x.ndim == 1:
        return "x", [], is_comparable(x.dtype)
    by = labels(draw, x, is_comparable)
    native = all(map(is_comparable, dtypes(x, by))) and "absent" not in by
    if form == "series":
        return f"[{', '.join(f'x[{key!r}]' for key in by)}]", by, False
    return call(pick(draw, by, by[0]) if len(by) == 1 else by), by, native


def groups(draw, x):
    keys, used, native = _keys(draw, x)
    choices = {"sort": [False], "dropna": [False], "observed": [True, False]}
    named = keywords(draw, **choices, **({"as_index": [False]} if x.ndim == 2 else {}))
    text = f"x.groupby({', '.join(filter(None, [keys, call(**named)]))})"
    native = native and has_plain_labels(x)
    if "as_index" in named:
        # A key whose name is a number, or an aggregate's, gets in the way as a column.
        native = native and all(label in tuple("abcdefg") for label in used)
    if x.ndim == 1:
        return Groups(text, None, True, native)
    form = pick(draw, "one", "one", "some", "all")
    if form == "all":
        values = [label for label in x.columns.tolist() if label not in used]
        return Groups(text, values, False, native and bool(values))
    values = labels(draw, x, pick(draw, is_number, is_number, None), most=1 if form == "one" else 3)
    if form == "some":
        return Groups(f"{text}[{values}]", values, False, native)
    by_attribute = values[0] in tuple("abcdefg") and pick(draw, False, True)
    return Groups(
        text + (f".{values[0]}" if by_attribute else f"[{values[0]!r}]"), values, True, native
    )


def _step(x, grouped, text, functions, native=True):
    # pandas picks the dtype of some narrow results by how the rows and blocks happen to lie.
    def is_sure(function, dtype):
        narrow = function in ("sum", "mean") and is_number(dtype) and dtype.itemsize < 8
        return is_native(function, dtype) and not narrow and "date32" not in str(dtype)

    values = dtypes(x, grouped.values)
    native = native and grouped.native and all(is_sure(f, d) for f in functions for d in values)
    return Step(
        f"x = {grouped.text}.{text}", native, slack=slack(x, functions, grouped.values), runs=True
    )


@step(DataFrame, Series, weight=4)
def aggregate(draw, x):
    function = draw(names)
    named = keywords(draw, **KEYWORDS.get(function, {})) if pick(draw, False, True) else {}
    return _step(x, groups(draw, x), f"{function}({call(**named)})", [function], native=not named)


@step(DataFrame, Series, weight=3)
def agg(draw, x):
    grouped, functions = groups(draw, x), draw(name_lists)
    forms = [call(functions), call(functions[0])]
    if grouped.is_series:
        forms.append(call(**{f"n{n}": function for n, function in enumerate(functions)}))
        forms.append(call([(f"n{n}", function) for n, function in enumerate(functions)]))
    elif grouped.values:
        pairs = [(pick(draw, *grouped.values), function) for function in functions]
        forms.append(call(dict(pairs)))
        forms.append(call({label: pick(draw, functions, function) for label, function in pairs}))
        forms.append(call(**{f"n{n}": pair for n, pair in enumerate(pairs)}))
        forms.append(", ".join(f"n{n}=pd.NamedAgg{pair}" for n, pair in enumerate(pairs)))
    return _step(x, grouped, f"agg({pick(draw, *forms)})", functions)


@step(DataFrame, Series)
def left_to_pandas(draw, x):
    text = pick(
        draw, "first()", "cumcount()", "head(2)", "nunique()", "ngroups", "transform('max')"
    )
    return Step(f"x = {groups(draw, x).text}.{text}", native=False)
