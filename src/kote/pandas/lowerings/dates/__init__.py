"""`Series.dt`: of datetimes and timedeltas in `times`, and of periods in `periods`."""
