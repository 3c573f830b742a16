"""Erasure, where the name is also in something that belongs to other people."""

import pytest

from service import catalogue
from tests.scenes.table import fight, people
from tests.staff.helpers import backup_of, restore, traces
from tests.web.visitor import Visitor


def mission(service, title, joins=False):
    ann, bob = people(service, "march", "Ann", "Bob")
    dawn = service.player("Dawn Vexley", "march")
    ann.do(f"scene open {title}")
    for player in (bob, dawn)[: 1 + joins]:
        player.do("join ann")
    return ann


def erase(service, query=""):
    return " ".join(service.ok("DELETE", f"/characters/dawn.vexley{query}")["notes"])


def faction(service, name, head="Hal", member="Meg"):
    head, member = people(service, "rpcss", head, member)
    service.edit(head, role="head-warlord", faction=name)
    service.edit(member, faction=name)
    return member


@pytest.mark.parametrize("joins", [True, False])
@pytest.mark.parametrize(
    ("title", "query", "after"),
    [
        ("Red Dawn", "", "Red Dawn"),
        ("Red Dawn", "?rename=all", "Red Someone"),
        ("The hunt for Dawn", "", "The hunt for Someone"),
        ("The hunt for Dawn", "?rename=none", "The hunt for Dawn"),
        ("The Hunt For Dawn", "", "The Hunt For Someone"),
        ("Hunting Dawn", "", "Hunting Someone"),
        ("Dawn Must Die", "", "Someone Must Die"),
        ("Dawn Patrol", "", "Dawn Patrol"),
        ("Dawn's Last Stand", "", "Someone's Last Stand"),
        ("Saving Dawn Vexley", "?rename=none", "Saving Someone"),
    ],
)
def test_a_title_is_kept_if_the_likeness_may_be_chance(service, title, query, after, joins):
    ann = mission(service, title, joins)
    ann.do("roll d20 to find Dawn")
    [label] = service.ok("GET", f"/erasure/dawn.vexley{query}")["labels"]
    assert label["kept"] == (title == after)

    notes = erase(service, query)
    assert fight(service)["title"] == after
    assert f"“{after}”" in notes and ("left alone" in notes) == (title == after)
    said = " ".join(event["text"] for event in service.events())
    assert f"opens the mission “{after}”" in said and "to find Someone" in said
    assert "Dawn" not in said.replace(after, "")


def test_a_faction_that_was_called_after_them_is_renamed_and_keeps_its_posts(service):
    service.player("Dawn Vexley", "rpcss")
    meg = faction(service, "Dawn's Riders")
    ivy = faction(service, "Someone's Riders", "Ian", "Ivy")
    erase(service)
    assert traces(service, "dawn|vexley") == []
    assert [service.sheet(each)["faction"] for each in (meg, ivy)] == [
        "Someone's Riders 2",
        "Someone's Riders",
    ]
    line = service.ok("GET", "/rpcss/lines/Someone's Riders 2/warlord")
    assert line["head"]["username"] == "hal.test"
    assert restore(service, backup_of(service)).status == 200


@pytest.mark.parametrize("name", ["Dawn Guard", "Dawn"])
def test_a_faction_that_may_be_a_namesake_stays(service, name):
    service.player("Dawn Vexley", "rpcss")
    meg = faction(service, name)
    meg.do("roll d20 to find Dawn")
    assert f"The faction “{name}” was left alone" in erase(service)
    assert service.sheet(meg)["faction"] == name
    assert "to find Someone" in service.events("roll")[0]["text"]


def test_an_npc_called_after_a_faction_that_stays_is_not_said_to_be_renamed(service):
    service.player("Dawn Vexley", "rpcss")
    faction(service, "Dawn Guard")
    for name in ("Dawn Guard Archer", "Ghost of Dawn"):
        service.ok("PUT", f"/npcs/rpcss/{name}")
    notes = erase(service)
    assert "The ready-made NPC “Dawn Guard Archer” was left alone" in notes
    assert "was changed to “Ghost of Someone”" in notes
    own = [npc["name"] for npc in service.ok("GET", "/npcs")["npcs"] if npc["own"]]
    assert own == ["Dawn Guard Archer", "Ghost of Someone"]


def test_tokens_and_rulebooks_that_keep_the_name_are_reported(service):
    service.player("Dawn Vexley")
    text = "# Rules\n# Thanks to Dawn\n" + catalogue.template("simple-duel").text
    for name in ("Dawn Vexley", "Dawn"):
        token = service.ok("POST", "/tokens", {"name": name})["token"]
        service.ok("PUT", "/rulebooks/ours", text + f"# {len(name)}\n", token=token)

    notes = erase(service)
    assert "The admin token “Dawn Vexley” keeps its name, and still works." in notes
    assert "What staff did as “Dawn” stays under that name" in notes
    assert "The rulebook ours still has the name, on line 2." in notes
    assert traces(service, "vexley") == ["kb:{main}:realm"]
    [book] = service.ok("GET", "/rulebooks")["rulebooks"]
    assert sorted(each["by"] for each in book["versions"]) == ["Dawn", "Someone"]


def test_the_console_shows_what_it_will_rename_and_lets_staff_choose(service):
    mission(service, "Red Dawn")
    meg = faction(service, "Dawn Guard")
    owner = Visitor(service).log_in(service.token)
    page = owner.get(owner.get("/console/main/characters/dawn.vexley/march").link("/erase/"))
    assert "The scene title “Red Dawn” becomes “Red Someone”" in page.text
    assert "Nobody was erased" in owner.press("Erase for good", {"username": "dawn"}).text

    _, action, fields = owner.page.form("Erase for good")
    fields |= {
        "username": "Dawn Vexley",
        "shown": ["scene title: Red Dawn", "faction: Dawn Guard"],
        "change": "faction: Dawn Guard",
    }
    first, second = (owner.post(action, fields) for _ in range(2))
    assert "That player is erased." in first.text and "counted once" in second.text
    assert (fight(service)["title"], service.sheet(meg)["faction"]) == ("Red Dawn", "Someone Guard")
    assert traces(service, "vexley") == []
    assert "erased already" in owner.get(page.path).text
