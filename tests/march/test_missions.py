"""Missions through the HUD route: phases, secrets, the GM's powers, staff, and what is said."""

import json

import pytest

from tests.march.scene import cast, said, two_factions


def test_the_shortest_mission(stored):
    gm, bob, _ = cast(stored)
    gm.do("mission open Red Dawn")
    bob.do("weapon M1 Garand")
    stored.dice.load(3)
    assert said(bob.do("join gina")) == "Bob joins Allies (rifleman, 96 rounds, 2 grenades)."
    assert said(gm.do("spawn 20 infantry")) == "Infantry (20 strong) arrives for the enemy."
    stored.dice.load(14, 9)
    assert said(bob.do("attack infantry")) == (
        "The mission begins. Bob fires at Infantry (“M1 Garand”): 14 vs 9. "
        "Hit! 2 killed. 18 left. Ammo: 94 (-2). Round 2."
    )
    stored.dice.load(10, 12, 9, 4)
    assert said(bob.do("attack")) == (
        "Bob fires at Infantry (“M1 Garand”): 10 vs 12. Miss. 18 left. Ammo: 93 (-1). "
        "Return fire: 9 vs 4. Hit! Bob 4/5 HP. Round 3."
    )
    hit = stored.events("attack")[0]
    assert (hit["actor"], hit["kills"], hit["damage"], hit["ammo_spent"]) == (bob.key, 2, 0, 2)
    assert (stored.sheet(bob)["hp"], stored.sheet(bob)["ammo"]) == (4, 93)
    stored.clock.advance(90 * 86400)
    assert said(gm.do("mission close allies")) == (
        "“Red Dawn” ends in round 3. Allies: 2 kills. Enemy: 0 kills. Victory for Allies."
    )
    assert (stored.sheet(bob)["hp"], stored.sheet(bob)["fight"]) == (5, None)


def test_rule_5_leaders_roll_and_each_member_acts_once_in_any_order(service):
    gm, bob, hans = cast(service)
    otto = service.player("Otto Lang", "march")
    gm.do("mission open Bridge")
    bob.do("join gina")
    hans.do("join Gina Major on Axis")
    assert list(otto.do("join gina").buttons) == ["Allies", "Axis"]
    otto.do("join hans")
    gm.do("leader otto")
    assert bob("attack hans").denied == "not_started"
    service.dice.load(9, 9, 4, 17)
    assert said(gm.do("begin")) == (
        "The mission begins. Initiative: Bob 9, Otto 9, Bob 4, Otto 17. Order: Axis, Allies. "
        "Round 1. Next: Axis."
    )
    assert "Your turn." in hans("sync").told
    assert bob("attack hans").denied == "not_your_turn"
    assert said(otto.do("pass")) == "Otto passes."
    assert otto("pass").denied == "already_acted"
    assert hans("attack otto").denied == "ally"
    assert said(hans.do("pass")) == "Hans passes. Next: Allies."
    assert bob("next").denied == "not_gm"
    assert said(gm.do("next")) == "Gina ends the phase. Round 2. Next: Axis."


def test_a_player_cannot_start_a_mission_that_is_still_gathering_its_rivals(service):
    gm, bob, _ = cast(service)
    gm.do("mission open Bridge")
    bob.do("join gina")
    assert bob("pass").denied == "not_started"
    gm.do("factions Allies, Partisans")
    gm.do("spawn infantry")
    assert bob("attack").denied == "not_started"


