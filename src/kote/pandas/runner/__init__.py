"""Running pandas code on kote with no line changed.

`imports` gives kote to the user's code and leaves pandas to libraries. `command` and `ipython` turn
that on, `program` starts a script or a module as Python does, and `line_profile` reports on it.
The package calls these, so it tells them its own name: that of the `substitute` for pandas.
"""
