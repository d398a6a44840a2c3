"""Each module declares a family of functions as it is imported."""

from kote.sql.scalars.functions import arithmetic, comparisons, conditionals

__all__ = ["arithmetic", "comparisons", "conditionals"]
