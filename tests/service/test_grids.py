"""What the service does for each grid's scripts."""

import base64
import hashlib
import io
import json
from pathlib import Path

import pytest
from PIL import Image

from service.inworld.panel import AREAS, DIE
from service.systems import SYSTEMS
from tests.support.hud import key_of, signed

BETA = {"X-SecondLife-Shard": "Testing"}


def nested(key, owner, body):
    inner = hashlib.sha256(f"{key}\n{owner}\n".encode() + body).hexdigest()
    return hashlib.sha256(f"{key}:{inner}".encode()).hexdigest()


def test_the_signature_of_a_script_without_hmac_is_checked_like_any(service):
    bob = service.player("Bob Smith")
    body, headers = bob.request("roll")

    def status(signature, body=body):
        return service.post("/v1/hud", body, headers | {"X-Signature": signature}).status

    right = nested(bob.hud_key, bob.key, body)
    assert status(right, body + b"&x=1") == 403
    assert status(nested(service.keys()["announcer"], bob.key, body)) == 403
    assert status(nested(bob.hud_key, key_of("Sue Jones"), body)) == 403
    assert (status(right), len(service.events("roll"))) == (200, 1)


def test_a_long_command_may_come_as_base64(service):
    bob = service.player("Bob Smith")
    encoded = base64.b64encode("roll d6 пробую >>> замок".encode()).decode()
    assert "+" in encoded
    assert "замок" in bob(None, cmd64=encoded.replace("+", " ")).said
    for bad in ("*", base64.b64encode(b"\xff").decode(), base64.b64encode(b"x" * 1025).decode()):
        assert bob(None, cmd64=bad).status == 400


def from_beta_grid(service, player):
    body, headers = player.request("level 60")
    return service.post("/v1/hud", body, headers | BETA)


def test_a_new_realm_refuses_the_beta_grid_until_staff_allow_it(service):
    bob = service.player("Bob Smith")
    refused = from_beta_grid(service, bob)
    assert (refused.status, refused.denied) == (200, "beta_grid")
    assert "allow_beta_grid" in refused.body
    assert service.sheet(bob)["level"] == 1
    service.ok("PATCH", "/settings", {"allow_beta_grid": True})
    assert from_beta_grid(service, bob).denied is None
    service.ok("PATCH", "/settings", {"allow_beta_grid": False})
    assert from_beta_grid(service, bob).denied == "beta_grid"


def test_an_announcer_on_the_beta_grid_takes_no_duty(service):
    fields = {"realm": "main", "id": "1", "time": int(service.now)}
    body, headers = signed(service.keys()["announcer"], key_of("Sim Owner"), fields)
    assert service.post("/v1/announcer", body, headers | BETA).denied == "beta_grid"
    assert service.ok("GET", "/regions")["regions"] == []


def test_a_realm_from_before_the_setting_goes_on_allowing_it(service):
    stored = json.loads((Path(__file__).parents[1] / "data/release-1/backup.json").read_text())
    service.redis.mset({"kb:{main}:realm": json.dumps(stored["realm"]), "kb:{main}:rev": "1"})
    assert from_beta_grid(service, service.player("Bob Smith")).denied is None


@pytest.mark.parametrize("grid", ["opensim", "OpenSim", "OpenSimulator"])
def test_scripts_are_served_for_opensimulator(service, grid):
    for name in ("announcer.lsl", *(system.script for system in SYSTEMS.values())):
        assert "llHMAC" in service.admin("GET", f"/scripts/{name}").text
        script = service.admin("GET", f"/scripts/{name}?grid={grid}").text
        assert ("llHMAC" in script, "llSHA256String" in script) == (False, True)


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("/scripts/rp_tools_dice.lsl?grid=osgrid", "secondlife, opensim"),
        ("/scripts/announcer.lsl?panel=true", "only a HUD"),
        ("/panels/chess.png", "no system 'chess'"),
    ],
)
def test_a_script_or_picture_that_cannot_be_is_refused(service, path, words):
    assert words in service.admin("GET", path).error["message"]


@pytest.mark.parametrize("system", SYSTEMS)
def test_each_system_has_a_picture_with_its_marks_where_touches_are_read(service, system):
    reply = service.admin("GET", f"/panels/{system}.png")
    picture = Image.open(io.BytesIO(reply.data))
    assert (reply.status, picture.format, picture.size) == (200, "PNG", (1024, 512))
    ivory = picture.convert("RGB").getchannel("B").point(lambda blue: 255 * (blue > 215))
    assert all(ivory.crop(area).getbbox() for area in AREAS.values())
    assert not ivory.crop((AREAS[DIE].right, 0, AREAS["menu"].left, 512)).getbbox()


@pytest.mark.parametrize("touch", ["", "nan,nan", "<-1, -1, 0>", "<7.5, 0.43, 0>", "9" * 900])
def test_a_touch_that_is_nowhere_opens_the_menu(service, touch):
    bob = service.player("Bob Smith")
    state = bob("sync", panel=1).one("state")
    assert "Challenge" in bob("click", panel=1, state=state, touch=touch).buttons
    assert bob("click", panel=1, state=state, touch="<0.75000, 0.43000, 0.00000>").said


def test_lines_are_joined_only_for_a_script_that_asks_and_never_past_one_message(service):
    bob = service.player("Bob Smith")
    separate, joined = bob("help").all("tell"), bob("help", script=2).all("tell")
    assert "|".join(joined).split("|") == separate
    assert len(joined) == -(-len("|".join(separate).encode()) // 1000)


@pytest.mark.parametrize("typed", ["3d6!", "7 3d6!"])
def test_dice_typed_with_no_verb_are_read_whole(service, typed):
    assert " rolls 3d6!" in service.player("Bob Smith").do(typed).said
