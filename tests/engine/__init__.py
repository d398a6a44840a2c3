"""The engine through its own interface, against NumPy, pandas and plain Python."""
