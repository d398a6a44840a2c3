"""The Arrow type that pyarrow infers for a column of objects, found a piece at a time."""

from typing import Any

import pyarrow as pa

from kote._engine import call
from kote.pandas.plans import Column, Decline, Rows
from kote.pandas.plans.dtypes import INT64, STRING
from kote.pandas.plans.pieces import arrays_by_piece


def inferred_type(rows: Rows, column: Column) -> Any:
    value = column.expr
    if value.type != INT64:
        if not rows.any(call("not", call("is_missing", value))):
            return pa.null()
        return pa.string() if value.type == STRING else pa.date32()
    found = pa.null()
    try:
        for (objects,) in arrays_by_piece(rows, [column]):
            # A file's objects are all of one kind. Others may fail to convert, or to go together.
            if column.unread:
                own, promotion = pa.infer_type(objects, from_pandas=True), "permissive"
            else:
                own, promotion = pa.array(objects, from_pandas=True).type, "default"
            schemas = [pa.schema([("values", type)]) for type in (found, own)]
            found = pa.unify_schemas(schemas, promote_options=promotion).types[0]
    except (TypeError, ValueError, OverflowError, pa.ArrowNotImplementedError):
        raise Decline("the objects of a column have no one type in Arrow") from None
    return found
