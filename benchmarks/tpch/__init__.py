"""The 22 queries of TPC-H in three languages, with the specification's validation parameters.

They are derived from the TPC-H benchmark of the Transaction Processing Performance Council
(tpc.org). Times taken with them are not audited TPC-H results, and cannot be compared with any.

Query 11's fraction, 0.0001 over the scale factor, is written as one over the number of suppliers.
"""
