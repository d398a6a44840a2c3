"""Real peaks of memory, for two sizes of input. KOTE_TEST_ROWS sets the larger, and adds chains."""

import json
import os

import pyarrow.csv
import pyarrow.parquet as pq
import pytest

BLOCK_ROWS = 500_000
ROWS = int(os.environ.get("KOTE_TEST_ROWS", "8000000"))
# Less than one column of the added rows. The allocators take a while to fill their pools.
MOST_BYTES_PER_ROW = 5
POOL_BYTES = 10_000_000

PROGRAM = """
import json, multiprocessing, re, sys
import pyarrow.parquet, pyarrow as pa, kote.sql.connection, kote.pandas as pd
kote.options.memory_limit = "16MB"
out, chains = sys.argv[1] + "/out", json.loads(sys.argv[2])
shops = pd.DataFrame({"shop": range(30), "owner": [f"owner {n}" for n in range(30)]})
plain = ["id", "price", "shop", "city", "placed"]
def drain(reader):
    for batch in reader: pass
def fetch(connection):
    while connection.fetchmany(10000): pass
def peak(chain, size):
    parquet, csv = f"{sys.argv[1]}/{size}.parquet", f"{sys.argv[1]}/{size}.csv"
    df, files = pd.read_parquet(parquet), parquet + '/*.parquet'
    eval(chain, globals() | locals())
    return int(re.search(r"VmHWM:\\s+(\\d+)", open("/proc/self/status").read())[1]) * 1024
with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:
    sizes = "small", "large"
    print(json.dumps({it: [pool.apply(peak, (it, size)) for size in sizes] for it in chains}))
"""
CHAINS = [
    "df[['id', 'price', 'day', 'kind']].dropna().astype({'id': 'int32'}).to_parquet(out)",
    "df[df.id >= 0][['id', 'shop']].merge(shops).to_csv(out)",
    "df[['price', 'placed']].describe(), df.tail().shipped.values, df.id.sample(5).values",
    "kote.sql(f'''copy (select id, parts from '{files}' where shop > 36) to '{out}.parquet' ''')",
]
MORE_CHAINS = [
    "df[df.price > 9][plain].assign(a=df.city.str.upper(), b=df.placed.dt.year).to_parquet(out)",
    "df[plain].dropna().reset_index(drop=True).to_csv(out)",
    "df[df.id >= 0][plain].to_parquet(out)",
    "df[['id', 'shipped', 'paid', 'parts']].dropna(subset='id').to_parquet(out)",
    "df[['shop', 'shipped']].to_csv(out)",
    "df[plain].merge(shops, how='left').to_parquet(out)",
    "df[plain].to_parquet(f'{out}{size}', partition_cols=['shop'])",
    "drain(pa.RecordBatchReader.from_stream(df[plain].fillna({'price': 0})))",
    "df.city.value_counts().tolist(), df.shop.nunique(), df.groupby('kind').price.sum().tolist()",
    "df.price.nunique(), df.price.median(), df.placed.mean(), len(df.dropna(subset='price'))",
    "repr(df[df.shop > 3]), df[df.shop > 3].tail().to_numpy(), df[df.shop > 3].id.sample(3).sum()",
    "pd.read_csv(csv, parse_dates=['placed']).dropna().to_parquet(out)",
    "pd.read_csv(csv + '.gz').query('shop > 3').to_csv(out, index=False)",
    "pd.read_csv(csv).describe(include='all')",
    "kote.sql(f'''copy (from read_csv('{csv}*') join shops using (shop)) to '{out}.csv' ''')",
    "kote.sql(f'''copy (from '{files}') to '{out}s{size}' (format parquet, partition_by shop)''')",
    "drain(kote.sql(f'''from '{files}' ''').arrow(100_000))",
    "fetch(kote.execute(f'''select id, city from '{csv}' '''))",
    "kote.sql(f'''select median(price), count(distinct city) from '{csv}' ''').fetchall()",
]
CHOSEN = CHAINS + MORE_CHAINS * ("KOTE_TEST_ROWS" in os.environ)


@pytest.fixture(scope="module")
def peaks(tmp_path_factory, orders, python):
    folder, block = tmp_path_factory.mktemp("sizes"), orders(BLOCK_ROWS)
    pq.write_table(block, folder / "block")
    for size, rows in ("small", ROWS // 4), ("large", ROWS):
        (folder / f"{size}.parquet").mkdir()
        for number in range(rows // BLOCK_ROWS):
            os.link(folder / "block", folder / f"{size}.parquet" / f"{number}.parquet")
        for name in [f"{size}.csv", f"{size}.csv.gz"] * (len(CHOSEN) > len(CHAINS)):
            text = pyarrow.BufferOutputStream()
            pyarrow.csv.write_csv(block.select(range(5)), text)
            header, body = text.getvalue().to_pybytes().split(b"\n", 1)
            parts = [header + b"\n", body]
            if name.endswith(".gz"):
                parts = [pyarrow.compress(part, "gzip", asbytes=True) for part in parts]
            (folder / name).write_bytes(parts[0] + parts[1] * (rows // BLOCK_ROWS))
    return json.loads(python(PROGRAM, folder, json.dumps(CHOSEN)).stdout)


@pytest.mark.parametrize("chain", CHOSEN)
def test_the_peak_does_not_grow_with_the_input(chain, peaks):
    small, large = peaks[chain]
    print(f"{small / 1e6:.0f} MB, then {large / 1e6:.0f} MB: {chain}")
    assert large - small < POOL_BYTES + MOST_BYTES_PER_ROW * (ROWS - ROWS // 4)
