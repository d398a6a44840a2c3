"""Values in one row, by DuckDB's rules. Each part depends only on those after it.

functions/      operators and functions, a module for each family
registry        names, and the choice among overloads
literals        Python objects and numbers as written, to and from constants
number_lists    lists of numbers as constants
casts           explicit casts
coercion        implicit ones, and common types
kernels         calls into the engine
"""

from kote.sql.scalars import functions as functions
from kote.sql.scalars.casts import cast, unify
from kote.sql.scalars.functions.comparisons import sort_key
from kote.sql.scalars.functions.lambdas import LAMBDA_FUNCTIONS, call_lambda, lambda_parameters
from kote.sql.scalars.functions.maths import RANDOM_FUNCTIONS, random_value
from kote.sql.scalars.functions.vectors import VECTOR_FUNCTIONS, assigned, unbounded_cosine
from kote.sql.scalars.kernels import null
from kote.sql.scalars.literals import constant, number, python_value
from kote.sql.scalars.number_lists import is_vector
from kote.sql.scalars.registry import call, function_names
from kote.sql.scalars.type_names import type_named

__all__ = [
    "LAMBDA_FUNCTIONS",
    "RANDOM_FUNCTIONS",
    "VECTOR_FUNCTIONS",
    "assigned",
    "call",
    "call_lambda",
    "cast",
    "constant",
    "function_names",
    "is_vector",
    "lambda_parameters",
    "null",
    "number",
    "python_value",
    "random_value",
    "sort_key",
    "type_named",
    "unbounded_cosine",
    "unify",
]
