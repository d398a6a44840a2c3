"""`Series.str`. Which rules a method follows, Python's or Arrow's, depends on it and the dtype."""

from kote.pandas.lowerings.text import (
    exploding,
    joining,
    matching,
    replacing,
    splitting,
    transforming,
    without_rules,
)

__all__ = [
    "exploding",
    "joining",
    "matching",
    "replacing",
    "splitting",
    "transforming",
    "without_rules",
]
