"""Each kind of rough use runs at its full size in some forms. The other forms do on request."""

import os

ALL_AT_FULL_SIZE = bool(os.environ.get("KOTE_TEST_FULL_SIZE"))


def sized(full, lesser):
    return full if ALL_AT_FULL_SIZE else lesser
