"""The pages on The Long March say what the service does."""

import json
import re
from pathlib import Path

from service.systems import SYSTEMS
from tests.march.scene import cast, said, two_factions

DOCS = Path(__file__).resolve().parents[2] / "docs"
RULES, WALK_THROUGH = ((DOCS / name).read_text() for name in ("march.md", "march-gm.md"))


def test_the_walk_through_can_be_played(service):
    names = ("Gina Major", "Bob Smith", "Amy Lee", "Hans Weber")
    players = {player.name: player for player in cast(service, names=names)}
    for name, command in re.findall(r"^(\w+): +/10 (.+)$", WALK_THROUGH, re.MULTILINE):
        players[name].do(command)
    assert "Initiative: Bob " in players["Gina"].last.said


def test_the_example_change_adds_a_vehicle(service):
    change = (DOCS / "settings.md").read_text().split("```json")[1].split("```")[0]
    service.ok("PATCH", "/rules/march", json.loads(change))
    gm, _, _ = two_factions(service)
    assert said(gm.do("spawn armoured car")) == "Armoured car (2 HP) arrives for the enemy."


def test_every_rule_and_command_is_on_a_page():
    assert re.findall(r"^\| (\d+) \|", RULES, re.MULTILINE) == [str(n) for n in range(1, 23)]
    names = [command.name for command in SYSTEMS["march"].commands if command.help]
    assert [name for name in names if not re.search(rf"`{name}\b", RULES + WALK_THROUGH)] == []
