"""The C++ engine: build an immutable plan, then run it.

Nothing here converts types on its own. A face casts operands to one type, and picks the
functions that mean what its language means. A badly typed expression raises `PlanError`.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, Protocol, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

Kind: TypeAlias = Literal[
    "bool",
    "int8",
    "int16",
    "int32",
    "int64",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "float16",
    "float32",
    "float64",
    "string",
    "date",
    "timestamp",
    "duration",
]
Unit: TypeAlias = Literal["s", "ms", "us", "ns"]

MAX_DEPTH: int
"""Building an expression or a plan deeper than this raises `PlanError`."""

class PlanError(RuntimeError):
    """A plan that no face should have built: a bug in kote."""

class LimitError(PlanError):
    """A plan or an expression is too deep or too large."""

class SourceError(OSError):
    """A file is damaged, unreadable or was rewritten. The message names it."""

class SizeError(SourceError):
    """A file claims more than it holds, or is beyond a limit. No other reader should be tried."""

class DataError(ValueError):
    """A function that `can_fail` has no result for a row. Only SQL uses such functions."""

class ConversionError(DataError): ...
class RangeError(DataError): ...

# Types, expressions and plans: bindings/plans

@final
class Type:
    """A kind of value, and its rule for missing ones.

    With `sentinel` (floats, timestamps and durations only) NaN or NaT is the missing value, as
    in NumPy. Otherwise a vector may carry a mask, and NaN is a value like any other. A date is
    int32 days; timestamps and durations are int64 ticks of `unit`. float16 can be moved, cast
    and tested for missing; compute on it as float32.
    """

    def __init__(
        self, kind: Kind, *, sentinel: bool = False, unit: Unit | None = None, zone: str = ""
    ) -> None: ...
    @property
    def kind(self) -> Kind: ...
    @property
    def sentinel(self) -> bool: ...
    @property
    def unit(self) -> Unit | None: ...
    @property
    def zone(self) -> str: ...
    def __eq__(self, other: object) -> bool: ...
    def __hash__(self) -> int: ...

@final
class Expr:
    """A value for each row. It can be used on any plan that has the columns it refers to."""

    @property
    def type(self) -> Type: ...
    @property
    def depth(self) -> int: ...
    @property
    def is_literal(self) -> bool:
        """True too of a call or a cast of literals, which is worked out at once unless it fails."""

    @property
    def value(self) -> bool | int | float | bytes | None:
        """Of a literal. A string is given as its bytes."""

    @property
    def can_fail(self) -> bool:
        """Whether a row that no earlier filter rejects may raise `DataError`."""

def guarded(value: Expr, condition: Expr) -> Expr:
    """`value` where `condition` is true. Elsewhere it is arbitrary, but does not fail."""

def literal(value: bool | int | float | str | bytes | None, type: Type) -> Expr:
    """`None` is the type's missing value. An int must fit the type; times are ticks."""

def call(function: str, *arguments: Expr) -> Expr:
    """Apply a function. Operands have one type; a masked operand masks the result.

    eq ne lt le gt ge     Any type. A sentinel compares as NaN does: only `ne` is true.
    total_eq is_same      `eq` under the mask rule, but NaN equals NaN. For `is_same`, so do two
                          missing values, and it is never missing itself.
    and or not xor        Booleans, in three-valued logic.
    bit_and bit_or bit_xor bit_not      Integers.
    add sub mul neg abs   Numbers. Integers wrap.
    div sqrt              Floats.
    floordiv mod          Numbers, with NumPy's signs and results. An integer by zero gives 0.
    pow                   Numbers. Integers wrap, and a negative integer exponent gives 0.
    is_missing(x)         Masked or sentinel. Never missing itself.
    coalesce(x, y)        `y` where `x` is missing.
    if_else(c, x, y)      `x` where `c` is true; `y` where it is false or missing.
    only_if(x, c)         `x` where `c` is true, and missing elsewhere.
    fingerprint(x)        An int64 that is equal for values that `aggregate` takes for one key, and
                          seldom for others. Never missing.
    format_integer(x)     An int64 as decimal text.
    format_float(x)       A float64 as Python's `repr` writes it.
    make_date(y, m, d)    A date from three int64; masked if there is no such day.
    parse_integer(x) parse_float(x)     int64 or float64, masked unless all the text is a finite
                          number in ASCII, with no spaces and no leading plus.

    Fields of times take the ticks as they are, whatever the zone, and are masked for NaT:

    year quarter month day day_of_week day_of_year days_in_month days_in_year iso_year iso_week
                          int32, of timestamps and dates. Monday is 0.
    month_number          The same in int64: months since January 1970.
    hour minute second second_of_day microsecond nanosecond     int32, of timestamps and durations.
    whole_days            The same in int64, rounded down.
    time_add time_sub     A time and a duration of one unit, both with sentinels; `time_sub` also
                          takes two timestamps. NaT on overflow.
    """

def cast(value: Expr, type: Type) -> Expr:
    """Convert among booleans, numbers and times as C does; it never fails.

    Missing stays missing under the new type's rule. Integers wrap; a float that does not fit an
    integer gives 0. Times convert as their ticks: a change of unit or zone does not rescale.
    """

def is_in(value: Expr, candidates: Array) -> Expr:
    """Whether `value` equals one of `candidates` (copied now). False where it is missing."""

def owning(column: Expr, owner: object) -> Expr:
    """The same column. `owner` lives as long as it does, or any expression or plan built on it."""

def lookup(values: Array, positions: Expr) -> Expr:
    """`values[positions]`, for int64 positions; missing where the position is missing or outside.

    With the row number of a scan as `positions`, this reads `values` in place.
    """

def round_time(value: Expr, step: int, rounding: Literal["floor", "ceil", "round"]) -> Expr:
    """To a multiple of `step` ticks, halves to an even one. Needs a sentinel: NaT on overflow."""

def rescale_time(value: Expr, unit: Unit) -> Expr:
    """The same times in another unit, rounded down. Needs a sentinel: NaT on overflow."""

