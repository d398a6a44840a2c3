"""A pytest plugin that picks the tests to run, and writes a line of JSON as each one ends."""

import gc
import json
import math
import pathlib
import zlib
from collections import defaultdict

import pytest

import kote

_NETWORK_MARKS = frozenset({"network", "db", "clipboard"})
_NETWORK_FIXTURES = frozenset({"httpserver", "moto_server"})


def pytest_addoption(parser):
    parser.addoption("--record", type=pathlib.Path, help="append the results to this file")
    parser.addoption("--only", type=pathlib.Path, help="a JSON list of the tests to run")
    parser.addoption("--sample", type=int, default=1)


def pytest_configure(config):
    config.pluginmanager.register(Recorder(config.option.record))


def pytest_collection_modifyitems(config, items):
    items[:] = [item for item in items if not _uses_network(item)]
    if config.option.only:
        wanted = set(json.loads(config.option.only.read_text()))
        items[:] = [item for item in items if _name(item) in wanted]
    if config.option.sample > 1:
        items[:] = _sample(items, config.option.sample)
    # Otherwise every full collection walks all the tests.
    gc.freeze()


def _name(node):
    return node.nodeid.removeprefix("tests/")


def _uses_network(item):
    marks = {mark.name for mark in item.iter_markers()}
    return bool(marks & _NETWORK_MARKS or _NETWORK_FIXTURES.intersection(item.fixturenames))


def _sample(items, step):
    """One in `step` of each function's parametrisations, rounded up. A hash picks them."""
    functions = defaultdict(list)
    for item in items:
        functions[item.nodeid.partition("[")[0]].append(item)
    kept = set()
    for cases in functions.values():
        cases.sort(key=lambda item: zlib.crc32(item.nodeid.encode()))
        kept.update(cases[: math.ceil(len(cases) / step)])
    return [item for item in items if item in kept]


class Recorder:
    def __init__(self, path):
        self._file = path.open("a", buffering=1)
        self._result = {}

    def pytest_unconfigure(self):
        self._file.close()

    def pytest_runtest_logstart(self):
        self._result = {"outcome": "passed"}

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self):
        # Fixtures are left out: a plan that only builds the input says little about the test.
        with kote.profile() as profile:
            try:
                return (yield)
            finally:
                reasons = {f"{item.call}: {item.reason}" for item in profile.fallbacks}
                self._result.update(plans=profile.plans, fallbacks=sorted(reasons))

    def pytest_runtest_logreport(self, report):
        if report.failed:
            crash = getattr(report.longrepr, "reprcrash", None)
            error = crash.message if crash else str(report.longrepr)
            self._result.update(outcome="failed", error=" ".join(error.split())[:300])
        elif report.skipped:
            self._result["outcome"] = "xfailed" if hasattr(report, "wasxfail") else "skipped"
        if report.when == "teardown":
            self._result["forced"] = ("forced", True) in report.user_properties
            print(json.dumps({"test": _name(report), **self._result}), file=self._file)
