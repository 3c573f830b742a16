import json
import re

import fakeredis
import pytest

from service.realm import new_realm
from service.systems import SYSTEMS, extensions
from service.web.practice import sample, table
from service.web.practice.guides import guides
from tests.support.hud import key_of
from tests.support.service import Service
from tests.web.visitor import Visitor


def sit_down(visitor, title="RP Tools"):
    visitor.get("/")
    return visitor.press(f"Play {title}")


def say(visitor, seat, command):
    return visitor.press("Say", {"typed": command}, where=f"/seats/{seat}")


def test_a_duel_by_buttons_reads_as_it_does_in_world(stored):
    visitor = Visitor(stored)
    sit_down(visitor)
    visitor.press("Challenge", where="/seats/0")
    visitor.press("Bob", where="/seats/0")
    visitor.press("Accept", where="/seats/1")
    stored.dice.load(6, 5, 1, 2)
    visitor.press("Click Susan's dice")
    page = visitor.press("Attack", where="/seats/0")

    susan, bob = stored.player("Susan Smith"), stored.player("Bob Jones")
    susan.do("challenge bob")
    bob.do("accept")
    stored.dice.load(6, 5, 1, 2)
    in_world = susan.do("attack").said.rpartition(" #")[0]
    assert "11 (6+5) vs 3 (1+2)" in in_world
    assert f"Susan's dice {in_world} #" in page.text
    assert "Announcer A fight begins: Susan against Bob." in page.text
    assert in_world in visitor.get([link for link in page.links if "/receipts/" in link][-1]).text


@pytest.mark.parametrize("name", extensions("practice"))
def test_each_guide_has_a_sample_fight(visitor, name):
    system = SYSTEMS[name]
    assert guides()[system.name].about
    visitor.get("/practice")
    page = visitor.press(f"Watch a fight in {system.title}")
    assert page.status == 200
    assert not [attrs for _, attrs in page.tags if "deny" in attrs.get("class", "")]
    record = visitor.get(page.link("/fights/"))
    assert "Round 1" in record.text
    assert "Over" in record.text
    assert "yield" not in record.text


@pytest.mark.parametrize(
    ("system", "rules"),
    [
        ("vos", {"hits": 0}),
        ("vos", {"bare": {"agility_per_strike": 120}}),
        ("rpcss", {}),
        ("rptools", {}),
    ],
)
def test_a_sample_fight_that_nobody_wins_still_ends(service, visitor, monkeypatch, system, rules):
    monkeypatch.setattr(sample, "MAX_MOVES", 2)
    if rules:
        service.ok("PATCH", f"/rules/{system}", rules)
    page = visitor.post("/practice", {"system": system, "rules_of": "main", "sample": "1"})
    record = visitor.get(page.link("/fights/")).text
    assert "Over" in record
    assert "Bob yields" in record


@pytest.mark.parametrize("system", SYSTEMS.values(), ids=SYSTEMS)
def test_a_sheet_form_sent_untouched_changes_nothing(visitor, system):
    before = sit_down(visitor, system.title).text
    assert visitor.press("Save sheet", where="/seats/1").text == before


def test_sheets_can_be_picked(visitor):
    sit_down(visitor)
    page = visitor.press("Save sheet", {"sheet.level": "200"}, where="/seats/1")
    assert "♥♥♥♥♥♥" in page.text
    page = visitor.press("Save sheet", {"sheet.level": "0"}, where="/seats/1")
    assert page.status == 400
    assert "must be a whole number from 1 to 9999" in page.text
    assert [page.form("Save sheet", f"/seats/{n}")[2]["sheet.level"] for n in (0, 1)] == ["1", "0"]


def test_a_form_sent_twice_rolls_once(visitor):
    _, action, fields = sit_down(visitor).form("Say", "/seats/0")
    for _ in range(2):
        page = visitor.post(action, fields | {"typed": "/7 roll d20"})
    assert page.text.count("Susan rolls") == 1
    assert say(visitor, 0, "roll d20").text.count("Susan rolls") == 2


def test_a_practice_roll_can_be_checked_at_once(visitor):
    sit_down(visitor)
    assert "Verified." in visitor.get(say(visitor, 0, "roll").link("/receipts/")).text