def parse_time(
    text: Expr,
    format: str | None,
    type: Type,
    *,
    offsets: Literal["refuse", "apply", "ignore"] | int = "refuse",
    lenient: bool = False,
) -> Expr:
    """A timestamp or date of `type`; missing unless all the text is such a time, in its range.

    With no `format` that is ISO 8601: `Y-M-D`, then perhaps a space or `T` and `H:M[:S[.f]]`, then
    perhaps `Z`, `+HH`, `+HHMM` or `+HH:MM`. A format may have %Y (four digits) %y %m %b %B %d %e %j
    %a %A %H %I %p %M %S %f %z %F %T %R %D, and %g and %n for %f. Any other raises `ValueError`.

    `offsets` says what an offset from UTC does. "apply" gives UTC, and takes text without one to
    be in UTC. An int does the same, but only for text with an offset of just so many seconds.
    `lenient` allows white space at the ends, the year 0, and digits finer than the unit.
    """

def format_time(time: Expr, format: str) -> Expr:
    """A date, or a timestamp's ticks as they are, as text. Names are English.

    The format may have %Y %y %G %m %b %B %d %e %j %a %A %u %w %U %W %V %H %I %p %M %S %F %T %R %D,
    and %g, %f and %n for 3, 6 and 9 digits of a second. `%-d` drops the padding, which for a year
    is to four digits. Any other directive raises `ValueError`.
    """

def count_edges(value: Expr, edges: Array, or_equal: bool) -> Expr:
    """How many of the ascending `edges` (copied now) are below `value`; masked where it is missing.

    Both have one type: int64, float64 or a time. The result is int64.
    """

def kept(value: Expr, *, expected_rows: int = 0, if_all_needed: bool = False) -> Expr:
    """The same values, which must never fail. Costly ones are in time computed for all the rows of
    their scan, and kept within the budget for as long as the result lives.

    That time comes once runs have computed them for half as many rows, in a run that does more
    than return them. On a scan of memory, `expected_rows` count as computed; and with
    `if_all_needed` it also comes if no limit or other filter could spare a row.
    """

@final
class Function:
    """A function that is made from parameters, once for any number of expressions."""

    @staticmethod
    def shifting_time(changes: Sequence[int], shifts: Sequence[int | None]) -> Function:
        """Adds `shifts[n]` ticks to a time that has reached `n` of the ascending `changes`.

        The time needs a sentinel: the result is NaT for a shift of `None`, and on overflow.
        """

    @staticmethod
    def numpy_loop(
        name: str, call_info: object, type: Type, strides: Sequence[int]
    ) -> Function | None:
        """A ufunc's inner loop over operands and a result of `type`, if it needs no Python.

        `call_info` is NumPy's capsule for these `strides`. An operand of stride 0 is a literal.
        """

    @staticmethod
    def position_among(candidates: Array) -> Function:
        """A value's int64 position among distinct `candidates` (copied now), or else -1."""

    def apply(self, arguments: Sequence[Expr]) -> Expr: ...

@final
class Splitting:
    """How to cut text into pieces, as `str.split` and `str.rsplit` do.

    With `by_runs`, any run of the separator's characters separates, and no piece is empty.
    """

    def __init__(
        self, separator: str, *, by_runs: bool, max_splits: int | None, from_right: bool
    ) -> None: ...

ArrowKernel: TypeAlias = tuple[str, str, bytes]
"""A kernel's name, the class name of its options or else "", and their `serialize()`."""

@final
class TextFunction:
    """A function of text, prepared from constants. Missing text gives a missing result.

    Positions and lengths count code points, and a negative position counts from the end.
    """

    def __call__(self, *arguments: Expr) -> Expr: ...
    def on_characters(self, replacement: str, by_runs: bool) -> TextFunction:
        """The same but faster, if this replaces each character of a set, or each run of them."""

    @staticmethod
    def length() -> TextFunction: ...
    @staticmethod
    def contains(needle: str, /) -> TextFunction: ...
    @staticmethod
    def starts_with(prefix: str, /) -> TextFunction: ...
    @staticmethod
    def ends_with(suffix: str, /) -> TextFunction: ...
    @staticmethod
    def find(needle: str, /) -> TextFunction:
        """The position of the first match, or -1."""

    @staticmethod
    def slice(start: int, stop: int | None) -> TextFunction: ...
    @staticmethod
    def trim(characters: str, left: bool, right: bool) -> TextFunction: ...
    @staticmethod
    def replace(needle: str, replacement: str, limit: int | None) -> TextFunction:
        """`needle` must not be empty."""

    @staticmethod
    def concatenate() -> TextFunction:
        """Takes any number of arguments."""

    @staticmethod
    def count_pieces(splitting: Splitting, /) -> TextFunction: ...
    @staticmethod
    def piece(splitting: Splitting, index: int, /) -> TextFunction:
        """Missing where there is no such piece."""

    @staticmethod
    def from_arrow(name: str, kernel: ArrowKernel, on_ascii: ArrowKernel | None) -> TextFunction:
        """One of Arrow's kernels from a string to a boolean, an int64 or a string.

        `extract_regex_span` gives the text of its first group, missing where that has no match.
        `on_ascii` runs instead on batches that are all ASCII, and must give the same answers.
        Options that Arrow rejects, such as a bad pattern, raise `ValueError` here. Text that is
        not UTF-8 may raise `SourceError` in a run. `name` serves only `explain`.
        """

@final
class NativeType:
    """A SQL type as C++ sees it. `kote.sql_types.native_type` makes these."""

    def __init__(
        self,
        family: str,
        engine: Type,
        width: int,
        scale: int,
        children: Sequence[NativeType],
        names: Sequence[str],
        name: str,
        /,
    ) -> None: ...

@final
class SqlFunction:
    """One of the kernels in engine/expr/sql, prepared for these types and constant options.

    A bad option raises `ValueError`.
    """

    def __init__(
        self,
        name: str,
        arguments: Sequence[NativeType],
        result: NativeType,
        options: Sequence[str],
        /,
    ) -> None: ...
    def __call__(self, *arguments: Expr) -> Expr: ...

def transform_list(
    list: Expr, type: NativeType, element: Expr, position: Expr, body: Expr, /
) -> Expr:
    """`body` for each element. In it, two columns of no plan stand for that and its position."""

