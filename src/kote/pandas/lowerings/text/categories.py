"""`.str` on a categorical: pandas answers for each category, and the engine looks the codes up."""

import contextlib
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas

from kote._engine import call, cast, literal
from kote.pandas import internals
from kote.pandas.plans import Column, Decline, SeriesPlan
from kote.pandas.plans.dtypes import INT64, Storage


def are_text(column: Column) -> bool:
    if column.storage is not Storage.CATEGORY:
        return False
    categories = column.dtype.categories
    return len(categories) > 0 and categories.inferred_type == "string"


def looked_up(
    series: SeriesPlan, name: str, args: Sequence[object], kwargs: Mapping[str, object]
) -> Column:
    if not all(map(is_plain, (*args, *kwargs.values()))):
        raise Decline("an argument is a function or a collection")
    if name == "contains" and _has_groups(args[0] if args else kwargs["pat"]):
        raise Decline("pandas warns about the pattern's groups")
    dtype, rows = series.column.dtype, series.rows
    codes = cast(series.column.expr, INT64)

    def answers(first_code: int) -> Column:
        each = pandas.Categorical.from_codes(
            np.arange(first_code, len(dtype.categories)), dtype=dtype
        )
        try:
            answer = getattr(pandas.Series(each).str, name)(*args, **kwargs)
        except (TypeError, ValueError, NotImplementedError, re.error) as error:
            raise Decline(str(error)) from None
        places = call("sub", codes, literal(first_code, INT64))
        return Column.looked_up(internals.values_of(answer), places, "by category")

    # A missing value may widen the answers to floats or objects.
    wide = answers(-1)
    if wide.dtype.kind not in "fO" or (narrow := answers(0)).dtype == wide.dtype:
        return wide
    is_missing = call("lt", codes, literal(0, INT64))
    return Column.deferred(lambda: wide if rows.any(is_missing) else narrow)


def is_plain(argument: object) -> bool:
    is_special = argument is internals.NO_DEFAULT or type(argument) in (slice, tuple)
    return is_special or pandas.api.types.is_scalar(argument)


def _has_groups(pattern: Any) -> bool:
    with contextlib.suppress(TypeError, re.error):
        return re.compile(pattern).groups > 0
    return False