def test_orders_and_lost_parts_reach_nobody_else(service):
    gm, bob, hans = two_factions(service)
    passer_by = service.player("Pat Doe", "march")
    given = gm.do("orders axis: Hold the bridge")
    assert given.said is None
    gm.do("lend bob heavy tank called Betty")
    gm.do("lend hans heavy tank called Tiger")
    service.dice.load(20, 1, 2)
    shot = bob.do("attack tiger")
    heard = [shot.body]
    looks = ["sync", "hello", "status", "status hans", "status gina", "status tiger", "orders"]
    looks += ["orders axis", "manage tiger", f"verify {given.receipt}", f"verify {shot.receipt}"]
    for outsider in (bob, passer_by):
        heard += [outsider(command).body for command in looks]
    heard += [json.dumps(event) for event in service.events() if not event["secret"]]
    heard.append(json.dumps(service.sheet(hans)))
    pages = [f"fights/{service.sheet(bob)['fight']}", "roster"]
    pages += [f"receipts/{r.receipt}{form}" for r in (given, shot) for form in ("", ".json")]
    shown = [service.send("GET", f"/r/main/{page}")[1].decode() for page in pages]
    assert "Betty fires at" in shown[0]
    assert not [text for text in heard + shown if "bridge" in text or "its radio" in text]

    mail = hans("sync").told + hans("sync").told
    for told in (mail, hans("status").told, gm("status").told):
        assert "Hold the bridge" in told
        assert "Tiger has lost its radio" in told
    assert "Hold the bridge" in hans(f"verify {given.receipt}").told


def test_orders_are_never_sent_to_a_guessed_faction(service):
    gm, _, _ = two_factions(service)
    assert gm("orders ax the prisoners").denied == "unknown_name"


def test_reading_one_sides_orders_bars_the_other_and_a_lock_bars_all(service):
    gm, bob, hans = cast(service)
    gm.do("mission open Bridge")
    gm.do("orders axis Hold it")
    assert "Hold it" in bob.do("join gina axis").told
    bob.do("leave")
    assert bob("join gina allies").denied == "no_rejoin"
    gm.do("lock")
    assert hans("join gina").denied == "locked"


def test_an_unlisted_gm_runs_practice_and_joiners_are_told(service):
    gm, bob, _ = cast(service, listed=False)
    gm.do("mission open Drill")
    assert "This is practice" in bob.do("join gina").said
    assert "for this mission only" in gm.do("grant bob jet").said
    assert service.sheet(bob)["vehicle"] == ""


def test_a_gm_struck_off_the_list_can_no_longer_kill(service):
    gm, bob, _ = two_factions(service)
    service.edit_realm(gms=[])
    assert "no longer listed" in gm.do("set bob hp 0").said
    gm.do("set bob hp 0")
    assert service.sheet(bob)["dead"] is False


def test_a_gms_power_ends_at_their_own_mission(service):
    _, bob, _ = two_factions(service)
    rival = service.player("Rex Other", "march")
    assert rival("set bob hp 1").denied == bob("spawn infantry").denied == "not_gm"
    rival.do("mission open Elsewhere")
    for command in ("set bob hp 1", f"grant {bob.key} jet", "dismiss bob"):
        assert rival(command).denied == "unknown_name"
    assert rival("join gina").denied == "busy"
    assert bob("kit medic").denied == bob("afk").denied == "busy"


@pytest.mark.parametrize(
    ("typed", "line"),
    [
        ("spawn Infantry 12", "Infantry (12 strong) arrives for the enemy."),
        ("spawn a Medium Tank for axis", "Medium tank (3 HP) arrives for Axis."),
        (
            "spawn super-heavy called Maus for Axis",
            "Maus (super heavy tank, 5 HP) arrives for Axis.",
        ),
        ("spawn heavy tank axis", "Heavy tank (4 HP) arrives for Axis."),
        ("spawn 5 Axis infantry", "Infantry (5 strong) arrives for Axis."),
        ("spawn an enemy jeep", "Jeep (1 HP) arrives for the enemy."),
        (
            "mission close Axis won",
            "“Red Dawn” ends in round 1. Allies: 0 kills. Axis: 0 kills. Victory for Axis.",
        ),
        ("spawn AT gun", "Anti-tank gun (1 HP) arrives for the enemy."),
        ("spawn 4 soldiers named Bob", "Bob 2 (infantry, 4 strong) arrives for the enemy."),
        ("weather Axis -2 thick fog", "Weather “thick fog” for Axis: -2 to attack and defence."),
        ("terrain open", "The terrain is open: vehicles cannot pull out."),
        ("support off", "No support for Allies and Axis: soldiers only."),
        ("set Bob Smith hp 3", "Gina sets Bob's hp to 3 (was 5)."),
        ("set bob ammo -5", "Gina sets Bob's rounds to 75 (was 80)."),
        ("set bob max hp to 7", "Gina sets Bob's max-hp to 7 (was 5)."),
        ("set round 4", "Gina sets the round to 4 (was 1)."),
        ("train bob AT", "Bob has anti-tank training."),
        ("grant bob artillery training", "Bob has artillery training."),
        ("factions add Partisans", "The factions: Allies, Axis and Partisans."),
        ("transfer hans to allies", "Hans goes over to Allies."),
    ],
)
def test_ways_of_typing(service, typed, line):
    assert said(two_factions(service)[0].do(typed)) == line


