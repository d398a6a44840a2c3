"""Reading and writing a whole table of mixed columns. At full size it is 1 GB of CSV."""

from pathlib import Path
from typing import Any

from benchmarks.suite import Question, Shape, Suite

_CUSTOMERS = 2_000_000
_CITIES = ["Lagos", "Lima", "Cairo", "Osaka", "Porto", "Quito", "Washington, D.C.", "São Paulo"]
_NOTES = ["gift", "leave at the door", 'marked "fragile"', "call first, then ring"]
_ALL = "select * from orders"


def orders_of(rows: int) -> Any:
    import numpy as np
    import polars

    random = np.random.default_rng(2024)
    seconds = 1_600_000_000 + random.integers(0, 10**8, rows)
    orders = polars.DataFrame(
        {
            "id": np.arange(rows),
            "placed": seconds.astype("M8[s]").astype("M8[us]"),
            "email": random.integers(0, _CUSTOMERS, rows),
            "city": polars.Series(_CITIES).gather(random.integers(0, len(_CITIES), rows)),
            "items": random.integers(1, 20, rows),
            "price": random.lognormal(3, 1, rows).round(2),
            "score": random.standard_normal(rows),
            "paid": random.random(rows) < 0.9,
            "note": polars.Series(_NOTES).gather(random.integers(0, len(_NOTES), rows)),
        }
    )
    return orders.with_columns(
        email=polars.format("user{}@example.com", "email"),
        price=polars.when(polars.Series(random.random(rows) < 0.95)).then("price"),
        note=polars.when(polars.Series(random.random(rows) < 0.2)).then("note"),
    )


def _as_csv(folder: Path, rows: int) -> None:
    orders_of(rows).write_csv(folder / "orders.csv", datetime_format="%Y-%m-%d %H:%M:%S")


def _as_parquet(folder: Path, rows: int) -> None:
    orders_of(rows).write_parquet(folder / "orders.parquet")


SUITE = Suite(
    rows=10_500_000,
    # One run alone would mostly time the first touch of gigabytes of memory, which varies twofold.
    least_runs=3,
    shapes=[
        Shape(
            "reading",
            "A CSV file of integers, floats, times, booleans and text, some quoted or missing.",
            _as_csv,
            questions=["read_csv"],
        ),
        Shape(
            "writing",
            "The same table, from each engine's own memory to a new file. Parquet is Snappy.",
            _as_parquet,
            in_memory=True,
            questions=["to_csv", "to_parquet"],
        ),
    ],
    questions=[
        Question("read_csv", lambda table, _: table("orders"), _ALL),
        Question("to_csv", lambda table, _: table("orders"), _ALL, output="csv"),
        Question("to_parquet", lambda table, _: table("orders"), _ALL, output="parquet"),
    ],
)
