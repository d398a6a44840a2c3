import duckdb
import pandas
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import kote
import kote.pandas as pd
from kote.errors import InvalidInputException
from kote.sources.patterns import matches


def write(folder, files):
    for name, contents in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(contents, str):
            (folder / name).write_text(contents)
        else:
            pq.write_table(pa.table(contents), folder / name)


@pytest.mark.parametrize(
    "pattern", ["*", "*.csv", "a?.csv", "[ab]*", "*/*", "**/*.csv", "d/**/x.csv", ".*", "**/.*"]
)
def test_patterns_mean_what_they_do_to_glob(tmp_path, pattern):
    names = ["a1.csv", "b.txt", ".c.csv", "d/x.csv", "d/e/f/x.csv", "d/.g/x.csv", "d/.h"]
    write(tmp_path, dict.fromkeys(names, "x\n1\n"))
    query = f"select filename from read_csv('{tmp_path}/{pattern}', filename = true)"
    found = [name.removeprefix(f"{tmp_path}/") for (name,) in kote.sql(query).fetchall()]
    assert found == sorted(name for name in names if matches(name, pattern))


def test_parquet_columns_are_matched_by_name(tmp_path, native, assert_same):
    first = {"a": [1, 2], "b": ["x", "y"], "c": [True, False], "d": [[1], []]}
    write(tmp_path, {"1.pq": first, "2.pq": {"e": [0], "b": ["z"], "a": [3]}, "3.pq": {"b": ["w"]}})
    expected = pandas.read_parquet(tmp_path).drop(columns="d")
    for location in (tmp_path, tmp_path / "*.pq", sorted(tmp_path.iterdir())):
        with native():
            frame = pd.read_parquet(location)
            assert frame.pop("d").tolist()[2:] == [None, None]
            assert_same(frame[frame.a.isna()], expected[expected.a.isna()])
            assert_same(frame, expected)


@pytest.mark.parametrize(
    "values", [["10", "9", "-1"], ["b", "a%20b", "c=d", ""], ["1", "3000000000"], ["2024-01-31"]]
)
@pytest.mark.parametrize("keywords", [{}, {"dtype_backend": "pyarrow"}, {"columns": ["k", "v"]}])
def test_partition_keys_have_the_dtypes_of_pandas(tmp_path, native, assert_same, values, keywords):
    root = tmp_path / "outer=1"
    write(root, {f"k={it}/n={n}/f": {"v": [n, 7]} for it in values for n in (2, 1)})
    for location in (root, sorted(root.glob("*/*/f"))):
        with native():
            frame = pandas.DataFrame(pd.read_parquet(location, **keywords))
        assert_same(frame, pandas.read_parquet(location, **keywords))


@pytest.mark.parametrize(
    "filters",
    [
        [("n", "=", 2)],
        [("n", "=", 5)],
        [("k", "in", ["b"]), ("v", ">", 1)],
        [[("k", "=", "b")], [("v", "=", 1)]],
        [[("k", "=", "b"), ("v", "=", 7)], [("n", "!=", 1)]],
        [("v", "=", 5)],
        [("v", "=", 99), ("k", "=", "b")],
    ],
)
def test_filters_on_keys_and_columns(tmp_path, assert_same, filters):
    write(tmp_path, {f"k={k}/n={n}/f": {"v": [n, 7]} for k in "abc" for n in (1, 2)})
    expected = pandas.read_parquet(tmp_path, filters=filters)
    assert_same(pd.read_parquet(tmp_path, filters=filters), expected)


def test_a_condition_on_a_key_skips_files(tmp_path):
    write(tmp_path, {f"k={k}/f.parquet": {"v": range(5_000)} for k in range(10)})

    def bytes_read(step):
        with kote.profile() as profile:
            step(pd.read_parquet(tmp_path)).v.sum()
        return profile.bytes_read

    whole = bytes_read(lambda df: df)
    assert bytes_read(lambda df: df[df.k == 3]) == whole / 10
    assert bytes_read(lambda df: df[df.k.isin([3, 4])]) == whole / 5


def test_csv_files_are_joined_by_name(tmp_path, native, assert_same):
    write(tmp_path, {"2.csv": "b,a,c\ny,2.5,1\n", "1.csv": "a,b\n1,x\n", "3.csv": "a,b\n"})
    expected = pandas.DataFrame({"a": [1, 2.5], "b": ["x", "y"], "c": [None, 1]})
    for location in (tmp_path, tmp_path / "*.csv", sorted(tmp_path.iterdir())):
        assert_same(pd.read_csv(location), expected)
    assert_same(pd.read_csv(tmp_path, index_col="b"), expected.set_index("b"))
    assert pd.read_csv(tmp_path, nrows=1).a.tolist() == [1]
    with pytest.raises(ValueError, match="one file only"):
        pd.read_csv(tmp_path, chunksize=1)


def test_a_real_name_is_no_pattern(tmp_path):
    write(tmp_path, {"a[1].csv": "x\n1\n", "a1.csv": "x\n2\n"})
    assert pd.read_csv(tmp_path / "a[1].csv").x.tolist() == [1]


@pytest.mark.parametrize("read", [pd.read_csv, pd.read_parquet, pd.read_feather])
def test_a_pattern_that_matches_nothing(tmp_path, read):
    with pytest.raises(FileNotFoundError, match=r"\*\.gone"):
        read(tmp_path / "*.gone")


def test_types_that_conflict_name_both_files(tmp_path):
    write(tmp_path, {"p/1.parquet": {"a": [1]}, "p/2.parquet": {"a": ["x"]}})
    write(
        tmp_path, {"1.csv": "a\n1\n", "2.csv": "a\nx\n", "1.json": '{"a":1}', "2.json": '{"a":"x"}'}
    )
    both = r"(?=.*/1\.)(?=.*/2\.).*column .a."
    for location in (tmp_path / "p", tmp_path / "p/*"):
        with pytest.raises(pa.ArrowInvalid, match=both):
            pd.read_parquet(location)
    with pytest.raises(ValueError, match=both):
        pd.read_csv(tmp_path / "*.csv")
    assert pd.read_csv(tmp_path / "*.csv", dtype=str).a.tolist() == ["1", "x"]
    for pattern in ("p/*.parquet", "*.json"):
        with pytest.raises(InvalidInputException, match=both):
            kote.sql(f"from '{tmp_path}/{pattern}'")


def test_a_bad_file_among_many_is_named(tmp_path):
    write(tmp_path, {"1.csv": "a\n1\n", "2.csv": "a\n1\n2,3,4\n"})
    with pytest.raises(pandas.errors.ParserError, match=r"2\.csv"):
        pd.read_csv(tmp_path / "*.csv")


@pytest.mark.parametrize("suffix", ["csv", "json", "parquet"])
def test_partitions_in_sql_are_those_of_duckdb(tmp_path, suffix):
    contents = {"csv": "v\n1\n", "json": '{"v": 1}', "parquet": {"v": [1]}}[suffix]
    keys = ("a", "__HIVE_DEFAULT_PARTITION__")
    folders = [f"day=2024-01-0{n}/k={k}/n={n}" for n in (1, 2) for k in keys]
    write(tmp_path, {f"{folder}/f.{suffix}": contents for folder in folders})
    query = f"from '{tmp_path}/**/*.{suffix}' where n > 1 order by all"
    ours = kote.sql(query)
    theirs = duckdb.connect(config={"autoinstall_known_extensions": False}).sql(query)
    assert (ours.columns, ours.fetchall()) == (theirs.columns, theirs.fetchall())
