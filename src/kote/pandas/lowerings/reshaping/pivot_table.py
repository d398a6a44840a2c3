"""`pivot_table` and `crosstab`: the engine aggregates, and pandas lays out the table.

The layout has many cases, and differs between versions. So pandas' own `pivot_table` runs, on a
stand-in for the frame that hands each group-by to kote.
"""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas

from kote._engine import literal
from kote.pandas import internals
from kote.pandas.face.dispatch import adopt
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import from_plan, plan_of, to_pandas
from kote.pandas.lowerings.joining.request import require_many_rows
from kote.pandas.lowerings.operands import row_operand
from kote.pandas.lowerings.reshaping.arguments import reshaped_frame
from kote.pandas.plans import Column, Decline, FramePlan, Labels, ObjectPlan
from kote.pandas.plans.dtypes import INT64

# From here on, laying out the cells is row work too, and so goes through kote's classes.
_MANY_CELLS = 50_000
_VALUES = "__dummy__"


class _Data:
    """As much of a frame as `pivot_table` uses. With `is_counted`, the function is `len`."""

    _constructor_sliced = pandas.Series

    def __init__(self, frame: Any, is_counted: bool = False) -> None:
        self._frame, self._is_counted = frame, is_counted
        self.columns = frame.columns

    def __contains__(self, label: object) -> bool:
        return label in self.columns

    def __getitem__(self, key: object) -> "_Data":
        is_mask = isinstance(key, _CompleteRows)
        return _Data(self._frame.dropna() if is_mask else self._frame[key], self._is_counted)

    def notna(self) -> "_CompleteRows":
        return _CompleteRows()

    def items(self) -> Iterator[tuple[Hashable, Any]]:
        frame = plan_of(self._frame)
        return ((label, from_plan(frame.series(n))) for n, label in enumerate(self.columns))

    def groupby(self, keys: object, **options: object) -> "_Groups":
        return _Groups(self._frame.groupby(keys, **options), self._is_counted)


class _CompleteRows:
    """Stands for `data.notna()`, and then for `data.notna().all(axis=1)`."""

    def all(self, *, axis: int) -> "_CompleteRows":
        assert axis == 1
        return self


class _Groups:
    def __init__(self, grouped: Any, is_counted: bool) -> None:
        self._grouped, self._is_counted = grouped, is_counted

    def __getitem__(self, key: object) -> "_Groups":
        return _Groups(self._grouped[key], self._is_counted)

    def agg(self, function: object, **options: object) -> Any:
        result = self._grouped.agg("count" if self._is_counted else function, **options)
        cells = to_pandas(plan_of(result))
        return adopt(cells) if len(cells) >= _MANY_CELLS else cells


def _laid_out(data: _Data, **arguments: Any) -> Any:
    try:
        table = pandas.pivot_table(data, **arguments)
    except AttributeError as error:
        if not isinstance(error.obj, _Data | _Groups | _CompleteRows):
            raise
        raise Decline(f"pandas lays out this table with {error.name}") from None
    return to_pandas(plan_of(table))


@lowers("DataFrame.pivot_table", "pivot_table", takes_object=True)
def pivot_table(
    data: Any,
    values: object = None,
    index: object = None,
    columns: object = None,
    aggfunc: object = "mean",
    fill_value: object = None,
    margins: object = False,
    dropna: object = True,
    margins_name: object = "All",
    observed: object = True,
    sort: object = True,
) -> Any:
    frame = reshaped_frame(data)
    keys = [*_listed(index), *_listed(columns)]
    if values is None:
        values = _other_labels(frame, keys)
        is_size = type(aggfunc) is str and aggfunc == "size"
        has_plain_keys = all(frame.labels.find(key) is not None for key in keys)
        if not (values or is_size) or (margins and not (values and has_plain_keys)):
            raise Decline("there are no values, or it is unclear which the margins are of")
    table = _laid_out(
        _Data(from_plan(frame)),
        values=values,
        index=index,
        columns=columns,
        aggfunc=aggfunc,
        fill_value=fill_value,
        margins=margins,
        dropna=dropna,
        margins_name=margins_name,
        observed=observed,
        sort=sort,
    )
    return adopt(table)


def _listed(keys: object) -> list[Any]:
    listed = [] if keys is None else list(keys) if isinstance(keys, list | tuple) else [keys]
    if not all(
        pandas.api.types.is_scalar(key) or isinstance(key, pandas.Series | pandas.Grouper)
        for key in listed
    ):
        raise Decline("a key is not a label, a Series or a Grouper")
    return listed


def _other_labels(frame: FramePlan, keys: Sequence[Any]) -> list[Hashable]:
    if any(isinstance(key, pandas.Series) and key.name in frame.labels for key in keys):
        raise Decline("a Series may be taken for the column of its name")
    taken = {frame.labels.find(key.key if isinstance(key, pandas.Grouper) else key) for key in keys}
    return [label for n, label in enumerate(frame.labels.tolist()) if n not in taken]


@lowers("crosstab")
def crosstab(
    index: Any,
    columns: Any,
    values: Any = None,
    rownames: object = None,
    colnames: object = None,
    aggfunc: object = None,
    margins: object = False,
    margins_name: object = "All",
    dropna: object = True,
    normalize: object = False,
) -> Any:
    down, across = (keys if type(keys) is list else [keys] for keys in (index, columns))
    given = [*down, *across, *([] if values is None else [values])]
    series = [item for item in given if isinstance(item, pandas.Series)]
    if not (down and across and isinstance(down[0], pandas.Series)):
        raise Decline("the first key is not a Series")
    require_many_rows(series)
    if (values is None) != (aggfunc is None) or any(item.attrs for item in series):
        raise Decline("only one of values and aggfunc is given, or a Series has attrs")
    plan = plan_of(down[0])
    table_columns = [_column(plan, item) for item in given]
    if values is None:
        table_columns.append(Column(literal(0, INT64), np.dtype(np.int64)))
    row_names, column_names = _names(down, rownames, "row"), _names(across, colnames, "col")
    labels = Labels.of_texts([*row_names, *column_names, _VALUES])
    frame = FramePlan(plan.index, table_columns, labels).with_default_index()
    table = _laid_out(
        _Data(from_plan(frame), is_counted=values is None),
        values=_VALUES,
        index=list(row_names),
        columns=list(column_names),
        margins=margins,
        margins_name=margins_name,
        dropna=dropna,
        observed=dropna,
        **({"aggfunc": len, "fill_value": 0} if values is None else {"aggfunc": aggfunc}),
    )
    if normalize is not False:
        table = internals.normalized_table(table, normalize, margins, margins_name)
    return adopt(table.rename_axis(index=row_names).rename_axis(columns=column_names))


def _column(plan: ObjectPlan, values: object) -> Column:
    column = row_operand(plan, values)
    if not isinstance(column, Column):
        raise Decline("a key is a scalar")
    return column


def _names(keys: Sequence[Any], names: object, prefix: str) -> dict[str, Hashable]:
    """From a label that is surely distinct to the name of each key."""
    labels = [f"{prefix}_{n}" for n in range(len(keys))]
    if names is None:
        own = (getattr(key, "name", None) for key in keys)
        names = [label if name is None else name for label, name in zip(labels, own, strict=True)]
    if type(names) is not list or len(names) != len(keys):
        raise Decline("there is not a name for each key")
    return dict(zip(labels, names, strict=True))
