"""`to_csv` writes pandas' bytes."""

import csv
import datetime
import decimal
import gzip
import io
import resource
import zipfile

import numpy as np
import pandas
import pyarrow as pa
import pytest

import kote
import kote.pandas as pd
from kote.settings import tuned

DECLINED = {"float16", "object", "period", "interval", "complex"}
TEXTS = [
    "",
    "a,b",
    'say "hi"',
    "two\nlines",
    "cr\rhere",
    None,
    " é ",
    "back\\slash;",
    "\0",
    "x" * 70,
]

SPELLINGS = [
    {},
    {"index": False, "header": False},
    {"sep": "\t", "na_rep": "N/A", "lineterminator": "\r\n"},
    {"sep": ".", "na_rep": "."},
    {"sep": " ", "quotechar": "0"},
    {"quoting": csv.QUOTE_ALL},
    {"quoting": csv.QUOTE_NONNUMERIC, "na_rep": "-"},
    {"quoting": csv.QUOTE_NONE, "escapechar": "\\", "sep": "-"},
    {"quoting": csv.QUOTE_NONE},
    {"doublequote": False, "escapechar": "\\"},
    {"doublequote": False},
    {"float_format": "%.2f", "quoting": csv.QUOTE_NONNUMERIC},
    {"decimal": ","},
    {"date_format": "%d/%m/%y %H.%M.%S,%f%z %j%%", "na_rep": "?"},
    {"chunksize": 2},
]


@pytest.fixture
def same_text(lazy, native):
    def compare(data, **keywords):
        with native():
            got = lazy(data).to_csv(**keywords)
        assert got.split("\n") == data.to_csv(**keywords).split("\n")

    return compare


def test_every_dtype(series, check, check_if_lowered):
    check(lambda s: s.to_csv(), series, native=series.name not in DECLINED)
    for keywords in SPELLINGS[1:] if series.name not in DECLINED else ():
        check_if_lowered(lambda s, keywords=keywords: s.to_csv(**keywords), series)


def test_every_index(indexed, check, check_if_lowered):
    check(lambda df: df[df["n"] != 2].to_csv(), indexed, native=indexed.index.dtype != "period[M]")
    for keywords in SPELLINGS[1:]:
        check_if_lowered(lambda df, keywords=keywords: df.to_csv(**keywords), indexed)


@pytest.mark.parametrize("keywords", SPELLINGS, ids=str)
def test_quoting(check, keywords):
    frame = pandas.DataFrame({"a,\n": TEXTS, "b": pandas.Categorical(TEXTS)})
    check(lambda df: df.to_csv(**keywords), frame)
    check(lambda df: df[["b"]].to_csv(**keywords), frame)


@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_floats(same_text, dtype):
    random, info = np.random.default_rng(1), np.finfo(dtype)
    any_bits = random.integers(0, 256, 8000, "uint8").view(dtype)
    spread = random.standard_normal(4000) * 10.0 ** random.integers(-6, 18, 4000)
    powers = np.concatenate([2.0 ** np.arange(-20, 60), 10.0 ** np.arange(-6, 24)]).astype(dtype)
    near = [np.nextafter(powers, powers * 2), np.nextafter(powers, powers / 2)]
    ties = np.outer(2.0 ** np.arange(-8, 3), 2**info.nmant + np.arange(50)).ravel()
    short = [
        *(random.integers(0, 10**5, 1000) / 1000),
        0.0,
        -0.0,
        info.max,
        info.smallest_subnormal,
    ]
    values = np.concatenate([any_bits[np.isfinite(any_bits)], spread, powers, *near, ties, short])
    floats = pandas.Series(values.astype(dtype))
    for float_format in None, "%.0f", "%.2f", "%f", "%.16f", "%.20f", "%.3e", "%g", "%.10g":
        same_text(floats, float_format=float_format)


def test_integers_of_every_length(same_text):
    sizes = [size + step for size in (10**n for n in range(19)) for step in (-1, 0, 1)]
    same_text(pandas.Series([*sizes, *(-size for size in sizes), -(2**63)]))
    same_text(pandas.Series([*sizes, 10**19, 2**64 - 1], dtype="uint64"))