def test_bad_input_is_refused_by_name(service):
    gm, _, _ = two_factions(service)
    expected = {
        "spawn 0 infantry": "bad_number",
        "spawn 1000 infantry": "bad_number",
        "spawn 99999999999 infantry": "bad_number",
        "spawn tank": "ambiguous_name",
        "spawn dragon": "unknown_name",
        f"spawn jet called {'x' * 25}": "text_too_long",
        f"orders axis {'x' * 401}": "text_too_long",
        f"orders axis {'橋' * 300}": "text_too_long",
        "set bob hp 6": "bad_number",
        "set bob hp lots": "bad_number",
        "set bob luck 3": "unknown_name",
        "weather axis fog": "bad_number",
        "factions Red, Blue": "faction_in_use",
        "factions Allies, Axis, enemy": "bad_name",
        "npc bob attack hans": "not_an_npc",
        "release bob": "not_captured",
    }
    assert {typed: gm(typed).denied for typed in expected} == expected


def test_a_name_means_what_is_still_standing_and_on_the_other_side(service):
    gm, bob, _ = two_factions(service)
    for command in ("spawn infantry", "dismiss infantry", "spawn infantry for allies"):
        gm.do(command)
    gm.do("spawn infantry for axis")
    assert "fires at Infantry 3 " in bob.do("attack infantry").said


def test_yielding_needs_its_code_and_passes_the_phase_on(service):
    _, bob, _ = two_factions(service)
    assert bob.do("yield").said is None
    assert said(bob.press("Confirm")) == "Bob yields. Next: Axis."
    assert bob("join gina allies").denied == "no_rejoin"


def test_staff_tools_leave_a_mission_sound(service):
    gm, bob, hans = two_factions(service)
    gm.do("grant bob medium tank called Betty")
    gm.do("spawn infantry")
    fight = f"/fights/{service.sheet(bob)['fight']}"
    service.ok("POST", f"{fight}/skip")
    assert hans("sync").one("hover").endswith("Your turn")
    service.ok("POST", f"{fight}/remove", {"who": "infantry"})
    assert service.edit(hans, hp=0)["condition"] == "down"
    service.edit(bob, vehicle_hp=1, kit="bazooka")
    assert bob("menu").one("hover") == "The Long March|Betty 1/3 HP, 30 shells|Your turn"
    service.ok("POST", f"/characters/{bob.key}/reset")
    assert service.sheet(bob)["vehicle_hp"] == 3
    assert "Betty" not in gm.do("status").told.rpartition("run by Gina")[2]
    service.ok("POST", f"{fight}/end")
    assert (service.sheet(hans)["hp"], service.sheet(gm)["fight"]) == (5, None)


def test_staff_edit_and_revive(service):
    _, bob, _ = cast(service)
    sheet = service.edit(bob, kit="Machine Gunner", training="artillery", vehicle="jet", dead=True)
    assert (sheet["kit"], sheet["vehicle_hp"], sheet["hp"]) == ("machine gunner", 4, 0)
    for bad in ({"kit": "wizard"}, {"vehicle_hp": 5}, {"ammo": 3}, {"hp": 1}):
        reply = service.admin("PATCH", f"/characters/{bob.key}/march", bad)
        assert 400 <= reply.status < 500
        assert f"{next(iter(bad))}:" in reply.text
    service.ok("POST", f"/characters/{bob.key}/reset")
    sheet = service.sheet(bob)
    assert (sheet["dead"], sheet["hp"], sheet["training"]) == (False, 5, "artillery")


