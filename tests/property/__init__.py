"""Random frames and random chains of calls, compared strictly with pandas.

columns.py, frames.py   what the data looks like
sources.py              how it reaches the library: Parquet or memory
steps/                  the calls, one file a family; a new call is one function there
engines.py              threads, morsel sizes, CPU levels and optimizer switches
comparison.py           what "the same" means

Everything random is kept as source text, so that a failure prints the script that shows it.
For a soak run, set KOTE_TEST_EXAMPLES and KOTE_TEST_SEED.
"""
