import json
import subprocess
import sys

import pytest

from kote.sql.command import main


@pytest.fixture
def run(capsys):
    return lambda *arguments: (main(arguments), *capsys.readouterr())


def test_formats(run):
    query = "select range as n, 'a,b' as s from range(50)"
    assert run("--csv", f"{query} limit 1") == (0, 'n,s\n0,"a,b"\n', "")
    assert run("--format", "jsonl", f"{query} limit 1")[1] == '{"n":0,"s":"a,b"}\n'
    assert json.loads(run("--json", query)[1]) == [{"n": n, "s": "a,b"} for n in range(50)]
    assert run("-c", query)[1].count("│ a,b") == 50


def test_a_file_runs_until_a_statement_fails(run, tmp_path):
    (path := tmp_path / "q.sql").write_text(
        "create table t as select 1 a; from t; from u; select 2"
    )
    for arguments in (["-f", str(path)], [str(path)]):
        status, output, errors = run("--csv", *arguments)
        assert (status, output) == (1, "a\n1\n") and errors.startswith("Catalog Error")


@pytest.mark.parametrize("arguments", [["-f", "no such file"], ["--format", "xml", "select 1"]])
def test_bad_usage(run, arguments):
    with pytest.raises(SystemExit, match="2"):
        run(*arguments)


def test_standard_input_and_a_reader_that_stops():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-m", "kote", "--csv"], **pipes) as process:
        process.stdin.write(b"from range(1000000000000)")
        process.stdin.close()
        assert process.stdout.readline() == b"range\n"
        process.stdout.close()
        assert (process.wait(), process.stderr.read()) == (141, b"")
