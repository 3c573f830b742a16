"""The region is only proof if it catches a script that misbehaves."""

import pytest

from tests.region import LimitBroken

POST = 'llHTTPRequest("http://referee.example.org/v1/hud", [HTTP_METHOD, "POST"], "");'


def script(body):
    return f"default {{ state_entry() {{ integer i; string s; {body} }} }}"


def repeated(times, statement):
    return f"for (i = 0; i < {times}; i += 1) {statement}"


@pytest.mark.parametrize(
    ("statement", "allowed", "complaint"),
    [
        ('llRegionSayTo(llGetOwner(), 0, "x");', 199, "public messages"),
        ('llListen(i, "", "", "");', 64, "listens"),
        (POST, 25, "requests from one object"),
        ('s += "é"; llOwnerSay(s);', 512, "chat message"),
        ('s += "é"; llSetText(s, ZERO_VECTOR, 1.0);', 127, "Hover text"),
        ('s += "é"; llDialog(llGetOwner(), "?", [s], 1);', 12, "button"),
        ('s += "x"; llTextBox(llGetOwner(), s, 1);', 511, "dialog's text"),
    ],
)
def test_a_limit_is_broken_one_past_its_edge(region, statement, allowed, complaint):
    region.rez(script(repeated(allowed, statement)))
    region.wait(30)
    with pytest.raises(LimitBroken, match=complaint):
        region.rez(script(repeated(allowed + 1, statement)))


def test_opensimulator_allows_a_burst_of_three_requests(opensim):
    opensim.rez(script(repeated(3, POST)))
    opensim.wait(30)
    with pytest.raises(LimitBroken, match="burst 3"):
        opensim.rez(script(repeated(4, POST)))


def test_opensimulator_lacks_some_constants(opensim):
    with pytest.raises(LimitBroken, match="cannot compile"):
        opensim.rez(script("i = HTTP_BODY_TRUNCATED;"))


def test_a_fifth_server_error_in_a_minute_is_caught(region):
    region.network.down = True
    region.rez(script(repeated(4, POST)))
    with pytest.raises(LimitBroken, match="server errors"):
        region.rez(script(repeated(5, POST)))


def test_running_out_of_memory_is_caught(region):
    with pytest.raises(LimitBroken, match="Stack-heap"):
        region.rez(script('s = "x";' + repeated(15, "s += s;") + 'llHMAC("k", s, "sha256");'))


@pytest.mark.parametrize(
    ("grid", "signature"),
    [
        ("region", "pFqWBpuaqltRbn8XnDOV+iIbioBKOCe1NeroR3t5Ep4="),
        ("opensim", "a45a96069b9aaa5b516e7f179c3395fa221b8a804a3827b535eae8477b79129e"),
    ],
)
def test_each_grid_signs_in_its_own_way(request, grid, signature):
    bob = request.getfixturevalue(grid).avatar("Bob Smith")
    bob.wear(script('llOwnerSay(llHMAC("secret key", "Hello, Avatar!", "sha256"));'))
    assert bob.chat == [signature]


def test_chat_carries_twenty_metres(region):
    near = region.avatar("Near", at=(20, 0, 0))
    far = region.avatar("Far", at=(21, 0, 0))
    region.rez(script('llSay(0, "hi");'), at=(0, 0, 0))
    assert (near.chat, far.chat) == (["hi"], [])
