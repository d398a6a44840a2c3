"""Which kinds of house do the customers' towns have, and what is spent there?

One chain joins a Parquet file on a web server, CSV files in a tar archive and a PostgreSQL table.
The answer is checked against pandas', which needs the archive unpacked by hand.

    houses   town, type, price
    users    user_id, town
    orders   user_id, amount
"""

import argparse
import fnmatch
import tarfile
from typing import Any

import pandas

import kote
import kote.pandas

MEMBERS = "users_*.csv"


def by_type(houses: Any, users: Any, orders: Any) -> Any:
    """The frames are of either library."""
    return (
        orders[orders.amount > 0]
        .merge(users, on="user_id")
        .groupby("town", as_index=False)
        .amount.sum()
        .merge(houses, on="town")
        .groupby("type")
        .agg(houses=("price", "size"), price=("price", "mean"), spent_in_town=("amount", "mean"))
    )


def with_kote(houses_url: str, archive: str, database_url: str) -> Any:
    pd = kote.pandas
    houses = pd.read_parquet(houses_url)
    users = pd.read_csv(f"{archive} :: {MEMBERS}")
    orders = pd.read_sql("select * from orders", database_url)
    return pandas.DataFrame(by_type(houses, users, orders))


def with_pandas(houses_url: str, archive: str, database_url: str) -> Any:
    houses = pandas.read_parquet(houses_url)
    with tarfile.open(archive) as tar:
        names = sorted(fnmatch.filter(tar.getnames(), MEMBERS))
        users = pandas.concat(pandas.read_csv(tar.extractfile(name)) for name in names)
    orders = pandas.read_sql("select * from orders", database_url)
    return by_type(houses, users, orders)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("houses", help="the URL of a Parquet file")
    parser.add_argument("users", help=f"a tar archive that holds {MEMBERS}")
    parser.add_argument("database", help="postgresql://user@host/name, with a table `orders`")
    given = parser.parse_args()

    with kote.profile() as profile:
        answer = with_kote(given.houses, given.users, given.database)
    print(answer, profile, sep="\n\n")
    expected = with_pandas(given.houses, given.users, given.database)
    # A sum of floats may differ in its last bits.
    pandas.testing.assert_frame_equal(answer, expected, rtol=1e-12)
    print("\npandas gives the same answer.")


if __name__ == "__main__":
    main()
