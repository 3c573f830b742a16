"""The region fails any test in which a served script passes its budget. These try hardest to."""

import re
from pathlib import Path

import pytest

from tests.lsl.scenes import DICE, PICTURE, TYPED, player
from tests.region.memory import BUDGET, MEMORY
from tests.region.runtime import compiled

RELEASED = Path(__file__).parents[1] / "data" / "release-1"
# What scripts may yet grow by before they reach the budget.
HEADROOM = 2500
FULLEST_MENU = [
    "menu " + "m" * 480,
    *(f"button {number:023}|{'c' * 72}" for number in range(12)),
    "tell " + "t" * 200,
]
LONGEST_LINES = ["say " + "s" * 1000, "tell " + "t" * 980]


@pytest.mark.parametrize(("name", "estimate"), [(DICE, 44_000), ("announcer.lsl", 33_000)])
def test_the_model_meets_the_highest_estimates_for_the_first_release(name, estimate):
    assert estimate <= compiled((RELEASED / name).read_text()).code_bytes < estimate + 1500


def assert_room_to_grow(script):
    print(f"code {script.compiled.code_bytes:,} bytes, peak {script.peak_memory:,}")
    assert script.peak_memory < BUDGET - HEADROOM


def crowd(region):
    for number in range(99):
        region.avatar(f"Guest{number}")


@pytest.mark.parametrize("filler", ["!" * 1014, "ж" * 507, "語" * 338, "𝔅" * 253], ids=len)
def test_the_longest_command_in_the_fullest_region_under_the_fullest_menu(any_region, filler):
    bob = player(any_region, "Bob Smith", display_name="𝔅" * 31, panel=True, picture=PICTURE)
    crowd(any_region)
    for lines in (FULLEST_MENU, LONGEST_LINES):
        bob.hud.fail((200, "\n".join([*lines, "end"])))
    bob.click()
    command = f"roll d6 {filler}"
    with any_region.at_once():
        for text in ("status", command, command, *["status"] * 5):
            bob.type(TYPED, text)
    any_region.wait(10)
    answered = [r for r in bob.hud.requests if r.fields["cmd"] == command and r.status == 200]
    assert answered
    assert len(bob.hud.requests) - 2 + bob.read().count("was not sent") == 8
    assert_room_to_grow(bob.hud.script)


def test_a_cyrillic_order_of_400_characters_goes_through(any_region, service):
    gm = any_region.avatar("Greta Master")
    gm.wear("long_march.lsl", panel=True, picture=PICTURE)
    soldier = any_region.avatar("Bob Smith")
    soldier.wear("long_march.lsl")
    gm.type(10, "mission open The Bridge")
    soldier.type(10, "join greta allies")
    crowd(any_region)
    order = "Держитемост" * 36 + "утра"
    gm.type(10, f"orders allies {order}")
    any_region.wait(5)
    assert len(order) == 400
    assert order in soldier.read()


def test_the_announcer_with_the_most_news_for_the_fullest_region(any_region, service):
    announcer = any_region.rez("announcer.lsl")
    listener = any_region.avatar("Far Away")
    crowd(any_region)
    for number in range(12):
        service.ok("POST", "/announcements", {"text": f"{number:03}{'n' * 487}"})
    any_region.wait(240)
    assert len(listener.chat) == 12
    assert_room_to_grow(announcer.script)


def test_a_typed_command_reports_the_memory_in_use(region):
    bob = player(region, "Bob Smith")
    bob.type(TYPED, " Memory ")
    used, least_free = map(int, re.findall(r"\d+", bob.read()))
    assert bob.hud.script.compiled.code_bytes < used <= MEMORY - least_free


@pytest.mark.parametrize("script", [DICE, "announcer.lsl"])
def test_saved_without_mono_a_script_says_so_and_stops(region, script):
    bob = region.avatar("Bob Smith")
    thing = region.rez(script, owner=bob, mono=False)
    bob.type(TYPED, "roll")
    bob.touch(thing)
    region.wait(60)
    assert "Mono" in thing.hover
    assert set(bob.chat) == {
        "This script needs more memory, and has stopped. Save it with Mono ticked."
    }
    assert (thing.requests, thing.script.listens, thing.script.interval) == ([], {}, 0)
