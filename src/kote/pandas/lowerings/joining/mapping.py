"""`Series.map` with a dict or a Series."""

from typing import Any

import numpy as np
import pandas

from kote._engine import Expr, call, cast, literal, lookup
from kote.pandas import internals
from kote.pandas.face.fallback import InPandas
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import plan_of, to_pandas
from kote.pandas.lowerings.joining.gaps import moved, values_to_move
from kote.pandas.lowerings.joining.keys import has_duplicates, matched_values
from kote.pandas.lowerings.joining.pairs import Side, has_matches, unmatched_probe
from kote.pandas.plans import Column, Decline, Rows, SeriesPlan
from kote.pandas.plans.column import compute
from kote.pandas.plans.dtypes import FLOAT64, INT64, Storage, engine_array, storage_of
from kote.pandas.plans.rows import Locks

# A lookup becomes part of the rows' own plan, which many objects share. Past this many nodes it
# is computed at once instead.
_MAX_SHARED_PLAN_SIZE = 32
# Up to here pandas finds a repeated label sooner than the engine starts a plan.
_FEW_LABELS = 4096


@lowers("Series.map", takes_object=True)
def series_map(obj: Any, func: Any, na_action: object = None) -> SeriesPlan:
    if not (na_action is None or (isinstance(na_action, str) and na_action == "ignore")):
        raise Decline("na_action is unknown")
    if type(func) is not dict and not isinstance(func, pandas.Series):
        raise Decline("the mapping is not a plain dict or a Series")
    series: SeriesPlan = plan_of(obj)
    column = series.column
    if column.storage is Storage.CATEGORY:
        return series.with_column(_mapped_categories(series, func, na_action))
    table = _table_of(func) if type(func) is dict else plan_of(func)
    is_nullable = column.storage is not Storage.NUMPY and column.dtype != "str"
    # pandas 3.0 looks nullable values up as floats, and 3.1 infers a nullable result.
    if is_nullable and (not internals.SINCE_3_1 or table.column.storage is Storage.NUMPY):
        raise Decline(f"no exact rule for mapping {column.dtype} to {table.column.dtype}")
    return series.with_column(_looked_up(series, table, matches_missing=na_action is None))


def _table_of(mapping: dict[Any, Any]) -> SeriesPlan:
    with InPandas():
        labels = pandas.Index(list(mapping), tupleize_cols=False)
        return SeriesPlan.in_memory(pandas.Series(list(mapping.values()), labels))


def _looked_up(series: SeriesPlan, table: SeriesPlan, *, matches_missing: bool) -> Column:
    rows, values = series.rows, table.column
    if table.rows.is_empty():
        raise Decline("pandas converts an empty mapping to floats")
    if table.index.has_levels():
        raise Decline("the mapping's index has levels")
    if values.storage is Storage.CARRIED or values.dtype == np.float16:
        raise Decline(f"pandas infers a dtype for values of {values.dtype}")
    (labels,) = table.index.levels()
    if labels.storage not in (Storage.NUMPY, Storage.STRING):
        raise Decline(f"no exact rule for looking up labels of {labels.dtype}")
    key, label = matched_values(series.column, rows, labels, table.rows)
    if _repeats_labels(table, label, is_converted=label is not labels.expr):
        raise Decline("the mapping's labels repeat")
    value = values_to_move(values)
    source = table.rows
    if not matches_missing:
        source = Rows(source.plan.filter(call("not", call("is_missing", label))))
    ours, theirs = Side(Rows(rows.plan), [key], ()), Side(source, [label], ())
    with Locks.state:
        plan, (found,) = rows.plan.join(source.plan, "first", [key], [label], [value])
        if is_shared := plan.size <= _MAX_SHARED_PLAN_SIZE:
            rows.plan = plan
    column = moved(values, found, unmatched_probe(ours, theirs))
    if internals.SINCE_3_1 and series.column.storage is Storage.STRING:
        column = _as_inferred(column, values, series.column, ours, theirs)
    return column if is_shared else Column.from_values(compute(Rows(plan), [column])[0], rows)


def _repeats_labels(table: SeriesPlan, label: Expr, *, is_converted: bool) -> bool:
    if is_converted or not table.index.is_known() or table.rows.length() > _FEW_LABELS:
        return has_duplicates(table.rows, [label])
    return not table.index.get().is_unique


def _as_inferred(result: Column, values: Column, texts: Column, ours: Side, theirs: Side) -> Column:
    """From pandas 3.1, text that is mapped to no number at all gives another dtype."""
    dtype = values.dtype
    if not isinstance(dtype, np.dtype) or dtype.kind in "mM":
        return result

    def infer() -> Column:
        if ours.rows.is_empty():
            return texts.copy()
        if result.dtype == object and not has_matches(ours, theirs):
            return Column(literal(None, FLOAT64), np.dtype(np.float64))
        return result

    return Column.deferred(infer)


def _mapped_categories(series: SeriesPlan, mapping: Any, na_action: object) -> Column:
    """pandas maps each category, and the missing value if there is one; the codes look them up."""
    codes, dtype = series.column.expr, series.column.dtype
    if series.rows.is_empty():
        raise Decline("pandas infers a dtype from no values")
    count = len(dtype.categories)
    has_missing = series.rows.any(call("lt", codes, literal(0, codes.type)))
    each = pandas.Categorical.from_codes(np.arange(-int(has_missing), count), dtype=dtype)
    mapping = mapping if type(mapping) is dict else to_pandas(plan_of(mapping))
    with InPandas():
        values = internals.values_of(pandas.Series(each).map(mapping, na_action=na_action))
    if storage_of(values.dtype) is Storage.CARRIED:
        raise Decline(f"pandas infers a dtype for values of {values.dtype}")
    places = call("add", cast(codes, INT64), literal(int(has_missing), INT64))
    array, _ = engine_array(values, "by category", owner=values)
    return Column(lookup(array, places), values.dtype)
