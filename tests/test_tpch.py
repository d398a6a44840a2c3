"""The benchmark's 22 queries at a tiny scale factor: pandas' answers, and DuckDB's."""

import pytest

from benchmarks.answers import difference
from benchmarks.engines import Limits, connect
from benchmarks.suites.tpch import SUITE, convert_for_pandas, generate

QUESTIONS = pytest.mark.parametrize("question", SUITE.questions, ids=lambda it: it.name)


@pytest.fixture(scope="module")
def exact(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exact")
    generate(folder, SUITE.rows * 3 // 100)
    return folder


@pytest.fixture(scope="module")
def floats(tmp_path_factory, exact):
    folder = tmp_path_factory.mktemp("floats")
    convert_for_pandas(exact, folder)
    return folder


def answer(engine, folder, question):
    return connect(engine, folder, False, Limits())(question, None)


def test_there_are_22():
    assert [question.name for question in SUITE.questions] == [f"q{n}" for n in range(1, 23)]


@QUESTIONS
def test_sql_gives_duckdbs_answer(exact, question):
    ours, theirs = (answer(engine, exact, question) for engine in ("kote:sql", "duckdb"))
    assert theirs.num_rows
    assert ours.schema == theirs.schema
    assert difference(ours, theirs, is_drop_in=False, is_ordered=question.is_ordered) is None


@QUESTIONS
def test_pandas_code_gives_pandas_answer_with_no_fallback(floats, question):
    ours, theirs = (answer(engine, floats, question) for engine in ("kote:pandas", "pandas"))
    assert difference(ours, theirs, is_drop_in=True) is None
    by_sql = answer("duckdb", floats, question)
    assert difference(ours, by_sql, is_drop_in=False, is_ordered=question.is_ordered) is None
