"""A rulebook is a system like any other: for sheets, undo, erasure, backups and practice."""

import re
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from redis.connection import AbstractConnection

from engine.rulebook.loader import load
from service.realm.shelf import digest_of
from service.systems.rulebook import shelf
from tests.own_rules.support import DUEL, NAME, TEMPLATES, begin, fight_page, line, publish, seat
from tests.staff.helpers import backup_of, refusal, restore, staff_member, traces
from tests.web.visitor import Visitor


@pytest.fixture
def asked(service):
    """Bob has 6 damage to divide between Susan and Carl."""
    bob, *foes = seat(service, "one-roll", 3)
    begin(service, bob, *foes, initiative=(10, 2, 1))
    service.dice.load(20)
    bob.do("attack susan")
    bob.press("Split")
    return bob, *foes


def test_staff_set_any_part_of_a_sheet_whatever_the_budget(service):
    [bob] = seat(service, "point-buy", 1)
    path = f"/characters/bob.smith/{NAME}"
    sheet = service.ok("PATCH", path, "grit=4&might=4&species=Dwarf&perks=medic, Bodyguard&hp=11")
    assert (sheet["hp"], sheet["max_hp"], sheet["points"]) == (11, 12, -6)
    assert sheet["perks"] == ["medic", "bodyguard"]
    assert "perks medic, bodyguard (was none)" in bob.do("sync").told
    for bad in ("hp=13", "might=5", "species=orc", "perks=medic,riposte,bodyguard", "luck=1"):
        assert service.admin("PATCH", path, bad).status == 400, bad
    assert service.sheet(bob) == sheet
    assert "dwarf" in service.admin("GET", f"/characters.csv?system={NAME}").text
    assert service.ok("POST", "/characters/bob.smith/reset")
    assert service.sheet(bob)["hp"] == 12


def test_a_stat_may_share_its_name_with_a_part_of_the_schema_library(service):
    [bob] = seat(service, DUEL + "[stats.load]\nmax = 9\n[stats.fields]\nmax = 9\n", 1)
    assert service.edit(bob, load=3, fields=4).items() >= {"load": 3, "fields": 4}.items()


def test_the_console_edits_a_sheet(service):
    [bob] = seat(service, "point-buy", 1)
    owner = Visitor(service).log_in(service.token)
    owner.get(f"/console/main/characters/bob.smith/{NAME}")
    assert "Nothing was changed." in owner.press("Save sheet").text
    assert "Might must be" in owner.press("Save sheet", {"sheet.might": "9"}).text
    owner.press("Save sheet", {"sheet.might": "2", "sheet.species": "elf", "sheet.perks": "Medic"})
    sheet = service.sheet(bob)
    assert (sheet["might"], sheet["species"], sheet["perks"]) == (2, "elf", ["medic"])


def test_the_staff_hud_sets_a_choice(service):
    [bob] = seat(service, "lasting-wounds", 1)
    greta = staff_member(service, NAME)
    greta.do("staff set bob rank captain")
    greta.press("Confirm")
    assert service.sheet(bob)["max_hp"] == 6


def test_undo_opens_the_question_again(service, asked):
    bob, susan, _ = asked
    bob.press("All: Susan")
    service.ok("POST", "/undo", {"who": "bob.smith"})
    assert service.sheet(susan)["hp"] == 10
    assert "All: Carl" in bob.do("sync").buttons


def test_receipts_and_the_fights_page_show_the_move(service, asked):
    bob, susan, _ = asked
    blow = bob.press("All: Susan")
    assert "Susan loses 6 HP" in susan.do(f"verify {blow.receipt}").told
    status, page, _ = service.send("GET", fight_page(bob))
    assert (status, b"A masterstroke" in page, b"Susan loses 6 HP" in page) == (200, True, True)


@pytest.mark.parametrize("erased", [0, 1, 2])
def test_erasing_anyone_mid_question_leaves_no_trace_and_a_sound_realm(service, asked, erased):
    gone = asked[erased]
    service.ok("DELETE", f"/characters/{gone.key}")
    assert traces(service, f"{gone.key}|{gone.name}") == []
    assert restore(service, backup_of(service)).status == 200
    for player in set(asked) - {gone}:
        player.do("menu")
        service.clock.advance(301)


