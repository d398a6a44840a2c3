"""Reads a folder of numbered files in one way, with few descriptors allowed."""

import glob
import os
import resource
import sys

import kote
import kote.pandas as pd

folder, kind, way, count = *sys.argv[1:4], int(sys.argv[4])
resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024))
kote.options.min_rows = 0
if way.endswith(", no room"):
    kote.options.memory_limit = "1MB"
pattern = f"{folder}/{'' if count == 20_000 else '0[01]'}*.{kind}"
paths = sorted(glob.glob(pattern))
read = getattr(pd, f"read_{kind}")
descriptors = len(os.listdir("/dev/fd"))
WAYS = {
    "folder": lambda: read(folder).n.tolist(),
    "glob": lambda: read(pattern).n.tolist(),
    "list": lambda: read(paths).n.tolist(),
    "concat": lambda: pd.concat([read(path) for path in paths], ignore_index=True).n.tolist(),
    "sql glob": lambda: kote.connect().sql(f"select n from '{pattern}'").df().n.tolist(),
    "sql list": lambda: (
        kote.connect().execute(f"select n from read_{kind}(?)", [paths]).df().n.tolist()
    ),
}
with kote.profile() as profile:
    assert WAYS[way.removesuffix(", no room")]() == list(range(count))
assert not profile.fallbacks, profile
assert len(os.listdir("/dev/fd")) <= descriptors + 8
print("done")
