"""The engine's errors, and Python's, as SQL's."""

from types import TracebackType
from typing import NoReturn

from kote import _engine, capacity, errors
from kote.sources.redaction import redacted
from kote.sql.syntax.nesting import too_deep

_COUNTERPARTS: list[tuple[type[BaseException], type[errors.Error], str]] = [
    (_engine.ConversionError, errors.ConversionException, "Conversion"),
    (_engine.RangeError, errors.OutOfRangeException, "Out of Range"),
    (_engine.DataError, errors.InvalidInputException, "Invalid Input"),
    (_engine.CsvError, errors.InvalidInputException, "Invalid Input"),
    (_engine.LimitError, errors.BinderException, "Binder"),
    (_engine.PlanError, errors.InternalException, "Internal"),
    (OSError, errors.IOException, "IO"),
    (MemoryError, errors.OutOfMemoryException, "Out of Memory"),
]


ADVICE = (
    "Select fewer rows or columns, aggregate, write the rows with COPY, or read them in batches "
    "with fetchmany() or to_arrow_reader()."
)
"""For an answer that is too large."""


def raise_interrupted() -> NoReturn:
    raise errors.InterruptException("INTERRUPT Error: Interrupted!")


class _SqlErrors:
    def __enter__(self) -> None:
        pass

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if error is None or isinstance(error, errors.Error):
            return
        if isinstance(error, RecursionError):
            raise too_deep() from None
        if isinstance(error, MemoryError):
            error = capacity.explained(error, ADVICE)
        for cause, counterpart, label in _COUNTERPARTS:
            if isinstance(error, cause):
                # A value that fails may be a URL, and the cause would then show its secrets too.
                message = redacted(str(error))
                shown = error if message == str(error) else None
                raise counterpart(f"{label} Error: {message}") from shown


sql_errors = _SqlErrors()
