"""Python objects as tables for SQL, read in place.

tables      which objects are tables, and how each kind is opened
streams     what can be read only once
arrays      a column of NumPy or of pandas
objects     a column of Python objects, typed by what it holds
"""

from kote.sources.variables.tables import Opener, is_deferred, lazy_frame_opener, opener_of

__all__ = ["Opener", "is_deferred", "lazy_frame_opener", "opener_of"]
