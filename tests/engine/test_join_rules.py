"""Plan in, plan text out, for the rules of joins. Plans are made as SQL's binder makes them."""

import functools
import re

import numpy as np
import pandas
import pytest

import kote
from kote import _engine as engine
from kote._engine import call
from kote.sql_types import BIGINT, TINYINT, VARCHAR, native_type
from tests.engine.plans import SETTINGS, above, operators, run, scan_file, scan_memory


def table(rows, **columns):
    """A column is given by its number of distinct values, or by the values."""
    frame = {
        name: np.arange(rows) % values if isinstance(values, int) else values
        for name, values in columns.items()
    }
    plan, exprs = scan_memory(pandas.DataFrame(frame))
    plan = plan.project([exprs[name] for name in columns], list(columns))
    return plan, *plan.columns


def join(left, right, kind="inner", on=None):
    options = {"residual": on, "matches_missing": False, "any_order": True}
    plan, added = left.join(right, kind, [], [], right.columns, **options)
    return plan, *added


def equal(a, b):
    return call("eq", a, engine.literal(b, a.type) if isinstance(b, int) else b)


def both(*terms):
    return functools.reduce(functools.partial(call, "and"), terms)


def as_integer(text):
    return engine.SqlFunction("cast", [native_type(VARCHAR)], native_type(BIGINT), [])(text)


def steps(plan, values, disabled=()):
    """Without projections, and with each scan as its number of rows."""
    lines = operators(plan, values, disabled)
    lines = [line for line in lines if not line.startswith(("Project", "Count", "with"))]
    return [re.sub(r"^Scan .*, (\d+) rows.*|\[#row\]", r"\1", line) for line in lines]


def test_a_filter_over_a_cross_join_gives_keys_and_the_small_side_is_built():
    (small, a, x), (large, _, _) = table(10, a=10, x=5), table(1000, b=10, y=7)
    plan, b, y = join(small, large)
    plan = plan.filter(both(above(y, 1), equal(a, b), call("lt", x, y)))
    assert steps(plan, [x]) == ["Join inner on b = a where x < y", "Filter y > 1", "1000", "10"]
    assert steps(plan, [x], ["order_joins", "start_from_few_rows"])[:2] == [
        "Join inner on a = b where x < y",
        "10",
    ]


def test_keys_with_different_rules_for_missing_values():
    gaps = pandas.array([1, None, 1, None], "Int64"), pandas.array([1, 1, None, None], "Int64")
    (left, a, x), (right, b, y) = table(4, a=gaps[0], x=gaps[1]), table(4, b=gaps[0], y=gaps[1])
    plan, *_ = join(left, right, "semi", both(call("is_same", a, b), equal(x, y)))
    assert steps(plan, [a])[0] == "Join semi on a = b, x = y"
    assert run(plan, [a, x]) == [[1, None], [1, 1]]


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("left", ["Join left on a = b where x > 1", "100", "Filter y > 2", "90"]),
        ("anti", ["Join anti on a = b where x > 1", "100", "Filter y > 2", "90"]),
        ("semi", ["Join semi on a = b", "Filter x > 1", "100", "Filter y > 2", "90"]),
        ("full", ["Join full on a = b where (x > 1) and (y > 2)", "100", "90"]),
    ],
)
def test_terms_of_a_condition_go_to_the_sides_that_may_take_them(kind, expected):
    (left, a, x), (right, b, y) = table(100, a=100, x=50), table(90, b=90, y=50)
    plan, *_ = join(left, right, kind, both(above(x, 1), above(y, 2), equal(a, b)))
    assert steps(plan, [a]) == expected


def test_alternatives_give_their_common_terms_and_a_filter_for_each_side():
    (left, a, x), (right, _, _) = table(1000, a=10, x=7), table(10, b=10, y=5)
    plan, b, y = join(left, right)
    options = [both(equal(a, b), equal(x, n), equal(y, n + 1)) for n in (1, 2)]
    lines = steps(plan.filter(call("or", *options)), [a])
    assert [line.split()[0] for line in lines] == [
        "Filter",
        "Join",
        "Filter",
        "1000",
        "Filter",
        "10",
    ]
    assert lines[1] == "Join inner on a = b"


def test_filters_on_keys_pass_aggregates_and_windows():
    plan, key, x = table(100, key=10, x=7)
    grouped = plan.aggregate([key], [("sum", [x], 0)])
    kept = grouped.filter(both(*(above(column, 1) for column in grouped.columns)))
    assert steps(kept, grouped.columns) == [
        "Filter sum_x > 1",
        "Aggregate sum_x = sum(x) by key",
        "Filter key > 1",
        "100",
    ]
    windowed, [total] = plan.window([key], [("sum", [x], 0)])
    lines = steps(windowed.filter(both(above(key, 1), above(x, 1))), [total])
    assert (lines[0], lines[2]) == ("Filter x > 1", "Filter key > 1")


