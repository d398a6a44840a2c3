"""The benchmark as a whole, on tiny tables: its processes, its saved runs and its charts."""

import dataclasses
import os
import xml.etree.ElementTree as ElementTree

import pandas
import pyarrow.parquet as pq
import pytest

from benchmarks import contest, environments, exchange, report, results, suite
from benchmarks.__main__ import main
from benchmarks.answers import difference
from benchmarks.engines import LIBRARIES, Limits, connect
from benchmarks.results import Measurement, Outcome, Run, Standing
from benchmarks.suites import depth, rides, sizes, tpch
from benchmarks.worker import Job, measure

# Stands in for chDB: pandas, except that one call hangs, one dies and one loses a row.
UNRELIABLE_PEER = """
import os, pandas, signal, tempfile, time

def read_parquet(path):
    rides = pandas.read_parquet(path)
    rides.__class__ = Unreliable
    return rides

class Unreliable(pandas.DataFrame):
    def nlargest(self, *_):
        tempfile.mkstemp()
        # Its clock runs fast, to spare the test the wait.
        signal.setitimer(signal.ITIMER_REAL, signal.getitimer(signal.ITIMER_REAL)[0] / 1000)
        time.sleep(30)

    def groupby(self, keys):
        if keys == "city":
            os.kill(os.getpid(), signal.SIGKILL)
        return pandas.DataFrame(self).iloc[1:].groupby(keys)
"""


@pytest.fixture(autouse=True)
def build(tmp_path, monkeypatch):
    monkeypatch.setattr(suite, "_DATA", tmp_path / "data")
    monkeypatch.setattr(results, "RUNS", tmp_path / "runs")
    monkeypatch.setattr(environments, "_PEERS", tmp_path / "peers")


@pytest.fixture
def table(tmp_path):
    (folder := tmp_path / "table").mkdir()
    rides.rides_of(20_000).to_parquet(folder / "rides.parquet")
    return folder


def standing(questions, **seconds):
    def measured(times):
        outcomes = (Outcome(it) if it else Outcome(failure="wrong answer") for it in times)
        return Measurement(dict(zip(questions, outcomes, strict=True)), 10**6)

    return Standing(list(questions), {engine: measured(it) for engine, it in seconds.items()})


def test_a_run_prints_what_it_saves_and_names_an_absent_peer(capsys):
    options = "--rows 1000 --shapes default --questions few_groups --engines kote,polars,fireducks"
    assert main(options.split()) == 0
    printed = capsys.readouterr().out
    assert "fireducks was left out" in printed
    assert f"polars {environments.version_of('polars')}" in printed
    assert "failed" not in printed
    (copy,) = results.RUNS.glob("rides-*.md")
    assert copy.read_text() == printed
    assert results.newest_run("rides", ["default"]) is None


def test_a_peer_that_hangs_or_dies_loses_only_that_question(tmp_path, table, monkeypatch):
    (tmp_path / "chdb").mkdir()
    (tmp_path / "chdb" / "datastore.py").write_text(UNRELIABLE_PEER)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    monkeypatch.setenv("TMPDIR", str(scratch))
    questions = {question.name: question for question in rides.SUITE.questions}
    names = ["count_filtered", "top_rows", "few_groups", "two_keys"]
    job = Job("chdb", "rides", names, table, table, False, tmp_path, Limits(), time_limit=60)

    failures = [outcome.failure for outcome in measure(job).outcomes.values()]

    assert failures == [None, "it took over 60 s", "the process ended with status -9", None]
    assert not list(scratch.iterdir())
    by_pandas = connect("pandas", table, False, Limits())
    for name, is_right in ("count_filtered", True), ("two_keys", False):
        answer = exchange.load(job.answer_path(questions[name]))
        found = difference(answer, by_pandas(questions[name], None), is_drop_in=False)
        assert (found is None) == is_right


