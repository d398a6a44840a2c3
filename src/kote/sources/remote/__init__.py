"""Objects behind a network. Nothing here is imported until a location needs it.

workers       the threads that make requests
objects       what every store's objects can do: one pinned version, by ranges or whole
connections   urllib3's pools, and trying again
ranges        an object that is read with HTTP's conditional range requests
web           http:// and https://
s3_accounts   `storage_options` and AWS's settings as a botocore client
s3            s3://
file_systems  any of fsspec's
"""
