"""A long chain of relations, cut up so that a new step does not bind all the earlier ones again.

Every few steps a relation becomes a stage, which keeps its plan. Every few stages the rows are
computed, so that plans stay shallow. Both hold for as long as the tables and files are unchanged.
"""

import contextlib
import itertools
import weakref
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from kote import _engine
from kote.capacity import fits_in_memory
from kote.sources.table import SourceTable
from kote.sql.binder.queries import bind_query, new_context
from kote.sql.binder.rows import Rows
from kote.sql.environment import Reads, StatementEnvironment
from kote.sql.syntax.nodes import Query
from kote.store.rows import StoredRows

_STEPS_IN_THE_FIRST = 16
_STEPS_IN_OTHERS = 4
_STEPS_WORTH_COMPUTING = 64
_MOST_STEPS = 400
_numbers = itertools.count()

Surroundings = Callable[[StatementEnvironment], StatementEnvironment]
"""Gives the environment of a relation's own query, within that of a statement that uses it."""


def ends_a_stage(reads: Reads) -> bool:
    return reads.relations >= (_STEPS_IN_OTHERS if reads.stages else _STEPS_IN_THE_FIRST)


@dataclass(eq=False)
class _Made:
    """It lives for as long as a plan that was bound with it, through that one's `Reads`."""

    rows: Rows
    environment: StatementEnvironment
    steps: int
    """How many there have been since rows were last computed."""

    def holds_in(self, now: StatementEnvironment) -> bool:
        then = self.environment
        is_same = then.catalog is now.catalog and then.registered is now.registered
        is_same &= then.divides_integers == now.divides_integers
        return is_same and _is_lasting(then.reads)


def _is_lasting(reads: Reads) -> bool:
    return not reads.is_foreign and reads.are_files_unchanged()


class Stage:
    def __init__(self, query: Query, surroundings: Surroundings, earlier: Iterable["Stage"]):
        self._query, self._surroundings, self._earlier = query, surroundings, tuple(earlier)
        self._latest: weakref.ref[_Made] | None = None
        self._number = next(_numbers)

    def open(self, outer: StatementEnvironment, _: object) -> SourceTable:
        made = self._made_for(outer)
        own, reads = made.environment.reads, outer.reads
        reads.stages[self] = made
        reads.files += [it for it in own.files if not any(it is known for known in reads.files)]
        reads.is_foreign |= own.is_foreign
        reads.borrows_memory |= own.borrows_memory
        rows = made.rows.projected()
        values = rows.values
        return SourceTable(rows.plan, rows.names, lambda place: values[place][:2])

    def _made_for(self, outer: StatementEnvironment) -> _Made:
        """Outdated stages are made oldest first, and not by recursion: they may be thousands."""
        ready: dict[Stage, _Made] = outer.reads.ready
        borrowed = set(ready)
        outdated = self._outdated(outer)
        users = Counter(earlier for stage in outdated for earlier in stage._earlier)
        for stage in outdated:
            ready[stage] = stage._make(
                replace(stage._surroundings(outer), reads=Reads(ready=ready))
            )
            users.subtract(stage._earlier)
            for earlier in stage._earlier:
                if not users[earlier] and earlier not in borrowed:
                    del ready[earlier]
        return ready[self]

    def _outdated(self, outer: StatementEnvironment) -> list["Stage"]:
        """Those that must be made for this one. The others that they use become `ready`."""
        ready, pending = outer.reads.ready, [self]
        found: set[Stage] = set()
        while pending:
            stage = pending.pop()
            if stage in ready or stage in found:
                continue
            made = stage._latest() if stage._latest else None
            if made is not None and made.holds_in(stage._surroundings(outer)):
                ready[stage] = made
            else:
                found.add(stage)
                pending += stage._earlier
        return sorted(found, key=lambda stage: stage._number)

    def _make(self, environment: StatementEnvironment) -> _Made:
        context, reads = new_context(environment), environment.reads
        rows = bind_query(self._query, context)
        reads.is_foreign |= not context.findings.is_repeatable
        reads.ready = {}
        steps = 1 + reads.relations + max((made.steps for made in reads.stages.values()), default=0)
        stored = None
        if steps >= _MOST_STEPS:
            stored = StoredRows.of(rows.plan, rows.exprs)
        elif (
            steps >= _STEPS_WORTH_COMPUTING
            and _is_lasting(reads)
            and fits_in_memory(rows.plan, len(rows.columns))
        ):
            # The value that fails may be in a row or a column that the chain goes on to drop.
            with contextlib.suppress(_engine.DataError):
                stored = StoredRows.of(rows.plan, rows.exprs)
        if stored is None:
            made = _Made(rows.shared(), environment, steps)
        else:
            reads.stages = {}
            made = _Made(rows.moved(*stored.scan()), environment, 0)
        self._latest = weakref.ref(made)
        return made