@pytest.mark.parametrize("rows", [2, 3])
@pytest.mark.parametrize("distinguishes", [False, True])
def test_nan_that_is_not_missing(same_text, rows, distinguishes):
    values = pa.array([1.5, float("nan"), None])
    masked = pandas.arrays.FloatingArray(np.array([1.5, np.nan, 0]), np.array([False, False, True]))
    frame = pandas.DataFrame({"a": pandas.arrays.ArrowExtensionArray(values), "m": masked})
    with pandas.option_context("future.distinguish_nan_and_na", distinguishes):
        for keywords in {}, {"float_format": "%.2f"}, {"decimal": ","}, {"quoting": csv.QUOTE_ALL}:
            same_text(frame[:rows], na_rep="-", **keywords)


@pytest.mark.parametrize("chunksize", [1, 7, 100, 10**12])
def test_the_precision_of_times_is_chosen_for_each_chunk(same_text, chunksize):
    random = np.random.default_rng(2)
    steps = np.repeat(random.choice([86_400 * 10**9, 10**9, 10**6, 10**3, 1], 60), 10)
    ticks = random.integers(-(10**18), 10**18, len(steps)) // steps * steps
    times = pandas.Series(ticks.view("M8[ns]")).mask(random.random(len(ticks)) < 0.1)
    frame = pandas.DataFrame({"time": times, "span": times - pandas.Timestamp(0)})
    frame["zoned"] = times.dt.tz_localize("UTC").dt.tz_convert("America/New_York")
    frame["category"] = times.astype("category")
    frame["zoned category"] = frame["zoned"].astype("category")
    with tuned(morsel_rows=50, batch_rows=3):
        same_text(frame.set_index(times), chunksize=chunksize)


def test_the_default_chunk_depends_on_the_width(same_text):
    times = pandas.Series(np.zeros(2500, "M8[s]")).mask(
        np.arange(2500) == 1000, pandas.Timestamp(10**9)
    )
    same_text(pandas.DataFrame(dict.fromkeys(range(99), True) | {"time": times}))


def test_far_years(same_text, check):
    days = np.array(["0001-01-01", "0999-12-31", "12020-02-29", "-0005-01-01", "NaT"], "M8[s]")
    same_text(pandas.DataFrame({"day": days, "time": days + 3661}))
    check(lambda s: s.to_csv(date_format="%Y"), pandas.Series(days[:2]), native=False)
    old = pandas.to_datetime(["1800-01-01 12:00:00.5"], utc=True).tz_convert("America/New_York")
    same_text(pandas.Series(old))


def test_objects_of_one_kind(same_text):
    cells = ["a,b", datetime.date(2024, 1, 2), True, decimal.Decimal("1.50"), 2**70]
    same_text(pandas.DataFrame([cells, [None] * len(cells)], dtype=object), na_rep="-")


@pytest.mark.parametrize("keywords", SPELLINGS, ids=str)
def test_objects_that_are_never_made(check, columns, keywords):
    def write(df):
        made = df[[]].assign(day=df["zoned"].dt.date, piece=df["str"].str.split("a").str[1])
        return made.to_csv(**keywords)

    check(write, columns[["zoned", "str"]])


@pytest.mark.parametrize("keywords", SPELLINGS, ids=str)
def test_levels(check_if_lowered, check, keywords):
    days = pandas.to_datetime(["2024-01-01 00:00", "2024-01-02 12:00", None, "2024-01-03 00:00"])
    frame = pandas.DataFrame(
        {"day": days, "x": [0.5, None, 2, 2], "k": list("abab"), "n": range(4)}
    )
    levels = frame.set_index(["day", "x", "k"])
    levels.index = levels.index.set_levels(levels.index.levels[2].astype("category"), level=2)
    check(lambda df: df[df["n"] != 1].to_csv(**keywords), levels, native=None)
    for keys in ["k", "x"], ["k", "day"]:
        check(
            lambda df, k=keys: df.groupby(k, dropna=False)["n"].max().to_csv(**keywords),
            frame,
            native=None,
        )


