"""Every use of pandas' private API. The rest of kote sees only public names and this package."""

# ruff: noqa: F403
from kote.pandas.internals.applying import *
from kote.pandas.internals.arrays import *
from kote.pandas.internals.blocks import *
from kote.pandas.internals.callers import *
from kote.pandas.internals.databases import *
from kote.pandas.internals.expressions import *
from kote.pandas.internals.files import *
from kote.pandas.internals.indexes import *
from kote.pandas.internals.names import *
from kote.pandas.internals.objects import *
from kote.pandas.internals.parsers import *
from kote.pandas.internals.short_series import *
from kote.pandas.internals.shortcuts import *
from kote.pandas.internals.splitting import *
from kote.pandas.internals.summaries import *
