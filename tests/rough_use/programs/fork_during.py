"""Forks again and again while other threads use all that is shared. Each child then does too."""

import os
import signal
import sys
import threading
import warnings

import numpy as np
import pandas

import kote
import kote.pandas as pd

folder, forks = sys.argv[1], int(sys.argv[2])
kote.options.threads, kote.options.min_rows, kote.options.memory_limit = 3, 0, "8MB"
warnings.filterwarnings("ignore", "This process .* is multi-threaded")
numbers = np.arange(20_000)
plain = pandas.DataFrame({"n": numbers, "key": numbers % 7, "text": (numbers % 50).astype(str)})
plain.to_parquet(f"{folder}/t.parquet", row_group_size=2000)
plain.to_csv(f"{folder}/t.csv", index=False)
frame, scanned = pd.DataFrame(plain), pd.read_parquet(f"{folder}/t.parquet")
ordered = scanned.sort_values("key")
connection = kote.connect()
connection.execute("create table t as from plain; create table log (n int)")


def add_and_remove():
    cursor = connection.cursor()
    cursor.execute("insert into log select 1 from t where n % 5000 = 0")
    cursor.execute("delete from log")
    return True


QUESTIONS = [
    lambda: frame.groupby("key").n.sum().sum(),
    lambda: scanned.text.str.contains(r"^[12]\d").sum(),
    lambda: ordered.n.cumsum().max(),
    lambda: pd.read_parquet(f"{folder}/t.parquet").n.max(),
    lambda: pd.read_csv(f"{folder}/t.csv").key.sum(),
    lambda: pd.to_datetime(frame.n, unit="h", utc=True).dt.tz_convert("Asia/Tokyo").dt.hour.sum(),
    lambda: connection.cursor().sql("select count(*) from t a join t b using (n)").fetchall(),
    lambda: kote.sql("select sum(range) from range(50000)").fetchall(),
    add_and_remove,
]
ANSWERS = [question() for question in QUESTIONS]
stop = threading.Event()


def ask_all():
    assert [question() for question in QUESTIONS] == ANSWERS


def keep_asking():
    while not stop.is_set():
        ask_all()


threads = [threading.Thread(target=keep_asking) for _ in range(3)]
for thread in threads:
    thread.start()
try:
    for _ in range(forks):
        if (child := os.fork()) == 0:
            signal.alarm(60)
            try:
                ask_all()
            except BaseException:
                sys.excepthook(*sys.exc_info())
            os._exit(0)
        assert os.waitpid(child, 0)[1] == 0
finally:
    stop.set()
print("done")
