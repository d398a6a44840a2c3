"""One file a suite.

Every engine's process imports the suite, so import libraries inside the functions that write
data: an import at the top would count towards each engine's peak memory.

Write `frame["name"]`, not `frame.name`: for an attribute, FireDucks computes the whole frame.
"""