def pack_literals(members: Sequence[Expr]) -> Expr:
    """The literal LIST or STRUCT of these."""

def unpack_literal(packed: Expr, type: NativeType) -> list[Expr]: ...

@final
class Plan:
    """Rows in a defined order.

    `filter`, `sort`, `limit`, `tail`, `number_rows` and `cache` pass their input's columns on, so
    an expression over the input holds over the result. `project` and `aggregate` make new ones.
    """

    @staticmethod
    def scan(table: Table) -> Plan:
        """The table's columns, then the int64 row number."""

    @staticmethod
    def concat(parts: Sequence[tuple[Plan, Sequence[Expr]]]) -> Plan:
        """The rows of each plan in turn, with a new column for each position in their values."""

    @property
    def columns(self) -> list[Expr]: ...
    @property
    def size(self) -> int:
        """How many nodes a run must optimise. A plan that is used twice counts twice."""
    @property
    def row_count(self) -> int | None:
        """The number of rows, if it is known without running anything."""

    @property
    def depth(self) -> int: ...
    def filter(self, predicate: Expr) -> Plan:
        """Keep the rows where `predicate` is true, and not missing."""

    def project(self, values: Sequence[Expr], names: Sequence[str]) -> Plan:
        """Names, here and elsewhere, serve only `explain`."""

    def sort(self, keys: Sequence[tuple[Expr, bool, bool]]) -> Plan:
        """A stable sort. A key is (value, descending, missing first). -0.0 ties with 0.0."""

    def limit(self, count: int | None, offset: int = 0) -> Plan: ...
    def tail(self, count: int) -> Plan: ...
    def number_rows(self) -> tuple[Plan, Expr]:
        """Add each row's position, from 0. It costs nothing in a run that does not use it."""

    def join(
        self,
        right: Plan,
        kind: Literal["inner", "left", "full", "first", "semi", "anti"],
        left_keys: Sequence[Expr],
        right_keys: Sequence[Expr],
        right_values: Sequence[Expr],
        *,
        residual: Expr | None = None,
        matches_missing: bool = True,
        as_of: tuple[Literal["backward", "forward", "nearest"], bool] | None = None,
        any_order: bool = False,
    ) -> tuple[Plan, list[Expr]]:
        """The joined plan, which passes this plan's columns on, and a column for each right value.

        Rows come in left order, a row's matches in right order, and for "full" the unmatched right
        rows last. Keys have equal types; with none, all rows match. Where a side has no row its
        columns are missing, though expressions over left columns are still computed from them.

        "first" keeps every left row once, with its first match if it has any. It costs nothing in a
        run that uses none of its columns. "semi" and "anti" only filter, and give no columns.

        A pair matches only if `residual` is true: an expression over this plan and over the very
        objects in `right_values`. `as_of`, for "first", is a direction and whether equal values
        match: the last key is then the nearest one, and the right rows must be sorted by it.

        With `any_order` rows come in no defined order, which may differ from run to run, and the
        optimizer may swap sides and reorder joins. Keys are found in residuals and filters anyway.
        """

    def aggregate(
        self,
        keys: Sequence[Expr],
        aggregates: Sequence[tuple[str, Sequence[Expr], float]],
        *,
        keep_order: bool = False,
    ) -> Plan:
        """One row a group (with no keys, exactly one row): the keys, then the aggregates.

        Missing keys form a group. Groups come in order of first appearance with `keep_order`,
        and otherwise in no defined order, so sort them. An aggregate is (function, arguments,
        parameter), and skips missing values:

        count_rows()  count(x)    int64.
        sum(x)        0 over no values. Booleans and signed integers give int64 and unsigned ones
                      uint64, both wrapping; floats give a compensated float64 with a sentinel.
        mean(x)       Booleans and numbers: float64 with a sentinel.
        var(x)        The same; the parameter is ddof. NaN unless there are more values than that.
        min(x) max(x) Any type, and of that type. Missing over no values.
        prod(x)       As sum, but 1 over no values.
        cov(x, y) corr(x, y)          As var, over the rows that have both.
        count_distinct(x)             int64.
        quantile_low(x) quantile_high(x)      The sorted values at the floor and the ceiling of
                      parameter * (count - 1), in the type that sum gives. Missing over no values.
        first(x) last(x)              Any type. Missing over no values.
        first_row(x) last_row(x)      The same without skipping missing values.
        arg_min(key, x) arg_max(key, x)       x in the first row with the extreme key, a number or
                      a time. Only a missing key is skipped.
        exact_sum(x)  Of int64 or packed wide integers, as a packed one. Missing over no values.
        exact_mean(x) The same over the count and 10 to the parameter, as float64 with a mask.
        bit_and(x) bit_or(x) bit_xor(x)       Of 64 bits.
        list(rank, x) A packed list of x, missing or not, by the int64 `rank` and then in row order.
                      A row with no rank is skipped. Missing over no rows.
        """

    def window(
        self,
        keys: Sequence[Expr],
        calls: Sequence[tuple[str, Sequence[Expr], float]],
        *,
        descending: bool = False,
        missing_first: bool = False,
        first: tuple[Literal["rows", "range"], int] | None = None,
        last: tuple[Literal["rows", "range"], int] | None = None,
        min_count: int = 0,
        keeps: bool = True,
    ) -> tuple[Plan, list[Expr]]:
        """This plan's rows and columns, and a value for each call, from the rows of equal keys.

        It costs nothing in a run that uses none of the values. With `keeps`, for rows whose order
        is the same in every run, a result is kept within the budget unless the run returns it.

        A call is (function, arguments, parameter). Any of `aggregate`'s takes the whole partition.

        row_number()      int64 from 0; from the last row if `descending`.
        running_sum(x) running_prod(x) running_min(x) running_max(x)
                          Floats, or 64 bits that wrap. In row order and x's own type. A missing
                          value stays missing and is skipped. With a parameter of 1, the later of
                          two equal floats is the extreme.
        running_kahan_sum(x)      The same, with Kahan's compensation.
        smooth_mean(x, accumulates, skips_gaps) smooth_var(x, accumulates, skips_gaps)
                          Of float64 with a sentinel, under weights that each row shrinks by the
                          fraction `parameter`; NaN before `min_count` values. Unless the literal
                          `accumulates`, the past and the new value have weights that add up to 1.
        smooth_gaps(x)    A missing x moves onto the line between its present neighbours, or at an
                          end takes the only one.
        shift(x, edge)    x from `parameter` rows earlier, or else the literal `edge`.
        fill(x)           A missing x becomes the latest present one, or the next if `descending`,
                          unless that is more than `parameter` rows away.
        rank_first(x) rank_min(x) rank_max(x) rank_average(x) rank_dense(x)
                          float64 from 1, in the order of `descending` and `missing_first`.
                          Missing values tie with each other.
        moving_sum(x) moving_mean(x) moving_min(x) moving_max(x) moving_median(x) moving_var(x)
        moving_quantile(x)        Linear, at the fraction `parameter`. Otherwise as the others:
                          Of float64 with a sentinel, over the frame from `first` to `last`; NaN
                          with fewer than `min_count` values. The parameter is ddof. A bound is an
                          offset from the current row, and None is the partition's end. A "range"
                          is measured on a second argument, an int64 that never decreases.

        The rest ignore `keys`, and address rows by their int64 position among all:

        run_start(x, ...) run_end(x, ...) run_number(x, ...)
                          Of the run of equal values that the row is in: its first row, the row
                          after its last, and its number from 0.
        value_at(x, row)  Missing if there is no such row.
        search(x, target, begin, end) search_after(x, target, begin, end)
                          The first of those rows, which are sorted by x as `descending` and
                          `missing_first` say, that is not before the target, or that is after it.
        count_below(x, limit, begin, end)
                          How many of those rows have an x below the limit. Both are positions.
        framed_NAME(arguments..., begin, end, ...)
                          The aggregate NAME over one or more ranges of rows.
        """

    def unnest(self, lists: Sequence[Expr], types: Sequence[Type]) -> tuple[Plan, list[Expr], Expr]:
        """Repeat each row for the longest of its packed `lists`, whose elements have `types`.

        Gives each list's elements, missing past its end, and their int64 position from 0.
        """

    def without(self, column: Expr) -> Plan:
        """Drop the window that added `column`. Nothing may use its columns."""

    def shared(self) -> Plan:
        """The same rows and columns, to be used in several places of one plan.

        A run computes them once, so all uses see the same rows in one order, and keeps nothing.
        Its `size` is 1. With one use left, or if it only scans, it is optimised like any plan.
        """

    def cache(self, *, whole: bool = False) -> Plan:
        """Keep the rows once they are computed, while this plan lives and the budget allows.

        The first run keeps the columns it needs, or all with `whole`: ask for that when a probe of
        one column will come first. A run that needs others computes and keeps all.
        A limit over a sort that is not yet kept still runs as a top-k.
        """

