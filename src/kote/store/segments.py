"""Segments: Arrow files of one record batch, which are written once and scanned in place."""

import contextlib
import os
import re
import secrets
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import pyarrow as pa

from kote import _engine
from kote._engine import Expr, Plan, SegmentFile, SegmentRows, Table, Type
from kote.settings import engine_settings
from kote.sinks.streaming import streamed
from kote.store.folder import sync
from kote.store.limits import limits, segment_bytes
from kote.store.parts import Block, Part
from kote.store.type_names import arrow_type_of, name_of, type_named

_NAME = re.compile(r"[0-9a-f]{32}\.arrow")
_PLACES = ("validity", "offsets", "values", "codes")


class Segment:
    """Mapped from the start, so that it can still be read once a writer has removed it."""

    def __init__(self, folder: str, name: str, layout: dict[str, Any], checksums: bytes) -> None:
        self.name, self.layout, self.checksums = name, layout, checksums
        self.rows: int = layout["rows"]
        self.nbytes: int = layout["plain_size"]
        self.width = len(layout["columns"])
        self._path = os.fsencode(os.path.join(folder, os.path.basename(name)))
        self._file: SegmentFile | None = None
        # The error waits for a query of this table. Other tables can be read, and this one dropped.
        with contextlib.suppress(_engine.SourceError):
            self._mapped()

    @property
    def is_mapped(self) -> bool:
        return self._file is not None

    def _mapped(self) -> SegmentFile:
        if self._file is None:
            self._file = SegmentFile.map(self._path, self.layout["size"], self.checksums)
        return self._file

    @cached_property
    def table(self) -> Table:
        columns = [
            (type_named(it["type"]), *map(it.get, _PLACES), it.get("entries", 0), it["zones"])
            for it in self.layout["columns"]
        ]
        return self._mapped().table(self.rows, self.layout["zone_rows"], columns)


class SegmentFolder:
    """The home of stored tables. Only the writer whose turn it is may change it."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.may_hold_strays = True
        """Whether it is worth a sweep: at first, for what a killed writer left."""

    def keep(self, plan: Plan, values: Sequence[Expr], may_buffer: bool) -> list[Part]:
        types = [value.type for value in values]
        parts: list[Part] = []
        most = limits.segment_rows, segment_bytes()
        with streamed(plan, values) as stream:
            while rows := SegmentRows.take(stream, *most):
                is_last = len(rows) < most[0] and rows.nbytes < most[1]
                is_few = len(rows) < limits.fresh_rows and rows.nbytes < limits.fresh_bytes
                if may_buffer and is_last and is_few and not parts:
                    return [Part.buffering(types, rows.table())]
                parts.append(Part(Block(self._write(rows, types)), len(rows)))
                del rows
        return parts

    def is_light(self, part: Part) -> bool:
        return part.is_buffer

    def make_durable(self, segments: Iterable[Segment]) -> None:
        """Not done as they are written, since many are only steps of a statement."""
        paths = [os.path.join(self.path, segment.name) for segment in segments]
        for path in [*paths, self.path] if paths else ():
            sync(path)

    def names(self) -> set[str]:
        return set(filter(_NAME.fullmatch, os.listdir(self.path)))

    def sweep(self, strays: Iterable[str]) -> None:
        for name in strays:
            os.unlink(os.path.join(self.path, name))
        self.may_hold_strays = False

    def _write(self, rows: SegmentRows, types: Sequence[Type]) -> Segment:
        count, name = len(rows), f"{secrets.token_hex(16)}.arrow"
        zone_rows = max(min(limits.zone_rows, count * limits.zone_bytes // rows.nbytes), 1)
        laid_out = rows.laid_out(zone_rows, engine_settings())
        batch = pa.RecordBatch.from_arrays(
            [_array(type, count, *it[:-1]) for type, it in zip(types, laid_out, strict=True)],
            names=list(map(str, range(len(types)))),
        )
        whole = _as_file(batch)
        written = pa.ipc.open_file(whole).get_batch(0)
        columns = [
            {"type": name_of(type), **_places_in(whole, array), "zones": it[-1]}
            for type, array, it in zip(types, written.columns, laid_out, strict=True)
        ]
        sizes = {"size": whole.size, "plain_size": rows.nbytes, "rows": count}
        layout = {**sizes, "zone_rows": zone_rows, "columns": columns}
        self.may_hold_strays = True
        path = os.path.join(self.path, name)
        try:
            with open(path, "xb") as file:
                file.write(whole)
        except OSError as error:
            with contextlib.suppress(OSError):
                os.unlink(path)
            raise OSError(error.errno, f"cannot write a segment: {error.strerror}", path) from None
        return Segment(
            self.path, name, layout, SegmentFile.checksums_of(memoryview(whole).cast("B"))
        )


def _array(type: Type, count: int, *laid_out: Any) -> pa.Array:
    *held, entries = laid_out
    validity, offsets, values, codes = (None if it is None else pa.py_buffer(it) for it in held)
    values = pa.py_buffer(b"") if values is None else values
    buffers = [validity, values] if offsets is None else [validity, offsets, values]
    plain = pa.Array.from_buffers(arrow_type_of(type), entries or count, buffers)
    if codes is None:
        return plain
    coded = pa.dictionary(pa.int32(), plain.type)
    return pa.DictionaryArray.from_buffers(coded, count, [None, codes], plain)


def _as_file(batch: pa.RecordBatch) -> pa.Buffer:
    """In memory, so that the checksums are of what was meant to be written."""

    def write(sink: pa.NativeFile) -> None:
        options = pa.ipc.IpcWriteOptions(metadata_version=pa.ipc.MetadataVersion.V5)
        with pa.ipc.new_file(sink, batch.schema, options=options) as writer:
            writer.write_batch(batch)

    write(counter := pa.MockOutputStream())
    whole = pa.allocate_buffer(counter.size())
    write(pa.FixedSizeBufferWriter(whole))
    return whole


def _places_in(whole: pa.Buffer, array: pa.Array) -> dict[str, int]:
    def place(buffer: pa.Buffer) -> int:
        return int(buffer.address - whole.address) if buffer.size else 0

    if isinstance(array, pa.DictionaryArray):
        codes = {"codes": place(array.buffers()[1]), "entries": len(array.dictionary)}
        return _places_in(whole, array.dictionary) | codes
    validity, *offsets, values = array.buffers()
    places = {"validity": place(validity)} if array.null_count else {}
    if offsets:
        places["offsets"] = place(offsets[0])
    return places | {"values": place(values)}
