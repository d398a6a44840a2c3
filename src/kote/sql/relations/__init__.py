"""Queries as values, which a program composes and runs.

relation    the class, and the ways to make another from one
shorthands  `sum`, `rank` and their kin
outputs     the ways to run one
fragments   the pieces of SQL that methods take as text
"""
