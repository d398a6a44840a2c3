"""A pool's workers use lazy frames, as globals and as arguments, and send lazy ones back."""

import multiprocessing
import sys

import numpy as np
import pandas

import kote
import kote.pandas as pd

method, path = sys.argv[1:]
kote.options.min_rows = 0
scanned = pd.read_parquet(path)
doubled = scanned.assign(n=scanned.n * 2).sort_values("key", kind="stable")


def of_globals(key):
    in_sql = kote.sql("select sum(n) from doubled where key = ?", params=[key]).fetchone()[0]
    return doubled[doubled.key == key].n.sum(), in_sql


def of_argument(part):
    return part.groupby("key").n.max()


if __name__ == "__main__":
    plain = pandas.read_parquet(path)
    totals = (plain.groupby("key").n.sum() * 2).tolist()
    assert doubled.n.sum() == sum(totals)
    with multiprocessing.get_context(method).Pool(2 if method == "fork" else 1) as pool:
        assert pool.map(of_globals, range(7)) == list(zip(totals, totals, strict=True))
        maxima = pool.map(of_argument, [scanned[scanned.n < most] for most in (100, 1000)])
    assert np.array_equal(maxima, [of_argument(plain[plain.n < most]) for most in (100, 1000)])
    print("done")
