"""Statements that change the catalog. Each takes one catalog and gives the next."""
