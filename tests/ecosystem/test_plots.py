"""matplotlib, seaborn and `plot` draw the same pixels from lazy frames."""

import numpy as np
import pytest
import seaborn as sns
from matplotlib import pyplot as plt

PLOTS = {
    "lines": lambda df, ax: ax.plot(df.day, df.total.cumsum()),
    "by name": lambda df, ax: ax.scatter("units", "price", c="total", data=df),
    "histogram": lambda df, ax: ax.hist(df.total),
    "frame.plot": lambda df, ax: df.plot(x="day", y=["price", "total"], ax=ax),
    "series.plot": lambda df, ax: df.groupby("shop").total.sum().plot.bar(ax=ax),
    "boxplot": lambda df, ax: df.boxplot("total", by="shop", ax=ax),
    "scatterplot": lambda df, ax: sns.scatterplot(df, x="units", y="total", hue="size", ax=ax),
    "barplot": lambda df, ax: sns.barplot(df, x="shop", y="total", errorbar="sd", ax=ax),
    "histplot": lambda df, ax: sns.histplot(x=df.total, hue=df.shop, ax=ax),
    "wide": lambda df, ax: sns.lineplot(df[["price", "total"]], ax=ax),
    "heatmap": lambda df, ax: sns.heatmap(df.pivot_table("total", "shop", "size", "sum"), ax=ax),
}


@pytest.fixture(autouse=True)
def _without_a_display():
    plt.switch_backend("Agg")
    yield
    plt.close("all")


def pixels(figure):
    figure.set_dpi(40)
    figure.canvas.draw()
    return np.array(figure.canvas.buffer_rgba())


@pytest.mark.parametrize("plot", PLOTS)
def test_plots(both, plot):
    def draw(df):
        figure, ax = plt.subplots()
        PLOTS[plot](df, ax)
        assert ax.has_data()
        return pixels(figure)

    np.testing.assert_array_equal(*both(draw))


def test_facets(both):
    np.testing.assert_array_equal(
        *both(lambda df: pixels(sns.relplot(df, x="units", y="total", col="size").figure))
    )
