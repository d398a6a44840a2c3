"""Results with several rows a group, under one more level of labels."""

from collections.abc import Sequence
from typing import Any

from kote._engine import Expr, Table, call, literal
from kote.pandas.plans import Column, Decline, LazyIndex, PositionIndex, Rows
from kote.pandas.plans.dtypes import INT64, Storage
from kote.pandas.plans.multi_index import Layers, Level, MultiKeyIndex
from kote.pandas.plans.spacing import is_regular

# The choice among the layers is a chain of conditions.
_MOST_LAYERS = 64


def layered(
    groups: LazyIndex, labels: Any, columns: Sequence[Sequence[Column]]
) -> tuple[LazyIndex, list[Column]]:
    """Each group once for each of `labels`. A column is given as its values for each label."""
    if len(labels) > _MOST_LAYERS or labels.nlevels > 1 or not labels.is_unique or labels.hasnans:
        raise Decline("the new labels are many, repeat, are missing or have levels")
    numbers = Rows.scan(Table.of_length(len(labels)))
    (label,) = PositionIndex(numbers, labels).levels()
    if label.storage is Storage.CARRIED:
        raise Decline("the new labels are objects")
    plan = groups.rows.plan
    plan, (layer, text) = plan.join(numbers.plan, "inner", (), (), [numbers.position, label.expr])
    merged = [layers[0].with_expr(_chosen(layer, layers)) for layers in columns]
    outer = groups.level_values if isinstance(groups, MultiKeyIndex) else [Level(groups.get)]
    inner = Level(lambda: labels, labels.is_monotonic_increasing, may_be_regular=is_regular(labels))
    index = MultiKeyIndex(
        Rows(plan),
        [*groups.levels(), label.with_expr(text)],
        [*groups.names, labels.name],
        [*outer, inner],
    )
    index.layers = Layers(groups, labels, dict(zip(merged, columns, strict=True)))
    return index, merged


def _chosen(layer: Expr, columns: Sequence[Column]) -> Expr:
    value = columns[0].expr
    for number, column in enumerate(columns[1:], 1):
        value = call("if_else", call("eq", layer, literal(number, INT64)), column.expr, value)
    return value
