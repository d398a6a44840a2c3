"""nginx, serving one folder over HTTP and HTTPS.

The same files are also under /whole/, where Range is ignored; /unversioned/, with no ETag and no
date; /gzip/, compressed on the way; and /private/, for the user "ann" with `PASSWORD`.
"""

import contextlib
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tests.servers.programs import HOST, find_program, free_port, get, running

PASSWORD = "open-sesame"

_CONFIGURATION = """
daemon off;
master_process off;
pid nginx.pid;
events {{ worker_connections 1024; }}
http {{
    log_format sizes '$status $body_bytes_sent $uri';
    access_log access.log sizes;
    client_body_temp_path temp;
    fastcgi_temp_path temp;
    proxy_temp_path temp;
    scgi_temp_path temp;
    uwsgi_temp_path temp;
    sendfile on;
    server {{
        listen {host}:{port};
        listen {host}:{tls_port} ssl;
        ssl_certificate certificate.pem;
        ssl_certificate_key key.pem;
        root "{root}";
        location = /ready {{ access_log off; return 200; }}
        location /whole/ {{ alias "{root}/"; max_ranges 0; }}
        location /unversioned/ {{ alias "{root}/"; etag off; add_header Last-Modified ""; }}
        location /gzip/ {{ alias "{root}/"; gzip_static always; }}
        location /private/ {{ alias "{root}/"; auth_basic files; auth_basic_user_file users; }}
    }}
}}
"""


class Logged(NamedTuple):
    status: int
    size: int
    path: str


@dataclass
class Nginx:
    root: Path
    port: int
    tls_port: int
    certificate: Path
    log: Path

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.port}"

    @property
    def tls_url(self) -> str:
        return f"https://{HOST}:{self.tls_port}"

    def take_log(self) -> list[Logged]:
        """The requests since the last call."""
        # There is one process, so it has logged all that it sent before it answers this.
        get(self.port, "/ready")
        lines = [line.split(" ", 2) for line in self.log.read_text().splitlines()]
        self.log.write_text("")
        return [Logged(int(status), int(size), path) for status, size, path in lines]

    def take_bytes_sent(self) -> int:
        return sum(request.size for request in self.take_log())


@contextlib.contextmanager
def serving(root: Path, scratch: Path) -> Iterator[Nginx]:
    program = find_program("nginx", "apt-get install nginx-light")
    server = Nginx(
        root, free_port(), free_port(), scratch / "certificate.pem", scratch / "access.log"
    )
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=test"
    names = f"-addext subjectAltName=IP:{HOST} -keyout key.pem -out {server.certificate.name}"
    openssl = find_program("openssl", "apt-get install openssl")
    subprocess.run(
        [openssl, *request.split(), *names.split()], cwd=scratch, check=True, capture_output=True
    )
    (scratch / "users").write_text(f"ann:{{PLAIN}}{PASSWORD}\n")
    (scratch / "nginx.conf").write_text(
        _CONFIGURATION.format(host=HOST, port=server.port, tls_port=server.tls_port, root=root)
    )
    command = [program, "-p", f"{scratch}/", "-c", "nginx.conf", "-e", "stderr"]
    with running(command, scratch / "output.log", lambda: get(server.port, "/ready")):
        yield server
