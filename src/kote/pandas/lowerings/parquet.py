"""`read_parquet`: a scan of the files as they are now."""

import os
from typing import Any

import pandas
import pyarrow as pa

from kote.pandas import internals
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import from_plan
from kote.pandas.internals import NO_DEFAULT
from kote.pandas.lowerings.parquet_columns import ScannedColumns, stored_index
from kote.pandas.lowerings.parquet_filters import condition_of, parse_filters
from kote.pandas.lowerings.parquet_layout import Layout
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

    source = _open(path)
    if source.rows < options.min_rows:
        return Decline("the files have fewer rows than min_rows", row_work=False)
    layout = Layout(source, columns, dtype_backend)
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
    frame = from_plan(FramePlan(index, data, layout.labels))
    if layout.attrs:
        frame.attrs = layout.attrs
    return frame


def _open(path: object) -> ParquetSource:
    # pandas hands a list to pyarrow as it is, so "~" is expanded only in a single path.
    named = list(map(_local, path)) if type(path) is list else os.path.expanduser(_local(path))
    internals.register_arrow_extension_types()
    try:
        files = list_files(named)
        if not files:
            raise Decline("there are no files")
        is_folder = isinstance(named, str) and files != [named]
        if is_folder or isinstance(named, list):
            base = str(named) if is_folder else ""
            if any("=" in file.removeprefix(base) for file in files):
                raise Decline("the paths may name partitions")
        source = ParquetSource(files)
    except (OSError, ValueError, pa.ArrowException) as error:
        raise Decline(str(error)) from None
    summaries = () if b"pandas" in source.metadata else ("_common_metadata", "_metadata")
    if is_folder and any(os.path.exists(f"{named}/{name}") for name in summaries):
        raise Decline("pandas' metadata may be in a file of its own")
    return source


def _local(path: object) -> str:
    name = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(name, str) or "://" in name or name.startswith("file:"):
        raise Decline("the source is not a local path")
    return name
