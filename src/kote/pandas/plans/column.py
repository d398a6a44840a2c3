"""A value for each row, with its pandas dtype."""

from collections.abc import Callable, Sequence

import numpy as np

from kote import _engine, capacity
from kote._engine import Expr, Reservation, Result
from kote.pandas import internals
from kote.pandas.internals import Values
from kote.pandas.plans.dtypes import FLOAT64, INT64, STRING, Dtype, Storage, storage_of, take_result
from kote.pandas.plans.rows import ADVICE, Rows, computing, run_for_array
from kote.pandas.plans.stored import Slot, Stored
from kote.pandas.plans.unread import Unread

_COMPARISONS_OF_A_LOOP = 3
# Room for a copy of text that turns out not to repeat, in multiples of its size.
_TEXT_COPIES = 8
_FEW_OBJECTS = 64
_PLAIN_OBJECTS = {bool, int, float, str, type(None)}


class Column:
    """An expression and a dtype. It holds on its own rows and on any that are taken from them.

    The expression's type is `engine_type(dtype)`, except that a zone may be spelt differently,
    and that some objects and periods are held as plain values.
    """

    __slots__ = (
        "__weakref__",
        "_carried",
        "_comparisons",
        "_dtype",
        "_expr",
        "_home",
        "_resolve",
        "_slot",
        "block_key",
    )

    def __init__(
        self, expr: Expr | None, dtype: Dtype, carried: tuple[Stored | Unread, int] | None = None
    ) -> None:
        self._expr = expr
        self._dtype = dtype
        self._carried = carried
        self._comparisons = 0
        self._resolve: Callable[[], Column] | None = None
        self._home: Rows | None = None
        self._slot: Slot | None = None
        self.block_key: object = None
        """Shared with the columns that pandas would keep with this one: see `block_keys`."""

    @staticmethod
    def deferred(resolve: Callable[[], "Column"], dtype: Dtype = None) -> "Column":
        """A column that `resolve` makes on first use. Without `dtype`, asking for that is a use.

        If `resolve` will need `rows.position`, read that before deferring.
        """
        column = Column(None, dtype)
        column._resolve = resolve
        return column

    @staticmethod
    def float_if_missing(value: Expr, dtype: Dtype, rows: Rows, is_missing: Expr) -> "Column":
        """Integers of a NumPy `dtype`, or float64 if `value` is masked in any of `rows`.

        `is_missing` says the same in a form that statistics may rule out. Otherwise computing
        the column on `rows` settles its dtype, and any earlier use runs a probe.
        """
        if _engine.is_ruled_out(rows.plan, is_missing):
            return Column(value, dtype)
        return Column.deferred(_FloatIfMissing(value, dtype, rows, is_missing))

    @staticmethod
    def in_memory(stored: Stored, slot: int, rows: Rows, name: object = "") -> "Column":
        """Stored values, one for each of `rows`. The engine sees them only once they are used."""
        position = rows.position
        dtype = stored.block.dtype
        if storage_of(dtype) is Storage.CARRIED:
            column = Column(position, dtype, (stored, slot))
        else:
            column = Column.deferred(
                lambda: Column(_engine.lookup(stored.array(slot, str(name)), position), dtype),
                dtype,
            )
        column._home, column._slot = rows, (stored, slot)
        return column

    @staticmethod
    def from_values(values: Values, rows: Rows, name: object = "") -> "Column":
        """Take over an array that has a value for each of `rows` and that nobody will write to."""
        return Column.in_memory(Stored.own(values), 0, rows, name)

    @staticmethod
    def looked_up(values: Values, places: Expr, name: str = "") -> "Column":
        """`values[places]`, of an array that nobody will write to."""
        stored = Stored.own(values)
        if storage_of(values.dtype) is Storage.CARRIED:
            return Column(places, values.dtype, (stored, 0))
        return Column(_engine.lookup(stored.array(0, name), places), values.dtype)

    @property
    def expr(self) -> Expr:
        if self._expr is None:
            self._settle()
        assert self._expr is not None
        return self._expr

    @property
    def dtype(self) -> Dtype:
        if self._dtype is None:
            self._settle()
        return self._dtype

    @property
    def has_open_dtype(self) -> bool:
        return self._dtype is None

    @property
    def storage(self) -> Storage:
        return storage_of(self.dtype)

    def is_numpy(self, kinds: str) -> bool:
        """Whether the storage is NumPy's, and the dtype is of one of these kinds."""
        return self.storage is Storage.NUMPY and self.dtype.kind in kinds

    @property
    def depth(self) -> int:
        return 0 if self._expr is None else self._expr.depth

    @property
    def few_objects(self) -> Values | None:
        """The short table of objects that the rows pick from, as booleans with gaps do."""
        if self.dtype != np.dtype(object) or self.expr.type != INT64 or self._carried is None:
            return None
        if self.unread:
            return None
        table = self.carried_values()
        is_table = self._home is None and 0 < len(table) <= _FEW_OBJECTS
        return table if is_table and set(map(type, table)) <= _PLAIN_OBJECTS else None

    def with_expr(self, expr: Expr) -> "Column":
        """Other values of the same dtype: for a carried column, other positions."""
        self._settle()
        return Column(expr, self._dtype, self._carried)

    def copy(self) -> "Column":
        """The same values, in memory of their own once they are computed."""
        resolve = self._resolve
        if resolve is None:
            return Column(self._expr, self._dtype, self._carried)
        if not isinstance(resolve, _CopyOf):
            resolve = _CopyOf(self)
        return Column.deferred(resolve, self._dtype)

    def unbox(self) -> None:
        """Hold the values of objects from now on, and not their positions, if the engine can.

        Expressions that were taken before stay right: a result's type tells which it holds.
        """
        if self.dtype != np.dtype(object) or self.expr.type != INT64 or self._carried is None:
            return
        stored, slot = self._carried
        if (array := stored.unboxed(slot)) is not None:
            values = _engine.lookup(array, self.expr)
            # Positions that have been through a join may have gaps, which are NaN and not NaT.
            if values.type == STRING or self._home is not None:
                self._expr = values

    def note_comparison(self) -> None:
        """Text in memory that a loop keeps comparing moves to a dictionary, if it repeats."""
        self._comparisons += 1
        rows = self._home
        if self._comparisons != _COMPARISONS_OF_A_LOOP or rows is None or not rows.is_memory:
            return
        if self._slot is not None and self.storage is Storage.STRING:
            size = internals.size_in_bytes(self._slot[0].values(self._slot[1]))
            if Reservation.try_take(_TEXT_COPIES * size) is not None:
                self._expr = _engine.lookup(run_for_array(rows.plan, self.expr), rows.position)

    def carried_values(self) -> Values:
        """The array that a carried column's positions are in."""
        return None if self._carried is None else self._carried[0].values(self._carried[1])

    @property
    def unread(self) -> Unread | None:
        """The file that a carried column's positions are in, if its values are still there."""
        source = self._carried and self._carried[0]
        return source if isinstance(source, Unread) else None

    def take(self, result: Result, column: int) -> Values:
        """Its values, from a run of its expression."""
        if unread := self.unread:
            return unread.take(*result.take_numpy(column))
        return take_result(result, column, self.dtype, self.carried_values())

    def settled(self) -> "Column":
        """This column, no longer deferred."""
        self._settle()
        return self

    def _settle(self) -> None:
        resolve = self._resolve
        if resolve is not None:
            column = resolve()
            column._settle()
            if self._home is None:
                self._slot, self._home = column._slot, column._home
            self._carried, self._dtype, self._expr = column._carried, column._dtype, column._expr
            self._resolve = None

    def _open_on(self, rows: Rows) -> "_FloatIfMissing | None":
        resolve = self._resolve
        return resolve if type(resolve) is _FloatIfMissing and resolve.rows is rows else None

    @property
    def home(self) -> tuple[Stored, int, Rows] | None:
        """The block and slot that the values are looked up in, and the rows that those are of."""
        return None if self._slot is None or self._home is None else (*self._slot, self._home)

    def at_hand(self, rows: Rows) -> Slot | None:
        """Where the values on `rows` are, if they need no computing."""
        if self._home is None and self._open_on(rows) is None:
            self._settle()
        if self._home is rows:
            return self._slot
        if rows.remembered is not None and (entry := rows.remembered.get(self)) is not None:
            slot: Slot = entry[0]
            return slot
        return None


