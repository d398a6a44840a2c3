"""The calls that a chain is made of. Importing a family registers its steps."""

from . import (
    dates,
    elementwise,
    grouping,
    inspection,
    joining,
    missing,
    reductions,
    rows,
    selection,
    sorting,
    values,
    windows,
)
from .step import KINDS, Step

__all__ = [
    "KINDS",
    "Step",
    "dates",
    "elementwise",
    "grouping",
    "inspection",
    "joining",
    "missing",
    "reductions",
    "rows",
    "selection",
    "sorting",
    "values",
    "windows",
]
