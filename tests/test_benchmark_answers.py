"""The benchmark must not accept a wrong answer."""

import pandas
import pyarrow as pa
import pytest

from benchmarks.answers import difference, in_column_order

TOTALS = pandas.Series([10**12, 5], index=pandas.Index(["a", "b"], name="key"), name="total")


def test_right_answers_pass():
    assert difference(TOTALS.copy(), TOTALS, is_drop_in=True) is None
    assert (
        difference(pa.table({"k": ["a", "b"], "n": [10**12, 5]}), TOTALS, is_drop_in=False) is None
    )
    assert difference(pa.table({"mean": [0.1 + 0.2]}), 0.3, is_drop_in=False) is None


@pytest.mark.parametrize(
    "answer",
    [TOTALS + 1, TOTALS[::-1], TOTALS.astype(float), TOTALS.rename("sum"), TOTALS.to_frame()],
)
def test_drop_in_must_match_in_everything(answer):
    assert difference(answer, TOTALS, is_drop_in=True).startswith("wrong answer")


@pytest.mark.parametrize(
    "columns",
    [
        {"k": ["a", "b"], "n": [10**12 + 1, 5]},
        {"k": ["b", "a"], "n": [5, 10**12]},
        {"n": [10**12, 5]},
    ],
)
def test_sql_must_match_in_values_and_order(columns):
    assert difference(pa.table(columns), TOTALS, is_drop_in=False).startswith("wrong answer")


def test_unordered_sql_must_match_in_values():
    def judge(totals):
        answer = pa.table({"k": ["b", "a"], "n": totals})
        return difference(answer, TOTALS, is_drop_in=False, is_ordered=False)

    assert judge([5, 10**12]) is None
    assert judge([10**12, 5]).startswith("wrong answer")


def test_columns_in_another_order_count_only_once_matched_by_name():
    def judge(**columns):
        return difference(in_column_order(pa.table(columns), TOTALS), TOTALS, is_drop_in=False)

    swapped = {"total": [10**12, 5], "key": ["a", "b"]}
    assert difference(pa.table(swapped), TOTALS, is_drop_in=False).startswith("wrong answer")
    assert judge(**swapped) is None
    assert judge(total=[5, 10**12], key=["a", "b"]).startswith("wrong answer")
    assert judge(**swapped, extra=[1, 2]).startswith("wrong answer")


def test_values_of_another_kind_are_a_wrong_answer():
    assert difference(pa.table({"mean": ["none"]}), 0.3, is_drop_in=False).startswith(
        "wrong answer"
    )


@pytest.mark.parametrize("is_drop_in", [True, False])
@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_files_are_checked_by_their_contents(tmp_path, suffix, is_drop_in):
    paths = [tmp_path / f"{name}.{suffix}" for name in ("expected", "right", "wrong")]
    for path, totals in zip(paths, [TOTALS, TOTALS, TOTALS + 1], strict=True):
        getattr(totals.reset_index(), f"to_{suffix}")(path, index=False)
    assert difference(paths[1], paths[0], is_drop_in=is_drop_in) is None
    assert difference(paths[2], paths[0], is_drop_in=is_drop_in) is not None
