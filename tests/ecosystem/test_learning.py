"""scikit-learn fits the same models to lazy frames."""

import pytest
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler


def preparation():
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    return ColumnTransformer(
        [
            ("numbers", numbers, make_column_selector(dtype_include="float")),
            ("words", OneHotEncoder(sparse_output=False), ["shop", "size"]),
        ]
    )


def test_a_pipeline_on_split_data(both, assert_same):
    def fit(df):
        x, new_x, y, new_y = train_test_split(
            df.drop(columns="is_bulk"), df.is_bulk, stratify=df.is_bulk, random_state=0
        )
        model = make_pipeline(preparation(), LogisticRegression()).fit(x, y)
        errors = confusion_matrix(new_y, model.predict(new_x))
        return new_x, model.feature_names_in_, model.predict_proba(new_x).round(9), errors

    assert_same(*both(fit))


def test_cross_validation(both):
    model = make_pipeline(preparation(), Ridge())
    got, want = both(lambda df: cross_val_score(model, df, df.units, cv=3, error_score="raise"))
    assert got == pytest.approx(want, rel=1e-12)


def test_frames_as_output(both, assert_same):
    def transform(df):
        halved = FunctionTransformer(lambda part: part.assign(total=part.total / 2))
        return make_pipeline(halved, preparation()).set_output(transform="pandas").fit_transform(df)

    assert_same(*both(transform), rtol=1e-12)


def test_categoricals_are_recognised(both, assert_same):
    def fit(df):
        x = df[["size", "price"]]
        model = HistGradientBoostingRegressor(max_iter=3).fit(x, df.total)
        return model.is_categorical_, model.predict(x)

    assert_same(*both(fit))
