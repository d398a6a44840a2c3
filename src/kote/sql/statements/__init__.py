"""Statements other than queries. One that writes takes a catalog and gives the next.

`kinds` has the function for each.
"""
