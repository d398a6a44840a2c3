"""`read_parquet`: a scan of the files as they are now."""

import os
import sys
from collections.abc import Callable, Sequence
from typing import Any

import pandas
import pyarrow as pa

from kote._engine import SizeError
from kote.pandas import internals
from kote.pandas.face.dispatch import adopt
from kote.pandas.face.locating import can_reach, location_of
from kote.pandas.face.registry import lowers
from kote.pandas.face.state import from_plan, to_pandas
from kote.pandas.internals import NO_DEFAULT
from kote.pandas.lowerings.reading.parquet.columns import ScannedColumns
from kote.pandas.lowerings.reading.parquet.filters import ColumnTest, condition_of, parse_filters
from kote.pandas.lowerings.reading.parquet.layout import Layout, check_conversion
from kote.pandas.lowerings.reading.parquet.partitions import Partitions
from kote.pandas.lowerings.reading.small_files import is_small
from kote.pandas.plans import Decline, FramePlan, Rows
from kote.pandas.plans.fallback import InPandas
from kote.sources.locations import Access, Listing, find, is_local_path
from kote.sources.parquet import ParquetSource, SchemaMismatchError, open_parquet

_SUMMARIES = ("_common_metadata", "_metadata")


@lowers("read_parquet")
def read_parquet(
    path: object,
    engine: object = NO_DEFAULT,
    columns: object = None,
    storage_options: Any = None,
    dtype_backend: object = NO_DEFAULT,
    filesystem: object = None,
    filters: object = None,
    to_pandas_kwargs: object = None,
    **others: object,
) -> Any:
    """Only the footers are read. pandas reports what is wrong with the call or with local files."""
    location = location_of(path)
    if location is None or not can_reach(location, storage_options):
        return Decline("the source is a buffer, or one that only pandas can reach")
    fsspec_class = getattr(sys.modules.get("fsspec"), "AbstractFileSystem", ())
    if filesystem is not None and (storage_options or not isinstance(filesystem, fsspec_class)):
        return Decline("filesystem is not one of fsspec's, or comes with storage_options")
    others |= {} if engine is NO_DEFAULT else {"engine": engine}
    others |= {} if to_pandas_kwargs is None else {"to_pandas_kwargs": to_pandas_kwargs}
    keywords = {"columns": columns, "dtype_backend": dtype_backend, "filters": filters, **others}
    internals.register_arrow_extension_types()
    if filesystem is None and _is_ordinary(location):
        _check_call(others, dtype_backend)
        return _read_ordinary(path, location, keywords)

    listing = find(location, Access(dict(storage_options or {}), filesystem), by_ranges=True)
    try:
        _check_call(others, dtype_backend)
        return _scan(listing, columns, dtype_backend, filters, is_ordinary=False)
    except (Decline, SchemaMismatchError) as problem:
        # Imported late, like pyarrow's file systems which it needs.
        from kote.pandas.lowerings.reading.parquet.by_pandas import read_listing

        return _by_pandas(lambda: read_listing(listing, keywords), problem)


def _is_ordinary(location: str | list[str]) -> bool:
    """Whether pandas itself would find the same files."""
    if isinstance(location, str):
        return is_local_path(location)
    return all(map(is_local_path, location)) and not any(map(os.path.isdir, location))


def _check_call(others: dict[str, object], dtype_backend: object) -> None:
    if others.get("engine", "pyarrow") != "pyarrow":
        raise Decline("engine is neither the default nor 'pyarrow'")
    if unknown := others.keys() - {"engine"}:
        raise Decline(f"the lowering does not take {min(unknown)}")
    if pandas.get_option("io.parquet.engine") == "fastparquet":
        raise Decline("pandas is set to read with fastparquet")
    check_conversion(dtype_backend)


def _read_ordinary(path: object, location: str | list[str], keywords: dict[str, Any]) -> Any:
    if isinstance(location, list) and any(name.startswith("~") for name in location):
        raise Decline("pandas does not expand ~ in a list")
    arguments = (keywords[name] for name in ("columns", "dtype_backend", "filters"))
    try:
        return _scan(find(location, Access(), by_ranges=True), *arguments, is_ordinary=True)
    except SchemaMismatchError as mismatch:
        return _by_pandas(lambda: pandas.read_parquet(path, **keywords), mismatch)
    except SizeError:
        raise
    except (OSError, ValueError, pa.ArrowException) as error:
        raise Decline(str(error)) from None


