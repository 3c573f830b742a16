"""Staff see health under the title that the rulebook gives it."""

from engine.rulebook import editing, sheets
from engine.rulebook.loader import load
from tests.rulebook.game import HEAD
from tests.web.visitor import Visitor

BOOK = HEAD + '[pools.hp]\ntitle = "Vigour"\nmax = 5\n[actions.attack]\ndo = "target loses 1 hp"\n'


def test_notes_on_a_new_version_use_the_title():
    old, new = load(BOOK), load(BOOK.replace("max = 5", "max = 3"))
    notes = editing.upgrade_notes(old, new, sheets.blank(old), 0)
    assert notes == ["Vigour goes from 5 to 3.", "Max Vigour goes from 5 to 3."]


def test_a_sheets_details_use_the_title(service):
    service.ok("PUT", "/rulebooks/grit", BOOK)
    bob = service.player("Bob Smith", "grit")
    page = Visitor(service).log_in(service.token).get(f"/console/main/characters/{bob.key}/grit")
    assert "Max Vigour" in page.text
    assert "Max HP" not in page.text
