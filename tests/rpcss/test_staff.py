"""Roles, factions and lines of succession through the admin API."""

import pytest

from engine.rules import DAY, MINUTE
from tests.rpcss.cast import HIT, MISS, beat, cast, line_of, news

LINE = "/rpcss/lines/Ravens/warlord"


def patch(service, who, body):
    return service.admin("PATCH", f"/characters/{who}/rpcss", body)


@pytest.fixture
def court(service):
    agents = dict.fromkeys(["Ann", "Tom", "Eve"], "agent-warlord")
    return cast(service, Bob=None, Sue="head-warlord", **agents)


def test_a_newcomer_is_a_foundling_and_a_role_heals_nothing(service):
    [bob] = cast(service, Bob=None)
    sheet = service.sheet(bob)
    assert [sheet[name] for name in ("role", "faction", "hp", "max_hp")] == [
        "foundling",
        None,
        2,
        2,
    ]
    service.edit(bob, hp=1)
    sheet = patch(service, "bob", "role=Head+Diplomat&faction=Night+Court&healer=yes").json
    assert [sheet[name] for name in ("role", "faction", "healer", "hp", "max_hp")] == [
        *("head-diplomat", "Night Court", True, 1, 4)
    ]
    assert sheet["next_hp_at"] == service.now + 2 * DAY
    assert "Bob is now Head Diplomat of Night Court." in bob("sync").told
    service.clock.advance(6 * DAY)
    assert service.sheet(bob)["hp"] == 4
    assert service.edit(bob, role="slave", faction="")["hp"] == 2
    assert service.ok("GET", "/rpcss/lines") == {"lines": []}


def test_a_taken_post_is_refused_unless_staff_ask_to_replace(service, court):
    bob, sue, *_ = court
    refused = patch(service, "bob", {"role": "head-warlord", "faction": "RAVENS", "hp": 1})
    assert (refused.status, refused.error["code"]) == (409, "post_taken")
    assert "Sue (sue) is Head Warlord of Ravens" in refused.error["message"]
    assert service.sheet(bob)["hp"] == 2

    heard = news(service)
    assert service.edit(bob, role="head-warlord", faction="RAVENS", replace=True)["faction"] == (
        "Ravens"
    )
    assert service.sheet(sue)["role"] == "foundling"
    assert line_of(service, "warlord") == ("bob", ["ann", "tom", "eve"])
    assert heard() == [
        "Sue is no longer Head Warlord of Ravens, but a Foundling. "
        "Bob is now Head Warlord of Ravens."
    ]


def test_giving_the_same_post_again_keeps_ones_place(service, court):
    _, sue, ann, *_ = court
    service.edit(ann, role="Agent to Warlord", faction="ravens")
    service.edit(sue, role="head-warlord")
    assert line_of(service, "warlord") == ("sue", ["ann", "tom", "eve"])


def test_changing_faction_moves_someone_between_lines(service, court):
    _, sue, ann, *_ = court
    service.edit(ann, faction="Wolves")
    service.edit(sue, faction="Wolves")
    assert line_of(service, "warlord", "wolves") == ("sue", ["ann"])
    assert line_of(service, "warlord") == (None, ["tom", "eve"])
    lines = service.ok("GET", "/rpcss/lines")["lines"]
    assert [line["faction"] for line in lines] == ["Ravens"] * 4 + ["Wolves"] * 4

    assert service.ok("POST", f"{LINE}/promote")["head"]["username"] == "tom"
    assert service.admin("POST", f"{LINE}/promote").error["code"] == "post_taken"
    empty = service.admin("POST", "/rpcss/lines/ravens/diplomat/promote")
    assert empty.error["code"] == "no_successor"


@pytest.mark.parametrize(
    "body", [{"agents": ["Eve Resident", "tom", "ann"]}, "agents=eve, tom", {"agents": "EVE,tom,"}]
)
def test_a_reordered_line_decides_who_succeeds(service, court, body):
    bob, sue, _, _, eve = court
    assert service.ok("PUT", LINE, body)["next"] == eve.key
    assert service.events("reorder")[0]["text"] == (
        "Staff reordered the Agents to Warlord of Ravens."
    )
    beat(service, bob, sue, wound=(1, 1, 1))
    assert line_of(service, "warlord") == ("eve", ["tom", "ann"])


@pytest.mark.parametrize(
    ("path", "body", "status", "says"),
    [
        (LINE, {"agents": ["eve", "bob"]}, 400, "Bob (bob) is no agent in that line"),
        (LINE, {"agents": ["eve", "eve"]}, 400, "named twice"),
        (LINE, {"agents": ["nobody"]}, 404, "Nobody here is called"),
        (LINE, {"agents": []}, 400, "from 1 to 200"),
        (LINE, {"agents": [7]}, 400, "agents.0"),
        (LINE, {}, 400, "agents"),
        ("/rpcss/lines/crows/warlord", {"agents": ["eve"]}, 404, "Use Ravens."),
        ("/rpcss/lines/ravens/cook", {"agents": ["eve"]}, 400, "spy-master or diplomat"),
    ],
)
def test_a_bad_order_changes_nothing(service, court, path, body, status, says):
    reply = service.admin("PUT", path, body)
    assert reply.status == status
    assert says in reply.error["message"]
    assert line_of(service, "warlord") == ("sue", ["ann", "tom", "eve"])


