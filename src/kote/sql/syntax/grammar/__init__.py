"""Our subclass of sqlglot's parser, a layer a file: words, types, operators, operands, clauses."""
