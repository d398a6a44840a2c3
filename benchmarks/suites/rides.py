"""Ten questions with small answers about a table of taxi rides, stored in many ways."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.suite import Question, Shape, Suite

_RIDERS = 80_000
_CITIES = ["Lagos", "Lima", "Cairo", "Osaka", "Porto", "Quito", "Perth", "Oslo", "São Paulo"]


def rides_of(
    rows: int, *, first: int = 0, nulls: bool = False, cents: bool = True, sparse: bool = False
) -> Any:
    """`first` is the number of the first ride, so that a large table can be made in pieces."""
    import numpy as np
    import pandas

    random = np.random.default_rng(2013 + first)
    riders = random.integers(-(2**63), 2**63, _RIDERS) if sparse else np.arange(_RIDERS)
    popularity = 1 / np.arange(1, len(_CITIES) + 1)
    cities = random.choice(len(_CITIES), rows, p=popularity / popularity.sum())
    minutes = random.gamma(2.5, 8, rows)
    fares = 2.5 + minutes * random.lognormal(-0.2, 0.35, rows)
    rides = pandas.DataFrame(
        {
            "ride": np.arange(first, first + rows),
            "rider": random.choice(riders, rows),
            "city": pandas.array(_CITIES, dtype="str").take(cities),
            "seats": random.integers(1, 7, rows, dtype="int32"),
            "minutes": minutes.round().astype("int64"),
            "fare": fares.round(2) if cents else fares,
        }
    )
    if nulls:
        for name, share in ("city", 0.05), ("fare", 0.1):
            rides[name] = rides[name].mask(random.random(rows) < share)
    return rides


def _by_pandas(data: dict[str, bool] | None = None, **writing: Any) -> Callable[[Path, int], None]:
    def write(folder: Path, rows: int) -> None:
        rides_of(rows, **(data or {})).to_parquet(folder / "rides.parquet", **writing)

    return write


def _in_three_groups(folder: Path, rows: int) -> None:
    rides_of(rows).to_parquet(folder / "rides.parquet", row_group_size=rows // 3 + 1)


def _by_polars(folder: Path, rows: int) -> None:
    import polars

    polars.from_pandas(rides_of(rows)).write_parquet(folder / "rides.parquet")


def _by_duckdb(folder: Path, rows: int) -> None:
    import duckdb
    import pyarrow

    with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
        rides = connection.from_arrow(pyarrow.table(rides_of(rows)))
        rides.write_parquet(str(folder / "rides.parquet"))


def _question(name: str, of_rides: Callable[[Any], Any], sql: str) -> Question:
    return Question(name, lambda table, pd: of_rides(table("rides")), sql)


def _narrowed_in_steps(rides: Any) -> Any:
    rides = rides[rides["seats"] <= 4]
    rides = rides[rides["minutes"].between(5, 45)]
    rides = rides[rides["city"].isin(["Lima", "Osaka", "Oslo"])]
    return rides["fare"].mean()


def _dearest(rides: Any, count: int) -> Any:
    return rides.sort_values(["fare", "ride"], ascending=[False, True]).head(count)


def _fares_by_city(rides: Any) -> Any:
    return rides.groupby("city").agg(
        paid=("fare", "count"), takings=("fare", "sum"), longest=("minutes", "max")
    )


def _best_riders(rides: Any) -> Any:
    takings = rides[rides["minutes"] >= 10].groupby("rider")["fare"].sum()
    return takings.sort_values(ascending=False).head(10)


SUITE = Suite(
    rows=10_000_000,
    shapes=[
        Shape("default", "As `DataFrame.to_parquet` writes it.", _by_pandas()),
        Shape("nulls", "10% of fares and 5% of cities are missing.", _by_pandas({"nulls": True})),
        Shape("zstd", "Compressed with zstd.", _by_pandas(compression="zstd")),
        Shape(
            "plain_doubles",
            "Fares are not rounded, so they outgrow the dictionary.",
            _by_pandas({"cents": False}),
        ),
        Shape("sparse_keys", "Riders are random 64-bit numbers.", _by_pandas({"sparse": True})),
        Shape("huge_groups", "Three row groups.", _in_three_groups),
        Shape("by_polars", "Written by Polars with its defaults.", _by_polars),
        Shape("by_duckdb", "Written by DuckDB with its defaults.", _by_duckdb),
        Shape("memory", "Loaded into each engine beforehand.", _by_pandas(), in_memory=True),
    ],
    questions=[
        _question(
            "count_filtered",
            lambda rides: len(rides[rides["fare"] > 35]),
            "select count(*) as n from rides where fare > 35",
        ),
        _question(
            "count_either",
            lambda rides: len(rides[(rides["city"] == "Cairo") | (rides["minutes"] > 60)]),
            "select count(*) as n from rides where city = 'Cairo' or minutes > 60",
        ),
        _question(
            "mean_after_3_filters",
            _narrowed_in_steps,
            "select avg(fare) as mean from rides where seats <= 4 and minutes between 5 and 45"
            " and city in ('Lima', 'Osaka', 'Oslo')",
        ),
        _question(
            "sum_where",
            lambda rides: rides["fare"].where(rides["fare"] > 8, 8).sum(),
            "select sum(case when fare > 8 then fare else 8 end) as total from rides",
        ),
        _question(
            "mean_of_ratio",
            lambda rides: (rides["fare"] / rides["seats"]).mean(),
            "select avg(fare / seats) as mean from rides",
        ),
        _question(
            "top_rows",
            lambda rides: rides.nlargest(10, "fare"),
            "select * from rides order by fare desc nulls last, ride limit 10",
        ),
        _question(
            "top_after_filter",
            lambda rides: _dearest(rides[rides["city"] == "Porto"], 20)[["ride", "rider", "fare"]],
            "select ride, rider, fare from rides where city = 'Porto'"
            " order by fare desc nulls last, ride limit 20",
        ),
        _question(
            "few_groups",
            _fares_by_city,
            "select city, count(fare) as paid, sum(fare) as takings, max(minutes) as longest"
            " from rides where city is not null group by city order by city",
        ),
        _question(
            "two_keys",
            lambda rides: rides.groupby(["city", "seats"])["fare"].mean(),
            "select city, seats, avg(fare) as mean from rides where city is not null"
            " group by city, seats order by city, seats",
        ),
        _question(
            "top_of_many_groups",
            _best_riders,
            "select rider, sum(fare) as takings from rides where minutes >= 10"
            " group by rider order by takings desc nulls last limit 10",
        ),
    ],
)
