"""The manual matches the product."""

import re


def pages(ascsim):
    return [ascsim.root / "README.md", *sorted((ascsim.root / "docs").rglob("*.md"))]


def test_the_coverage_page_is_what_the_definitions_give(ascsim):
    assert (ascsim.root / "docs/api.md").read_text() == ascsim("api").stdout, "run: ascsim api > docs/api.md"


def test_every_link_between_pages_leads_somewhere(ascsim):
    for page in pages(ascsim):
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", prose):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


def test_the_readme_lists_every_page(ascsim):
    readme = (ascsim.root / "README.md").read_text()
    assert [page.name for page in (ascsim.root / "docs").glob("*.md") if f"docs/{page.name}" not in readme] == []
