"""Writes the first inputs of both fuzz targets: `python -m fuzz.seeds FOLDER`.

The head of each target's `target.cpp` gives the layout.
"""

import datetime
import decimal
import io
import itertools
import random
import struct
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from tests.parquet import thrift

PHYSICAL = ["BOOLEAN", "INT32", "INT64", "INT96", "FLOAT", "DOUBLE", "BYTE_ARRAY"]
PHYSICAL += ["FIXED_LEN_BYTE_ARRAY"]
CODECS = ["none", "snappy", "gzip", "brotli", "zstd", "lz4"]
SPLIT, DELTA = "BYTE_STREAM_SPLIT", "DELTA_BINARY_PACKED"
ROWS = 70

CELLS = [
    ["0", "-7", "12345678", "123456789012", "+5", " 8 ", "007", "-1"],
    ["9223372036854775807", "-9223372036854775808", "1"],
    ["9223372036854775808", "12345678901234567890x", "1,234", "1.234.567", "1\u202f000"],
    ["1.5", "-0.25", "100.", "3.14", "1,5"],
    ["0.30000000000000004", "9007199254740993", "1e400", "2E-400", ".5e+3", "-Inf", "nan", "-0.0"],
    ["true", "False", "TRUE"],
    ["yes", "no", "false"],
    ["2024-02-29", "1970-01-01", "0001-01-01"],
    ["2001-09-09 01:46", "2001-09-09T01:46:40Z", "9999-12-31 23:59:59"],
    ["1969-12-31 23:59:59.999999", "2000-01-01T00:00:00.5Z"],
    ["a", "é€", "a rather long marker", "more than thirty-two bytes of plain text"],
    ['"a,b"', '"say ""hi"""', '"two\r\nlines"', ' "x"', '"x"y', 'x"y', '"a\\"b\\\\"', "'q'", '""'],
]


def columns(chance):
    """Values, the encodings to write them in besides plain and dictionary, and their variants."""
    numbers = [chance.choice([0, 1, 1, 1, -5, chance.getrandbits(20)]) for _ in range(ROWS)]
    words = [f"word {number}" * (abs(number) % 4) for number in numbers]
    cents = [decimal.Decimal(number).scaleb(-2) for number in numbers]
    times = [datetime.datetime(2000, 1, 1) + datetime.timedelta(seconds=it) for it in numbers]
    by_prefix = "DELTA_BYTE_ARRAY"
    yield pa.array([number == 1 for number in numbers]), ["RLE"], 1
    yield pa.array(numbers, pa.int32()), [DELTA, SPLIT], 5
    yield pa.array(numbers, pa.int64()), [DELTA, SPLIT], 4
    yield pa.array(times, pa.timestamp("ns")), [], 1
    yield pa.array(numbers, pa.float32()), [SPLIT], 1
    yield pa.array(numbers, pa.float64()), [SPLIT], 1
    yield pa.array(words), ["DELTA_LENGTH_BYTE_ARRAY", by_prefix], 3
    for digits in (9, 28):
        yield pa.array(cents, pa.decimal128(digits, 2)), [SPLIT, by_prefix], 4


def short_form(pages):
    stream, out = io.BytesIO(pages), b""
    while stream.tell() < len(pages):
        header = thrift.read(stream)
        kind = [0, 2, 3].index(header[1][1])
        own = header[[5, 7, 8][kind]][1]
        encoding, levels = (own[4][1], own[5][1]) if kind == 2 else (own[2][1], 0)
        out += b"PAGE" + struct.pack("<BBBHB", kind, encoding, 0, own[1][1], levels)
        out += stream.read(header[3][1])
    return out


def chunk_seeds(values, encoding, version, is_optional, codec, variant):
    if is_optional:
        values = values.take([None if row % 7 == 3 and row < 40 else row for row in range(ROWS)])
    sink = io.BytesIO()
    pq.write_table(
        pa.table([values], pa.schema([pa.field("c", values.type, is_optional)])),
        sink,
        compression=CODECS[codec],
        use_dictionary=encoding in ("dictionary", "both"),
        dictionary_pagesize_limit=8 if encoding == "both" else None,
        column_encoding=encoding if encoding.isupper() else None,
        data_page_version=version,
        data_page_size=1,
        write_batch_size=40,
        use_deprecated_int96_timestamps=True,
    )
    footer = pq.read_metadata(sink)
    chunk = footer.row_group(0).column(0)
    pages = sink.getvalue()[4 : 4 + chunk.total_compressed_size]
    physical, length = PHYSICAL.index(chunk.physical_type), max(footer.schema[0].length, 0)
    column = bytes([physical, variant, length, is_optional | variant & 2, codec, len(pages) % 256])
    yield b"\2" + column + struct.pack("<H", ROWS) + pages
    if codec == 0:
        yield b"\3" + column + short_form(pages)


def parquet_seeds(chance):
    for values, own_encodings, variants in columns(chance):
        encodings = ["PLAIN", "dictionary", "both", *own_encodings]
        for way in itertools.product(encodings, ["1.0", "2.0"], [False, True]):
            for codec, variant in [(0, 0), (0, None), (chance.randrange(1, len(CODECS)), None)]:
                variant = chance.randrange(variants) if variant is None else variant
                yield from chunk_seeds(values, *way, codec, variant)
    for period in (1, 3, 8, 17, 70, 300):
        text = chance.randbytes(period) * 9 + chance.randbytes(20)
        yield b"\0" + pa.compress(text * 2, "snappy", asbytes=True)
    for width in range(33):
        repeated = b"\x28" + (width and 1).to_bytes((width + 7) // 8, "little")
        yield bytes([1, width, width]) + repeated + b"\x0b" + chance.randbytes(5 * width) + repeated


def csv_seeds(chance):
    for number in range(400):
        delimiter, kinds = chance.randrange(5), chance.sample(CELLS, chance.randint(1, 3))
        kinds = [kind + chance.choice([[], [], ["", "NA"]]) for kind in kinds]
        rows = [[chance.choice(kind) for kind in kinds] for _ in range(chance.randint(2, 14))]
        rows[-1] = chance.choice([rows[-1], rows[-1], [], ["x"], [*rows[-1], ""]])
        text = chance.choice(["\n", "\r\n", "\r"]).join(map(",;\t| "[delimiter].join, rows))
        dialect = [delimiter, number % 5, chance.randrange(8), chance.randrange(4), len(kinds) - 1]
        readings = [chance.choice([0, 0, 0, 1, 2, 3, 4]), chance.getrandbits(7)]
        repeats = b"R" if number % 100 == 0 else b"\0"
        head = bytes(dialect + readings) + repeats + chance.randbytes(1)
        yield head + text.encode() + chance.choice([b"", b"\n"])


def main(folder):
    for name, seeds in [("parquet", parquet_seeds), ("csv", csv_seeds)]:
        (folder / name).mkdir(parents=True, exist_ok=True)
        for number, seed in enumerate(seeds(random.Random(0))):
            (folder / name / f"seed-{number}").write_bytes(seed)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
