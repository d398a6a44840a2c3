"""Writes the made-up files that the manual's examples read, about 16 MB in all.

orders.parquet, orders.csv   id, time, user_id, town, status, amount
sales/year=2024/...          the same orders, as a partitioned folder
months/01.csv.gz ...         the first thousand of them, a file for each month
crm.tar.gz                   users_0.csv and users_1.csv: user_id, name, age
shop.sqlite                  the table `towns`: town, country
"""

import argparse
import contextlib
import io
import sqlite3
import tarfile
from pathlib import Path

import numpy as np
import pandas

ORDERS = 200_000
USERS = 5_000
COUNTRIES = {"Bergen": "Norway", "Lyon": "France", "Oslo": "Norway", "Porto": "Portugal"}


def draw_tables() -> tuple[pandas.DataFrame, pandas.DataFrame]:
    # Unlike NumPy's newer generators, this gives the same numbers in every release.
    draw = np.random.RandomState(1)
    seconds = draw.randint(2 * 365 * 86_400, size=ORDERS)
    orders = {
        "id": np.arange(ORDERS),
        "time": pandas.Timestamp("2024-01-01") + pandas.to_timedelta(seconds, unit="s"),
        "user_id": draw.randint(USERS, size=ORDERS),
        "town": draw.choice(list(COUNTRIES), ORDERS, p=[0.1, 0.4, 0.3, 0.2]),
        "status": draw.choice(["paid", "open", "refunded"], ORDERS, p=[0.8, 0.15, 0.05]),
        "amount": draw.randint(1, 500, size=ORDERS),
    }
    users = {
        "user_id": np.arange(USERS),
        "name": draw.choice(["Ada", "Ben", "Cleo", "Dev"], USERS),
        "age": draw.randint(18, 90, size=USERS),
    }
    return pandas.DataFrame(orders), pandas.DataFrame(users)


def write(folder: Path) -> None:
    """`folder` must not exist yet, so that nothing is overwritten."""
    orders, users = draw_tables()
    folder.mkdir(parents=True)
    orders.to_parquet(folder / "orders.parquet")
    orders.to_csv(folder / "orders.csv", index=False)
    by_year = orders.assign(year=orders.time.dt.year)
    by_year.to_parquet(folder / "sales", partition_cols=["year"], index=False)

    (folder / "months").mkdir()
    few = orders.head(1000)
    for month, rows in few.groupby(few.time.dt.month):
        rows.to_csv(folder / "months" / f"{month:02}.csv.gz", index=False)

    with tarfile.open(folder / "crm.tar.gz", "w:gz") as archive:
        for part, rows in users.groupby(users.user_id % 2):
            text = rows.to_csv(index=False).encode()
            member = tarfile.TarInfo(f"users_{part}.csv")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text))

    towns = pandas.DataFrame(COUNTRIES.items(), columns=["town", "country"])
    with contextlib.closing(sqlite3.connect(folder / "shop.sqlite")) as database:
        towns.to_sql("towns", database, index=False)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, help="a new folder for the files")
    folder = parser.parse_args().folder
    if folder.exists():
        parser.error(f"{folder} exists already")
    write(folder)


if __name__ == "__main__":
    main()
