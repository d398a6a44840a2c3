"""Column labels, without the cost of a pandas Index at every step."""

from collections.abc import Hashable, Sequence
from typing import Any

import pandas

from kote.pandas import internals
from kote.pandas.plans.rows import state_lock


class Labels:
    """An immutable sequence of labels. Ordinary ones, all text, are kept as a list."""

    __slots__ = ("_index", "_places", "_texts", "name")

    def __init__(self, index: Any = None, texts: list[str] | None = None, name: Hashable = None):
        self._index = index
        self._texts = texts
        self._places: dict[str, int] | None = None
        self.name = name

    @staticmethod
    def of(index: Any) -> "Labels":
        return Labels(index.view(), internals.texts_of(index), index.name)

    @staticmethod
    def of_texts(texts: Sequence[str], name: Hashable = None) -> "Labels":
        """Labels that make an Index of dtype `str`, unless pandas is set not to infer that."""
        if not internals.infers_strings():
            return Labels.of(pandas.Index(list(texts), dtype=object, name=name))
        return Labels(None, list(texts), name)

    @property
    def index(self) -> Any:
        """The labels as a pandas Index. It is shared: hand out only a view of it."""
        if self._index is None:
            self._index = internals.text_index(self._texts or [], self.name)
        return self._index

    @property
    def is_text(self) -> bool:
        return self._texts is not None

    @property
    def is_flat(self) -> bool:
        return self._texts is not None or self._index.nlevels == 1

    def __len__(self) -> int:
        return len(self._index if self._texts is None else self._texts)

    def __getitem__(self, position: int) -> Hashable:
        label: Hashable = (self._index if self._texts is None else self._texts)[position]
        return label

    def tolist(self) -> list[Hashable]:
        return list(self._index if self._texts is None else self._texts)

    def __contains__(self, label: object) -> bool:
        if self._texts is not None and type(label) is str:
            return self._text_places().get(label, len(self._texts)) < len(self._texts)
        return label in self.index

    def find(self, label: object) -> int | None:
        """The position of the one column that `label` names in full, if there is just one."""
        if self._texts is not None and type(label) is str:
            position = self._text_places().get(label, -1)
            return position if 0 <= position < len(self._texts) else None
        if not pandas.api.types.is_hashable(label) or isinstance(label, slice):
            return None
        if not self.is_flat and not (type(label) is tuple and len(label) == self.index.nlevels):
            return None
        try:
            found = self.index.get_loc(label)
        except (KeyError, TypeError, pandas.errors.InvalidIndexError):
            return None
        return found if type(found) is int else None

    def take(self, positions: Sequence[int]) -> "Labels":
        if self._texts is None:
            return Labels.of(self._index.take(list(positions)))
        return Labels(None, [self._texts[position] for position in positions], self.name)

    def insert(self, position: int, label: Hashable) -> "Labels":
        if self._texts is None or type(label) is not str:
            return Labels.of(self.index.insert(position, label))
        texts = self._texts.copy()
        texts.insert(position, label)
        labels = Labels(None, texts, self.name)
        places = self._places
        # The first labels to extend these share their table, so a loop does not copy it each turn.
        with state_lock:
            if places and position == len(self._texts) == len(places) and label not in places:
                places[label] = position
                labels._places = places
        return labels

    def identical(self, other: "Labels") -> bool:
        if self._texts is not None and other._texts is not None:
            return self._texts == other._texts and self.name == other.name
        return bool(self.index.identical(other.index))

    def _text_places(self) -> dict[str, int]:
        """Each label's position, or -1 if it repeats. Those past the end belong to later labels."""
        if self._places is None:
            places: dict[str, int] = {}
            for position, text in enumerate(self._texts or ()):
                places[text] = -1 if text in places else position
            self._places = places
        return self._places
