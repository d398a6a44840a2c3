"""A file survives a failed write, also where pandas does the writing."""

import os
import zipfile

import pandas
import pytest

import kote
import kote.pandas as pd

pytestmark = pytest.mark.filterwarnings("ignore:zip and tar do not", "ignore:Duplicate name")


class Unwritable:
    def __repr__(self):
        raise ValueError("no text")

    def __reduce__(self):
        raise ValueError("no pickle")


class Subclass(pd.DataFrame):
    pass


@pytest.fixture(params=[0, 50_000], autouse=True)
def min_rows(request, monkeypatch):
    monkeypatch.setattr(kote.options, "min_rows", request.param)


@pytest.mark.parametrize("cls", [pd.DataFrame, Subclass])
@pytest.mark.parametrize("method", ["to_csv", "to_parquet", "to_pickle", "to_feather", "to_html"])
def test_a_failure_leaves_the_file(tmp_path, cls, method):
    path = tmp_path / "file"
    path.write_text("old")
    with pytest.raises(ValueError):
        getattr(cls({"a": [1, Unwritable()]}), method)(path)
    assert (path.read_text(), os.listdir(tmp_path)) == ("old", ["file"])


@pytest.mark.parametrize(("name", "mode"), [("a.csv", "w"), ("a.csv", "a"), ("a.zip", "a")])
def test_a_failure_after_some_rows(tmp_path, name, mode):
    path = tmp_path / name
    pd.Series([1, 2]).to_csv(path)
    before = path.read_bytes()
    with pytest.raises(UnicodeEncodeError):
        pd.Series(["a", "é"]).to_csv(path_or_buf=path, mode=mode, encoding="ascii", chunksize=1)
    assert (path.read_bytes(), os.listdir(tmp_path)) == (before, [name])


def test_appending_to_an_archive_keeps_its_members(tmp_path):
    path = tmp_path / "a.zip"
    for name in "xy":
        pd.Series([1]).to_csv(path, mode="a", compression={"method": "zip", "archive_name": name})
    with zipfile.ZipFile(path) as archive:
        assert archive.namelist() == ["x", "y"]


@pytest.mark.parametrize("kind", ["csv", "json", "parquet", "pickle", "feather"])
def test_a_file_is_replaced(tmp_path, assert_same, kind):
    for library in (pd, pandas):
        for rows in (5, 2):
            frame = library.DataFrame({"a": range(rows)})
            getattr(frame, f"to_{kind}")(tmp_path / f"{library.__name__}.gz")
    got = getattr(pd, f"read_{kind}")(tmp_path / "kote.pandas.gz")
    assert_same(got, getattr(pandas, f"read_{kind}")(tmp_path / "pandas.gz"))
