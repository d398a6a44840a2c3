"""Long chains and wide frames beside pandas: `python -m benchmarks.rough_use`.

tests/rough_use checks the answers to the same work.
"""
