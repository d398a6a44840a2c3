"""A real Jupyter kernel, reached through sockets in a private folder."""

import sys

import pandas
import pytest
from jupyter_client import KernelManager

SECONDS = 120
FRAME = "pd.DataFrame({'shop': ['north', 'south'] * 50, 'units': range(100)})"


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("k")
    with pytest.MonkeyPatch.context() as patch:
        for variable in "IPYTHONDIR", "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR":
            patch.setenv(variable, str(folder))
        patch.setenv("KOTE_MIN_ROWS", "0")
        manager = KernelManager(
            transport="ipc", ip=str(folder / "s"), connection_file=str(folder / "kernel.json")
        )
        manager.kernel_spec.argv[0] = sys.executable
        manager.start_kernel(cwd=folder)
    client = manager.blocking_client()
    try:
        client.start_channels()
        client.wait_for_ready(SECONDS)
        run(client, "%load_ext kote.pandas")
        run(client, f"import pandas as pd, kote\ndf = {FRAME}\ndf = df[df.units > 3]")
        yield client
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def run(client, code, status="ok"):
    """What the cell shows: its result by media type, or else its error."""
    shown = {}

    def collect(message):
        if message["msg_type"] in ("execute_result", "error"):
            shown.update(message["content"].get("data", message["content"]))

    reply = client.execute_interactive(code, output_hook=collect, timeout=SECONDS)["content"]
    assert reply["status"] == status, reply
    return shown


def test_the_extension_makes_pandas_kote(client):
    code = (
        "with kote.profile() as p:\n  df.groupby('shop').units.sum().tolist()\np.plans, p.fallbacks"
    )
    assert run(client, code)["text/plain"] == "(1, [])"


@pytest.mark.parametrize("cell", ["df", "df.units * 2", "df.groupby('shop').sum()"])
def test_cells_show_what_pandas_shows(client, cell):
    df = eval(FRAME, {"pd": pandas})
    want = eval(cell, {"df": df[df.units > 3]})
    html = {"text/html": want._repr_html_()} if want.ndim == 2 else {}
    assert run(client, cell) == {"text/plain": repr(want), **html}


def test_showing_a_long_frame_leaves_it_lazy(client):
    run(client, "from kote.pandas.face.state import is_lazy\nlong = df[df.units > 4]\nlong")
    assert run(client, "is_lazy(long)")["text/plain"] == "True"


@pytest.mark.parametrize(
    ("typed", "wanted"), [("df.uni", "units"), ("df.sort_v", "sort_values"), ("df['sh", "shop")]
)
def test_completion(client, typed, wanted):
    matches = client.complete(typed, reply=True, timeout=SECONDS)["content"]["matches"]
    assert any(wanted in match for match in matches), matches


def test_help(client):
    text = client.inspect("df.fillna", reply=True, timeout=SECONDS)["content"]["data"]["text/plain"]
    assert "limit" in text
    assert pandas.DataFrame.fillna.__doc__.strip().splitlines()[0] in text


def test_an_error_comes_from_its_own_cell(client):
    assert run(client, "numbers = df.shop.astype(int)", status="error")["ename"] == "ValueError"


def test_long_work_shows_a_bar(client):
    code = """
def draw_once(meter, *figures, update=kote.progress.Meter.update):
    update(meter, *figures)
    raise KeyboardInterrupt
from unittest.mock import patch
with patch("kote.progress.DELAY_SECONDS", 0), patch("kote.progress.Meter.update", draw_once):
    kote.execute("select max(sin(range)) from range(100000000000)")
"""
    texts = []
    client.execute_interactive(
        code,
        output_hook=lambda message: texts.append(message["content"].get("text", "")),
        timeout=SECONDS,
        stop_on_error=False,
    )
    *_, bar, blank, rest = "".join(texts).split("\r")
    assert bar.startswith("execute():") and "%|" in bar
    assert (blank.strip(), rest) == ("", "")
