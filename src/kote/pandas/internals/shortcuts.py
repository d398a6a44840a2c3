"""Short ways to what pandas does on every turn of a loop: one label or one column.

Each reads the object's present state, so none can go stale, and leaves unusual cases to pandas.
"""

import itertools
from collections.abc import Callable, Hashable, Iterator
from typing import Any

import numpy as np
import pandas
from pandas._config import using_python_scalars
from pandas._libs.internals import BlockPlacement
from pandas.core.internals.blocks import new_block
from pandas.core.internals.managers import SingleBlockManager

from kote.pandas.internals.names import PENDING, Values
from kote.pandas.internals.objects import object_over

gives_python_scalars: Callable[[], bool] = using_python_scalars

_PLACES = "kote_places"
_MAX_PLACES = 4096
_TEXTS_AT_A_TIME = 1024
_OBJECT = np.dtype(object)


def place_of(index: Any, text: str) -> tuple[int, Hashable] | None:
    """Where a plain Index has `text`, if just once, and its own label there.

    The answer is kept beside pandas' hash table, which the views of an index share.
    """
    if type(index) is not pandas.Index:
        return None
    places: dict[str, tuple[int, Hashable]] = index._cache.setdefault(_PLACES, {})
    place = places.get(text)
    if place is None and len(places) < _MAX_PLACES:
        try:
            position = index.get_loc(text)
        except KeyError:
            return None
        if type(position) is int:
            place = places[text] = position, index[position]
    return place


def is_known_label(obj: Any, text: str) -> bool:
    """Whether `place_of` has found this among the columns of a frame or the labels of a Series."""
    manager = obj.__dict__.get("_mgr")
    return manager is not None and text in manager.axes[0]._cache.get(_PLACES, ())


def reading_labels(general: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """`Series.__getitem__`, which a function of rows calls for every cell that it reads."""

    def getitem(self: Any, key: Any) -> Any:
        if type(key) is str and (manager := self.__dict__.get("_mgr")) is not None:
            try:
                place = manager.axes[0]._cache[_PLACES][key]
            except KeyError:
                place = place_of(manager.axes[0], key)
            if place is not None:
                values = manager.blocks[0].values
                return values[place[0]] if values.dtype is _OBJECT else self._ixs(place[0])
        return general(self, key)

    return getitem


def column_named(frame: Any, text: str, cls: Any) -> Any:
    """A column of a computed or pending frame as a `cls`. `None` leaves it to pandas."""
    state = frame.__dict__
    data = state.get("_mgr")
    if data is None:
        data = state.get(PENDING)
    if data is None or (place := place_of(data.axes[0], text)) is None:
        return None
    series = object_over(cls, data.iget(place[0]), place[1])
    is_bare = not state["_attrs"] and state["_flags"]._allows_duplicate_labels
    return series if is_bare else series.__finalize__(frame)


def install_column_shortcut(frame: Any, series: Any) -> None:
    """`at` and `loc` make a Series of the column for every cell that they read."""

    def get_item(self: Any, item: Hashable) -> Any:
        is_usual = type(item) is str and type(self) is frame
        column = column_named(self, item, series) if is_usual else None  # type: ignore[arg-type]
        return pandas.DataFrame._get_item(self, item) if column is None else column

    frame._get_item = get_item


def series_over(cls: Any, values: Values, index: Any, name: Hashable) -> Any:
    """A Series that takes over `values`, whose dtype must be final."""
    block = new_block(values, BlockPlacement(slice(0, len(values))), ndim=1)
    return object_over(cls, SingleBlockManager(block, index), name)


def arrow_texts(series: Any) -> Iterator[Any] | None:
    """The strings of a Series, if Arrow holds them, boxed many at a time."""
    values = series._mgr.blocks[0].values
    if type(values) is not pandas.arrays.ArrowStringArray:
        return None
    texts, missing = values._pa_array, values.dtype.na_value

    def boxed(part: Any) -> list[Any]:
        items: list[Any] = part.to_pylist()
        return [missing if item is None else item for item in items] if part.null_count else items

    if len(texts) <= _TEXTS_AT_A_TIME:
        return iter(boxed(texts))
    parts = (texts.slice(n, _TEXTS_AT_A_TIME) for n in range(0, len(texts), _TEXTS_AT_A_TIME))
    return itertools.chain.from_iterable(map(boxed, parts))
