"""Plan in, plan text out."""

import pandas
import pytest

from kote import _engine as engine
from tests.engine.plans import above, operators, run, scan_file


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "t.parquet"
    pandas.DataFrame({"s": list("abcd") * 500, "a": range(2000), "b": 1, "c": 2}).to_parquet(path)
    plan, columns = scan_file(path)
    return plan, columns["s"], columns["a"], columns["b"], columns["c"]


def test_filters_fuse_by_column_and_text_goes_last(table):
    plan, s, a, b, c = table
    plan = plan.filter(above(s, "a")).filter(engine.call("and", above(a, 1), above(b, 2)))
    assert operators(plan.filter(above(a, 3)), [c]) == [
        "Project c",
        "Filter (a > 1) and (a > 3); b > 2; s > 'a'",
        "Scan t.parquet [s, a, b, c], 2000 rows, skipping by statistics",
    ]


def test_a_filter_moves_below_a_projection_and_a_sort(table):
    plan, _, a, b, c = table
    plan = plan.sort([(b, False, False)]).project([engine.call("neg", a), c], ["minus", "c"])
    minus = plan.columns[0]
    assert operators(plan.filter(above(minus, 0)), [minus]) == [
        "Project minus = $1",
        "Sort by b",
        "Filter $1 > 0",
        "Scan t.parquet [a, b], 2000 rows, skipping by statistics",
        "with $1 = neg(a)",
    ]


def test_stacked_sorts_under_a_limit_are_one_top_k(table):
    plan, s, a, b, _ = table
    plan = plan.sort([(a, False, False)]).cache().sort([(b, True, False)]).limit(3)
    assert operators(plan, [s, a]) == [
        "Project s, a",
        "Fetch t.parquet [s]",
        "TopK 3 by b descending, a",
        "Scan t.parquet [a, b], 2000 rows",
    ]


def test_limits_become_a_row_range(table):
    plan, _, a, _, _ = table
    numbered, position = plan.limit(100, 10).number_rows()
    assert operators(numbered.tail(5), [a])[1:] == ["Scan t.parquet [a], rows 105 to 110"]
    assert run(numbered.tail(2), [a, position]) == [[108, 109], [98, 99]]


def test_equal_aggregates_are_computed_once(table):
    plan, s, _, _, c = table
    calls = [(name, [engine.cast(c, engine.Type("int32"))], 0) for name in ("sum", "mean", "count")]
    grouped = plan.aggregate([s], calls)
    assert operators(grouped, grouped.columns)[1] == (
        "Aggregate sum_c = sum($1), count_c = count($1) by s"
    )


def test_counting_rows_sorts_nothing(table):
    plan, _, a, _, _ = table
    assert operators(plan.sort([(a, False, False)]).cache(), []) == [
        "Count rows",
        "Scan t.parquet, 2000 rows",
    ]


def test_a_rule_can_be_turned_off(table):
    plan, _, a, _, _ = table
    top = plan.sort([(a, False, False)]).limit(3)
    assert operators(top, [a], disabled=["top_k"])[1:3] == ["Limit 3", "Sort by a"]


def test_a_column_of_another_plan_is_refused(table):
    plan, s, a, _, _ = table
    with pytest.raises(engine.PlanError, match="does not have"):
        run(plan.project([s], ["s"]), [a])
