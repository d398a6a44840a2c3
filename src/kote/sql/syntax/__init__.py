"""SQL text becomes the trees of `nodes` and `statements`.

sqlglot makes the tokens, and parses clauses and statements. It is built to translate, so it accepts
much that is not SQL, groups some operators wrongly and renames functions. Our subclass of its
parser (`grammar/`) therefore takes over expressions. `query_reading` and `statement_reading` then
read sqlglot's trees, and refuse by name any clause that they do not know.
"""
