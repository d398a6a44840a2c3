"""The merges that pandas refuses, or answers by a rule of their own. Each check may decline."""

from kote._engine import call
from kote.pandas import internals
from kote.pandas.elementwise.gaps import must_widen
from kote.pandas.elementwise.ordering import comparable, with_missing
from kote.pandas.lowerings.joining.keys import Key, has_duplicates
from kote.pandas.lowerings.joining.pairs import Side, unmatched_probe
from kote.pandas.lowerings.joining.request import Request
from kote.pandas.plans import Decline
from kote.pandas.plans.dtypes import Storage
from kote.pandas.plans.rows import run_plan

# For each value of `validate`, whether the left keys and the right keys must be unique.
_UNIQUE_SIDES = {
    name: (left == "1", right == "1")
    for left, left_word in (("1", "one"), ("m", "many"))
    for right, right_word in (("1", "one"), ("m", "many"))
    for name in (f"{left}:{right}", f"{left_word}_to_{right_word}")
}


def require_valid(request: Request, validate: object) -> None:
    if not isinstance(validate, str) or validate not in _UNIQUE_SIDES:
        raise Decline("validate is unknown")
    sides = (request.left.rows, request.left_keys), (request.right.rows, request.right_keys)
    for (rows, keys), is_unique in zip(sides, _UNIQUE_SIDES[validate], strict=True):
        if is_unique and has_duplicates(rows, [comparable(key.column, rows) for key in keys]):
            raise Decline("keys repeat where validate forbids it")


def require_left_order(left: Side, right: Side) -> None:
    """pandas 3.0 shuffles an inner join that, by chance, has just as many rows as its left side."""
    if internals.SINCE_3_1 or not has_duplicates(right.rows, right.keys):
        return
    pairs, _ = left.rows.plan.join(right.rows.plan, "inner", left.keys, right.keys, ())
    if unmatched_probe(left, right)() and run_plan(pairs, ()).rows == left.rows.length():
        raise Decline("pandas 3.0 gives these rows in an order of its own")


def require_plain_categories(request: Request, left: Key, right: Key, sort: bool) -> None:
    """For a categorical key that meets another dtype, and that pandas then matches by value.

    A column of the key's name is converted: a categorical to plain values, any other to objects.
    """
    dtypes = [
        key.column.dtype.categories.dtype
        if key.column.storage is Storage.CATEGORY
        else key.column.dtype
        for key in (left, right)
    ]
    if sort or dtypes[0] != dtypes[1] or not (dtypes[0] == "str" or dtypes[0].kind in "iu"):
        raise Decline("no exact rule for these categorical keys")
    if (left.label != right.label and not request.right_index) or left.position is None:
        raise Decline("categorical keys of different dtypes are not one named column")
    if left.column.storage is not Storage.CATEGORY or (
        request.right_index and (left.label in request.right.labels)
    ):
        raise Decline("pandas converts the key to objects")
    for frame, key in ((request.left, left), (request.right, right)):
        if frame.rows.is_empty():
            raise Decline("pandas converts no keys when a side is empty")
        if must_widen(dtypes[0]) and frame.rows.any(call("is_missing", with_missing(key.column))):
            raise Decline("integer categories have a missing value")
