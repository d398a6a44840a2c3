import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from kote.sources.listing import list_files


def test_folder_is_listed_as_pyarrow_lists_it(tmp_path):
    folder = tmp_path / "_parent"
    names = ["b", "a/z", "a.parquet", "a-1/x", "B", "10", "9", "é", "a/deep/er", "x_y"]
    ignored = ["_SUCCESS", ".b.crc", "_temporary/0", "a/.hidden/1", "a/_metadata"]
    for name in names + ignored:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table({"n": [1]}), folder / name)
    (folder / "link").symlink_to(folder / "b")
    (folder / "linked_folder").symlink_to(folder / "a")
    (folder / "dangling").symlink_to(folder / "nowhere")
    files = list_files(str(folder))
    assert files == ds.dataset(folder).files
    assert len(files) == len(names) + 3


def test_a_named_file_is_never_ignored():
    assert list_files("_a") == ["_a"]
