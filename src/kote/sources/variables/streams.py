"""Arrow streams. One that has been consumed just ends, so it looks like an empty table."""

import contextlib
import weakref
from typing import Any

import pyarrow as pa

from kote.errors import Error, InvalidInputException

_gave_rows: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()


def is_single_use(value: object) -> bool:
    return hasattr(value, "read_next_batch") or hasattr(value, "__next__")


def read_stream(value: Any, name: str) -> pa.Table:
    """All its batches, without a copy."""
    try:
        is_reader = isinstance(value, pa.RecordBatchReader)
        reader = value if is_reader else pa.RecordBatchReader.from_stream(value)
        batches = list(reader)
    except (Error, MemoryError):
        raise
    except (pa.ArrowException, OSError, RuntimeError, ValueError) as error:
        raise InvalidInputException(
            f'Invalid Input Error: cannot read "{name}" as a stream of rows: {error}'
        ) from error
    if batches:
        with contextlib.suppress(TypeError):
            _gave_rows[id(value)] = value
    elif is_single_use(value) or id(value) in _gave_rows:
        raise InvalidInputException(
            f'Invalid Input Error: the stream "{name}" has no batch left: it was already consumed. '
            "To use its rows more than once, register it or read it into a table."
        )
    return pa.Table.from_batches(batches, reader.schema)
