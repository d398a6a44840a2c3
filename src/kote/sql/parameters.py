"""The values of `?`, `$1` and `$name`."""

from collections.abc import Mapping, Sequence

from kote.errors import InvalidInputException
from kote.sql import scalars
from kote.sql.syntax.statements import Statement
from kote.sql.value import Value


def bind_parameters(statement: Statement, given: object) -> dict[str, Value]:
    if given is None:
        objects: dict[str, object] = {}
    elif isinstance(given, Mapping):
        objects = {str(name).lower(): value for name, value in given.items()}
    elif isinstance(given, Sequence) and not isinstance(given, str | bytes):
        objects = {str(number): value for number, value in enumerate(given, 1)}
    else:
        raise InvalidInputException("Invalid Input Error: parameters must be a list or a dict")
    wanted = statement.parameters
    if wanted != objects.keys():
        missing, extra = sorted(wanted - objects.keys()), sorted(objects.keys() - wanted)
        problem = "no value is given for" if missing else "the statement does not use"
        listed = ", ".join(f"${key}" for key in (missing or extra)[:10])
        raise InvalidInputException(f"Invalid Input Error: {problem} {listed}")
    return {key: scalars.constant(value) for key, value in objects.items()}
