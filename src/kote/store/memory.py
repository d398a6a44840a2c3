"""Where new rows are kept, and the simplest such place."""

import time
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from kote import _engine, profiling
from kote._engine import Expr, Plan, Table
from kote.settings import engine_settings
from kote.store.limits import limits
from kote.store.parts import Block, Part


class Home(Protocol):
    def keep(self, plan: Plan, values: Sequence[Expr], may_buffer: bool) -> list[Part]:
        """Runs the plan. No part is empty, and only the last may be a buffer."""

    def is_light(self, part: Part) -> bool:
        """Whether its rows had better join a table's buffer than stay apart."""


class _Held(NamedTuple):
    table: Table
    rows: int
    width: int
    nbytes: int = 0
    """Only the count of rows decides what becomes of these."""


class _Memory:
    def keep(self, plan: Plan, values: Sequence[Expr], may_buffer: bool) -> list[Part]:
        start = time.perf_counter()
        table, bytes_read = _engine.store(plan, values, engine_settings())
        profiling.record_plan(time.perf_counter() - start, bytes_read)
        return held_parts(table, len(values))

    def is_light(self, part: Part) -> bool:
        return part.total <= limits.fresh_rows // 8


MEMORY: Home = _Memory()


def held_parts(table: Table, width: int) -> list[Part]:
    rows = Plan.scan(table).row_count
    return [Part(Block(_Held(table, rows, width)), rows)] if rows else []
