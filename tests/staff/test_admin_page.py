"""docs/admin.md, run as it is written against a real server, and the command line."""

import json
import re
import subprocess
import sys

import pytest
from click.testing import CliRunner

from service.cli import main
from tests.staff.helpers import backup_of, restore, strike
from tests.support.processes import ROOT, Server, free_port, host_environment, require
from tests.support.service import RemoteService


@pytest.fixture(scope="module")
def server():
    with Server(embedded=True) as running:
        yield running


def evening(service):
    """What the recipes expect to find: a forfeit by Carl, his scene, and a fight of three."""
    names = ["Bob Smith", "Susan Resident", "Carl Jones", "Dana Reed"]
    bob, _, _, _ = (service.player(name, "rpcss") for name in names)
    service.ok("PATCH", "/rules/common", "skips_to_forfeit=1")
    strike(service, bob, (1, 1, 1, 6, 6, 6), "attack carl")
    service.clock.advance(20 * 60)
    bob.do("skip")
    bob, susan, _, dana = (service.player(name) for name in names)
    bob.do("challenge susan, dana")
    susan.do("accept")
    dana.do("accept")
    service.player("Carl Jones", "vos").do("scene open")


def test_every_recipe_works(server, service, tmp_path):
    require("curl")
    live = RemoteService(server.url, server.token)
    service.clock.now = live.now - 20 * 60
    evening(service)
    assert restore(live, backup_of(service)).status == 200

    (tmp_path / ".data").symlink_to(server.data)
    recipes = "".join(
        re.findall(r"```sh\n(.*?)```", (ROOT / "docs/admin.md").read_text(), re.DOTALL)
    )
    script = f'knucklebone() {{ "{sys.executable}" -m service "$@"; }}\n{recipes}'
    done = subprocess.run(
        [require("bash"), "-ec", script.replace("http://127.0.0.1:8000", server.url)],
        cwd=tmp_path,
        env=host_environment(KNUCKLEBONE_URL=server.url, PYTHONPATH=str(ROOT), no_proxy="*"),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-600:] + done.stderr

    events = live.events()
    kinds = {"forfeit_confirmed", "pass_over", "handover", "undo", "erase", "mass_reset"}
    assert {event["kind"] for event in events} >= kinds | {"key", "restore"}
    assert "Ale & songs at the inn" in [event["text"] for event in events]
    assert live.ok("GET", "/characters/bob.smith/rptools")["level"] == 120
    assert live.ok("GET", "/rules/rpcss")["rules"]["roles"]["foundling"]["attack"]["bonus"] == -1
    assert live.ok("GET", "", realm="ashvale")["avatars"] == 3
    assert live.keys()["player"] in (tmp_path / "hud.lsl").read_text()
    assert "bob.smith" in (tmp_path / "characters.csv").read_text()
    assert (tmp_path / "nightly.json").stat().st_mode & 0o777 == 0o600
    assert server.token not in server.output


@pytest.fixture
def cli(server):
    """The command, in a realm of its own with one hurt character."""
    live = RemoteService(server.url, server.token)
    live.admin("POST", "/v1/realms", "name=cli")
    live.edit(live.player("Bob Smith", realm="cli"), hp=1)

    def run(*words, stdin=None, token=None):
        options = ["--url", server.url, "--data", str(server.data), "--realm", "cli"]
        arguments = [words[0], *options, *map(str, words[1:])]
        return CliRunner().invoke(main, arguments, stdin, {"KNUCKLEBONE_ADMIN_TOKEN": token})

    return run


def test_a_mass_reset_asks_first(cli):
    assert cli("reset", "--system", "rptools", stdin="n\n").exit_code == 1
    assert "Reset 1 character;" in cli("reset", "--system", "rptools", stdin="y\n").output


def test_the_feed_is_printed_and_carries_on_from_a_cursor(cli, server):
    bob = RemoteService(server.url, server.token).player("Bob Smith", realm="cli")
    first = bob.do("roll d6").said
    printed = cli("feed")
    assert printed.stdout.endswith(f" {first}\n")
    receipt = bob.do("roll d8").receipt
    rest = cli("feed", "--json", "--after", printed.stderr.split()[-1]).stdout
    assert json.loads(rest)["receipt"] == receipt


def test_a_backup_goes_to_a_folder_or_a_pipe(cli, tmp_path):
    assert cli("backup", tmp_path).exit_code == 0
    [saved] = tmp_path.glob("cli-*.json")
    assert json.loads(saved.read_bytes())["realm"]["name"] == "cli"
    piped = cli("restore", "-", "--replace", stdin=cli("backup", "-").stdout_bytes)
    assert piped.output == "Restored 1 character and 0 fights into cli.\n"
    assert "add --replace" in cli("restore", saved).output


def test_a_restore_is_previewed_confirmed_and_taken_back(cli, service):
    service.player("Far Away")
    service.player("Further Away")
    saved = json.dumps(backup_of(service))
    shown = cli("restore", "-", "--preview", stdin=saved).output
    assert "Warning: This backup is of the realm main, not cli." in shown
    flags = re.search(r"put (.*) in place of --preview", shown)[1].split()
    done = cli("restore", "-", *flags, "--keys", "backup", stdin=saved).output
    assert "Restored 2 characters" in done
    assert "The backup's HUD keys now hold" in done
    assert "cli has 1 character and 0 fights again" in cli("take-back").output


def test_each_failure_says_what_to_do(cli, tmp_path):
    failures = [
        (cli("reset", "bob.smiht"), "Did you mean bob.smith?"),
        (cli("reset"), "Say whom to reset"),
        (cli("script", "hud"), "rp_tools_dice.lsl"),
        (cli("announce", "hi", "--region", "Atlantis"), "Known regions: Mauve"),
        (cli("announce", "hi", "--realm", "nowhere"), "There is no realm 'nowhere'"),
        (cli("announce", "hi", token="wrong"), "refused the token"),
        (cli("announce", "hi", "--data", tmp_path), "data folder with --data"),
        (cli("announce", "hi", "--url", f"127.0.0.1:{free_port()}"), "Is the service running?"),
        (cli("backup", tmp_path / "missing" / "x.json"), "Cannot write"),
        (cli("restore", "-", stdin="hello"), "nothing was changed"),
    ]
    for result, words in failures:
        assert result.exit_code != 0
        assert words in result.stderr
