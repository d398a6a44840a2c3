"""Loops that each add one step to a frame. A step takes the module, the frame and its number."""

from collections.abc import Callable
from typing import Any

import numpy as np

Step = Callable[[Any, Any, int], Any]


def start(pd: Any, rows: int) -> Any:
    numbers = np.arange(rows)
    return pd.DataFrame({"id": numbers, "key": numbers * 7 % 10, "x": numbers * 37 % 101 / 4})


def _assign(pd: Any, df: Any, n: int) -> Any:
    df["x"] = df["x"] + 1
    return df


def _merge(pd: Any, df: Any, n: int) -> Any:
    names = pd.DataFrame({"key": np.arange(10), "next": (np.arange(10) + n) % 10})
    return df.merge(names, on="key").drop(columns="key").rename(columns={"next": "key"})


def _set_where(pd: Any, df: Any, n: int) -> Any:
    df.loc[df["id"] == n, "x"] = -1.0
    return df


def _mixed(pd: Any, df: Any, n: int) -> Any:
    names = ("filter", "assign", "sort", "rename", "merge", "concat", "where", "reset_index")
    return STEPS[names[n % len(names)]](pd, df, n)


STEPS: dict[str, Step] = {
    "filter": lambda pd, df, n: df[df["id"] != 3 * n],
    "assign": _assign,
    "add": lambda pd, df, n: df + 1,
    "series": lambda pd, df, n: (df["x"] if n == 0 else df) + 1,
    "rename": lambda pd, df, n: df.rename(columns={f"x{n - 1}": f"x{n}"}),
    "sort": lambda pd, df, n: df.sort_values("x" if n % 2 else "key", kind="stable"),
    "merge": _merge,
    "concat": lambda pd, df, n: pd.concat([df, df.head(1)], ignore_index=True),
    "slice": lambda pd, df, n: df.iloc[1:],
    "where": lambda pd, df, n: df.assign(x=df["x"].where(df["id"] != n, 0.0)),
    "set_where": _set_where,
    "astype": lambda pd, df, n: df.astype({"key": "int32" if n % 2 else "int64"}),
    "fillna": lambda pd, df, n: df.assign(x=df["x"].shift(1).fillna(0.0)),
    "dropna": lambda pd, df, n: df.dropna(),
    "reset_index": lambda pd, df, n: df.reset_index(drop=True),
    "set_index": lambda pd, df, n: df.set_index("id").reset_index(),
    "transform": lambda pd, df, n: df.assign(x=df.groupby("key")["x"].transform("max") - df["x"]),
    "group": lambda pd, df, n: df.groupby("id", as_index=False).max(),
    "drop_duplicates": lambda pd, df, n: df.drop_duplicates("id"),
    "copy": lambda pd, df, n: df.copy(),
    "mixed": _mixed,
}


def chain(pd: Any, df: Any, step: Step, length: int) -> Any:
    for n in range(length):
        df = step(pd, df, n)
    return df
