"""PostgreSQL, with one user who must give a password, and text sorted as a dictionary sorts it."""

import contextlib
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tests.servers.programs import HOST, find_program, free_port

USER = "ann"
PASSWORD = "tiger-lily"

_SECONDS = 120


@dataclass
class PostgreSql:
    port: int

    @property
    def url(self) -> str:
        return f"postgresql://{USER}:{PASSWORD}@{HOST}:{self.port}/postgres"

    def execute(self, sql: str) -> list[tuple[Any, ...]]:
        """Runs in a session of its own, and fails rather than wait for a lock."""
        import psycopg

        with psycopg.connect(self.url, autocommit=True, options="-c lock_timeout=1") as connection:
            cursor = connection.execute(sql.encode())
            return cursor.fetchall() if cursor.description else []

    def put(self, name: str, table: Any) -> None:
        """Makes a table of a `pyarrow.Table`, in place of any other."""
        from adbc_driver_postgresql import dbapi

        with dbapi.connect(self.url, autocommit=True) as connection, connection.cursor() as cursor:
            cursor.adbc_ingest(name, table, mode="replace")


@contextlib.contextmanager
def serving() -> Iterator[PostgreSql]:
    versions = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    initdb = find_program("initdb", "apt-get install postgresql", versions)
    server = PostgreSql(free_port())
    # The server refuses to run as root, and another user cannot enter pytest's folders.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="postgresql-") as scratch:
        Path(scratch, "password").write_text(PASSWORD)
        if user:
            shutil.chown(scratch, user)

        def run(program: str, *arguments: str) -> None:
            command = [str(Path(initdb).resolve().with_name(program)), "-D", "data", *arguments]
            done = subprocess.run(
                command, cwd=scratch, user=user, capture_output=True, text=True, timeout=_SECONDS
            )
            if done.returncode:
                raise RuntimeError(f"{program} failed:\n{done.stdout}{done.stderr}")

        text = "--encoding=UTF8 --locale=C --locale-provider=icu --icu-locale=en"
        run("initdb", *f"-U {USER} --pwfile=password --auth=password --no-sync {text}".split())
        settings = f"-h {HOST} -p {server.port} -k '' -F -c timezone=UTC -c autovacuum=off"
        run("pg_ctl", "start", "--wait", "--log=output.log", "-o", settings)
        try:
            yield server
        finally:
            run("pg_ctl", "stop", "--mode=immediate")
