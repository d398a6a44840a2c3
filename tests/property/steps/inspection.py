"""Looking at a value in the middle of a chain. What was seen goes to `seen`."""

from pandas import DataFrame, Series

from .operands import pick
from .step import Step, step


@step(DataFrame, Series, weight=2)
def look(draw, x):
    dtypes = "str(x.dtype)" if x.ndim == 1 else "list(map(str, x.dtypes))"
    return Step(f"seen.append({pick(draw, 'len(x)', 'x.shape', 'repr(x)', dtypes)})", native=True)


@step(DataFrame, Series)
def hand_out(draw, x):
    return Step(f"seen.append({pick(draw, 'x.index', 'x.to_numpy().shape')})", native=False)
