"""kote gives pandas' answer to a merge, a lookup or a concatenation of two random frames.

The frames draw their keys from the same few values, which frames made apart would seldom share.
"""

import os
import random
import warnings

import numpy as np
import pandas
import pytest

import kote
import kote.pandas
from kote.pandas.face.state import from_plan, plan_of

from .comparison import assert_same
from .engines import engine

EXAMPLES = int(os.environ.get("KOTE_TEST_EXAMPLES", "800")) // 4
SEED = int(os.environ.get("KOTE_TEST_SEED", "0"))

NUMBERS = ["int64", "int32", "uint8", "uint64", "float64", "float32", "Int64", "Int8", "Float64"]
TIMES = ["M8[us]", "M8[s]", "M8[ns]", "datetime64[us, UTC]", "datetime64[s, Asia/Tokyo]"]
FAMILIES = [
    ["int64"],
    ["int64", "int32", "float64"],
    ["str"],
    NUMBERS,
    ["int64", "int64[pyarrow]", "int16[pyarrow]", "double[pyarrow]", "Int64"],
    ["str", "category", "backward category", "short category"],
    ["str", "string", "string[pyarrow]", "object", "large_string[pyarrow]"],
    ["int64", "number category"],
    ["bool", "boolean", "bool[pyarrow]", "int64"],
    TIMES,
    ["m8[us]", "m8[s]", "timestamp[us][pyarrow]", "int64"],
]
DTYPES = [*sorted({name for family in FAMILIES for name in family}), "period[D]", "complex128"]
WORDS = ["b", "", "é", "a word longer than sixteen bytes", "a", "B"]
HOWS = ["inner", "left", "right", "outer"] * 2 + ["left_anti", "right_anti"]


def array_of(name, picks):
    """Small whole numbers as values of a dtype. -1 is missing, if the dtype has such a value."""
    if "category" in name:
        labels = [3, 1, 0, 2, 5, 4] if name.startswith("number") else WORDS
        array = pandas.Categorical.from_codes(picks, labels)
        changed = {"backward category": labels[::-1], "short category": labels[:4]}
        return array.set_categories(changed.get(name, labels))
    if "str" in name or name == "object":
        return pandas.Series([None if n < 0 else WORDS[n] for n in picks], dtype=name).array
    if name in ("int64", "int32", "uint8", "uint64", "bool", "complex128"):
        return np.maximum(picks, 0).astype(name)
    if name.startswith(("M8", "m8", "datetime", "timestamp", "period")):
        kind = "m" if name.startswith("m8") else "M"
        times = pandas.Series(np.array([None if n < 0 else n for n in picks], f"{kind}8[D]"))
        if "," in name:
            times = times.dt.tz_localize("UTC")
        return (times.dt.to_period("D") if "period" in name else times.astype(name)).array
    convert = bool if "bool" in name else int
    return pandas.array([None if n < 0 else convert(n) for n in picks], name)


def column(rng, name, rows, ordered=False):
    values = range(rng.choice([0, 0, -1] if not ordered else [0] * 15 + [-1]), 6)
    if rows <= len(values) and rng.random() < 0.5:
        picks = rng.sample(values, rows)
    else:
        picks = rng.choices(rng.sample(values, rng.randint(1, 6)), k=rows)
    if ordered or rng.random() < 0.25:
        picks.sort()
    array = array_of(name, np.array(picks, np.int64))
    return pandas.Series(array, dtype=name if name == "object" else None)


def key_dtypes(rng, families=FAMILIES):
    family = rng.choice(families)
    first = rng.choice(family)
    return first, first if rng.random() < 0.6 else rng.choice(family)


def frames(rng, ordered=False):
    """Two frames with the keys `k` and `j`, a shared label `v`, and columns of their own."""
    keys = key_dtypes(rng, [NUMBERS, TIMES, ["int64"]] if ordered else FAMILIES)
    others, shared = key_dtypes(rng), key_dtypes(rng)
    pair = []
    for side, own in enumerate("ab"):
        rows = rng.choice([0, 1, 2, 3, 4, 4, 5, 6, 6, 9, 30])
        columns = {
            own: column(rng, rng.choice(DTYPES), rows),
            "k": column(rng, keys[side], rows, ordered),
            "j": column(rng, others[side], rows),
            "v": column(rng, shared[side], rows),
            own * 2: pandas.Series(np.arange(rows)),
        }
        frame = pandas.DataFrame(columns)
        frame.index = rng.choice(
            [
                *[frame.index] * 3,
                pandas.RangeIndex(3, 3 + 2 * rows, 2, name=rng.choice([None, own + "i"])),
                pandas.Index(np.array(rng.sample(range(rows), rows), int), name=None),
                pandas.date_range("2024-01-01", periods=rows),
            ]
        )
        pair.append(frame)
    return pair


def options(rng, **choices):
    chosen = {name: rng.choice(values) for name, values in choices.items() if rng.random() < 0.25}
    return "".join(f", {name}={value!r}" for name, value in chosen.items())


