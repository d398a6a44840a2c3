"""`get_dummies`. The distinct values are found at the call, and each new column stays lazy."""

from typing import Any

import numpy as np
import pandas

from kote._engine import Expr, call, cast, literal
from kote.pandas import internals
from kote.pandas.elementwise import boxes
from kote.pandas.elementwise.ordering import distinct_value
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import plan_of
from kote.pandas.lowerings.groupby.groups import level_of
from kote.pandas.lowerings.joining.request import require_many_rows
from kote.pandas.lowerings.labelling.set_index import every_category
from kote.pandas.lowerings.reshaping.codes import place_among
from kote.pandas.plans import Column, Decline, FramePlan, Labels, Rows
from kote.pandas.plans.dtypes import INT64, Storage, engine_type, storage_of

# Past this, writing one value in each row of a block of zeros beats a pass for each column.
_MOST_VALUES = 1024


@lowers("get_dummies")
def get_dummies(
    data: Any,
    prefix: object = None,
    prefix_sep: object = "_",
    dummy_na: object = False,
    columns: object = None,
    sparse: object = False,
    drop_first: object = False,
    dtype: object = None,
) -> FramePlan:
    require_many_rows([data])
    if sparse is not False or type(dummy_na) is not bool or type(drop_first) is not bool:
        raise Decline("the result is sparse, or an option is not a bool")
    plan = plan_of(data)
    if data.attrs or (data.ndim == 2 and not (plan.labels.is_flat and data.columns.is_unique)):
        raise Decline("there are attrs, or the labels repeat or have levels")
    if data.ndim == 2 and columns is None:
        plan = plan.with_columns(
            [boxes.unboxed(c) if boxes.has_text_objects(c) else c for c in plan.columns]
        )
    encoded = [0] if data.ndim == 1 else _encoded(plan, columns)
    found = {n: _distinct(plan.columns[n], plan.rows) for n in encoded}

    # pandas names the columns and picks their dtypes, given rows that hold each value.
    places = np.arange(max(len(values) for values, _ in found.values()))
    samples = {
        n: pandas.Series(internals.values_of(values).take(places % len(values)), dtype=values.dtype)
        for n, (values, _) in found.items()
    }
    stand_in = samples[0] if data.ndim == 1 else _frame_of(plan, samples)
    model = pandas.get_dummies(
        stand_in, prefix, prefix_sep, dummy_na, columns, False, drop_first, dtype
    )

    result = [column for n, column in enumerate(plan.columns) if n not in found]
    tests = [
        call("eq", codes, literal(code, INT64))
        for values, codes in found.values()
        for code in [*range(len(values)), *[-1] * dummy_na][drop_first:]
    ]
    for test, own in zip(tests, model.dtypes.iloc[len(result) :], strict=True):
        if own.kind not in "biuf" or storage_of(own) is Storage.CARRIED:
            raise Decline(f"the engine has no dummies of dtype {own}")
        result.append(Column(cast(test, engine_type(own)), own))
    return FramePlan(plan.index, result, Labels.of(model.columns))


def _encoded(frame: FramePlan, labels: object) -> list[int]:
    if labels is None:
        storages = [column.storage for column in frame.columns]
        if Storage.ARROW in storages or Storage.CARRIED in storages:
            raise Decline("which columns are encoded depends on pandas' version")
        found = [
            n if s in (Storage.STRING, Storage.CATEGORY) else -1 for n, s in enumerate(storages)
        ]
        positions = [n for n in found if n >= 0]
    elif isinstance(labels, list | pandas.Index):
        positions = [n for label in labels if (n := frame.labels.find(label)) is not None]
        if len(set(positions)) != len(labels):
            raise Decline("the labels do not each name one column")
    else:
        raise Decline("columns is not a list")
    if not positions:
        raise Decline("no column is encoded")
    return positions


def _distinct(column: Column, rows: Rows) -> tuple[Any, Expr]:
    """An Index of the values that get a column, and each row's place in it, or -1."""
    distinct_value(column, rows)
    if column.storage is Storage.CATEGORY:
        values = every_category(column.dtype)
    else:
        values = level_of(rows.plan, column, sort=True, dropna=True).values
    if not 0 < len(values) <= _MOST_VALUES:
        raise Decline("a column has no values, or very many")
    return values, place_among(values, column, rows)


def _frame_of(frame: FramePlan, samples: dict[int, Any]) -> Any:
    stand_in = pandas.DataFrame({n: samples.get(n, 0.0) for n in range(len(frame.columns))})
    stand_in.columns = frame.labels.index.view()
    return stand_in
