"""The manual's pages, taken apart into prose and fenced blocks."""

import re
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
README = ROOT / "README.md"
PAGES = [README, *sorted((ROOT / "docs").rglob("*.md"))]

_BLOCK = re.compile(r"^( *)```(.*)\n((?s:.*?))^\1```$", re.MULTILINE)
# Times, which alone have one decimal, and bytes, which depend on how threads share a file.
_MEASURED = re.compile(r"\d[\d,]*(?:\.\d(?!\d)| bytes read)")


class Block(NamedTuple):
    page: Path
    line: int
    language: str
    text: str

    def __str__(self):
        return f"{self.page.name}:{self.line}"


def blocks_of(page):
    text = page.read_text(encoding="utf-8")
    return [
        Block(
            page,
            text.count("\n", 0, found.start()) + 1,
            found[2],
            re.sub(f"(?m)^{found[1]}", "", found[3]),
        )
        for found in _BLOCK.finditer(text)
    ]


def prose_of(page):
    return _BLOCK.sub("", page.read_text(encoding="utf-8"))


def unmeasured(text):
    """The words of each line. A time's width moves the columns after it."""
    return [line.split() for line in _MEASURED.sub("#", text).splitlines()]
