"""The region is only proof if it catches a script that misbehaves."""

import pytest

from tests.region import LimitBroken
from tests.region.fixtures import open_region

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
        region.rez(script('s = "x";' + repeated(15, "s += s;")))


@pytest.mark.parametrize(
    ("opensim", "signature"),
    [
        (False, "pFqWBpuaqltRbn8XnDOV+iIbioBKOCe1NeroR3t5Ep4="),
        (True, "a45a96069b9aaa5b516e7f179c3395fa221b8a804a3827b535eae8477b79129e"),
    ],
)
def test_each_grid_signs_in_its_own_way(service, opensim, signature):
    with open_region(service, opensim=opensim, has_hmac=True) as region:
        bob = region.avatar("Bob Smith")
        bob.wear(script('llOwnerSay(llHMAC("secret key", "Hello, Avatar!", "sha256"));'))
        assert bob.chat == [signature]


def test_opensimulators_release_has_no_hmac(opensim):
    with pytest.raises(LimitBroken, match="cannot compile"):
        opensim.rez(script('s = llHMAC("k", "m", "sha256");'))


def test_messages_sent_together_to_one_avatar_swap_places(region):
    bob = region.avatar("Bob Smith")
    tell = 'llRegionSayTo(llGetOwner(), 0, "{}");'.format
    bob.wear(script(tell("one") + tell("two") + "llSleep(0.2);" + tell("three")))
    assert bob.chat == ["two", "one", "three"]


@pytest.mark.parametrize(
    ("grid", "order"),
    [("region", ["heard", "touched"]), ("opensim", ["touched", "touched", "heard"])],
)
def test_only_second_life_merges_touches_and_runs_them_last(request, grid, order):
    region = request.getfixturevalue(grid)
    bob = region.avatar("Bob Smith")
    bob.wear(
        'default { state_entry() { llListen(1, "", "", ""); } '
        'touch_start(integer n) { llOwnerSay("touched"); } '
        'listen(integer c, string n, key k, string t) { llOwnerSay("heard"); } }'
    )
    with region.at_once():
        bob.click()
        bob.click()
        bob.type(1, "hi")
    region.wait(1)
    assert bob.chat == order


def test_no_script_land_stops_a_script_that_holds_no_control(region):
    bob = region.avatar("Bob Smith")
    bob.wear('default { touch_start(integer n) { llOwnerSay("touched"); } }')
    bob.click()
    region.forbid_scripts()
    bob.click()
    assert bob.chat == ["touched"]


def test_chat_carries_twenty_metres(region):
    near = region.avatar("Near", at=(20, 0, 0))
    far = region.avatar("Far", at=(21, 0, 0))
    region.rez(script('llSay(0, "hi");'), at=(0, 0, 0))
    assert (near.chat, far.chat) == (["hi"], [])
