"""Random columns of every dtype, as source text.

A column repeats a few drawn values in a seeded order. That gives ties and groups, and lets long
columns cost Hypothesis no more than short ones.
"""

import numpy as np
import pandas
import pyarrow as pa
from hypothesis import strategies as st

INTEGERS = ["int64", "int32", "int16", "int8", "uint64", "uint32", "uint16", "uint8"]
UNITS = ["us", "ns", "ms", "s"]
ZONES = ["UTC", "Europe/Berlin", "America/New_York"]
WORDS = ["a", "b", "ab", "", "B", "é", "日本", "a b", "0", "a word longer than sixteen bytes", "😀"]

# Quarters add without rounding, so most sums are the same in any order.
_QUARTERS = st.integers(-40, 40).map(lambda quarters: quarters / 4)
_ODD_FLOATS = st.sampled_from([0.0, -0.0, np.inf, -np.inf, 0.1, 1e-7, 1000.001, 2.0**24 + 1])


def spread(values, seed, rows):
    """`rows` picks from `values`. Seeds 0 and 1 keep equal picks together, as in sorted data."""
    picks = np.random.default_rng(seed).integers(len(values), size=rows)
    return values.take(np.sort(picks) if seed < 2 else picks)


def _few(values, missing=False):
    if missing:
        values = st.one_of(values, values, values, st.none())
    return st.lists(values, min_size=1, max_size=9)


@st.composite
def _integers(draw, name, missing=False):
    limits = np.iinfo(name)
    values = st.integers(max(limits.min, -6), 12)
    if draw(st.integers(0, 4)) == 4:
        extremes = [limits.min, limits.max, limits.max - 1, limits.max // 2 + 1]
        values |= st.sampled_from(extremes) | st.integers(limits.min, limits.max)
    return draw(_few(values, missing))


@st.composite
def _floats(draw):
    values = _QUARTERS | _ODD_FLOATS if draw(st.integers(0, 2)) == 2 else _QUARTERS
    return draw(_few(values, draw(st.booleans())))


_ticks = _few(st.integers(-3, 3) | st.integers(-(10**9), 2 * 10**9), missing=True)
_words = _few(st.sampled_from(WORDS), missing=True)


@st.composite
def numpy_integers(draw):
    name = draw(st.just("int64") | st.sampled_from(INTEGERS))
    return f"np.array({draw(_integers(name))}, {name!r})"


@st.composite
def numpy_floats(draw):
    name = draw(st.sampled_from(["float64"] * 5 + ["float32"] * 2 + ["float16"]))
    return f"np.array({draw(_floats())}, 'float64').astype({name!r})"


@st.composite
def numpy_booleans(draw):
    return f"np.array({draw(_few(st.booleans()))})"


@st.composite
def strings(draw):
    dtype = draw(st.sampled_from(["str"] * 5 + ["string", "string[python]"]))
    return f"pandas.array({draw(_words)}, {dtype!r})"


@st.composite
def masked(draw):
    name = draw(st.sampled_from(["int64", "float64", "boolean", "float32", *INTEGERS]))
    if name == "boolean":
        return f"pandas.array({draw(_few(st.booleans(), missing=True))}, 'boolean')"
    values = draw(_floats() if "float" in name else _integers(name, missing=True))
    return f"pandas.array({values}, {name.title().replace('Ui', 'UI')!r})"


@st.composite
def categoricals(draw):
    labels = draw(st.sampled_from([WORDS, [3, 1, 2, 0, -5], [0.5, 2.0, -1.0]]))
    categories = draw(st.lists(st.sampled_from(labels), min_size=1, max_size=5, unique=True))
    codes = draw(_few(st.integers(-1, len(categories) - 1)))
    return f"pandas.Categorical.from_codes({codes}, {categories}, ordered={draw(st.booleans())})"


@st.composite
def times(draw):
    kind, unit = draw(st.sampled_from("MMm")), draw(st.sampled_from(UNITS))
    text = f"pandas.array(np.array({draw(_ticks)}, '{kind}8[{unit}]'))"
    if kind == "M" and draw(st.booleans()):
        text += f".tz_localize('UTC').tz_convert({draw(st.sampled_from(ZONES))!r})"
    return text


@st.composite
def arrow_backed(draw):
    unit = draw(st.sampled_from(UNITS))
    choices = {
        "int64()": _integers("int64", missing=True),
        "float64()": _floats() | _floats().map(lambda values: [*values, np.nan]),
        "string()": _words,
        "bool_()": _few(st.booleans(), missing=True),
        "large_string()": _words,
        "int16()": _integers("int16", missing=True),
        "uint8()": _integers("uint8", missing=True),
        "float32()": _floats(),
        "date32()": _few(st.integers(-5, 20_000), missing=True),
        f"timestamp({unit!r})": _ticks,
        f"timestamp({unit!r}, 'Europe/Berlin')": _ticks,
        f"duration({unit!r})": _ticks,
    }
    name = draw(st.sampled_from(list(choices)))
    return f"pandas.arrays.ArrowExtensionArray(pa.array({draw(choices[name])}, pa.{name}))"


@st.composite
def riders(draw):
    """Types that the engine lacks, which only travel with their rows."""
    return draw(
        st.one_of(
            _words.map(lambda words: f"np.array({words}, object)"),
            _few(st.sampled_from([1, 2.5, "a", None, np.nan])).map(
                lambda values: f"np.array({values}, object)"
            ),
            st.just("pandas.period_range('2020-01', periods=3, freq='M').array"),
            st.just("pandas.interval_range(0, 3).array"),
        )
    )


_FAMILIES = [
    *[numpy_integers(), numpy_floats()] * 4,
    *[strings(), masked()] * 2,
    numpy_booleans(),
    categoricals(),
    times(),
    arrow_backed(),
    riders(),
]

NAMES = {"np": np, "pa": pa, "pandas": pandas, "spread": spread, "inf": np.inf, "nan": np.nan}
"""What the source text of a column may refer to."""


@st.composite
def columns(draw, rows):
    values = draw(draw(st.sampled_from(_FAMILIES)))
    return f"spread({values}, {draw(st.integers(0, 30))}, {rows})"
