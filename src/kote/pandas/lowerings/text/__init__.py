"""`Series.str`. Which rules a method follows, Python's or Arrow's, depends on it and the dtype."""

from kote.pandas.lowerings.text import (
    joining,
    matching,
    replacing,
    splitting,
    transforming,
    without_rules,
)

__all__ = ["joining", "matching", "replacing", "splitting", "transforming", "without_rules"]
