"""The calls that a chain is made of. Importing a family registers its steps."""

from . import (
    elementwise,
    grouping,
    inspection,
    joining,
    missing,
    reductions,
    rows,
    selection,
    sorting,
)
from .step import KINDS, Step

__all__ = [
    "KINDS",
    "Step",
    "elementwise",
    "grouping",
    "inspection",
    "joining",
    "missing",
    "reductions",
    "rows",
    "selection",
    "sorting",
]
