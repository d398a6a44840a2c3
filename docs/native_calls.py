"""Rewrites the table of calls in `compatibility.md` from the lowering registry: `make docs`."""

import pathlib
from collections import defaultdict

import kote.pandas  # noqa: F401
from kote.pandas.face.registry import calls

PAGE = pathlib.Path(__file__).with_name("compatibility.md")
_START = "<!-- `make docs` writes this table. -->\n"
_END = "<!-- End of the table. -->\n"

# In the order of the table. Any other class follows under its own name.
_OWNERS = {
    "": "`pd`",
    "DataFrame": "`DataFrame`",
    "Series": "`Series`",
    "StringMethods": "`Series.str`",
    "DatetimeProperties": "`Series.dt`, of datetimes",
    "TimedeltaProperties": "`Series.dt`, of timedeltas",
    "PeriodProperties": "`Series.dt`, of periods",
    "CategoricalAccessor": "`Series.cat`",
}


def table() -> str:
    members: dict[str, list[str]] = defaultdict(list)
    for name, call in calls.items():
        if call.lowering is not None:
            owner, _, member = name.rpartition(".")
            members[owner].append(member)
    lines = ["| On | Calls |", "|---|---|"]
    for owner in sorted(members, key=lambda name: ([*_OWNERS, name].index(name), name)):
        names = sorted(members[owner], key=lambda name: (name.startswith("_"), name))
        listed = ", ".join(f"`{name}`" for name in names)
        lines.append(f"| {_OWNERS.get(owner, f'`{owner}`')} | {listed} |")
    return "\n".join(lines) + "\n"


def with_current_table(page: str) -> str:
    before, rest = page.split(_START)
    _, after = rest.split(_END)
    return f"{before}{_START}\n{table()}\n{_END}{after}"


if __name__ == "__main__":
    PAGE.write_text(with_current_table(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
