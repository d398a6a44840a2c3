"""Whether a run's results are good enough, and the table that shows them."""

import pathlib
import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

REQUIRED_PASS_RATE = 0.995
REQUIRED_ENGINE_RATES = {"groupby": 0.5, "reshape/merge": 0.5, "strings": 0.5}
_SUBFOLDERS_SHOWN = ("reshape/merge", "io/parser")
_LEGEND = """\
forced: of those that ran a plan, the ones that use no result, so it was computed when they ended
left out: skipped, expected to fail, or failing without kote too"""


@dataclass
class Result:
    test: str
    outcome: str
    plans: int = 0
    forced: bool = False
    """Whether the plans ran only at the end, for results that the test did not look at."""
    fallbacks: Sequence[str] = ()
    error: str = ""
    without_kote: str | None = None
    """The outcome in plain pandas. Only a failure is run that way."""

    @property
    def is_regression(self):
        """A failure that is kote's. Passing where pandas is known to fail is one too."""
        return self.outcome == "failed" and self.without_kote != "failed"

    @property
    def folder(self):
        nested = (name for name in _SUBFOLDERS_SHOWN if self.test.startswith(f"{name}/"))
        return next(nested, self.test.partition("/")[0])


def known_failures():
    """The listed names, in which `*` stands for any text."""
    listing = tomllib.loads(pathlib.Path(__file__).with_name("known_failures.toml").read_text())
    return [name for cause in listing["cause"] for name in cause["tests"]]


def _matcher(name):
    return re.compile(".*".join(map(re.escape, name.split("*"))), re.DOTALL).fullmatch


def _tally(results):
    """Counts for each folder, and for "all"."""
    folders = defaultdict(Counter)
    for result in sorted(results, key=lambda result: result.folder):
        counts = folders[result.folder]
        if result.outcome == "passed" or result.is_regression:
            counts.update(tests=1, failed=int(result.is_regression))
            if result.plans:
                counts.update(engine=1, forced=int(result.forced))
        else:
            counts.update(left_out=1)
    return {**folders, "all": sum(folders.values(), Counter())}


def _share(part, whole):
    return part / whole if whole else 0.0


def table(results):
    lines = [f"{'tests':>22}{'failed':>8}{'pass':>9}{'ran a plan':>16}{'forced':>8}  left out"]
    for folder, counts in _tally(results).items():
        tests, failed, engine = counts["tests"], counts["failed"], counts["engine"]
        lines.append(
            f"{folder:14}{tests:8,}{failed:8,}{_share(tests - failed, tests):9.2%}"
            f"{engine:9,}{_share(engine, tests):7.1%}{counts['forced']:8,}{counts['left_out']:10,}"
        )
    return "\n".join([*lines, _LEGEND])


def unlisted_failures(results, known):
    matchers = [_matcher(name) for name in known]
    return [
        f"FAILED {result.test}\n    {result.error}"
        for result in results
        if result.is_regression and not any(matches(result.test) for matches in matchers)
    ]


def needless_entries(results, known):
    """Listed names that match no failure."""
    failures = [result.test for result in results if result.is_regression]
    return [name for name in known if not any(map(_matcher(name), failures))]


def missed_rates(results):
    folders, missed = _tally(results), []
    total = folders["all"]
    if _share(total["tests"] - total["failed"], total["tests"]) < REQUIRED_PASS_RATE:
        missed.append(f"Under {REQUIRED_PASS_RATE:.1%} of the tests pass.")
    for folder, required in REQUIRED_ENGINE_RATES.items():
        counts = folders.get(folder, Counter())
        if _share(counts["engine"], counts["tests"]) < required:
            missed.append(f"Under {required:.0%} of the tests in {folder} ran a plan.")
    return missed
