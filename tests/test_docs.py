import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("config/*.md")])


def prose_of(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def links_in(page):
    """Return the file and the heading, if any, of each link within the project."""
    targets = (target.partition("#") for target in re.findall(r"\]\((?!https?:)([^)]+)\)", prose_of(page)))
    return [((page.parent / path).resolve() if path else page, heading) for path, _, heading in targets]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    for path, heading in links_in(page):
        assert path.exists()
        if heading:
            headings = re.findall(r"^#+ (.+)", prose_of(path), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_the_readme_leads_to_every_page():
    assert {path for path, _ in links_in(ROOT / "README.md")} >= set(PAGES) - {ROOT / "README.md"}
