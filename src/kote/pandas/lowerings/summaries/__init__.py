"""What a first look at a table asks for.

describe    `describe`
info        `info` and `memory_usage`
modes       `mode`
moments     `skew`, `kurt` and `sem`
properties  `is_unique`, `hasnans`, `is_monotonic_increasing` and `equals`
"""

from kote.pandas.lowerings.summaries import describe, info, modes, moments, properties

__all__ = ["describe", "info", "modes", "moments", "properties"]