@pytest.mark.parametrize(
    "keywords",
    [
        {"columns": ["qty", "shop", "qty"]},
        {"columns": ["nothing"]},
        {"header": list("abcd"), "index_label": "row"},
        {"header": ["too few"]},
        {"index_label": False},
        {"sep": "::"},
        {"chunksize": 0},
        {"unknown": 1},
    ],
    ids=str,
)
def test_columns_and_header(check, orders, keywords):
    check(lambda df: df.to_csv(**keywords), orders)
    check(lambda df: df[df["qty"] > 100].to_csv(**keywords), orders)


def test_labels_with_levels(same_text, orders):
    same_text(orders.groupby("shop").agg({"qty": ["min", "max"]}))
    same_text(orders["qty"].rename(("a", "b")))
    same_text(orders["qty"].rename(None))


def test_dictionaries_from_a_file(tmp_path, native):
    random = np.random.default_rng(3)
    frame = pandas.DataFrame(
        {"text": random.choice(TEXTS, 3000), "x": random.choice([0.1, np.nan], 3000)}
    )
    frame["time"] = np.where(np.arange(3000) % 900 == 0, 1, 0).astype("M8[ms]")
    frame.to_parquet(tmp_path / "in.parquet", row_group_size=1100)
    with native(), tuned(morsel_rows=100, batch_rows=64):
        got = pd.read_parquet(tmp_path / "in.parquet").to_csv(chunksize=200)
    assert got == frame.to_csv(chunksize=200)


@pytest.mark.parametrize("encoding", [None, "utf-8-sig", "utf-16", "latin-1"])
@pytest.mark.parametrize("header", [True, False])
def test_encodings_and_appending(tmp_path, lazy, native, encoding, header):
    frame = pandas.DataFrame({"é": TEXTS})
    with native():
        for data, name in (frame, "want"), (lazy(frame), "got"):
            for mode in "x", "a", "wb", "a":
                data.to_csv(tmp_path / name, mode=mode, encoding=encoding, header=header)
    assert (tmp_path / "got").read_bytes() == (tmp_path / "want").read_bytes()
    with pytest.raises(FileExistsError):
        lazy(frame).to_csv(tmp_path / "got", mode="x")


def test_buffers_and_compression(tmp_path, lazy, native, orders):
    text, binary = io.StringIO(), io.BytesIO()
    with native():
        for target in text, binary, *[tmp_path / "a.csv.gz", tmp_path / "a.csv.zip"] * 2:
            lazy(orders).to_csv(target)
    want = orders.to_csv().encode()
    assert text.getvalue().encode() == binary.getvalue() == want
    assert gzip.decompress((tmp_path / "a.csv.gz").read_bytes()) == want
    with zipfile.ZipFile(tmp_path / "a.csv.zip") as archive:
        assert archive.read("a.csv") == want


@pytest.mark.parametrize("mode", ["w", "a"])
@pytest.mark.parametrize("last", ["é", ("é",)], ids=["native", "fallback"])
def test_a_failure_leaves_the_file(tmp_path, lazy, mode, last):
    path = tmp_path / "out.csv"
    path.write_text("old")
    with pytest.raises(UnicodeEncodeError):
        lazy(pandas.Series(["a", last])).to_csv(path, mode=mode, encoding="ascii")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("old", ["", "old"])
def test_running_out_of_room_leaves_the_file(tmp_path, lazy, old):
    path = tmp_path / "out.csv"
    path.write_text(old)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"), tuned(batch_rows=4):
            lazy(pandas.Series(range(5000))).to_csv(path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [file.read_text() for file in tmp_path.iterdir()] == [old]


def test_errors_of_the_file_are_pandas(tmp_path, check, orders):
    check(lambda df: df.to_csv(tmp_path / "missing" / "out.csv"), orders)
    check(lambda df: df.to_csv(tmp_path), orders)
    check(lambda df: df.to_csv(tmp_path / "out.csv", encoding="unknown"), orders)


def test_the_frame_stays_lazy_and_runs_once(lazy, orders):
    frame = lazy(orders)
    chosen = frame[frame["qty"] > 2]
    with kote.profile() as profile:
        chosen.to_csv()
    assert profile.plans == 1
    assert "Filter" in kote.explain(chosen)
