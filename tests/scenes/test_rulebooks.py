"""Scenes under a community's own rules, and under a system that knows nothing of scenes."""

import pytest

from engine.rulebook import templates
from tests.scenes.table import fight, hp, npcs, people, scene, text
from tests.support.dice import EndlessDice

BOOK = """
format = 1
title = "Grit"
[stats.might]
max = 5
[choices.kind.human]
[choices.kind.beast]
adds.might = 1
[pools.hp]
max = "4 + might"
refill = "never"
[effects.curse]
adds.might = -1
lasts = "1 hour"
[actions.attack]
do = "target loses 1 hp"
[actions.heal]
target = "self"
do = "actor gains 1 hp"
[npcs.dire_wolf]
kind = "beast"
might = 3
[npcs.rat]
title = "Sewer Rat"
hp = 1
"""


def publish(service, book=BOOK):
    service.ok("PUT", "/rulebooks/grit", book)


def test_a_rulebook_brings_its_own_npcs(service):
    publish(service)
    ann, bob = scene(service, "grit", npc="dire wolves x2")
    ann.do("npc")
    ann.press("Sewer Rat")
    ann.do("npc Ogre might 5 hp 20")
    assert npcs(service) == ["Dire wolf", "Dire wolf 2", "Sewer Rat", "Ogre"]
    # 4 + 3 might + 1 for a beast.
    assert text(ann.do("harm dire wolf 2 by 1")).endswith("Dire wolf 2 7/8.")
    ann.do("effect ogre curse")
    assert text(ann.do("harm ogre by 1")).endswith("Ogre 19/20.")
    assert "Sewer Rat is defeated" in bob.do("attack sewer rat").said
    ann("menu")
    assert "Dire wolf" in ann.press("Attack").said
    assert hp(service, bob) == 3
    # The rulebook's own word wins, and the GM's is still there.
    assert text(ann.do("scene heal bob 1")).endswith("Bob 4/4.")


@pytest.mark.parametrize(
    ("line", "cause"), [("mihgt = 1", "might"), ("might = 9", "from 0 to 5"), ("hp = 0", "from 1")]
)
def test_a_mistake_in_an_npc_is_found_at_upload(service, line, cause):
    refused = service.admin("PUT", "/rulebooks/grit", f"{BOOK}[npcs.ogre]\n{line}\n")
    assert cause in refused.error["message"]


@pytest.mark.parametrize("listed", [True, False])
def test_only_a_listed_gms_curse_outlasts_the_scene_and_no_later_one_lifts_it(service, listed):
    publish(service)
    ann, bob = scene(service, "grit", listed)
    ann.do("harm bob 2")
    ann.do("effect bob curse")
    ann.do("scene end")
    sheet = service.sheet(bob)
    assert (sheet["hp"], sheet["effects"]) == ((2, ["curse"]) if listed else (4, []))
    if listed:
        for player, command in ((ann, "scene open"), (bob, "join ann"), (ann, "npc Rat")):
            player.do(command)
        ann.do("begin")
        assert ann("effect bob curse off").denied == ann("scene heal bob 1").denied == "old_wound"


@pytest.mark.parametrize("template", templates.texts())
def test_a_gm_plays_an_npc_in_every_template(service, template):
    publish(service, templates.texts()[template])
    # Under One Roll, a wolf that rolls low every time only hurts itself.
    service.dice.scripted = EndlessDice(0)
    ann, bob = scene(service, "grit", npc="Wolf")
    for _ in range(2):
        for player in (ann, bob):
            for command in ("answer default", "attack", "pass", "status wolf", "odds", "menu"):
                assert player(command).denied != "unavailable"
    assert any(e["actor"] == "npc-wolf" and e["target"] == bob.key for e in service.events())


def test_a_staff_edit_outlasts_practice_and_the_gms_harm_does_not(service):
    publish(service)
    ann, bob = scene(service, "grit", listed=False)
    ann.do("effect bob curse")
    service.edit(bob, hp=2)
    ann.do("harm bob by 1")
    ann.do("scene end")
    assert (hp(service, bob), service.sheet(bob)["effects"]) == (2, [])


def test_a_gm_may_use_the_words_that_sheets_and_chat_show(service):
    publish(service, BOOK.replace("[pools.hp]", '[pools.hp]\ntitle = "Vigour"'))
    ann, bob = scene(service, "grit", npc="Crab x2 vigour 9")
    assert text(ann.do("harm crab 2 by 2 Vigour")).endswith("Crab 2 7/9.")
    assert text(ann.do("harm crab 1 by 3")).endswith("Crab 6/9.")
    assert "Crab loses 1 Vigour (5/9)" in bob.do("attack crab 1").said
    assert ann("npc Ogre 3 might").denied == "bad_stat"
    assert npcs(service) == ["Crab", "Crab 2"]


