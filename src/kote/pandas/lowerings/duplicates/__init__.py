"""Rows that repeat.

methods    `drop_duplicates`, `duplicated` and `unique`
rare       a search among many columns, when most rows are distinct
scattered  a search in memory, when the keys are too many for a table in cache
"""
