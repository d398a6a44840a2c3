"""Queries as values, which a program composes and runs.

files       relations over files
relation    the class, and the ways to make another from one
shorthands  `sum`, `rank` and their kin
outputs     the ways to run one
stages      a long chain, cut up so that a new step binds only the last few
fragments   the pieces of SQL that methods take as text
"""