@pytest.mark.parametrize("amount", ["1,5", "1.000", "50-100", "1 000"])
def test_an_unclear_award_is_refused_as_a_number(service, amount):
    ann, _ = scene(service, "rptools")
    refused = ann(f"award bob {amount} the bridge")
    assert (refused.denied, f"'{amount}'" in refused.one("deny")) == ("bad_number", True)


def test_a_typed_command_is_asked_only_once_to_confirm(service):
    _, bob = scene(service, "rptools")
    assert bob("yield", typed=1).told.count("counts as a defeat") == 1


def test_a_share_is_not_taken_from_an_npcs_number(service):
    volley = """
[actions.volley]
do = "ask actor about spreading"
[questions.spreading]
text = "Divide it."
divide = "2"
among = "foes"
do = "target loses share hp"
"""
    publish(service, BOOK + volley)
    _, bob = scene(service, "grit", npc="Crab x2")
    bob.do("volley crab")
    hint = "divide 2 to Crab · divide 2 to Crab 2 · divide N to Crab, N to Crab 2"
    assert hint in bob("divide", typed=1).told
    assert bob("divide crab 2").denied == "ambiguous_name"
    assert "Crab 2 loses 2 HP (2/4)" in bob.do("divide 2 to Crab 2").said


@pytest.mark.parametrize("system", ["rptools", "rpcss", "grit", "vos"])
def test_a_plain_join_means_the_players_side_except_in_vos(service, system):
    publish(service)
    ann, _ = scene(service, system, begin=False)
    cat, dan = people(service, system, "Cat", "Dan")
    cat.do("join", near=ann.key)
    dan.do("join against everyone", near=ann.key)
    sides = {each["name"].split()[0]: each["side"] for each in fight(service)["fighters"]}
    assert (sides["Cat"] == sides["Bob"]) == (system != "vos")
    assert list(sides.values()).count(sides["Dan"]) == 1


def test_a_forfeit_is_credited_to_the_character_who_won_it(service):
    publish(
        service,
        BOOK + '[pools.fame]\nmax = 9\nstart = 0\nrefill = "never"\n'
        '[on.defeat]\ndo = "other gains 1 fame"\n',
    )
    service.ok("PATCH", "/rules/common", {"skips_to_forfeit": 1})
    ann, bob = people(service, "grit", "Ann", "Bob")
    bob.do("character rename Aldric")
    bob.do("challenge ann")
    ann.do("accept")
    bob.do("attack ann")
    service.clock.advance(20 * 60)
    bob.do("skip")
    bob.do("character new Brannoc")
    service.ok("POST", "/characters/ann.test/grit/forfeit", {"confirm": True})
    assert "forfeit to Aldric." in ann("sync").told + ann("sync").told
    assert (service.sheet(bob)["character"], service.sheet(bob)["fame"]) == ("Brannoc", 0)
    bob.do("character switch Aldric")
    assert service.sheet(bob)["fame"] == 1


def test_the_last_one_up_can_yield_a_practice_scene_in_which_an_ally_is_down(service):
    publish(service, BOOK + '[fight]\nat_zero = "down"\n')
    ann, bob = scene(service, "grit", listed=False, begin=False)
    [cat] = people(service, "grit", "Cat")
    cat.do("join ann")
    ann.do("begin")
    full = hp(service, bob)
    ann.do(f"scene harm cat by {full}")
    ann.do("scene harm bob by 1")
    [confirm] = [each for each in bob.do("yield").buttons.values() if each.startswith("yield")]
    assert "Wolf wins" in bob.do(confirm).said
    assert (hp(service, bob), hp(service, cat)) == (full, full)


def test_the_gm_alone_is_shown_the_stats_of_an_npc_that_they_add_or_change(service):
    publish(service)
    ann, _ = scene(service, "grit", npc="Crab might 1 hp 9")
    edited = ann.do("scene edit crab might +2")
    assert "Crab: Human, 9/9 HP, Might 3." in edited.told
    assert "Might" not in edited.said
    assert "Ogre: Human, 20/20 HP, Might 5." in ann.do("npc Ogre might 5 hp 20").told


@pytest.mark.parametrize("system", ["grit", "vos", "rptools"])
def test_a_field_that_npcs_lack_is_named(service, system):
    publish(service)
    ann, _ = scene(service, system, npc="Wolf x2")
    for who in ("wolf", "wolf 2"):
        assert "An NPC has no 'luck'. It has " in ann(f"scene edit {who} luck 3").one("deny")
