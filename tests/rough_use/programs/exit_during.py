"""Ends, in the way given, while the work that is named is going on."""

import io
import os
import signal
import sys
import threading
import time

import numpy as np
import pyarrow as pa

import kote
import kote.pandas as pd

work, ending, location = sys.argv[1:]
kote.options.threads, kote.options.min_rows = 2, 0
ENDLESS = "select count(*) from range(100000000000) where range % 7 = 9"
frame = pd.DataFrame({"n": np.arange(200_000), "text": ["alpha", "beta"] * 100_000})


class Sink(io.RawIOBase):
    def writable(self):
        return True

    def write(self, data):
        time.sleep(0.001)
        return len(data)


def slow(value):
    time.sleep(0.001)
    return value


def fill_a_pipe():
    _, end = os.pipe()
    (frame.assign(m=1)).to_csv(f"/dev/fd/{end}")


WORK = {
    "one long query": lambda: kote.connect().sql(ENDLESS).fetchall(),
    "short queries": lambda: frame.head(10).n.sum(),
    "a join": lambda: frame.merge(frame, on="n").sort_values("text_x").to_numpy(),
    "patterns": lambda: (frame.text + frame.n.astype(str)).str.contains(r"a\d+7$").sum(),
    "a function": lambda: frame.n.apply(slow),
    "a writer": lambda: frame.assign(m=1).to_csv(Sink()),
    "a full pipe": fill_a_pipe,
    "parquet": lambda: frame.assign(m=1).to_parquet(io.BytesIO()),
    "a stream": lambda: kote.connect().sql("from range(10000000000)").fetchmany(10**6),
    "a fetch": lambda: pd.read_parquet(location).sum(),
}


def keep_working():
    while True:
        WORK[work]()


left_open = [
    kote.connect().execute("from range(1000000000)"),
    pa.RecordBatchReader.from_stream(frame[frame.n > 1]),
]
left_open[0].fetchone(), left_open[1].read_next_batch()
print("done", flush=True)
if ending == "signal":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(3))
    threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGTERM)).start()
    keep_working()
for _ in range(2):
    threading.Thread(target=keep_working, daemon=True).start()
time.sleep(0.1)
sys.exit(3)
