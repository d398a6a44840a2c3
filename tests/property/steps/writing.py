"""Writing a value out in the middle of a chain. What was written goes to `seen`."""

from pandas import DataFrame, Series

from .operands import pick
from .step import Step, step

_SPELLINGS = (
    "",
    "index=False",
    "sep=';', decimal=',', na_rep='-'",
    "quoting=1, chunksize=3",
    "quoting=2",
    "float_format='%.3f', date_format='%d.%m.%Y %H:%M'",
)
_ALWAYS_NATIVE = {"bool", "int64", "float64", "Int64", "str"}


def _is_plain(x):
    """Dtypes and labels that no spelling declines."""
    frame = DataFrame(x)
    dtypes = {str(dtype) for dtype in (*frame.dtypes, x.index.dtype)}
    return dtypes <= _ALWAYS_NATIVE and frame.shape[1] > 0


@step(DataFrame, Series)
def to_csv(draw, x):
    return Step(f"seen.append(x.to_csv({pick(draw, *_SPELLINGS)}))", native=_is_plain(x))


@step(DataFrame)
def to_parquet(draw, x):
    written = f"x.to_parquet(index={pick(draw, None, True, False)})"
    read = f"__import__('pandas').read_parquet(__import__('io').BytesIO({written}))"
    return Step(f"seen.append({read})", native=_is_plain(x))