def merge(rng):
    left, right = frames(rng)
    keys = rng.choice(["k", "k", ["k", "j"]])
    form = rng.choice(["on"] * 4 + ["apart", "right", "left", "both", "both", "levels", "other"])
    how = rng.choice(HOWS)
    named = f"on={keys!r}"
    if form == "apart":
        right = right.rename(columns={"k": "r"})
        named = f"left_on={keys!r}, right_on={'r' if keys == 'k' else ['r', 'j']!r}"
    elif form == "right":
        right = right.set_index(keys, drop=rng.random() < 0.8)
        named = f"left_on={keys!r}, right_index=True"
    elif form == "left":
        left, named = left.set_index(keys), f"left_index=True, right_on={keys!r}"
    elif form == "both":
        named = "left_index=True, right_index=True"
        if rng.random() < 0.7:
            left, right = left.set_index(keys), right.set_index(keys)
            right = right.rename_axis("r") if keys == "k" and rng.random() < 0.3 else right
    elif form == "levels":
        left, right = (f.set_index(keys) if rng.random() < 0.7 else f for f in (left, right))
    elif form == "other":
        how, named = rng.choice([("cross", "on=None"), (how, "on=None"), (how, "on=1")])
        if named == "on=1":
            left, right = (frame.set_axis(range(5), axis=1) for frame in (left, right))
    extra = options(
        rng,
        sort=[True],
        indicator=[True, "from"],
        suffixes=[("", "_r"), ("_l", None), ["1", "2"]],
        validate=["m:1", "1:m", "one_to_one", "m:m", None, None],
    )
    return left, right, f"pd.merge(left, right, how={how!r}, {named}{extra})"


def merge_asof(rng):
    left, right = frames(rng, ordered=True)
    is_time = left["k"].dtype.kind == "M"
    form = rng.choice(["on", "on", "apart", "right", "left", "both", "levels"])
    if form in ("left", "both", "levels"):
        left = left.set_index("k")
    if form in ("right", "both", "levels"):
        right = right.set_index("k")
    named = {
        "apart": "left_on='k', right_on='r'",
        "right": "left_on='k', right_index=True",
        "left": "left_index=True, right_on='k'",
        "both": "left_index=True, right_index=True",
    }.get(form, "on='k'")
    right = right.rename(columns={"k": "r"}) if form == "apart" else right
    extra = options(rng, by=["j", ["j", "v"]], allow_exact_matches=[False])
    if rng.random() < 0.4:
        spans = ["pd.Timedelta(days=1)", "pd.Timedelta(hours=50)"] if is_time else [0, 1, 2, 1.5]
        extra += f", tolerance={rng.choice(spans)}"
    direction = rng.choice(["backward", "forward", "nearest"])
    return left, right, f"pd.merge_asof(left, right, {named}, direction={direction!r}{extra})"


def lookup(rng):
    left, right = frames(rng)
    if rng.random() < 0.9:
        right = right.drop_duplicates("k")
    table = right.set_index("k")[rng.choice(["b", "bb"])]
    if rng.random() < 0.25:
        return left, right, "left.k.isin(right.k)"
    table = table.to_dict() if rng.random() < 0.5 else table
    return left, table, f"left.k.map(right{options(rng, na_action=['ignore'])})"


def concat(rng):
    left, right = frames(rng)
    if rng.random() < 0.7:
        right = right.astype({"j": object}).drop(columns=["j", "v"])
    if rng.random() < 0.2:
        left, right = (frame.set_index("k", append=rng.random() < 0.3) for frame in (left, right))
    objects = rng.choice(
        [
            "[left, right]",
            "[left, right, left[left.aa > 1]]",
            "[left, left]",
            "[left[left.aa < 2], None, left[left.aa >= 2]]",
            "[pd.DataFrame(), left]",
            "[left.iloc[:, 1], right.iloc[:, 1]]",
            "{'x': left, 'y': right}",
            "[left, left.aa * 2, left.a.rename(None)], axis=1",
            "[left.a, left.aa], axis=1",
            "[left, right], axis=1",
        ]
    )
    extra = options(rng, ignore_index=[True], join=["inner"], sort=[True, False])
    return left, right, f"pd.concat({objects}{extra})"


def outcome(code, library, left, right):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result, error = eval(code, {"pd": library, "left": left, "right": right}), None
        except Exception as raised:
            result, error = None, raised
    return result, error, {warning.category for warning in caught}


def lazily(value):
    return value if isinstance(value, dict) else from_plan(plan_of(value))


def compare(make, seed):
    """Return the fallbacks, or `None` if the call fails as it should."""
    rng = random.Random(seed)
    left, right, code = make(rng)
    code += rng.choice(["", "", "", ".iloc[1:]", ".head(3)", ".dropna()"])
    want, wanted_error, wanted_warnings = outcome(code, pandas, left, right)
    try:
        with kote.profile() as profile:
            got, error, warned = outcome(code, kote.pandas, lazily(left), lazily(right))
        if error is not None and type(error) is not type(wanted_error):
            raise error
        assert (type(error), warned) == (type(wanted_error), wanted_warnings)
        assert_same(got, want)
    except Exception as failure:
        failure.add_note(f"seed {seed}: {code}\n{left}\n{left.dtypes}\n{right}")
        raise
    return profile.fallbacks if error is None else None


@pytest.mark.parametrize("make", [merge, merge_asof, lookup, concat])
def test_pair_matches_pandas(make):
    count = EXAMPLES * (2 if make is merge else 1) // 2
    answers = [compare(make, f"{SEED} {number}") for number in range(count)]
    answered = [fallbacks for fallbacks in answers if fallbacks is not None]
    assert answered.count([]) > len(answered) / 3, "too few calls reach the engine"


@pytest.mark.parametrize("make", [merge, merge_asof])
def test_pair_matches_pandas_when_joins_spill(make):
    before = kote._engine.bytes_spilled()
    with engine(memory_limit=1, morsel_rows=1, batch_rows=2):
        for number in range(EXAMPLES // 2):
            compare(make, f"{SEED} spilling {number}")
    assert kote._engine.bytes_spilled() > before
