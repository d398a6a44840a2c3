"""Many small queries in both faces, after which the process holds no more than it did."""

import ctypes
import functools
import gc
import re
import sys

import numpy as np

import kote
import kote.pandas as pd

# One query in `spacing` has a literal of its own, and a tenth of those much else that is new.
count, spacing = map(int, sys.argv[1:])
kote.options.min_rows = 0
df = pd.DataFrame({"n": np.arange(100), "key": np.arange(100) % 3, "text": ["a", "b"] * 50})
df["when"] = pd.to_datetime(df.n, unit="D")
lazy = df[df.n > 1]
con = kote.connect()
con.execute("create table t as from df")

column = lazy.n
REPEATED = [lambda n: column.max(), lambda n: con.execute("select max(n) from t").fetchall()]
WITH_A_LITERAL = [
    lambda n: (column + n).max(),
    lambda n: con.execute("select max(n) + ? from t", [n]).fetchall(),
]
VARIED = [
    lambda n: df.assign(**{f"c{n}": df.n * n}).groupby("key")[f"c{n}"].sum().tolist(),
    lambda n: lazy.text.str.contains(f"a{n}+").sum(),
    lambda n: lazy.text.str.replace(rf"\w{n}", "", regex=True).max(),
    lambda n: lazy.n.shift(n).count(),
    lambda n: df.sort_values("key").merge(lazy[lazy.n != n], on="n").n.sum(),
    lambda n: (df.when + pd.Timedelta(n, "s")).dt.floor(f"{n + 1}s").max(),
    lambda n: df.query(f"n < {n}").key.isin([n]).sum(),
    lambda n: df.text.astype(pd.CategoricalDtype(["a", "b", str(n)])).value_counts().max(),
    lambda n: df.when.dt.strftime(f"%Y {n}").max(),
    lambda n: con.execute(f"select sum(n * {n}) as c{n} from t group by key").fetchall(),
    lambda n: con.sql(f"from t where regexp_matches(text, 'a{n}+')").fetchall(),
    lambda n: con.sql(f"select {{'f{n}': n}} from df limit 1").fetchall(),
    lambda n: con.sql(f"select ['e{n}'::enum('e{n}')]").to_arrow_table(),
    lambda n: con.table("t").filter(f"n <> {n}").order("n").limit(1).df(),
    lambda n: con.cursor().execute(f"select strftime(t.when, '%Y {n}') from t").fetchone(),
    lambda n: con.execute(f"create view v{n} as select {n}; drop view v{n}"),
    lambda n: kote.query(f"select {n} as c{n}"),
    lambda n: kote.connect().execute(f"select {n}.5").fetchall(),
]


def ask(n):
    if n % spacing:
        REPEATED[n % 5 != 1](n)
    elif n % (10 * spacing):
        WITH_A_LITERAL[n // spacing % 2](n)
    else:
        VARIED[n // (10 * spacing) % len(VARIED)](n)


class MallocInfo(ctypes.Structure):
    _fields_ = [(f"field{n}", ctypes.c_size_t) for n in range(10)]


def held():
    """Python's blocks, the bytes from `malloc` if it tells, and those of the budget.

    Caches that have a bound are emptied, since filling them all would take much longer.
    """
    for thing in gc.get_objects():
        if type(thing) is functools._lru_cache_wrapper and thing.cache_parameters()["maxsize"]:
            thing.cache_clear()
    re.purge()
    con.execute("create table spent (n int); drop table spent")
    sys._clear_type_cache()
    gc.collect()
    ask_malloc = getattr(ctypes.CDLL(None), "mallinfo2", MallocInfo)
    ask_malloc.restype = MallocInfo
    return np.array([sys.getallocatedblocks(), ask_malloc().field7, kote._engine.memory_in_use()])


for n in range(count // 5):
    ask(n)
before = held()
for n in range(count // 5, count):
    ask(n)
growth = held() - before
assert (growth <= [2000, 500_000, 0]).all(), growth
print("done")
