"""A folder of Parquet files under folders named `key=value`, whose keys become columns.

pyarrow's dataset finds the files and the keys' values, as it does for pandas. It reads no rows.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from kote._engine import Array, count_edges
from kote.pandas.elementwise.distinct import looked_up
from kote.pandas.lowerings.parquet_filters import ColumnTest
from kote.pandas.lowerings.parquet_layout import Conversion
from kote.pandas.plans import Column, Decline, Rows
from kote.pandas.plans.dtypes import INT64
from kote.sources.parquet import ParquetSource


class Partitions:
    """The files that pass the filters, which may test only keys. Raises what pyarrow does."""

    def __init__(self, folder: str, alternatives: Sequence[Sequence[ColumnTest]]) -> None:
        # Imported late: they cost 50 ms, and most programs never get here.
        import pyarrow.dataset as ds
        import pyarrow.parquet as pq

        hive = ds.HivePartitioning.discover(infer_dictionary=True)
        dataset = ds.dataset(folder, format="parquet", partitioning=hive)
        self.names: list[str] = dataset.partitioning.schema.names
        if any(test.column not in self.names for tests in alternatives for test in tests):
            raise Decline("the keys' categories depend on which rows pass a filter")
        keys = {
            f.path: ds.get_partition_keys(f.partition_expression) for f in dataset.get_fragments()
        }
        if any(own.get(name) is None for own in keys.values() for name in self.names):
            raise Decline("a file lacks a key")
        passes = pq.filters_to_expression(alternatives) if alternatives else None
        self.files: list[str] = [fragment.path for fragment in dataset.get_fragments(passes)]
        self._keys = [keys[file] for file in self.files]
        self._schema, self._dictionaries = dataset.schema, dataset.partitioning.dictionaries

    def check(self, source: ParquetSource) -> None:
        """pyarrow gives all the files the schema of the first, even if that one is not read."""
        names = [field.name for field in source.fields]
        is_alike = self._schema.names == names + self.names and source.rows > 0
        if not is_alike or self._schema.types[: len(names)] != source.types:
            raise Decline("the files are empty, hold a key, or differ in their columns")
        if (self._schema.metadata or {}) != source.metadata:
            raise Decline("the files differ in their metadata")

    def column(
        self, name: str, conversion: Conversion, source: ParquetSource, rows: Rows
    ) -> Column:
        """A key's value for each of the scan's `rows`."""
        dictionary = self._dictionaries[self.names.index(name)]
        places = {value: place for place, value in enumerate(dictionary.to_pylist())}
        codes = pa.array([places[keys[name]] for keys in self._keys], pa.int32())
        try:
            by_file: Any = pa.chunked_array([pa.DictionaryArray.from_arrays(codes, dictionary)])
            by_file = conversion.apply(by_file)
        except (TypeError, ValueError, pa.ArrowException):
            raise Decline("the key does not fit the dtype in pandas' metadata") from None
        ends = Array.from_numpy(np.cumsum(source.rows_by_file, dtype=np.int64), INT64)
        return looked_up(by_file, count_edges(rows.position, ends, True))
