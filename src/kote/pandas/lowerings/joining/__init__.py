"""Bringing two or more tables together: `merge`, `join`, `merge_asof`, `map` and `concat`."""
