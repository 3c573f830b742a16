"""The curl recipes of docs/rpcss-staff.md, run as written against a real server."""

import re
import subprocess
from pathlib import Path

from tests.rpcss.cast import cast, line_of
from tests.support.processes import Server, host_environment, require
from tests.support.service import RemoteService

PAGE = (Path(__file__).resolve().parents[2] / "docs" / "rpcss-staff.md").read_text()


def test_the_recipes():
    require("curl")
    recipes = "\n".join(re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL))
    strict = 'curl() { command curl --noproxy "*" -sS --fail-with-body "$@"; }\n'
    with Server() as server:
        service = RemoteService(server.url, server.token)
        players = cast(service, Sue=None, Ann=None, Tom=None, Bob=None)
        env = host_environment(TOKEN=server.token, REALM=f"{server.url}/v1/realms/main")
        run = subprocess.run(["sh", "-ec", strict + recipes], env=env, capture_output=True)
        assert run.returncode == 0, run.stdout[-500:] + run.stderr

        assert line_of(service, "warlord") == ("tom", ["ann"])
        assert service.sheet(players[0])["role"] == "foundling"
        assert "Servant of Ravens, healer, 2/2 HP, attack 3d6-1" in players[3]("status").told
