"""Links lead somewhere, and every page can be reached."""

import re

import pytest

from tests.manual.pages import PAGES, README, ROOT, prose_of


def links_of(page):
    """The file and the anchor of each link or image within the project."""
    prose = re.sub(r"`[^`]*`", "", prose_of(page))
    for inline, tagged in re.findall(r'\]\(([^)\s]+)\)|(?:src|href)="([^"]+)"', prose):
        path, _, anchor = (inline or tagged).partition("#")
        if "://" not in path:
            yield (page.parent / path).resolve() if path else page, anchor


def anchors_of(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", sorted({*PAGES, *ROOT.glob("*.md")}), ids=lambda page: page.name)
def test_links_resolve(page):
    broken = [
        f"{target}#{anchor}"
        for target, anchor in links_of(page)
        if not target.exists() or (anchor and anchor not in anchors_of(target))
    ]
    assert broken == []


def test_the_readme_links_to_every_page():
    assert set(PAGES) - {target for target, _ in links_of(README)} <= {README}
