"""`Series.str`. Which rules a method follows, Python's or Arrow's, depends on it and the dtype."""
