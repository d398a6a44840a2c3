"""Random queries with one right answer: nothing in them depends on the order of rows."""

import itertools
import random

TYPES = {"int": "INTEGER", "text": "VARCHAR", "real": "DOUBLE", "money": "DECIMAL(9,2)"}
LITERALS = {
    "int": ["0", "1", "2", "3", "-1", "5"],
    "text": ["'a'", "'b'", "''", "'ab'", "'a text of more than twelve bytes'"],
    "real": ["0.5::double", "-1.25::double", "2::double", "0::double"],
    "money": ["1.50", "0.25", "-3.00", "2.00"],
}
COLUMNS = {"a": "int", "b": "int", "s": "text", "x": "real", "m": "money"}
TABLES = {"t": 12, "u": 7, "v": 3, "nothing": 0}
COMPARISONS = ["=", "=", "<", "<=", ">", ">=", "<>"]


def table_statements(rng):
    """Each table has a unique `id`."""
    for name, count in TABLES.items():
        columns = ", ".join(f"{column} {TYPES[kind]}" for column, kind in COLUMNS.items())
        yield f"create table {name} (id integer, {columns})"
        for number in range(count):
            values = [rng.choice([*LITERALS[kind], "null"]) for kind in COLUMNS.values()]
            yield f"insert into {name} values ({number}, {', '.join(values)})"


