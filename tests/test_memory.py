"""`kote.Memory`."""

import datetime as dt
import subprocess
import sys
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas
import polars
import pyarrow as pa
import pytest

import kote

X, Y = [1.0, 0.0], [0.0, 1.0]
DAY = dt.timedelta(days=1)
RECENT_FOR_ONE_USER = """
    SELECT text FROM memory
    WHERE user_id = 'u1' AND ts > now() - INTERVAL 30 DAY
    ORDER BY cosineDistance(emb, q_vec) LIMIT 3
"""


def embed(texts):
    return [[text.count("a"), text.count("b")] for text in texts]


def ago(days):
    return dt.datetime.now(dt.UTC) - days * DAY


def texts(memory, query=X, **options):
    return memory.recall(query, **{"k": 100, **options})["text"].tolist()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "memory"


@pytest.fixture
def memory(path):
    with kote.Memory(path, embed) as opened:
        yield opened


def test_it_remembers_and_sql_reads_the_same_table(path):
    with kote.Memory(path, embed) as memory:
        assert list(memory.recall("a", where={"user_id": "u1"})) == ["text", "distance", "ts"]
        assert (len(memory), memory.forget(user_id="u1")) == (0, 0)
        memory.add("a", user_id="u2")
        memory.add("aa", user_id="u1", ts=ago(31))
        memory.add_many(["b", "ab", "aab", "abb"], user_id="u1")
    with pytest.raises(kote.ConnectionException):
        memory.recall("a")
    with kote.Memory(path) as memory, kote.profile() as profile:
        found = memory.recall(X, where={"user_id": "u1"}, within=30 * DAY)
    assert profile.plans == 1
    assert list(found) == ["text", "distance", "ts", "user_id"]
    assert found["text"].tolist() == ["aab", "ab", "abb"]
    assert found["distance"].tolist() == pytest.approx([1 - 2 / 5**0.5, 1 - 0.5**0.5, 1 - 5**-0.5])
    for q_vec in (X, np.array(X, "f4")):  # noqa: B007
        with kote.connect(path) as con:
            assert con.execute(RECENT_FOR_ONE_USER).fetchall() == [("aab",), ("ab",), ("abb",)]
        assert str(kote.query(RECENT_FOR_ONE_USER, path=path)) == '"aab"\n"ab"\n"abb"\n'


COLUMNS = {"text": ["x", "y"], "emb": [X, Y], "n": [1, 2]}


@pytest.mark.parametrize(
    "add",
    [
        lambda it: it.add_many(["x", "y"], [X, Y], n=[1, 2]),
        lambda it: it.add_many(np.array(["x", "y"]), np.eye(2), n=np.array([1, 2], "u1")),
        lambda it: it.add_many(iter("xy"), list(np.eye(2)), [{"n": 1}, {"n": 2}]),
        lambda it: it.add_many([{"text": "x", "emb": X, "n": 1}, {"text": "y", "emb": Y, "n": 2}]),
        lambda it: it.add_many(pandas.DataFrame(COLUMNS, index=[7, 3])),
        lambda it: it.add_many(pa.table(COLUMNS).to_pandas(types_mapper=pandas.ArrowDtype)),
        lambda it: it.add_many(pa.table(COLUMNS)),
        lambda it: it.add_many(polars.DataFrame(COLUMNS)),
    ],
)
def test_add_many(memory, add):
    assert (memory.add_many([]), add(memory)) == (0, 2)
    found = memory.recall(Y)[["text", "distance", "n"]]
    assert found.to_numpy().tolist() == [["y", 0, 2], ["x", 1, 1]]


def test_metadata_comes_back_and_can_be_asked_for(memory):
    given = {
        "flag": True,
        "big": 2**62 + 1,
        "share": 0.1,
        "raw": b"\0\xff",
        "day": dt.date(2026, 1, 2),
        "at": dt.datetime(2026, 1, 2, 3, tzinfo=dt.timezone(dt.timedelta(hours=9))),
        "id": uuid.UUID(int=5),
        "self": "x' or '1'='1",
        'a"; drop table memory; --': "? $1 \\",
        "select.é": "",
        "rowid": 7,
        "memory": "m",
    }
    memory.add("b")
    memory.add("a", **given, tags=["x", "y"])
    memory.add("a", **given, tags=["x", "y"])
    for key, value in given.items():
        found = memory.recall(X, where={key: value})[key].tolist()
        assert found == [pandas.Timestamp(value) if key == "day" else value] * 2
        assert texts(memory, where={key: None}) == ["b"]
    assert texts(memory, where={"big": 2**62}) == texts(memory, where={"self": "x"}) == []
    assert texts(memory, where={"tags": ["y", "z"]}) == ["a", "a"]


