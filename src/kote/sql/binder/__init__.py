"""A query's syntax becomes a plan.

The binder resolves names and types, and says what a query means in the plainest way: a join is a
condition on all pairs, in the order written. The engine's optimizer does the rest.
"""