def is_plain_reading(plan: Plan) -> bool:
    """Whether it only scans, filters, sorts and slices: its order is fixed, and it cannot fail."""

def view_of_expr(
    value: Expr, /
) -> tuple[Literal["column", "literal", "lookup", "call"], str, list[Expr], int, Any]:
    """Its form, name, arguments, identity (a column's id) and constants.

    Those are a lookup's `Array`, or unless they are many the candidates of `is_in`, as a list, or
    of `position`, as an `Array`.
    """

def view_of_plan(plan: Plan, /) -> tuple[tuple[Any, ...], list[Plan]]:
    """The last operator's name and fields, as in bindings/plan_views.cpp; and its inputs."""

def without_unused_columns(plan: Plan, /) -> Plan:
    """The same result, with nothing below that it does not need. `plan` ends in `project`."""

def rows_scanned(plan: Plan, /) -> int:
    """The length of its tables together. One that it uses twice counts once."""

def reads_only_memory(plan: Plan) -> bool: ...
def is_ruled_out(plan: Plan, condition: Expr) -> bool:
    """Whether statistics show that `condition` is true of no row. No row is read."""

def guess_rows(plan: Plan) -> int:
    """As if filters kept every row, joins repeated none, and aggregates left one."""

# Sources: bindings/sources

@final
class Array:
    """A column in someone else's memory, read in place.

    `owner` is kept alive for as long as any expression or cached result needs the memory.
    """

    @staticmethod
    def from_numpy(
        values: NDArray[Any],
        type: Type,
        *,
        mask: NDArray[np.bool_] | None = None,
        name: str = "",
        owner: object = None,
    ) -> Array:
        """One dimension, any stride, native byte order; times as an int64 view.

        `mask` is true where a value is missing.
        """

    @staticmethod
    def from_arrow(chunks: object, type: Type, *, name: str = "") -> Array:
        """A `pyarrow.ChunkedArray` of booleans, numbers, times, `string` or `large_string`."""

    def __len__(self) -> int: ...

def detach(owner: object) -> None:
    """Make every array of this owner copy its values and let go, so later writes are not seen."""

def text_from_code_points(points: NDArray[np.uint32], settings: Settings) -> Array:
    """A copy of NumPy's fixed-width text, viewed as a C-ordered matrix. A surrogate is missing."""

def array_of(values: list[Any], type: Type) -> Array:
    """Of values as `Expr.value` gives them."""

@final
class Table:
    """Rows that a plan can scan."""

    @staticmethod
    def of_length(rows: int) -> Table:
        """Rows without columns. `lookup` on the row number gives them columns from memory."""

    @staticmethod
    def from_parquet(
        files: Sequence[ParquetFile],
        columns: Sequence[tuple[str, Type, bool]],
        *,
        constants: Sequence[tuple[str, Sequence[Expr]]] = (),
        supplied: Sequence[tuple[str, Type, Callable[[int, int], Iterable[Array]]]] = (),
        owner: object = None,
    ) -> Table:
        """The files' rows in order. A column is (name, type, whether it may hold nulls).

        Its type is the one in `ParquetFile.held_types`, with either rule for missing values. A null
        in a column declared to have none is a `SourceError`. A file may lack any other column.
        `constants` follow, each with a literal for each file. Last come the `supplied` columns,
        whose function gives the batches of a file's row group, and is called from any thread.
        `owner` lives as long as the table.
        """