def test_where(memory):
    memory.add_many(["a", "ab", "b"], user=["u1", "u2", None], n=[1, 2, 3])
    assert texts(memory, where={"user": ["u1", "u2"], "n": {2, 3}}) == ["ab"]
    assert texts(memory, where={"user": ("u1", None)}) == ["a", "b"]
    assert texts(memory, where={"n": np.array([1.0, 3.0])}) == ["a", "b"]
    assert texts(memory, where={"user": []}) == texts(memory, k=0) == []
    assert memory.forget({"user": "u1"}, user="u2") == memory.forget(user=[]) == 0
    assert (memory.forget(text="ab"), texts(memory)) == (1, ["a", "b"])


@pytest.mark.parametrize(
    "where",
    [
        {"usr": "1"},
        {"usr": None},
        {"USER": "1"},
        {"true or user": "1"},
        {"emb": None},
        {1: 1},
        {"user": 1},
        {"user": True},
        {"user": ["1", 1]},
        {"user": float("nan")},
        {"user": {"$ne": "1"}},
        {"n": "1"},
        {"n": True},
        {"n": 1.5},
        {"n": 2**70},
        "user = '1'",
        "",
    ],
)
def test_a_doubtful_condition_is_refused(memory, where):
    memory.add_many(["a", "b"], user=["1", "01"], n=[1, 2])
    for call in (lambda: memory.recall(X, where=where), lambda: memory.forget(where)):
        with pytest.raises(ValueError, match=r"key|holds|hold |missing|where|exactly"):
            call()
    assert len(memory) == 2


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda it: it.forget(), "needs a condition"),
        (lambda it: it.forget({}), "needs a condition"),
        (lambda it: it.add("x", [1, 2, 3], new=1), "3 elements, but .* have 2"),
        (lambda it: it.add("x", [1, np.nan]), "NaN at position 2"),
        (lambda it: it.add("x", [1e39, 0]), "beyond FLOAT, at position 1"),
        (lambda it: it.add("x", [1, None]), "only numbers"),
        (lambda it: it.add("x", ["1", "2"]), "only numbers"),
        (lambda it: it.add("x", [X]), "shape"),
        (lambda it: it.add(None, X), "must be a string"),
        (lambda it: it.add("x", new=1, n="1"), "holds BIGINT"),
        (lambda it: it.add("x", n=True), "holds BIGINT"),
        (lambda it: it.add("x", n=0.5), "too large for DOUBLE"),
        (lambda it: it.add("x", share=2**53 + 1), "too large"),
        (lambda it: it.add("x", new=2**64), "exactly"),
        (lambda it: it.add("x", new={"a": 1}), "No column can hold"),
        (lambda it: it.add("x", N=1), "one column"),
        (lambda it: it.add("x", Text="y"), "one column"),
        (lambda it: it.add("x", distance=1), "Memory's own"),
        (lambda it: it.add("x", ts="today"), "must be a datetime"),
        (lambda it: it.add_many("ab"), "list of texts"),
        (lambda it: it.add_many({"text": "ab"}), "'text' needs a value for each text"),
        (lambda it: it.add_many({"text": ["x", "y"], "user": "u1"}), "'user' needs a value for"),
        (lambda it: it.add_many(["x", "y"], [X]), "each of 2 texts"),
        (lambda it: it.add_many(["x", "y"], [X, [1]]), "Embedding 1 has 1 elements, .* 2"),
        (lambda it: it.add_many(["x", "y"], [X, [np.nan, 1]]), "Embedding 1 has NaN"),
        (lambda it: it.add_many(["x", "y"], new=[1]), "2 texts, but 1 values"),
        (lambda it: it.add_many(["x", "y"], new=[1.5, True]), "bool and float"),
        (lambda it: it.add_many(["x", "y"], new=[0.5, 2**53 + 1]), "exactly"),
        (lambda it: it.recall([1, 2, 3]), "3 elements, but .* have 2"),
        (lambda it: it.recall([0, 0]), "zero vector"),
        (lambda it: it.recall(X, k=-1), "k must"),
        (lambda it: it.recall(X, within=0), "positive"),
        (lambda it: it.recall(X, half_life="30"), "positive"),
    ],
)
def test_bad_input_changes_nothing(memory, call, message):
    memory.add("a", n=2**60 + 1, share=0.5)
    before = memory.recall(X)
    with pytest.raises(kote.InvalidInputException, match=message):
        call(memory)
    pandas.testing.assert_frame_equal(memory.recall(X), before)


