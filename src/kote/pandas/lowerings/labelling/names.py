"""Calls that change only what columns, levels or a Series are called."""

from collections.abc import Hashable
from typing import Any

import pandas

from kote.pandas import internals
from kote.pandas.face.registry import lowers
from kote.pandas.internals import NO_DEFAULT
from kote.pandas.lowerings.labelling.rearranging import plan_if_lazy, rearranged
from kote.pandas.plans import (
    Decline,
    FramePlan,
    Labels,
    ObjectPlan,
    SeriesPlan,
)


@lowers("DataFrame.rename", takes_object=True)
def rename(
    obj: Any,
    mapper: object = None,
    *,
    columns: object = None,
    axis: object = None,
    level: object = None,
    errors: object = "ignore",
) -> Any:
    if mapper is not None and columns is None and axis in (1, "columns"):
        columns = mapper
    elif mapper is not None or columns is None or axis is not None:
        raise Decline("rows are renamed")
    frame = plan_if_lazy(obj)
    labels = frame.labels
    if type(columns) is dict and labels.is_text and level is None and errors == "ignore":
        texts = [columns.get(label, label) for label in labels.tolist()]
        if texts and internals.infers_strings() and all(type(text) is str for text in texts):
            return frame.with_labels(Labels.of_texts(texts, labels.name))
    return rearranged(frame, lambda df: df.rename(columns=columns, level=level, errors=errors))


@lowers("DataFrame.rename_axis", "Series.rename_axis", lazy_only=True)
def rename_axis(plan: ObjectPlan, mapper: Any = NO_DEFAULT, *, index: Any = NO_DEFAULT) -> Any:
    given = index if mapper is NO_DEFAULT else mapper
    names = given if type(given) is list else [given]
    is_once = mapper is NO_DEFAULT or index is NO_DEFAULT
    if not is_once or not all(name is None or type(name) is str for name in names):
        raise Decline("the names are not strings", row_work=False)
    if len(names) != len(plan.index.names) or (plan.index.has_levels() and names is not given):
        raise Decline("there is not a name for each level", row_work=False)
    return plan.with_index(plan.index.renamed(names))


@lowers("DataFrame.set_axis", lazy_only=True)
def set_axis(frame: FramePlan, labels: object, *, axis: object = 0) -> Any:
    if axis not in (1, "columns"):
        raise Decline("rows are relabelled", row_work=False)
    return rearranged(frame, lambda df: df.set_axis(labels, axis=1))


@lowers("DataFrame.add_prefix", lazy_only=True)
def add_prefix(frame: FramePlan, prefix: object) -> Any:
    return rearranged(frame, lambda df: df.add_prefix(prefix))


@lowers("DataFrame.add_suffix", lazy_only=True)
def add_suffix(frame: FramePlan, suffix: object) -> Any:
    return rearranged(frame, lambda df: df.add_suffix(suffix))


@lowers("Series.rename", takes_object=True)
def rename_series(obj: Any, index: Any = None) -> Any:
    if not (index is None or type(index) in (str, int)):
        raise Decline("rows are renamed")
    return plan_if_lazy(obj).renamed(index)


@lowers("Series.to_frame", lazy_only=True)
def to_frame(series: SeriesPlan, name: Hashable = NO_DEFAULT) -> FramePlan:
    label = series.name if name is NO_DEFAULT else name
    if type(label) is str and internals.infers_strings():
        labels = Labels.of_texts([label])
    elif label is None and name is NO_DEFAULT:
        labels = Labels.of(pandas.RangeIndex(1))
    else:
        labels = Labels.of(pandas.Index([label]))
    return FramePlan(series.index, series.columns, labels)
