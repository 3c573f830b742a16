import re

import pytest

from service.inworld.scripts import render_script, script_names, unreachable_reason
from service.systems import SYSTEMS
from tests.region.runtime import MISSING_IN_OPENSIM, compiled

PUBLIC = "https://dice.example.org"
NAMES = sorted(["announcer.lsl", *(system.script for system in SYSTEMS.values())])


def render(name="rp_tools_dice.lsl", url=PUBLIC, realm="main", key="k" * 64):
    return render_script(name, url=url, realm=realm, key=key)


def test_only_whole_scripts_are_listed():
    assert script_names() == sorted([*NAMES, "titler.lsl"])


@pytest.mark.parametrize("name", NAMES)
def test_a_script_is_ready_to_paste(name):
    source = render(name, url=PUBLIC + "/")
    script = compiled(source).script_class()
    assert (PUBLIC, "main", "k" * 64) == (script.URL, script.REALM, script.KEY)
    assert not re.search(r"#include|\{\{|WARNING", source)
    assert not [constant for constant in MISSING_IN_OPENSIM if constant in source]


@pytest.mark.parametrize("name", NAMES)
def test_a_script_is_under_20_kb_even_with_a_warning(name):
    source = render(name, url="http://192.168.100.100:8000", realm="r" * 40)
    assert len(source.encode()) < 20_000


@pytest.mark.parametrize("value", ['a"; llDie(); "', "back\\slash\\", "two\nlines", '"{{key}}"'])
def test_settings_stay_text(value):
    script = compiled(render(url=PUBLIC + value, realm=value, key=value)).script_class()
    assert (PUBLIC + value, value, value) == (script.URL, script.REALM, script.KEY)


@pytest.mark.parametrize("name", ["dice.lsl", "include/hud.lsl", "../pyproject.toml", ""])
def test_an_unknown_script_is_refused_with_the_known_ones(name):
    with pytest.raises(LookupError, match=r"rp_tools_dice\.lsl"):
        render(name)


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("http://127.0.0.1:8000", "this computer"),
        ("http://127.1", "this computer"),
        ("http://0.0.0.0:8000", "this computer"),
        ("http://[::1]:8000", "this computer"),
        ("http://[::ffff:127.0.0.1]", "this computer"),
        ("http://LocalHost.:8000", "this computer"),
        ("http://dice.localhost", "this computer"),
        ("http://10.1.2.3", "private"),
        ("http://172.16.0.9", "private"),
        ("http://192.168.1.20:8000", "private"),
        ("http://100.64.0.1", "private"),
        ("http://[fd00::1]", "private"),
        ("http://169.254.3.4", "link-local"),
        ("http://laptop.local", "your own network"),
        ("http://laptop:8000", "your own network"),
        ("dice.example.org", "not an http"),
        ("ftp://dice.example.org", "not an http"),
        ("http://dice.example.org:port", "not a valid"),
        ("http://[::1", "not a valid"),
        ("https://dice.example.org/my dice", "space"),
    ],
)
def test_an_unreachable_address_is_explained_at_the_top_of_the_script(url, cause):
    reason = unreachable_reason(url)
    assert cause in reason
    assert "KNUCKLEBONE_PUBLIC_URL" in reason
    comment = render(url=url).split("\n\n")[0]
    assert comment.replace("\n// ", " ") == f"// WARNING: {reason}"


@pytest.mark.parametrize(
    "url", [PUBLIC, "http://8.8.8.8:8000", "https://local.example.org/x", "http://[2606:4700::1]"]
)
def test_a_public_address_passes(url):
    assert unreachable_reason(url) is None
