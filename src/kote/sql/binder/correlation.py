"""How a subquery that uses the outer query's columns is run once, not once for each outer row.

Most correlated subqueries use outer columns only in terms of their own WHERE. Those terms are
*lifted*: they become the condition of the join with the outer rows, and the inner sides of
equalities become the subquery's keys.

Any other gets a *domain*: the distinct outer values that it uses. Where it first needs one of them,
its rows are paired with every row of the domain, whose columns become the keys.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from kote import _engine
from kote._engine import Expr, Plan
from kote.sql.binder.rows import Rows, join
from kote.sql.syntax.nodes import Node
from kote.sql.value import Value

Parts = tuple[str, ...]


@dataclass(slots=True, eq=False)
class Correlation:
    find_outer: Callable[[Parts], Value | None]
    liftable: Node | None = None
    """The SELECT whose WHERE may be lifted."""
    used: dict[Parts, Value] = field(default_factory=dict)
    uses: int = 0
    needs_domain: bool = False
    """Set by a first binding, whose result is then of no use."""

    outer_keys: list[Expr] = field(default_factory=list)
    """The counterparts of the subquery's keys."""
    residual: list[Expr] = field(default_factory=list)
    """Lifted terms that are not equalities."""
    without_rows: list[Value] | None = None
    """Of a lifted aggregate with no GROUP BY: its result for outer rows that match nothing."""
    domain: Plan | None = None

    def find(self, parts: Parts, rows: Rows, is_lifting: bool) -> Value | None:
        """An outer column, as an expression on `rows` may use it."""
        parts = tuple(part.lower() for part in parts)
        value = self.used.get(parts) or self.find_outer(parts)
        if value is None:
            return None
        self.uses += 1
        self.used[parts] = value
        if self.domain is None:
            self.needs_domain |= not is_lifting
            return value
        self.attach(rows)
        return Value(rows.keys[list(self.used).index(parts)], value.type)

    def attach(self, rows: Rows) -> None:
        if self.domain is not None and not rows.keys:
            rows.plan, rows.keys = join(rows.plan, self.domain, "inner", self.domain.columns)

    def with_domain(self, outer: Rows, names: list[Parts]) -> "Correlation":
        """A new start, for a subquery known to use `names`."""
        used = {parts: value for parts in names if (value := self.find_outer(parts))}
        keys = [value.expr for value in used.values()]
        outer.plan = outer.plan.shared()
        domain = outer.plan.aggregate(keys, []).shared()
        return Correlation(self.find_outer, used=used, outer_keys=keys, domain=domain)

    def conditions(self, keys: list[Expr]) -> list[Expr]:
        """When an outer row matches a row of the subquery that has these keys."""
        return [
            _engine.call(self._equality(inner), outer, inner)
            for outer, inner in zip(self.outer_keys, keys, strict=True)
        ] + self.residual

    def _equality(self, key: Expr) -> str:
        if self.domain is not None:
            return "is_same"
        return "total_eq" if key.type.kind.startswith("float") else "eq"
