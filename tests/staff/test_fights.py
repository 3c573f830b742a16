"""Stepping into fights, and undoing what happened in them."""

import pytest

from tests.staff.helpers import (
    MISS,
    Announcer,
    ambush_to_defeat,
    backup_of,
    duel,
    open_scene,
    refusal,
    strike,
)


def test_fights_under_way_are_listed_and_shown(stored):
    bob, susan = duel(stored)
    strike(stored, bob)
    [fight] = stored.ok("GET", "/fights?region=mauve&system=rptools")["fights"]
    assert (fight["phase"], fight["turn"]) == ("active", susan.key)
    assert [(f["name"], f["health"]) for f in fight["fighters"]] == [("Bob", "♥♥"), ("Susan", "♥♡")]
    assert stored.ok("GET", "/fights/susan") == stored.ok("GET", f"/fights/{fight['id']}")
    assert stored.ok("GET", "/fights?system=rpcss")["fights"] == []
    stored.clock.advance(2 * 3600)
    assert stored.ok("GET", "/fights")["fights"] == []
    assert refusal(stored.admin("GET", "/fights/susan")) == (404, "unknown_fight")
    assert refusal(stored.admin("GET", f"/fights/{'0' * 20}")) == (404, "unknown_fight")


def test_skip_moves_the_turn_with_no_mark_against_anyone(service):
    bob, susan = duel(service)
    assert service.ok("POST", "/fights/susan/skip")["turn"] == susan.key
    assert "Staff pass over Bob's turn." in bob("sync").told
    assert susan("attack").denied == "target_away"
    bob.do("menu")
    assert "Hit! Bob" in strike(service, susan).said


def test_removing_one_of_three_leaves_the_fight_going(service):
    bob, susan, carl = (service.player(f"{name} Resident") for name in ("Bob", "Susan", "Carl"))
    bob.do("challenge susan, carl")
    susan.do("accept")
    carl.do("accept")
    wrong = service.admin("POST", "/fights/bob/remove", "who=dana")
    assert (wrong.status, wrong.error["choices"]) == (404, ["bob", "susan", "carl"])
    fight = service.ok("POST", "/fights/bob/remove", "who=Carl Resident")
    assert [f["state"] for f in fight["fighters"]] == ["standing", "standing", "removed"]
    assert "Carl is taken out of the fight." in carl("sync").told


def test_ending_a_fight_names_no_winner_and_heals_nobody(service):
    bob, susan = duel(service)
    strike(service, bob)
    fight = service.ok("POST", "/fights/susan/end")
    assert (fight["phase"], fight["winners"], service.sheet(susan)["hp"]) == ("over", [], 1)
    assert "Staff end the fight" in bob("sync").told
    assert service.ok("GET", f"/fights/{fight['id']}")["phase"] == "over"
    assert refusal(service.admin("POST", f"/fights/{fight['id']}/end")) == (409, "fight_over")
    assert service.ok("GET", f"/log?fight={fight['id']}")["events"][0]["staff"] == "owner"
    service.ok("POST", "/undo", "who=susan")
    assert service.ok("GET", "/fights/susan")["phase"] == "active"


def test_undoing_a_defeat_reopens_the_fight_and_keeps_both_in_the_log(stored):
    bob, susan = duel(stored)
    strike(stored, bob)
    strike(stored, susan, MISS)
    receipt = strike(stored, bob).receipt
    bob.do("roll d20")
    news = Announcer(stored)

    assert stored.ok("POST", "/undo", "who=bob.smith")["undone"] == receipt
    assert stored.sheet(susan)["hp"] == 1
    assert stored.ok("GET", "/fights/susan")["turn"] == bob.key
    assert backup_of(stored)["finished_fights"] == []
    assert "Staff undid this: “Bob attacks Susan" in susan("sync").told
    assert news()[0].startswith("Staff undid this: Bob has defeated Susan.")
    assert "was undone by staff" in susan(f"verify {receipt}").told
    undo, *taken_back = stored.ok("GET", "/log?who=susan&limit=4")["events"]
    assert (undo["kind"], undo["undoes"], undo["staff"]) == ("undo", receipt, "owner")
    assert [(e["kind"], e["undone"]) for e in taken_back] == [
        ("end", True),
        ("defeat", True),
        ("attack", True),
    ]
    assert "Bob wins" in strike(stored, bob).said
    assert len(backup_of(stored)["finished_fights"]) == 1


