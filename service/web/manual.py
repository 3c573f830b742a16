"""The pages of docs/, each at the address that it has in a clone, so that their links work."""

import re
from functools import cache
from itertools import pairwise
from pathlib import Path

from flask import Response, abort, send_from_directory

from service.web.site import blueprint, go, page

# An installed copy has it beside the packages too.
_FOLDER = Path(__file__).resolve().parents[2] / "docs"
_CONTENTS = "README"


@blueprint.get("/docs")
def manual_contents() -> Response:
    return go("manual", topic=_CONTENTS)


@blueprint.get("/docs/<topic>.md")
def manual(topic: str) -> Response:
    if topic not in {file.stem for file in _FOLDER.glob("*.md")}:
        abort(404, "The manual has no such page.")
    title, html = _rendered(topic)
    return page("manual.html", section="manual", title=title, html=html, is_top=topic == _CONTENTS)


@blueprint.get("/docs/images/<picture>")
def manual_picture(picture: str) -> Response:
    return send_from_directory(_FOLDER / "images", picture)


@cache
def _rendered(topic: str) -> tuple[str, str]:
    """A page's title, and its HTML."""
    # Imported late: most workers never show the manual.
    from markdown_it import MarkdownIt

    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens = markdown.parse((_FOLDER / f"{topic}.md").read_text("utf-8"))
    for token, inside in pairwise(tokens):
        if token.type == "heading_open":
            # As GitHub names a heading, so that one link serves in both places.
            token.attrSet("id", re.sub(r"[^\w -]", "", inside.content.lower()).replace(" ", "-"))
    html = markdown.renderer.render(tokens, markdown.options, {})
    html = html.replace("<table>", '<div class="scroll" tabindex="0"><table class="list">')
    return tokens[1].content, html.replace("</table>", "</table></div>")
