"""PostgreSQL and SQLite as sources. No driver is imported until it is needed.

addresses    a URL taken apart, and what of it may be shown
columns      how a column is selected and compared, and the type that it arrives in
sessions     running statements through ADBC; `borrowed` does it on the user's own connection
postgresql   a query's or a table's columns and rows; `parameters` writes values into a query
sqlite       the same for SQLite
conditions   those of the engine's filters that mean the same in the database
tables       what the engine scans: a result that stays as it was, or a table as it is at each run
"""
