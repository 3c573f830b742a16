"""A new system works once it is registered, and one that clashes is refused at start-up."""

import shutil
from importlib import import_module
from pathlib import Path

import fakeredis
import jinja2
import pytest
from click.testing import CliRunner

from service import systems
from service.cli import main
from service.inworld import scripts
from service.settings import StartupError
from tests.staff.helpers import backup_of, restore
from tests.support.service import Service

HERE = Path(__file__).parent
HEADS, TAILS = 2, 1


@pytest.fixture
def lsl_folder(monkeypatch, tmp_path):
    folder = shutil.copytree(scripts.LSL_FOLDER, tmp_path / "lsl")
    shutil.copy(HERE / "coin_toss.lsl", folder)
    monkeypatch.setattr(scripts, "LSL_FOLDER", folder)
    monkeypatch.setattr(scripts._TEMPLATES, "loader", jinja2.FileSystemLoader(folder))
    return folder


@pytest.fixture
def coin(monkeypatch, lsl_folder):
    """Coin Toss, registered for one test as if its package were in service/systems/."""
    monkeypatch.setattr(systems, "__path__", [*systems.__path__, str(HERE)])
    system = import_module("service.systems.coin").SYSTEM
    monkeypatch.setitem(systems.SYSTEMS, "coin", system)
    return system


def start():
    return Service(fakeredis.FakeRedis(server=fakeredis.FakeServer()))


def test_a_system_with_no_optional_parts_plays_a_fight(coin, region, service):
    ann, bob = region.avatar("Ann Lee"), region.avatar("Bob Smith")
    for avatar in (ann, bob):
        avatar.wear("coin_toss.lsl")
    service.dice.load(HEADS, TAILS, HEADS)
    moves = [(ann, "challenge bob"), (bob, "accept"), (ann, "attack"), (bob, "attack")]
    for avatar, command in [*moves, (ann, "attack")]:
        avatar.type(55, command)
        region.wait(5)
    chat = bob.read()
    assert chat.count("Ann Lee tosses heads at Bob Smith.") == 2
    assert "Bob Smith tosses tails at Ann Lee." in chat
    assert [event["winners"] for event in service.events("end")] == [[ann.key]]

    sheet = f"/characters/{bob.key}/coin"
    assert restore(service, backup_of(service)).status == 200
    assert service.ok("GET", sheet)["hp"] == 0
    service.ok("PATCH", "/rules/coin", {"lives": 3})
    for page in ("/practice", "/r/main/odds/coin", "/r/main/rules/coin"):
        status, html, _ = service.send("GET", page)
        assert (status, b"Coin Toss" in html) == (200, True), page
    assert b"Watch a fight in Coin Toss" not in service.send("GET", "/practice")[1]


@pytest.mark.parametrize(
    ("setting", "value", "message"),
    [
        ("channel", 7, "'rptools' and 'coin' have the same channel, 7"),
        ("channel", 0, "'coin' has channel 0"),
        ("channel", -5, "'coin' has channel -5"),
        ("channel", 56, "coin_toss.lsl must set TYPED_CHANNEL = 56"),
        ("script", "rpcss_dice.lsl", "'rpcss' and 'coin' have the same script, rpcss_dice.lsl"),
        ("script", "missing.lsl", "'coin' names the script missing.lsl, which is not in lsl/"),
        ("name", "vos", "'vos' and 'coin' have the same name, vos"),
        ("name", "penny", "'coin' calls itself 'penny'"),
        ("title", "RP Tools", "'rptools' and 'coin' have the same title, RP Tools"),
    ],
)
def test_a_clash_is_refused(coin, monkeypatch, setting, value, message):
    monkeypatch.setattr(type(coin), setting, value)
    with pytest.raises(StartupError, match=message):
        start()


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ('SYSTEM = "coin"', 'SYSTEM = "rptools"'),
        ("TYPED_CHANNEL = 55", "TYPED_CHANNEL = 555"),
        ("TYPED_CHANNEL = 55", "TYPED_CHANNEL = 7; // TYPED_CHANNEL = 55"),
    ],
)
def test_a_script_that_disagrees_with_its_system_is_refused(coin, lsl_folder, right, wrong):
    script = lsl_folder / coin.script
    script.write_text(script.read_text().replace(right, wrong))
    with pytest.raises(StartupError, match=f"coin_toss.lsl must set {right}"):
        start()


def test_serve_reports_a_clash_before_it_makes_anything(coin, monkeypatch, tmp_path):
    monkeypatch.setattr(type(coin), "channel", 7)
    result = CliRunner().invoke(main, ["serve", "--port", "0", "--data", str(tmp_path / "data")])
    assert result.exit_code == 1
    assert result.output.startswith("Error: The systems 'rptools' and 'coin' have the same channel")
    assert not (tmp_path / "data").exists()


def test_a_script_written_from_scratch_is_served(coin, lsl_folder):
    source = 'default { state_entry() { llListen(55, "", llGetOwner(), ""); } }\n'
    (lsl_folder / coin.script).write_text(source)
    assert start().admin("GET", f"/scripts/{coin.script}").text.endswith(source)


def test_a_system_that_knows_nothing_of_scenes_has_them(coin, service):
    ann, bob = service.player("Ann Lee", "coin"), service.player("Bob Smith", "coin")
    for player, command in ((ann, "scene open"), (bob, "join ann"), (ann, "npc Wolf hp 5")):
        player.do(command)
    ann.do("begin")
    service.dice.load(HEADS, HEADS)
    bob.do("attack")
    assert "Wolf tosses heads at Bob." in ann.do("attack").said
    assert "Bob (1/2 lives), Wolf (4/5 lives)" in bob("status").told
    assert "Bob passes." in bob.do("pass").said
    ann.do("scene end")
    assert service.sheet(bob)["hp"] == 2
