"""What pandas means by an operation on values, as expressions: columns in, a column out.

Nothing here knows of labels or of the public classes. Where a result would not be exactly
pandas', a function raises `Decline`.
"""
