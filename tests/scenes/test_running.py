"""Opening a scene, adding NPCs and handing it over, in every system."""

import re

import pytest

from engine.rules import DAY, MINUTE
from tests.scenes.table import SYSTEMS, TURN_BASED, fight, hp, npcs, people, scene, text

PACK = ["Wolf", "Wolf 2", "Wolf 3"]


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_count_is_read_however_it_is_typed(service, system):
    [ann] = people(service, system, "Ann")
    spellings = (
        "Wolf x3|3 Wolf|3x Wolf|x3 Wolf|Wolf X 3|Wolf*3|Wolf ×3|Wolf 3x|Wolf (3)|add Wolf, x3"
    )
    for typed in spellings.split("|"):
        ann.do("scene open")
        ann.do(f"npc {typed}")
        assert npcs(service) == PACK, typed
        ann.do("scene end")
    ann.do("scene open")
    refused = {
        "Wolf x0": "bad_number",
        "Wolf x2.5": "bad_number",
        "Wolf x1d4": "bad_number",
        "2 Wolf x3": "bad_number",
        "Wolf, Bear x2": "bad_name",
        "Wolf x2 hp 0": "bad_stat",
        "Wolf #1 x2": "bad_name",
    }
    assert {typed: ann(f"npc {typed}").denied for typed in refused} == refused
    assert ann("npc Wolf x999").denied in ("fight_full", "bad_number")
    assert npcs(service) == []


@pytest.mark.parametrize(
    ("system", "typed", "sheet"),
    [
        ("rptools", "Ogre level 120", "level 120, 4 hearts"),
        ("rptools", "Ogre, level=120, hearts: 7", "level 120, 7 hearts"),
        ("rptools", "Ogre with 5 hp", "level 1, 5 hearts"),
        ("rpcss", "Ogre role Head Warlord hp 9", "Head Warlord, 9/9 HP"),
        ("vos", "Ogre all 40 agility +10", "Agi 50"),
        ("march", "Ogre kind heavy tank", "heavy tank"),
    ],
)
def test_an_npc_keeps_what_the_gm_gave_it(service, system, typed, sheet):
    ann, _ = scene(service, system, npc=typed)
    assert npcs(service) == ["Ogre"]
    assert sheet in ann("status ogre").told


def test_a_stat_that_the_system_lacks_is_not_taken_for_a_name(service):
    ann, _ = scene(service, "rptools")
    assert "takes hp or level" in ann("npc Ogre strength 40").one("deny")


@pytest.mark.parametrize("system", SYSTEMS)
def test_no_npc_passes_for_a_player(service, system):
    ann, _ = scene(service, system)
    people(service, system, "Eve")
    ann.do("scene add eve")
    assert npcs(service) == ["Wolf", "eve 2"]


def test_an_rp_tools_scene_is_played_to_its_end(service):
    ann, bob = scene(service, "rptools", npc="Wolf hp 1")
    service.dice.load(1, 1, 6, 6)
    assert text(bob.do("attack")).endswith("Miss. Wolf ♥. Next: Wolf.")
    assert bob("attack").denied == "not_your_turn"
    service.dice.load(6, 6, 1, 1)
    assert text(ann.do("attack")).startswith("Wolf attacks Bob: 12 (6+6) vs 2 (1+1). Hit! Bob ♥♡.")
    service.dice.load(6, 6, 1, 1)
    assert text(bob.do("attack")).endswith("Wolf is defeated. Bob wins.")
    assert service.sheet(ann)["fight"] is None


def beaten_by_the_wolf(service, listed):
    ann, bob = scene(service, "rpcss", listed)
    service.edit(bob, hp=1) if listed else ann.do("harm bob by 1")
    bob.do("pass")
    ann.do("effect wolf huge +20")
    assert "Bob is defeated" in ann.do("attack").said
    return ann, bob


def test_a_listed_gm_chooses_the_wound_for_an_npc(service):
    ann, bob = beaten_by_the_wolf(service, listed=True)
    assert text(ann.do("spare")).startswith("Ann spares Bob.")
    assert hp(service, bob) == 0


def test_nothing_outlasts_a_practice_scene(service):
    ann, bob = beaten_by_the_wolf(service, listed=False)
    assert ann("wound").denied == "no_offer"
    sheet = service.sheet(bob)
    assert (sheet["hp"], sheet["max_hp"], sheet["next_hp_at"]) == (2, 2, None)