def sql_array(chunks: object, type: NativeType, name: str) -> Array:
    """A `pyarrow.ChunkedArray` of any type that SQL has, converted as it is scanned."""

class _ForeignSource(Protocol):
    def answer(
        self,
        columns: list[tuple[Expr, int]],
        rows: tuple[int, int],
        terms: list[Expr],
        limit: int | None,
        needs_row_numbers: bool,
        reads: bool,
        /,
    ) -> tuple[str, int, bool, list[Array]]:
        """Called once for each scan in a run. See engine/plan/foreign/foreign_table.h."""

def scan_foreign(
    source: _ForeignSource,
    name: str,
    columns: Sequence[tuple[str, Type]],
    rows: int,
    *,
    is_estimate: bool = False,
) -> Plan:
    """As `Plan.scan`, of a table that is asked for only the columns and rows that a run needs."""

@final
class Descriptor:
    """Takes over an open file descriptor, and closes it when nothing uses it any more."""

    def __init__(self, number: int) -> None: ...
    def fileno(self) -> int: ...

@final
class File:
    """A file's bytes as they were when this was made. All methods are safe during a scan."""

    def __init__(self, name: str, descriptor: Descriptor) -> None: ...
    @staticmethod
    def within(name: str, copy: Descriptor, offset: int, size: int) -> File:
        """A part of a private file, which nothing will change."""

    @property
    def size(self) -> int: ...
    def read(self, offset: int, size: int) -> bytes: ...
    def verify(self) -> None:
        """Raise `SourceError` if size or modification time changed. Scans do this themselves."""

    def move_to_memory(self) -> bool:
        """Copy the bytes and drop the descriptor. False if the budget has no room."""

    def move_to(self, copy: Descriptor, offset: int) -> None:
        """Verify, then read from a private copy that starts at `offset` of another file."""

@final
class RangeRequest:
    """Bytes of a `RemoteFile` that are still to be fetched. Dropping it unfinished fails it."""

    @property
    def start(self) -> int: ...
    @property
    def stop(self) -> int: ...
    @property
    def is_wanted(self) -> bool:
        """False once it is whole, or nothing waits for it."""

    def append(self, data: bytes) -> None:
        """The next bytes, which a scan may read at once."""

    def fail(self, why: str) -> None:
        """Whoever reads the rest gets a `SourceError` with this message."""

@final
class RemoteFile:
    """Bytes that Python fetches on threads of its own. A scan asks for them ahead of their use.

    `start` is called from any thread, must not wait, and sees to it that each request is filled
    from the same version or failed. `tail` is the last bytes. A wait for bytes releases the GIL.
    """

    def __init__(
        self, name: str, size: int, start: Callable[[list[RangeRequest]], None], tail: bytes
    ) -> None: ...
    @property
    def size(self) -> int: ...
    def read(self, offset: int, size: int) -> bytes: ...
    def verify(self) -> None: ...
    def expect(self, offset: int, size: int) -> None:
        """Start to fetch these, and hold them in place of the tail or of those expected before."""

@final
class ParquetFile:
    """A parsed footer. Raises `SourceError` if there is none."""

    def __init__(self, file: File | RemoteFile) -> None: ...
    @property
    def rows(self) -> int: ...
    @property
    def fields(self) -> list[tuple[str, Type | None, int | None]]:
        """For each top-level field: name, type if the engine decodes it, null count if known.

        A field that Arrow would read as a dictionary has the type of its values.
        """

    @property
    def held_types(self) -> list[tuple[Type | None, Literal["", "interval", "int96"]]]:
        """For each top-level field: the type that a table can read it as, and what Arrow omits.

        Besides those of `fields`: decimals and intervals as SQL holds them, times of day as
        integers, and bytes as strings.
        """

    def metadata(self, key: str) -> bytes | None:
        """An entry of the footer's key-value metadata."""

    def __arrow_c_schema__(self) -> object:
        """The schema that Arrow's reader gives this file."""

class CsvError(ValueError):
    """Text that is not CSV in its dialect, or not UTF-8. The message has the file and the line."""

class CsvSizeError(CsvError):
    """A record is too long or too wide, or too short for its header by far."""

MAX_CSV_RECORD_BYTES: int

@final
class CsvDialect:
    """How text is cut into fields. Each mark is one ASCII character.

    A record ends at LF, CRLF or CR. A quote is special only at the start of a field. Within quotes
    a doubled quote is one, and `escape` protects a quote or itself. A blank line has nothing but
    spaces and tabs. A short row is an error unless it is padded with empty fields.
    """

    def __init__(
        self,
        delimiter: str,
        *,
        quote: str | None,
        escape: str | None = None,
        skips_leading_spaces: bool = False,
        skips_blank_lines: bool = True,
        pads_short_rows: bool = True,
        long_rows: Literal["fail", "cut if empty", "cut", "drop"] = "fail",
    ) -> None: ...

CsvKind: TypeAlias = Literal["integer", "float", "boolean", "time", "text"]

@final
class CsvReading:
    """One way to take fields as values.

    A number may have white space around it. With `is_strict` it has no plus or leading zeros, and
    `thousands` only between groups of three. Floats are correctly rounded. Booleans are `trues`,
    `falses`, and "true" and "false" in any case. A time is `YYYY-MM-DD`, then perhaps a space or
    `T`, `HH:MM[:SS[.ffffff]]` and `Z`; it is read as microseconds.
    """

    def __init__(
        self,
        kind: CsvKind,
        *,
        point: str = ".",
        thousands: str | None = None,
        is_strict: bool = False,
        takes_nan: bool = False,
        trues: Sequence[str] = (),
        falses: Sequence[str] = (),
    ) -> None: ...
    @property
    def kind(self) -> CsvKind: ...

@final
class CsvRequest:
    """A column, which takes the first of `readings` that fits all its values but `missing`."""

    def __init__(
        self,
        field: int,
        readings: Sequence[CsvReading],
        missing: Sequence[str],
        *,
        missing_floats: Sequence[float] = (),
        witness_rows: int = 0,
    ) -> None: ...

