"""Our subclass of sqlglot's parser. Each file's class extends the one before it:

words, type_names, operators, operands, clauses, pivots, alterations, commands
"""
