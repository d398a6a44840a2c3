"""The ways to fetch rows that connections and relations share."""

import abc
import warnings
from typing import Any

import pyarrow as pa

from kote.sql.results.result_set import VECTOR_ROWS, ResultSet

BATCH_ROWS = 1_000_000


class Fetching(abc.ABC):
    @abc.abstractmethod
    def _result(self, *, takes_rest: bool) -> ResultSet:
        """`takes_rest` says that the caller will leave no row in it."""

    def fetchone(self) -> tuple[Any, ...] | None:
        return self._result(takes_rest=False).one()

    def fetchmany(self, size: int = 1) -> list[tuple[Any, ...]]:
        return self._result(takes_rest=False).tuples(size)

    def fetchall(self) -> list[tuple[Any, ...]]:
        return self._result(takes_rest=True).tuples()

    def fetchnumpy(self) -> dict[str, Any]:
        """An array for each column: a masked one if the column has a NULL."""
        return self._result(takes_rest=True).numpy()

    def df(self, *, date_as_object: bool = False) -> Any:
        """A frame of `kote.pandas`."""
        return self._result(takes_rest=True).frame(date_as_object)

    def fetchdf(self, *, date_as_object: bool = False) -> Any:
        return self.df(date_as_object=date_as_object)

    fetch_df = fetchdf

    def fetch_df_chunk(self, vectors_per_chunk: int = 1, *, date_as_object: bool = False) -> Any:
        """The next rows, 2,048 for each vector."""
        return self._result(takes_rest=False).frame(date_as_object, vectors_per_chunk * VECTOR_ROWS)

    def pl(self, rows_per_batch: int = BATCH_ROWS, *, lazy: bool = False) -> Any:
        """A Polars frame. Its rows are computed now, even if it is to be a lazy one."""
        frame = self._result(takes_rest=True).polars()
        return frame.lazy() if lazy else frame

    def to_arrow_table(self, batch_size: int = BATCH_ROWS) -> pa.Table:
        table = self._result(takes_rest=True).arrow_table()
        if batch_size == BATCH_ROWS or len(table) <= batch_size:
            return table
        return pa.Table.from_batches(table.to_batches(batch_size))

    def to_arrow_reader(self, batch_size: int = BATCH_ROWS) -> pa.RecordBatchReader:
        """Each batch is computed when it is read."""
        return self._result(takes_rest=True).arrow_reader(
            batch_size, is_exact=batch_size != BATCH_ROWS
        )

    def arrow(
        self, rows_per_batch: int = BATCH_ROWS, *, batch_size: int | None = None
    ) -> pa.RecordBatchReader:
        return self.to_arrow_reader(rows_per_batch if batch_size is None else batch_size)

    def fetch_arrow_table(self, rows_per_batch: int = BATCH_ROWS) -> pa.Table:
        _deprecate("fetch_arrow_table", "to_arrow_table")
        return self.to_arrow_table(rows_per_batch)

    def fetch_record_batch(self, rows_per_batch: int = BATCH_ROWS) -> pa.RecordBatchReader:
        _deprecate("fetch_record_batch", "to_arrow_reader")
        return self.to_arrow_reader(rows_per_batch)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.to_arrow_reader().__arrow_c_stream__(requested_schema)


def _deprecate(old: str, new: str) -> None:
    warnings.warn(f"{old}() is deprecated, use {new}() instead.", DeprecationWarning, stacklevel=3)
