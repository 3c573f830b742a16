import re

import pytest

from service.systems import SYSTEMS
from tests.support.news import listener
from tests.web.visitor import Visitor, duel


def console_paths(service):
    parts = {"realm": "main", "who": "susan.smith", "system": "rptools"}
    rules = [rule.rule for rule in service.app.url_map.iter_rules()]
    paths = [
        re.sub(r"<(\w+)>", lambda m: parts[m[1]], r) for r in rules if r.startswith("/console/")
    ]
    assert len(paths) > 10
    return paths


def test_every_page_needs_a_log_in_and_every_form_its_token(service, visitor, owner):
    duel(service)
    other_session = Visitor(service).log_in(service.token).page.form("Log out")[2]
    for path in console_paths(service):
        assert visitor.get(path).path.startswith("/login")
        assert visitor.post(path, {"do": "reset"}).path.startswith("/login")
        assert owner.get(path).status == 200
        assert owner.post(path, {"do": "reset"}).status == 403
        assert owner.post(path, {"do": "reset"} | other_session).status == 403
    assert service.events("reset") == []


def test_a_form_from_another_site_is_refused(service, owner):
    duel(service)
    _, path, fields = owner.get("/console/main/characters/bob.jones/rptools").form(
        "Reset to full health"
    )
    assert owner.post(path, fields, headers={"Sec-Fetch-Site": "cross-site"}).status == 403
    assert Visitor(service).post("/login", {"token": service.token}).status == 403
    assert service.events("reset") == []


def test_logging_in(service, visitor):
    assert "needs the admin token first" in visitor.get("/setup").text
    assert "not an admin token" in visitor.press("Log in", {"token": "main.wröng"}).text
    assert visitor.press("Log in", {"token": f" {service.token}\n"}).path == "/console/main/setup"
    cookie = visitor.client.get_cookie("knucklebone")
    assert (cookie.http_only, cookie.same_site) == (True, "Lax")
    [stored] = [service.redis.get(key) + key for key in service.redis.keys("kb:session:*")]
    assert service.token not in cookie.value + stored.decode()
    assert cookie.value not in stored.decode()

    visitor.get("/login?next=//example.org/console")
    assert visitor.press("Log in", {"token": service.token}).path == "/console/main"


def test_a_session_ends_at_log_out_or_with_time(service, owner):
    cookie = owner.client.get_cookie("knucklebone").value
    owner.press("Log out")
    owner.client.set_cookie("knucklebone", cookie)
    assert owner.get("/console").path.startswith("/login")
    owner.log_in(service.token)
    service.clock.advance(12 * 3600)
    assert owner.get("/console").path.startswith("/login")


def test_a_named_token_opens_one_realm_until_it_is_revoked(stored):
    owner = Visitor(stored).log_in(stored.token)
    owner.get("/console/main/access")
    owner.press("Make a realm", {"realm": "avalon"})
    owner.get("/console/avalon/access")
    token = re.search(r"avalon\.\w{48}", owner.press("Make a token", {"name": "Mira"}).html)[0]
    mira = Visitor(stored).log_in(token)
    assert "Mira in avalon" in mira.page.text
    csrf = mira.page.form("Log out")[2]
    for path in console_paths(stored):
        assert mira.get(path).status == 403
    for action in ("create_token", "revoke_token", "create_realm"):
        fields = csrf | {"do": action, "name": "Mira", "realm": "mine"}
        assert mira.post("/console/avalon/access", fields).status == 403

    owner.get("/console/avalon/access")
    owner.press("Revoke Mira")
    stored.ok("POST", "/tokens", {"name": "Mira"}, realm="avalon")
    assert mira.get("/console/avalon").path.startswith("/login")


def test_search_edit_and_reset(service, owner):
    _, bob, _ = duel(service)
    owner.get("/console/main/characters")
    page = owner.press("Search", {"q": "JON"})
    assert "bob.jones" in page.text
    assert "susan" not in page.text
    owner.get(page.link("/characters/.+/rptools"))
    page = owner.press("Save sheet", {"sheet.level": "70", "sheet.hp": "9"})
    assert "must be from 0 to 3" in page.text
    assert service.sheet(bob)["level"] == 1
    owner.press("Save sheet", {"sheet.hp": "1"})
    assert (service.sheet(bob)["level"], service.sheet(bob)["hp"]) == (70, 1)
    assert "Bob is reset" in owner.press("Reset to full health").text
    assert service.sheet(bob)["hp"] == 3
    assert service.events("reset")[0]["staff"] == "owner"
    assert "Staff have reset Bob" in bob.do("sync").told


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_form_left_open_undoes_nothing(service, owner, system):
    bob = service.player("Bob Jones", system)
    owner.get(f"/console/main/characters/bob.jones/{system}")
    service.edit(bob, hp=1)
    assert "Nothing was changed." in owner.press("Save sheet").text
    assert service.sheet(bob)["hp"] == 1


