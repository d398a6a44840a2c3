"""An index that pandas builds, but only when someone looks at it."""

import functools
from collections.abc import Callable, Hashable, Sequence
from typing import Any, Self

import numpy as np

from kote.pandas.internals import Values
from kote.pandas.plans.column import Column
from kote.pandas.plans.index import LazyIndex, PositionIndex, Step
from kote.pandas.plans.rows import Rows


class LateIndex(LazyIndex):
    """A `PositionIndex` over the Index that `build` returns, with a label for each of `rows`.

    This is for labels whose class, `freq` or levels depend on all of them.
    """

    def __init__(self, rows: Rows, names: Sequence[Hashable], build: Callable[[], Any]) -> None:
        self.rows, self.names = rows, tuple(names)
        self.parts = (Column(rows.position, np.dtype(np.int64)),)
        self._source = _Source(rows, build)
        # Each step, with the index that it was applied to.
        self._steps: tuple[tuple[LateIndex, Step], ...] = ()

    def pending(self) -> Sequence[Column]:
        return super().pending() if self._steps else ()

    def after(self, rows: Rows, step: Step) -> Self:
        index = super().after(rows, step)
        index._steps = (*self._steps, (self, step))
        return index

    def levels(self) -> Sequence[Column]:
        return self._source.index.moved(self.rows, self.parts).levels()

    def may_hold_text(self) -> bool:
        return self._source.index.may_hold_text()

    def _build_sample(self, arrays: Sequence[Values]) -> Any:
        return self._source.index.get().take(arrays[0])

    def _build(self, arrays: Sequence[Values]) -> Any:
        index = self._source.index
        for earlier, step in self._steps:
            index = index.moved(earlier.rows, earlier.parts).after(earlier.rows, step)
        return index.moved(self.rows, self.parts).finish(arrays)


class _Source:
    """Shared by an index and all that come from it, so that the labels are built once."""

    def __init__(self, rows: Rows, build: Callable[[], Any]) -> None:
        self._rows, self._build = rows, build

    @functools.cached_property
    def index(self) -> PositionIndex:
        return PositionIndex(self._rows, self._build())