def test_the_down_cannot_dodge_death_even_with_a_code_in_hand(service):
    gm, bob, _ = two_factions(service)
    confirm = bob.do("yield").buttons["Confirm"]
    gm.do("set bob hp 0")
    assert [bob(command).denied for command in (confirm, "yield", "leave")] == ["down"] * 3
    assert "ask Gina to dismiss you" in bob.last.body
    assert not {"Yield", "Leave"} & bob.do("menu").buttons.keys()


def test_an_unlisted_gm_cannot_hold_the_down(service):
    gm, bob, _ = two_factions(service, listed=False)
    gm.do("set bob hp 0")
    bob.do("yield")
    assert said(bob.press("Confirm")) == "Bob yields."


def test_a_mission_left_idle_for_two_hours_lets_everyone_go_with_no_defeat(service):
    gm, bob, hans = two_factions(service)
    amy = service.player("Amy Lee", "march")
    amy.do("join bob")
    gm.do("set amy hp 0")
    service.clock.advance(7000)
    bob.do("pass")
    service.clock.advance(7199)
    assert "Waiting for Hans." in bob("attack").body
    assert (bob("leave").denied, amy("leave").denied) == ("already_begun", "down")
    service.clock.advance(1)
    assert "say: /10 leave" in bob("attack").body
    # The first to go moves the phase on, which must not make the rest wait afresh.
    for player in (hans, amy, bob):
        player.do("menu")
        assert said(player.press("Leave")).startswith(f"{player.name} leaves the mission.")
        assert (service.sheet(player)["hp"], service.sheet(player)["fight"]) == (5, None)
    assert amy("join gina allies").denied == "no_rejoin"
    assert "mission close" in gm("leave").body


@pytest.mark.parametrize(
    ("typed", "side"),
    [("join the axis", "Axis"), ("join the bridge", "Allies"), ("join Bridge Axis", "Axis")],
)
def test_joining_by_the_name_of_the_mission_or_a_faction(service, typed, side):
    gm, bob, _ = cast(service)
    assert "type /10 join." in gm.do("mission open The Bridge").said
    assert bob.do(typed).said.startswith(f"Bob joins {side} ")


def test_a_faction_that_two_missions_have_is_not_guessed(service):
    gm, bob, hans = cast(service)
    gm.do("mission open One")
    hans.do("mission open Two")
    assert len(bob.do("join axis").buttons) == 4


def test_a_weapon_may_follow_its_target_and_an_empty_one_points_to_the_next(service):
    gm, bob, _ = two_factions(service)
    gm.do("set bob ammo 0")
    assert "/10 attack with grenade" in bob("attack hans").body
    assert bob("attack hans tomorrow").denied == "unknown_name"
    assert "fires at Hans (grenade)" in bob.do("attack hans weber grenade").said


def test_players_are_told_of_deploying_repairing_and_starting_again(service):
    gm, bob, hans = two_factions(service)
    for command in ("grant bob heavy tank", "set heavy tank hp 2", *["set hans hp 0"] * 2):
        gm.do(command)
    assert "/10 recruit" in hans("sync").told
    assert "/10 recruit" in hans("status").told
    assert "/10 repair" not in bob("sync").told
    gm.do("mission close")
    assert "/10 repair" in bob("sync").told
    gm.do("mission open Again")
    assert "/10 deploy" in bob.do("join gina").told
    assert "/10 lock" in gm.do("orders allies Advance").told


def test_a_unit_answers_to_its_kind_and_the_gm_hears_when_only_npcs_are_left(service):
    gm, bob, _ = two_factions(service)
    for command in ("spawn at gun for allies", "spawn jet for allies", "spawn heavy called Tiger"):
        gm.do(command)
    assert said(bob.do("board AT gun")) == "Bob takes the controls of Anti-tank gun."
    assert "wait for you" not in gm("sync").told
    service.dice.load(10, 1)
    assert "fires at Tiger " in bob.do("attack the tank").said
    assert "The NPCs of Allies wait for you." in gm("sync").told
