import re
import subprocess
import sys

import fakeredis
import pytest

from engine.state import Event
from service.operations.house_rules.rules import sections
from service.play.system import System
from service.systems import SYSTEMS
from service.web import fights
from tests.support.processes import ROOT
from tests.support.service import Service
from tests.web.visitor import Visitor, duel


def fight_path(player):
    return re.search(r"http://localhost(/r/main/fights/[0-9a-f]{20})", player.do("link").told)[1]


def test_a_fight_is_told_round_by_round(service, visitor):
    susan, _, last = duel(service)
    text = visitor.get(fight_path(susan)).text
    opening, first, second = re.split(r"Round \d", text)
    assert "Susan susan.smith winner Bob bob.jones defeated" in opening
    assert "challenges Bob" in opening
    assert re.findall(r"(\w+) attacks", first) == ["Susan", "Bob"]
    assert last.said in second


def test_a_long_fight_is_paged(service, visitor, monkeypatch):
    monkeypatch.setattr(fights, "ENTRIES_A_PAGE", 2)
    page = visitor.get(fight_path(duel(service)[0]))
    assert re.findall(r"Round (\d) \S+ (\w+) attacks", page.text) == [("1", "Bob"), ("2", "Susan")]
    page = visitor.get(page.link("before="))
    assert re.findall(r"Round (\d) \S+ (\w+) attacks", page.text) == [("1", "Susan")]


def test_a_fight_that_has_timed_out_is_shown_as_over(service, visitor):
    susan, _ = service.player("Susan Smith"), service.player("Bob Jones")
    susan.do("challenge bob")
    path = fight_path(susan)
    service.clock.advance(301)
    assert "The challenge has lapsed." in visitor.get(path).text


def test_the_hud_gives_the_link_by_a_button(service):
    susan, _, _ = duel(service)
    susan.do("menu")
    susan.press("Look up…")
    assert susan.press("Fight page").told.startswith("Your last fight")
    assert service.player("Mira Stone")("link").denied == "no_fight"


def test_secrets_appear_on_no_public_page(service, visitor):
    susan, bob = service.player("Susan Smith"), service.player("Bob Jones")
    susan.do("challenge bob")
    bob.do("accept")

    def whisper(action, aloud):
        table = action.table_of(SYSTEMS["rptools"], susan.key)
        table.events += [Event("said", action.now, text="A horn sounds.")] * aloud
        roll = table.dice.roll(susan.key, 1, 777)
        table.events.append(Event("order", action.now, None, None, [roll], {}, [bob.key], "Flank"))
        return action

    receipts = [
        service.referee.run("main", lambda action, n=aloud: whisper(action, n)).entries[0].receipt
        for aloud in (0, 1)
    ]
    service.clock.advance(60)
    assert visitor.get(f"/r/main/receipts/{receipts[0]}").html == (
        visitor.get("/r/main/receipts/0000000000").html
    )
    mixed = f"/r/main/receipts/{receipts[1]}"
    for path in (mixed, mixed + ".json", fight_path(susan), "/r/main/dice"):
        html = visitor.get(path).html
        assert "A horn sounds." in html or path.endswith("dice")
        # Hashes and ids are random hex, which now and then spells d777.
        words = re.sub("[0-9a-f]{20,}", "", html)
        assert not re.search(rf"Flank|d777|: 777|{receipts[0]}", words)


def test_a_missions_orders_stay_off_its_page(service, visitor):
    gm, bob = service.player("Susan Smith", "march"), service.player("Bob Jones", "march")
    gm.do("mission open The Bridge")
    bob.do("join susan allies")
    gm.do("orders allies Cross at dawn")
    assert "Cross at dawn" in bob.do("orders").told
    page = visitor.get(fight_path(bob))
    assert "The Bridge" in page.text
    paths = [f"/r/main/receipts/{event['receipt'][:10]}.json" for event in service.events()]
    assert "at dawn" not in page.html + "".join(visitor.get(path).html for path in paths)


@pytest.mark.parametrize("system", SYSTEMS)
def test_every_hud_has_a_button_for_the_odds(service, system):
    susan = service.player("Susan Smith", system)
    susan.do("menu")
    susan.press("Look up…")
    susan.press("Odds…")
    assert susan.press("Full table").told.endswith(f"/r/main/odds/{system}")


def test_a_receipt_leads_to_no_other(service, visitor):
    susan, _, _ = duel(service)
    fight_id = fight_path(susan).rpartition("/")[2]
    receipts = {event["receipt"][:10] for event in service.events()}
    for receipt in receipts:
        for ending in ("", ".json"):
            html = visitor.get(f"/r/main/receipts/{receipt}{ending}").html
            assert {each for each in [*receipts, fight_id] if each in html} == {receipt}
    for path in ("/", "/r/main", "/r/main/dice", "/r/main/receipts"):
        html = visitor.get(path).html
        assert not [each for each in [*receipts, fight_id] if each in html]


