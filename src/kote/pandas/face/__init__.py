"""The public classes, and the way from a call to its lowering or to pandas.

`registry` knows the lowerings. `state` keeps the plan of a lazy object. `fallback` runs pandas
and records it. `dispatch` wraps a method or function with all three, and `classes`, `companions`
and `namespace` apply it to pandas' whole API.
"""
