"""Arrow's C stream of a lazy frame, which computes rows as they are read."""

from typing import Any

import pyarrow as pa

from kote.pandas.face.registry import lowers
from kote.pandas.face.state import plan_of
from kote.pandas.lowerings.writing.arrow_tables import ArrowTables
from kote.pandas.plans import Decline

_BATCH_ROWS = 1 << 18


@lowers("DataFrame.__arrow_c_stream__", takes_object=True, lazy_only=True)
def arrow_c_stream(obj: Any, requested_schema: object = None) -> object:
    if requested_schema is not None:
        return Decline("a schema is requested")
    source = ArrowTables(plan_of(obj), obj.attrs, None)
    tables = source.tables(min(source.most_rows, _BATCH_ROWS))
    batches = (batch for table in tables for batch in table.to_batches())
    return pa.RecordBatchReader.from_batches(source.schema, batches).__arrow_c_stream__()
