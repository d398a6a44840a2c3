"""The values of `?`, `$1` and `$name`."""

from collections.abc import Collection, Mapping, Set

from kote.errors import InvalidInputException
from kote.sql import scalars
from kote.sql.syntax.statements import Statement
from kote.sql.value import Value


def bind_parameters(statement: Statement, given: object) -> dict[str, Value]:
    return {key: scalars.constant(it) for key, it in given_objects(statement, given).items()}


def given_objects(statement: Statement, given: object) -> dict[str, object]:
    """One for each of the statement's parameters."""
    if given is None:
        objects: dict[str, object] = {}
    elif isinstance(given, Mapping):
        objects = {str(name).lower(): value for name, value in given.items()}
    elif isinstance(given, Collection) and not isinstance(given, str | bytes | Set):
        objects = {str(number): value for number, value in enumerate(given, 1)}
    else:
        raise InvalidInputException("Invalid Input Error: parameters must be a list or a dict")
    wanted = statement.parameters
    if wanted != objects.keys():
        missing, extra = sorted(wanted - objects.keys()), sorted(objects.keys() - wanted)
        problem = "no value is given for" if missing else "the statement does not use"
        listed = ", ".join(f"${key}" for key in (missing or extra)[:10])
        raise InvalidInputException(f"Invalid Input Error: {problem} {listed}")
    return objects
