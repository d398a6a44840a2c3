"""Parquet files whose claims are false."""

import io

import pyarrow as pa
import pyarrow.parquet as pq

from tests.parquet import thrift

DATA, DICTIONARY, DATA_V2 = 0, 2, 3
_OWN_HEADER = {DATA: 5, DICTIONARY: 7, DATA_V2: 8}


class Page:
    def __init__(self, stream):
        self.header = thrift.read(stream)
        self.body = stream.read(self.header[3][1])
        self.own = self.header[_OWN_HEADER[self.header[1][1]]][1]

    def replace_body(self, body):
        """Of a page that is not compressed."""
        self.body = body
        self.header[2][1] = self.header[3][1] = len(body)


class Forgery:
    """One row group of the column `c`, taken apart."""

    def __init__(self, values, *, is_nullable=True, **writing):
        schema = pa.schema([pa.field("c", values.type, is_nullable)])
        sink = io.BytesIO()
        plain = {"compression": "none", "use_dictionary": False, "data_page_version": "1.0"}
        pq.write_table(
            pa.table([values], schema),
            sink,
            store_schema=False,
            write_statistics=False,
            **plain | writing,
        )
        stored = sink.getvalue()
        start = len(stored) - 8 - int.from_bytes(stored[-8:-4], "little")
        self.footer = thrift.read(io.BytesIO(stored[start:]))
        self.group = self.footer[4][1][1][0]
        self.chunk = self.group[1][1][1][0][3][1]
        stream, self.pages = io.BytesIO(stored[4:start]), []
        while stream.tell() < self.chunk[7][1]:
            self.pages.append(Page(stream))

    def claim_rows(self, count):
        self.footer[3][1] = self.group[3][1] = self.chunk[5][1] = count

    def claim_values(self, count):
        """In one page, and in the footer to match."""
        del self.pages[1 + (self.pages[0].header[1][1] == DICTIONARY) :]
        self.pages[-1].own[1][1] = count
        self.claim_rows(count)

    def write(self, path):
        pages = [thrift.written(page.header) + page.body for page in self.pages]
        self.chunk[7][1] = sum(map(len, pages))
        self.chunk[9][1] = 4 + len(pages[0]) * (self.pages[0].header[1][1] == DICTIONARY)
        footer = thrift.written(self.footer)
        path.write_bytes(b"".join([b"PAR1", *pages, footer, trailer(len(footer))]))
        return path


def trailer(footer_size):
    return footer_size.to_bytes(4, "little") + b"PAR1"
