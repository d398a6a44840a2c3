"""Layers depend one way. Imports inside functions and under `TYPE_CHECKING` count too."""

import ast
import functools
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent

# A line is a layer, the lowest first. Each name is a module or a folder, which may use only the
# lines before its own. Names on one line may not use each other.
LAYERS = {
    "engine": """
        column
        expr
        plan
        exec
        io
    """,
    "src/kote": """
        _engine  arrow_release  errors  locks  machine  signals
        messages  profiling  settings  sql_types
        capacity  progress  running
        sources
        sinks  sql_writing
        store
        sql
        memory  module_functions  pandas
        __init__  __main__
    """,
    "src/kote/sql": """
        __init__  syntax  value
        configuration  failures
        catalog  scalars
        analytics  parameters
        binder
        readers  results
        environment
        bound_queries  statements
        session
        relations
        connection
        clickhouse  command
    """,
    "src/kote/pandas": """
        internals
        plans
        elementwise
        face
        lowerings  explaining  sql_statement  sql_tables
        runner
        __init__  __main__  api  arrays  errors  io  plotting  testing  tseries
    """,
}

# Where a library's headers may be included. The first pattern that fits a header decides.
HEADERS = {
    r"Python\.h|nanobind/|numpy/": ["bindings/"],
    # Arrow's C interface is plain structs, which Python hands over in capsules.
    r"arrow/c/": ["engine/io/", "bindings/"],
    r"arrow/|parquet/": ["engine/io/", "engine/expr/text/arrow_bridge.cpp"],
    r"(\.\./)*bindings/": ["bindings/"],
}

_INCLUDE = re.compile(r'^\s*#\s*include\s*[<"]([^>"]+)[>"]', re.MULTILINE)
_SOURCES = (".h", ".cpp", ".py", ".pyi")


def sources_in(folder):
    return sorted(path for path in folder.rglob("*") if path.suffix in _SOURCES)


@functools.cache
def used_by(file, root):
    """The path of each header or module that a file names, without a suffix for a module."""
    text, used = file.read_text(encoding="utf-8"), []
    if file.suffix in (".h", ".cpp"):
        for header in _INCLUDE.findall(text):
            start = file.parent if header.startswith(".") else root / "engine"
            used.append((start / header).resolve())
        return used
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Import):
            used += [root.joinpath("src", *it.name.split(".")) for it in node.names]
        elif isinstance(node, ast.ImportFrom):
            start = file.parents[node.level - 1] if node.level else root / "src"
            module = start.joinpath(*(node.module or "").split("."))
            used += [module / it.name for it in node.names]
    return used


def layer_faults(root, folder, table):
    top = root / folder
    ranks = {name: rank for rank, line in enumerate(table.split("\n")) for name in line.split()}
    owners = {file: Path(file.relative_to(top).parts[0]).stem for file in sources_in(top)}
    present = set(owners.values())
    faults = [f"{folder}/{name} has no layer" for name in present - ranks.keys()]
    faults += [f"{folder}/{name} does not exist" for name in ranks.keys() - present]
    for file, owner in owners.items():
        for path in used_by(file, root):
            if not path.is_relative_to(top):
                continue
            # A name that is not a module's is defined by the package itself.
            used = next((it for it in path.relative_to(top).parts[:1] if it in present), "__init__")
            if used != owner and {used, owner} <= ranks.keys() and ranks[used] >= ranks[owner]:
                faults.append(f"{file.relative_to(root)} uses {used}")
    return sorted(set(faults))


def header_faults(root):
    faults = []
    for file in sources_in(root / "engine") + sources_in(root / "bindings"):
        name = file.relative_to(root).as_posix()
        for header in _INCLUDE.findall(file.read_text(encoding="utf-8")):
            places = next((it for kind, it in HEADERS.items() if re.match(kind, header)), [""])
            if not name.startswith(tuple(places)):
                faults.append(f"{name} includes {header}")
    return faults


@pytest.mark.parametrize("folder", LAYERS)
def test_layers_depend_one_way(folder):
    faults = layer_faults(ROOT, folder, LAYERS[folder])
    assert not faults, "\n".join(faults)


def test_libraries_headers_stay_in_their_places():
    assert header_faults(ROOT) == []


def write_tree(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


@pytest.mark.parametrize(
    ("text", "used"),
    [
        ("import app.high.module", "high"),
        ("from app import high", "high"),
        ("from app.high.module import name", "high"),
        ("from ..high import module", "high"),
        ("def later():\n    from app.high import module", "high"),
        ("if TYPE_CHECKING:\n    from app.high import module", "high"),
        ("from app.beside import name", "beside"),
        ("from app import name", "__init__"),
        ("import app", "__init__"),
    ],
)
def test_an_import_that_does_not_go_down_is_caught(tmp_path, text, used):
    files = {
        "src/app/__init__.py": "from app import high",
        "src/app/high/module.py": "from app import beside, low",
        "src/app/beside.py": "import os",
        "src/app/low/module.py": text,
    }
    write_tree(tmp_path, files)
    faults = layer_faults(tmp_path, "src/app", "low beside \n high \n __init__")
    assert faults == [f"src/app/low/module.py uses {used}"]


@pytest.mark.parametrize("header", ["high/b.h", "../high/b.h"])
def test_an_include_that_goes_up_is_caught(tmp_path, header):
    files = {"engine/low/a.h": f'#include "{header}"', "engine/high/b.h": '#include "low/a.h"'}
    write_tree(tmp_path, files)
    assert layer_faults(tmp_path, "engine", "low \n high") == ["engine/low/a.h uses high"]


def test_the_table_must_name_just_what_there_is(tmp_path):
    write_tree(tmp_path, {"engine/new/a.h": ""})
    faults = layer_faults(tmp_path, "engine", "old")
    assert faults == ["engine/new has no layer", "engine/old does not exist"]


@pytest.mark.parametrize(
    ("file", "header"),
    [
        ("engine/io/a.cpp", "Python.h"),
        ("engine/io/a.cpp", "nanobind/nanobind.h"),
        ("engine/io/a.cpp", "../../bindings/gil.h"),
        ("engine/exec/a.cpp", "arrow/c/abi.h"),
        ("engine/exec/a.cpp", "parquet/metadata.h"),
        ("bindings/a.cpp", "arrow/table.h"),
    ],
)
def test_a_header_out_of_place_is_caught(tmp_path, file, header):
    write_tree(tmp_path, {file: f"#include <{header}>"})
    assert header_faults(tmp_path) == [f"{file} includes {header}"]
