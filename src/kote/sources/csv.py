"""CSV text for the engine's parser, and its columns as expressions."""

import codecs
import os
import time
from collections.abc import Sequence
from typing import IO

from kote import _engine, profiling
from kote._engine import CsvDialect, CsvRequest, Expr, ParsedCsv, Plan, Type
from kote.settings import engine_settings, options
from kote.sources.expansion import CountedStream
from kote.sources.snapshot import Snapshot
from kote.sources.spool import unnamed_file

_COPY_SIZE = 1 << 20

MOST_KEPT_BYTES = 4_000_000_000
"""More text is parsed by each query, whatever the budget: holding it would crowd out all else."""


class CsvText:
    """UTF-8 that the engine can read at any offset. `start` is after any byte order mark."""

    def __init__(self, name: str, file: _engine.File, snapshot: Snapshot | None = None) -> None:
        self.name, self.file = name, file
        self._snapshot = snapshot
        has_mark = file.read(0, min(len(codecs.BOM_UTF8), file.size)) == codecs.BOM_UTF8
        self.start = len(codecs.BOM_UTF8) if has_mark else 0

    @staticmethod
    def of_file(path: str) -> "CsvText":
        snapshot = Snapshot(path, is_protected=False)
        return CsvText(path, snapshot.file, snapshot)

    @staticmethod
    def of_stream(name: str, stream: IO[bytes] | IO[str] | CountedStream) -> "CsvText":
        """The rest of a stream of text or UTF-8, in a temporary file so that it takes no memory."""
        descriptor = unnamed_file(options.temp_directory)
        with open(os.dup(descriptor.fileno()), "wb") as copy:
            unbroken = 0
            while piece := stream.read(_COPY_SIZE):
                text = piece.encode() if isinstance(piece, str) else piece
                unbroken = 0 if b"\n" in text or b"\r" in text else unbroken + len(text)
                if unbroken > _engine.MAX_CSV_RECORD_BYTES:
                    raise _engine.CsvSizeError(f"{name}: a record is over 256 MiB long")
                copy.write(text)
                _engine.check_stop()
        return CsvText(name, _engine.File(name, descriptor))

    def spare_descriptor(self) -> None:
        """For a reader of many files, which may not hold them all open."""
        if self._snapshot is not None:
            self._snapshot.protect()
        else:
            self.file.move_to_memory()

    def parse(
        self,
        dialect: CsvDialect,
        span: range,
        width: int,
        requests: Sequence[CsvRequest],
        size_of_all: int = 0,
    ) -> ParsedCsv:
        """Parse the records that lie in `span`. Raises `CsvError`.

        `size_of_all` is that of all the files that are read with this one.
        """
        start = time.perf_counter()
        may_keep = max(len(span), size_of_all) <= min(MOST_KEPT_BYTES, options.memory_limit)
        parsed = _engine.parse_csv(
            self.file,
            dialect,
            span.start,
            span.stop,
            width,
            requests,
            engine_settings(),
            may_keep=may_keep,
        )
        profiling.record_plan(time.perf_counter() - start, parsed.bytes_read)
        return parsed

    def stream(self, parsed: ParsedCsv, columns: Sequence[tuple[str, Type]]) -> Plan:
        """A scan that parses the text as it is now, each time that it runs."""
        if self._snapshot is not None:
            self._snapshot.protect()
        return Plan.scan(parsed.table(columns, owner=self._snapshot))


def look_up_columns(
    parsed: ParsedCsv, columns: Sequence[tuple[str, Type]], position: Expr
) -> list[Expr]:
    """The columns of a file that is not streamed. Each is freed when nothing refers to it.

    One that no reading fits is all missing.
    """
    return [
        _engine.literal(None, type_)
        if parsed.column(index).reading is None
        else _engine.lookup(parsed.array(index, type_, name), position)
        for index, (name, type_) in enumerate(columns)
    ]
