"""Bringing two or more tables together: `merge`, `join`, `merge_asof`, `map` and `concat`."""

from kote.pandas.lowerings.joining import as_of, concat, mapping, methods

__all__ = ["as_of", "concat", "mapping", "methods"]
