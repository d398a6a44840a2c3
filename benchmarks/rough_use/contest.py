"""Chains of thousands of steps, and frames of thousands of columns, beside pandas.

Prints kote's time as a multiple of pandas', for each kind of chain and each wide call.
"""

import argparse
import functools
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas

import kote
import kote.pandas
from benchmarks.rough_use import chains, wide
from benchmarks.suite import output_folder
from kote.pandas.internals import row_count

_CLOCKS = {"wall": time.perf_counter, "cpu": time.process_time}


def _compared(work: Callable[[Any], Any], clock: Callable[[], float]) -> str:
    seconds = []
    for pd in (pandas, kote.pandas):
        start = clock()
        answer = work(pd)
        if isinstance(answer, pandas.DataFrame | pandas.Series):
            row_count(answer)  # This computes all of it.
        seconds.append(clock() - start)
    return f"{seconds[0]:8.3f} {seconds[1]:8.3f} {seconds[1] / seconds[0]:6.1f}x"


def _chain(step: chains.Step, rows: int, length: int, pd: Any) -> Any:
    return chains.chain(pd, chains.start(pd, rows), step, length)


def _wide_call(name: str, source: str, plain: Any, folder: Path, pd: Any) -> Any:
    return wide.CALLS[name](wide.SOURCES[source](pd, plain, folder), folder)


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("kind", nargs="?", choices=["chains", "wide"], default="chains")
    parser.add_argument("names", nargs="*", help="steps or calls; by default all")
    parser.add_argument("--size", type=int, help="5,000 steps or 10,000 columns by default")
    parser.add_argument("--rows", type=int, help="100,000 or 1,000 by default")
    parser.add_argument("--sources", nargs="+", choices=wide.SOURCES, default=wide.SOURCES)
    parser.add_argument("--clock", choices=_CLOCKS, default="wall")


def run(options: argparse.Namespace) -> int:
    clock = _CLOCKS[options.clock]
    warnings.simplefilter("ignore", pandas.errors.PerformanceWarning)
    print(f"{'':26} {'pandas':>8} {'kote':>8}")
    if options.kind == "chains":
        for name in options.names or chains.STEPS:
            sizes = options.rows or 100_000, options.size or 5000
            work = functools.partial(_chain, chains.STEPS[name], *sizes)
            print(f"{name:26} {_compared(work, clock)}", flush=True)
        return 0
    plain = wide.table(options.rows or 1000, options.size or 10_000)
    with output_folder() as folder:
        for source in options.sources:
            wide.save(plain, Path(folder), source)
            for name in options.names or wide.CALLS:
                work = functools.partial(_wide_call, name, source, plain, Path(folder))
                print(f"{source:8}{name:18} {_compared(work, clock)}", flush=True)
    return 0
