"""Staff at work on someone whose fight is under way."""

import pytest

from tests.own_rules.support import DUEL, NAME, begin, line, publish, seat
from tests.staff.helpers import backup_of, restore, staff_member, traces
from tests.web.visitor import Visitor

SWEEP = """format = 1
title = "Sweep"
[pools.hp]
max = 3
[actions.attack]
target = "all foes"
do = ["say {target} reels.", "each foe loses 1 hp", "ask target about reaction"]
[on.hurt]
say = "{bearer} curses {other}."
[questions.reaction]
text = "{actor} swings at you."
stand.say = "{chooser} stands."
duck.say = "{chooser} ducks."
"""


@pytest.mark.parametrize("erased", [0, 1, 2])
def test_erasure_reaches_the_rest_of_a_move_that_a_question_has_stopped(service, erased):
    players = seat(service, SWEEP, 4)
    begin(service, *players)
    assert "Susan has 5 minutes" in line(players[0].do("attack"))
    gone = players.pop(erased)
    service.ok("DELETE", f"/characters/{gone.key}")
    assert traces(service, f"{gone.key}|{gone.name}") == []
    assert restore(service, backup_of(service)).status == 200
    for player in players:
        service.clock.advance(301)
        status = player.do("status").told
    assert "to answer" not in status


def test_a_fighters_sheet_is_edited_under_the_version_that_their_fight_keeps(service):
    bob, susan = seat(service, DUEL + "[stats.might]\nmax = 5\n")
    begin(service, bob, susan)
    publish(service, DUEL + '[stats.power]\nmax = 2\nwas = "might"\n')
    assert service.edit(bob, might="+4")["might"] == 4
    refused = service.admin("PATCH", f"/characters/{bob.key}/{NAME}", {"power": "+1"})
    assert refused.error["choices"] == ["hp", "might"]
    told = staff_member(service, NAME)("staff set bob power 1").one("deny")
    loaded = service.admin("POST", "/characters.csv", f"username,system,power\nbob.smith,{NAME},1")
    assert all("has no Power. Set it after the fight." in text for text in (told, loaded.text))

    owner = Visitor(service).log_in(service.token)
    owner.get(f"/console/main/characters/{bob.key}/{NAME}")
    stale = owner.press("Save sheet", {"sheet.might": "5"})
    assert service.sheet(bob)["might"] == 5
    service.ok("POST", f"/characters/{susan.key}/reset")
    owner.page = stale
    assert "nothing was saved" in owner.press("Save sheet", {"sheet.might": "1"}).text
    assert service.sheet(bob)["power"] == 2
