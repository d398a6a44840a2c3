import fsspec
import pytest
from fsspec.implementations.memory import MemoryFileSystem

import kote
import kote.pandas as pd


@pytest.fixture
def memory():
    system = fsspec.filesystem("memory")
    system.mkdir("/kote")
    yield system
    system.rm("/kote", recursive=True)


def test_urls_and_objects_of_any_file_system(memory, sales, native, assert_same):
    memory.pipe({f"/kote/p/k={n}/a.parquet": sales.to_parquet() for n in (1, 2)})
    memory.pipe({f"/kote/{n}.csv": f"n\n{n}\n".encode() for n in (1, 2)})
    with native():
        assert_same(pd.read_parquet("memory://kote/p/k=1/a.parquet"), sales)
        assert pd.read_parquet("/kote/p", filesystem=memory).k.cat.categories.tolist() == [1, 2]
        assert pd.read_csv("memory://kote/*.csv").n.tolist() == [1, 2]
    assert kote.sql("select sum(k) from 'memory://kote/p/*/*.parquet'").fetchall() == [(180_000,)]
    with pytest.raises(FileNotFoundError, match="gone"):
        pd.read_parquet("memory://kote/gone")


def test_a_file_that_changes_is_an_error(memory, sales):
    memory.pipe("/kote/a.parquet", data := sales.to_parquet())
    frame = pd.read_parquet("memory://kote/a.parquet")
    memory.pipe("/kote/a.parquet", data[::-1])
    with pytest.raises(OSError, match=r"a\.parquet has changed"):
        frame.price.sum()


class Talkative(MemoryFileSystem):
    protocol = "talkative"

    def info(self, path, **keywords):
        raise RuntimeError(f"cannot log in with {self.storage_options}")


def test_its_errors_lose_their_secrets(told):
    fsspec.register_implementation("talkative", Talkative, clobber=True)
    with pytest.raises(OSError, match=r"a\.csv: cannot log in") as caught:
        pd.read_csv("talkative://a.csv", storage_options={"account": {"api_key": "hunter2"}})
    assert "hunter2" not in told(caught.value)
