"""The Python that each library runs in.

The peers' pins conflict with kote's, and the tests hold DuckDB back, so `make bench` gives peers
environments of their own. A library that has none runs in this one.
"""

import functools
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent

_PEERS = ROOT / "build" / "peers"
_ENVIRONMENTS = {"duckdb": "sql", "polars": "sql", "chdb": "chdb", "fireducks": "fireducks"}


def python_of(library: str) -> Path:
    if library in _ENVIRONMENTS and (_PEERS / _ENVIRONMENTS[library]).exists():
        return _PEERS / _ENVIRONMENTS[library] / "bin" / "python"
    return Path(sys.executable)


@functools.cache
def version_of(library: str) -> str | None:
    """`None` if it is not installed."""
    program = "import sys, importlib.metadata as it; print(it.version(sys.argv[1]))"
    done = subprocess.run([python_of(library), "-c", program, library], capture_output=True)
    return done.stdout.decode().strip() or None
