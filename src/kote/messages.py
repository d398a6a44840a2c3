"""Wording that many of SQL's errors share."""

import difflib
from collections.abc import Iterable
from typing import NoReturn

from kote.errors import NotImplementedException


def refuse(feature: str) -> NoReturn:
    raise NotImplementedException(f"Not implemented Error: {feature} is not supported")


def suggestion(name: str, candidates: Iterable[str], least_likeness: float = 0.4) -> str:
    """A sentence that offers the nearest candidate, if there is any. Likeness is from 0 to 1."""
    spellings = {candidate.lower(): candidate for candidate in candidates}
    nearest = difflib.get_close_matches(name.lower(), spellings, n=1, cutoff=least_likeness)
    return f' Did you mean "{spellings[nearest[0]]}"?' if nearest else ""
