"""Which columns a merge has, and what they are called."""

from collections.abc import Callable, Hashable, Sequence

import numpy as np
import pandas

from kote._engine import Expr, Plan, call, literal
from kote.pandas import internals
from kote.pandas.elementwise.gaps import moved, values_to_move
from kote.pandas.lowerings.joining.keys import Key
from kote.pandas.lowerings.joining.pairs import JoinedSide
from kote.pandas.lowerings.joining.request import Request
from kote.pandas.plans import Column, Decline, FramePlan, Labels, LazyIndex, PositionIndex, Rows
from kote.pandas.plans.dtypes import engine_type
from kote.pandas.plans.fallback import InPandas
from kote.pandas.plans.frame import narrow_cache

KeyMaker = Callable[[int, bool], Column | None]
"""The column for the key of this number, from whichever side has a row.

It is told whether the result lacks such a column. If not, `None` keeps the one that is there.
"""

_RESERVED_BY_INDICATOR = ("_left_indicator", "_right_indicator")


def laid_out(
    request: Request, left: JoinedSide, right: JoinedSide, make_key: KeyMaker
) -> tuple[list[Column], Labels]:
    """Each side's values must start with its frame's columns."""
    pairs = list(zip(request.left_keys, request.right_keys, strict=True))
    dropped = {theirs.position for ours, theirs in pairs if ours.label == theirs.label}
    kept = [n for n in range(len(request.right.columns)) if n not in dropped]
    right_labels = request.right.labels.tolist()
    labels = _suffixed(request.left.labels.tolist(), [right_labels[n] for n in kept], request)
    columns = [left.column(n, column) for n, column in enumerate(request.left.columns)]
    columns += [right.column(n, request.right.columns[n]) for n in kept]
    if request.indicator is not None:
        taken = (request.indicator, *_RESERVED_BY_INDICATOR)
        if any(name in group for name in taken for group in (labels, request.left.labels.tolist())):
            raise Decline("the indicator's name is taken")
        labels.append(request.indicator)
        columns.append(_origins(left, right))
    for number, (ours, theirs) in enumerate(pairs):
        name = key_name(ours, theirs)
        if name is None:
            continue
        is_new = name not in labels
        owner = request.left if ours.label is not None else request.right
        if not is_new and not _is_key_column(request, owner, name, labels):
            raise Decline("another column has the name of a key")
        column = make_key(number, is_new)
        if column is not None and is_new:
            if number > len(labels) or not name:
                raise Decline("a key has no place or no name among the columns")
            labels.insert(number, name)
            columns.insert(number, column)
        elif column is not None:
            columns[labels.index(name)] = column
    return columns, _as_labels(labels, request)


def key_name(left: Key, right: Key) -> Hashable:
    """The column that holds the key of either side, if there is to be one."""
    if isinstance(left.label, str) and isinstance(right.label, str) and left.label != right.label:
        return None
    return right.label if left.label is None else left.label


def _is_key_column(
    request: Request, owner: FramePlan, name: Hashable, labels: list[Hashable]
) -> bool:
    other = request.right if owner is request.left else request.left
    is_shadowed = (request.left_index or request.right_index) and name in other.labels
    return name in owner.labels and labels.count(name) == 1 and not is_shadowed


def _suffixed(left: list[Hashable], right: list[Hashable], request: Request) -> list[Hashable]:
    suffixes = request.suffixes
    if type(suffixes) not in (tuple, list) or len(suffixes) != 2:
        raise Decline("suffixes is not a pair")
    shared = set(left).intersection(right)
    if not shared:
        return left + right
    if not all(suffix is None or isinstance(suffix, str) for suffix in suffixes):
        raise Decline("a suffix is not text")
    labels = [
        f"{label}{suffix}" if label in shared and suffix is not None else label
        for side, suffix in zip((left, right), suffixes, strict=True)
        for label in side
    ]
    if len(set(labels)) < len(labels):
        raise Decline("with these suffixes some labels repeat")
    return labels


def _as_labels(labels: list[Hashable], request: Request) -> Labels:
    left, right = request.left.labels, request.right.labels
    if left.is_text and right.is_text and left.name == right.name and internals.infers_strings():
        texts = [label for label in labels if isinstance(label, str)]
        if len(texts) == len(labels):
            return Labels.of_texts(texts, left.name)
    index = _labels_by_pandas(request)
    if index.tolist() != labels:
        raise Decline("pandas converts the column labels")
    return Labels.of(index)


def _labels_by_pandas(request: Request) -> pandas.Index:
    """The class and dtype of other labels than text follow many rules: merge a row of zeros."""
    sides = (request.left, request.right)
    named = [
        [key.label for key in keys if key.label is not None]
        for keys in (request.left_keys, request.right_keys)
    ]
    if any(key.label is not None and key.position is None for key in request.left_keys):
        raise Decline("a key is a level, and the labels are not plain text")
    with InPandas():
        left, right = (_row_of_zeros(frame) for frame in sides)
        try:
            merged = left.merge(
                right,
                how="left" if any(named) or request.left_index else "cross",
                left_on=named[0] or None,
                right_on=named[1] or None,
                left_index=request.left_index,
                right_index=request.right_index,
                suffixes=request.suffixes,
                indicator=request.indicator or False,
            )
        except (TypeError, ValueError) as error:
            raise Decline(str(error)) from None
    return merged.columns


def _row_of_zeros(frame: FramePlan) -> pandas.DataFrame:
    names = frame.index.names
    index = pandas.MultiIndex.from_arrays([[0]] * len(names), names=names)
    return pandas.DataFrame(
        np.zeros((1, len(frame.columns)), np.int64),
        index if len(names) > 1 else index.get_level_values(0),
        frame.labels.index.view(),
    )


def _origins(left: JoinedSide, right: JoinedSide) -> Column:
    dtype = pandas.CategoricalDtype(["left_only", "right_only", "both"])
    left_only, right_only, codes = (literal(code, engine_type(dtype)) for code in range(3))
    for side, code in ((right, left_only), (left, right_only)):
        if side.has_gaps is not None:
            codes = call("if_else", side.is_absent, code, codes)
    return Column(codes, dtype)


def cached_frame(
    plan: Plan, index: LazyIndex | None, columns: Sequence[Column], labels: Labels
) -> FramePlan:
    """As `FramePlan.cached`, but open dtypes stay open. `None` stands for the default index."""
    sources = [*columns, *(() if index is None else index.parts)]
    if (narrow := narrow_cache(plan, len(sources))) is not None:
        rows = Rows(narrow)
        index = PositionIndex(rows) if index is None else index.moved(rows, index.parts)
        return FramePlan(index, [moved(c, values_to_move(c)) for c in columns], labels)
    values: list[Expr] = [values_to_move(column) for column in sources]
    names = [*map(str, labels.tolist()), *["index"] * (len(sources) - len(columns))]
    kept = plan.project(values, names).cache()
    sources = [moved(column, new) for column, new in zip(sources, kept.columns, strict=True)]
    rows, count = Rows(kept), len(columns)
    index = PositionIndex(rows) if index is None else index.moved(rows, sources[count:])
    return FramePlan(index, sources[:count], labels)
