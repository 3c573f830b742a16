"""Every link in the README and in the manual leads somewhere, and both list every page."""

import re
from pathlib import Path
from urllib.parse import urldefrag, urljoin

import pytest

from tests.web.visitor import Page

ROOT = Path(__file__).resolve().parents[1]
PAGES = {f"/docs/{page.name}" for page in (ROOT / "docs").glob("*.md")}
CONTENTS = "/docs/README.md"


def links(path, page):
    found = page.links + [attrs["src"] for tag, attrs in page.tags if tag == "img"]
    return {urljoin(path, link) for link in found if "://" not in link}


def test_every_link_leads_somewhere_on_the_site(service):
    client = service.app.test_client()
    pages = {path: Page(client.get(path)) for path in PAGES}
    from_readme = set(
        re.findall(r'(?:\]\(|src=")(?!http)([^)"]+)', (ROOT / "README.md").read_text())
    )
    from_readme = {f"/{link}" for link in from_readme}
    from_templates = {
        f"/docs/{name}.md"
        for template in (ROOT / "service").rglob("*.html")
        for name in re.findall(r"href\('manual', topic='(.+?)'", template.read_text())
    }
    assert from_templates

    def leads_somewhere(link):
        path, anchor = urldefrag(link)
        if path in pages:
            return not anchor or anchor in [attrs.get("id") for _, attrs in pages[path].tags]
        with client.get(path) as response:
            return response.status_code < 400

    every = from_readme.union(from_templates, *(links(*each) for each in pages.items()))
    assert [link for link in sorted(every) if not leads_somewhere(link)] == []
    assert {page.status for page in pages.values()} == {200}
    assert PAGES - from_readme == PAGES - links(CONTENTS, pages[CONTENTS]) == {CONTENTS}


@pytest.mark.parametrize("path", ["nothing.md", "..%2FREADME.md", "images/..", "images/no.png"])
def test_the_manual_serves_nothing_else(service, path):
    assert service.app.test_client().get(f"/docs/{path}").status_code == 404
