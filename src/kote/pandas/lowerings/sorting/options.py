"""The options that `sort_values` and `sort_index` share."""

from collections.abc import Sequence

import numpy as np

from kote.pandas.lowerings.arguments import is_down
from kote.pandas.plans import Decline

_KINDS = ("quicksort", "mergesort", "heapsort", "stable")


def check_options(
    axis: object, kind: object, na_position: object, ignore_index: object, key: object
) -> None:
    if key is not None or not is_down(axis):
        raise Decline("only rows are sorted, and by their own values")
    if not (_is_one_of(kind, _KINDS) and _is_one_of(na_position, ("first", "last"))):
        raise Decline("kind or na_position is not valid")
    if type(ignore_index) is not bool:
        raise Decline("ignore_index is not a bool")


def _is_one_of(value: object, choices: tuple[object, ...]) -> bool:
    return any(type(value) is type(choice) and value == choice for choice in choices)


def directions(ascending: object, count: int) -> Sequence[bool]:
    given = ascending if isinstance(ascending, list | tuple) else [ascending] * count
    if len(given) != count or not all(isinstance(one, bool | np.bool_) for one in given):
        raise Decline("ascending is not a bool for each key")
    return [bool(one) for one in given]
