"""Random plain pandas frames, as source text: sizes, labels and indexes."""

import pandas
from hypothesis import strategies as st

from .columns import columns

_ROWS = st.sampled_from([12, 7, 33, 20, 70, 5, 3, 2, 1, 0, 130, 300, 2500])
_ODD_LABELS = ["a", "", "index", "level_0", "size", "sum", "a b", "é", 0, 1, -1, 2.5]


def frame_of(arrays, labels, index):
    frame = pandas.DataFrame(
        {n: pandas.Series(values, dtype=values.dtype) for n, values in enumerate(arrays)},
        index=pandas.RangeIndex(len(index)),
    )
    return frame.set_axis(labels, axis=1).set_axis(index, axis=0)


@st.composite
def _labels(draw, count):
    letters = list("abcdefg"[:count])
    style = draw(st.sampled_from(["letters"] * 12 + ["odd", "repeated", "range", "named", "pairs"]))
    if style == "odd":
        odd = st.lists(st.sampled_from(_ODD_LABELS), min_size=count, max_size=count, unique=True)
        return f"pandas.Index({draw(odd)})"
    if style == "repeated":
        return f"pandas.Index({[draw(st.sampled_from('abc')) for _ in letters]})"
    if style == "range":
        return f"pandas.RangeIndex({count})"
    if style == "pairs":
        return f"pandas.MultiIndex.from_arrays([{list('xxyyzzz'[:count])}, {letters}])"
    return f"pandas.Index({letters}, name={'field' if style == 'named' else None!r})"


@st.composite
def _indexes(draw, rows):
    style = draw(st.sampled_from(["default"] * 7 + ["range", "shuffled", "any", "dates", "levels"]))
    name = draw(st.sampled_from([None, "key", "key", "a"]))
    if style == "default":
        return f"pandas.RangeIndex({rows})"
    if style == "range":
        start, step = draw(st.integers(-3, 10)), draw(st.sampled_from([1, 2, -1, -3]))
        return f"pandas.RangeIndex({start}, {start + step * rows}, {step}, name={name!r})"
    if style == "shuffled":
        return f"pandas.Index(np.random.default_rng(0).permutation({rows}), name={name!r})"
    if style == "dates":
        return f"pandas.date_range('2024-03-30', periods={rows}, freq='D', name={name!r})"
    # pandas has no float16 index.
    level = columns(rows).filter(lambda text: "float16" not in text)
    if style == "any":
        return f"pandas.Index({draw(level)}, name={name!r})"
    names = draw(st.sampled_from([[name, "inner"], [name, "inner"], [1, 0]]))
    levels = f"[{draw(level)}, {draw(level)}]"
    return f"pandas.MultiIndex.from_arrays({levels}, names={names})"


@st.composite
def frames(draw):
    rows, count = draw(_ROWS), draw(st.sampled_from([3, 4, 2, 5, 3, 4, 6, 2, 1, 0]))
    arrays = "".join(f"    {draw(columns(rows))},\n" for _ in range(count))
    return f"frame_of([\n{arrays}], {draw(_labels(count))}, {draw(_indexes(rows))})"
