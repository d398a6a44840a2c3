"""WHERE, HAVING and the other clauses that keep some rows."""

from kote.sql import scalars
from kote.sql.binder.correlation import Correlation
from kote.sql.binder.expressions import Expressions
from kote.sql.binder.rows import all_true
from kote.sql.binder.subqueries import filter_by_subquery
from kote.sql.syntax.nodes import Call, Expression, Subquery


def terms_of(condition: Expression) -> list[Expression]:
    if isinstance(condition, Call) and condition.is_operator and condition.name == "and":
        return [term for operand in condition.arguments for term in terms_of(operand)]
    return [condition]


def extends_plan(node: Expression) -> bool:
    """Whether binding `node` adds to the plan, so that it cannot be a join's condition."""
    return any(
        isinstance(it, Subquery) or (isinstance(it, Call) and it.name in scalars.RANDOM_FUNCTIONS)
        for it in node.landmarks
    )


def apply_filter(
    binder: Expressions, condition: Expression, lifts_into: Correlation | None = None
) -> None:
    """Subqueries come last, so that they are asked only of the rows that remain."""
    rows, terms = binder.rows, terms_of(condition)
    plain = []
    for term in terms:
        if extends_plan(term):
            continue
        if lifts_into is None or not _lift(binder, term, lifts_into):
            plain.append(binder.condition(term))
    if plain:
        rows.plan = rows.plan.filter(all_true(plain))
    for term in filter(extends_plan, terms):
        if not filter_by_subquery(term, binder):
            truth = binder.condition(term)
            rows.plan = rows.plan.filter(truth)


def _lift(binder: Expressions, term: Expression, correlation: Correlation) -> bool:
    """Hands `term` to the outer query if it uses that one's columns."""

    def uses(node: Expression) -> tuple[bool, bool]:
        """Whether it uses local columns, and whether outer ones."""
        binder.known.clear()
        before = binder.local_uses, correlation.uses
        binder.bind(node)
        return binder.local_uses > before[0], correlation.uses > before[1]

    binder.is_lifting = True
    try:
        if not uses(term)[1]:
            return False
        is_equality = isinstance(term, Call) and term.is_operator and term.name == "="
        sides = {uses(side): side for side in term.arguments} if is_equality else {}  # type: ignore[union-attr]
        if set(sides) == {(True, False), (False, True)}:
            pair = [binder.bind(sides[True, False]), binder.bind(sides[False, True])]
            if pair[0].type == pair[1].type or all(side.type.is_number for side in pair):
                inner, outer = map(scalars.sort_key, scalars.unify(pair, "a comparison"))
                binder.rows.keys.append(inner)
                correlation.outer_keys.append(outer)
                return True
        correlation.residual.append(binder.condition(term))
        return True
    finally:
        binder.is_lifting = False
        if correlation.used:
            binder.known.clear()