def test_an_outer_join_is_inner_under_a_filter_that_rejects_its_padding():
    (left, a, x), (right, b, _) = table(100, a=100, x=3), table(10, b=10, y=5)

    def kind_under(kind, condition):
        plan, _, y = join(left, right, kind, equal(a, b))
        lines = steps(plan.filter(condition(y)), [a, y])
        return next(line.split()[1] for line in lines if line.startswith("Join"))

    assert kind_under("left", lambda y: above(call("add", y, x), 1)) == "inner"
    assert kind_under("left", lambda y: call("not", call("is_missing", y))) == "inner"
    assert kind_under("left", lambda y: call("is_missing", y)) == "left"
    assert kind_under("left", lambda y: call("or", above(y, 1), above(x, 1))) == "left"
    assert kind_under("left", lambda y: above(call("coalesce", y, x), 1)) == "left"
    assert kind_under("full", lambda y: above(y, 1)) == "left"


def test_a_constant_is_carried_across_keys():
    (left, a), (right, b, _) = table(1000, a=100), table(100, b=100, y=5)
    plan, _, y = join(left, right, "left", equal(a, b))
    assert steps(plan.filter(equal(a, 7)), [y])[1:] == [
        "Filter a == 7",
        "1000",
        "Filter b == 7",
        "100",
    ]


def test_the_most_selective_join_comes_first():
    facts, a, b = table(10_000, a=100, b=50)
    plan, c = join(facts, table(100, c=100)[0])
    plan, d, y = join(plan, table(50, d=50, y=25)[0])
    plan = plan.filter(both(equal(a, c), equal(b, d), equal(y, 3)))
    assert steps(plan, [a])[:3] == ["Join inner on a = c", "Join inner on b = d", "10000"]


def test_a_selective_semi_join_goes_to_the_table_that_it_tests():
    facts, a = table(10_000, a=1000)
    plan, b, x = join(facts, table(1000, b=1000, x=500)[0])
    wanted, c = table(3, c=3)
    plan, *_ = join(plan.filter(equal(a, b)), wanted, "semi", equal(x, c))
    assert steps(plan, [a]) == ["Join inner on a = b", "10000", "Join semi on x = c", "1000", "3"]


@pytest.mark.parametrize("count", [9, 64, 140])
def test_a_shuffled_chain_of_tables_needs_no_cross_product(count):
    plan, columns = table(1, one=1)[0], {}
    for place in np.random.default_rng(count).permutation(count):
        plan, *columns[place] = join(plan, table(10, a=10, b=(np.arange(10) + 1) % 10)[0])
    links = [equal(columns[place][1], columns[place + 1][0]) for place in range(count - 1)]
    plan = plan.filter(both(equal(columns[0][0], 3), *links))
    assert steps(plan, [columns[0][0]]).count("Join inner") == 1  # With the table of one row.
    assert run(plan, [columns[count - 1][1]]) == [[(3 + count) % 10]]


def test_ordered_joins_are_freed_only_where_order_cannot_be_seen():
    (small, a), (large, b, y) = table(10, a=10), table(1000, b=10, y=7)
    plan, [y] = small.join(large, "inner", [a], [b], [y])

    def first_table(function, keep_order):
        grouped = plan.aggregate([a], [(function, [y], 0)], keep_order=keep_order)
        return steps(grouped, grouped.columns)[2]

    assert first_table("sum", False) == "1000"
    assert first_table("sum", True) == first_table("last", False) == "10"


def test_what_can_fail_stays_above_the_join_that_shields_it():
    left, a, text = table(3, a=3, text=pandas.array(["1", "bad", "30"], "str"))
    plan, b = join(left, table(2, b=[0, 2])[0])
    shielded = plan.filter(equal(a, b))
    assert run(shielded.filter(above(as_integer(text), 5)), [a]) == [[2]]
    assert run(shielded.filter(equal(as_integer(text), call("add", b, b))), [a]) == [[]]
    with pytest.raises(engine.ConversionError, match="bad"):
        run(plan.filter(above(as_integer(text), 5)), [a])


def test_a_range_that_can_fail_is_shielded_by_keys():
    left, a, x = table(40, a=40, x=[1000, *[1] * 39])
    plan, b, y = join(left, table(30, b=[1] * 30, y=30)[0])
    narrow = engine.SqlFunction("cast", [native_type(BIGINT)], native_type(TINYINT), [])(x)
    plan = plan.filter(equal(a, b)).filter(call("gt", engine.cast(narrow, y.type), y))
    assert run(plan, [a, y]) == [[1], [0]]


def test_an_equality_that_can_fail_is_a_key_if_there_is_no_other():
    left, text = table(3, text=pandas.array(["1", "2", "30"], "str"))
    plan, b = join(left, table(2, b=[0, 2])[0])
    plan, c = join(plan, table(5, c=5)[0])
    plan = plan.filter(both(equal(as_integer(text), b), equal(b, c)))
    assert "Join inner" not in steps(plan, [c])
    assert run(plan, [c]) == [[2]]


