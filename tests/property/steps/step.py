"""A step of a chain, and the list of all kinds of step."""

from dataclasses import dataclass

import pandas


@dataclass(frozen=True)
class Step:
    """Statements that read `x`, a frame or a Series, and leave the next value in it."""

    code: str
    native: bool
    """Whether kote must answer without a fallback, if pandas does not raise."""
    reference: str | None = None
    """What pandas runs instead, where its own choice among ties is not defined."""
    slack: float | None = None
    """For a step that adds floats, see `assert_same`."""
    runs: bool = False
    """Whether the answer takes work on rows, so that a native step must run a plan."""


KINDS = {pandas.DataFrame: [], pandas.Series: []}


def step(*types, weight=1):
    """Register `function(draw, x) -> Step`, where `x` is pandas' value so far.

    It returns None if `x` has nothing to apply the call to.
    """

    def register(function):
        for kind in types:
            KINDS[kind] += [function] * weight
        return function

    return register
