"""Random queries give DuckDB's rows and types.

For a soak run, set KOTE_TEST_EXAMPLES and KOTE_TEST_SEED.
"""

import os
import random
from collections import Counter

import duckdb
import pytest

import kote
from tests.property.engines import engine

from .random_queries import Queries, table_statements

EXAMPLES = int(os.environ.get("KOTE_TEST_EXAMPLES", "800")) // 2
SEED = int(os.environ.get("KOTE_TEST_SEED", "0"))
ROUNDS = 8


def answer(connection, query):
    rows = connection.execute(query).fetchall()
    return [str(column[1]) for column in connection.description], Counter(rows)


@pytest.mark.parametrize("round_number", range(ROUNDS))
def test_random_queries_agree_with_duckdb(round_number):
    check_round(f"{SEED}/{round_number}")


@pytest.mark.parametrize("round_number", range(ROUNDS // 2))
def test_random_queries_agree_with_duckdb_when_every_operator_spills(round_number):
    before = kote._engine.bytes_spilled()
    with engine(memory_limit=1, morsel_rows=1 + round_number % 2, batch_rows=3):
        check_round(f"{SEED}/spilling/{round_number}")
    assert kote._engine.bytes_spilled() > before


def check_round(seed):
    ours = kote.connect()
    theirs = duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 1})
    # Its optimizer drops rows from some ALL subqueries that are empty.
    theirs.execute("pragma disable_optimizer")
    for statement in table_statements(random.Random(seed)):
        ours.execute(statement)
        theirs.execute(statement)
    queries = Queries(seed)
    for _ in range(EXAMPLES // ROUNDS):
        query = queries.statement()
        assert answer(ours, query) == answer(theirs, query), query
