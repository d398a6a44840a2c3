"""What a first look at a table asks for.

describe    `describe`
display     `repr` and HTML
info        `info` and `memory_usage`
modes       `mode`
moments     `skew`, `kurt` and `sem`
properties  `is_unique`, `hasnans`, `is_monotonic_increasing` and `equals`
"""
