"""The suite `remote`: one group-by over files behind real servers, with latency added.

houses    the data
readers   how each engine is asked, in a process of its own
contest   the servers, the runs and the table
"""