def test_a_pasted_line_finds_its_receipt(service, visitor):
    last = duel(service)[2]
    visitor.get("/")
    assert visitor.press("Look up", {"code": last.said}).path == f"/r/main/receipts/{last.receipt}"
    visitor.get("/")
    assert "Check the 10 characters" in visitor.press("Look up", {"code": "what?"}).text


def test_one_realms_pages_show_nothing_of_another(service, visitor):
    susan, _, last = duel(service)
    service.ok("POST", "/v1/realms", {"name": "other"})
    assert visitor.get(f"/r/other/receipts/{last.receipt}").status == 404
    assert visitor.get(fight_path(susan).replace("main", "other")).status == 404
    assert visitor.get("/r/nowhere/rules").status == 404


def test_the_roster_is_private_until_the_realm_says_otherwise(service, visitor):
    service.player("Susan Smith")
    assert visitor.get("/r/main/roster").status == 404
    service.edit_realm(public_roster=True)
    page = visitor.get(visitor.get("/r/main").link("roster"))
    assert "Susan susan.smith RP Tools level 1, 2 hearts" in page.text
    assert "Mauve" not in page.text


def test_rules_and_odds_follow_the_realm(service, visitor):
    # The rulebook's head warlord hits a foundling with chance 11207/15552.
    assert "72.1%" in visitor.get("/r/main/odds/rpcss").text
    assert "Head Warlord 3d6+3 3d6+2 1 3" in visitor.get("/r/main/rules/rpcss").text
    service.ok("PATCH", "/rules/rpcss", {"roles.head_warlord.attack.bonus": 30})
    assert "Head Warlord 3d6+30 default: 3d6+3 3d6+2" in visitor.get("/r/main/rules/rpcss").text
    assert "Head Warlord" + " 100.0%" * 9 in visitor.get("/r/main/odds/rpcss").text


@pytest.mark.parametrize("name", sections())
def test_every_system_has_rules_and_odds(visitor, name):
    assert "These are all at their defaults" in visitor.get(f"/r/main/rules/{name}").text
    if name in SYSTEMS:
        gives_odds = type(SYSTEMS[name]).odds is not System.odds
        expected = 'class="heat"' if gives_odds else "has no odds to show"
        assert expected in visitor.get(f"/r/main/odds/{name}").html


def test_odds_on_the_hud(service):
    susan, bob = service.player("Susan Smith"), service.player("Bob Jones")
    susan.do("look")
    susan.press("Odds…")
    # Each needs two hits at even chances. They need equally many tries 5 times in 27, and then
    # the first to strike wins, which makes 16 in 27.
    assert "59%" in (line := susan.press("Bob").told)
    assert susan.do("ODDS bob").told == line
    assert susan.do("odds table").told.endswith("http://localhost/r/main/odds/rptools")
    susan.do("challenge bob")
    bob.do("accept")
    assert "Susan" in bob.do("odds").told


def test_pages_are_strict_and_the_hud_pays_nothing_for_it(service, visitor):
    for path in ("/", "/login", "/r/main/odds", "/r/main/dice", "/r/main/fights/none"):
        page = visitor.get(path)
        assert page.headers["Content-Security-Policy"].startswith("default-src 'none'")
        assert "unsafe" not in page.headers["Content-Security-Policy"]
        assert not re.search(r'(src|href)="(https?:)?//| style=', page.html)
    assert "Content-Security-Policy" not in service.send("POST", "/v1/hud")[2]
    assert not service.app.before_request_funcs.get(None)


def test_starting_does_not_load_icepool():
    check = "import sys, service.app; sys.exit('icepool' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], cwd=ROOT).returncode == 0


def test_a_wrong_address_is_a_page_for_browsers_and_json_for_programs(visitor):
    html = {"Accept": "text/html,*/*;q=0.8,application/signed-exchange;v=b3;q=0.7"}
    assert visitor.client.get("/nowhere", headers=html).mimetype == "text/html"
    assert visitor.client.get("/v1/nowhere", headers=html).json["error"]["code"] == "not_found"


def test_links_follow_a_public_url_with_a_folder():
    redis = fakeredis.FakeRedis(server=fakeredis.FakeServer())
    service = Service(redis, public_url="https://example.org/dice")
    client = Visitor(service).client
    login = client.get("/login", base_url="http://example.org")
    assert 'href="/dice/static/site.css' in login.text
    assert "Secure" in login.headers["Set-Cookie"]
    assert 'href="/static/site.css' in client.get("/login").text
    assert "https://example.org/dice/r/main/fights/" in duel(service)[0].do("link").told
