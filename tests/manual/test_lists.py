"""The manual's lists are complete."""

import re

import kote
from docs import native_calls
from kote.sql import analytics
from tests.manual.pages import README, ROOT, prose_of


def section_of(page, heading):
    return prose_of(page).partition(f"\n## {heading}\n")[2].partition("\n## ")[0]


def test_the_table_of_native_calls_is_current():
    page = native_calls.PAGE.read_text(encoding="utf-8")
    assert page == native_calls.with_current_table(page), "run `make docs`"
    assert "`read_parquet`" in native_calls.table()


def test_every_aggregate_and_window_function_is_listed():
    section = section_of(ROOT / "docs" / "sql-functions.md", "Aggregates")
    listed = re.findall(r"`([a-z_0-9]+)`", " ".join(re.findall(r"(?m)^\|.*", section)))
    assert sorted(listed) == sorted([*analytics.aggregate_names(), *analytics.NAVIGATIONS])


def test_every_option_is_listed():
    first_cells = re.findall(r"(?m)^\| (`.*?) \|", section_of(README, "Options"))
    listed = re.findall(r"\w+", " ".join(first_cells))
    assert sorted(listed) == sorted(re.findall(r"[( ](\w+)=", repr(kote.options)))
