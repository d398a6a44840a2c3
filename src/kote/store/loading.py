"""Brings a snapshot up to date, reading only what is new."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from kote import _engine
from kote._engine import Expr, RowBuffer, Type
from kote.store.catalog_file import CatalogFile
from kote.store.parts import Block, Identity, Part, Positions
from kote.store.rows import StoredRows
from kote.store.segments import Segment, SegmentFolder
from kote.store.snapshots import Record, Snapshot
from kote.store.type_names import type_named


class _Edit(NamedTuple):
    rows: bytes
    data: bytes


def load(file: CatalogFile, home: SegmentFolder, known: Snapshot) -> Snapshot:
    while True:
        snapshot = file.atomically(lambda: _read(file, home, known))
        # A writer may have removed a segment between our reading its name and mapping it.
        is_whole = snapshot.version == known.version or all(
            segment.is_mapped for segment in _segments_of(snapshot.records).values()
        )
        if is_whole or _version(file) == snapshot.version:
            return snapshot


def _version(file: CatalogFile) -> int:
    match file.execute("SELECT version FROM state"):
        case [(int(version),)]:
            return version
    raise file.damaged("it has no version")


def _read(file: CatalogFile, home: SegmentFolder, known: Snapshot) -> Snapshot:
    version, records = _version(file), known.records
    if version != known.version:
        file.check_format()
        if known.version < 0:
            file.check_pages()
        records = _read_entries(file, home, records)
    rows = file.checked_rows("SELECT * FROM edits WHERE id > ? ORDER BY id", known.last_id)
    if rows:
        edits: defaultdict[int, list[_Edit]] = defaultdict(list)
        for _, part, *edit in rows:
            edits[part].append(_Edit(*edit))
        records = {key: _edited(record, edits) for key, record in records.items()}
    return Snapshot(records, version, max(known.last_id, version, rows[-1][0] if rows else 0))


def _read_entries(
    file: CatalogFile, home: SegmentFolder, known: Mapping[str, Record]
) -> dict[str, Record]:
    parts = {
        part.identity.id: part
        for it in known.values()
        if it.rows is not None
        for part in it.rows.parts
    }
    segments = _segments_of(known)

    def read_part(id: int, types: Sequence[Type]) -> Part:
        rows = file.checked_rows("SELECT * FROM parts WHERE id = ?", id)
        if not rows:
            raise file.damaged("a part is missing")
        ((_, name, text, checksums),) = rows
        if not name:
            return Part(RowBuffer.empty(types), 0, identity=Identity(id))
        layout = json.loads(text)
        origins = tuple(map(_origin, layout.pop("origins"), types))
        segment = segments.get(name) or Segment(home.path, name, layout, checksums)
        return Part(Block(segment, origins), segment.rows, identity=Identity(id))

    records = {}
    for key, definition, storage in file.checked_rows("SELECT * FROM entries"):
        old, rows = known.get(key), None
        if storage:
            entry = json.loads(storage)
            types = tuple(map(type_named, entry["types"]))
            listed = [parts.get(id) or read_part(id, types) for id in entry["parts"]]
            rows = StoredRows(types, listed, home)
        if (
            old
            and old.definition == definition
            and (old.rows and old.rows.parts) == (rows and rows.parts)
        ):
            records[key] = old
        else:
            records[key] = Record(definition, rows)
    return records


def _origin(written: Any, type: Type) -> int | Expr:
    if isinstance(written, int):
        return written
    buffer, _ = RowBuffer.empty([type]).extended_by_encoded(0, bytes.fromhex(written))
    plan = _engine.Plan.scan(buffer.table(1))
    return _engine.first_row(plan, plan.columns[:1], _engine.Settings(threads=1))[0]


def _segments_of(records: Mapping[str, Record]) -> dict[str, Segment]:
    bases = (part.base for it in records.values() if it.rows is not None for part in it.rows.parts)
    columns = (base.columns for base in bases if isinstance(base, Block))
    return {it.name: it for it in columns if isinstance(it, Segment)}


def _edited(record: Record, edits: Mapping[int, Sequence[_Edit]]) -> Record:
    rows = record.rows
    if rows is None or not any(part.identity.id in edits for part in rows.parts):
        return record
    parts = [_with_edits(it, edits.get(it.identity.id, ()), rows.types) for it in rows.parts]
    return Record(record.definition, rows.with_parts(parts))


def _with_edits(part: Part, given: Sequence[_Edit], types: Sequence[Type]) -> Part:
    """Rows keep their numbers and a deletion is final, so each kind can be applied in one go."""
    if not given:
        return part
    base, size, edits = part.base, part.size, part.edits
    if appended := b"".join(it.data for it in given if not it.rows):
        assert isinstance(base, RowBuffer)
        base, size = base.extended_by_encoded(size, appended)
    if replacements := [it for it in given if it.rows and it.data]:
        buffer = RowBuffer.empty(types) if edits.buffer is None else edits.buffer
        data = b"".join(it.data for it in replacements)
        buffer, _ = buffer.extended_by_encoded(edits.buffered, data)
        edits = edits.replacing(_rows_of(replacements), buffer)
    if deletions := [it for it in given if not it.data]:
        edits = edits.deleting(np.sort(_rows_of(deletions)))
    return Part(base, size, edits, part.identity)


def _rows_of(edits: Sequence[_Edit]) -> Positions:
    return np.frombuffer(b"".join(it.rows for it in edits), "<u4").astype(np.int64)
