"""The servers as pytest fixtures. Each starts when a test first asks for it.

Without its program a test is skipped, with a warning that says what to install. Under
KOTE_REQUIRE_SERVERS=1, as in CI, it fails instead.
"""

import contextlib
import os
import warnings

import pytest

from tests.servers import minio as minio_server
from tests.servers import nginx as nginx_server
from tests.servers import postgresql as postgresql_server
from tests.servers.programs import MissingProgram
from tests.servers.proxy import proxying


@contextlib.contextmanager
def required():
    """Turns `MissingProgram` into a skip or a failure."""
    try:
        yield
    except MissingProgram as missing:
        if os.environ.get("KOTE_REQUIRE_SERVERS") == "1":
            pytest.fail(str(missing), pytrace=False)
        warnings.warn(f"Tests are skipped, because {missing}", stacklevel=1)
        pytest.skip(str(missing))


@pytest.fixture(scope="session", autouse=True)
def _no_outside_settings():
    """No client may find the user's account, a default endpoint's keys, or a proxy."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("AWS_", "PG")) or name.lower().endswith("_proxy"):
                patch.delenv(name)
        for name, value in minio_server.ISOLATION.items():
            patch.setenv(name, value)
        yield


@pytest.fixture(scope="session")
def nginx(tmp_path_factory):
    root, scratch = tmp_path_factory.mktemp("www"), tmp_path_factory.mktemp("nginx")
    with required(), nginx_server.serving(root, scratch) as server:
        yield server


@pytest.fixture(scope="session")
def minio(tmp_path_factory):
    with required(), minio_server.serving(tmp_path_factory.mktemp("minio")) as server:
        yield server


@pytest.fixture(scope="session")
def postgresql():
    with required(), postgresql_server.serving() as server:
        yield server


@pytest.fixture
def proxy():
    """`proxy(server, delay=0)` puts a new one in front of nginx or MinIO."""
    with contextlib.ExitStack() as proxies:
        yield lambda server, delay=0.0: proxies.enter_context(proxying(server.port, delay))
