"""Publishing, changing and retiring a rulebook through the API and the command line."""

import re

import pytest
from click.testing import CliRunner

from service import catalogue
from service.cli import main
from service.hud.commands import EVERY_SYSTEM
from service.systems.rulebook.reserved import RESERVED
from tests.own_rules.support import DUEL, NAME, TEMPLATES, begin, fight_page, line, publish, seat
from tests.staff.helpers import refusal
from tests.support.processes import Server
from tests.support.service import TOKEN, Service

STATS = DUEL + "[stats.might]\nmax = 5\n"


def with_hp(most):
    return DUEL.replace("max = 3", f"max = {most}")


def kept_versions(service):
    [book] = service.ok("GET", "/rulebooks")["rulebooks"]
    return [each["version"] for each in book["versions"]]


def test_templates_are_listed_and_served(service):
    listed = service.ok("GET", "/rulebook-templates")["templates"]
    assert {each["name"] for each in listed} == set(TEMPLATES)
    assert listed[0] == {"name": "simple-duel", "title": "Simple Duel"}
    assert service.admin("GET", "/rulebook-templates/one-roll").text == TEMPLATES["one-roll"]
    assert refusal(service.admin("GET", "/rulebook-templates/x")) == (404, "unknown_template")


@pytest.mark.parametrize(
    "kind", [None, "application/json", "application/x-www-form-urlencoded", "multipart/form-data"]
)
def test_a_notepad_file_comes_back_as_it_was_sent_whatever_its_content_type(service, kind):
    file = ("\ufeff# 100% ours & café+1\n" + DUEL).replace("\n", "\r\n").encode()
    headers = {"Authorization": f"Bearer {TOKEN}"} | ({"Content-Type": kind} if kind else {})
    assert service.send("PUT", f"/v1/realms/main/rulebooks/{NAME}", file, headers)[0] == 200
    assert service.admin("GET", f"/rulebooks/{NAME}").data == file
    assert service.player("Bob Smith", NAME).last.one("hover") == "Duel|3/3 HP"


