"""Random trees of joins give the same rows whichever rules are on."""

import contextlib
import os
import random
from collections import Counter

import numpy as np
import pandas
import pytest

from kote import _engine as engine
from kote._engine import call
from kote.sql_types import BIGINT, TINYINT, native_type
from tests.engine.plans import INT, run, scan_file, scan_memory

PLANS_PER_SEED = 60
SEEDS = int(os.environ.get("KOTE_TEST_EXAMPLES", "300")) // PLANS_PER_SEED
MAX_ROWS = 200
UNOPTIMISED = engine.Settings(threads=1, disabled=engine.switches())
TO_TINYINT = engine.SqlFunction("cast", [native_type(BIGINT)], native_type(TINYINT), [])


def number(value):
    return engine.literal(value, INT)


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    """Scans of a few sizes, whose columns are masked int64: dense, repeating, and sparse."""
    rng = np.random.default_rng(0)
    scans = []
    for index, rows in enumerate([0, 1, 3, 5, 8, 9, 14, 30]):
        frame = pandas.DataFrame(
            {
                "unique": rng.permutation(rows),
                "few": rng.integers(0, 4, rows),
                "some": rng.integers(0, 9, rows),
                "sparse": rng.choice([0, 1, 2, 500_000, 1 << 40][: 4 + index % 2], rows),
            },
            dtype="Int64",
        )
        frame = frame.mask(rng.random(frame.shape) < [0, 0.15, 0, 0.1])
        path = tmp_path_factory.mktemp("tables") / f"t{index}.parquet"
        frame.to_parquet(path, row_group_size=6)
        for plan, columns in (scan_memory(frame), scan_file(path)):
            scans.append((plan, [columns[name] for name in frame]))
    return scans


class Generator:
    """Each method gives a plan and some int64 values over it."""

    def __init__(self, seed, tables):
        self.random = random.Random(seed)
        self.tables = tables
        self.shared = []

    def chance(self, probability):
        return self.random.random() < probability

    def value(self, values):
        value = self.random.choice(values)
        if self.chance(0.08):
            return call("add", value, self.random.choice(values))
        return call("coalesce", value, number(1)) if self.chance(0.08) else value

    def term(self, left, right):
        if self.chance(0.2):
            common = [self.term(left, right)] * self.chance(0.4)
            options = (self.all_of([*common, self.test(left), self.test(right)]) for _ in "ab")
            return call("or", *options)
        if self.chance(0.3):
            return self.test(self.random.choice([left, right]))
        relation = self.random.choice(["eq", "eq", "eq", "is_same", "lt", "ne"])
        return call(relation, *self.random.sample([self.value(left), self.value(right)], 2))

    def test(self, values):
        if self.chance(0.15):
            is_missing = call("is_missing", self.value(values))
            return is_missing if self.chance(0.4) else call("not", is_missing)
        relation = self.random.choice(["eq", "lt", "le", "ge", "ge", "ne"])
        return call(relation, self.value(values), number(self.random.randrange(4)))

    def all_of(self, terms):
        return terms[0] if len(terms) == 1 else call("and", terms[0], self.all_of(terms[1:]))

    def failing_test(self, values):
        """Fails on large values, which earlier filters and joins may have dropped."""
        narrow = engine.cast(TO_TINYINT(self.value(values)), INT)
        return call("ne", narrow, self.random.choice([number(2), self.value(values)]))

    def with_some_rows(self, make):
        """The first plan that does not fail, and usually the first that has rows too."""
        while True:
            plan, values = make()
            with contextlib.suppress(engine.DataError):
                rows = engine.run(plan, [], UNOPTIMISED).rows
                if rows < MAX_ROWS and (rows or self.chance(0.1)):
                    return plan, values

    def filtered(self, plan, values):
        def make():
            term = self.failing_test(values) if self.chance(0.3) else self.term(values, values)
            return plan.filter(term), values

        return self.with_some_rows(make)

    def tree(self, size):
        plan, values = self.leaf() if size == 1 else self.join(size)
        while self.chance(0.3):
            plan, values = self.filtered(plan, values)
        if self.chance(0.1):
            keys = self.random.sample(values, 2)
            plan = plan.aggregate(keys, [("count_rows", [], 0), ("sum", [self.value(values)], 0)])
            values = plan.columns
        elif self.chance(0.05):
            plan, added = plan.window([values[0]], [("count_rows", [], 0)])
            values = [*values, *added]
        elif self.chance(0.15):
            plan = plan.project([self.value(values) for _ in range(4)], [])
            values = plan.columns
        if self.chance(0.1):
            plan = (
                plan.project(values, []).shared()
                if self.chance(0.7)
                else plan.project(values, []).cache()
            )
            values = plan.columns
            self.shared += [(plan, values)] * (size <= 2)
        return plan, values

    def leaf(self):
        return self.random.choice(self.shared if self.shared and self.chance(0.4) else self.tables)

    def join(self, size):
        right_size = 1 if self.chance(0.7) else self.random.randrange(1, size)
        sides = self.tree(size - right_size), self.tree(right_size)
        return self.with_some_rows(lambda: self.join_of(*sides[0], *sides[1]))

    def join_of(self, left, ours, right, theirs):
        kind = self.random.choice([*["inner"] * 9, "left", "left", "full", "first", "semi", "anti"])
        if kind == "first":
            right = right.sort([(value, False, False) for value in theirs])
        right = right.project(theirs, [])
        theirs = right.columns
        terms = [self.term(ours, theirs) for _ in range(self.random.randrange(3))]
        keys = [(self.value(ours), self.value(theirs)) for _ in range(self.random.randrange(2))]
        if not keys and self.chance(0.8):
            terms.append(call("eq", self.value(ours), self.value(theirs)))
        plan, added = left.join(
            right,
            kind,
            [key for key, _ in keys],
            [key for _, key in keys],
            theirs,
            residual=self.all_of(terms) if terms else None,
            matches_missing=self.chance(0.3),
            any_order=self.chance(0.9),
        )
        if kind == "full":  # Expressions over the left side would not be missing where it is.
            plan = plan.project([*ours, *added], [])
            return plan, plan.columns
        return plan, [*ours, *added]


def rows_of(plan, values, settings):
    return Counter(zip(*run(plan, values, settings), strict=True))


@pytest.mark.parametrize("seed", range(SEEDS))
def test_rules_do_not_change_the_rows(tables, seed):
    switches = engine.switches()
    num_with_rows = 0
    for case in range(seed * PLANS_PER_SEED, (seed + 1) * PLANS_PER_SEED):
        generator = Generator(case, tables[2:] if case % 5 else tables)
        plan, values = generator.tree(generator.random.choice([2, 2, 3, 3, 4, 5, 6, 12]))
        values = generator.random.sample(values, 3)
        some = generator.random.sample(switches, generator.random.randrange(1, 6))
        optimised = rows_of(plan, values, engine.Settings(threads=1, batch_rows=4))
        partly = engine.Settings(threads=2, morsel_rows=16, batch_rows=5, disabled=some)
        assert optimised == rows_of(plan, values, partly), (case, some)
        assert optimised == rows_of(plan, values, UNOPTIMISED), case
        num_with_rows += bool(optimised)
    assert num_with_rows > PLANS_PER_SEED // 2
