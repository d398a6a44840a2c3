"""Users' functions, loops over rows, and single cells."""

from pandas import DataFrame, Series

from .grouping import groups
from .operands import label, pick, scalar, series
from .step import Step, step

OF_VALUES = (
    "lambda v: v",
    "repr",
    "lambda v: type(v).__name__",
    "lambda v: len(str(v))",
    "lambda v: str(v) if len(str(v)) % 2 else None",
    "lambda v: len(str(v)) / 2 if len(str(v)) % 3 else 1",
    "pd.isna",
)
OF_ROWS = ("lambda r: r", "lambda r: repr(r.tolist())", "lambda r: r.iloc[-1]", "lambda r: r.name")
OF_GROUPS = ("len", "lambda g: repr(g.index.tolist())", "lambda g: repr(g.values.tolist())")


@step(DataFrame, Series)
def of_values(draw, x):
    values, function = series(draw, x)[0], pick(draw, *OF_VALUES)
    call = pick(draw, "apply({})", "map({})", "map({}, na_action='ignore')").format(function)
    return Step(f"x = {values}.{call}", native=False)


@step(DataFrame)
def of_rows(draw, x):
    code = pick(
        draw,
        f"x.apply({pick(draw, *OF_ROWS)}, axis=1)",
        f"x.apply({pick(draw, 'lambda c: c', 'lambda c: c.count()', 'lambda c: c.isna()')})",
        "pd.Series([repr((n, r.dtype, r.tolist())) for n, r in x.iterrows()])",
        "pd.Series([repr(r) for r in x.itertuples()])",
    )
    return Step(f"x = {code}", native=False)


@step(DataFrame, Series)
def of_groups(draw, x):
    grouped, function = groups(draw, x), pick(draw, *OF_GROUPS)
    calls = [f"apply({function})", "apply(lambda g: g.head(1))", "filter(lambda g: len(g) > 1)"]
    if grouped.is_series:
        calls += ["transform(lambda g: g)", f"agg(['count', {function}])"]
    elif grouped.values:
        first, last = grouped.values[0], grouped.values[-1]
        calls += [
            f"agg({{{first!r}: 'count', {last!r}: {function}}})",
            f"agg(p=({first!r}, {function}), q=({last!r}, 'size'))",
        ]
    return Step(f"x = {grouped.text}.{pick(draw, *calls)}", native=False)


@step(DataFrame)
def one_cell(draw, x):
    if x.empty:
        return Step("x = x.iloc[0]", native=False)
    row, position = pick(draw, 0, -1, len(x) // 2), pick(draw, *range(x.shape[1]))
    code = pick(
        draw,
        f"x = x.iloc[{row}]",
        f"x = x.loc[x.index[{row}]]",
        f"x = pd.Series([repr(x.iat[{row}, {position}])])",
        f"x = pd.Series([repr(x.loc[x.index[{row}], {label(draw, x)!r}])])",
        f"x.iat[{row}, {position}] = {scalar(draw, x.iloc[:, position])[0]}",
    )
    return Step(code, native=False)