def test_ban_and_mass_reset(service, owner):
    susan, bob, _ = duel(service)
    owner.get("/console/main/characters")
    assert "Tick the box" in owner.press("Reset them all", {"region": "Mauve"}).text
    assert "2 characters matched" in owner.press("Reset them all", {"confirm": "on"}).text
    assert service.sheet(bob)["hp"] == 2
    owner.get("/console/main/characters/susan.smith/rptools")
    owner.press("Ban", {"reason": "Griefing"})
    assert susan("roll").denied == "banned"
    owner.press("Lift the ban")
    susan.do("roll")


def test_undo_and_stepping_into_a_fight(service, owner):
    susan, bob, last = duel(service)
    assert "Nobody is fighting" in owner.get("/console/main").text
    assert len(re.findall(">Undo<", owner.get("/console/main/log").html)) == 1
    owner.press(f"Undo {last.receipt}")
    assert service.sheet(bob)["hp"] == 1
    assert "Susan ♥♡ their turn" in owner.get("/console/main").text
    assert "undone by staff" in Visitor(service).get(owner.page.link("/r/main/fights/")).text
    assert "Bob ♥♡ their turn" in owner.press("Skip turn").text
    assert "Susan ♥♡ their turn" in owner.press("Undo last").text
    owner.press("End")
    assert service.sheet(susan)["fight"] is None
    assert "Did you mean bob.jones?" in owner.get("/console/main/log?who=bob.jnes").text


def test_announcing(service, owner):
    owner.get("/console/main/announcements")
    page = owner.press("Announce", {"text": "Court at eight"})
    assert "nobody would hear" in page.text
    assert "Court at eight</textarea>" in page.html
    service.player("Susan Smith")
    page = owner.press("Announce", {"text": "Court at eight"})
    assert "Sent to Mauve. No announcer is on duty in Mauve" in page.text
    assert [event["text"] for event in service.events("announcement")] == ["Court at eight"]


def test_lines_of_succession(service, owner):
    for name in ("Ann Lee", "Ben Lee", "Cy Lee"):
        service.edit(service.player(name, "rpcss"), role="agent-warlord", faction="Ravens")
    assert "1. Ann next 2. Ben Move up 3. Cy" in owner.get("/console/main/succession").text
    assert "1. Ann next 2. Cy Move up 3. Ben" in owner.press("Move Cy up").text
    assert "Head: Ann 1. Cy next 2. Ben" in owner.press("Promote the next Warlord").text


def test_downloads(service, owner):
    duel(service)
    page = owner.get("/console/main/backup")
    _, path, fields = page.form("Download a backup")
    saved = owner.client.post(path, data=fields)
    assert "knucklebone-main-2027-01-15.json" in saved.headers["Content-Disposition"]
    assert "bob.jones" in owner.client.post(path, data=page.form("Roster")[2]).text


def test_staff_lists_and_keys(service, owner):
    susan = service.player("Susan Smith")
    owner.get("/console/main/access")
    owner.press("Add", {"who": "Susan Smith"})
    assert service.referee.store.realm("main").realm.staff == [susan.key]
    owner.press("Replace the key", {"confirm": "on"})
    assert "stops working in 7 days" in susan.do("status").told
    owner.press("Revoke")
    assert susan("status").status == 403


def test_the_guide_warns_of_an_address_that_cannot_be_reached(owner):
    assert "Second Life cannot reach http://localhost" in owner.get("/setup").text


@pytest.mark.parametrize("button", ["Skip turn", "Undo last"])
def test_a_button_does_nothing_once_its_fight_has_moved_on(service, owner, button):
    susan, bob = service.player("Susan Smith"), service.player("Bob Jones")
    susan.do("challenge bob")
    bob.do("accept")
    owner.get("/console/main")
    susan.do("attack")
    logged = service.events()
    assert "That fight has moved on" in owner.press(button).text
    assert service.events() == logged


def test_an_edit_says_when_the_player_s_hud_and_titler_will_show_it(owner, service):
    service.player("Bob Smith")
    owner.get("/console/main/characters/bob.smith/rptools")
    alone = owner.press("Save sheet", {"sheet.level": "2"}).text
    assert "No announcer is on duty in Mauve" in alone and "at their next click" in alone
    listener(service)
    assert "their HUD will tell them" in owner.press("Save sheet", {"sheet.level": "3"}).text


def test_a_mistyped_username_gets_no_sheet_without_a_second_press(owner, service):
    service.player("Zoe Quill")
    owner.get("/console/main/characters")
    assert "Did you mean zoe.quill?" in owner.press("Open their sheet", {"who": "Zoe Quil"}).text
    assert len(service.ok("GET", "/characters")["characters"]) == 1
    assert "zoe.quil · level 1" in owner.press("Open their sheet").text
    owner.get("/console/main/characters")
    assert "zoe.quil · level 1" in owner.press("Open their sheet", {"who": "zoe.quil"}).text


def test_the_page_of_a_deleted_character_says_so(owner, service):
    bob = service.player("Bob Smith")
    bob.do("character new Brann")
    owner.get("/console/main/characters/bob.smith/rptools?character=1")
    service.ok("DELETE", "/characters/bob.smith/rptools/1")
    assert "It may have been deleted" in owner.press("Award", {"xp": "5", "why": "late"}).text
    assert service.sheet(bob)["xp"] == 0