@final
class CsvColumn:
    """What was found in a column."""

    @property
    def reading(self) -> int | None:
        """The position of the reading that fits, if one does."""
    @property
    def misfits(self) -> list[tuple[int, str]]:
        """For each reading before that, the offset and the text of a value that it does not fit."""
    @property
    def has_missing(self) -> bool: ...
    @property
    def has_present(self) -> bool: ...
    @property
    def overflow(self) -> Literal["", "start", "whole"]:
        """How much of some float or text is an integer beyond int64."""
    @property
    def layouts(self) -> int:
        """A bit for each way of writing a time that occurs.

        Its number is 0 to 3 for a day, minutes, seconds or a fraction, plus 4 for T and 8 for Z.
        """
    @property
    def witnesses(self) -> list[int]:
        """Rows of text that fit no other reading: some in each `witness_rows`, unless rare."""

@final
class ParsedCsv:
    """Text is read as a string, a time as a timestamp, a float as float64, and an integer or a
    boolean as int64 or float64.
    """

    @property
    def rows(self) -> int: ...
    @property
    def bytes_read(self) -> int: ...
    @property
    def has_nul(self) -> bool: ...
    @property
    def has_doubtful_return(self) -> bool:
        """A lone CR is followed by a space or a tab, or ends a blank line before a delimiter."""
    @property
    def is_streamed(self) -> bool:
        """The columns did not fit the budget: there is only `table`, and no `array`."""
    def column(self, index: int) -> CsvColumn: ...
    def array(self, index: int, type: Type, name: str) -> Array:
        """Repetitive text has one dictionary, in which more than one entry may be missing."""

    def table(self, columns: Sequence[tuple[str, Type]], *, owner: object = None) -> Table:
        """The columns, each with a name and a type, parsed anew by every scan."""

def parse_csv(
    file: File,
    dialect: CsvDialect,
    begin: int,
    end: int,
    width: int,
    columns: Sequence[CsvRequest],
    settings: Settings,
    *,
    may_keep: bool = True,
) -> ParsedCsv:
    """Read the whole records between two offsets as rows of `width` fields, without the GIL.

    Unless it `may_keep` the columns, and the budget has room, the result `is_streamed`.
    """

def csv_records(
    file: File, dialect: CsvDialect, offset: int, count: int
) -> list[tuple[int, int, list[bytes]]]:
    """Up to `count` records from `offset` on: begin, end and fields. A blank line has no fields."""

def skip_csv_records(file: File, dialect: CsvDialect, offset: int, count: int) -> int:
    """Where the last of the same records ends."""

def line_at(file: File, offset: int) -> int:
    """The line of a text file, from 1, that holds a byte."""

# Runs: bindings/runs

@final
class Settings:
    """How to run a plan. `disabled` holds names from `switches()`."""

    def __init__(
        self,
        *,
        threads: int,
        morsel_rows: int = ...,
        batch_rows: int = ...,
        disabled: Sequence[str] = (),
    ) -> None: ...

@final
class Result:
    """Computed columns. Take each once: its memory becomes the caller's, without a copy."""

    @property
    def rows(self) -> int: ...
    @property
    def bytes_read(self) -> int: ...
    def type_of(self, column: int) -> Type: ...
    def take_numpy(self, column: int) -> tuple[NDArray[Any], NDArray[np.bool_] | None]:
        """Writable values (times as integers), and a mask if any value is masked."""

    def take_strings(self, column: int) -> list[object]:
        """The chunks of a `large_string` column, each for `pyarrow.array`. None is empty."""

def run(plan: Plan, values: Sequence[Expr], settings: Settings) -> Result:
    """Optimise and run, without the GIL. With no `values` this only counts the rows."""

@final
class Stream:
    """The rows of a run, in order, computed in parallel about a morsel a thread ahead of use.

    Operators that need all their input, such as a sort, run at once. After that, threads work only
    inside a call, so a stream may be left alone or dropped at any point. An error closes it.
    """

    def __init__(self, plan: Plan, values: Sequence[Expr], settings: Settings) -> None: ...
    def next(
        self, rows: int, *, sort_by: Sequence[int] = (), codes_text: bool = False
    ) -> Result | None:
        """The next `rows` rows, or all that are left, or None if there are none.

        `sort_by` numbers the columns by which to sort this piece, stably. With `codes_text`, text
        of very few values comes as int32 codes, and sorts by those. The result then has a second
        set of columns, with the values that any such codes stand for.
        """

    def modest_count(self, rows: int) -> int:
        """`rows`, or fewer if the text of the next ones is long for the budget. At least 1."""

    def close(self) -> None:
        """Free what the stream holds. Any later use raises `PlanError`."""

    @property
    def bytes_read(self) -> int:
        """Known once the stream has ended or is closed. A piece's own `bytes_read` is 0."""

    @property
    def seconds(self) -> float:
        """The time spent inside calls."""

class FollowedCall:
    """Calls `function`, then returns `follow(result, args, kwargs)`. It adds no Python frame."""

    def __init__(
        self,
        function: Callable[..., Any],
        follow: Callable[[Any, tuple[Any, ...], dict[str, Any]], Any],
    ) -> None: ...
    def __call__(self, *args: Any, **kwargs: Any) -> Any: ...

def store(plan: Plan, values: Sequence[Expr], settings: Settings) -> tuple[Table, int]:
    """As `run`, into a table that owns its memory. Also gives the number of bytes read."""

def first_row(plan: Plan, values: Sequence[Expr], settings: Settings) -> list[Expr]:
    """As literals, or nothing if there is no row."""

def compute_ahead(stream: Stream, count: int) -> None:
    """Have that many rows ready, so that an error in them is raised now."""

def skip_rows(stream: Stream, count: int) -> None: ...
def run_for_array(plan: Plan, value: Expr, settings: Settings) -> Array:
    """The same for one value, which stays in the engine. Text that repeats becomes a dictionary."""

def is_in_rows(
    value: Expr, plan: Plan, candidate: Expr, settings: Settings
) -> tuple[Expr | None, int]:
    """`is_in` with the int64 `candidate` of every row, which is run now; and the bytes read.

    The rows are not held. None if the candidates lie too far apart, or some may be missing.
    """

