"""Calls on a frame with thousands of columns. Each takes the frame and a folder to write in."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas


def table(rows: int, columns: int) -> Any:
    """`c0` has five values, and a twentieth of the others are missing."""
    cells = np.random.default_rng(8).integers(0, 1000, (rows, columns)) / 4
    cells[cells < 12.5] = np.nan
    cells[:, 0] = np.arange(rows) % 5
    return pandas.DataFrame(cells).add_prefix("c")


def save(plain: Any, folder: Path, source: str) -> None:
    if source == "parquet":
        plain.to_parquet(folder / "t.parquet")
    elif source == "csv":
        plain.to_csv(folder / "t.csv", index=False)


SOURCES: dict[str, Callable[[Any, Any, Path], Any]] = {
    "memory": lambda pd, plain, folder: pd.DataFrame(plain.copy()),
    "parquet": lambda pd, plain, folder: pd.read_parquet(folder / "t.parquet"),
    "csv": lambda pd, plain, folder: pd.read_csv(folder / "t.csv"),
}


def _set_each(df: Any, folder: Path) -> Any:
    for name in df.columns:
        df[name] = df[name] * 2
    return df


def _add_each(df: Any, folder: Path) -> Any:
    few = df[["c0", "c1"]]
    for n in range(df.shape[1]):
        few[f"new{n}"] = few["c1"] + n
    return few


CALLS: dict[str, Callable[[Any, Path], Any]] = {
    "whole": lambda df, _: df,
    "arithmetic": lambda df, _: df * 2 + df,
    "standardize": lambda df, _: (df - df.min()) / df.max(),
    "sum": lambda df, _: df.sum(),
    "mean": lambda df, _: df.mean(),
    "assign": lambda df, _: df.assign(total=df["c1"] + df["c2"]),
    "head": lambda df, _: df.head(),
    "sum_across": lambda df, _: df.sum(axis=1),
    "count_missing": lambda df, _: df.isna().sum(),
    "filter": lambda df, _: df[df["c0"] > 1],
    "sort": lambda df, _: df.sort_values("c1", kind="stable"),
    "groupby": lambda df, _: df.groupby("c0").sum(),
    "fillna": lambda df, _: df.fillna(0),
    "dropna": lambda df, _: df.dropna(thresh=df.shape[1] * 19 // 20),
    "astype": lambda df, _: df.astype("float32"),
    "cumsum": lambda df, _: df.cumsum(),
    "merge": lambda df, _: df.merge(df[["c0", "c1"]].head(5), on="c0"),
    "drop_duplicates": lambda df, _: df.drop_duplicates(),
    "rename": lambda df, _: df.rename(columns=str.upper),
    "show": lambda df, _: repr(df),
    "read_each": lambda df, _: [df[name].max() for name in df.columns],
    "set_each": _set_each,
    "add_each": _add_each,
    "to_parquet": lambda df, folder: df.to_parquet(folder / "written.parquet"),
    "to_csv": lambda df, folder: df.to_csv(folder / "written.csv"),
}
