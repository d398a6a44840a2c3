"""`Series.vec`."""

import numpy as np
import pandas
import pyarrow as pa
import pytest

import kote
import kote.pandas as pd

MATRIX = np.random.default_rng(0).standard_normal((30, 19)).astype("f4")
QUERY = MATRIX[4] + MATRIX[9]


def in_arrow(type):
    return pandas.array([*MATRIX.tolist(), None], pandas.ArrowDtype(type))


CELLS = {
    "arrays": [*MATRIX, None],
    "lists": [*MATRIX.tolist(), np.nan],
    "mixed": [tuple(MATRIX[0]), MATRIX[1].astype("f8"), *MATRIX[2:], pandas.NA],
    "fixed": in_arrow(pa.list_(pa.float32(), 19)),
    "arrow lists": in_arrow(pa.list_(pa.float64())),
}


@pytest.mark.parametrize("form", CELLS)
def test_measures(form):
    series = pd.Series(CELLS[form], index=np.arange(31) * 2, name="emb")
    m, q = MATRIX.astype("f8"), QUERY.astype("f8")
    cosines = m @ q / np.linalg.norm(m, axis=1) / np.linalg.norm(q)
    for got, values in [
        (series.vec.cosine_distance(QUERY), 1 - cosines),
        (series.vec.cosine_similarity(QUERY.tolist()), cosines),
        (series.vec.l2_distance(QUERY), np.linalg.norm(m - q, axis=1)),
        (series.vec.inner_product(QUERY), m @ q),
        (series.vec.norm(), np.linalg.norm(m, axis=1)),
    ]:
        want = pandas.Series([*values, np.nan], index=series.index, name="emb")
        pandas.testing.assert_series_equal(got, want, rtol=1e-12)


@pytest.mark.parametrize("form", CELLS)
def test_filter_distance_and_nsmallest_run_in_the_engine(form, native):
    is_arrow = not isinstance(CELLS[form], list)
    df = pd.DataFrame({"emb": CELLS[form], "n": np.arange(31)})
    query = QUERY.copy()
    with native() as profile:
        odd = df[df.n % 2 == 1]
        nearest = odd.assign(d=odd.emb.vec.l2_distance(query)).nsmallest(3, "d")
        query[:] = 0
        early = profile.plans
        got = pandas.DataFrame(nearest)
        assert (early, profile.plans) == (0, 1) or not is_arrow
    want = 1 + 2 * np.argsort(np.linalg.norm(MATRIX[1::2] - QUERY, axis=1))[:3]
    assert got.n.tolist() == got.index.tolist() == want.tolist()


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_a_later_write_into_a_cell_changes_no_result(dtype, native):
    matrix = MATRIX.astype(dtype)
    df = pd.DataFrame({"emb": list(matrix), "n": np.arange(30)})
    with native():
        results = [df.emb.vec.norm(), df[df.n > 9].emb.vec.norm()]
    matrix[:] = 0
    norms = np.linalg.norm(MATRIX.astype("f8"), axis=1)
    np.testing.assert_allclose(results[0], norms)
    np.testing.assert_allclose(results[1], norms[10:])


@pytest.mark.parametrize("min_rows", [0, 10**6])
def test_a_zero_vector_ranks_after_an_opposite_one(min_rows):
    with kote.options.override(min_rows=min_rows):
        series = pd.Series([np.zeros(2), np.array([-1.0, 0])])
        distances = series.vec.cosine_distance([1, 0])
        assert distances.nsmallest(1).index.tolist() == [1]
        assert distances.tolist() == [2, np.nextafter(2, 0)]
        assert series.vec.cosine_similarity([1, 0]).nlargest(1).index.tolist() == [1]


def test_small_frames_and_files(tmp_path):
    pandas.DataFrame({"emb": list(MATRIX)}).to_parquet(tmp_path / "v.parquet")
    for min_rows in (0, 10**6):
        with kote.options.override(min_rows=min_rows):
            df = pd.read_parquet(tmp_path / "v.parquet")
            df["d"] = df.emb.vec.cosine_distance(MATRIX[7])
            assert df.nsmallest(1, "d").index.tolist() == [7]
            assert df.emb.iloc[:0].vec.norm().tolist() == []


def test_zero_and_nan():
    series = pd.Series([[0, 0], [np.nan, 1], [1, 1]])
    np.testing.assert_array_equal(series.vec.cosine_distance([2, 2]), [2, np.nan, 0])
    np.testing.assert_array_equal(series.vec.cosine_similarity([0, 0]), [-1, np.nan, -1])


def test_errors_come_at_the_call_and_only_from_the_rows_that_are_left():
    df = pd.DataFrame({"emb": [[3, 4], [1, 2, 3], "text"], "n": [0, 1, 2]})
    assert df[df.n < 1].emb.vec.l2_distance([0, 0]).tolist() == [5]
    with pytest.raises(ValueError, match="has 2 elements, but a vector has 3"):
        df[df.n < 2].emb.vec.l2_distance([0, 0])
    with pytest.raises(TypeError, match="arrays of numbers"):
        df.emb.vec.norm()
    for query, message in ([1, np.nan], "nan at index 1"), ([[1, 2]], "shape"), ([], "shape"):
        with pytest.raises(ValueError, match=message):
            df[df.n < 1].emb.vec.dot(query)
    assert not hasattr(df.n, "vec")


def test_pandas_is_unchanged_and_a_label_comes_first(lazy):
    assert not hasattr(pandas.Series, "vec")
    assert not hasattr(pandas.Series([[1.0]]), "vec")
    row = pandas.Series({"vec": [1.0], "other": [2.0]})
    assert pd.Series(row).vec == lazy(row).vec == [1.0]
    assert pd.DataFrame({"vec": [[1.0]]}).vec.vec.norm().tolist() == [1]