def test_a_text_box_completes_its_command(visitor):
    sit_down(visitor)
    visitor.press("Level…")
    assert "Susan is now level 120" in visitor.press("Submit", {"answer": "120"}).text


def test_only_a_staff_seat_has_staff_power(visitor):
    sit_down(visitor)
    visitor.press("Add a player", {"name": "Warden", "staff": "on"})
    assert "Staff have been paged" in say(visitor, 0, "gm help").text
    assert "Only Warden sees Susan (susan) calls staff" in visitor.page.text


def test_it_leaves_nothing_behind_and_shows_no_key(stored):
    stored.player("Real Person")
    real = {key: stored.redis.dump(key) for key in stored.redis.keys("kb:{main}:*")}
    lasting = set(stored.redis.keys())
    visitor = Visitor(stored)
    visitor.get("/")
    page = visitor.press("Watch a fight in RP Tools")
    assert "nobody called" in say(visitor, 0, "challenge real.person").text

    assert {
        key: stored.redis.dump(key) for key in real if b":rate:" not in key
    }.items() <= real.items()
    made = set(stored.redis.keys()) - lasting
    assert len(made) > 10
    assert all(0 < stored.redis.ttl(key) <= table.LIFETIME for key in made)
    own = stored.referee.store.realm(page.link("/fights/").split("/")[2]).realm
    secrets = [*stored.keys().values(), *own.keys.values(), own.dice_secret, stored.token]
    assert not [secret for secret in secrets if secret in page.html]
    assert [realm["name"] for realm in stored.ok("GET", "/v1/realms")["realms"]] == ["main"]


def test_a_real_realm_is_never_a_table(service, visitor):
    service.referee.store.create_realm(new_realm("practice-yard"))
    assert visitor.get("/practice/yard").status == 404
    assert visitor.post("/practice/yard/seats/0", {"cmd": "hello"}).status == 404


def test_it_expires(service, visitor):
    path = sit_down(visitor).path
    receipt = say(visitor, 0, "roll").link("/receipts/")
    service.clock.advance(table.LIFETIME)
    assert "each lasts an hour" in visitor.get(path).text
    assert visitor.get(receipt).status == 404


def test_tables_are_bounded_in_number(stored, monkeypatch):
    monkeypatch.setattr(table, "MAX_TABLES", 2)
    visitor = Visitor(stored)
    paths = []
    for _ in range(2):
        paths.append(sit_down(visitor).path)
        say(visitor, 0, "roll")
        stored.clock.advance(120)
    assert "Every table is in use. Try again in 6 minutes." in sit_down(visitor).text
    stored.clock.advance(360)
    assert sit_down(visitor).status == 200
    assert [visitor.get(path).status for path in paths] == [404, 200]


def test_a_program_that_drops_cookies_cannot_keep_the_tables(stored, monkeypatch):
    monkeypatch.setattr(table, "MAX_TABLES", 3)
    player = Visitor(stored)
    played = sit_down(player).path
    say(player, 0, "roll")
    grabbed = []
    for _ in range(2):
        stored.clock.advance(1)
        grabbed.append(sit_down(Visitor(stored)).path)
    stored.clock.advance(30)
    assert sit_down(Visitor(stored)).status == 200
    assert [player.get(path).status for path in (played, *grabbed)] == [200, 404, 200]
    assert "makes way for a newcomer" in player.get(grabbed[0]).text
    assert stored.redis.zcard("kb:practice") == stored.redis.zcard("kb:practice-held") == 3


def test_a_table_is_bounded_in_size(visitor, monkeypatch):
    monkeypatch.setattr(table, "MAX_COMMANDS", 10)
    monkeypatch.setattr(table, "MAX_CHAT_LINES", 3)
    _, action, _ = sit_down(visitor).form("Add a player")
    for _ in range(5):
        page = visitor.post(action, {})
    assert "A practice table seats 6." in page.text
    assert "at most 1024 bytes" in say(visitor, 0, "x" * 2000).text
    for _ in range(5):
        page = say(visitor, 0, "roll")
    assert "has had its share" in page.text
    assert len(re.findall('id="line-', page.html)) == 3
    assert visitor.post(action + "/6", {"cmd": "menu"}).status in (404, 409)