def test_a_scene_is_not_entered_by_ambush(service):
    ann, bob = scene(service, "rpcss")
    [eve] = people(service, "rpcss", "Eve")
    assert eve("attack bob").denied == eve("attack ann").denied == "target_busy"
    assert ann("attack eve").denied == "not_your_turn"
    assert bob("attack eve").denied == "not_in_fight"


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_scene_changes_hands_only_by_agreement(service, system):
    ann, _bob = scene(service, system)
    cat, dan = people(service, system, "Cat", "Dan")
    service.edit_realm(gms=[ann.key, cat.key])
    assert ann("scene hand bob").denied == "target_busy"
    assert cat("scene take").denied == "nothing_to_answer"
    ann.do("scene hand to dan")
    ann.do("scene hand over to cat")
    assert fight(service)["judge"] == ann.key
    cat("sync")
    assert text(cat.press("Take over")).startswith("Cat takes over from Ann")
    assert dan("scene take").denied == "nothing_to_answer"
    assert (fight(service)["judge"], fight(service)["practice"]) == (cat.key, False)
    assert ann("harm bob by 1").denied in ("not_gm", "judge_only")
    cat.do("harm bob by 1")

    cat.do("scene hand dan")
    service.clock.advance(5 * MINUTE)
    assert dan("scene take").denied == "nothing_to_answer"
    cat.do("scene hand dan")
    assert "will not take over" in dan.do("decline").said
    cat.do("scene hand dan")
    assert "practice" in dan.do("accept").said
    dan.do("scene hand ann")
    ann.do("scene take")
    assert fight(service)["practice"]


@pytest.mark.parametrize("system", SYSTEMS)
def test_staff_replace_a_gm_who_has_crashed(service, system):
    ann, _bob = scene(service, system)
    [cat] = people(service, system, "Cat")
    sam = service.player("Sam Staff", system, scope="staff")
    service.edit_realm(staff=[sam.key], gms=[ann.key, cat.key])
    sam("staff")
    for label in ("Hand over", "Cat", "Confirm"):
        sam.press(label)
    assert fight(service)["judge"] == cat.key
    assert service.sheet(ann)["fight"] is None
    assert service.admin("POST", "/fights/cat.test/hand-over", {"to": "bob.test"}).status == 409
    assert service.ok("POST", "/fights/cat.test/hand-over", {"to": "ann.test"})["judge"] == ann.key
    service.ok("POST", "/undo", {})
    assert fight(service)["judge"] == cat.key


def test_a_skipped_npc_does_not_forfeit_under_a_new_gm(service):
    _, bob = scene(service, "rptools")
    [cat] = people(service, "rptools", "Cat")
    bob.do("pass")
    service.clock.advance(20 * MINUTE)
    bob.do("skip")
    service.ok("POST", "/fights/bob.test/hand-over", {"to": cat.key})
    service.clock.advance(25 * MINUTE)
    assert "Bob attacks Wolf" in bob.do("attack").said


@pytest.mark.parametrize("system", TURN_BASED)
def test_a_gm_who_is_struck_off_runs_only_practice(service, system):
    ann, _ = scene(service, system)
    service.edit_realm(gms=[])
    assert "practice from now on" in ann.do("harm wolf by 1").said
    assert fight(service)["practice"]


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_scene_survives_backup_and_restore(service, system):
    ann, _ = scene(service, system)
    ann.do("harm wolf by 1")
    ann.do("effect wolf limping")
    saved = service.admin("GET", "/backup").data
    service.clock.advance(DAY)
    service.ok("PUT", "/backup?replace=true", saved)
    assert text(ann.do("heal wolf by 1")).endswith("Wolf 3/3.")
    assert "“limping”" in ann("status").told


def test_a_comma_may_be_part_of_one_name(service):
    ann, _ = scene(service, "vos", npc="2 Grom, the Bold")
    assert "as one name" in ann.do("npc Zed, Lord of Ash").told
    assert ann("npc Wolf, Guard").denied == ann("npc Wolf, 2 Bears").denied == "bad_name"
    assert npcs(service) == ["Grom, the Bold", "Grom, the Bold 2", "Zed, Lord of Ash"]


@pytest.mark.parametrize("system", ["rptools", "march"])
def test_no_npc_passes_for_a_character(service, system):
    ann, _ = scene(service, system)
    [eve] = people(service, system, "Eve")
    eve.do("character rename Lady Åsa")
    ann.do("scene add lady asa")
    assert npcs(service) == ["Wolf", "lady asa 2"]


