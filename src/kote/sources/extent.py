"""How large a plan's rows may be, judged without running it."""

from kote import _engine
from kote._engine import Plan
from kote.settings import options

_BYTES_PER_VALUE = 16


def fits_in_memory(plan: Plan, width: int) -> bool:
    """Whether `width` columns, as long as all that the plan scans, take under half the budget."""
    return _engine.rows_scanned(plan) * width * _BYTES_PER_VALUE <= options.memory_limit // 2
