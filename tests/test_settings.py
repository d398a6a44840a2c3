import os
import subprocess
import sys
import tempfile

import numpy as np
import pytest

from kote import machine, options
from kote.settings import engine_settings, tuned


def run_python(code, **variables):
    environment = {k: v for k, v in os.environ.items() if not k.startswith("KOTE_")} | variables
    return subprocess.run(
        [sys.executable, "-c", code], env=environment, capture_output=True, text=True
    )


@pytest.mark.parametrize(
    ("size", "expected"),
    [
        ("512MB", 512_000_000),
        ("512 mb", 512_000_000),
        ("1.5GiB", 3 << 29),
        ("2G", 2_000_000_000),
        ("4096", 4096),
        (np.int64(1 << 30), 1 << 30),
    ],
)
def test_memory_limit_takes_sizes(size, expected):
    with options.override(memory_limit=size):
        assert options.memory_limit == expected


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("threads", 0, ValueError),
        ("threads", 10**6, ValueError),
        ("threads", 1.5, TypeError),
        ("threads", True, TypeError),
        ("memory_limit", "lots", ValueError),
        ("memory_limit", "-1GB", ValueError),
        ("memory_limit", "99999999999TB", ValueError),
        ("memory_limit", 0, ValueError),
        ("memory_limit", None, TypeError),
        ("min_rows", -1, ValueError),
        ("temp_directory", "/no/such/folder", ValueError),
        ("temp_directory", 3, TypeError),
        ("progress", "no", TypeError),
    ],
)
def test_bad_value_is_refused_by_name_and_changes_nothing(name, value, error):
    before = repr(options)
    with pytest.raises(error, match=name):
        setattr(options, name, value)
    assert repr(options) == before


def test_misspelt_option_is_an_error():
    with pytest.raises(AttributeError):
        options.thread = 2
    with pytest.raises(TypeError, match="the options are threads"), options.override(thread=2):
        pass


def test_override_is_undone_when_a_later_value_is_bad(tmp_path):
    before = repr(options)
    with pytest.raises(ValueError), options.override(temp_directory=tmp_path, threads=0):
        pass
    assert repr(options) == before
    assert options.temp_directory == tempfile.gettempdir()


def test_engine_settings_are_rebuilt_only_on_change():
    first = engine_settings()
    assert engine_settings() is first
    with options.override(threads=3):
        assert engine_settings() is not first
    second = engine_settings()
    with tuned(morsel_rows=5):
        assert engine_settings() is not second


def test_defaults_come_from_the_environment(tmp_path):
    done = run_python(
        "import kote; print(kote.options)",
        KOTE_THREADS="3",
        KOTE_MEMORY_LIMIT="1GB",
        KOTE_TEMP_DIRECTORY=str(tmp_path),
        KOTE_MIN_ROWS="0",
        KOTE_PROGRESS="off",
    )
    assert done.stdout.strip() == (
        f"Options(threads=3, memory_limit=1000000000, temp_directory={str(tmp_path)!r}, "
        "min_rows=0, progress=False, request_timeout=30, request_retries=5, "
        "database_read_limit=1000000000)"
    )


def test_bad_variable_is_named():
    assert "KOTE_THREADS='many'" in run_python("import kote", KOTE_THREADS="many").stderr


@pytest.fixture
def cgroups(tmp_path, monkeypatch):
    def build(membership, files):
        for name, text in {"membership": membership, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)

    monkeypatch.setattr(machine, "_MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(machine, "_CGROUPS", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(16), raising=False)
    return build


def test_tightest_cgroup_ancestor_binds(cgroups):
    cgroups(
        "0::/pod/app\n",
        {
            "pod/cpu.max": "250000 100000\n",
            "pod/memory.max": "1000000\n",
            "pod/app/cpu.max": "max 100000\n",
            "pod/app/memory.max": "2000000\n",
        },
    )
    assert (machine.usable_cores(), machine.usable_memory()) == (3, 1_000_000)


def test_cgroup_version_1(cgroups):
    cgroups(
        "4:memory:/app\n3:cpu,cpuacct:/app\n",
        {
            "cpu,cpuacct/cpu.cfs_quota_us": "-1\n",
            "cpu,cpuacct/cpu.cfs_period_us": "100000\n",
            "cpu,cpuacct/app/cpu.cfs_quota_us": "50000\n",
            "cpu,cpuacct/app/cpu.cfs_period_us": "100000\n",
            "memory/app/memory.limit_in_bytes": "3000000\n",
        },
    )
    assert (machine.usable_cores(), machine.usable_memory()) == (1, 3_000_000)


def test_without_a_quota_affinity_decides(cgroups):
    cgroups("0::/\n", {"cpu.max": "max 100000\n"})
    assert machine.usable_cores() == 16
