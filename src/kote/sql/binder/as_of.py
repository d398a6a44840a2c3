"""ASOF JOIN: each left row with the nearest right row that its one inequality allows."""

from kote import _engine
from kote._engine import Expr
from kote.errors import BinderException
from kote.messages import refuse
from kote.sql import scalars
from kote.sql.binder.context import Context
from kote.sql.binder.expressions import Expressions
from kote.sql.binder.rows import TRUE, Rows
from kote.sql.binder.scope import Found, Scope
from kote.sql.syntax import nodes
from kote.sql.syntax.nodes import Call, Expression

_MIRRORED = {"=": "=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}


def join_as_of(
    node: nodes.Join, left: Rows, right: Rows, terms: list[Expression], context: Context
) -> Rows:
    if node.kind not in ("inner", "left"):
        refuse(f"ASOF {node.kind.upper()} JOIN")
    scope = Scope(left.columns + right.columns)
    binder = Expressions(left, context.within(None), scope=scope)

    def is_right(side: Expression) -> bool:
        names = [it for it in nodes.walk(side) if isinstance(it, nodes.Name)]
        columns = [
            it.column if isinstance(it, Found) else (scope.find(it.parts) or [None])[0]
            for it in names
        ]
        sides = {column in right.columns for column in columns}
        if len(sides) != 1 or any(isinstance(it, nodes.Subquery) for it in side.landmarks):
            refuse("a condition of ASOF JOIN that does not compare one side with the other")
        return sides.pop()

    comparisons: list[tuple[str, Expr, Expr]] = []
    for term in terms:
        if not isinstance(term, Call) or term.name not in _MIRRORED:
            refuse("a condition of ASOF JOIN that is not a comparison")
        pair = scalars.unify([binder.bind(side) for side in term.arguments], "ASOF JOIN")
        sides = [is_right(side) for side in term.arguments]
        if sides[0] == sides[1]:
            refuse("a condition of ASOF JOIN that does not compare one side with the other")
        name = ">=" if node.using and term is terms[-1] else term.name
        first, second = map(scalars.sort_key, pair)
        comparisons.append((_MIRRORED[name], second, first) if sides[0] else (name, first, second))
    comparisons.sort(key=lambda comparison: comparison[0] != "=")
    if sum(comparison[0] != "=" for comparison in comparisons) != 1:
        raise BinderException("Binder Error: ASOF JOIN needs exactly one inequality")
    name, _, axis = comparisons[-1]
    if axis.type.kind == "string":
        refuse("ASOF JOIN on anything but a plain number or a time")

    present = right.plan.filter(_engine.call("not", _engine.call("is_missing", axis)))
    plan, (*exprs, mark) = left.plan.join(
        present.sort([(axis, False, False)]),
        "first",
        [comparison[1] for comparison in comparisons],
        [comparison[2] for comparison in comparisons],
        [*right.exprs, TRUE],
        matches_missing=False,
        as_of=("backward" if name.startswith(">") else "forward", name.endswith("=")),
    )
    plan = plan.filter(mark) if node.kind == "inner" else plan
    return Rows(plan, left.columns + right.moved(plan, exprs).columns, left.keys)
