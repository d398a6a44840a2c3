"""`%load_ext kote.pandas`, and the cell magic `%%kote_profile`."""

import sys
from types import ModuleType
from typing import Any

import pandas

from kote.pandas.runner import imports
from kote.pandas.runner.line_profile import LineProfile

_MAGIC = "kote_profile"


def load(shell: Any, substitute: str) -> None:
    def profile_cell(_line: str, cell: str) -> None:
        """Run the cell, then show by line what ran natively and what fell back to pandas."""
        profile = LineProfile()
        with profile.recording():
            shell.run_cell(cell)
        print(profile)

    imports.redirect(substitute)
    shell.register_magic_function(profile_cell, "cell", _MAGIC)
    # Earlier cells may have imported pandas already.
    _rebind(shell.user_ns, pandas, sys.modules[substitute])


def unload(shell: Any, substitute: str) -> None:
    imports.restore()
    shell.magics_manager.magics["cell"].pop(_MAGIC, None)
    _rebind(shell.user_ns, sys.modules[substitute], pandas)


def _rebind(variables: dict[str, Any], old: ModuleType, new: ModuleType) -> None:
    variables.update({name: new for name, value in variables.items() if value is old})
