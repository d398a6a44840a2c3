"""A stream gives a run's rows, in order and in little memory; the CSV formatter takes options."""

import numpy as np
import pandas
import pyarrow as pa
import pytest

from kote import _engine as engine
from kote import options
from tests.engine.plans import SETTINGS, above, run, scan_memory

FRAME = pandas.DataFrame({"n": np.arange(5000) * 7 % 1001})
FRAME["text"] = "a text that is not inline " + (FRAME["n"] % 13).astype("str")


def read(stream, rows, **keywords):
    """The lengths of the pieces, then the numbers and the texts."""
    lengths, numbers, texts = [], [], []
    while (piece := stream.next(rows, **keywords)) is not None:
        lengths.append(piece.rows)
        numbers += piece.take_numpy(0)[0].tolist()
        texts += [text for chunk in piece.take_strings(1) for text in pa.array(chunk).to_pylist()]
    return lengths, numbers, texts


PLANS = {
    "scan": lambda plan, n: plan,
    "filter": lambda plan, n: plan.filter(above(n, 900)),
    "no rows": lambda plan, n: plan.filter(above(n, 5000)),
    "sort": lambda plan, n: plan.sort([(n, True, False)]).cache(),
    "limit": lambda plan, n: plan.filter(above(n, 10)).limit(3000, 5),
    "join": lambda plan, n: plan.join(plan, "inner", [n], [n], [])[0],
}


@pytest.mark.parametrize("step", PLANS.values(), ids=PLANS)
def test_pieces_are_the_rows_of_a_run(scan, settings, step):
    plan, columns = scan(FRAME)
    plan, values = step(plan, columns["n"]), [columns["n"], columns["text"]]
    lengths, *rows = read(engine.Stream(plan, values, settings), 333)
    assert rows == run(plan, values)
    assert set(lengths[:-1]) <= {333}


def test_rows_without_columns_are_counted(settings):
    plan, columns = scan_memory(FRAME)
    stream = engine.Stream(plan.filter(above(columns["n"], 900)), [], settings)
    assert stream.next(10_000).rows == (FRAME["n"] > 900).sum()


def test_each_piece_can_be_sorted(settings):
    plan, columns = scan_memory(FRAME)
    stream = engine.Stream(plan, [columns["n"], columns["text"]], settings)
    parts = [FRAME[at : at + 2000].sort_values("text", kind="stable") for at in (0, 2000, 4000)]
    assert read(stream, 2000, sort_by=[1])[1] == pandas.concat(parts)["n"].tolist()


def test_an_endless_table_can_be_begun_and_dropped():
    before = engine.memory_in_use()
    plan = engine.Plan.scan(engine.Table.of_length(10**10))
    stream = engine.Stream(
        plan.filter(above(plan.columns[0], 2)), plan.columns, SETTINGS["default"]
    )
    assert stream.next(3).take_numpy(0)[0].tolist() == [3, 4, 5]
    stream.close()
    assert engine.memory_in_use() <= before
    with pytest.raises(engine.PlanError, match="closed"):
        stream.next(1)


def test_a_join_larger_than_the_budget_streams():
    plan, columns = scan_memory(pandas.DataFrame({"n": np.arange(2000)}))
    pairs, [right] = plan.join(plan, "inner", [], [], [columns["n"]])
    count = 0
    with options.override(memory_limit=engine.memory_in_use() + (16 << 20)):
        stream = engine.Stream(pairs, [columns["n"], right], SETTINGS["default"])
        while (piece := stream.next(50_000)) is not None:
            numbers = piece.take_numpy(0)[0] * 2000 + piece.take_numpy(1)[0]
            assert (numbers == np.arange(count, count + piece.rows)).all()
            count += piece.rows
    assert count == 2000 * 2000


def test_csv_in_another_spelling():
    texts = pandas.array(["", None, "NULL", "it's", "a|b"], "str")
    plan, columns = scan_memory(pandas.DataFrame({"text": texts, "ms": [0, 500, 120, 1, -1]}))
    times = engine.cast(columns["ms"], engine.Type("timestamp", unit="ms"))
    spelling = engine.CsvFormat(
        [engine.CsvField(missing="NULL"), engine.CsvField(), engine.CsvField()],
        separator="||",
        line_end=";\n",
        quote="'",
        quoted_for="|'",
        quoted_text="NULL",
        escapes={"'": "\\"},
    )
    values, parts = [columns["text"], times, above(columns["ms"], 0)], []
    assert (
        engine.write_csv(engine.Stream(plan, values, SETTINGS["default"]), spelling, parts.append)
        == 5
    )
    assert b"".join(parts).decode().splitlines() == [
        "||1970-01-01 00:00:00||false;",
        "NULL||1970-01-01 00:00:00.5||true;",
        "'NULL'||1970-01-01 00:00:00.12||true;",
        r"'it\'s'||1970-01-01 00:00:00.001||true;",
        "'a|b'||1969-12-31 23:59:59.999||false;",
    ]
