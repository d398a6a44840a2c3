"""Real servers for tests and benchmarks. Each listens on 127.0.0.1 only, on a free port.

programs   finding a server's program, and running it for the length of a block
nginx      files over HTTP and HTTPS, with a log of the bytes sent
minio      an S3 store
postgresql a database
proxy      latency and faults in front of nginx or MinIO
fixtures   all of these for pytest
"""
