"""Drawing the labels, scalars and keywords of a call, and judging what must be native."""

import numpy as np
import pandas
from hypothesis import strategies as st


def pick(draw, *choices):
    return draw(st.sampled_from(choices))


def rarely(draw):
    return draw(st.integers(0, 11)) == 11


def keywords(draw, **choices):
    """Some of the keywords, each with one of its values."""
    return {name: pick(draw, *values) for name, values in choices.items() if draw(st.booleans())}


def call(*arguments, **named):
    """The text between a call's brackets."""
    return ", ".join([*map(repr, arguments), *(f"{k}={v!r}" for k, v in named.items())])


def labels(draw, x, suits=None, most=3):
    """One or more different labels of `x`: nearly always of columns whose dtype `suits`."""
    pairs = zip(x.columns.tolist(), x.dtypes, strict=True)
    suited = [label for label, dtype in pairs if suits is None or suits(dtype)]
    if not suited or rarely(draw):
        suited = [*x.columns.tolist(), "absent"]
    return draw(st.lists(st.sampled_from(suited), min_size=1, max_size=most, unique=True))


def label(draw, x, suits=None):
    return labels(draw, x, suits, most=1)[0]


def series(draw, x, suits=None):
    """The text of a Series with the rows of `x`, and its value, which is None if there is none."""
    if x.ndim == 1:
        return "x", x
    chosen = label(draw, x, suits)
    found = x.get(chosen)
    return f"x[{chosen!r}]", found if isinstance(found, pandas.Series) else None


def scalar(draw, values):
    """The text of a scalar, and whether it is an ordinary one for the dtype of `values`."""
    if values is None or rarely(draw):
        odd = ["nan", "None", "'a'", "True", "2.5", "-1", "300", "2**63", "pd.NA", "np.float32(2)"]
        return pick(draw, *odd), False
    present = values.dropna().tolist()[:8]
    if values.dtype.kind in "iuf":
        number = pick(draw, *present, 0, 1, 2, 7)
        return repr(number), abs(number) < 2**53
    if values.dtype.kind == "b":
        return repr(draw(st.booleans())), True
    if not present:
        return "'a'", False
    value = pick(draw, *present)
    if isinstance(value, pandas.Timestamp):
        zone = None if value.tz is None else str(value.tz)
        return f"pd.Timestamp({value.asm8.astype('int64')}, unit={value.unit!r}, tz={zone!r})", True
    if isinstance(value, pandas.Timedelta):
        return f"pd.Timedelta(np.timedelta64({value.asm8.astype('int64')}, {value.unit!r}))", True
    return (repr(value), True) if isinstance(value, str | int | float) else ("'a'", False)


def dtypes(x, chosen=None):
    """The dtypes of a Series, or of a frame's columns with the `chosen` labels."""
    if x.ndim == 1:
        return [x.dtype]
    pairs = zip(x.columns.tolist(), x.dtypes, strict=True)
    return [dtype for label, dtype in pairs if chosen is None or label in chosen]


def is_numpy_number(dtype):
    return isinstance(dtype, np.dtype) and dtype.kind in "iuf" and dtype != "float16"


def is_number(dtype):
    return dtype.kind in "iuf" and dtype != "float16"


def is_everyday(dtype):
    """The dtypes that pandas infers for numbers and text."""
    return is_numpy_number(dtype) or dtype == pandas.StringDtype("pyarrow", np.nan)


def is_comparable(dtype):
    """Whether the engine can sort and group by it. Nullable floats may also hold NaN."""
    if isinstance(dtype, pandas.StringDtype):
        return dtype.storage == "pyarrow"
    if dtype.kind == "f":
        return is_numpy_number(dtype)
    return isinstance(dtype, pandas.CategoricalDtype) or dtype.kind in "iubmMU"


def has_plain_labels(x):
    """Whether each label names one column and no index level, and no level's name is a number."""
    if not all(name is None or isinstance(name, str) for name in x.index.names):
        return False
    if x.ndim == 1:
        return True
    flat = x.columns.nlevels == 1 and x.columns.is_unique
    return flat and not any(name in x.columns.tolist() for name in x.index.names)


def slack(x, functions, chosen=None):
    """The `Step.slack` for applying aggregate `functions` to the numbers in `x`."""
    if not {"sum", "mean", "std", "var"} & set(functions):
        return None
    parts = [x] if x.ndim == 1 else [v for k, v in x.items() if chosen is None or k in chosen]
    errors = [0.0]
    for part in parts:
        if part.dtype.kind in "iufb":
            sizes = np.abs(part.dropna().to_numpy("float64"))
            sizes = sizes[np.isfinite(sizes)]
            is_narrow = part.dtype.kind == "f" and part.dtype.itemsize == 4
            # Past this a square overflows or not, depending on the order of the operations.
            if sizes.max(initial=0) > (1e15 if is_narrow else 1e100):
                return np.inf
            total = sizes.sum() + (np.square(sizes).sum() if "var" in functions else 0)
            errors.append(8 * total * float(np.finfo("float32" if is_narrow else "float64").eps))
    return max(errors)