def find_duplicates(
    plan: Plan, keys: Sequence[Expr], keep: Literal["first", "last", "none"], settings: Settings
) -> tuple[Array, int] | None:
    """Whether each row has the keys of another and is not the one to keep, and how many do.

    `None` if the first rows show that keys often repeat, or if the keys do not fit the budget.
    An aggregate is then the better way.
    """

def array_behind(value: Expr, position: Expr, size: int) -> Array | None:
    """The `size` values of a literal, or of a `lookup` in place by this very `position`."""

def multiply_rows(
    left: NDArray[np.float64], right: NDArray[np.float64], out: NDArray[np.float64]
) -> None:
    """Set `out` to `left @ right.T`, on this thread. All are in C order."""

def join_arrays(parts: Sequence[Array]) -> Array:
    """One or more arrays of one type end to end, without a copy."""

def explain(
    plan: Plan, values: Sequence[Expr], names: Sequence[str], settings: Settings, analyze: bool
) -> str: ...

@final
class Interrupts:
    """`send` makes each `UserCall` that was made with this before call `fail`, which must raise."""

    def __init__(self, fail: Callable[[], object]) -> None: ...
    def send(self) -> None: ...

@final
class UserCall:
    """Marks a `with` block as one call of the user's. Blocks nest, and any thread may enter one.

    It is checked for interrupts on entry, and about every 50 ms of the engine's work.
    """

    def __init__(self, name: str, interrupts: Interrupts | None = None) -> None: ...
    def __enter__(self) -> None: ...
    def __exit__(self, kind: object, error: object, trace: object, /) -> None: ...

class _Meter(Protocol):
    def update(self, run: int, done: int, total: int, /) -> None:
        """`run` tells runs apart. Between them, `total` is 0."""

    def close(self) -> None:
        """The call has ended, in whatever way."""

def measure_calls(make_meter: Callable[[str, float], _Meter]) -> None:
    """It gets the name of a thread's outermost call and its age in seconds, at the first check."""

def call_meter() -> Any:
    """That of this thread's call, made now if need be. None outside any."""

def call_name() -> str:
    """That of this thread's outermost call, or else ""."""

def check_stop() -> None:
    """The engine's own check, for a long loop in Python."""

def switches() -> list[str]:
    """The name of every optimizer rule and fast path."""

def cpu_levels() -> list[str]:
    """Those of "baseline", "avx2" and "avx512" that this processor has."""

def set_cpu_level(level: str) -> None: ...
def set_memory_limit(size: int) -> None:
    """Past it, caches are dropped, and then operators spill. An answer is outside it."""

def memory_in_use() -> int: ...
def memory_available() -> int:
    """The bytes that the system, the cgroups and RLIMIT_AS still allow."""

def watch_cgroups(folders: Sequence[str]) -> None:
    """Name the cgroups that limit this process's memory, before any run."""

def set_spill_directory(folder: bytes) -> None:
    """Empty selects the system's folder, or /var/tmp if /tmp is itself held in memory."""

def spill_directory() -> bytes: ...
def bytes_spilled() -> int:
    """How much this process has ever put in spill files."""

def release_spare_pages() -> None:
    """Give the system back the freed pages that are kept for reuse."""

@final
class Reservation:
    """A share of the memory budget, for bytes that Python holds. Returned when this is freed."""

    @staticmethod
    def try_take(size: int) -> Reservation | None: ...

# Sinks: bindings/sinks

@final
class CsvField:
    """How to spell one field: a boolean, a number of up to 64 bits but float16, text or a time.

    missing        Written as it is, never quoted. An unmasked NaN with no sentinel is "nan".
    has_offset     The field takes two columns: local times, then the same instants in UTC.
    float_format   printf's "f", "e" or "g", and a precision up to 100. By default a float has the
                   shortest text that reads back, with an exponent outside the range `positional`.
    time_pattern   strftime's, with %Y %y %m %d %j %H %M %S %f %z %%. By default a time is as in
                   "2024-03-01 12:00:00.5+01:00", and a duration as in "-1 days +23:00:00".
    fraction       The digits after the seconds. "trimmed": no trailing zeros. "by_value": none, six
                   or nine. "by_run": as many threes as the run of rows needs (for durations, not
                   three), and no clock if it holds only whole days and has no offset. A run of
                   such durations has no clock under "by_value" either.
    """

    def __init__(
        self,
        *,
        missing: str = "",
        always_quoted: bool = False,
        has_offset: bool = False,
        float_format: tuple[str, int] | None = None,
        point: str = ".",
        positional: tuple[float, float] = (1e-4, 1e16),
        time_pattern: str = "",
        fraction: Literal["trimmed", "by_value", "by_run"] = "trimmed",
        pads_year: bool = True,
    ) -> None: ...

@final
class CsvFormat:
    """How to spell lines. `separator` and `line_end` have up to 8 bytes; characters are ASCII.

    A field is quoted if it holds a character of `quoted_for`, or equals `quoted_text`. `escapes`
    gives the character to put before another, and one of `forbidden` raises `UnwritableField`.
    `booleans` are the words for false and true. A run is `run_rows` rows, counted from the first.
    """

    def __init__(
        self,
        fields: Sequence[CsvField],
        *,
        separator: str,
        line_end: str,
        quote: str,
        quoted_for: str,
        quoted_text: str | None,
        escapes: dict[str, str],
        forbidden: str = "",
        booleans: tuple[str, str] = ("false", "true"),
        run_rows: int = 1,
    ) -> None: ...

class UnwritableField(ValueError): ...

def write_csv(stream: Stream, format: CsvFormat, target: int | Callable[[bytes], object]) -> int:
    """Format the rest of `stream` in parallel, as UTF-8 with no header, and count the rows.

    `target` is a file descriptor, or else is called on this thread with whole lines.
    """

@final
class ParquetEncoder:
    """Arrow's Parquet writer. Each call returns the next parts of the file, to be written.

    `schema` and `table` are pyarrow's. `threads` columns are encoded at once, and `plain_columns`
    get no dictionary. A table may hold a dictionary where the schema has text. What Arrow refuses
    raises `ValueError`. For one thread at a time.
    """

    def __init__(
        self,
        schema: object,
        *,
        codec: str,
        level: int | None,
        plain_columns: Sequence[str],
        threads: int,
    ) -> None: ...
    def add_row_group(self, table: object) -> list[bytes]: ...
    def finish(self) -> list[bytes]: ...