def test_a_staff_edit_outlasts_a_practice_scene(service):
    [bob] = people(service, "rpcss", "Bob")
    service.edit(bob, role="head-warlord", faction="North")
    most = service.edit(bob, hp=2)["max_hp"]
    ann, bob = scene(service, "rpcss", listed=False)
    ann.do("heal bob fully")
    service.edit(bob, healer=True)
    assert hp(service, bob) == most
    service.edit(bob, hp=3, needs_treatment=True)
    ann.do("harm bob by 2")
    ann.do("scene end")
    sheet = service.sheet(bob)
    assert (sheet["hp"], sheet["needs_treatment"], sheet["healer"]) == (3, True, True)


@pytest.mark.parametrize("paused", [False, True])
def test_a_scene_of_ones_own_shelters_no_longer_than_afk(service, paused):
    service.edit_realm(rules={"common": {"afk_seconds": 10 * MINUTE}})
    ann, eve = people(service, "rpcss", "Ann", "Eve")
    ann.do("scene open")
    for command in ("npc Wolf x2", "scene side wolf 2 alone", "begin", "pause") * paused:
        ann.do(command)
    service.clock.advance(9 * MINUTE)
    assert eve("attack ann").denied == "target_busy"
    service.clock.advance(MINUTE)
    assert "Eve attacks Ann" in eve.do("attack ann").said


@pytest.mark.parametrize("system", TURN_BASED)
def test_an_npc_is_edited_by_typing_or_by_buttons(service, system):
    ann, _ = scene(service, system, npc="Dire Wolf x2 hp 9")
    ann.do("scene edit dire wolf 2 hp 7")
    assert "scene edit Dire Wolf 2 " in ann.do("scene edit dire wolf 2", typed=1).told
    # This asks about Dire Wolf 2, and does not give the first one 2 HP.
    asked = ann.do("scene edit dire wolf 2 hp").one("ask")
    assert "It is now 7." in asked
    ann.do(f"{asked.partition('|')[0]} +1")
    assert text(ann.do("harm dire wolves 1")).endswith("Dire Wolf 8/9. Dire Wolf 2 loses 1: 7/8.")
    assert ann("scene edit dire wolf hp +1").denied == "bad_stat"


def test_a_vos_npc_takes_short_forms_and_keeps_a_name_that_holds_one(service):
    ann, _ = scene(service, "vos", npc="Big Fire Drake all 40 agi +10,dod 5 ambi")
    assert "Str 40, Agi 50," in (told := ann.do("status drake").told)
    assert "Dod 5, Dir 40, ambidextrous" in told
    assert "as one NPC's name" in ann.do("npc Gate guard 2").told
    assert ann("npc Guard agilty 40").denied == "bad_stat"
    assert ann("npc Guard agility 40 speed 3").denied == "unknown_stat"
    assert npcs(service) == ["Big Fire Drake", "Gate guard 2"]


@pytest.mark.parametrize(("system", "unfit"), [("rpcss", {"hp": 0}), ("vos", {"dead": True})])
def test_someone_whom_staff_make_unfit_is_out_before_it_begins(service, system, unfit):
    ann, bob = scene(service, system, begin=False)
    service.edit(bob, **unfit)
    assert service.sheet(bob)["fight"] is None
    assert ann("begin").denied == "one_side"


def test_a_joining_word_inside_an_npcs_name_is_part_of_it(service):
    ann, _ = scene(service, "rptools", begin=False, npc="Man with gun")
    assert text(ann.do("scene side man with gun with bob")) == "Man with gun is now on Bob's side."
    _, bob = scene(service, "march", npc="Man with gun hp 5")
    service.dice.load(2, 15)
    assert "fires at Man with gun (grenade)" in bob.do("attack man with gun with grenade").said


@pytest.mark.parametrize("system", TURN_BASED)
def test_a_gm_who_skips_their_own_npc_is_told_what_works(service, system):
    [ann] = people(service, system, "Ann")
    for command in ("scene open", "npc Wolf x2", "scene side wolf 2 alone", "begin"):
        ann.do(command)
    before = fight(service)["turn"]
    assert re.search(r"To hand it on, say: /\d+ pass", ann("skip").body)
    ann.do("pass")
    assert fight(service)["turn"] != before
