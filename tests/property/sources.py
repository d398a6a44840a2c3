"""The ways in which a plain frame reaches the library under test."""

from dataclasses import dataclass

import numpy as np
import pandas
import pyarrow as pa
import pyarrow.parquet as pq
from hypothesis import strategies as st


@dataclass(frozen=True)
class Source:
    """`prepare` runs once, on the plain `frame`. `load` then gives each library its `x`."""

    prepare: str
    load: str


def write_parquet(frame, path, keep_metadata, **settings):
    table = pa.Table.from_pandas(frame)
    pq.write_table(table if keep_metadata else table.replace_schema_metadata(), path, **settings)


def laid_out(frame, layout):
    """An equal frame that shares no memory with `frame`, with its blocks arranged by `layout`."""
    if layout == "consolidated" or not len(frame.columns):
        return frame.copy()
    if layout == "reversed":
        return frame.iloc[::-1].copy().iloc[::-1].set_axis(frame.index)
    if layout == "strided":
        doubled = frame.take(np.arange(len(frame)).repeat(2)).copy()
        return doubled.iloc[1::2].set_axis(frame.index)
    numbered = frame.reset_index(drop=True).set_axis(range(frame.shape[1]), axis=1)
    if layout == "split":
        parts = [_in_chunks(numbered[n].copy()) for n in numbered]
    else:
        parts = [_row_major(numbered.loc[:, numbered.dtypes == dtype]) for dtype in _kinds(frame)]
    joined = pandas.concat(parts, axis=1)[list(numbered)]
    return joined.set_axis(frame.columns, axis=1).set_axis(frame.index)


def _kinds(frame):
    return list(dict.fromkeys(frame.dtypes))


def _in_chunks(column):
    """Arrow-backed values end up in two chunks, the second with an offset."""
    return pandas.concat([column.iloc[:3], column.iloc[3:]]) if len(column) > 3 else column


def _row_major(part):
    dtype = part.dtypes.iloc[0]
    if not isinstance(dtype, np.dtype):
        return part.copy()
    values = np.array(part.to_numpy(), order="C")
    # The second frame owns the only reference, as after a transpose.
    return pandas.DataFrame(values.T, index=part.columns, dtype=dtype).T


@st.composite
def _parquet(draw):
    settings = {
        "row_group_size": draw(st.sampled_from([None, 5, 16, 100])),
        "compression": draw(st.sampled_from(["snappy", "none", "zstd"])),
        "use_dictionary": draw(st.sampled_from([True, True, False])),
        "data_page_version": draw(st.sampled_from(["1.0", "2.0"])),
        "write_statistics": draw(st.sampled_from([True, True, False])),
    }
    if draw(st.booleans()):
        # Many pages, and dictionaries that overflow into plain pages part-way.
        settings |= {"data_page_size": 16, "write_batch_size": 4}
        settings["dictionary_pagesize_limit"] = draw(st.sampled_from([24, 1 << 20]))
    keep_metadata = draw(st.sampled_from([True, True, True, False]))
    arguments = ", ".join(f"{name}={value!r}" for name, value in settings.items())
    return Source(
        f"write_parquet(frame, path, {keep_metadata}, {arguments})", "x = pd.read_parquet(path)"
    )


_LAYOUTS = ["consolidated", "split", "row_major", "strided", "reversed"]
memory = st.sampled_from(_LAYOUTS).map(
    lambda layout: Source("", f"x = pd.DataFrame(laid_out(frame, {layout!r}))")
)
parquet = _parquet()
