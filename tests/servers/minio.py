"""MinIO, with one bucket."""

import contextlib
import functools
import os
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tests.servers.programs import CONDA_PREFIX, HOST, find_program, free_port, get, running

BUCKET = "data"
KEY = "tester"
SECRET = "very-secret-key"
REGION = "us-east-1"

ISOLATION = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
}
"""With these, and no other AWS variable, a client finds no account and asks no other host."""


def storage_options(port: int) -> dict[str, Any]:
    """For the server, or for a proxy in front of it."""
    return {
        "key": KEY,
        "secret": SECRET,
        "endpoint_url": f"http://{HOST}:{port}",
        "client_kwargs": {"region_name": REGION},
    }


def environment(port: int) -> dict[str, str]:
    """The same as `storage_options`, in the usual variables."""
    return ISOLATION | {
        "AWS_ACCESS_KEY_ID": KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_ENDPOINT_URL": f"http://{HOST}:{port}",
        "AWS_DEFAULT_REGION": REGION,
    }


@dataclass
class Minio:
    port: int

    @functools.cached_property
    def client(self) -> Any:
        import botocore.session

        return botocore.session.Session().create_client(
            "s3",
            region_name=REGION,
            endpoint_url=f"http://{HOST}:{self.port}",
            aws_access_key_id=KEY,
            aws_secret_access_key=SECRET,
        )

    def put(self, objects: Mapping[str, bytes]) -> None:
        put = self.client.put_object
        with ThreadPoolExecutor(4) as threads:
            list(threads.map(lambda key: put(Bucket=BUCKET, Key=key, Body=objects[key]), objects))

    def put_folder(self, folder: Path, prefix: str) -> None:
        files = (path for path in folder.rglob("*") if path.is_file())
        self.put({f"{prefix}/{path.relative_to(folder)}": path.read_bytes() for path in files})

    def get(self, key: str) -> bytes:
        return bytes(self.client.get_object(Bucket=BUCKET, Key=key)["Body"].read())


@contextlib.contextmanager
def serving(scratch: Path) -> Iterator[Minio]:
    program = find_program(
        "minio", f"micromamba create -p {CONDA_PREFIX} -c conda-forge minio-server"
    )
    server = Minio(free_port())
    variables = {
        "HOME": str(scratch),
        "MINIO_BROWSER": "off",
        "MINIO_UPDATE": "off",
        "MINIO_ROOT_USER": KEY,
        "MINIO_ROOT_PASSWORD": SECRET,
        # By default the limit follows the memory, and requests beyond it are turned away.
        "MINIO_API_REQUESTS_MAX": "1000",
    }
    command = [program, "server", "--address", f"{HOST}:{server.port}", str(scratch / "objects")]
    is_ready = functools.partial(get, server.port, "/minio/health/cluster")
    with running(command, scratch / "output.log", is_ready, variables):
        server.client.create_bucket(Bucket=BUCKET)
        yield server
