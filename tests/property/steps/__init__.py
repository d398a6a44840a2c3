"""The calls that a chain is made of. Importing a family registers its steps."""

from . import (
    dates,
    distinct,
    elementwise,
    grouping,
    inspection,
    joining,
    levels,
    missing,
    reductions,
    rows,
    selection,
    sorting,
    statistics,
    text,
    values,
    windows,
    writing,
)
from .step import KINDS, Step

__all__ = [
    "KINDS",
    "Step",
    "dates",
    "distinct",
    "elementwise",
    "grouping",
    "inspection",
    "joining",
    "levels",
    "missing",
    "reductions",
    "rows",
    "selection",
    "sorting",
    "statistics",
    "text",
    "values",
    "windows",
    "writing",
]