def test_a_backup_brings_back_the_rulebook_and_its_open_question(service, asked):
    bob, susan, _ = asked
    saved = backup_of(service)
    publish(service, DUEL)
    publish(service, DUEL, "later")
    assert restore(service, saved).status == 200
    assert service.admin("GET", f"/rulebooks/{NAME}").text == TEMPLATES["one-roll"]
    assert service.redis.hlen("kb:{main}:rulebooks") == 1
    assert "Susan loses 6 HP" in line(bob.do("divide susan"))
    service.ok("POST", "/backup/take-back")
    assert service.admin("GET", "/rulebooks/later").text == DUEL
    assert service.sheet(susan)["hp"] == 10


def replace_text(saved, text, digest):
    saved["rulebooks"] = {digest: {"v": 2, "text": text}}
    saved["realm"]["rulebooks"][NAME]["versions"][0]["digest"] = digest


@pytest.mark.parametrize(
    ("damage", "says"),
    [
        (lambda saved: saved.pop("rulebooks"), "version 1 of ours has no text"),
        (lambda saved: replace_text(saved, DUEL + "#", digest_of(DUEL)), "has been changed"),
        (lambda saved: replace_text(saved, "x = 1", digest_of("x = 1")), "does not load"),
        (lambda saved: saved["realm"]["rulebooks"][NAME].update(versions=[]), "missing"),
        (lambda saved: saved["realm"]["rulebooks"][NAME].update(channel=7), "share a chat channel"),
    ],
)
def test_a_backup_with_an_unsound_rulebook_is_refused(service, damage, says):
    seat(service, DUEL)
    damage(saved := backup_of(service))
    reply = restore(service, saved)
    assert refusal(reply) == (400, "bad_backup")
    assert says in reply.error["message"]


@pytest.mark.parametrize("template", ["one-roll", "dice-pools"])
def test_the_practice_table_plays_a_sample_and_clears_its_copy_away(service, template):
    publish(service, template)
    browser = service.app.test_client()
    opened = browser.post("/practice", data={"system": NAME, "sample": "1"})
    assert re.search(r"(Susan|Bob) wins", browser.get(opened.location).text)
    assert len(copies := service.redis.keys("kb:{practice-*}:rulebooks")) == 1
    assert service.redis.ttl(copies[0]) > 0
    table_id = opened.location.rpartition("/")[2]
    browser.post("/practice", data={"system": "rptools", "replaces": table_id})
    assert service.redis.keys("kb:{practice-*}:rulebooks") == []


def test_an_attack_takes_two_round_trips(stored, monkeypatch):
    bob, susan = seat(stored, "classes-and-mana")
    begin(stored, bob, susan, initiative=(20, 1))
    sent, send = [], AbstractConnection.send_packed_command

    def counted(connection, command, *args, **options):
        sent.append(command)
        send(connection, command, *args, **options)

    monkeypatch.setattr(AbstractConnection, "send_packed_command", counted)
    reply = bob.do("attack susan")
    assert (reply.said[:17], len(sent)) == ("Bob attacks Susan", 2)


def test_a_backup_restores_whatever_its_rulebooks_publisher_is_called(service):
    # An emoji that is newer than Python 3.11's tables, and a character for private use.
    name = "Mara \U0001fa77\uf8ff"
    token = service.ok("POST", "/tokens", {"name": name})["token"]
    service.ok("PUT", f"/rulebooks/{NAME}", DUEL, token=token)
    assert restore(service, backup_of(service)).status == 200
    assert service.ok("GET", "/rulebooks")["rulebooks"][0]["versions"][0]["by"] == name


def test_clicks_that_arrive_together_compile_a_rulebook_once(monkeypatch):
    together, loaded = threading.Barrier(8), []

    def text_of(digest):
        together.wait()
        return DUEL

    def slow_load(text):
        loaded.append(sys.getswitchinterval())
        time.sleep(0.02)
        return load(text)

    monkeypatch.setattr(shelf, "_books", {})
    monkeypatch.setattr(shelf, "load", slow_load)
    usual = sys.getswitchinterval()
    with ThreadPoolExecutor(8) as pool:
        books = list(pool.map(shelf.compiled, ["digest"] * 8, [text_of] * 8))
    assert [book.title for book in books] == ["Duel"] * 8
    (interval,) = loaded
    assert interval < usual == sys.getswitchinterval()