@pytest.mark.parametrize(
    ("body", "says"),
    [
        ({"role": "king"}, "head-diplomat"),
        ({"faction": "x" * 41}, "at most 40"),
        ({"faction": "a/b"}, "no slash"),
        ({"hp": 3}, "from 0 to 2"),
        ({"healer": "maybe"}, "true or false"),
    ],
)
def test_a_bad_field_is_explained(service, body, says):
    cast(service, Bob=None)
    reply = patch(service, "bob", body)
    assert reply.status == 400
    assert says in reply.error["message"]


def test_a_factions_name_stays_text(service):
    [bob] = cast(service, faction="[evil.example click]\nsay |x", Bob="head-warlord")
    assert "Head Warlord of (evil.example click) say ¦x," in bob("status").told


def test_a_reset_heals_but_does_not_undo_a_promotion(service, court):
    bob, sue, *_ = court
    beat(service, bob, sue, wound=(1, 1, 1))
    [sheet] = service.ok("POST", "/characters/sue/reset")["characters"]
    assert [sheet[name] for name in ("role", "hp", "needs_treatment", "next_hp_at")] == [
        *("foundling", 2, False, None)
    ]
    assert line_of(service, "warlord") == ("ann", ["tom", "eve"])


@pytest.mark.parametrize("heal", [("POST", "reset", None), ("PATCH", "rpcss", {"hp": 1})])
def test_healing_the_beaten_withdraws_the_offer(service, court, heal):
    bob, sue, *_ = court
    beat(service, bob, sue)
    assert service.sheet(sue)["at_mercy_of"] == bob.key
    method, path, body = heal
    service.ok(method, f"/characters/sue/{path}", body)
    assert bob("wound").denied == "no_offer"
    assert "Wound" not in bob("menu").buttons


def test_staff_give_treatment_by_editing_the_sheet(service, court):
    bob, sue, *_ = court
    service.edit_realm(rules={"rpcss": {"recovery_waits_for_treatment": True}})
    assert "Needs treatment; after that, 1 HP" in beat(service, bob, sue, wound=(4, 4, 4)).said
    service.clock.advance(9 * DAY)
    assert service.edit(sue, healer=True)["next_hp_at"] is None
    assert "no HP return until a healer gives it" in sue("status").told
    assert service.edit(sue, needs_treatment=False)["next_hp_at"] == service.now + 4 * DAY


def test_0_hp_from_staff_ends_a_fight_or_a_request_with_no_wound(service, court):
    bob, sue, ann, *_ = court
    service.dice.load(*MISS)
    bob.do("attack sue")
    ann.do("join bob")
    assert service.edit(ann, hp=0)["fight"] is None
    sheet = service.edit(sue, hp=0)
    assert (sheet["fight"], sheet["next_hp_at"]) == (None, service.now + 2 * DAY)
    assert bob("wound").denied == "no_offer"


def test_undoing_a_wound_gives_the_post_back(service, court):
    bob, sue, ann, *_ = court
    beat(service, bob, sue, wound=(1, 1, 1))
    sue.do("menu")
    service.ok("POST", "/undo")
    assert line_of(service, "warlord") == ("sue", ["ann", "tom", "eve"])
    assert service.sheet(ann)["role"] == "agent-warlord"
    assert "Bob spares Sue" in bob.do("spare").said


def test_an_opening_blow_can_be_undone_after_its_target_has_clicked(service, court):
    bob, sue, *_ = court
    service.dice.load(*HIT, *MISS)
    bob.do("attack sue")
    sue("menu")
    sue.press("Attack")
    service.ok("POST", "/undo")
    service.ok("POST", "/undo")
    assert (service.sheet(sue)["hp"], service.sheet(sue)["fight"]) == (3, None)


def test_a_confirmed_forfeit_is_wounded_at_once(service, court):
    bob, _sue, *_ = court
    service.dice.load(*MISS)
    bob.do("attack sue")
    service.clock.advance(20 * MINUTE)
    bob.do("skip")
    service.clock.advance(20 * MINUTE)
    assert "staff decide on the wound" in bob("status sue").told
    service.dice.load(1, 1, 1)
    assert service.ok("POST", "/characters/sue/rpcss/forfeit", {"confirm": True})["hp"] == 0
    assert line_of(service, "warlord") == ("ann", ["tom", "eve"])


def test_erasing_a_head_passes_the_post_on(service, court):
    bob, sue, *_ = court
    beat(service, bob, sue)
    service.ok("DELETE", "/characters/sue")
    assert line_of(service, "warlord") == ("ann", ["tom", "eve"])
    assert bob("wound").denied == "no_offer"


def test_lines_and_open_offers_survive_a_backup(service, court):
    bob, sue, *_ = court
    beat(service, bob, sue)
    backup = service.admin("GET", "/backup").data
    bob.do("spare")
    service.ok("PUT", LINE, {"agents": ["eve"]})
    service.ok("PUT", "/backup?replace=true", backup)
    service.dice.load(1, 1, 1)
    bob.do("wound")
    assert line_of(service, "warlord") == ("ann", ["tom", "eve"])
