"""Folders named `key=value`, whose keys become columns as pyarrow makes them.

A key is a dictionary of its values in order of first appearance: int32 if all fit, or else text.
"""

from collections.abc import Sequence
from typing import Any
from urllib.parse import unquote

import pandas
import pyarrow as pa

from kote import _engine
from kote._engine import Array, Expr, Plan, Table, Type, literal
from kote.pandas.elementwise.distinct import looked_up
from kote.pandas.lowerings.reading.parquet.filters import ColumnTest, condition_of
from kote.pandas.lowerings.reading.parquet.layout import Conversion
from kote.pandas.plans import Column, Decline
from kote.pandas.plans.dtypes import INT64, STRING, engine_type
from kote.settings import engine_settings
from kote.sources.locations import Listing

_MISSING = "__HIVE_DEFAULT_PARTITION__"


class Partitions:
    """`kept` numbers the files in which a row may pass the filters."""

    def __init__(self, listing: Listing, alternatives: Sequence[Sequence[ColumnTest]]) -> None:
        paths = [found.path.removeprefix(listing.folder or "") for found in listing.files]
        pairs = [[] if listing.is_one_file else _keys_in(path) for path in paths]
        self.names = [name for name, _ in pairs[0]]
        if any([name for name, _ in own] != self.names for own in pairs):
            raise Decline("the files are not all under the same keys")
        if len(set(self.names)) < len(self.names):
            raise Decline("a key repeats")
        self._keys = {
            name: _dictionary([own[place][1] for own in pairs])
            for place, name in enumerate(self.names)
        }
        on_keys = [[test for test in tests if test.column in self._keys] for tests in alternatives]
        self.kept = list(range(len(paths)))
        if on_keys and all(on_keys):
            self.kept = self._passing(on_keys)
        if not self.kept:
            raise Decline("no file passes the filters")
        self.decides_filters = on_keys == alternatives

    def values(self, name: str) -> list[Expr]:
        """For each file that is kept, as a filter sees it."""
        values, type = self._keys[name].to_pylist(), self._type_of(name)
        return [literal(values[file], type) for file in self.kept]

    def _type_of(self, name: str) -> Type:
        return Type("int32") if pa.types.is_int32(self._keys[name].dictionary.type) else STRING

    def _passing(self, alternatives: Sequence[Sequence[ColumnTest]]) -> list[int]:
        files = Plan.scan(Table.of_length(len(self.kept)))
        values = {
            name: _engine.lookup(
                Array.from_arrow(pa.chunked_array([key.dictionary_decode()]), self._type_of(name)),
                files.columns[0],
            )
            for name, key in self._keys.items()
        }
        passing = files.filter(condition_of(alternatives, values))
        return list(
            _engine.run(passing, files.columns, engine_settings()).take_numpy(0)[0].tolist()
        )

    def key(self, name: str, conversion: Conversion) -> "Key":
        try:
            return Key(conversion.apply(pa.chunked_array([self._keys[name].take(self.kept)])))
        except (TypeError, ValueError, pa.ArrowException, NotImplementedError):
            raise Decline("the key does not fit the dtype in pandas' metadata") from None


class Key:
    """A scan is given `constants`, one for each file, and `column` is made of what it yields."""

    def __init__(self, by_file: Any) -> None:
        self._by_file = by_file
        self._is_categorical = isinstance(by_file.dtype, pandas.CategoricalDtype)
        numbers = by_file.codes.tolist() if self._is_categorical else range(len(by_file))
        type = engine_type(by_file.dtype) if self._is_categorical else INT64
        self.constants = [literal(number, type) for number in numbers]

    def column(self, scanned: Expr) -> Column:
        if self._is_categorical:
            return Column(scanned, self._by_file.dtype)
        return looked_up(self._by_file, scanned)


def _keys_in(path: str) -> list[tuple[str, str]]:
    pairs = (folder.split("=", 1) for folder in path.split("/")[:-1] if "=" in folder)
    try:
        keys = [(unquote(key, errors="strict"), unquote(it, errors="strict")) for key, it in pairs]
        "".join(map("".join, keys)).encode()
    except UnicodeError:
        raise Decline("a folder's name is not UTF-8") from None
    if any(text == _MISSING for _, text in keys):
        raise Decline("a key is missing for some rows")
    return keys


def _dictionary(texts: list[str]) -> pa.DictionaryArray:
    encoded = pa.array(texts, pa.string()).dictionary_encode()
    try:
        return pa.DictionaryArray.from_arrays(encoded.indices, encoded.dictionary.cast(pa.int32()))
    except pa.ArrowInvalid:
        return encoded
