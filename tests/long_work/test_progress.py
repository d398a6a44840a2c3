import os
import pty
import re
import signal
import subprocess
import sys
import termios

import pytest

import kote
from kote import _engine, progress

ENDLESS = "select count(*) from range(3000000) a, range(3000000) b where (a.range ^ b.range) = 0.5"
# The query goes on until it has been looked at five times, however long that takes.
PROGRAM = f"""
import sys, kote, kote.progress as progress
progress.DELAY_SECONDS = float(sys.argv[1])
update, updates = progress.Meter.update, []
def counted(self, *figures):
    update(self, *figures)
    updates.append(figures)
    if len(updates) == 5:
        raise KeyboardInterrupt
progress.Meter.update = counted
try:
    kote.connect().execute({ENDLESS!r})
except KeyboardInterrupt:
    print("stopped", "tqdm" in sys.modules)
"""


def in_terminal(program, delay=0, stdout=None, interrupt_at=None, **variables):
    """All that the program writes to a terminal."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    command = [sys.executable, "-c", program, str(delay)]
    with subprocess.Popen(
        command, stdout=stdout or theirs, stderr=theirs, env=os.environ | variables
    ) as child:
        os.close(theirs)
        shown = b""
        with open(ours, "rb", buffering=0) as screen, pytest.raises(OSError):
            while more := screen.read(4096):
                shown += more
                if interrupt_at and interrupt_at in shown:
                    child.send_signal(signal.SIGINT)
                    interrupt_at = None
            raise OSError
    assert child.returncode == 0, shown
    return shown.decode()


def test_a_terminal_gets_one_bar_that_ctrl_c_clears():
    program = PROGRAM.replace("== 5", "< 0")
    *bars, blank, rest = in_terminal(program, interrupt_at=b"%|").rstrip().strip("\r").split("\r")
    assert all(re.match(r"execute\(\): +\d+%\|.*\| \d\d:\d\d$", bar) for bar in bars if bar)
    assert (bool(bars), blank.strip(), rest) == (True, "", "stopped True")


@pytest.mark.parametrize("how", [{"delay": 1e9}, {"KOTE_PROGRESS": "off"}])
def test_no_bar_and_no_import(how):
    assert in_terminal(PROGRAM, **how) == "stopped False\r\n"


def test_no_bar_in_a_pipe(python):
    child = python(PROGRAM, 0)
    assert (child.stdout, child.stderr) == ("stopped False\n", "")
    assert in_terminal(PROGRAM, stdout=subprocess.PIPE) == ""


class Bar:
    def __init__(self, desc, **_):
        self.name, self.n, self.start_t, self.shown, self.is_closed = desc, 0, 0, [], False

    def update(self, step):
        self.n += step
        self.shown.append(self.n)

    def close(self):
        self.is_closed = True


@pytest.fixture
def bars(monkeypatch):
    made = []

    def make(**options):
        made.append(Bar(**options))
        return made[-1]

    monkeypatch.setattr(progress, "_bar_class", lambda: make)
    monkeypatch.setattr(progress, "_is_watched", lambda: True)
    monkeypatch.setattr(progress, "DELAY_SECONDS", 0)
    return made


def test_the_fraction_never_goes_back(bars):
    with _engine.UserCall("outer"), _engine.UserCall("inner"):
        meter = _engine.call_meter()
        with progress.share(0.2):
            meter.update(1, 50, 100)
        for done, total in (50, 100), (50, 1000), (525, 1000), (0, 0), (1000, 1000):
            meter.update(2, done, total)
        meter.update(3, 1, 2)
    (bar,) = bars
    assert bar.shown == pytest.approx([95, 525, 525, 740, 740, 955, 976], abs=1)
    assert (bar.name, bar.is_closed) == ("outer", True)


def test_short_runs_before_the_bar_take_none_of_it(bars, monkeypatch):
    with _engine.UserCall("call"):
        monkeypatch.setattr(progress, "DELAY_SECONDS", 1e9)
        _engine.call_meter().update(1, 100, 100)
        monkeypatch.setattr(progress, "DELAY_SECONDS", 0)
        _engine.call_meter().update(2, 10, 100)
    assert bars[0].shown == pytest.approx([95], abs=1)


def test_files_share_the_bar_by_their_size(bars):
    with _engine.UserCall("call"):
        meter = _engine.call_meter()
        starts = [meter.position for _ in progress.each("abc", [1, 3, 1])]
    assert starts == pytest.approx([0, 0.19, 0.76])


def test_the_engine_reports_rows_scanned(bars, monkeypatch):
    update = progress.Meter.update

    def until_it_moves(meter, run, done, total):
        update(meter, run, done, total)
        if done:
            raise ZeroDivisionError(total)

    monkeypatch.setattr(progress.Meter, "update", until_it_moves)
    with pytest.raises(ZeroDivisionError) as caught:
        kote.connect().execute("select max(sin(range)) from range(100000000000)")
    assert caught.value.args[0] == pytest.approx(1e11)
    assert [bar.is_closed for bar in bars] == [True]


def test_sql_sets_the_option():
    with kote.options.override(progress=True):
        connection = kote.connect()
        connection.execute("pragma disable_progress_bar")
        assert not kote.options.progress
        connection.execute("set enable_progress_bar = true")
        assert kote.options.progress
