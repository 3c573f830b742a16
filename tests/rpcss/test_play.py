"""RPCSS through the HUD route, read as a player would read it."""

from engine.rules import DAY, MINUTE
from tests.rpcss.cast import HIT, MISS, beat, cast, line_of, news, words


def test_a_fight_by_buttons_through_to_a_promotion(stored):
    bob, sue, ann = cast(stored, Bob="head-warlord", Sue="head-diplomat", Ann="agent-diplomat")
    stored.edit(sue, hp=2)
    bob("menu")
    assert list(bob.press("Attack").buttons) == ["Sue", "Ann"]
    stored.dice.load(4, 4, 3, 3, 3, 3)
    assert words(bob.press("Sue")) == (
        "Bob attacks Sue: 14 (4+4+3 +3) vs 10 (3+3+3 +1). Breaks through! Sue 1/4 HP. Next: Sue."
    )
    turn = sue("sync")
    assert turn.told.endswith("Your turn.")
    assert turn.one("hover") == "RPCSS|1/4 HP|Your turn"

    sue("menu")
    stored.dice.load(3, 3, 3, 3, 3, 3)
    assert words(sue.press("Attack")) == (
        "Sue attacks Bob: 11 (3+3+3 +2) vs 11 (3+3+3 +2). Fails to break through. Bob 3/3 HP. "
        "Next: Bob."
    )
    bob("menu")
    stored.dice.load(*HIT)
    last = bob.press("Attack")
    assert words(last).endswith(
        "Sue 0/4 HP. Sue is defeated. Bob wins. Bob may wound or spare Sue."
    )
    assert list(last.buttons) == ["Wound", "Spare"]

    stored.dice.load(1, 1, 2)
    assert words(bob.press("Wound")) == (
        "Bob wounds Sue: 6 (1+1+2 +2). Needs treatment; 1 HP returns every 4 days. "
        "Sue is no longer Head Diplomat of Ravens, but a Foundling. "
        "Ann is promoted to Head Diplomat of Ravens."
    )
    assert line_of(stored, "diplomat") == ("ann", [])
    assert ann("sync").one("hover") == "RPCSS|4/4 HP"
    assert sue("status").told.endswith(
        "Sue: Foundling of Ravens, 0/2 HP, attack 3d6-2, defence 3d6. "
        "Needs treatment. Next HP in 4 days. Full health in 8 days."
    )
    [wound] = stored.events("wound")
    assert (wound["actor"], wound["target"], wound["rolls"][0]["total"]) == (bob.key, sue.key, 6)


def test_the_target_must_be_in_chat_range_for_the_opening_blow_only(service):
    bob, sue = cast(service, Bob=None, Sue=None)
    bob.near = sue.near = []
    assert bob("attack sue").denied == "not_near"
    assert bob("attack").denied == "no_target"
    bob.near = [sue]
    service.dice.load(*MISS, *MISS)
    bob.do("attack sue")
    sue.do("attack bob")


def test_a_bare_attack_never_starts_a_fight(service):
    bob, _ = cast(service, Bob=None, Sue=None)
    assert list(bob("attack").buttons) == ["Sue"]
    assert service.events("attack") == []


def test_the_menu_offers_only_those_who_can_be_attacked(service):
    bob, sue, ann, tom, _, _ = cast(
        service, **dict.fromkeys(["Bob", "Sue", "Ann", "Tom", "Eve", "Joe"])
    )
    sue.do("afk")
    service.edit(ann, hp=0)
    service.dice.load(*MISS)
    tom.do("attack eve")
    assert set(bob("attack").buttons) == {"Tom", "Joe"}
    refusals = [bob(f"attack {who}").denied for who in ("sue", "ann", "eve", "me")]
    assert refusals == ["afk", "beaten", "protected", "self_target"]
    assert "Attack" not in ann("menu").buttons
    assert "Attack" not in tom("menu").buttons
    assert bob("challenge joe").denied == "no_challenge"


def test_only_the_players_own_click_lifts_the_protection(service):
    bob, sue, ann = cast(service, Bob=None, Sue=None, Ann=None)
    service.dice.load(*MISS)
    bob.do("attack sue")
    service.clock.advance(DAY)
    sue.do("sync")
    sue.do("hello")
    assert service.sheet(sue)["fight"] is None
    assert (bob("attack sue").denied, ann("attack sue").denied) == ("protected", "protected")
    sue.do("menu")
    assert "attacks Sue" in ann.do("attack sue").said


def test_whoever_joins_by_attacking_is_told_why_no_dice_fell(service):
    bob, _, ann = cast(service, Bob=None, Sue=None, Ann=None)
    service.dice.load(*MISS)
    bob.do("attack sue")
    assert "You strike when your turn comes" in ann.do("attack bob").told


