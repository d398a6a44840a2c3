"""Which files are read into pandas at once, because the engine would gain nothing."""

from kote.settings import options

# Text may take many times more in memory than on disk, and pandas copies it as it works.
_GROWTH_IN_MEMORY = 32


def is_small(rows: float, size: int, row_share: float = 1) -> bool:
    """Under that share of `min_rows`, unless the rows are so long that they may not fit."""
    return rows < options.min_rows * row_share and size * _GROWTH_IN_MEMORY < options.memory_limit