class Queries:
    """A scope is a list of (text, kind): the expressions that may be used as columns."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.names = (f"r{number}" for number in itertools.count())

    def chance(self, share):
        return self.rng.random() < share

    def kinds(self, most=3):
        return self.rng.choices(list(TYPES), [4, 2, 1, 1], k=self.rng.randint(1, most))

    def statement(self):
        kinds = self.kinds()
        if self.chance(0.15):
            name, inner = next(self.names), self.query(kinds, [], 1)
            listed = ", ".join(f"p.c{place}" for place in range(len(kinds)))
            return (
                f"with {name} as ({inner}) select {listed} from {name} p "
                f"{self.rng.choice(['', 'left', 'semi', 'anti'])} join {name} q on p.c0 < q.c0"
            )
        return self.query(kinds, [], 2)

    def query(self, kinds, outer, depth):
        """Its columns are c0, c1 and so on."""
        if depth > 0 and self.chance(0.15):
            operator = self.rng.choice(["union", "intersect", "except"]) + " all" * self.chance(0.5)
            sides = [self.query(kinds, outer, depth - 1) for _ in range(2)]
            text = f"({sides[0]}) {operator} ({sides[1]})"
        else:
            text = self.select(kinds, outer, depth)
        if self.chance(0.15):
            order = ", ".join(f"{place + 1} {self.direction()}" for place in range(len(kinds)))
            offset = f" offset {self.rng.randint(0, 2)}" * self.chance(0.3)
            text += f" order by {order} limit {self.rng.randint(0, 4)}{offset}"
        return text

    def direction(self):
        return self.rng.choice(["", "desc", "nulls first", "desc nulls first"])

    def select(self, kinds, outer, depth):
        source, local = self.source(outer, depth)
        scope = local + outer
        where = f" where {self.where(local, outer, depth)}" if self.chance(0.7) else ""
        rest = ""
        if self.chance(0.35):
            keys = self.rng.sample(local, min(len(local), self.rng.randint(0, 2)))
            listed = ", ".join(text for text, _ in keys)
            form = self.rng.choice(["{}", "{}", "{}", "rollup({})", "cube({})"])
            rest = f" group by {(form if not outer else '{}').format(listed)}" if keys else ""
            totals = [(self.aggregate(kind, local), kind) for kind in [*kinds, "int"]]
            items = [self.value(kind, keys + totals, 1, 0) for kind in kinds]
            if not keys:
                items[0] = f"coalesce({totals[0][0]}, {items[0]})"
            if self.chance(0.3):
                rest += f" having {self.condition(keys + totals, 1, 0)}"
        else:
            items = [self.value(kind, scope, 2, depth) for kind in kinds]
            if self.chance(0.2):
                items[0] = self.window(kinds[0], local)
                rest = f" qualify {self.window('int', local)} < 3" * self.chance(0.3)
        listed = ", ".join(f"{item} as c{place}" for place, item in enumerate(items))
        return f"select {'distinct ' * self.chance(0.15)}{listed} from {source}{where}{rest}"

    def where(self, local, outer, depth):
        terms = [self.condition(local + outer, 1, depth) for _ in range(self.rng.randint(1, 2))]
        if outer and self.chance(0.6):
            terms[0] = f"{self.column('int', local)} = {self.column('int', outer)}"
        return " and ".join(terms)

    def table(self, outer, depth):
        name = next(self.names)
        if depth > 0 and self.chance(0.2):
            kinds = ["int", *self.kinds(2)]
            scope = [(f"{name}.c{place}", kind) for place, kind in enumerate(kinds)]
            return f"({self.query(kinds, outer, depth - 1)}) {name}", scope
        (table,) = self.rng.choices(list(TABLES), [5, 5, 3, 1])
        scope = [(f"{name}.{column}", kind) for column, kind in {"id": "int", **COLUMNS}.items()]
        return f"{table} {name}", scope

    def source(self, outer, depth):
        count = self.rng.choice([0, 0, 0, 1, 1, 2])
        kinds = ["inner", "inner", "left", "cross", "semi", "anti", "right", "full"]
        joins = self.rng.choices(kinds[:4] if outer else kinds, k=count)
        text, scope = self.table(outer, depth)
        for kind in joins:
            is_lateral = kind == "cross" and not {"right", "full"} & set(joins) and self.chance(0.5)
            other, more = self.table(scope if is_lateral else [], depth)
            condition = self.condition(scope + more, 1, 0)
            if self.chance(0.8):
                equal = f"{self.column('int', scope)} = {self.column('int', more)}"
                condition = f"{equal} and {condition}" if self.chance(0.4) else equal
            text += f" {kind} join {other}" + f" on {condition}" * (kind != "cross")
            scope = scope + more * (kind not in ("semi", "anti"))
        return text, scope

    def literal(self, kind):
        # DuckDB forgets the type of a constant NULL under || and decimal arithmetic.
        is_null = kind in ("int", "real") and self.chance(0.1)
        value = "null" if is_null else self.rng.choice(LITERALS[kind])
        return f"({value})::{TYPES[kind]}"

    def column(self, kind, scope):
        choices = [text for text, each in scope if each == kind]
        return self.rng.choice(choices) if choices else self.literal(kind)

    def value(self, kind, scope, size, depth):
        draw = self.rng.random()
        if size == 0 or draw < 0.55:
            return self.column(kind, scope) if self.chance(0.85) else self.literal(kind)
        first, second = (self.value(kind, scope, size - 1, 0) for _ in range(2))
        if draw < 0.7:
            return f"({first} {'||' if kind == 'text' else self.rng.choice('+-')} {second})"
        if draw < 0.75:
            return f"coalesce({first}, {second})"
        if draw < 0.85 or depth == 0:
            return f"case when {self.condition(scope, 0, depth)} then {first} else {second} end"
        if self.chance(0.4):
            inner = self.query([kind], scope, depth - 1)
            return f"(select c0 from ({inner}) order by c0 {self.direction()} limit 1)"
        source, local = self.source(scope, depth - 1)
        where = self.where(local, scope, depth - 1)
        return f"(select {self.aggregate(kind, local)} from {source} where {where})"

    def condition(self, scope, size, depth):
        draw, (kind,) = self.rng.random(), self.kinds(1)
        value = self.value(kind, scope, min(size, 1), 0)
        negation = "not " * self.chance(0.4)
        if depth > 0 and draw < 0.35:
            inner = self.query([kind], scope if self.chance(0.7) else [], depth - 1)
            quantified = f"{self.rng.choice(COMPARISONS)} {self.rng.choice(['any', 'all'])}"
            form = self.rng.choice(
                [f"{negation}exists", f"{value} {negation}in", f"{value} {quantified}"]
            )
            return f"{form} ({inner})"
        if size > 0 and draw < 0.5:
            first, second = (self.condition(scope, size - 1, depth) for _ in range(2))
            return f"{negation}(({first}) {self.rng.choice(['and', 'or', 'or'])} ({second}))"
        if draw < 0.58:
            return f"{value} is {negation}null"
        other = self.value(kind, scope, 1, depth)
        if draw < 0.64:
            return f"{value} is {negation}distinct from {other}"
        if draw < 0.7:
            return f"{value} {negation}in ({other}, {self.literal(kind)}, {self.literal(kind)})"
        return f"{value} {self.rng.choice(COMPARISONS)} {other}"

    def aggregate(self, kind, scope, over=""):
        """It uses a column of `scope`, and so belongs to that query."""
        anchor, _ = self.rng.choice(scope)
        value = self.column(kind, scope)
        if value.startswith("("):
            value = f"if({anchor} is null, {value}, {self.literal(kind)})"
        distinct = "distinct " * (not over and self.chance(0.2))
        forms = [f"min({value})", f"max({value})", f"quantile_disc({value}, 0.3)"]
        if kind == "int":
            forms += ["count(*)", f"count({distinct}{anchor})", f"bit_xor({value})"]
        if kind == "text":
            forms += [f"string_agg({distinct}{value}, '-' order by {value} desc)"]
        else:
            forms += [f"sum({distinct}{value})"] * 2
        if kind == "real":
            forms += [f"median({value})"]
        where = f" filter (where {anchor} is not null or {self.condition(scope, 0, 0)})"
        return f"({self.rng.choice(forms)}{where * self.chance(0.2)}{over})::{TYPES[kind]}"

    def window(self, kind, scope):
        """Rows that tie on every column are alike, so which of them comes first does not show."""
        partition = f"partition by {self.rng.choice(scope)[0]} " * self.chance(0.6)
        key = f"{self.column('int', scope)} {self.direction()}"
        total = f"{partition}order by {key}, {', '.join(text for text, _ in scope)}"
        unit = self.rng.choice(["rows", "range", "groups"])
        first = self.rng.choice(["unbounded preceding", "2 preceding", "current row"])
        last = self.rng.choice(["unbounded following", "1 following", "current row"])
        exclude = self.rng.choice(
            ["", "", "", "exclude current row", "exclude group", "exclude ties"]
        )
        frame = f"{unit} between {first} and {last} {exclude}"
        rows = f"{total} {frame.replace(unit, 'rows')}"
        draw, value = self.rng.random(), self.column(kind, scope)
        if draw < 0.5:
            framed = rows if unit == "rows" else f"{partition}order by {key} {frame}"
            over = self.rng.choice([partition, f"{partition}order by {key}", framed, framed])
            return self.aggregate(kind, scope, f" over ({over})")
        if kind == "int" and draw < 0.8:
            ranks = [
                f"{name}() over ({partition}order by {key})" for name in ("rank", "dense_rank")
            ]
            numbers = [f"{call} over ({total})" for call in ("row_number()", "ntile(3)")]
            return f"({self.rng.choice(ranks + numbers)})::integer"
        nulls = " ignore nulls" * self.chance(0.4)
        calls = [f"lag({value}", f"lead({value}, 2, {self.literal(kind)}"]
        framed_calls = [f"first_value({value}", f"last_value({value}", f"nth_value({value}, 2"]
        call = self.rng.choice(calls + framed_calls)
        return f"{call}{nulls}) over ({total if call in calls else rows})"
