"""Making an index, sorting by it, taking its levels apart, and periods of time."""

from pandas import DataFrame, DatetimeIndex, Series

from .operands import call, has_plain_labels, is_comparable, keywords, labels, pick, scalar, slack
from .step import Step, step


@step(DataFrame)
def set_index(draw, x):
    keys = labels(draw, x, is_comparable, most=2)
    return Step(f"x = x.set_index({call(keys, **keywords(draw, drop=[False]))})", native=False)


@step(DataFrame, Series, weight=2)
def sort_index(draw, x):
    named = keywords(draw, ascending=[False], na_position=["first"], ignore_index=[True])
    if x.index.nlevels > 1:
        named |= keywords(draw, level=[0, 1, [1, 0]], sort_remaining=[False])
    native = x.index.nlevels == 1 and has_plain_labels(x) and is_comparable(x.index.dtype)
    return Step(f"x = x.sort_index({call(**named, kind='stable')})", native)


@step(DataFrame, Series, weight=2)
def take_levels_apart(draw, x):
    level = pick(draw, *range(x.index.nlevels))
    texts = [f"reset_index(level={level})", f"reset_index(level={level}, drop=True)"]
    if x.index.nlevels > 1:
        key, _ = scalar(draw, Series(x.index.get_level_values(level)))
        sections = [f"xs({key}, level={level}, drop_level={drop})" for drop in (True, False)]
        texts += [*sections, f"droplevel({level})", "swaplevel()"]
    return Step(f"x = x.{pick(draw, *texts)}", native=False)


@step(DataFrame)
def resample(draw, x):
    on = labels(draw, x, lambda dtype: dtype.kind == "M", most=1)[0]
    times = x.get(on)
    rule = "D"
    if isinstance(times, Series) and times.dtype.kind == "M" and times.notna().any():
        years = DatetimeIndex(times.dropna()).year
        # The rule suits the span, so that there are not millions of periods.
        rule = pick(draw, *["YE", "QS"] if years.max() > years.min() + 1 else ["W", "ME", "7h"])
    options = call(**keywords(draw, closed=["left", "right"], label=["left", "right"]))
    target = pick(
        draw,
        f"resample({rule!r}, on={on!r}, {options})",
        f"groupby(pd.Grouper(key={on!r}, freq={rule!r}, {options}))",
    )
    function = pick(draw, "size", "count", "sum", "max", "first", "nunique")
    chosen = labels(draw, x, is_comparable, most=1)
    code = f"x = x.{target}[{chosen[0]!r}].{function}()"
    return Step(code, native=False, slack=slack(x, [function], chosen))
