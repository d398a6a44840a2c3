"""Runs the files in logic/, which are in the sqllogictest format.

Records are separated by blank lines, and lines that start with # are comments:

    statement ok                statement error BinderException       query IT rowsort
    CREATE TABLE ...            SELECT ...                            SELECT ...
                                ----                                  ----
                                part of the message                   1<tab>text

A query has a letter for each column, and a line for each row with tabs between the values. Floats
have up to ten significant digits. DuckDB runs each file too, so an expected value is never merely
kote's; `onlyif kote` before a record leaves DuckDB out of it.
"""

import pathlib
from typing import NamedTuple

import duckdb
import pytest

import kote
from kote import errors

FILES = sorted(pathlib.Path(__file__).with_name("logic").glob("*.test"))


class Record(NamedTuple):
    place: str
    header: list[str]
    sql: str
    expected: list[str]


def records(path, engine):
    lines = path.read_text().split("\n")
    block = []
    for number, line in enumerate([*lines, ""], 1):
        if line and not line.startswith("#"):
            block.append(line)
        elif block and not line:
            only = block.pop(0).split()[1] if block[0].startswith("onlyif") else engine
            header, *body = block
            cut = body.index("----") if "----" in body else len(body)
            if only == engine:
                place = f"{path.name}:{number - len(block)}"
                yield Record(place, header.split(), "\n".join(body[:cut]), body[cut + 1 :])
            block = []


def spelled(value):
    if isinstance(value, float):
        return f"{value:.10g}"
    return "NULL" if value is None else str(value) or "(empty)"


def check(module, connection, record):
    if record.header[:2] == ["statement", "error"]:
        kind = getattr(
            errors if module is kote else module, record.header[2] if record.header[2:] else "Error"
        )
        with pytest.raises(kind) as raised:
            connection.execute(record.sql).fetchall()
        assert module is duckdb or "\n".join(record.expected) in str(raised.value)
        return
    rows = connection.execute(record.sql).fetchall()
    if record.header[0] == "query":
        assert len(connection.description) == len(record.header[1])
        lines = ["\t".join(map(spelled, row)) for row in rows]
        arrange = sorted if "rowsort" in record.header else list
        assert arrange(lines) == arrange(record.expected)
    else:
        assert record.header == ["statement", "ok"]


@pytest.mark.parametrize("module", [kote, duckdb], ids=["kote", "duckdb"])
@pytest.mark.parametrize("path", FILES, ids=[path.stem for path in FILES])
def test_file(path, module):
    config = {"autoinstall_known_extensions": False}
    connection = duckdb.connect(config=config) if module is duckdb else kote.connect()
    failures = []
    for record in records(path, module.__name__):
        try:
            check(module, connection, record)
        except (Exception, pytest.fail.Exception) as error:
            failures.append(f"{record.place}\n{record.sql}\n{type(error).__name__}: {error}")
    assert not failures, "\n\n".join(failures)
