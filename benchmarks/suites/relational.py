"""Joins, large group-bys, sorts, windows, strings and dates, on a parcel carrier's tables."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.suite import Question, Shape, Suite

_DEPOTS = 500
_STREETS = ["Harbour Road", "Mill Lane", "Königsallee", "Rue des Écoles", "Station Street"]


def _write(folder: Path, rows: int) -> None:
    import numpy as np
    import pandas

    random = np.random.default_rng(1874)
    senders = random.integers(0, 2**62, max(rows // 20, 1))
    depots = pandas.array([f"Depot {number:03d}" for number in range(_DEPOTS)], dtype="str")
    houses = pandas.Series(random.integers(1, 200_000, rows)).astype(str)
    streets = pandas.array(_STREETS, dtype="str").take(random.integers(0, len(_STREETS), rows))
    seconds = random.integers(0, 400 * 86_400, rows)
    parcels = {
        "parcel": np.arange(rows),
        "sender": random.choice(senders, rows),
        "depot": depots.take(random.integers(0, _DEPOTS, rows)),
        "address": houses + " " + streets,
        "posted": np.datetime64("2024-01-01", "us") + seconds * 1_000_000,
        "grams": random.integers(20, 30_000, rows),
        "postage": random.gamma(3, 2.5, rows).round(2),
    }
    delivered = random.permutation(rows)[: rows * 4 // 5]
    tables = {
        "parcels": parcels,
        "depots": {"depot": depots[50:], "docks": random.integers(1, 40, _DEPOTS - 50)},
        "senders": {"sender": senders, "discount": random.random(len(senders)).round(2)},
        "deliveries": {"parcel": delivered, "hours": random.integers(2, 200, len(delivered))},
    }
    for name, columns in tables.items():
        pandas.DataFrame(columns).to_parquet(folder / f"{name}.parquet")


def _question(name: str, of_parcels: Callable[[Any], Any], sql: str) -> Question:
    is_ordered = " order by " in sql.rpartition(" from ")[2]
    return Question(name, lambda table, pd: of_parcels(table("parcels")), sql, is_ordered)


def _join(name: str, other: str, key: str, how: str, added: str) -> Question:
    columns = list(dict.fromkeys(["parcel", key, "postage"]))
    return Question(
        name,
        lambda table, pd: table("parcels")[columns].merge(table(other), on=key, how=how),
        f"select {', '.join(columns)}, {added} from parcels {how} join {other} using ({key})",
        is_ordered=False,
    )


def _with(name: str, value: Callable[[Any], Any], sql: str) -> Question:
    """A new value for every parcel."""
    return _question(
        name,
        lambda parcels: parcels[["parcel"]].assign(value=value(parcels)),
        f"select parcel, {sql} as value from parcels",
    )


def _totals_by_pair(parcels: Any) -> Any:
    return parcels.groupby(["sender", "depot"], sort=False)["grams"].agg(["sum", "size"])


SUITE = Suite(
    rows=5_000_000,
    shapes=[
        Shape("parquet", "As `DataFrame.to_parquet` writes it.", _write),
        Shape("memory", "Loaded into each engine beforehand.", _write, in_memory=True),
    ],
    questions=[
        _join("left_join_text", "depots", "depot", "left", "docks"),
        _join("join_sparse", "senders", "sender", "inner", "discount"),
        _join("join_large", "deliveries", "parcel", "inner", "hours"),
        _question(
            "group_a_row",
            _totals_by_pair,
            "select sender, depot, sum(grams) as total, count(*) as n from parcels"
            " group by sender, depot",
        ),
        _question(
            "top_text_groups",
            lambda parcels: parcels.groupby("address")["grams"].sum().nlargest(10),
            "select address, sum(grams) as total from parcels group by address"
            " order by total desc, address limit 10",
        ),
        _question(
            "distinct_by_group",
            lambda parcels: parcels.groupby("depot")["sender"].nunique(),
            "select depot, count(distinct sender) as n from parcels group by depot order by depot",
        ),
        _question(
            "median_by_group",
            lambda parcels: parcels.groupby("depot")["postage"].median(),
            "select depot, median(postage) as middle from parcels group by depot order by depot",
        ),
        _question(
            "full_sort",
            lambda parcels: parcels[["depot", "posted", "parcel"]].sort_values(
                ["depot", "posted", "parcel"]
            ),
            "select depot, posted, parcel from parcels order by depot, posted, parcel",
        ),
        _with(
            "share_of_group",
            lambda parcels: (
                parcels["postage"] / parcels.groupby("sender")["postage"].transform("sum")
            ),
            "postage / sum(postage) over (partition by sender)",
        ),
        _with(
            "running_total",
            lambda parcels: parcels.groupby("depot")["grams"].cumsum(),
            "sum(grams) over (partition by depot order by parcel)",
        ),
        _question(
            "count_containing",
            lambda parcels: parcels["address"].str.contains("77 Mill", regex=False).sum(),
            "select count(*) as n from parcels where address like '%77 Mill%'",
        ),
        _with("upper_case", lambda parcels: parcels["address"].str.upper(), "upper(address)"),
        _question(
            "by_month",
            lambda parcels: parcels.groupby(parcels["posted"].dt.month)["postage"].mean(),
            "select extract(month from posted) as month, avg(postage) as mean from parcels"
            " group by month order by month",
        ),
    ],
)
