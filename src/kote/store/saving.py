"""Writes the difference between two snapshots."""

import json
from collections.abc import Iterator, Mapping, Sequence

from kote._engine import Expr, RowBuffer
from kote.store.catalog_file import CatalogFile
from kote.store.parts import NO_EDITS, Block, Identity, Part, Positions, is_among
from kote.store.rows import StoredRows
from kote.store.segments import Segment
from kote.store.snapshots import Record, Snapshot
from kote.store.type_names import name_of


class Difference:
    """A record of None is one that is dropped."""

    def __init__(self, before: Snapshot, changes: Mapping[str, Record | None]) -> None:
        self._before, self._changes = before, changes
        self._entries: dict[str, Record | None] = {}
        self._added: list[Part] = []
        self._edits: list[tuple[Identity, bytes, bytes]] = []
        old = {it.identity: it for key in changes for it in _parts_of(before.records.get(key))}
        for key, record in changes.items():
            if not _has_same_entry(before.records.get(key), record):
                self._entries[key] = record
            for part in _parts_of(record):
                earlier = old.pop(part.identity, None)
                if earlier is None:
                    self._added.append(part)
                if earlier is not part:
                    self._edits += [(part.identity, *it) for it in _edits_since(earlier, part)]
        self.removed = list(old)

    @property
    def new_segments(self) -> list[Segment]:
        return list(filter(None, map(_segment_of, self._added)))

    def write(self, file: CatalogFile) -> Snapshot:
        records, version, last_id = self._before

        def write_all() -> tuple[int, int]:
            newest = self._write_entries(file, last_id) if self._entries else version
            return newest, self._write_edits(file, max(newest, last_id))

        if self._edits or self._entries:
            version, last_id = file.atomically(write_all)
        records = dict(records)
        for key, record in self._changes.items():
            if record is None:
                records.pop(key, None)
            else:
                records[key] = record
        return Snapshot(records, version, last_id)

    def _write_entries(self, file: CatalogFile, last_id: int) -> int:
        file.execute("UPDATE state SET version = ?", [last_id + len(self._added) + 1])
        if ids := [identity.id for identity in self.removed]:
            listed = f"({', '.join(map(str, ids))})"
            file.execute(f"DELETE FROM parts WHERE id IN {listed}")
            # A part's edits come after it in the sequence.
            file.execute(f"DELETE FROM edits WHERE id > {min(ids)} AND part IN {listed}")
        for part in self._added:
            part.identity.id = last_id = last_id + 1
            file.insert("parts", last_id, *_described(part))
        for key, record in self._entries.items():
            file.execute("DELETE FROM entries WHERE key = ?", [key])
            if record is not None:
                file.insert("entries", key, record.definition, _storage_of(record))
        return last_id + 1

    def _write_edits(self, file: CatalogFile, last_id: int) -> int:
        for identity, rows, data in self._edits:
            last_id += 1
            file.insert_edit(last_id, identity.id, rows, data)
        return last_id


def appended_rows(old: StoredRows | None, new: StoredRows) -> bytes | None:
    """Encoded, if they went into a buffer that is saved already, and nothing else has changed."""
    if old is None or not (old.parts and new.parts) or old.parts[:-1] != new.parts[:-1]:
        return None
    earlier, last = old.parts[-1], new.parts[-1]
    is_longer = last.identity is earlier.identity and last.size > earlier.size
    if is_longer and last.edits is earlier.edits and isinstance(last.base, RowBuffer):
        return last.base.encoded(range(earlier.size, last.size))
    return None


def _parts_of(record: Record | None) -> Sequence[Part]:
    return () if record is None or record.rows is None else record.rows.parts


def _has_same_entry(old: Record | None, new: Record | None) -> bool:
    if old is None or new is None or old.definition != new.definition:
        return False
    return [it.identity for it in _parts_of(old)] == [it.identity for it in _parts_of(new)]


def _storage_of(record: Record) -> str:
    if record.rows is None:
        return ""
    ids = [part.identity.id for part in record.rows.parts]
    return json.dumps({"types": list(map(name_of, record.rows.types)), "parts": ids})


def _segment_of(part: Part) -> Segment | None:
    if not isinstance(part.base, Block):
        return None
    assert isinstance(part.base.columns, Segment), "rows in memory cannot be part of a stored table"
    return part.base.columns


def _described(part: Part) -> tuple[str, str, bytes]:
    segment = _segment_of(part)
    if segment is None or not isinstance(part.base, Block):
        return "", "", b""
    origins = [it if isinstance(it, int) else _encoded(it) for it in part.base.origins]
    return segment.name, json.dumps({**segment.layout, "origins": origins}), segment.checksums


def _encoded(literal: Expr) -> str:
    return RowBuffer.empty([literal.type]).extended(0, [literal])[0].encoded([0]).hex()


def _edits_since(earlier: Part | None, part: Part) -> Iterator[tuple[bytes, bytes]]:
    size, old = (earlier.size, earlier.edits) if earlier else (0, NO_EDITS)
    if isinstance(part.base, RowBuffer) and part.size > size:
        yield b"", part.base.encoded(range(size, part.size))
    new = part.edits
    if new is old:
        return
    is_new = new.slots >= old.buffered
    if new.buffer is not None and is_new.any():
        yield _packed(new.replaced[is_new]), new.buffer.encoded(new.slots[is_new].tolist())
    if len(new.deleted) > len(old.deleted):
        yield _packed(new.deleted[~is_among(new.deleted, old.deleted)]), b""


def _packed(rows: Positions) -> bytes:
    return rows.astype("<u4").tobytes()
