"""Running a plan a piece at a time."""

import contextlib
from collections.abc import Iterator, Sequence

from kote import profiling
from kote._engine import Expr, Plan, Result, Stream
from kote.settings import engine_settings, options

_MAX_PIECE_BYTES = 256 << 20
_MEMORY_SHARE = 8
_MIN_PIECE_ROWS = 1024
# A value is held twice on its way out: as the engine has it, and as Arrow does.
_FIXED_BYTES = 16
_TEXT_BYTES = 48


@contextlib.contextmanager
def streamed(plan: Plan, values: Sequence[Expr]) -> Iterator[Stream]:
    """A stream that is closed, and counted in any profile, when the block ends."""
    stream = Stream(plan, values, engine_settings())
    try:
        yield stream
    finally:
        stream.close()
        profiling.record_plan(stream.seconds, stream.bytes_read)


def pieces(
    plan: Plan,
    values: Sequence[Expr],
    rows: int,
    sort_by: Sequence[int] = (),
    codes_text: bool = False,
    *,
    is_exact: bool = False,
) -> Iterator[Result]:
    """The results of `Stream.next`. Nothing runs until the first is asked for.

    Unless `rows` `is_exact`, pieces of long text have fewer.
    """
    with streamed(plan, values) as stream:

        def next_piece() -> Result | None:
            count = rows if is_exact else stream.modest_count(rows)
            return stream.next(count, sort_by=sort_by, codes_text=codes_text)

        yield from iter(next_piece, None)


def most_rows_in_piece(values: Sequence[Expr], extra_bytes: int = 0) -> int:
    """How many rows of these values, each with so much more, take a modest share of the budget."""
    width = sum(_TEXT_BYTES if value.type.kind == "string" else _FIXED_BYTES for value in values)
    room = min(_MAX_PIECE_BYTES, options.memory_limit // _MEMORY_SHARE)
    return max(room // max(width + extra_bytes, 1), _MIN_PIECE_ROWS)
