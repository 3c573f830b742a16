"""RP Tools through the HUD route, read as a player would read it."""

import re


def duel(service):
    bob, susan = service.player("Bob Smith"), service.player("Susan Resident")
    bob.do("challenge susan")
    susan.do("accept")
    return bob, susan


def without_receipt(line):
    text, receipt = line.rsplit(" #", 1)
    assert re.fullmatch(r"[0-9A-Z]{10}", receipt)
    return text


def test_a_duel_by_buttons(stored):
    bob, susan = stored.player("Bob Smith"), stored.player("Susan Resident")
    bob("menu")
    bob.press("Challenge")
    challenge = bob.press("Susan")
    assert without_receipt(challenge.said) == (
        "Bob (level 1, 2 hearts) challenges Susan (level 1, 2 hearts)."
    )
    assert challenge.all("poke") == [susan.key]

    assert susan("sync").told == "Bob challenges you. Type /7 accept or /7 decline."
    assert without_receipt(susan.press("Accept").said) == (
        "Susan accepts. The fight begins: Bob against Susan. Next: Bob."
    )
    turn = bob("sync")
    assert (turn.told, turn.one("hover")) == ("Your turn.", "RP Tools|♥♥|Your turn")

    stored.dice.load(3, 4, 5, 2, 2, 4, 1, 1)
    bob("menu")
    assert without_receipt(bob.press("Attack").said) == (
        "Bob attacks Susan: 7 (3+4) vs 7 (5+2), a tie; 6 (2+4) vs 2 (1+1). "
        "Hit! Susan ♥♡. Next: Susan."
    )
    stored.dice.load(1, 2, 4, 4)
    assert without_receipt(susan("attack").said) == (
        "Susan attacks Bob: 3 (1+2) vs 8 (4+4). Miss. Bob ♥♥. Next: Bob."
    )
    stored.dice.load(6, 6, 1, 1)
    assert without_receipt(bob("attack susan").said) == (
        "Bob attacks Susan: 12 (6+6) vs 2 (1+1). Hit! Susan ♡♡. Susan is defeated. Bob wins."
    )
    assert (stored.sheet(susan)["hp"], stored.sheet(susan)["fight"]) == (0, None)
    assert susan("sync").one("hover") == "RP Tools|♡♡"

    first = stored.events("attack")[0]
    assert (first["actor"], first["target"], first["hit"]) == (bob.key, susan.key, True)
    assert [(roll["by"], roll["dice"], roll["total"]) for roll in first["rolls"]] == [
        (bob.key, [3, 4], 7),
        (susan.key, [5, 2], 7),
        (bob.key, [2, 4], 6),
        (susan.key, [1, 1], 2),
    ]


def test_menus_offer_only_legal_moves(service):
    bob, susan = duel(service)
    assert "Attack" in bob("menu").buttons
    assert not {"Attack", "Challenge", "Skip", "Level…", "Resume"} & set(susan("menu").buttons)
    service.clock.advance(20 * 60)
    assert "Skip" in susan("menu").buttons
    assert "Skip" not in bob("menu").buttons


def test_a_bare_roll_is_2d6(service):
    bob = service.player("Bob Smith")
    service.dice.load(2, 5)
    assert without_receipt(bob("roll").said) == "Bob rolls 2d6: 7 (2+5)."


def test_level_is_logged_and_locked_from_the_challenge_on(service):
    bob, susan = service.player("Bob Smith"), service.player("Susan Resident")
    assert "level 150 (was 1), with 5 hearts" in bob("level 150").told
    assert service.events("level")[0]["actor"] == bob.key
    assert "level 150, 5 hearts" in bob("challenge susan").said
    assert (bob("level 1").denied, susan("level 350").denied) == ("busy", "busy")


def test_a_realm_can_keep_levels_for_staff(service):
    service.edit_realm(rules={"rptools": {"staff_set_levels": True}})
    bob = service.player("Bob Smith")
    assert bob("level 350").denied == "staff_only"
    assert "Level…" not in bob("menu").buttons


def test_yield_needs_the_one_time_code(service):
    bob, susan = duel(service)
    assert bob("yield ABCDE").denied == "bad_code"
    asked = bob("yield")
    assert asked.said is None
    confirm = asked.buttons["Confirm"]
    assert f"/7 {confirm}" in asked.told
    assert susan(confirm).denied == "bad_code"
    assert without_receipt(bob(confirm.lower()).said) == "Bob yields. Susan wins."
    bob.do("challenge susan")
    susan.do("accept")
    assert bob(confirm).denied == "bad_code"


def test_rolls_are_mailed_only_to_those_out_of_earshot(service):
    bob, susan = duel(service)
    susan("sync")
    service.dice.load(1, 1, 6, 6, 1, 1, 6, 6, 1, 1, 6, 6)
    bob("attack")
    assert susan("sync").told == "Your turn."
    susan("attack")
    bob.near = []
    line = bob("attack").said
    assert susan("sync").told == f"{line} Your turn."


def test_look_alike_fighters_get_their_usernames(service):
    bob = service.player("Bob Smith", name="Wolf")
    susan = service.player("Susan Resident", name="wolf")
    bob.do("challenge susan")
    assert "Wolf (bob.smith) against wolf (susan)" in susan("accept").said


def test_reattaching_heals_nobody(service):
    bob, susan = duel(service)
    service.dice.load(6, 6, 1, 1)
    bob("attack")
    susan.seen = None
    assert susan("hello").one("hover") == "RP Tools|♥♡|Your turn"


def test_a_fight_keeps_the_rules_it_began_with(service):
    bob, _ = duel(service)
    service.edit_realm(rules={"rptools": {"dice": {"dice": 1, "sides": 20}}})
    bob.do("attack")
    assert {roll["sides"] for roll in service.events("attack")[0]["rolls"]} == {6}
    assert "rolls d20" in service.player("Cat Resident")("roll").said


def test_time_outs_are_logged_and_told_when_next_read(service):
    bob, susan = duel(service)
    service.clock.advance(20 * 60)
    susan.do("skip")
    assert susan("attack").denied == "target_away"
    service.clock.advance(5 * 60)
    bob("sync")
    service.clock.advance(15 * 60)
    assert "Bob forfeits by staying away. Susan wins." in susan("sync").told
    assert susan.last.all("poke") == [bob.key]
    assert [event["kind"] for event in service.events()][-3:] == ["skip", "forfeit", "end"]


def test_even_a_refused_command_shows_that_a_skipped_fighter_is_back(service):
    bob, susan = duel(service)
    service.clock.advance(20 * 60)
    susan.do("skip")
    back = bob("attack")
    assert back.denied == "not_your_turn"
    assert back.said.startswith("Bob is back.")
    susan.do("attack")
