"""What `make fuzz` has found, as files."""

import pyarrow as pa
import pytest

import kote.pandas as pd
from tests.parquet import thrift
from tests.parquet.forging import Forgery


def test_a_run_of_no_levels_has_no_value(path):
    file = Forgery(pa.array([5, None]))
    runs = b"\x00\x02" + b"\x03\x01"
    file.pages[0].replace_body(len(runs).to_bytes(4, "little") + runs + (5).to_bytes(8, "little"))
    assert pd.read_parquet(file.write(path)).c.fillna(-1).tolist() == [5, -1]


@pytest.mark.parametrize(
    "fault", ["stop with an id", "flag of another type", "count of another type", "other kind"]
)
def test_a_header_that_readers_would_take_differently(path, fault):
    file = Forgery(pa.array([True, False] * 20), is_nullable=False, data_page_version="2.0")
    page = file.pages[0]
    if fault == "stop with an id":
        page.own[7] = [0, None]
    elif fault == "flag of another type":
        page.own[7] = [thrift.BYTE, None]
    elif fault == "count of another type":
        page.own[1][0] = thrift.I64
    else:
        page.header[5] = page.header.pop(8)
    with pytest.raises(OSError, match="is damaged in column 'c': a page header"):
        pd.read_parquet(file.write(path)).c.sum()
