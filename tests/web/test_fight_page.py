"""A fight's page is the whole fight."""

import re

from engine.rules import DAY
from tests.web.test_public import fight_path
from tests.web.visitor import Visitor


def beaten(service):
    """Bob yields to Ann, who may now wound or spare him."""
    ann, bob = service.player("Ann Lee", "rpcss"), service.player("Bob Jones", "rpcss")
    service.dice.load(1, 6)
    ann.do("attack bob")
    bob.do(dict(bob.do("yield").buttons)["Confirm"])
    return ann, bob, fight_path(ann)


def test_the_wound_is_told_and_a_later_fights_is_not(stored):
    ann, bob, path = beaten(stored)
    visitor = Visitor(stored)
    assert "data-live" in visitor.get(path).html
    bob.do("roll")
    wound = ann.do("wound")
    stored.ok("POST", "/characters/bob.jones/reset")
    _, _, later_path = beaten(stored)
    spare = ann.do("spare")
    page = visitor.get(path)
    assert wound.said in page.text.partition("Afterwards")[2]
    assert spare.receipt not in page.text
    assert "Bob rolls" not in page.text
    assert "data-live" not in page.html
    assert spare.said in visitor.get(later_path).text


def test_an_offer_that_lapsed_is_not_given_a_later_wound(service, visitor):
    ann, _, path = beaten(service)
    service.clock.advance(60 * DAY)
    beaten(service)
    assert ann.do("wound").receipt not in visitor.get(path).text


def test_a_mission_begun_by_its_first_shot_files_it_under_round_one(service, visitor):
    gm, bob = service.player("Gail Master", "march"), service.player("Bob Jones", "march")
    gm.do("mission open The Bridge")
    bob.do("join gail")
    gm.do("spawn 20 infantry")
    shots = [bob.do("attack infantry").receipt for _ in range(2)]
    html = visitor.get(fight_path(bob)).html
    parts = dict(re.findall(r'(?s)class="round">\s*<h2>(.*?)</h2>(.*?)</section>', html))
    assert list(parts) == ["Opening", "Round 1", "Round 2"]
    assert shots[0] in parts["Round 1"]
    assert shots[1] in parts["Round 2"]


def test_a_fight_that_spans_days_shows_dates(service, visitor):
    gm = service.player("Gail Master", "march")
    gm.do("mission open The Bridge")
    assert "Jan 15" not in visitor.get(fight_path(gm)).text
    service.clock.advance(2 * DAY)
    gm.do("spawn 20 infantry")
    assert re.findall(r"Jan \d+", visitor.get(fight_path(gm)).text) == ["Jan 15", "Jan 17"]


def test_a_missions_cards_show_factions_the_downed_and_whose_a_tank_is(service, owner):
    gm, bob = service.player("Gail Master", "march"), service.player("Bob Jones", "march")
    cy = service.player("Cy Lee", "march")
    gm.do("mission open The Bridge")
    bob.do("join gail")
    cy.do("join gail")
    gm.do("lend bob medium tank called Betty")
    gm.do("begin")
    service.edit(cy, hp=0)
    text = owner.get(fight_path(bob)).text.partition("Opening")[0]
    assert "Allies Bob bob.jones Cy cy.lee down Betty Bob's" in text
    assert "NPC" not in text + owner.get("/console/main").text.partition("Fights under way")[2]


def test_a_losers_sheet_names_the_winner(service, owner):
    beaten(service)
    assert "At mercy of Ann" in owner.get("/console/main/characters/bob.jones/rpcss").text