def test_yielding_is_confirmed_and_puts_the_choice_to_the_winner(service):
    bob, sue = cast(service, Bob=None, Sue=None)
    service.dice.load(*MISS)
    bob.do("attack sue")
    assert "0 HP" in sue("yield").told
    assert words(sue.press("Confirm")) == "Sue yields. Bob wins. Bob may wound or spare Sue."
    asked = bob("sync")
    assert asked.told == "Type /8 wound or /8 spare within 10 minutes."
    assert asked.one("hover") == "RPCSS|2/2 HP|Wound or spare?"
    assert words(bob.press("Spare")) == "Bob spares Sue. 1 HP returns every 2 days."
    assert bob("wound").denied == "no_offer"


def test_a_winner_of_two_chooses_for_each(service):
    bob, sue, ann = cast(service, Bob=None, Sue=None, Ann=None)
    beat(service, bob, sue)
    beat(service, bob, ann)
    assert list(bob("wound").buttons) == ["Sue", "Ann"]
    assert sue("wound ann").denied == "no_offer"
    assert bob.do("SPARE an").buttons["Wound"] == f"wound {sue.key}"
    assert bob("wound ann").denied == "no_offer"
    assert "Bob wounds Sue" in bob.do("wound").said


def test_a_lapsed_offer_leaves_no_button(service):
    bob, sue = cast(service, Bob=None, Sue=None)
    beat(service, bob, sue)
    service.clock.advance(10 * MINUTE - 1)
    assert "Wound" in bob("menu").buttons
    assert "Bob has 1 second to wound or spare them." in sue("status").told
    service.clock.advance(1)
    assert "Wound" not in bob("menu").buttons
    assert "Next HP in 2 days." in sue("status").told


def test_a_healer_treats_by_buttons(service):
    bob, sue, ann = cast(service, Bob=None, Sue=None, Ann=None)
    beat(service, bob, sue, wound=(1, 1, 1))
    assert ann("treat sue").denied == "not_a_healer"
    assert "Treat…" not in ann("menu").buttons
    service.edit(ann, healer=True)
    service.edit(sue, healer=True)
    assert sue("treat sue").denied == "self_target"
    assert ann("treat bob").denied == "no_wound"
    assert ann("treat sue", near="").denied == "not_near"
    service.clock.advance(DAY)
    ann("menu")
    ann.press("Treat…")
    assert words(ann.press("Sue")) == "Ann treats Sue. Next HP in 3 days."
    assert "treatment" not in sue("status").told
    assert ann("treat").denied == "no_wound"


def test_staff_treat_from_any_distance_but_only_with_a_staff_hud(service):
    bob, sue = cast(service, Bob=None, Sue=None)
    beat(service, bob, sue, wound=(1, 1, 1))
    service.edit_realm(staff=[bob.key])
    assert bob("treat sue").denied == "not_a_healer"
    service.player("Bob Resident", "rpcss", scope="staff").do("treat sue", near="")
    assert service.sheet(sue)["needs_treatment"] is False


def test_an_agent_opts_out_and_everyone_in_the_faction_can_see_the_line(service):
    bob, sue, _ = cast(service, Bob="head-warlord", Sue="agent-warlord", Ann="agent-warlord")
    assert bob("promotion off").denied == "not_an_agent"
    sue("menu")
    assert "Sue opts out of promotion." in sue.press("Promotion on/off").told
    assert len(service.events("promotable")) == 1
    assert bob.do("succession Warlord").told.endswith(
        "Head Warlord of Ravens: Bob.\nAgents to Warlord: 1. Sue (opted out), 2. Ann."
    )
    assert "Head Diplomat of Ravens: vacant." in bob.do("succession").told
    assert bob("succession cook").denied == "bad_track"
    sue.do("attack ann")
    assert sue("promotion on").denied == "busy"


def test_the_region_hears_of_wounds_and_posts_but_not_of_the_ambush(service):
    bob, sue, ann = cast(service, Bob=None, Sue="head-warlord", Ann="agent-warlord")
    service.edit(sue, hp=1)
    ann.region = "Elsewhere"
    ann.do("status")
    heard = news(service)
    service.dice.load(*MISS, *MISS)
    bob.do("attack sue")
    sue.do("attack")
    assert heard() == []
    service.dice.load(*HIT, 1, 1, 1)
    bob.do("attack")
    bob.do("wound")
    assert heard() == [
        "Bob has defeated Sue. The fight is over: Bob wins.",
        "Bob has dealt Sue a grievous wound. Sue is no longer Head Warlord of Ravens, "
        "but a Foundling. Ann is promoted to Head Warlord of Ravens.",
    ]


def test_a_realm_can_keep_a_wound_from_the_region(service):
    bob, sue = cast(service, Bob=None, Sue="head-warlord")
    service.edit(sue, hp=1)
    service.dice.load(*MISS, *MISS)
    bob.do("attack sue")
    sue.do("attack")
    off = dict.fromkeys(["wound", "post", "defeat", "end"], False)
    service.edit_realm(rules={"common": {"announce": off}})
    heard = news(service)
    service.dice.load(*HIT, 1, 1, 1)
    bob.do("attack")
    assert "vacant" in bob.do("wound").said
    assert heard() == []


def test_help_shows_commands_as_they_are_typed(service):
    [bob] = cast(service, Bob=None)
    assert "/8 wound [WHO]: " in bob("help").told
