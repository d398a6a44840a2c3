"""The error for an argument that `Memory` does not take."""

from kote.errors import InvalidInputException


class InvalidArgument(InvalidInputException, ValueError):
    """Nothing was stored or forgotten."""
