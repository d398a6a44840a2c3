"""Random statements against DuckDB, with reopening, a second reader and very small parts.

KOTE_STORE_SEEDS=500 runs that many sequences.
"""

import os
import random

import duckdb
import pytest

import kote
from kote.settings import tuned
from tests.store.scenes import afresh, rows

_SEEDS = int(os.environ.get("KOTE_STORE_SEEDS", 4))
_STEPS = 70
_VALUES = {
    "int": "({0} * 7 % 11)::int",
    "text": "case when {0} % 9 > 0 then 'kind number ' || {0} % 3 end",
    "varchar": "repeat('x', {0} % 5 * 200) || {0}",
    "double": "case when {0} % 4 > 0 then {0} / 8 end",
    "boolean": "nullif({0} % 3, 2) = 1",
    "decimal(30, 2)": "{0} * 1.25",
    "date": "date '2020-01-01' + ({0})::int",
    "int[]": "[{0} % 2, null]",
    "float[4]": "[{0}, 1, 2, 3]",
}


class Script:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.columns = {f"c{n}": it for n, it in enumerate(self.random.sample(list(_VALUES), 3))}
        self.count = len(self.columns)

    def create(self):
        listed = ", ".join(f"{name} {type}" for name, type in self.columns.items())
        return f"create table t (k bigint primary key, {listed})"

    def values(self, number):
        return ", ".join(_VALUES[type].format(number) for type in self.columns.values())

    def key(self):
        return self.random.randrange(400)

    def condition(self):
        key, (name, type) = self.key(), self.random.choice(list(self.columns.items()))
        value = f"({_VALUES[type].format(key)})::{type}"
        return self.random.choice(
            [
                f"k = {key}",
                f"k between {key} and {key + 4}",
                f"k between {key} and {key + 60}",
                f"k % 37 = {key % 37}",
                f"k in (select range * 13 from range({key % 9}))",
                f"{name} is null and k > {key}",
                f"{name} {self.random.choice('=>')} {value} and k % 4 = 1",
            ]
        )

    def statement(self):
        pick, key, name = self.random.choice, self.key(), self.random.choice(list(self.columns))
        assigned = f"{name} = {_VALUES[self.columns[name]].format(f'(k + {key})')}"
        keys = f"range({key}, {key + pick([3, 12, 90])}) r(k)"
        many = f"select k, {self.values(f'(k + {key})')} from {keys}"
        match self.random.randrange(16):
            case 0 | 1 | 2:
                rule = pick(["", "or ignore", "or replace"])
                return f"insert {rule} into t values ({key}, {self.values(key + 1)})"
            case 3 | 4 | 5:
                return f"insert {pick(['', 'or ignore', 'or replace'])} into t {many}"
            case 6:
                return f"insert into t {many} on conflict do update set {name} = excluded.{name}"
            case 7 | 8 | 9:
                return f"update t set {assigned} where {pick([self.condition()] * 9 + ['true'])}"
            case 10:
                return f"update t set k = {self.key()} where k = {key}"
            case 11:
                return f"update t set {assigned} from range({key % 7}) where k = range * 31"
            case 12 | 13:
                return f"delete from t where {self.condition()}"
            case 14 if len(self.columns) > 2:
                del self.columns[name]
                return f"alter table t drop {name}"
        self.count += 1
        type = self.columns[f"c{self.count}"] = pick(list(_VALUES))
        default = pick(["", f"default ({_VALUES[type].format(key)})"]) if "[" not in type else ""
        return f"alter table t add c{self.count} {type} {default}"


def outcome(module, connection, sql):
    try:
        counted = connection.execute(sql).fetchall()
    except module.ConstraintException:
        return "refused"
    return None if sql.startswith("alter") else counted


@pytest.fixture(params=range(_SEEDS))
def seed(request):
    with tuned(**{"batch_rows": 7, "morsel_rows": 14} if request.param % 2 else {}):
        yield request.param


def test_sequence(seed, path, set_limits):
    script, chance = Script(seed), random.Random(seed)
    set_limits(
        fresh_rows=chance.choice([4, 16, 64]),
        segment_rows=chance.choice([64, 256]),
        zone_rows=chance.choice([5, 32]),
        spare_edits=chance.choice([1, 8, 100]),
    )
    duck = duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 1})
    con, other, memory = afresh(path), afresh(path), kote.connect()
    for each in (duck, con, memory):
        each.execute(script.create())
    for _ in range(_STEPS):
        if chance.random() < 0.1:
            columns, before = dict(script.columns), rows(con, "from t")
            undone = [script.statement() for _ in range(3)]
            script.columns = columns
            for each in (con, memory):
                each.begin()
                for sql in undone:
                    outcome(kote, each, sql)
                each.rollback()
            assert rows(con, "from t") == before
        is_transaction = chance.random() < 0.2
        if is_transaction:
            con.begin()
        for _ in range(3 if is_transaction else 1):
            sql = script.statement()
            expected = outcome(duckdb, duck, sql)
            assert outcome(kote, con, sql) == expected, sql
            assert outcome(kote, memory, sql) == expected, sql
        con.commit()
        if (draw := chance.random()) < 0.04:
            con.execute("checkpoint")
        elif draw < 0.15:
            con.close()
            con = afresh(path)
        elif draw < 0.4:
            con, other = other, con
        everything = rows(con, "from t")
        assert everything == rows(memory, "from t"), sql
        assert sorted(everything) == rows(duck, "from t order by k"), sql
        query = f"from t where {script.condition()} order by k desc limit {chance.choice([2, 500])}"
        assert rows(con, query) == rows(duck, query), query
