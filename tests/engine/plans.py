"""Shorthand for building and running plans over pandas frames."""

import os

import numpy as np
import pandas
import pyarrow as pa

from kote import _engine as engine

INT = engine.Type("int64")
FLOAT = engine.Type("float64", sentinel=True)
TEXT = engine.Type("string")

SETTINGS = {
    "default": engine.Settings(threads=2),
    "one thread": engine.Settings(threads=1, morsel_rows=200, batch_rows=130),
    "tiny morsels": engine.Settings(threads=8, morsel_rows=40, batch_rows=7),
    "unoptimised": engine.Settings(threads=2, morsel_rows=300, disabled=engine.switches()),
}


def array(values):
    """NumPy floats and times have a sentinel; text and masked arrays a mask."""
    values = pandas.Series(values)
    if values.dtype == "str":
        return engine.Array.from_arrow(pa.chunked_array(pa.array(values)), TEXT, name=values.name)
    name = values.name or ""
    if isinstance(values.dtype, np.dtype):
        kind = engine.Type(values.dtype.name, sentinel=values.dtype.kind == "f")
        return engine.Array.from_numpy(values.to_numpy(), kind, name=name)
    stored = values.dtype.numpy_dtype
    data, mask = values.to_numpy(stored, na_value=0), values.isna().to_numpy()
    return engine.Array.from_numpy(data, engine.Type(stored.name), mask=mask, name=name)


def scan_memory(frame):
    """A plan over `frame`, and its columns by name. "row" is the row number."""
    plan = engine.Plan.scan(engine.Table.of_length(len(frame)))
    [row] = plan.columns
    return plan, {name: engine.lookup(array(frame[name]), row) for name in frame} | {"row": row}


def scan_file(path):
    descriptor = engine.Descriptor(os.open(path, os.O_RDONLY))
    file = engine.ParquetFile(engine.File(path.name, descriptor))
    fields = [
        (name, engine.Type(kind.kind, sentinel=kind.kind.startswith("float")), True)
        for name, kind, _ in file.fields
    ]
    plan = engine.Plan.scan(engine.Table.from_parquet([file], fields))
    return plan, dict(zip([*(name for name, _, _ in fields), "row"], plan.columns, strict=True))


def run(plan, values, settings=SETTINGS["default"]):
    """Each value as a list, with None for a masked one."""
    result = engine.run(plan, values, settings)
    columns = []
    for position, value in enumerate(values):
        if value.type.kind == "string":
            chunks = [pa.array(chunk) for chunk in result.take_strings(position)]
            columns.append(pa.chunked_array(chunks, pa.large_string()).to_pylist())
        else:
            data, mask = result.take_numpy(position)
            columns.append(pa.array(data, mask=mask).to_pylist())
    return columns


def operators(plan, values, disabled=()):
    """The lines of the optimised plan, from the root down."""
    settings = engine.Settings(threads=1, disabled=disabled)
    return [line.strip() for line in engine.explain(plan, values, [], settings, False).splitlines()]


def above(value, bound):
    return engine.call("gt", value, engine.literal(bound, value.type))
