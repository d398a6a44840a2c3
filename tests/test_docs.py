from docs import native_calls


def test_the_table_of_native_calls_is_current():
    page = native_calls.PAGE.read_text(encoding="utf-8")
    assert page == native_calls.with_current_table(page), "run `make docs`"
    assert "`read_parquet`" in native_calls.table()
