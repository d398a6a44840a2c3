"""What `import kote.pandas` loads, and what it leaves as it was."""

import inspect
import pickle
import subprocess
import sys

import pandas
import pytest

import kote.pandas as pd

# Each takes long to import, and most programs never need it.
ON_FIRST_USE = {"botocore", "pyarrow.fs", "pyarrow.parquet", "sqlglot", "tqdm", "urllib3"}


@pytest.mark.parametrize("is_collecting", [True, False])
def test_the_import_is_light_and_restores_the_collector(is_collecting):
    program = f"""
import gc, sys
{"" if is_collecting else "gc.disable()"}
import kote.pandas
print(gc.isenabled(), *{ON_FIRST_USE} & sys.modules.keys())
"""
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.split() == [str(is_collecting)]


@pytest.mark.parametrize("is_frozen", [True, False])
def test_the_import_neither_freezes_objects_nor_thaws_them(is_frozen):
    program = f"""
import gc
kept = [[] for _ in range(100_000)]
{"gc.freeze()" if is_frozen else ""}
import kote.pandas
print(gc.get_freeze_count() >= len(kept))
"""
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.split() == [str(is_frozen)]


def test_a_signature_that_is_read_late_is_the_same_for_every_use():
    ours, theirs = pd.DataFrame.nlargest, pandas.DataFrame.nlargest
    assert inspect.getfullargspec(ours) == inspect.getfullargspec(theirs)
    got, want = inspect.signature(ours), inspect.signature(theirs)
    assert (str(got), hash(got)) == (str(want), hash(want))
    assert got.replace(return_annotation=int) == want.replace(return_annotation=int)
    assert pickle.loads(pickle.dumps(got)) == want
    assert got.bind(None, 3, "a").arguments == {"self": None, "n": 3, "columns": "a"}
