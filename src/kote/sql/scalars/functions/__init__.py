"""Each module declares a family of functions as it is imported."""

from kote.sql.scalars.functions import (  # noqa: F401
    arithmetic,
    comparisons,
    conditionals,
    date_parts,
    encodings,
    lambdas,
    list_reductions,
    lists,
    maths,
    patterns,
    reflection,
    strings,
    structs,
    time_arithmetic,
    time_text,
    time_zones,
    vectors,
)
