"""How long Ctrl-C takes to stop each kind of work."""

import argparse
import itertools
import os
import signal
import threading
import time
from typing import Any

import numpy as np

import kote
import kote.pandas as pd
from benchmarks.options import add_selection, add_size, rows_of
from benchmarks.suite import output_folder

ROWS = 30_000_000

_TICK_SECONDS = 0.02
_MOMENTS = (0.2, 0.5, 0.8)
# `t` has a unique `id`, a random `key` and `x`, a `shop` of few values, and `name`, which is text.
WORK = {
    "sort": "t[['x', 'id']].sort_values('x').id.values",
    "sort_text": "t[['name']].sort_values('name').name.values",
    "group": "t.groupby('key').x.sum().values",
    "group_text": "t.groupby('name').x.max().values",
    "duplicates": "t.duplicated(['name', 'shop']).values",
    "join": "t[['key']].merge(t[['key', 'x']]).x.sum()",
    "as_of": "pd.merge_asof(t[['id']], t[['id', 'x']], on='id').x.sum()",
    "quantiles": "t.x.quantile([0.1, 0.5, 0.9])",
    "group_quantiles": "t.groupby(t.shop % 2).x.median().values",
    "rank": "t.groupby('shop').x.rank().values",
    "running": "t.groupby('key').x.cumsum().values",
    "shift": "t.groupby('key').x.shift(2).values",
    "moving_median": "t.x.rolling(1000).median().values",
    "smoothing": "t.x.ewm(span=9).var().values",
    "regex": r"t.name.str.replace(r'(\d)(\d)', r'\2\1', regex=True).values",
    "long_regex": r"sql(f'''select max(regexp_replace(repeat(name, 500), '(\\d)(\\d)', '', 'g')) "
    "from t where id < {len(t) // 1000}''')",
    "list": "sql('select len(list(x order by key)) from t')",
    "list_kernels": "sql('select max(list_sort(list_transform(range(id % 500, 2000), "
    "n -> n * key % 97))[5]) from t where id % 1000 = 0')",
    "framed": "sql('select max(m) from (select quantile_disc(x, 0.3) over (order by id rows "
    "between shop preceding and current row) m from t where id % 4 = 0)')",
    "range_join": "sql('select count(*) from t a join t b on a.id between b.key and b.key + 1 "
    "where a.shop = 0')",
    "to_csv": "t.to_csv(path)",
    "read_csv": "pd.read_csv(path)",
    "to_parquet": "t.to_parquet(path, compression='zstd')",
    "to_arrow": "kote.sql('from t').to_arrow_table()",
    "fetchall": "sql('from t where id % 4 = 0')",
}


def add_options(parser: argparse.ArgumentParser) -> None:
    add_size(parser, ROWS)
    add_selection(parser, "--questions", WORK)


def run(options: argparse.Namespace) -> int:
    rows = rows_of(options)
    random = np.random.default_rng(3)
    columns = {"id": np.arange(rows), "key": random.integers(0, rows, rows)}
    table = pd.DataFrame(columns | {"x": random.random(rows), "shop": columns["key"] % 100})
    table["name"] = ("customer " + table["key"].astype(str)).array
    connection = kote.default_connection().register("t", table)
    print(f"# Ctrl-C, {rows:,} rows\n\n| Work | Seconds | Longest gap, ms | Slowest stop, ms |")
    print("|---|---|---|---|")
    with output_folder() as folder:
        scope = {"kote": kote, "pd": pd, "t": table, "path": os.path.join(folder, "rows")}
        scope["sql"] = lambda query: connection.execute(query).fetchall()
        for name in options.questions:
            seconds, gap_start, gap = _longest_gap(WORK[name], scope)
            waits = [gap_start, *(seconds * moment for moment in _MOMENTS)]
            stop = max(_time_to_stop(WORK[name], scope, wait) for wait in waits)
            print(f"| {name} | {seconds:.1f} | {gap * 1e3:.0f} | {stop * 1e3:.0f} |", flush=True)
    return 0


def _longest_gap(code: str, scope: dict[str, Any]) -> tuple[float, float, float]:
    """The whole time; then the start and the length of the longest in which no signal is heard."""
    heard = [time.perf_counter()]
    signal.signal(signal.SIGALRM, lambda *_: heard.append(time.perf_counter()))
    signal.setitimer(signal.ITIMER_REAL, _TICK_SECONDS, _TICK_SECONDS)
    answer = eval(code, scope)
    signal.setitimer(signal.ITIMER_REAL, 0)
    heard.append(time.perf_counter())
    del answer
    start, end = max(itertools.pairwise(heard), key=lambda pair: pair[1] - pair[0])
    return heard[-1] - heard[0], start - heard[0], end - start


def _time_to_stop(code: str, scope: dict[str, Any], wait: float) -> float:
    timer = threading.Timer(wait, os.kill, (os.getpid(), signal.SIGINT))
    due = time.perf_counter() + wait
    try:
        timer.start()
        _answer = eval(code, scope)
        timer.join()
    except KeyboardInterrupt:
        pass
    return time.perf_counter() - due
