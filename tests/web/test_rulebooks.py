"""Writing a rulebook in the console, and its public pages."""

import html
import io
import re
from itertools import product
from pathlib import Path

import pytest

from engine.rulebook.loader import load
from service.balance import report
from service.operations.authoring import first_draft
from tests.own_rules.support import DUEL, NAME, publish, seat
from tests.rulebook.game import Game
from tests.web.visitor import Visitor

LIST = "/console/main/rulebooks"
EDITOR = f"{LIST}/editor"


@pytest.fixture(autouse=True)
def short_reports(monkeypatch):
    monkeypatch.setattr(report, "MOST_CLICKS", 300)


def text_in(page):
    return html.unescape(re.search(r"(?s)<textarea[^>]*>\n(.*)</textarea>", page.html)[1])


def press(visitor, label, text=None, **fields):
    """As a browser sends a text box: with Windows line ends."""
    text = text_in(visitor.page) if text is None else text
    return visitor.press(label, {"text": text.replace("\n", "\r\n"), **fields})


def versions(service):
    return {book["name"]: book["version"] for book in service.ok("GET", "/rulebooks")["rulebooks"]}


def test_the_short_form_leads_to_a_published_system(owner, service):
    owner.get(LIST)
    page = owner.press(
        "Write my rulebook", {"title": "Åsgard Duels", "dice": "2 D 6", "health": "5"}
    )
    assert 'roll = "2d6"' in text_in(page)
    assert "Publish" not in [button["text"] for form in page.forms for button in form["buttons"]]
    assert "version 1 of asgard-duels, on /21" in press(owner, "Check").text
    assert versions(service) == {}
    assert "Åsgard Duels is published as version 1" in press(owner, "Publish").text
    assert "5/5" in service.player("Bob Smith", "asgard-duels").do("status").told


def test_every_set_of_answers_makes_a_file_that_loads():
    asks = [ask for ask in first_draft.FORM if ask.options]
    for picks in product(*(ask.options for ask in asks)):
        answers = dict(zip((ask.name for ask in asks), picks, strict=True))
        text = first_draft.write(
            answers | {"title": 'The "Pit"', "healing": "d4", "damage": "d6+1"}
        )
        assert list(load(text).actions) == ["attack", "heal"]


@pytest.mark.parametrize(
    ("answers", "dice", "health"),
    [
        ({}, [9, 9], [9, 9]),
        ({"ties": "hit"}, [9, 9], [9, 8]),
        ({"ties": "again"}, [9, 9, 10, 9], [9, 8]),
        ({"against": "number", "number": "12", "damage": "d4"}, [13, 3], [9, 6]),
        ({"criticals": "double", "dice": "2d6+1", "damage": "2"}, [6, 6, 6, 6], [9, 5]),
        ({"criticals": "both", "dice": "2d6"}, [1, 1, 1, 1], [8, 9]),
    ],
)
def test_the_form_means_what_it_says(answers, dice, health):
    game = Game(first_draft.write(answers | {"health": "9"}), "ann", "bob")
    game.begin("ann", "bob")
    game.use("ann", "attack", dice=dice)
    assert game.hp("ann", "bob") == health


def test_a_bad_answer_is_named_and_the_rest_are_kept(owner):
    owner.get(LIST)
    page = owner.press("Write my rulebook", {"title": "Pit", "health": "1 0"})
    assert page.status == 400
    assert "“Health” must be a whole number from 1 to 1,000" in page.text
    assert page.form("Write my rulebook")[2]["title"] == "Pit"


def test_a_mistake_names_its_line_and_keeps_the_draft(owner):
    owner.get(EDITOR)
    draft = DUEL.replace('"d20"', '"d20 + </textarea>"', 1)
    page = press(owner, "Check", draft)
    assert (page.status, text_in(page)) == (400, draft)
    assert "Line 6:" in page.text
    assert 'data-line="6"' in page.html


def test_text_that_changed_after_its_check_is_checked_again_before_it_is_published(owner, service):
    seat(service, DUEL)
    owner.get(f"{EDITOR}?name={NAME}")
    press(owner, "Check", DUEL + "# A note\n")
    page = press(owner, "Publish", DUEL.replace("max = 3", "max = 2"))
    assert "On 2 sheets (bob.smith and susan): hp goes from 3 to 2" in page.text
    assert versions(service) == {NAME: 1}
    press(owner, "Publish")
    assert versions(service) == {NAME: 2}


def test_a_colleagues_version_is_not_replaced_unseen(owner, service):
    publish(service, DUEL)
    owner.get(f"{EDITOR}?name={NAME}")
    press(owner, "Check", DUEL.replace("max = 3", "max = 4"))
    publish(service, DUEL.replace("max = 3", "max = 5"))
    assert "It would replace Duel, version 2" in press(owner, "Publish").text
    assert "max = 5" in service.admin("GET", f"/rulebooks/{NAME}").text


