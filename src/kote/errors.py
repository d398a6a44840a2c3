"""What SQL raises: PEP 249's exceptions, and DuckDB's names for the kinds within them."""

import builtins


class Warning(builtins.Warning):
    """Required by PEP 249."""


class Error(Exception):
    """The base of all that follows."""


class InterfaceError(Error):
    """Required by PEP 249."""


class DatabaseError(Error):
    pass


class DataError(DatabaseError):
    pass


class OperationalError(DatabaseError):
    pass


class IntegrityError(DatabaseError):
    pass


class InternalError(DatabaseError):
    pass


class ProgrammingError(DatabaseError):
    pass


class NotSupportedError(DatabaseError):
    pass


class ParserException(ProgrammingError):
    """The text is not SQL."""


class SyntaxException(ProgrammingError):
    """An option is given in a form that it does not take."""


class BinderException(ProgrammingError):
    """A column is unknown or ambiguous, or types do not fit."""


class CatalogException(ProgrammingError):
    """A table, view, type or function is unknown, or exists already."""


class InvalidInputException(ProgrammingError):
    """A parameter, a file's contents or a function's argument is not valid."""


class InvalidTypeException(ProgrammingError):
    pass


class ConversionException(DataError):
    """A cast failed."""


class OutOfRangeException(DataError):
    """A result overflowed, or an argument is outside a function's domain."""


class TypeMismatchException(DataError):
    pass


class ConstraintException(IntegrityError):
    """A change would break NOT NULL, CHECK, UNIQUE or a primary key."""


class DependencyException(DatabaseError):
    pass


class InterruptException(DatabaseError):
    pass


class InternalException(InternalError):
    """A bug in kote."""


class NotImplementedException(NotSupportedError):
    """Valid SQL that kote does not run. The message names the feature."""


class ConnectionException(OperationalError):
    """The connection is closed."""


class IOException(OperationalError):
    """A file is missing, damaged or cannot be written."""


class OutOfMemoryException(OperationalError, MemoryError):
    pass


class TransactionException(OperationalError):
    pass
