"""A merge on equal keys: its rows and their order, its key columns and its index."""

from collections.abc import Sequence

from kote._engine import Expr, call
from kote.pandas import internals
from kote.pandas.lowerings.joining import checks, row_labels
from kote.pandas.lowerings.joining.conversion import common_dtype, decoded
from kote.pandas.lowerings.joining.keys import Key, matched_keys, require_whole_numbers
from kote.pandas.lowerings.joining.layout import cached_frame, key_name, laid_out
from kote.pandas.lowerings.joining.pairs import How, Side, has_matches, joined
from kote.pandas.lowerings.joining.request import Request
from kote.pandas.plans import Column, Decline, FramePlan, LazyIndex, PositionIndex, Rows
from kote.pandas.plans.column import compute
from kote.pandas.plans.dtypes import Storage
from kote.pandas.plans.index import by_mask
from kote.pandas.plans.late_index import LateIndex


def merged(request: Request, how: How, *, sort: bool, is_anti: bool) -> FramePlan:
    sort = sort or how == "outer"
    if request.right_index:
        request.left = row_labels.with_repeatable_labels(request.left)
    if request.left_index and (how == "right" or not request.right_index):
        request.right = row_labels.with_repeatable_labels(request.right)
    merge = _Merge(request, how, sort, is_anti)
    columns, labels = laid_out(request, merge.left, merge.right, merge.key_column)
    plan, index = merge.plan, merge.index()
    if is_anti:
        index = index or PositionIndex(Rows(plan))
        unmatched = (merge.right if how == "left" else merge.left).is_absent
        index = index.after_filter(Rows(index.rows.plan.filter(unmatched)), by_mask)
    plan = plan if index is None else index.rows.plan
    return _with_shared_levels(cached_frame(plan, index, columns, labels), request)


class _Merge:
    def __init__(self, request: Request, how: How, sort: bool, is_anti: bool) -> None:
        self._request, self._how, self._sort, self._is_anti = request, how, sort, is_anti
        self._pairs = list(zip(request.left_keys, request.right_keys, strict=True))
        values = [self._matched(left, right, sort) for left, right in self._pairs]
        ours, theirs = [pair[0] for pair in values], [pair[1] for pair in values]
        self._left_side = _side(request.left, ours, request.right_index, how in ("right", "outer"))
        self._right_side = _side(
            request.right, theirs, request.left_index, how in ("left", "outer")
        )
        if how == "inner" and not sort and self._pairs:
            checks.require_left_order(self._left_side, self._right_side)
        self.plan, self.left, self.right = joined(self._left_side, self._right_side, how)
        if sort and self._pairs:
            self.plan = self.plan.sort(
                [
                    (self._either_key(number), False, _missing_sorts_first(left.column))
                    for number, (left, _) in enumerate(self._pairs)
                ]
            )

    def _matched(self, left: Key, right: Key, sort: bool) -> tuple[Expr, Expr]:
        ours, theirs = left.column, right.column
        left_rows, right_rows = self._request.left.rows, self._request.right.rows
        first, second = matched_keys(ours, left_rows, theirs, right_rows)
        if ours.dtype != theirs.dtype:
            if Storage.CATEGORY in (ours.storage, theirs.storage):
                checks.require_plain_categories(self._request, left, right, sort)
            elif ours.dtype.kind in "bm":
                raise Decline("pandas may compare booleans or durations of two dtypes as objects")
            elif ours.dtype.kind == "f" != theirs.dtype.kind:
                require_whole_numbers(ours, left_rows, theirs)
            elif theirs.dtype.kind == "f" != ours.dtype.kind:
                require_whole_numbers(theirs, right_rows, ours)
        return first.expr, second.expr

    def _either_key(self, number: int) -> Expr:
        left, right = self.left.keys[number], self.right.keys[number]
        if self._how == "outer":
            return call("if_else", self.left.is_absent, right, left)
        return right if self._how == "right" else left

    def key_column(self, number: int, is_new: bool) -> Column | None:
        """See `layout.KeyMaker`."""
        left, right = self._pairs[number]
        own = self.left if left.label is not None else self.right
        ours, theirs = left.column, right.column
        if _is_identical(ours, theirs):
            is_whole = own.has_gaps is None and not is_new
            return None if is_whole else Column(self._either_key(number), ours.dtype)
        if is_new:
            raise Decline("a new key column would mix two dtypes")
        if Storage.CATEGORY in (ours.storage, theirs.storage) and ours.dtype != theirs.dtype:
            if own is not self.left or own.has_gaps is not None:
                raise Decline("a categorical key would be filled from another dtype")
            return decoded(ours)
        is_rescaled = internals.SINCE_3_1 and ours.dtype.kind == theirs.dtype.kind == "M"
        if not is_rescaled and (own.has_gaps is None or not own.has_gaps()):
            return None
        return self._mixed_key(number, is_rescaled)

    def _mixed_key(self, number: int, is_rescaled: bool) -> Column:
        """A key that takes values from both sides has their common dtype."""
        columns = [key.column for key in self._pairs[number]]
        if columns[0].storage is Storage.CATEGORY or self._is_anti:
            raise Decline("a key column would mix two dtypes")
        dtype = common_dtype(columns)
        left, right = self._left_side, self._right_side
        if not has_matches(left, right):
            raise Decline("keys of two dtypes have no match, so either dtype may result")
        if is_rescaled and left.rows.length() == right.rows.length():
            raise Decline("pandas keeps the key's unit if both sides are already in line")
        return Column(self._either_key(number), dtype)

    def index(self) -> LazyIndex | None:
        """The labels of the rows of `plan`, unless they are the default ones."""
        request, sides = self._request, (self.left, self.right)
        if request.left_index and request.right_index:
            return row_labels.index_of_both_sides(request, self._how, self._sort, self.plan, *sides)
        if request.left_index or request.right_index:
            return row_labels.index_of_named_side(request, self._how, self.plan, *sides)
        return None


def _side(frame: FramePlan, keys: Sequence[Expr], with_index: bool, may_have_gaps: bool) -> Side:
    labels = row_labels.index_columns(frame, may_have_gaps) if with_index else ()
    return Side(frame.rows, keys, frame.columns + labels)


def _is_identical(left: Column, right: Column) -> bool:
    if left.dtype != right.dtype:
        return False
    return left.storage is not Storage.CATEGORY or bool(
        left.dtype.categories.equals(right.dtype.categories)
    )


def _missing_sorts_first(key: Column) -> bool:
    """pandas sorts times as their ticks, of which NaT's are the least."""
    return key.storage is Storage.NUMPY and key.dtype.kind in "mM"


def _with_shared_levels(frame: FramePlan, request: Request) -> FramePlan:
    """Keys that are levels of the same name on both sides become the index."""
    names = [
        key_name(left, right)
        for left, right in zip(request.left_keys, request.right_keys, strict=True)
        if left.label is not None
        and left.label == right.label
        and left.position is right.position is None
    ]
    if not names:
        return frame
    labels = frame.labels.tolist()
    places = [labels.index(name) for name in names]
    rows, keys = frame.rows, [frame.columns[place] for place in places]
    index = LateIndex(rows, names, lambda: internals.index_from_arrays(compute(rows, keys), names))
    return frame.select([n for n in range(len(labels)) if n not in places]).with_index(index)
