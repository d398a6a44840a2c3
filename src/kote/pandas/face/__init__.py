"""The public classes, and the way from a call to its lowering or to pandas.

`registry` knows the lowerings. `state` keeps the plan of a lazy object, and `members` answers from
it. `dispatch` wraps a method or function so that it is lowered or falls back, and `classes`,
`companions` and `namespace` apply that to pandas' whole API. The other modules wrap or serve
particular calls.
"""
