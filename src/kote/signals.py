"""Ctrl-C while Python waits in the system."""

import signal


def let_ctrl_c_end_waits() -> None:
    """As Python starts out. Importing Polars has the system resume a wait instead."""
    signal.siginterrupt(signal.SIGINT, True)
