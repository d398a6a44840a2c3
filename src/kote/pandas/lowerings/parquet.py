"""`read_parquet`: a scan of the files as they are now."""

import os
from collections.abc import Sequence
from typing import Any

import pandas
import pyarrow as pa

from kote.pandas import internals
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import from_plan
from kote.pandas.internals import NO_DEFAULT
from kote.pandas.lowerings.parquet_columns import ScannedColumns, stored_index
from kote.pandas.lowerings.parquet_filters import ColumnTest, condition_of, parse_filters
from kote.pandas.lowerings.parquet_layout import Layout
from kote.pandas.lowerings.parquet_partitions import Partitions
from kote.pandas.plans import Decline, FramePlan, Rows
from kote.settings import options
from kote.sources.listing import list_files
from kote.sources.parquet import ParquetSource


@lowers("read_parquet")
def read_parquet(
    path: object,
    engine: object = NO_DEFAULT,
    columns: object = None,
    storage_options: object = None,
    dtype_backend: object = NO_DEFAULT,
    filesystem: object = None,
    filters: object = None,
    to_pandas_kwargs: object = None,
) -> Any:
    """Only the footers are read. Whatever is wrong with the call or the files, pandas reports."""
    if engine is not NO_DEFAULT and engine != "pyarrow":
        return Decline("engine is neither the default nor 'pyarrow'")
    if not (storage_options is filesystem is to_pandas_kwargs is None):
        return Decline("storage_options, filesystem or to_pandas_kwargs is given")
    if dtype_backend not in (NO_DEFAULT, "numpy_nullable", "pyarrow"):
        return Decline("dtype_backend is not known")
    if pandas.get_option("io.parquet.engine") == "fastparquet":
        return Decline("pandas is set to read with fastparquet")
    if not internals.infers_strings() or pandas.get_option("mode.string_storage") == "python":
        return Decline("pandas is set to keep text as Python objects")
    alternatives = [] if filters is None else parse_filters(filters)

    source, partitions = _open(path, alternatives)
    if source.rows < options.min_rows:
        return Decline("the files have fewer rows than min_rows", row_work=False)
    chosen = columns
    if partitions is not None:
        alternatives = []
        if type(columns) is list:
            chosen = [name for name in columns if name not in partitions.names]
    layout = Layout(source, chosen, dtype_backend)
    tested = {test.column for tests in alternatives for test in tests}
    scanned = ScannedColumns(source, layout.fields(also=tested))
    rows = scanned.rows
    if alternatives:
        if any(pa.types.is_dictionary(field.arrow_type) for field in layout.fields()):
            return Decline("a dictionary's entries depend on which row groups Arrow skips")
        rows = Rows(rows.plan.filter(condition_of(alternatives, scanned.values)))

    index = stored_index(rows, layout, [scanned.column(key, rows) for key in layout.levels])
    data = [scanned.column(field, rows) for field in layout.columns]
    block_key = object()
    for column in data:
        column.block_key = block_key
    plan = FramePlan(index, data, layout.labels)
    if partitions is not None:
        plan = _with_keys(plan, partitions, source, layout, columns)
    frame = from_plan(plan)
    if layout.attrs:
        frame.attrs = layout.attrs
    return frame


def _with_keys(
    plan: FramePlan, partitions: Partitions, source: ParquetSource, layout: Layout, columns: Any
) -> FramePlan:
    """The keys come last, unless `columns` gives the order."""
    names = [*plan.labels.tolist(), *partitions.names] if columns is None else columns
    if not plan.labels.is_text or len(set(names)) < len(names) or set(names) & {*plan.index.names}:
        raise Decline("the labels are not distinct names of columns")
    for position, name in enumerate(names):
        if name in partitions.names:
            key = partitions.column(name, layout.conversion_of_key(name), source, plan.rows)
            plan = plan.insert(position, name, key)
    return plan


def _open(
    path: object, alternatives: Sequence[Sequence[ColumnTest]]
) -> tuple[ParquetSource, Partitions | None]:
    # pandas hands a list to pyarrow as it is, so "~" is expanded only in a single path.
    named = list(map(_local, path)) if type(path) is list else os.path.expanduser(_local(path))
    internals.register_arrow_extension_types()
    try:
        files = list_files(named)
        if not files:
            raise Decline("there are no files")
        is_folder = isinstance(named, str) and files != [named]
        if isinstance(named, list) and any("=" in file for file in files):
            raise Decline("the paths in a list may name partitions")
        has_keys = is_folder and any("=" in file.removeprefix(str(named)) for file in files)
        partitions = Partitions(str(named), alternatives) if has_keys else None
        if partitions is not None and not (files := partitions.files):
            raise Decline("no file passes the filters")
        source = ParquetSource(files)
        if partitions is not None:
            partitions.check(source)
    except (OSError, TypeError, ValueError, pa.ArrowException) as error:
        raise Decline(str(error)) from None
    summaries = () if b"pandas" in source.metadata else ("_common_metadata", "_metadata")
    if is_folder and any(os.path.exists(f"{named}/{name}") for name in summaries):
        raise Decline("pandas' metadata may be in a file of its own")
    return source, partitions


def _local(path: object) -> str:
    name = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(name, str) or "://" in name or name.startswith("file:"):
        raise Decline("the source is not a local path")
    return name
