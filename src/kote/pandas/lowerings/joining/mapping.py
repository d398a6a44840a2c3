"""`Series.map` with a dict or a Series."""

from typing import Any

import numpy as np
import pandas

from kote._engine import Expr, Function, call, cast, literal, lookup
from kote.pandas import internals
from kote.pandas.elementwise import distinct
from kote.pandas.elementwise.gaps import must_widen, widened
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import plan_of, to_pandas
from kote.pandas.internals import Values
from kote.pandas.lowerings.callbacks.values import map_series
from kote.pandas.lowerings.joining.keys import has_duplicates, matched_keys
from kote.pandas.plans import Column, Decline, Rows, SeriesPlan
from kote.pandas.plans.column import compute
from kote.pandas.plans.dtypes import FLOAT64, INT64, Storage, engine_array, storage_of
from kote.pandas.plans.fallback import InPandas

# Up to here pandas finds a repeated label sooner than the engine starts a plan.
_FEW_LABELS = 4096


@lowers("Series.map", takes_object=True)
def series_map(obj: Any, func: Any, na_action: object = None) -> SeriesPlan:
    if not (na_action is None or (isinstance(na_action, str) and na_action == "ignore")):
        raise Decline("na_action is unknown")
    if callable(func):
        return map_series(plan_of(obj), func, na_action)
    if type(func) is not dict and not isinstance(func, pandas.Series):
        raise Decline("the mapping is not a plain dict or a Series")
    series: SeriesPlan = plan_of(obj)
    column = series.column
    if column.storage is Storage.CATEGORY:
        return series.with_column(_mapped_categories(series, func, na_action))
    is_plain = column.storage is Storage.NUMPY or column.dtype == "str"
    if type(func) is dict and (
        distinct.has_few_values(column) or (column.dtype.kind in "iuO" and not is_plain)
    ):
        mapped = distinct.by_distinct_value(column, series.rows, lambda v: v.map(func, na_action))
        return series.with_column(mapped)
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
    if table.index.has_levels():
        raise Decline("the mapping's index has levels")
    dtype, (labels,) = table.column.dtype, table.index.levels()
    if storage_of(dtype) is Storage.CARRIED or dtype == np.float16:
        raise Decline(f"pandas infers a dtype for values of {dtype}")
    if labels.storage not in (Storage.NUMPY, Storage.STRING):
        raise Decline(f"no exact rule for looking up labels of {labels.dtype}")
    rows = series.rows
    key, labels = matched_keys(series.column, rows, labels, table.rows)
    places, values = _places_in(table.rows, labels, table.column, key.expr, matches_missing)
    array, _ = engine_array(values, "mapping", owner=values)
    found = Column(lookup(array, places), dtype)
    is_absent = call("lt", places, literal(0, INT64))
    if not must_widen(dtype):
        result = widened(found)
    elif dtype.kind == "b":
        result = Column.deferred(lambda: widened(found) if rows.any(is_absent) else found)
    else:
        result = Column.float_if_missing(found.expr, dtype, rows, is_absent)
    infers = internals.SINCE_3_1 and series.column.storage is Storage.STRING
    if not (infers and isinstance(dtype, np.dtype) and dtype.kind in "biuf"):
        return result

    def infer() -> Column:
        """Text that is mapped to no number at all gives another dtype."""
        if rows.is_empty():
            return series.column.copy()
        if dtype.kind == "b" and not rows.any(call("not", is_absent)):
            return Column(literal(None, FLOAT64), np.dtype(np.float64))
        return result

    return result if rows.known_length and dtype.kind != "b" else Column.deferred(infer)


def _places_in(
    table: Rows, labels: Column, column: Column, key: Expr, matches_missing: bool
) -> tuple[Expr, Values]:
    """The table's values, computed now, and each key's place among them or else -1."""
    known, values = compute(table, [labels, column])
    if not len(known):
        raise Decline("pandas converts an empty mapping to floats")
    if len(known) <= _FEW_LABELS:
        repeats = internals.flat_index(known).has_duplicates
    else:
        repeats = has_duplicates(table, [labels.expr])
    if repeats:
        raise Decline("the mapping's labels repeat")
    is_missing = np.asarray(pandas.isna(known))
    if has_missing := is_missing.any():
        known, values = known[~is_missing], values.take(np.argsort(is_missing, kind="stable"))
    places = Function.position_among(engine_array(known)[0]).apply([key])
    if has_missing and matches_missing:
        places = call("if_else", call("is_missing", key), literal(len(known), INT64), places)
    return places, values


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