def _by_pandas(read: Callable[[], Any], problem: Decline | SchemaMismatchError) -> Any:
    """pyarrow casts what it can to the first file's types. Its errors do not name the files."""
    reason = problem.reason if isinstance(problem, Decline) else str(problem)
    with InPandas("read_parquet", reason) as block:
        try:
            frame = read()
        except (pa.ArrowInvalid, pa.ArrowTypeError, pa.ArrowNotImplementedError) as error:
            prefix = "" if isinstance(problem, Decline) else f"{reason}: "
            raise type(error)(f"{prefix}{error}") from None
        block.rows = len(frame)
    return adopt(frame)


def _scan(
    listing: Listing, columns: Any, backend: object, filters: object, *, is_ordinary: bool
) -> Any:
    alternatives = [] if filters is None else parse_filters(filters)
    partitions = Partitions(listing, alternatives)
    # The first file gives the schema, even if the filters rule it out.
    numbers = sorted({0, *partitions.kept})
    files = open_parquet([listing.files[number] for number in numbers])
    source = ParquetSource(files[-len(partitions.kept) :], files[0])
    is_eager = is_small(source.rows, sum(each.source.file.size for each in files))
    if is_ordinary and is_eager:
        raise Decline("the files have fewer rows than min_rows", row_work=False)
    folder = listing.folder if is_ordinary and b"pandas" not in source.metadata else None
    if folder and any(os.path.exists(folder + name) for name in _SUMMARIES):
        raise Decline("pandas' metadata may be in a file of its own")
    if partitions.names and not source.rows:
        raise Decline("the keys of files with no rows may have no categories")
    if any(field.name in partitions.names for field in source.fields):
        raise Decline("the files also hold a key")

    chosen = columns
    if type(columns) is list:
        chosen = [name for name in columns if name not in partitions.names]
    layout = Layout(source, chosen, backend)
    plan = _plan(source, layout, partitions, columns, alternatives)
    # A small frame is computed at once, so that calls on it go straight to pandas.
    frame = adopt(to_pandas(plan)) if is_eager else from_plan(plan)
    if layout.attrs:
        frame.attrs = layout.attrs
    return frame


def _plan(
    source: ParquetSource,
    layout: Layout,
    partitions: Partitions,
    columns: Any,
    alternatives: Sequence[Sequence[ColumnTest]],
) -> FramePlan:
    if partitions.decides_filters:
        alternatives = []
    tested = {test.column for tests in alternatives for test in tests}
    keys = {
        name: partitions.key(name, layout.conversion_of_key(name))
        for name in partitions.names
        if columns is None or name in columns
    }
    tested_keys = [name for name in partitions.names if name in tested]
    constants = [(name, key.constants) for name, key in keys.items()]
    constants += [(name, partitions.values(name)) for name in tested_keys]
    scanned = ScannedColumns(source, layout.fields(also=tested - {*tested_keys}), constants)
    rows = scanned.rows
    if alternatives:
        if any(pa.types.is_dictionary(field.arrow_type) for field in layout.fields()):
            raise Decline("a dictionary's entries depend on which row groups Arrow skips")
        values = scanned.values | dict(
            zip(tested_keys, scanned.constants[len(keys) :], strict=True)
        )
        rows = Rows(rows.plan.filter(condition_of(alternatives, values)))

    plan = scanned.frame(layout, rows)
    if not partitions.names:
        return plan
    # The keys come last, unless `columns` gives the order.
    names = [*plan.labels.tolist(), *keys] if columns is None else columns
    if not plan.labels.is_text or len(set(names)) < len(names) or set(names) & {*plan.index.names}:
        raise Decline("the labels are not distinct names of columns")
    key_values = dict(zip(keys, scanned.constants, strict=False))
    for position, name in enumerate(names):
        if name in keys:
            plan = plan.insert(position, name, keys[name].column(key_values[name]))
    return plan
