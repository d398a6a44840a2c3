import numpy as np
import pandas
import pytest

from tests.engine.plans import above, run

ROWS = 3000


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(1)
    gaps = rng.random(ROWS) < 0.1
    extremes = rng.choice([-(2**63), -1, 0, 2**63 - 1], ROWS)
    # Equal for longer than one sort word, and than the depth at which whole strings are compared.
    stems = np.array(["", "a", "a\0", "é", "sevenby", "sevenbyt", "x" * 40, "x" * 300], object)
    return pandas.DataFrame(
        {
            "few": rng.integers(-3, 3, ROWS).astype("int8"),
            "wide": rng.integers(0, 2**64 - 1, ROWS, dtype="uint64"),
            "extreme": pandas.Series(extremes, dtype="Int64").mask(gaps),
            "real": rng.choice([-np.inf, -1.5, -0.0, 0.0, 1e-300, 7, np.inf, np.nan], ROWS),
            "narrow": rng.normal(size=ROWS).astype("float32"),
            "rising": np.arange(ROWS) // 3,
            "text": pandas.Series(
                rng.choice(stems, ROWS) + rng.choice(["", "b", "c"], ROWS), dtype="str"
            ).mask(gaps),
        }
    )


KEYS = [
    ["few"],
    ["wide"],
    ["rising"],
    ["text"],
    ["extreme", "narrow"],
    ["real", "few", "text"],
    ["text", "real", "extreme", "rising"],
]


def expected_order(frame, names, descending, missing_first):
    """By Python's own stable sort, one key at a time. Directions alternate."""
    order = list(frame.index)
    for position, name in reversed(list(enumerate(names))):
        values = frame[name].astype(object).to_dict()
        missing = [row for row in order if pandas.isna(values[row])]
        present = [row for row in order if not pandas.isna(values[row])]
        present.sort(key=values.get, reverse=descending != bool(position % 2))
        order = missing + present if missing_first else present + missing
    return order


@pytest.mark.parametrize("names", KEYS, ids="-".join)
@pytest.mark.parametrize(
    ("descending", "missing_first"), [(False, False), (True, True), (True, False)]
)
def test_sorts_and_their_ends(frame, scan, settings, names, descending, missing_first):
    plan, columns = scan(frame)
    keys = [
        (columns[name], descending != bool(position % 2), missing_first)
        for position, name in enumerate(names)
    ]
    ordered = plan.filter(above(columns["few"], -3)).sort(keys)
    want = expected_order(frame[frame.few > -3], names, descending, missing_first)
    for part, rows in [
        (ordered, want),
        (ordered.limit(5), want[:5]),
        (ordered.limit(400, 3), want[3:403]),
        (ordered.tail(7), want[-7:]),
        (ordered.limit(2 * ROWS), want),
    ]:
        got = run(part, [columns["row"], columns["wide"]], settings)
        assert got == [rows, frame.wide[rows].tolist()]


def test_limits_of_filtered_rows(frame, scan, settings):
    plan, columns = scan(frame)
    numbered, position = plan.filter(above(columns["narrow"], 1)).number_rows()
    want = list(enumerate(frame.index[frame.narrow > 1]))
    for part, rows in [
        (numbered.limit(0), []),
        (numbered.limit(9, 250), want[250:259]),
        (numbered.limit(None, 300), want[300:]),
        (numbered.limit(200, 5).limit(400, 190), want[195:205]),
        (numbered.tail(150), want[-150:]),
        (numbered.tail(150).limit(3), want[-150:-147]),
        (numbered.limit(5, ROWS), []),
    ]:
        assert list(zip(*run(part, [position, columns["row"]], settings), strict=True)) == rows
