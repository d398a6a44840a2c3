"""A MultiIndex of a few rows that finds the unused values of its levels only when it must.

pandas keeps every value of a level through a take. For the ten largest of millions of groups,
listing and sorting those costs more than the whole query, and they are seldom looked at.
"""

from collections.abc import Callable, Iterator
from typing import Any

import pandas

from kote.pandas import internals

_STATE = "_kote_unfinished"


class _AsMultiIndex(type):
    """Makes the class equal pandas' own, as pandas' assertions demand."""

    def __eq__(cls, other: object) -> bool:
        return cls is other or other is pandas.MultiIndex

    def __ne__(cls, other: object) -> bool:
        return not cls == other

    def __hash__(cls) -> int:
        return hash(pandas.MultiIndex)

    def __repr__(cls) -> str:
        return repr(pandas.MultiIndex)


class MultiIndex(pandas.MultiIndex, metaclass=_AsMultiIndex):  # type: ignore[misc]
    """Answers for its labels from an index of just those. Any other use turns it into pandas'."""

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        # pandas makes new indexes with `type(self)`.
        return pandas.MultiIndex(*args, **kwargs)

    def __getattribute__(self, name: str) -> Any:
        if name in internals.LABEL_MEMBERS:
            return getattr(_labels(self), name)
        if name not in ("__class__", "view"):
            _finish(self)
        return object.__getattribute__(self, name)

    def __setattr__(self, name: str, value: object) -> None:
        if name == "names":
            _labels(self).names = value
        else:
            _finish(self)
            setattr(self, name, value)

    def __len__(self) -> int:
        return len(_labels(self))

    def __iter__(self) -> Iterator[Any]:
        yield from _labels(self)

    def __repr__(self) -> str:
        return repr(_labels(self))

    def view(self, cls: object = None) -> Any:
        if (state := _state(self)) is None:
            return pandas.MultiIndex.view(self)
        return without_unused_levels(state[0].view(), state[1])


def without_unused_levels(labels: Any, whole: Callable[[], Any]) -> Any:
    """The index `whole()`, which has the same `labels` and more values in its levels."""
    index = object.__new__(MultiIndex)
    object.__setattr__(index, _STATE, (labels, whole))
    return index


def _state(index: Any) -> Any:
    """None if another thread has just finished the index."""
    return object.__getattribute__(index, "__dict__").get(_STATE)


def _labels(index: Any) -> Any:
    state = _state(index)
    return pandas.MultiIndex.view(index) if state is None else state[0]


def _finish(index: Any) -> None:
    if (state := _state(index)) is not None:
        labels, whole = state
        internals.take_over_index(index, whole().set_names(labels.names), labels)
