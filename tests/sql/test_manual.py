import pathlib
import re

from kote.sql import analytics

MANUAL = pathlib.Path(__file__).parents[2] / "docs" / "sql.md"


def test_the_manual_lists_every_aggregate_and_window_function():
    section = MANUAL.read_text().partition("## Aggregates")[2].partition("\n## ")[0]
    listed = re.findall(r"`([a-z_0-9]+)`", section)
    assert sorted(listed) == sorted([*analytics.aggregate_names(), *analytics.NAVIGATIONS])
