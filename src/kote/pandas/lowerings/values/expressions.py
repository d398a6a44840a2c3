"""`query` and `eval`. pandas reads the text and applies its operators to lazy columns."""

import re
from typing import Any

import pandas

from kote.pandas import internals
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import plan_of
from kote.pandas.plans import Decline, FramePlan
from kote.pandas.plans.fallback import InPandas

_AXIS_NAMES = ("index", "columns", r"[ic]level_\d+")


@lowers("DataFrame.eval", takes_object=True, keeps_attrs=False)
def evaluate(obj: Any, expr: object, *, level: object = 0, **options: Any) -> Any:
    """The caller's variables come in `local_dict` and `global_dict`, so `level` has no use."""
    return _evaluated("DataFrame.eval", obj, expr, obj, options)


@lowers("DataFrame.query", takes_object=True)
def query(obj: Any, expr: object, *, level: object = 0, **options: Any) -> Any:
    chosen = _evaluated("DataFrame.query", obj, expr, None, options)
    try:
        return obj.loc[chosen]
    except ValueError:
        return obj[chosen]


def _evaluated(call: str, obj: Any, expr: object, target: Any, options: dict[str, Any]) -> Any:
    frame = plan_of(obj)
    if not options.keys() <= {"parser", "engine", "local_dict", "global_dict"}:
        raise Decline("an option is unknown")
    if not isinstance(expr, str) or not (frame.labels.is_text and frame.labels.index.is_unique):
        raise Decline("the expression is not text, or the labels are not distinct names")
    if _names_an_axis(expr, frame):
        raise Decline("the expression may use the index")
    columns = {internals.name_in_expressions(label): obj[label] for label in frame.labels.tolist()}
    options |= {"resolvers": (columns,), "target": target, "level": 1}
    if (options.get("engine") or internals.default_eval_engine()) != "numexpr":
        return pandas.eval(expr, **options)
    with InPandas(call, "pandas gives the expression to numexpr", frame.rows.length()):
        return pandas.eval(expr, **options)


def _names_an_axis(expr: str, frame: FramePlan) -> bool:
    names = (*frame.index.names, frame.labels.name)
    own = [re.escape(str(name)) for name in names if name is not None and name not in frame.labels]
    return re.search(rf"(?<!\w)({'|'.join([*own, *_AXIS_NAMES])})(?!\w)", expr) is not None