def test_undo_goes_back_step_by_step_however_long_staff_take(service):
    bob, susan = duel(service)
    strike(service, bob)
    strike(service, susan)
    states = []
    for _ in range(3):
        service.clock.advance(3600)
        service.ok("POST", "/undo")
        fight = service.ok("GET", "/fights/susan")
        states.append((fight["phase"], service.sheet(bob)["hp"], service.sheet(susan)["hp"]))
        assert susan("skip").denied
    assert states == [("active", 2, 1), ("active", 2, 2), ("challenge", 2, 2)]
    service.ok("POST", "/undo")
    assert (service.sheet(bob)["fight"], service.ok("GET", "/fights")["fights"]) == (None, [])
    assert refusal(service.admin("POST", "/undo")) == (409, "nothing_to_undo")


def test_undo_says_what_has_changed_since_and_does_nothing(service):
    bob, susan = duel(service)
    receipt = strike(service, bob).receipt
    service.edit(susan, level=100)
    before = backup_of(service)
    reply = service.admin("POST", "/undo", {"receipt": f"#{receipt.lower()}"})
    assert refusal(reply) == (409, "changed_since")
    assert "Susan's sheet has changed since" in reply.error["message"]
    assert backup_of(service) == before

    service.ok("POST", "/undo", "who=susan")
    service.ok("POST", "/undo", {"receipt": receipt})
    assert refusal(service.admin("POST", "/undo", {"receipt": receipt})) == (409, "already_undone")


def test_a_refused_undo_names_the_later_action(service):
    bob, susan = duel(service)
    first, later = strike(service, bob).receipt, strike(service, susan, MISS).receipt
    message = service.admin("POST", "/undo", {"receipt": first}).error["message"]
    assert f"the fight has changed since. Undo the later actions first (from #{later}" in message


@pytest.mark.parametrize(
    ("body", "expected"),
    [("receipt=AAAAAAAAAA", (404, "unknown_receipt")), ("who=susan&fight=x", (400, "bad_value"))],
)
def test_undo_refuses_what_names_no_action(service, body, expected):
    duel(service)
    assert refusal(service.admin("POST", "/undo", body)) == expected


def test_undo_does_not_reach_past_a_ban(service):
    duel(service)
    service.ok("POST", "/characters/susan/ban")
    assert refusal(service.admin("POST", "/undo")) == (409, "cannot_undo")


def test_undoing_a_wound_takes_back_the_promotion(stored):
    bob, susan, carl, _ = players = ambush_to_defeat(stored)

    def state():
        return [stored.sheet(each) for each in players], stored.ok("GET", "/rpcss/lines")

    before = state()
    receipt = strike(stored, bob, (1, 1, 1), "wound").receipt
    assert [stored.sheet(each)["role"] for each in (susan, carl)] == ["foundling", "head-warlord"]
    carl("sync")

    stored.ok("POST", "/undo", {"receipt": receipt})
    assert state() == before
    assert "Staff undid this" in carl("sync").told
    assert stored.ok("GET", f"/log?who={carl.key}")["events"][0]["kind"] == "undo"
    assert "Spare" in bob("sync").buttons


def test_a_wound_stands_once_its_line_of_succession_has_moved_on(service):
    bob, *_, dana = ambush_to_defeat(service)
    receipt = strike(service, bob, (1, 1, 1), "wound").receipt
    service.edit(dana, role="slave")
    reply = service.admin("POST", "/undo", {"receipt": receipt})
    assert "the record of ravens has changed since" in reply.error["message"]


def test_an_ambush_can_be_undone_after_its_victim_has_clicked(service):
    bob, susan = service.player("Bob Smith", "rpcss"), service.player("Susan Resident", "rpcss")
    before = service.sheet(susan)
    strike(service, bob, (6, 6, 6, 1, 1, 1), "attack susan")
    susan.do("menu")
    service.ok("POST", "/undo", "who=susan")
    assert service.sheet(susan) == before


@pytest.mark.parametrize("face", [1, 20])
def test_undo_gives_back_ammunition_and_kills(service, face):
    bob = open_scene(service, "march")["bob"]

    def units():
        return service.ok("GET", "/fights/bob.smith")["state"]["units"]

    before = units()
    service.dice.load(face, 1)
    bob.do("attack infantry")
    [shot] = [event for event in service.events("attack") if event["actor"] == bob.key]
    assert (
        0
        < shot["ammo_spent"]
        == before[bob.key]["ammo"]["rounds"] - units()[bob.key]["ammo"]["rounds"]
    )
    service.ok("POST", "/undo", "who=bob.smith")
    assert units() == before
    bob.do("attack infantry")
