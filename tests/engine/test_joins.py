import numpy as np
import pandas
import pytest

from kote import _engine as engine
from tests.engine.plans import SETTINGS, above, operators, run, scan_file, scan_memory

KINDS = ["inner", "left", "full", "first", "semi", "anti"]


def side(seed, rows, is_unique):
    rng = np.random.default_rng(seed)
    dense = rng.permutation(max(rows, 90))[:rows] if is_unique else rng.integers(0, 90, rows)
    gaps = dense == 7
    return pandas.DataFrame(
        {
            "dense": dense - 20,
            "sparse": dense << 32,
            "masked": pandas.Series(dense, dtype="Int16").mask(gaps),
            "real": np.where(gaps, np.nan, (dense - 3) * (-0.5 if seed % 2 else 0.5)),
            "text": pandas.Series(
                [str(n) * (n % 11) + "." + str(n) for n in dense], dtype="str"
            ).mask(gaps),
            "weight": rng.random(rows),
        }
    )


def nested_loops(left, right, kind, keys, has_residual, matches_missing):
    """Pairs of row numbers, with None for no row."""
    matches = np.ones((len(left), len(right)), bool)
    for key in keys:
        codes = pandas.factorize(pandas.concat([left[key], right[key]]))[0]
        ours, theirs = codes[: len(left), None], codes[len(left) :]
        matches &= (ours == theirs) & (matches_missing | (ours >= 0))
    if has_residual:
        matches &= left.weight.to_numpy()[:, None] < right.weight.to_numpy()
    if kind in ("semi", "anti"):
        return [(row,) for row in np.flatnonzero(matches.any(axis=1) == (kind == "semi"))]
    pairs = []
    for row, flags in enumerate(matches):
        found = list(np.flatnonzero(flags))[: 1 if kind == "first" else None]
        pairs += [(row, match) for match in found or ([] if kind == "inner" else [None])]
    if kind == "full":
        pairs += [(None, match) for match in np.flatnonzero(~matches.any(axis=0))]
    return pairs


@pytest.mark.parametrize(
    "keys",
    [[], ["dense"], ["sparse"], ["masked"], ["real"], ["text"], ["masked", "text"]],
    ids="-".join,
)
@pytest.mark.parametrize(
    ("left_rows", "right_rows", "is_unique"),
    [(150, 60, True), (150, 120, False), (9, 400, False), (5, 0, True), (0, 5, True)],
)
def test_joins_equal_nested_loops(scan, settings, keys, left_rows, right_rows, is_unique):
    left, right = side(1, left_rows, False), side(2, right_rows, is_unique)
    (left_plan, ours), (right_plan, theirs) = scan(left), scan_memory(right)
    lighter = engine.call("lt", ours["weight"], theirs["weight"])
    for kind in KINDS:
        for has_residual, matches_missing in [(False, True), (True, True), (False, False)]:
            joined, added = left_plan.join(
                right_plan,
                kind,
                [ours[key] for key in keys],
                [theirs[key] for key in keys],
                [theirs["row"], theirs["weight"]],
                residual=lighter if has_residual else None,
                matches_missing=matches_missing,
            )
            want = nested_loops(left, right, kind, keys, has_residual, matches_missing)
            assert list(zip(*run(joined, [ours["row"], *added[:1]], settings), strict=True)) == want
            assert engine.run(joined, [], settings).rows == len(want)


@pytest.mark.parametrize("kind", KINDS[:4])
def test_a_self_join_filtered_on_both_sides(scan, settings, kind):
    frame = side(3, 200, False)
    plan, columns = scan(frame)
    key, values = [columns["masked"]], [columns["weight"], columns["text"]]
    joined, (weight, text) = plan.join(plan, kind, key, key, values)
    kept = joined.filter(engine.call("and", above(columns["weight"], 0.3), above(weight, 0.6)))
    pairs = nested_loops(frame, frame, kind, ["masked"], False, True)
    pairs = [(a, b) for a, b in pairs if frame.weight[a] > 0.3 and frame.weight[b] > 0.6]
    texts = frame.text.to_numpy(object, na_value=None)
    assert run(kept, [columns["text"], text], settings) == [
        [texts[pair[n]] for pair in pairs] for n in (0, 1)
    ]


@pytest.mark.parametrize("direction", ["backward", "forward", "nearest"])
@pytest.mark.parametrize("allows_equal", [True, False])
@pytest.mark.parametrize("by", [[], ["group"]])
def test_as_of_joins(settings, direction, allows_equal, by):
    rng = np.random.default_rng(4)
    left, right = (
        pandas.DataFrame(
            {"group": rng.integers(0, groups, 200), "time": np.sort(rng.integers(0, 150, 200))}
        )
        for groups in (5, 4)
    )
    (left_plan, ours), (right_plan, theirs) = scan_memory(left), scan_memory(right)
    keys = [*by, "time"]
    joined, added = left_plan.join(
        right_plan,
        "first",
        [ours[key] for key in keys],
        [theirs[key] for key in keys],
        [theirs["row"]],
        as_of=(direction, allows_equal),
    )
    right["match"] = pandas.array(range(len(right)), "Int64")
    want = pandas.merge_asof(
        left, right, on="time", by=by or None, direction=direction, allow_exact_matches=allows_equal
    )
    assert run(joined, added, settings) == [want.match.to_numpy(object, na_value=None).tolist()]


def test_concatenation_keeps_order_and_takes_filters(scan, settings):
    frames = [side(seed, rows, False) for seed, rows in enumerate([900, 0, 1, 300])]
    scans = [scan(frames[0]), *map(scan_memory, frames[1:])]
    joined = engine.Plan.concat([(plan, [c["text"], c["weight"]]) for plan, c in scans])
    text, weight = joined.columns
    whole = pandas.concat(frames)
    for plan, want in [
        (joined, whole),
        (joined.limit(5, 898), whole[898:903]),
        (joined.filter(above(weight, 0.5)).tail(200), whole[whole.weight > 0.5].tail(200)),
    ]:
        assert run(plan, [text, weight], settings) == [
            want.text.to_numpy(object, na_value=None).tolist(),
            want.weight.tolist(),
        ]


def test_the_range_of_the_right_keys_prunes_the_left_scan(tmp_path):
    path = tmp_path / "t.parquet"
    pandas.DataFrame({"key": range(100_000)}).to_parquet(path, row_group_size=5000)
    (plan, ours), (right, theirs) = scan_file(path), scan_memory(pandas.DataFrame({"key": [7, 9]}))
    joined, _ = plan.join(right, "inner", [ours["key"]], [theirs["key"]], [])
    result = engine.run(joined, [ours["key"]], SETTINGS["default"])
    assert result.take_numpy(0)[0].tolist() == [7, 9]
    assert result.bytes_read < path.stat().st_size / 10


def test_an_unused_lookup_is_left_out():
    plan, columns = scan_memory(side(5, 10, False))
    joined, _ = plan.join(plan, "first", [columns["dense"]], [columns["dense"]], [columns["text"]])
    assert operators(joined, [columns["row"]]) == ["Project #row", "Scan memory, 10 rows"]


def test_a_result_that_cannot_fit_is_refused_with_its_size():
    plan, columns = scan_memory(pandas.DataFrame({"key": np.zeros(300_000, "int64")}))
    joined, added = plan.join(plan, "inner", [columns["key"]], [columns["key"]], [columns["row"]])
    assert engine.run(joined, [], SETTINGS["default"]).rows == 300_000**2
    with pytest.raises(MemoryError, match="90000000000 rows"):
        engine.run(joined, added, SETTINGS["default"])
    assert run(joined.limit(2), added) == [[0, 1]]
