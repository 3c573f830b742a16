"""A command is read whole or refused: a sign adds, and no word is dropped. Chat says what is so."""

import pytest

from tests.march.scene import two_factions
from tests.support.news import listener


@pytest.mark.parametrize(
    ("typed", "level"), [("+5", 105), ("+ 5", 105), ("-5", 95), ("−5", 95), ("5", 5), ("to 5", 5)]
)
def test_a_signed_level_adds(service, typed, level):
    bob = service.player("Bob Resident")
    bob.do("level 100")
    bob.do(f"level {typed}")
    assert service.sheet(bob)["level"] == level


def test_signed_stats_add_within_the_limits(service):
    bob = service.player("Bob Resident", "vos")
    bob.do("stats agility +5, martial arts - 10, dodge 7")
    assert bob("agility +16").denied == "bad_stat"
    assert bob("stats dodge 8 dodge 9").denied == "bad_number"
    sheet = service.sheet(bob)
    assert [sheet[stat] for stat in ("agility", "martial_arts", "dodge")] == [35, 20, 7]


@pytest.fixture
def scene(service):
    gina, bob = (service.player(f"{name} Resident", "vos") for name in ("Gina", "Bob"))
    gina.do("scene open")
    bob.do("join gina")
    return gina, bob


def test_an_npcs_numbers_add_and_are_told_to_the_judge_alone(service, scene):
    gina, bob = scene
    bob.near = gina.near = []
    reply = gina.do("npc 2 Wolf all 40 agility +10")
    assert reply.said.startswith("Gina adds Wolf and Wolf 2. #")
    assert "Each has strength 40, agility 50," in reply.told
    assert "Wolf 2 has agility 45." in gina.do("scene edit wolf 2 agility -5").told
    assert "agility" not in bob("sync").told
    assert gina("npc Ogre strength 4.5").denied == "bad_number"


def test_a_signed_base_adds_or_is_refused(scene):
    gina, _ = scene
    assert gina("base +10").denied == "bad_difficulty"
    gina.do("base 50")
    assert "base difficulty to 60." in gina.do("base +10").said


def test_news_counts_the_npcs_that_it_may_not_name(service, scene):
    gina, _ = scene
    news = listener(service)
    gina.do("npc 3 Wolf")
    gina.do("begin")
    assert news() == ["A fight begins: Bob against 3 NPCs."]


def test_a_bonus_is_told_as_what_it_does(service, scene):
    gina, bob = scene
    gina.do("npc Wolf")
    gina.do("begin")
    service.dice.load(100, 76, 1, 1)
    bob.do("attack")
    assert "Wolf's strikes at them are 10 easier next round." in bob.do("grapple").said


@pytest.mark.parametrize(
    ("command", "result"),
    [
        ("set round +1", "the round to 2"),
        ("set bob hp -1", "hp to 4"),
        ("set bob hp - 1", "hp to 4"),
        ("set bob hp-=1", "hp to 4"),
        ("set bob kills + 2", "kills to 2"),
        ("set bob ammo +5", "rounds to 85"),
    ],
)
def test_a_gms_signed_number_adds(service, command, result):
    gm, _, _ = two_factions(service)
    assert result in gm.do(command).said


def test_words_that_a_command_cannot_use_are_refused(service):
    gm, bob, hans = two_factions(service)
    before = len(service.events())
    for player, command in [(gm, "next axis"), (bob, "pass to hans"), (hans, "link bob")]:
        assert player(command).denied == "extra_words"
    assert gm("weather axis 2 allies -2").denied == "bad_number"
    assert gm("resupply bob hans").denied == "unknown_name"
    assert len(service.events()) == before
    assert bob.do("pass my turn").said.startswith("Bob passes.")


def test_a_motion_takes_filler_but_no_terms(service):
    bob, sue = (service.player(f"{name} Resident") for name in ("Bob", "Sue"))
    bob.do("challenge sue")
    sue.do("accept")
    assert bob("pause 2 days").denied == bob("stop hitting me").denied == "extra_words"
    assert bob.do("stop the fight").said.startswith("Bob asks to stop.")
