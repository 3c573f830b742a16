"""A name finds the person whom a human would mean, or asks."""

import json
from pathlib import Path

import pytest

from service.store import name_index
from tests.march.scene import two_factions
from tests.staff.helpers import MISS, open_scene, staff_member, strike
from tests.support.hud import Player

# The avatars and name indexes of a realm, exactly as the first release stored them.
RELEASED = json.loads(Path(__file__).with_name("released_names.json").read_text("utf-8"))


def crowd(service, *names, system="rptools", **options):
    """People whose usernames give no hint of their display names."""
    first = len(service.players)
    return [
        service.player(f"U{number} Resident", system, name=name, **options)
        for number, name in enumerate(names, first)
    ]


def mention(player):
    return f"secondlife:///app/agent/{player.key}/mention"


@pytest.mark.parametrize("in_range", [True, False])
@pytest.mark.parametrize(
    ("typed", "meant", "other"),
    [
        ("zoe", "Zoë", "Zoey"),
        ("zoe", "Zoe", "Zoë"),
        ("ZOË", "Zoë", "Zoe"),
        ("zoe\u0308", "Zoë", "Zoe"),
        ("zoë", "Zoëlle", "Zoey"),
        ("zoe", "Zoë Smith", "Zoey"),
        ("raven", "ʀᴀᴠᴇɴ", "Ravenna"),
        ("raven", ".:Raven:.", "Ravenna"),
        ("raven", "🐺 Raven", "Ravenna"),
        ("raven", "ღRavenღ", "Ravenna"),
        ("raven", "R a v e n", "Ravenna"),
        ("raven", "Ɽ₳VɆ₦", "Ravenna"),
        ("raven", "яανєη", "Ravenna"),
        ("raven", "Rαvεη", "Ravenna"),
        ("sarah may", "ѕαяαн мау", "Sarah"),
        ("luna", "ℓυηα", "Lunatic"),
        ("paul", "\u0420aul", "Paula"),
        ("nick", "\u039dick", "Nicky"),
        ("sofia", "Σοφία", "Sofian"),
        ("ivan smith", "Иван Smith", "Ivan"),
        ("raven", "Raven", "𝓡𝓪𝓿𝓮𝓷"),
        (".:Raven:.", ".:Raven:.", "Raven"),
        ("raven!", "Raven", "Ravenna"),
        ("wolf", "Wolfgang", "🐺 Raven"),
        ("bjorn", "Bjørn", "Bjornsson"),
        ("d’arcy", "D'Arcy", "Dara"),
        ("darcy", "D’Arcy", "Dara"),
        ("mary ann", "Mary-Ann", "Mary"),
        ("ivan", "Иван", "Ivanka"),
        ("龍", "龍の騎士", "Bill"),
        ("★★", "★★", "★★★"),
        ("Salt & Pepper", "Salt & Pepper", "Salt"),
    ],
)
def test_the_name_that_a_human_would_mean(service, typed, meant, other, in_range):
    bob, _, wanted = crowd(service, "Bob", other, meant)
    bob.near = None if in_range else []
    assert bob(f"challenge {typed}").all("poke") == [wanted.key]


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        ("raven", ("ʀᴀᴠᴇɴ", ".:Raven:.")),
        ("raven", ("ʀᴀᴠᴇɴ", "Raven Black")),
        ("rav", ("ʀᴀᴠᴇɴ", "Ravenna")),
        ("zoe", ("Zoë", "Zoé")),
    ],
)
def test_equal_claims_are_a_question(service, typed, names):
    bob, *_ = crowd(service, "Bob", *names)
    reply = bob(f"challenge {typed}")
    assert reply.denied == "ambiguous_name"
    assert f"{names[0]} (u1) or {names[1]} (u2)" in reply.body


def test_a_whole_name_in_the_region_beats_a_start_in_chat_range(service):
    bob, zoey, zoe = crowd(service, "Bob", "Zoey", "Zoë")
    bob.near = [zoey]
    assert bob("challenge zoe").all("poke") == [zoe.key]


def test_someone_far_away_is_meant_only_by_staff_or_by_a_full_name(service):
    bob, _ = crowd(service, "Bob", "Sam Hillary")
    crowd(service, "Samantha")
    crowd(service, "Zoey")
    crowd(service, "Zoë", "Sam Hill", region="Far")
    assert bob("status zoe").told.startswith("Zoey:")
    assert bob("status sam hill").told.startswith("Sam Hill:")
    assert "Reset Zoë " in staff_member(service)("staff reset zoe").told


def test_a_bystanders_whole_name_is_not_taken_for_the_start_of_a_fighters(service):
    bob, zoey, _ = crowd(service, "Bob", "Zoey", "Zoë")
    bob.do("challenge zoey")
    zoey.do("accept")
    assert "Zoë" in bob("attack zoe").one("deny")
    assert service.events("attack") == []
    assert "Zoey" in strike(service, bob, MISS, "attack zo").said


def test_an_opponent_comes_before_a_bystander_or_oneself_of_that_name(service):
    me, foe, _ = crowd(service, "Bob", "Bob Jones", "Bob")
    me.do("challenge u1")
    foe.do("accept")
    strike(service, me, MISS, "attack bob")
    assert service.events("attack")[0]["target"] == foe.key


@pytest.mark.parametrize("present", [("Mary Stone", "Annika"), ("Mary Stone", "Lady Ann")])
def test_a_strangers_name_is_not_cut_into_two_people(service, present):
    bob, *others = crowd(service, "Bob", *present)
    reply = bob("challenge Mary Ann")
    assert reply.denied == "unknown_name"
    assert "'Mary Ann'" in reply.body
    assert bob("challenge Mary, Ann").all("poke") == [each.key for each in others]


