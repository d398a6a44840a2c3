"""`astype` and `infer_objects`."""

from typing import Any

import pandas

from kote.pandas.elementwise import conversion
from kote.pandas.face.registry import lowers
from kote.pandas.lowerings.arguments import by_position, with_changed
from kote.pandas.plans import Decline, FramePlan, ObjectPlan
from kote.pandas.plans.dtypes import Storage


@lowers("Series.astype", "DataFrame.astype")
def astype(plan: ObjectPlan, dtype: Any, *, errors: object = "raise") -> ObjectPlan:
    if errors not in ("raise", "ignore"):
        raise Decline("errors is unknown")
    labels = dtype if type(dtype) is dict else ()
    if isinstance(plan, FramePlan) and not all(label in plan.labels for label in labels):
        raise Decline("a key is not a column")
    wanted = (
        {k: _as_dtype(v) for k, v in dtype.items()} if type(dtype) is dict else _as_dtype(dtype)
    )
    dtypes = by_position(plan, wanted)
    columns = conversion.all_converted([(plan.columns[n], dtypes[n]) for n in dtypes], plan.rows)
    return with_changed(plan, dict(zip(dtypes, columns, strict=True)))


@lowers("Series.infer_objects", "DataFrame.infer_objects")
def infer_objects(plan: ObjectPlan) -> ObjectPlan:
    if any(column.storage is Storage.CARRIED for column in plan.columns):
        raise Decline("a column may hold objects")
    return plan


def _as_dtype(dtype: object) -> Any:
    is_class = isinstance(dtype, type) and issubclass(dtype, pandas.api.extensions.ExtensionDtype)
    if dtype is None or is_class:
        raise Decline("no dtype is named")
    try:
        return pandas.api.types.pandas_dtype(dtype)
    except (TypeError, ValueError, NotImplementedError, ImportError):
        raise Decline("the dtype is unknown") from None
