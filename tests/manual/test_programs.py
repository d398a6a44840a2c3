"""The notebook and the scripts in examples/. tests/databases has `three_sources.py`."""

import contextlib
import json
import sys

import numpy as np
import pandas
import pytest
from jupyter_client import KernelManager

from examples import flights, remember
from tests.manual.pages import ROOT, unmeasured

SECONDS = 120
TOUR = ROOT / "examples" / "tour.ipynb"


@contextlib.contextmanager
def kernel(folder):
    """A real one, reached through sockets in `folder`."""
    with pytest.MonkeyPatch.context() as patch:
        for variable in "IPYTHONDIR", "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR":
            patch.setenv(variable, str(folder))
        manager = KernelManager(
            transport="ipc", ip=str(folder / "s"), connection_file=str(folder / "kernel.json")
        )
        manager.kernel_spec.argv[0] = sys.executable
        manager.start_kernel(cwd=folder)
    client = manager.blocking_client()
    try:
        client.start_channels()
        client.wait_for_ready(SECONDS)
        yield client
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def outputs_of(client, code):
    messages = []
    reply = client.execute_interactive(code, output_hook=messages.append, timeout=SECONDS)
    assert reply["content"]["status"] == "ok", reply["content"]
    return [it["content"] for it in messages if {"text", "data"} & it["content"].keys()]


def text_of(outputs):
    return "".join("".join(it.get("text") or it["data"]["text/plain"]) for it in outputs)


def test_the_tour_gives_its_saved_outputs(tmp_path_factory):
    cells = json.loads(TOUR.read_text(encoding="utf-8"))["cells"]
    code_cells = [cell for cell in cells if cell["cell_type"] == "code"]
    assert any(cell["outputs"] for cell in code_cells)
    with kernel(tmp_path_factory.mktemp("k")) as client:
        for cell in code_cells:
            shown = text_of(outputs_of(client, "".join(cell["source"])))
            assert unmeasured(shown) == unmeasured(text_of(cell["outputs"])), shown


def test_the_demo_on_made_up_flights(monkeypatch, capsys):
    planes = np.arange(1000) % 40
    made_up = {"tailnum": [f"N{n}" for n in planes], "arr_delay": planes - 5.0}
    monkeypatch.setattr(flights, "load_flights", lambda: pandas.DataFrame(made_up))
    monkeypatch.setattr("sys.argv", ["flights.py", "--rows", "2000"])
    flights.main()
    printed = capsys.readouterr().out
    assert "Scan flights.parquet [tailnum, arr_delay]" in printed
    assert "N39    850.0" in printed
    assert printed.count("The answers are equal. Calls that fell back to pandas: 0.") == 2


def test_remember_across_two_runs_with_a_toy_model(tmp_path, monkeypatch, capsys):
    topics = [("food", "peanuts", "meat"), ("pet", "animal", "cat", "greyhound"), ("comm", "to ")]

    def embed(texts):
        return np.array([[sum(map(text.count, words)) for words in topics] for text in texts], "f")

    monkeypatch.setattr(remember, "Embedder", lambda: embed)
    monkeypatch.setattr("sys.argv", ["remember.py", str(tmp_path / "memory")])
    remember.main()
    remember.main()
    lines = capsys.readouterr().out.splitlines()
    assert lines[1] == "6 facts from an earlier run."
    assert lines[2].startswith("ada: Which food") and "peanuts" in lines[2]
    assert lines[-1] == "ben, on animals, by SQL: I have a very old greyhound."
