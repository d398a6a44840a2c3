"""Work that is several times larger than the memory limit, which DuckDB is given too."""

import math
from pathlib import Path
from typing import Any

from benchmarks.suite import Question, Shape, Suite, Tables, data_folder

_ROW_GROUP_ROWS = 1 << 20
_ID_MASK = (1 << 40) - 1
_CITIES = ["Lagos", "Lima", "Cairo", "Osaka", "Porto", "Quito", "Washington, D.C.", "São Paulo"]


def _write_orders(folder: Path, rows: int) -> None:
    """Every customer has two orders, far apart. No two orders have the same time."""
    import numpy as np
    import pyarrow as pa
    import pyarrow.parquet as pq

    random = np.random.default_rng(2025)
    customers, moments = random.permutation(rows) // 2, random.permutation(rows)
    # Odd, so that multiplying by it scatters the ids over 40 bits and keeps them apart.
    scatter = math.isqrt(1 << 79) | 1

    def orders(ids: Any) -> pa.Table:
        return pa.table(
            {
                "id": ids * scatter & _ID_MASK,
                "customer": customers[ids] * 7919,
                "placed": (1_600_000_000_000_000 + moments[ids] * 1_500_007).astype("M8[us]"),
                "follows": random.integers(0, rows, len(ids)) * scatter & _ID_MASK,
                "city": pa.array(_CITIES).take(random.integers(0, len(_CITIES), len(ids))),
                "price": random.lognormal(3, 1, len(ids)).round(2),
            }
        )

    with pq.ParquetWriter(folder / "orders.parquet", orders(np.arange(0)).schema) as writer:
        for first in range(0, rows, _ROW_GROUP_ROWS):
            writer.write_table(orders(np.arange(first, min(first + _ROW_GROUP_ROWS, rows))))


def _link_orders(folder: Path, rows: int) -> None:
    (folder / "orders.parquet").hardlink_to(data_folder("spill", _PANDAS, rows) / "orders.parquet")


def _by_customer(table: Tables, _: Any) -> Any:
    groups = table("orders").groupby("customer", as_index=False)
    return groups.agg(spent=("price", "sum"), latest=("placed", "max"))


def _pairs(table: Tables, _: Any) -> Any:
    orders = table("orders")
    earlier = orders[["id", "price"]].rename(columns={"id": "follows", "price": "before"})
    return orders[["id", "follows", "city", "price"]].merge(earlier, on="follows")


def _rise_by_city(table: Tables, pd: Any) -> Any:
    pairs = _pairs(table, pd)
    return pairs[pairs["price"] > pairs["before"]].groupby("city")["before"].sum()


_BY_CUSTOMER = "select customer, sum(price) spent, max(placed) latest from orders group by customer"
_PAIRS = """select a.id, a.follows, a.city, a.price, b.price as before
    from orders a join orders b on a.follows = b.id"""

_PANDAS = Shape("pandas", "kote's pandas, from Parquet.", _write_orders, reference="duckdb")

SUITE = Suite(
    rows=60_000_000,
    memory_limit="512MB",
    shapes=[
        _PANDAS,
        Shape("sql", "kote's SQL, on the same file.", _link_orders, face="sql", reference="duckdb"),
    ],
    questions=[
        Question(
            "top_of_groups",
            lambda table, pd: _by_customer(table, pd).nsmallest(10, "latest"),
            f"{_BY_CUSTOMER} order by latest limit 10",
        ),
        Question(
            "groups_to_file", _by_customer, f"{_BY_CUSTOMER} order by customer", output="parquet"
        ),
        Question(
            "sort_to_file",
            lambda table, _: table("orders").sort_values("placed"),
            "select * from orders order by placed",
            output="parquet",
        ),
        Question(
            "self_join_summed",
            _rise_by_city,
            f"select city, sum(before) from ({_PAIRS}) where price > before group by 1 order by 1",
        ),
        Question("self_join_to_file", _pairs, _PAIRS, is_ordered=False, output="parquet"),
    ],
)
