"""Forks while one result is half read, and another thread is stuck in the middle of a second."""

import os
import threading
import time
import warnings

import kote

warnings.filterwarnings("ignore", "This process .* is multi-threaded")
kote.options.threads = 2
half_read = kote.connect().execute("from range(300000)")
assert half_read.fetchmany(2) == [(0,), (1,)]
busy = kote.connect().execute("from range(200000000000) where range % 100000000000 < 50000")
start = time.process_time()
threading.Thread(target=busy.fetchmany, args=(10**9,), daemon=True).start()
# Only the search that follows its first rows takes so much work.
while time.process_time() < start + 0.4:
    time.sleep(0.01)
if (child := os.fork()) == 0:
    assert half_read.fetchall()[-1] == (299_999,)
    try:
        busy.fetchone()
    except kote.Error as error:
        assert "forked" in str(error)
        os._exit(0)
    os._exit(1)
assert os.waitpid(child, 0)[1] == 0
assert len(half_read.fetchall()) == 299_998
print("done")