def test_two_whole_names_need_a_comma_beside_someone_who_wears_no_hud(service):
    bob, mary, ann = crowd(service, "Bob", "Mary", "Ann")
    stranger = Player(service, "No Hud", "rptools", realm="main", scope="player", region="Mauve")
    bob.near = [mary, ann, stranger]
    assert "commas" in bob("challenge Mary Ann").one("deny")
    bob.near = [mary, ann]
    assert bob("challenge Mary Ann").all("poke") == [mary.key, ann.key]


def test_a_comma_always_separates(service):
    bob, mary, ann, _ = crowd(service, "Bob", "Mary", "Ann", "Mary Ann")
    assert bob("challenge mary, ann").all("poke") == [mary.key, ann.key]


@pytest.mark.parametrize("form", ["{0} {1}", "{0}, {1}.", "[{0} Mary Stone] and {1}"])
def test_mentions_name_people(service, form):
    bob, *others = crowd(service, "Bob", "Mary", "Ann")
    reply = bob(f"challenge {form.format(*map(mention, others))}")
    assert reply.all("poke") == [each.key for each in others]


def test_staff_can_ban_by_a_mention_or_by_a_name_with_colons(service):
    _, raven = crowd(service, "Raven", ".:Raven:.")
    greta = staff_member(service)
    for name in (mention(raven), ".:Raven:."):
        assert "Ban .:Raven:. (u1)?" in greta(f"staff ban {name}: rude: twice").told
    greta.press("Confirm")
    assert service.events("ban")[0]["text"].endswith("Reason: rude: twice")


def test_fighters_who_look_alike_show_their_usernames(service):
    bob, double = crowd(service, "Bob", "ʙᴏʙ")
    bob.do("challenge u1")
    assert "Bob (u0) against ʙᴏʙ (u1)" in double.do("accept").said


def test_units_and_factions_are_folded(service):
    gm, bob, _ = two_factions(service)
    gm.do("spawn infantry called Jägermeister for ÁXIS")
    gm.do("spawn infantry called Jäger for axis")
    service.dice.load(1)
    assert "fires at Jäger " in bob.do("attack jager").said


def test_npcs_are_folded_and_can_be_removed_so(service):
    players = open_scene(service, "vos")
    players["greta"].do("npc Bjørn")
    assert players["bob"]("status bjorn").told.startswith("Bjørn:")
    fight = service.sheet(players["bob"])["fight"]
    after = service.ok("POST", f"/fights/{fight}/remove", {"who": "bjorn"})
    assert [f["name"] for f in after["fighters"] if f["state"] == "removed"] == ["Bjørn"]


def test_staff_searches_and_suggestions_are_folded(service):
    crowd(service, "Ravenna", "ʀᴀᴠᴇɴ", "Bjørn")
    service.edit_realm(public_roster=True)
    found = service.ok("GET", "/characters?q=jorn")["characters"]
    assert [sheet["name"] for sheet in found] == ["Bjørn"]
    assert "Bjørn" in service.send("GET", "/r/main/roster?q=bjorn")[1].decode()
    assert service.admin("GET", "/characters/raven").error["choices"] == ["u1", "u0"]


@pytest.mark.parametrize("typed", ["bobsmith", "BobSm", "ʙᴏʙ sᴍɪᴛʜ", "bob_smith"])
def test_an_ordinary_username_takes_one_index_entry_and_is_found_run_together(service, typed):
    service.player("Bob Smith")
    service.player("Bobby Stone")
    assert service.redis.zcard("kb:{main}:names") == 0
    asker = service.player("Ann Resident")
    asker.near = []
    assert asker.do(f"status {typed}").told.startswith("Bob: level 1")


def test_a_region_is_found_without_its_accents(service):
    # A header arrives as Latin-1, whatever it was sent as.
    crowd(service, "Bob", region="Île Noire".encode().decode("latin-1"))
    assert len(service.ok("GET", "/characters?region=ile-noire")["characters"]) == 1
    sent = service.ok("POST", "/announcements", {"text": "Hello", "region": "ile noire"})
    assert sent["regions"] == ["Île Noire"]


def load_released_names(service):
    for key, members in RELEASED["sorted_sets"].items():
        service.redis.zadd(key, dict.fromkeys(members, 0))
    for key, documents in RELEASED["hashes"].items():
        service.redis.hset(key, mapping=documents)


def test_names_that_the_first_release_indexed_are_found_and_can_be_erased(stored, monkeypatch):
    monkeypatch.setattr(name_index, "_BATCH", 2)
    load_released_names(stored)
    bob = stored.player("Bob Smith")
    people = {"raven": "ʀᴀᴠᴇɴ", "wren": ".:Wren:.", "bjorn": "Bjørn", "zoe": "Zoë"}
    for typed, name in (people | {"d'arcy": "D’Arcy", "eloise": "Éloïse Six"}).items():
        assert bob(f"status {typed}").told.startswith(f"{name}:")
    assert stored.ok("GET", "/characters/eloise.six/rptools")["username"] == "éloïse.six"
    assert len(stored.ok("GET", "/characters")["characters"]) == 7

    stored.ok("DELETE", "/characters/ann.one")
    left = b" ".join(stored.redis.zrange("kb:{main}:names", 0, -1))
    assert b"raven" not in left
    assert b"annone" not in left


def test_names_are_found_after_a_rename_and_a_restore(stored):
    bob, other = crowd(stored, "Bob", "Zoë")
    bob.near, other.name = [], "Bjørn"
    other("sync")
    assert bob("status zoe").denied == "unknown_name"
    stored.ok("PUT", "/backup?replace=true", stored.admin("GET", "/backup").data)
    assert bob("status bjorn").told.startswith("Bjørn:")
