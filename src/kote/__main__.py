"""`python -m kote`, which is the `kote` command."""

import sys

from kote.sql.command import main

sys.exit(main())