def test_a_file_from_notepad_is_not_changed_by_being_opened(owner, service):
    publish(service, "\ufeff" + DUEL.replace("\n", "\r\n"))
    owner.get(f"{EDITOR}?name={NAME}")
    assert "This is the same text as version 1." in press(owner, "Check").text


def test_a_file_opens_in_the_editor(owner):
    fields = owner.get(LIST).form("Open it in the editor")[2]
    page = owner.post(EDITOR, fields | {"file": (io.BytesIO(DUEL.encode()), "duel.txt")})
    assert (text_in(page), "No mistakes found" in page.text) == (DUEL, True)


def test_a_draft_plays_at_a_practice_table_and_nowhere_else(owner, service):
    publish(service, DUEL, "first")
    owner.get(EDITOR)
    page = press(owner, "Try it at a practice table", DUEL.replace("Duel", "Secret Draft"))
    for page in (page, owner.press("Start afresh")):  # noqa: B020
        assert page.path.startswith("/practice/")
        assert "Secret Draft" in page.text
        assert "/22 help" in page.html
    assert "Secret Draft" not in Visitor(service).get("/practice").text
    assert versions(service) == {"first": 1}


def test_an_earlier_version_and_a_retired_rulebook_come_back(owner, service):
    publish(service, DUEL)
    publish(service, DUEL.replace("max = 3", "max = 5"))
    owner.get(LIST)
    assert "Duel is retired" in owner.press("Retire Duel").text
    assert "Duel" not in Visitor(service).get("/").text
    owner.get(owner.page.link("version=1"))
    press(owner, "Check")
    press(owner, "Publish")
    assert versions(service) == {NAME: 3}
    assert service.admin("GET", f"/rulebooks/{NAME}").text == DUEL


def test_the_balance_report_is_shown_for_a_draft_and_for_the_public(owner, visitor, service):
    owner.get(EDITOR)
    publish(service, DUEL)
    for page in (press(owner, "Balance report", DUEL), visitor.get(f"/r/main/odds/{NAME}")):
        # A d20 beats another in 190 of 400 throws.
        assert "47.5%" in page.text
        assert "An estimate, from at least" in page.text


def test_players_read_the_rules_in_sentences_and_can_practise_them(visitor, service):
    publish(service, DUEL.replace("Duel", "Cut &amp; Thrust"))
    page = visitor.get(f"/r/main/rules/{NAME}")
    assert "The user rolls d20, and the target opposes it with d20." in page.text
    assert "Cut &amp; Thrust" in page.text
    assert "pools.hp" not in page.html
    assert visitor.press("Practise under these rules").path.startswith("/practice/")


def test_the_tutorial_can_be_followed(owner, service):
    tutorial = (Path(__file__).parents[2] / "docs" / "rulebooks.md").read_text()
    first, addition = re.findall(r"(?s)```toml\n(.*?)```", tutorial)
    owner.get(LIST)
    editor = owner.press(
        "Write my rulebook", {"title": "Iron Duels", "health": "6", "damage": "d4"}
    )
    assert text_in(editor) == first

    press(owner, "Try it at a practice table")
    for label, seat_number in (("Challenge", 0), ("Bob", 0), ("Accept", 1)):
        owner.press(label, where=f"seats/{seat_number}")
    for attacker, dice in (("Susan", (20, 1, 4)), ("Bob", (1, 20)), ("Susan", (20, 1, 2))):
        owner.press(f"Click {attacker}'s dice")
        service.dice.load(*dice)
        owner.press("Attack", where=f"seats/{int(attacker == 'Bob')}")
    assert "Susan wins" in owner.page.text

    owner.page, whole = editor, f"{first}\n{addition}"
    mistake = re.search(r"(?m)^> (.*)", tutorial)[1]
    assert mistake in press(owner, "Check", whole.replace("gains curse", "gains cruse")).text
    weighed = press(owner, "Balance report", whole).text
    assert all(part in weighed for part in ("47.5%", "65.0%", "Who beats whom, by class"))
    assert "on /21" in press(owner, "Publish").text
    assert "Witch" in owner.get("/r/main/rules/iron-duels").text
    assert "8/8" in service.player("Bob Smith", "iron-duels").do("status").told


@pytest.mark.parametrize(
    ("typed", "name"), [("", "sailors-brawl"), ("Harbour  Brawl", "harbour-brawl")]
)
def test_the_short_name_follows_the_title_unless_one_is_typed(owner, service, typed, name):
    owner.get(EDITOR)
    draft = re.sub(r'title = ".*"', 'title = "Sailor\'s Brawl"', DUEL, count=1)
    assert "data-unpublished" in press(owner, "Check", draft, name=typed).html
    press(owner, "Publish")
    assert [book["name"] for book in service.ok("GET", "/rulebooks")["rulebooks"]] == [name]
