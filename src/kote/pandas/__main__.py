"""`python -m kote.pandas script.py`: run a program so that its `import pandas` gives kote."""

import sys

from kote.pandas.runner.command import main

if __name__ == "__main__":
    main("kote.pandas", sys.argv[1:])