@pytest.mark.parametrize(
    ("file", "says"),
    [
        (DUEL.replace("\n", ""), "--data-binary"),
        ("", "--data-binary"),
        (DUEL.replace('"Duel"', "“Duel”"), "curly"),
        (DUEL.replace("1 hp", "1 hq"), "Line 8"),
        (DUEL.replace("actions.attack", "actions.status"), "every system uses"),
        (DUEL + "[stats.region]\nmax = 1\n", "Choose another name"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(service, file, says):
    publish(service, DUEL)
    reply = service.admin("PUT", f"/rulebooks/{NAME}", file)
    assert reply.status == 400
    assert says.lower() in reply.error["message"].lower()
    assert service.admin("GET", f"/rulebooks/{NAME}").text == DUEL


def test_no_field_beside_a_sheet_can_be_the_name_of_a_stat(service):
    [bob] = seat(service, "point-buy", 1)
    own = {"hp", "max_hp", "level", "might", "agility", "grit", "species", "perks"}
    heading = service.admin("GET", f"/characters.csv?system={NAME}").text.splitlines()[0]
    others = {*service.sheet(bob), *heading.lstrip("\ufeff").split(",")} - own
    assert others >= {"name", "key", "system", "fight", "region"}
    for name in others:
        reply = service.admin("PUT", "/rulebooks/other", f"{DUEL}[stats.{name}]\nmax = 1\n")
        assert refusal(reply) == (400, "bad_rulebook"), name


def test_every_shared_command_word_is_reserved(service):
    publish(service, DUEL + "[fight]\ndefender_rolls = true\n")
    tx = service.referee.open("main")
    commands = [*EVERY_SYSTEM, *catalogue.systems(tx)[NAME].commands]
    words = {word for each in commands for word in (each.name, *each.aliases)}
    # These give way to a rulebook's own action.
    assert words - RESERVED <= {
        "attack",
        "hit",
        "strike",
        "defend",
        "heal",
        "harm",
        "effect",
        "undo",
    }


def test_an_action_keeps_its_name_when_a_later_release_shares_it(service, monkeypatch):
    monkeypatch.setattr("service.catalogue.RESERVED", RESERVED - {"link"})
    publish(service, DUEL + '[actions.link]\ntarget = "self"\nsay = "Minds meet."\n')
    monkeypatch.undo()
    bob, susan = (service.player(name, NAME) for name in ("Bob Smith", "Susan Resident"))
    begin(service, bob, susan)
    assert line(bob.do("link")) == "Bob uses Link. Minds meet. Next: Susan."


@pytest.mark.parametrize("name", ["rptools", "announcer", "rp-tools-dice", "common", "backup"])
def test_a_name_that_is_taken_is_refused(service, name):
    assert service.admin("PUT", f"/rulebooks/{name}", DUEL).error["code"] == "name_taken"


def test_a_malformed_name_is_refused(service):
    assert service.admin("PUT", "/rulebooks/our_rules", DUEL).error["code"] == "bad_name"


def test_a_preview_says_what_would_happen_and_changes_nothing(service):
    assert not publish(service, STATS, query="?preview=true")["published"]
    assert service.ok("GET", "/rulebooks")["rulebooks"] == []
    [bob] = seat(service, STATS, 1)
    bob.do("set might 5")
    report = publish(service, STATS.replace("max = 5", "max = 2"), query="?preview=true")
    assert report["notes"] == ["On 1 sheet (bob.smith): might goes from 5 to 2."]
    assert (service.sheet(bob)["might"], kept_versions(service)) == (5, [1])


def test_renaming_or_removing_a_stat_loses_nothing(service):
    [bob] = seat(service, STATS, 1)
    bob.do("set might 4")
    publish(service, STATS.replace("might", "power") + 'was = "might"\n')
    assert service.sheet(bob)["power"] == 4
    publish(service, DUEL)
    assert "might" not in service.edit(bob, hp=2)
    assert service.ok("POST", f"/rulebooks/{NAME}/versions/1/restore")["version"] == 4
    assert service.sheet(bob)["might"] == 4


def test_an_upload_based_on_an_old_version_loses_no_colleagues_work(service):
    publish(service, DUEL)
    publish(service, with_hp(4), query="?based_on=1")
    reply = service.admin("PUT", f"/rulebooks/{NAME}?based_on=1", with_hp(5))
    assert reply.error["code"] == "stale_rulebook"


def test_a_fight_keeps_its_version_its_commands_and_its_menu(service):
    bob, susan = seat(service, DUEL + '[actions.kick]\ndo = "target loses 2 hp"\n')
    begin(service, bob, susan)
    for most in range(4, 30):
        report = publish(service, with_hp(most) + '[actions.bite]\ndo = "target loses 3 hp"\n')
    assert report["fights"] == 1
    assert kept_versions(service) == [*range(27, 7, -1), 1]
    assert service.redis.hlen("kb:{main}:rulebooks") == 21
    assert bob("bite").denied == "unknown_command"
    assert {"Kick", "Bite"} & set(bob.do("menu").buttons) == {"Kick"}
    assert line(bob.press("Kick")) == "Bob uses Kick on Susan. Susan loses 2 HP (1/3). Next: Susan."
    susan.do("kick")
    bob.do("kick")
    assert bob("kick").denied == "unknown_command"
    publish(service, DUEL)
    assert kept_versions(service) == [*range(28, 8, -1)]
    assert service.send("GET", fight_page(bob))[0] == 200


def test_a_channel_is_free_and_never_changes(service):
    channels = [publish(service, DUEL, f"book-{n}")["channel"] for n in range(30)]
    assert len(set(channels) - {7, 44, 45, 46}) == 30
    service.ok("DELETE", "/rulebooks/book-0")
    assert publish(service, DUEL, "new")["channel"] not in channels
    assert publish(service, with_hp(9), "book-0")["channel"] == channels[0]
    assert f"TYPED_CHANNEL = {channels[0]};" in service.admin("GET", "/scripts/book-0.lsl").text


def test_another_worker_plays_a_new_version_at_once(service):
    other = Service(service.redis, service.clock)
    other.player("Bob Smith")
    publish(service, DUEL)
    bob = other.player("Bob Smith", NAME)
    publish(service, with_hp(8))
    assert bob.do("status").one("hover") == "Duel|8/8 HP"


def test_a_retired_rulebook_finishes_its_fights_and_keeps_its_history(service):
    bob, susan, carl, dana = seat(service, with_hp(1), 4)
    begin(service, bob, susan)
    carl.do("challenge dana")
    assert service.ok("DELETE", f"/rulebooks/{NAME}")["retired"]
    assert dana("accept").denied == "retired"
    service.dice.load(20, 1)
    blow = bob.do("attack")
    assert "Bob wins" in blow.said
    susan.do("sync")
    assert bob("challenge susan").denied == "retired"

    erin = service.player("Erin Vale")
    erin.system = NAME
    assert erin("hello").denied == "retired"
    assert service.admin("GET", f"/characters/erin.vale/{NAME}").status == 404
    assert service.sheet(susan)["hp"] == 0
    assert service.send("GET", f"/r/main/receipts/{blow.receipt}")[0] == 200
    assert service.admin("GET", f"/scripts/{NAME}.lsl").status == 404
    assert not re.search(f'"{NAME}"'.encode(), service.send("GET", "/practice")[1])
    publish(service, with_hp(1))
    assert re.search(f'"{NAME}"'.encode(), service.send("GET", "/practice")[1])
    bob.do("challenge susan")


def test_the_command_line(tmp_path):
    with Server(embedded=True) as server:

        def run(command, *words):
            options = ["--url", server.url, "--data", str(server.data)]
            return CliRunner().invoke(main, ["rulebook", command, *options, *map(str, words)])

        file = tmp_path / "ours.toml"
        file.write_bytes(run("templates", "simple-duel").stdout_bytes)
        assert "Nothing has changed" in run("publish", NAME, file, "--preview").output
        assert "has no rulebooks" in run("list").output
        assert "version 1 of ours (Simple Duel), on /21" in run("publish", NAME, file).output
        file.write_text(DUEL.replace("1 hp", "1 hq"))
        failed = run("publish", NAME, file)
        assert (failed.exit_code, "Line 8" in failed.output) == (1, True)
        file.write_text(DUEL)
        run("publish", NAME, file)
        assert "version 3" in run("bring-back", NAME, 1).output
        assert run("show", NAME).output == TEMPLATES["simple-duel"]
        assert run("show", NAME, "--version", 2).output == DUEL
        assert "is retired" in run("retire", NAME).output


def test_a_rename_reaches_a_player_who_was_away_for_that_whole_version(service):
    [bob] = seat(service, STATS, 1)
    bob.do("set might 4")
    power = STATS.replace("might", "power")
    publish(service, power + 'was = "might"\n')
    publish(service, power)
    assert service.sheet(bob)["power"] == 4
    publish(service, STATS.replace("might", "brawn") + 'was = "power"\n')
    assert service.sheet(bob)["brawn"] == 4


def test_a_restore_warns_of_the_rulebooks_that_it_would_change(service):
    publish(service, DUEL)
    publish(service, DUEL, "untouched")
    saved = service.admin("GET", "/backup").data
    publish(service, with_hp(4))
    publish(service, DUEL, "later")
    assert service.ok("PUT", "/backup?preview=true", saved)["warnings"] == [
        f"The rulebook {NAME} will go from version 2 to version 1, with other rules.",
        "The rulebook later will be gone, and its HUDs will stop working.",
    ]
