import pytest

from tests.lsl.scenes import DICE, TYPED, duel, load_hit, player

TITLER = "titler.lsl"
SPEECH, COMMAND, FEED = 44, 45, -7399998
SKULL = 2


def with_titler(avatar):
    hud = avatar.hud
    titler = avatar.wear(TITLER, point=SKULL)
    avatar.hud = hud
    avatar.region.wait(4)
    avatar.read()
    return titler


def test_it_holds_no_key_and_sends_no_request(service):
    source = service.admin("GET", f"/scripts/{TITLER}").text
    assert not [text for text in ("llHTTP", "WARNING", *service.keys().values()) if text in source]
    assert service.admin("GET", f"/scripts/{TITLER}?scope=staff").status == 400


def test_it_follows_a_fight_and_the_hud_that_is_in_it(any_region, service):
    bob, sue = duel(any_region)
    sue.wear("vos_ccs_roller.lsl")
    titler = with_titler(sue)
    assert titler.hover == "Sue Jones\n♥♥ (in a fight)"
    load_hit(service)
    bob.type(TYPED, "attack")
    any_region.wait(4)
    assert titler.hover == "Sue Jones\n♥♡ (in a fight)"
    bob.type(TYPED, "yield")
    bob.press("Confirm")
    any_region.wait(4)
    assert "fight" not in titler.hover


def test_it_drops_the_health_once_the_hud_is_off_and_ignores_strangers(region):
    bob = player(region, "Bob Smith")
    titler = with_titler(bob)
    region.object_says(FEED, "1\nFool\n0\n")
    assert titler.hover == "Bob Smith\n♥♥"
    bob.hud.detach()
    region.wait(21)
    assert titler.hover == "Bob Smith"


def test_the_wearers_choices_outlast_a_reset_but_not_a_gift(region):
    bob = player(region, "Bob Smith")
    titler = with_titler(bob)
    for text in ("LINE  Knight of the Vale ", " ooc", "line " + "é" * 51):
        bob.type(COMMAND, text)
    assert "too long" in bob.read()
    titler.reset()
    region.wait(4)
    assert titler.hover == "Bob Smith\n♥♥ (out of character)\nKnight of the Vale"
    bob.type(COMMAND, "hide")
    assert titler.hover == ""
    titler.give(region.avatar("Sue Jones"))
    assert titler.hover == "Sue Jones"


@pytest.mark.parametrize(
    ("name", "typed", "speaker", "said"),
    [
        ("Aldric", "Well met.", "Aldric", "Well met."),
        ("Aldric", "/ME bows.", "Aldric", "/me bows."),
        ("Aldric", "/me's horse bolts.", "Aldric", "/me's horse bolts."),
        ("Aldric", ":) Hello", "Aldric", ":) Hello"),
        ("Åldric", "Well met.", "~", "Åldric: Well met."),
        ("Åldric", "/me bows.", "~", "/me Åldric bows."),
    ],
)
def test_it_speaks_as_the_character(region, name, typed, speaker, said):
    bob = player(region, "Bob Smith")
    titler = with_titler(bob)
    bob.type(TYPED, f"character rename {name}")
    assert titler.hover == f"{name}\n♥♥"
    bob.type(SPEECH, typed)
    assert (bob.messages[-1].speaker, bob.messages[-1].text) == (speaker, said)
    assert titler.name == "Titler"


def test_the_longest_name_and_lines_fit(region):
    bob = region.avatar("Bob Smith", display_name="𝔅" * 31)
    bob.wear(DICE)
    titler = with_titler(bob)
    bob.type(COMMAND, "ooc")
    bob.type(COMMAND, "line " + "語" * 33)
    assert titler.hover.startswith("𝔅" * 31 + "\n♥♥")
    bob.type(COMMAND, "ic")
    bob.type(SPEECH, "ж" * 511)
    assert "".join(region.said) == "𝔅" * 31 + ": " + "ж" * 511