@pytest.mark.parametrize("path", [None, ""])
def test_a_missing_path_does_not_mean_a_memory_that_is_lost(path):
    with pytest.raises(ValueError, match="needs the path"):
        kote.Memory(path)


def test_vectors_as_models_give_them(path):
    with kote.Memory(path, lambda given: map(np.array, embed(given))) as memory:
        memory.add_many(["a", "ab"])
        memory.add("y", np.array([Y]))
        assert texts(memory, "a") == ["a", "ab", "y"]
        assert texts(memory, np.array([Y])) == ["y", "ab", "a"]


def test_weeks(memory):
    memory.add_many(["a", "aa"], ts=[ago(13), ago(15)])
    assert texts(memory, within="2 weeks") == ["a"]


def test_integers_become_doubles_when_a_fraction_comes(memory):
    memory.add("a", n=1)
    memory.add("a", n=2.0)
    assert memory.recall(X)["n"].dtype == "int64"
    memory.add("a", n=0.5)
    memory.add("a", n=3)
    assert memory.recall(X, k=4)["n"].tolist() == [1, 2, 0.5, 3]


def test_half_life(memory):
    memory.add("zero", [0, 0])
    memory.add("opposite", [-1, 0], ts=ago(9))
    memory.add("ancient", X, ts=ago(9000))
    memory.add("old", X, ts=ago(2))
    memory.add("new", [1, 1])
    assert texts(memory) == ["ancient", "old", "new", "opposite", "zero"]
    assert texts(memory, half_life="5 days") == ["old", "new", "ancient", "opposite", "zero"]
    assert texts(memory, half_life=3600) == ["new", "old", "ancient", "opposite", "zero"]
    assert texts(memory, within=dt.timedelta.max, k=1) == ["ancient"]
    assert (memory.forget(older_than=5 * DAY), texts(memory)) == (2, ["old", "new", "zero"])


def test_time_zones(memory, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        try:
            memory.add("a", ts=dt.datetime.now())
            memory.add("a", ts=pandas.Timestamp.now("America/Lima"))
            memory.add_many(["a"], ts=pandas.Series([pandas.Timestamp.now()]).dt.as_unit("ns"))
            memory.add_many(["a"], ts=pandas.Series([pandas.Timestamp.now("Asia/Dubai")]))
            memory.add_many(["a", "a"], ts=[None, np.datetime64(dt.datetime.now())])
        finally:
            patch.undo()
            time.tzset()
    times = memory.recall(X, k=9, within="1 hour")["ts"]
    assert (abs(times - ago(0)) < DAY / 24).tolist() == [True] * 6


def test_forgotten_rows_leave_the_disk(memory, path):
    vectors = np.random.default_rng(0).standard_normal((3001, 64)).astype("f4")
    names = ["~secret-name~" if n % 100 == 0 else "other" for n in range(3000)]
    memory.add_many([f"{it} said {n}" for n, it in enumerate(names)], vectors[:-1], user=names)
    memory.add("~secret-name~ said more", vectors[-1], user=names[0])

    def on_disk():
        files = b"".join(it.read_bytes() for it in path.parent.rglob("*") if it.is_file())
        return [it in files for it in (b"secret-name", vectors[100].data, vectors[-1].data)]

    assert on_disk() == [True] * 3
    assert memory.forget(user=names[0]) == 31
    memory.compact()
    assert on_disk() == [False] * 3
    assert (len(memory), texts(memory, vectors[7], k=1)) == (2970, ["other said 7"])


WRITER = """
import sys, kote
with kote.Memory(sys.argv[1]) as memory:
    for n in range(20):
        memory.add("x", [1, n], user=sys.argv[2], **{f"key {n % 5}": n})
"""


def test_processes_and_threads_share_one_memory(memory, path):
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, path, name]) for name in "pq"]
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda n: memory.add_many(["a", "b"], user="t", **{f"t{n}": n}), range(10)))
    assert [writer.wait(120) for writer in writers] == [0, 0]
    assert memory.recall(X, k=99)["user"].value_counts().to_dict() == dict.fromkeys("pqt", 20)
    assert len(memory.recall(X, where={"key 3": 8})) == 2


def test_another_table_of_that_name_is_left_alone(path):
    kote.connect(path).execute("create table memory (n integer)").close()
    with pytest.raises(kote.CatalogException, match="must be a table with the columns"):
        kote.Memory(path)