def test_peers_of_pandas_run_only_pandas_code():
    sql, pandas_code = tpch.SUITE.shapes
    in_sql = ["duckdb", "polars:in-memory", "polars:streaming"]
    assert contest.engines_for(sql, LIBRARIES) == ["kote:sql", *in_sql]
    drop_ins = ["chdb", "fireducks"]
    assert contest.engines_for(pandas_code, LIBRARIES) == ["kote:pandas", *in_sql, *drop_ins]


def test_a_failed_peer_gives_no_lead_and_a_failed_kote_no_mean():
    figures = standing("ab", kote=[1, 2], polars=[4, 1], chdb=[None, 6])
    assert [figures.lead(question) for question in "ab"] == [4, 0.5]
    assert "3.00x (1 of 2)" in report.summary_table({"shape": figures})
    assert "chdb failed on `a`: wrong answer" in report.shape_table(figures)
    summary = report.summary_table({"shape": standing("ab", kote=[1, None], polars=[4, 1])})
    assert "x" not in summary


def test_charts_show_the_newest_whole_runs_and_always_have_the_same_bytes(tmp_path):
    def save(name, shapes, figures, **changes):
        rows, standings = dict.fromkeys(shapes, 2_000_000), dict.fromkeys(shapes, figures)
        run = Run(name, "a machine", False, rows, standings, started="1")
        dataclasses.replace(run, **changes).save()

    def drawn(folder):
        assert main(["charts", "--folder", str(folder)]) == 0
        return {path.stem: path.read_bytes() for path in folder.iterdir()}

    assert main(["charts", "--folder", str(tmp_path / "none")]) == 1
    figures = standing("abc", kote=[1, 2, None], duckdb=[3, 9, 1], chdb=[None, 1, 1])
    other = standing("a", kote=[1], duckdb=[7])
    save("rides", ["default"], other, started="0")
    save("rides", ["default"], figures)
    save("rides", ["default"], other, started="2", is_narrowed=True)
    save("rides", ["zstd"], other, started="3")
    save("relational", ["parquet"], figures)
    partly = standing("ab", kote=[1, 1], chdb=[None, 2])
    save("sizes", [shape.name for shape in sizes.SUITE.shapes], partly)
    save("depth", ["parquet"], standing("abcdef", kote=[1] * 6, polars=[2] * 6))

    charts = drawn(tmp_path / "first")
    assert charts == drawn(tmp_path / "second")
    texts = {name: set(ElementTree.fromstring(it).itertext()) for name, it in charts.items()}
    assert {"3.0x DuckDB", "0.50x chDB", "failed"} <= texts["lead-by-question"]
    assert "7.0x DuckDB" not in texts["lead-by-question"]
    assert "1 of 2" in texts["lead-by-size"]
    assert "Polars" in texts["lead-by-depth"]


def test_every_step_of_the_chain_changes_the_answer(table):
    ask = connect("pandas", table, True, Limits())
    counts = range(1, len(depth.STEPS) + 1)
    means = {ask(depth.question_of(depth.STEPS[:count]), None) for count in counts}
    assert len(means) == 32


@pytest.mark.parametrize("engine", ["duckdb", "polars:in-memory"])
def test_the_chain_means_the_same_in_every_language(table, engine):
    longest = depth.SUITE.questions[-1]
    ours, theirs = (connect(it, table, False, Limits())(longest, None) for it in (engine, "pandas"))
    assert difference(ours, theirs, is_drop_in=False) is None


def test_a_table_written_in_pieces_repeats_no_piece(tmp_path, monkeypatch):
    monkeypatch.setattr(sizes, "_PIECE_ROWS", 100)
    sizes.write_rides(tmp_path, 250)
    written = pandas.read_parquet(tmp_path / "rides.parquet")
    assert pq.read_metadata(tmp_path / "rides.parquet").num_row_groups == 3
    assert written.ride.tolist() == list(range(250))
    assert written.fare[:100].tolist() != written.fare[100:200].tolist()
