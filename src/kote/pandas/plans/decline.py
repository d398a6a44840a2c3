"""The outcome of a lowering that cannot be exact."""


class Decline(Exception):
    """Leave the call to pandas. A lowering returns this, or raises it from further down.

    Without `row_work`, pandas will not go through the rows, so the call is not a fallback.
    """

    def __init__(self, reason: str, *, row_work: bool = True) -> None:
        self.reason = reason
        self.row_work = row_work


def check_flags(*flags: object) -> None:
    if not all(type(flag) is bool for flag in flags):
        raise Decline("an option is not a bool")
