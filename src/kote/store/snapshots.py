"""What a database holds at one moment."""

from collections.abc import Mapping
from typing import NamedTuple

from kote.store.rows import StoredRows


class Record:
    """A table, or without rows a view. It stays the same object for as long as it is unchanged."""

    __slots__ = ("definition", "meaning", "rows")

    def __init__(self, definition: str, rows: StoredRows | None, meaning: object = None) -> None:
        self.definition = definition
        """JSON, which the layer above writes and reads."""
        self.rows = rows
        self.meaning = meaning
        """What that layer has made of it."""


class Snapshot(NamedTuple):
    """Parts, edits and versions take their numbers from one sequence."""

    records: Mapping[str, Record]
    version: int = -1
    """Of the entries and their lists of parts."""
    last_id: int = 0