def run_to_arrow(
    plan: Plan,
    values: Sequence[Expr],
    types: Sequence[NativeType],
    as_views: bool,
    settings: Settings,
) -> tuple[list[list[object]], int]:
    """Each column's chunks as capsules of Arrow's C interface, and the number of bytes read.

    `kote.sql.results.arrow` gives their types. No chunk is empty.
    """

def next_arrow(
    stream: Stream, count: int, types: Sequence[NativeType], as_views: bool, chunk_rows: int
) -> list[list[object]]:
    """The same for up to `count` rows of a stream, in chunks of about `chunk_rows`."""

# Stored tables: bindings/store

class RowSource:
    """Rows that never change, with an index for each key that `find_keys` has looked up."""

    @staticmethod
    def of(table: Table, /) -> RowSource: ...
    def __len__(self) -> int: ...
    def table(self, size: int, /) -> Table:
        """Of a buffer, its first `size` rows. Otherwise all."""

@final
class RowBuffer(RowSource):
    """Columns that grow in place. engine/io/stored/row_buffer.h has the encoding of rows."""

    @staticmethod
    def empty(types: Sequence[Type], /) -> RowBuffer: ...
    @property
    def nbytes(self) -> int: ...
    def extended(self, size: int, rows: Table | Sequence[Expr], /) -> tuple[RowBuffer, int]:
        """A buffer of the first `size` rows and then these, or one row of literals; and its size.

        It is this one, unless this has other rows after those.
        """

    def extended_by_encoded(self, size: int, rows: bytes, /) -> tuple[RowBuffer, int]: ...
    def encoded(self, rows: Iterable[int], /) -> bytes: ...

def find_keys(
    sources: Sequence[RowSource], key: Sequence[int], rows: Table | Sequence[Expr], /
) -> list[tuple[int, list[int]]]:
    """For each source that has any, by its place: the rows whose `key` columns hash as those of one
    of `rows` do. A key that holds a missing value finds nothing.
    """

def edited_table(
    base: Table,
    deleted: NDArray[np.int64],
    replaced: NDArray[np.int64],
    slots: NDArray[np.int64],
    replacements: RowBuffer | None,
    size: int,
    /,
) -> Table:
    """Without the `deleted` rows, and with the buffer's row `slots[i]` for `replaced[i]`."""

def reshaped_table(base: Table, columns: Sequence[int | Expr], /) -> Table:
    """Each column is one of `base`, or a literal."""

def chained_table(
    types: Sequence[Type], tables: Sequence[Table], names: Sequence[str] = (), /
) -> Table: ...
def rows_at(table: Table, positions: NDArray[np.int64], /) -> Table:
    """Reads them now, on this thread. `positions` ascend."""

@final
class SegmentRows:
    """Rows on their way into a segment."""

    @staticmethod
    def take(stream: Stream, max_rows: int, max_bytes: int, /) -> SegmentRows:
        """Until either limit is reached, or the stream ends."""

    def __len__(self) -> int: ...
    @property
    def nbytes(self) -> int: ...
    def table(self) -> Table: ...
    def laid_out(self, zone_rows: int, settings: Settings, /) -> list[tuple[Any, ...]]:
        """For each column: Arrow's validity, offsets, values and codes, each as bytes in an array
        or None; the size of its dictionary; and its zones, as docs/storage-format.md has them.
        """

@final
class SegmentFile:
    """A mapped file. A block that fails its checksum when it is first read raises `SourceError`."""

    @staticmethod
    def map(path: bytes, size: int, checksums: bytes, /) -> SegmentFile: ...
    @staticmethod
    def checksums_of(data: memoryview, /) -> bytes: ...
    def table(self, rows: int, zone_rows: int, columns: Sequence[tuple[Any, ...]], /) -> Table:
        """A column is its type and then as in `laid_out`, with a buffer's place in the file."""

# Python's objects: bindings/objects

@final
class Cells:
    """A computed column of booleans, int64, uint64, float64, strings or times, not yet boxed."""

    def __len__(self) -> int: ...
    @property
    def bytes_read(self) -> int:
        """By the whole run."""

    def copy_to(self, array: NDArray[Any], start: int, missing: object) -> None:
        """Fill `array` from row `start` on: with int64 ticks for times, and otherwise objects.

        A masked value becomes `missing`. Equal strings may be one object.
        """

def run_for_cells(plan: Plan, values: Sequence[Expr], settings: Settings) -> list[Cells]:
    """As `run`, for values that will become Python objects a few at a time."""

@final
class Answers:
    """What a function returned for each item."""

    def take_numbers(self) -> NDArray[Any] | None:
        """If all are exactly `bool`, all `int` within int64, or all `float` and not only NaN."""

    def take_texts(self) -> Array | None:
        """If all are exactly `str`, or else `None` or NaN, and not only those."""

    def objects(self) -> list[Any]: ...

def unbox_texts(items: Iterable[Any], count: int) -> Array | None:
    """If all are exactly `str`, or else the very `numpy.nan`, and not only that."""

def unbox_dates(items: Iterable[Any], count: int, missing: object) -> Array | None:
    """Midnights in seconds, if all are exactly `date`, or else `missing`, and not only that."""

def view_vector_cells(cells: tuple[Any, ...], name: str) -> tuple[Array, int, int, int] | None:
    """Each cell's bytes in place, the size of an element, and the least and greatest length.

    Only if all are contiguous NumPy vectors of float32, or all of float64, or else `None` or NaN.
    """

def call_on_each(
    function: Callable[[Any], Any],
    items: Iterable[Any],
    count: int,
    special: type,
    convert: Callable[[Any], Any],
) -> Answers:
    """Call `function` on each of `count` items. An instance of `special` is converted at once."""

def next_tuples(
    stream: Stream, count: int, types: Sequence[NativeType], peeks: bool = False
) -> list[tuple[Any, ...]]:
    """Up to `count` rows, as Python's values. `peeks` leaves them, and gives up to 65,536."""
