"""Every block in the manual, run by itself as a reader would. docs/testing.md has the rules."""

import itertools
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import kote
from examples import sample_files
from kote.sql import command
from tests.manual.pages import PAGES, ROOT, blocks_of, prose_of, unmeasured
from tests.servers import minio as minio_server
from tests.servers.programs import HOST

SECONDS = 120
OUTPUTS = ("output", "output timed")
# These install, build or measure. `make` is checked against the Makefile.
NOT_RUN = ("pip install ", "python -m benchmarks", "make ")

BLOCKS = [block for page in PAGES for block in blocks_of(page)]


def is_run(block):
    if block.language == "sh":
        return not all(line.startswith(NOT_RUN) for line in commands_of(block))
    return block.language in ("python", "sql")


def commands_of(block):
    return [line for line in block.text.splitlines() if line and not line.startswith("#")]


def examples():
    for block, after in itertools.pairwise([*BLOCKS, None]):
        if is_run(block):
            has_output = after and after.language in OUTPUTS
            yield pytest.param(block, after if has_output else None, id=str(block))


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual") / "samples"
    sample_files.write(folder)
    return folder


@pytest.fixture(scope="module")
def on_web(nginx, samples):
    shutil.copytree(samples, nginx.root / "manual")
    return {"https://example.com/": f"{nginx.url}/manual/"}


@pytest.fixture(scope="module")
def on_s3(minio, samples):
    minio.put_folder(samples / "sales", "manual/sales")
    folder = f"{minio_server.BUCKET}/manual/"
    with pytest.MonkeyPatch.context() as patch:
        for name, value in minio_server.environment(minio.port).items():
            patch.setenv(name, value)
        yield {
            "s3://bucket/": f"s3://{folder}",
            "https://bucket.s3.amazonaws.com/": f"http://{HOST}:{minio.port}/{folder}",
            "'KEY', 'SECRET'": f"'{minio_server.KEY}', '{minio_server.SECRET}'",
        }


@pytest.fixture(scope="module")
def in_postgresql(postgresql, samples):
    postgresql.put("orders", pq.read_table(samples / "orders.parquet"))
    postgresql.execute("analyze orders")
    yield {"postgresql://ann@db.example.com/shop": postgresql.url}
    postgresql.execute("drop table orders")


SERVERS = {"https://example.com/": "on_web", "//bucket": "on_s3", "postgresql://": "in_postgresql"}


def with_local_addresses(text, request):
    for sign, fixture in SERVERS.items():
        if sign in text:
            for address, local in request.getfixturevalue(fixture).items():
                text = text.replace(address, local)
    for scheme, host in re.findall(r"(\w+)://(?:[^/@\s]*@)?([^/:\s]*)", text):
        is_local = host == HOST or (scheme, host) in [("s3", minio_server.BUCKET), ("sqlite", "")]
        assert is_local, f"no test server stands in for {scheme}://{host}"
    return text


@pytest.fixture
def fresh_start(samples, tmp_path, monkeypatch):
    """A folder of the sample files, the default options, and an empty default connection."""
    monkeypatch.chdir(shutil.copytree(samples, tmp_path / "samples"))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    kote.close()
    # A new `Options` has the defaults. Overriding them all also undoes what an example sets.
    defaults = type(kote.options)()
    names = [name for name, it in vars(type(defaults)).items() if isinstance(it, property)]
    with kote.options.override(**{name: getattr(defaults, name) for name in names}):
        yield


def run(language, text):
    if language == "python":
        exec(compile(text, "example.py", "exec"), {"__name__": "__main__"})
    elif language == "sql":
        assert command.main(["--command", text]) == 0
    else:
        subprocess.run(["sh", "-ec", text], stderr=subprocess.STDOUT, check=True, timeout=SECONDS)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("block", "output"), list(examples()))
def test_an_example_runs_and_prints_what_is_shown(block, output, fresh_start, request, capfd):
    run(block.language, with_local_addresses(block.text, request))
    printed = capfd.readouterr().out.strip("\n")
    if output and output.language == "output timed":
        assert unmeasured(printed) == unmeasured(output.text), printed
    elif output:
        assert printed == output.text.strip("\n")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_block_escapes(page):
    assert not re.search("```|~~~", prose_of(page)), "a fence is malformed"
    for before, block in itertools.pairwise([None, *blocks_of(page)]):
        if block.language in OUTPUTS:
            assert before and is_run(before), f"{block} is the output of nothing"
        elif block.language == "json":
            json.loads(block.text)
        elif block.language == "sh":
            set_aside = {line.startswith(NOT_RUN) for line in commands_of(block)}
            assert len(set_aside) == 1, f"{block} has both commands that are run and others"
        else:
            assert block.language in ("python", "sql", "text"), f"{block} has an unknown language"


def test_the_makefile_has_every_target_that_the_manual_names():
    rules = re.findall(r"^([\w -]+):(?!=)", (ROOT / "Makefile").read_text(), re.MULTILINE)
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    shell = "".join(block.text for block in BLOCKS if block.language == "sh")
    named = {*re.findall(r"`make\s+([a-z-]+)", text), *re.findall(r"(?m)^make ([a-z-]+)", shell)}
    assert {"demo", "test"} <= named <= set(" ".join(rules).split())
