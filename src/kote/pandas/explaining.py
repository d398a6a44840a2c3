"""`kote.explain` for frames and Series."""

from typing import Any

from kote import _engine
from kote.pandas.face.state import plan_of
from kote.pandas.internals import PandasData
from kote.pandas.plans import Decline
from kote.settings import engine_settings


def explain_data(obj: Any, analyze: bool) -> str:
    if not isinstance(obj, PandasData):
        raise TypeError(f"explain takes a DataFrame or a Series, not {type(obj).__name__}")
    try:
        plan = plan_of(obj)
    except Decline as decline:
        raise ValueError(f"this object has no plan: {decline.reason}") from None
    index = plan.index.pending()
    values = [column.expr for column in (*plan.columns, *index)]
    names = [*plan.names(), *["index"] * len(index)]
    return _engine.explain(plan.rows.plan, values, names, engine_settings(), analyze)
