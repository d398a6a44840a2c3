import itertools
import traceback
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas
import pytest

import kote
from tests.servers import minio as minio_server

_numbers = itertools.count()


@dataclass
class Site:
    """A new folder that nginx serves."""

    folder: Path
    nginx: object

    def url(self, name, server=None, under=""):
        return f"{(server or self.nginx).url}/{under}{self.folder.name}/{name}"


@pytest.fixture
def site(nginx):
    folder = nginx.root / f"site{next(_numbers)}"
    folder.mkdir()
    nginx.take_log()
    return Site(folder, nginx)


@dataclass
class Bucket:
    """A new folder on MinIO."""

    prefix: str
    minio: object

    def url(self, name=""):
        return f"s3://{minio_server.BUCKET}/{self.prefix}/{name}"

    def put(self, objects):
        self.minio.put({f"{self.prefix}/{name}": data for name, data in objects.items()})

    def put_folder(self, folder):
        self.minio.put_folder(folder, self.prefix)

    def get(self, name):
        return self.minio.get(f"{self.prefix}/{name}")

    def options(self, server=None):
        return minio_server.storage_options((server or self.minio).port)


@pytest.fixture
def bucket(minio, monkeypatch):
    """The usual AWS variables point to it too."""
    for name, value in minio_server.environment(minio.port).items():
        monkeypatch.setenv(name, value)
    return Bucket(f"folder{next(_numbers)}", minio)


@pytest.fixture(scope="session")
def sales():
    random, rows = np.random.default_rng(6), 60_000
    return pandas.DataFrame(
        {
            "id": np.arange(rows),
            "town": random.choice(["Bath", "Hull", "Ely", None], rows),
            "price": random.integers(0, 10**6, rows),
            "score": random.random(rows),
            "note": [f"note {number:x}" for number in random.integers(0, 2**40, rows)],
        }
    ).astype({"town": "str"})


@pytest.fixture
def impatient():
    with kote.options.override(request_retries=2):
        yield


@pytest.fixture(scope="session")
def told():
    """All that an error and those behind it could show."""

    def text_of(error):
        if error is None:
            return ""
        own = "".join(traceback.format_exception_only(error)) + repr(error) + repr(vars(error))
        return own + text_of(error.__cause__) + text_of(error.__context__)

    return text_of
