"""Made-up sales of houses, with the 14 columns of the UK's Price Paid data."""

import numpy as np
import pyarrow as pa


def houses(rows: int) -> pa.Table:
    random = np.random.default_rng(6)

    def names(stem: str, count: int, skew: float = 1) -> pa.Array:
        choices = pa.array([f"{stem} {number}" for number in range(count)])
        return choices.take((random.random(rows) ** skew * count).astype(np.int64))

    return pa.table(
        {
            "price": (random.lognormal(12, 0.8, rows) // 50 * 50).astype(np.int64),
            "date": pa.array(random.integers(9_000, 19_000, rows, np.int32), pa.date32()),
            "postcode1": names("OUT", 2_400),
            "postcode2": names("IN", 4_000),
            "type": names("type", 5),
            "is_new": random.random(rows) < 0.1,
            "duration": names("tenure", 3),
            "addr1": names("Number", 40_000, 4),
            "addr2": names("Flat", 3_000, 8),
            "street": names("Street", 30_000, 2),
            "locality": names("Locality", 15_000, 3),
            "town": names("Town", 1_170, 3),
            "district": names("District", 460),
            "county": names("County", 130),
        }
    )
