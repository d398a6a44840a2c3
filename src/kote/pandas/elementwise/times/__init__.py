"""pandas' rules for NumPy-backed datetimes and timedeltas, as engine expressions.

The engine's functions give NaT where pandas raises. So a call that can fail checks its rows at
once, from statistics if it can, and declines if one is at fault.
"""
