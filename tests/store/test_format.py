"""What version 1 of the format promises. A change that fails here needs a new version."""

import dataclasses
import json
import pathlib
import shutil

import pytest

import kote
from kote._engine import SegmentFile
from kote.sql.catalog.stored_definitions import NODES
from tests.store.scenes import afresh, rows

_HERE = pathlib.Path(__file__).parent
_NAMES = ["empty", "every_type", "groups", "made", "syntax", "turned"]


@pytest.fixture
def old(path):
    shutil.copytree(_HERE / "version_1", path)
    return afresh(path)


@pytest.fixture(scope="module")
def in_memory():
    return kote.connect().execute((_HERE / "version_1.sql").read_text(encoding="utf-8"))


def test_it_has_what_its_statements_make_today(old, in_memory):
    for _ in range(2):
        assert rows(old, "show tables") == [(name,) for name in _NAMES]
        for sql in (f"{verb} {name}" for name in _NAMES for verb in ("describe", "from")):
            assert repr(rows(old, sql)) == repr(rows(in_memory, sql)), sql
        old.execute("checkpoint")


def test_its_statistics_rule_out_no_row_that_matches(old, in_memory):
    for name, type, *_ in rows(in_memory, "describe every_type"):
        texts = rows(in_memory, f"select {name}::text from every_type where id in (1, 3, 15, 100)")
        for (text,) in texts:
            test = "is null" if text is None else f"= ?::{type}"
            query = f"select id from every_type where {name} {test}", *[text] * (text is not None)
            assert rows(old, *query) == rows(in_memory, *query), query


def test_its_rules_hold(old):
    taken = "(50, '00000002-0000-4000-8000-ffffffffffff')"
    for values in ["(3, null)", "(18, null)", "(-1, null)", taken]:
        with pytest.raises(kote.ConstraintException):
            old.execute(f"insert into every_type (id, code) values {values}")
    assert rows(old, "insert into every_type (id) values (7) returning added") == [("ab",)]
    assert rows(old, "insert into empty default values returning a") == [(7,)]


def test_syntax_nodes_keep_their_names_fields_and_defaults():
    for name, pinned in json.loads((_HERE / "version_1_nodes.json").read_text()).items():
        fields = {it.name: it.default for it in dataclasses.fields(NODES[name])}
        required = [it for it, default in fields.items() if default is dataclasses.MISSING]
        assert required == pinned["required"]
        defaults = {it: fields[it] for it in pinned["defaults"]}
        assert json.loads(json.dumps(defaults)) == pinned["defaults"]


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (b"a", 0xD24EC4F1A98C6E5B),
        (b"abc", 0x44BC2CF5AD770999),
        (b"Nobody inspects the spammish repetition", 0xFBCEA83C8A378BF1),
    ],
)
def test_the_checksum_is_xxh64(data, expected):
    assert SegmentFile.checksums_of(memoryview(data)) == expected.to_bytes(8, "little")