class _CopyOf:
    """Shared by copies of copies, so that resolving one does not recurse through them all."""

    def __init__(self, original: Column) -> None:
        self.original = original

    def __call__(self) -> Column:
        return self.original.with_expr(self.original.expr)


class _FloatIfMissing:
    def __init__(self, value: Expr, dtype: Dtype, rows: Rows, is_missing: Expr) -> None:
        self.value, self.dtype, self.rows, self.is_missing = value, dtype, rows, is_missing
        self.lacks_any: bool | None = None

    def __call__(self) -> Column:
        if self.lacks_any is None:
            self.lacks_any = self.rows.any(self.is_missing)
        if self.lacks_any:
            return Column(_engine.cast(self.value, FLOAT64), np.dtype(np.float64))
        return Column(self.value, self.dtype)

    def take(self, result: Result, column: int) -> Values:
        data, mask = result.take_numpy(column)
        self.lacks_any = mask is not None
        return data if mask is None else np.where(mask, np.float64("nan"), data)


def compute(rows: Rows, columns: Sequence[Column]) -> list[Values]:
    """The columns' values, from one run. The arrays are the caller's own."""
    pairs = [(column, column._open_on(rows)) for column in columns]
    with computing:
        values = [column.expr if open_ is None else open_.value for column, open_ in pairs]
        require_room_to_compute(rows, columns, 0, ADVICE)
        result = rows.run(values)
        return [(open_ or column).take(result, n) for n, (column, open_) in enumerate(pairs)]


def require_room_to_compute(
    rows: Rows, columns: Sequence[Column], extra_bytes: int, advice: str
) -> None:
    """Raise `MemoryError` unless those that are not in memory fit, with `extra_bytes` a row.

    Only extra bytes are worth counting the rows for. The engine sees to the columns by itself.
    """
    length = rows.guess_length() if extra_bytes else rows.known_length or 0
    if length * len(columns) < capacity.FEW_VALUES:
        return
    missing = [column for column in dict.fromkeys(columns) if column.at_hand(rows) is None]
    values = [(open_.value if (open_ := c._open_on(rows)) else c.expr) for c in missing]
    row_bytes = extra_bytes + sum(capacity.width_of(value.type) for value in values)
    if length * row_bytes > _engine.memory_available():
        capacity.require_room(rows.length() * row_bytes, advice, rows.length())
