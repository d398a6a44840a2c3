"""The suite `rough_use`. tests/rough_use checks the answers to the same work.

chains    loops that each add one step to a frame
wide      calls on a frame with thousands of columns
contest   times both beside pandas
"""
