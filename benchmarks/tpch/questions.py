"""Each query's three forms as one question."""

import functools
import re
from pathlib import Path
from typing import Any

from benchmarks.suite import Question, Tables
from benchmarks.tpch import pandas_queries

# Its rows can tie, and then their order is not defined.
_UNORDERED = "q11"


def _in_polars(name: str, table: Tables) -> Any:
    import polars
    import polars.selectors

    from benchmarks.tpch import polars_queries

    # Polars rounds a product of decimals to its factors' scale, which would give other answers.
    decimals = {polars.selectors.decimal(): polars.Float64}
    return getattr(polars_queries, name)(lambda name: table(name).cast(decimals))


QUESTIONS = [
    Question(
        name,
        getattr(pandas_queries, name),
        sql,
        is_ordered=name != _UNORDERED,
        polars=functools.partial(_in_polars, name),
    )
    for name, sql in re.findall(
        r"-- (q\d+):[^\n]*\n([^;]*);", Path(__file__).with_name("queries.sql").read_text()
    )
]
