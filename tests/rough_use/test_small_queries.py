"""100,000 small queries leave nothing behind."""

from tests.rough_use.sizes import sized


def test_memory_stays_flat(run_program):
    run_program("small_queries", 100_000, sized(1, 20))
