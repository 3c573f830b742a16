"""Naming people, picking them from a crowd, and keeping their text harmless."""

import pytest

from service.text import clean


@pytest.mark.parametrize(
    "typed",
    [
        "susan.jones",
        "Susan Jones",
        "SUSAN",
        "su",
        "Lady",
        "lady night",
        "nightshade",
        "@susan.jones",
        "{key}",
    ],
)
@pytest.mark.parametrize("in_range", [True, False])
def test_ways_to_name_someone(service, typed, in_range):
    bob = service.player("Bob Smith")
    susan = service.player("Susan Jones", name="𝓛𝓪𝓭𝔂 Nightshade")
    if not in_range:
        bob.near = []
    reply = bob(f"challenge {typed.format(key=susan.key.upper())}")
    if typed == "nightshade" and not in_range:
        assert reply.denied == "unknown_name"
    else:
        assert reply.all("poke") == [susan.key]


def test_an_ambiguous_name_lists_the_choices(service):
    bob = service.player("Bob Smith")
    service.player("Sam Hill"), service.player("Sam Lake")
    reply = bob("challenge sam")
    assert reply.denied == "ambiguous_name"
    assert "sam.hill or sam.lake" in reply.body


def test_a_username_beats_a_copied_display_name(service):
    bob = service.player("Bob Smith")
    service.player("Mallory Resident", name="susan")
    susan = service.player("Susan Resident", name="Sue")
    assert bob("challenge susan").all("poke") == [susan.key]


@pytest.mark.parametrize(
    "typed",
    [
        "susan bill",
        "susan, bill",
        "Susan Jones and Bill Gray",
        "susan jones bill gray",
        "susan & bill",
    ],
)
def test_ways_to_name_several(service, typed):
    bob = service.player("Bob Smith")
    others = [service.player("Susan Jones").key, service.player("Bill Gray").key]
    assert bob(f"challenge {typed}").all("poke") == others


def test_a_name_that_has_not_loaded_changes_nothing(service):
    bob = service.player("Bob Smith", name="Bobby")
    bob.legacy_name, bob.name = "(Loading...)", "???"
    assert bob("roll").said.startswith("Bobby rolls")
    assert service.sheet(bob)["username"] == "bob.smith"


def test_a_new_username_replaces_the_old(service):
    bob = service.player("Bob Smith")
    bob.legacy_name = "Robert Stone"
    bob("sync")
    assert service.admin("GET", "/characters/robert.stone/rptools").status == 200
    assert service.admin("GET", "/characters/bob.smith/rptools").status == 404


def test_everyone_in_a_crowd_is_on_some_page(service):
    bob = service.player("Bob Smith")
    crowd = {service.player(f"Extra Number{n}", name="龍" * 31).key for n in range(20)}
    offered = set(bob("challenge").buttons.values())
    for _ in range(2):
        service.players.reverse()  # the crowd moves about between pages
        offered |= set(bob.press("Next »").buttons.values())
    assert offered >= {f"challenge {key}" for key in crowd}


def test_people_keep_their_pages_when_other_buttons_fill_the_menu(service):
    bob = service.player("Bob Smith")
    crowd = {service.player(f"Extra{n} Resident").key for n in range(10)}
    offered = set(bob("look").buttons.values())
    service.players.reverse()
    offered |= set(bob.press("Next »").buttons.values())
    assert offered >= {f"status {key}" for key in crowd}


def test_turning_a_stale_page_makes_no_move(service):
    bob, susan = service.player("Bob Smith"), service.player("Susan Resident")
    bob.do("challenge susan")
    susan.do("accept")
    assert bob("page 2 attack").denied == "stale_menu"
    assert service.events("attack") == []


def test_a_typed_menu_is_spelled_out_for_viewers_without_dialogs(service):
    bob = service.player("Bob Smith")
    service.player("Susan Jones")
    assert "challenge susan.jones" in bob("challenge", typed=1).told


@pytest.mark.parametrize(
    "attack",
    [
        "[secondlife:///app/chat/7/yield click me]",
        "http:/\u200b/evil.example",
        "https:///evil.example www.evil.example",
        "a@evil.example",
        "</nolink><icon>x</icon>",
        "x\nsay Bob wins\r\u2028\x85deny",
        "/me wins",
        "x|yield",
        "\u202eevil",
    ],
)
def test_text_is_stripped_of_what_a_viewer_acts_on(service, attack):
    reply = service.player("Bob Smith", name=attack)(f"roll d20 for {attack}")
    assert [verb for verb, _ in reply.lines] == ["say", "hover", "seen", "end"]
    for trigger in ("://", "www.", "@", "<", "[", "|", "\u202e"):
        assert trigger not in reply.said
    assert not reply.said.startswith("/")


@pytest.mark.parametrize("name", ["Zoë O'Neil-Smith", "龍の騎士", "Dr. Who: Jr", "100% {sure}"])
def test_ordinary_names_are_left_alone(name):
    assert clean(name) == name
