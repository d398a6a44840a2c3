"""Runs programs as processes of their own, without importing kote anew for each.

A line of input names a file for the output, a program and its arguments. The answer is a line with
the exit code.
"""

import faulthandler
import json
import os
import signal
import sys

import pyarrow.parquet  # noqa: F401

import kote.pandas
import kote.sql.connection  # noqa: F401

SECONDS = 300


def next_program():
    """Returns only in a child, which then ends as any Python program does."""
    for line in sys.stdin:
        output, *arguments = json.loads(line)
        if (child := os.fork()) == 0:
            descriptor = os.open(output, os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
            os.dup2(descriptor, 1)
            os.dup2(descriptor, 2)
            faulthandler.enable()
            faulthandler.register(signal.SIGALRM, chain=True)
            signal.alarm(SECONDS)
            return arguments
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
    sys.exit()


sys.argv = next_program()
__file__, __spec__ = sys.argv[0], None
with open(__file__, encoding="utf-8") as source:
    code = compile(source.read(), __file__, "exec")
exec(code)
