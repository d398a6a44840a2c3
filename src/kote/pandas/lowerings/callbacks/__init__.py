"""Calls that take a user's function. It runs at the call, as often and in the order that it does in
pandas, and is given equal objects. Only the work around it is kote's.

Once the function has run, nothing here may decline.

values    `Series.apply`, and `map`
frames    `DataFrame.apply`, by rows and by columns
formulas  the exception: functions that can have no effect, and so need not run that often
"""
