"""pandas' own tests, run under kote: `python -m tests.pandas_suite --help`.

`__main__` starts pytest on the installed pandas, one process for each folder. In that process
`substitution` gives the tests kote's objects, `unused_results` computes what they leave lazy, and
`recording` picks tests and writes down what each did. `verdict` then holds the results to
`known_failures.toml` and to the required rates.
"""