def test_few_left_rows_narrow_an_aggregate_on_the_right(tmp_path):
    pandas.DataFrame({"b": np.arange(100_000) // 4}).to_parquet(
        tmp_path / "t.parquet", row_group_size=1000
    )
    large, columns = scan_file(tmp_path / "t.parquet")
    counts = large.aggregate([columns["b"]], [("count_rows", [], 0)])
    few, a = table(3, a=[7, 8, -1])
    plan, _, count = join(few, counts, "first", equal(a, counts.columns[0]))
    assert steps(plan, [count])[0] == "Join first on a = b, left side first"
    assert run(plan, [count]) == [[4, 4, None]]
    assert engine.run(plan, [count], SETTINGS["default"]).bytes_read < 10_000


@pytest.mark.parametrize("kind", ["semi", "anti", "first", "left"])
def test_a_join_without_keys_does_not_hold_its_pairs(kind, monkeypatch):
    (left, a), (right, b) = table(3000, a=3000), table(3000, b=3000)
    plan, *added = join(left, right, kind, equal(call("sub", b, a), 1))
    monkeypatch.setattr(kote.options, "memory_limit", engine.memory_in_use() + (4 << 20))
    expected = {"semi": [list(range(2999))], "anti": [[2999]]}
    assert run(plan, added or [a]) == expected.get(kind, [[*range(1, 3000), None]])


def test_a_shared_plan_is_computed_once_with_the_columns_of_all_its_uses():
    plan, key, x, y = table(100, key=10, x=7, y=3)
    calls = [(name, [value], 0) for name, value in [("sum", x), ("max", y), ("min", y)]]
    shared = plan.aggregate([key], calls).shared()
    key, total, most, _ = shared.columns
    both_uses, [most] = shared.join(shared, "inner", [key], [key], [most])
    assert steps(both_uses, [total, most])[1:] == [
        "Shared",
        "Aggregate sum_x = sum(x), max_y = max(y) by key",
        "100",
        "Shared",
    ]
    assert steps(shared.filter(above(key, 1)), [total])[1] == "Filter key > 1"


def test_a_chain_of_shared_plans_stays_small():
    plan, value = table(3, a=3)
    for _ in range(40):
        plan = plan.shared()
        joined, [same] = plan.join(plan, "inner", [value], [value], [value])
        plan = joined.project([call("add", value, same)], [])
        [value] = plan.columns
    assert run(plan, [value]) == [[0, 1 << 40, 2 << 40]]


@pytest.mark.parametrize("kind", ["inner", "left", "semi", "anti"])
@pytest.mark.parametrize("has_key", [False, True])
def test_ranges_find_the_same_pairs_as_trying_all(kind, has_key, settings):
    rng = np.random.default_rng(3)

    def side(rows):
        low = np.where(rng.random(rows) < 0.1, np.nan, rng.integers(-20, 20, rows))
        return {
            "key": rng.integers(0, 3, rows),
            "low": low,
            "high": low + rng.integers(-1, 6, rows),
        }

    ours, theirs = side(70), side(60)
    left, row, key, low, high = table(70, row=70, **ours)
    right, _, other_key, other_low, other_high = table(60, row=60, **theirs)
    tests = [
        (call("le", other_low, high), theirs["low"] <= ours["high"][:, None]),
        (call("gt", other_high, low), theirs["high"] > ours["low"][:, None]),
        (equal(key, other_key), theirs["key"] == ours["key"][:, None]),
    ]
    for chosen in ([0], [1], [0, 1]):
        terms, flags = zip(*(tests[n] for n in chosen + [2] * has_key), strict=True)
        matches = np.logical_and.reduce(flags)
        plan, *added = join(left, right, kind, both(*terms))
        pairs = set(zip(*np.nonzero(matches), strict=True))
        unmatched = np.flatnonzero(~matches.any(axis=1))
        expected = {
            "inner": pairs,
            "left": pairs | {(number, None) for number in unmatched},
            "semi": {(number,) for number, _ in pairs},
            "anti": {(number,) for number in unmatched},
        }
        found = list(zip(*run(plan, [row, *added[:1]], settings), strict=True))
        assert (set(found), len(found)) == (expected[kind], len(expected[kind]))


def test_a_join_of_points_and_intervals_does_not_try_every_pair():
    rows = 1_000_000
    points, point = table(rows, point=rows)
    spans, _, _ = table(rows, first=np.arange(rows) * 2, last=np.arange(rows) * 2 + 1)
    plan, first, last = join(points, spans)
    plan = plan.filter(both(call("ge", point, first), call("le", point, last)))
    assert engine.run(plan, [], SETTINGS["default"]).rows == rows
