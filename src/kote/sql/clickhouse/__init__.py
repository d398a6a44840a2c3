"""chDB's form: one query in ClickHouse's dialect, with its result in one of its formats.

queries         the call itself
formats         the result as text
translation     ClickHouse's syntax becomes a query that the binder gives the same meaning
expressions     the same for expressions
functions       what each function is in our dialect
typed           those whose meaning depends on their arguments' types
spelling        values as text
tables          `file`, `Python` and `numbers`
names           the name of a column that has no alias
dialect         text becomes syntax
"""
