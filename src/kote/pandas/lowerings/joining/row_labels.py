"""The index of a merge on the whole index of one side, or of both."""

from kote._engine import Plan, call
from kote.pandas import internals
from kote.pandas.elementwise.gaps import moved, widened
from kote.pandas.elementwise.ordering import can_be_missing, with_missing
from kote.pandas.lowerings.joining.pairs import How, JoinedSide
from kote.pandas.lowerings.joining.request import Request
from kote.pandas.plans import Column, Decline, FramePlan, KeyIndex, LazyIndex, PositionIndex, Rows
from kote.pandas.plans.dtypes import Storage
from kote.pandas.plans.late_index import LateIndex
from kote.pandas.plans.stored import secured_index


def with_repeatable_labels(frame: FramePlan) -> FramePlan:
    """A MultiIndex of keys finds its levels on the premise that no row repeats, so compute it."""
    index = frame.index
    if isinstance(index, KeyIndex) and not index.is_only_values():
        return frame.with_index(PositionIndex(frame.rows, index.get()))
    return frame


def index_columns(frame: FramePlan, may_have_gaps: bool) -> tuple[Column, ...]:
    """What a side must bring along after its columns, if its labels may be the result's."""
    return (*frame.index.parts, *(frame.index.levels()[:1] if may_have_gaps else ()))


def index_of_named_side(
    request: Request, how: How, plan: Plan, left: JoinedSide, right: JoinedSide
) -> LazyIndex:
    """Where columns meet an index, rows keep the labels of the side with the columns."""
    sides = (request.left, request.left_keys, left), (request.right, request.right_keys, right)
    (named, keys, side), (indexed, levels, _) = sides if request.right_index else sides[::-1]
    if any(key.position is None for key in keys):
        raise Decline("a level is matched with an index")
    if indexed.index.has_levels():
        for column in (level.column for level in levels):
            is_missing = call("is_missing", with_missing(column))
            if can_be_missing(column) and indexed.rows.any(is_missing):
                raise Decline("a level of the index has a missing label")
    if how != ("left" if request.right_index else "right") and named.rows.is_empty():
        raise Decline("an empty side takes the other side's index")
    if side.has_gaps is None:
        return _taken(named, side, plan)
    if not side.has_gaps():
        if not named.index.is_only_values():
            raise Decline("pandas may turn a range of labels into plain ones")
        return _taken(named, side, plan)
    level = named.index.levels()[0]
    if named.index.has_levels() or indexed.index.has_levels() or level.dtype.kind in "bO":
        raise Decline("no exact rule for rows without a label in such an index")
    names = named.index.names if internals.SINCE_3_1 else [None]
    return KeyIndex(Rows(plan), [widened(level.with_expr(side.values[-1]))], names)


def index_of_both_sides(
    request: Request, how: How, sort: bool, plan: Plan, left: JoinedSide, right: JoinedSide
) -> LazyIndex:
    ours, theirs = request.left.index, request.right.index
    keys = [key.column for key in request.left_keys]
    if any(a.dtype != b.column.dtype for a, b in zip(keys, request.right_keys, strict=True)):
        raise Decline("the indexes have different dtypes")
    for level, other in zip(keys, request.right_keys, strict=True):
        is_category = level.storage is Storage.CATEGORY
        if is_category and not level.dtype.categories.equals(other.column.dtype.categories):
            raise Decline("pandas rebuilds an index whose categories come in another order")
    if ours.has_levels() != theirs.has_levels() or (
        ours.has_levels() and ours.names != theirs.names
    ):
        raise Decline("the indexes have different levels")
    has_two_sources = how in ("inner", "outer") and ours.names != theirs.names
    if has_two_sources and (ours.rows.is_empty() or theirs.rows.is_empty()):
        raise Decline("an empty side may give the index its name")
    may_be_range = keys[0].dtype.kind == "i" and not (
        theirs.has_levels() or theirs.is_only_values()
    )
    if how == "left" and may_be_range and ours.rows.is_empty():
        raise Decline("an empty side may become a range")
    if _has_own_rules(ours, theirs, keys[0], how, sort):
        if has_two_sources:
            raise Decline("pandas names such an index in more than one way")
        if any(key.storage is Storage.CATEGORY for key in keys):
            raise Decline("pandas orders categorical labels in more than one way")
        return _joined_by_pandas(ours, theirs, how, sort, Rows(plan))
    if how == "outer":
        key = call("if_else", left.is_absent, right.keys[0], left.keys[0])
        return KeyIndex(Rows(plan), [Column(key, keys[0].dtype)], ours.names)
    return (
        _taken(request.right, right, plan) if how == "right" else _taken(request.left, left, plan)
    )


def _has_own_rules(left: LazyIndex, right: LazyIndex, key: Column, how: How, sort: bool) -> bool:
    """Whether the result's order, levels, `freq` or being a range depend on pandas' path."""
    if (
        how == "right"
        and key.dtype.kind == "i"
        and not (left.has_levels() or left.is_only_values())
    ):
        return True
    if how in ("left", "right") and not sort:
        return False
    if left.has_levels() or key.storage is Storage.CATEGORY or key.dtype.kind in "mM":
        return True
    return how in ("inner", "outer") and not (left.is_only_values() and right.is_only_values())


def _joined_by_pandas(
    left: LazyIndex, right: LazyIndex, how: How, sort: bool, rows: Rows
) -> LazyIndex:
    """Sorted labels give sorted rows on every path, and pandas joins them in one sweep."""
    ours, theirs = secured_index(left.get()), secured_index(right.get())
    if not (ours.is_monotonic_increasing and theirs.is_monotonic_increasing):
        raise Decline("the labels are not sorted, and pandas joins such indexes in its own way")
    names = (right if how == "right" else left).names
    return LateIndex(rows, names, lambda: ours.join(theirs, how=how, sort=sort))


def _taken(frame: FramePlan, side: JoinedSide, plan: Plan) -> LazyIndex:
    index, rows = frame.index, Rows(plan)
    values = side.values[len(frame.columns) :][: len(index.parts)]
    parts = [moved(part, new) for part, new in zip(index.parts, values, strict=True)]
    return index.after_join(rows).moved(rows, parts)