def test_it_can_take_a_realms_rules(service, visitor):
    service.ok("PATCH", "/rules/rptools", {"dice": {"dice": 1, "sides": 20}})
    visitor.get("/r/main/rules/rptools")
    visitor.press("Practise under these rules")
    assert re.search("Susan rolls 1?d20", say(visitor, 0, "roll").text)


def test_a_host_can_turn_it_off():
    visitor = Visitor(Service(fakeredis.FakeRedis(server=fakeredis.FakeServer()), practice=False))
    assert "/practice" not in visitor.get("/").html
    assert visitor.post("/practice", {"system": "rptools"}).status == 404
    assert "turned the practice table off" in visitor.get("/practice").text


def test_starting_afresh_frees_the_old_table(stored, monkeypatch):
    monkeypatch.setattr(table, "MAX_TABLES", 1)
    visitor = Visitor(stored)
    old = sit_down(visitor).path
    realm = say(visitor, 0, "roll").link("/receipts/").split("/")[2]
    _, action, fields = visitor.page.form("Start afresh")
    first, second = (visitor.post(action, fields) for _ in range(2))
    assert (first.status, first.path) == (200, second.path)
    assert visitor.get(old).status == 404
    assert not stored.redis.exists(f"kb:{{{realm}}}:entries", f"kb:{{{realm}}}:avatars")
    assert visitor.press("Play RP Tools").status == 409


def test_one_browser_holds_only_a_few_tables(service, visitor):
    paths = [sit_down(visitor).path for _ in range(6)]
    assert [visitor.get(path).status for path in paths] == [404, 404, 200, 200, 200, 200]
    assert service.redis.zcard("kb:practice") == 4


def test_starting_afresh_on_an_expired_table_keeps_its_rules(service, visitor):
    service.ok("PATCH", "/rules/rptools", {"dice": {"dice": 1, "sides": 20}})
    visitor.post("/practice", {"system": "rptools", "rules_of": "main"})
    service.clock.advance(table.LIFETIME)
    visitor.press("Start afresh")
    assert re.search("Susan rolls 1?d20", say(visitor, 0, "roll").text)


def test_only_those_who_have_been_at_a_table_are_led_back_to_it(service, visitor):
    page = visitor.post("/practice", {"system": "rptools", "sample": "1"})
    table_id = page.path.rpartition("/")[2]
    stranger = Visitor(service)
    for link in map(page.link, ("/fights/", "/receipts/", "/rules", "/odds")):
        assert page.path in visitor.get(link).links
        assert table_id not in link + stranger.get(link).html
    realm = page.link("/fights/").split("/")[2]
    assert stranger.get("/practice/" + realm.removeprefix("practice-")).status == 404
    assert page.path not in visitor.get("/r/main/rules").links


def test_a_table_whose_realm_is_named_by_its_id_still_opens(service, visitor):
    service.referee.store.create_realm(new_realm("practice-abc", int(service.now) + 60), 60)
    seats = [{"key": key_of(n), "name": n, "username": n.lower()} for n in ("Susan", "Bob")]
    state = {"v": 1, "system": "rptools", "seats": seats, "clicks": ["0"]}
    service.redis.set("kb:{practice-abc}:practice", json.dumps(state))
    visitor.get("/practice/abc")
    assert say(visitor, 0, "roll").link("/receipts/").startswith("/r/practice-abc/")


def labels(page, seat):
    forms = [form for form in page.forms if (form["action"] or "").endswith(f"/seats/{seat}")]
    return {button["text"] for form in forms for button in form["buttons"]}


def test_an_open_menu_follows_the_fight(service, visitor):
    sit_down(visitor)
    say(visitor, 0, "challenge bob")
    assert "Attack" not in labels(visitor.press("Click Susan's dice"), 0)
    assert "Attack" in labels(visitor.press("Accept"), 0)


def test_a_lapsed_challenge_is_no_longer_offered(service, visitor):
    path = sit_down(visitor).path
    assert "Accept" in labels(say(visitor, 0, "challenge bob"), 1)
    service.clock.advance(301)
    assert {"Accept", "Challenge"} & labels(visitor.get(path), 1) == {"Challenge"}


def test_roles_are_offered_as_the_rulebook_writes_them(visitor):
    page = visitor.post("/practice", {"system": "rpcss"})
    assert "Agent to Spy Master" in page.text
    assert '<option value="head-warlord">Head Warlord</option>' in page.html
