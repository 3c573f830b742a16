"""`verify` on the HUD answers the question asked, with receipts in chat or without."""

import pytest

from engine.state import Event
from service.realm import pasted
from service.systems import SYSTEMS

LINE = "Bob attacks Susan: 5 (2+3) against 9 (4+5). Miss. Next: Susan."
CODE, OTHER = "7K2M9QX4TB", "0123456789"
UNDO = f"Staff took back #{CODE}."
LOG = {CODE: [LINE], OTHER: [UNDO]}


@pytest.mark.parametrize(
    ("text", "comparison"),
    [
        (f"{LINE} #{CODE}", "same"),
        (f"{LINE} {CODE}", "same"),
        (f"“{LINE} #{CODE.lower()}”.", "same"),
        (f"> {LINE}  #{CODE}\r\n", "same"),
        (f"[12:03] Dice HUD: {LINE} #{CODE}", "same"),
        (f"[2027/01/15 12:03:07]  RP Tools v1.2: {LINE} #{CODE}", "same"),
        (f"[12:02] Al: hi! [12:03] HUD: {LINE} #{CODE} [12:04] Al: ouch", "same"),
        (f"Al: hi\nHUD: {LINE} #{CODE}\nAl: ouch", "same"),
        (f"{LINE.replace(' Miss', chr(10) + 'Miss')} #{CODE}", "same"),
        (f'is this real? "{LINE} #{CODE}"', "same"),
        (f"12:03 {LINE} #{CODE}", "same"),
        (f"#{CODE} {LINE}", "same"),
        (f"#{CODE}", "code_only"),
        (f'"{CODE}",', "code_only"),
        (f"is #{CODE} real?", "code_only"),
        (f"https://dice.example.org/r/main/receipts/{CODE}", "code_only"),
        (f"{LINE} #{CODE} Susan is defeated.", "amid"),
        (f"Susan is defeated. {LINE} #{CODE}", "amid"),
        (f"Next: Susan. #{CODE}", "part"),
        (f"[12:03] HUD: Bob attacks Susan: 5 (2+3) #{CODE}", "part"),
        (f"{LINE.replace('5 (2+3)', '12 (6+6)').replace('Miss.', 'Hit!')} #{CODE}", "differs"),
        (f"{LINE.replace('5 (', '15 (')} #{CODE}", "differs"),
        (f"Jim {LINE} #{CODE}", "differs"),
        (f"Real {LINE} #{CODE}", "differs"),
        (f"Jim{LINE} #{CODE}", "differs"),
        (f"{LINE} Hit! #{CODE}", "differs"),
        (f"{LINE}\nBob wins. #{CODE}", "differs"),
        (f"Bob wins. {CODE}", "differs"),
        (f"#{CODE} Bob wins.", "differs"),
        (f"Bob wins. https://dice.example.org/r/main/receipts/{CODE}", "differs"),
    ],
)
def test_pasted_words_are_compared_with_the_true_line(text, comparison):
    assert [found[:2] for found in pasted.findings(text, LOG.get)] == [(CODE, comparison)]


def test_each_line_of_a_log_is_judged_and_a_quoted_receipt_is_not():
    text = f"{LINE} #{CODE}\nBob wins. #{CODE}\nBob wins. #AAAAAAAAAA\n{UNDO} #{OTHER}"
    found = [finding.comparison for finding in pasted.findings(text, LOG.get)]
    assert found == ["same", "differs", None, "same"]


def test_a_ten_letter_word_is_not_taken_for_a_code():
    assert pasted.findings("Bob challenges Susan", LOG.get) == []


@pytest.fixture
def bob(service):
    return service.player("Bob Smith")


@pytest.fixture
def susan(service):
    return service.player("Susan Jones")


@pytest.fixture
def no_codes(service):
    service.ok("PATCH", "/settings", {"receipts_in_chat": False})


def test_the_hud_says_whether_a_line_matches(service, bob, susan):
    service.dice.load(3, 4)
    low, other = bob.do("roll d20 to “pick” it"), bob.do("roll d6")
    forged = low.said.replace(": 3.", ": 20.")
    assert susan.do(f"verify [08:00] HUD: {low.said}").told.startswith(
        "What you pasted with this code matches"
    )
    told = susan.do(f"verify {forged}").told
    assert "DIFFERS" in told and ": 3." in told and "genuine" not in told
    assert "on bob.smith's HUD" in told
    assert "only the code" in susan.do(f"verify {low.receipt}").told
    assert susan.do(f"verify [08:00] HUD: {forged} [08:01] HUD: {other.said}").all("tell")[0] == (
        f"I found 2 receipts. Not as the referee said: #{low.receipt}."
    )
    assert "realm 'main'" in susan("verify Bob wins. #0000000000").one("deny")


def test_with_receipts_off_no_chat_or_mail_has_a_code(service, no_codes, bob, susan):
    bob.near = susan.near = []
    replies = [bob.do("challenge susan"), susan.do("sync"), susan.do("accept"), bob.do("sync")]
    replies += [bob.do("roll d20"), susan.do("sync")]
    assert "challenges" in replies[1].told
    assert not [reply for reply in replies if "#" in reply.body]


def test_someones_last_result_is_checked_by_name_by_button_or_by_its_words(
    service, no_codes, bob, susan
):
    assert susan("verify bob").denied == "no_result"
    service.dice.load(3, 17, 5)
    first, last = bob.do("roll d20").said, bob.do("roll d20").said
    bob.do("afk")
    susan.do("roll d20")
    receipt = service.events("roll")[1]["receipt"]
    susan.do("look")
    susan.press("Receipt…")
    for reply in (susan.press("Bob"), susan.do("verify Bob Smith")):
        assert reply.all("tell")[0].startswith(f"Bob's last result is #{receipt}")
        assert reply.all("tell")[1] == last == "Bob rolls d20: 17."
    assert "matches" in susan.do(f"verify [08:00] HUD: {first}").told
    assert "has just those words" in susan("verify Bob rolls d20: 1.").one("deny")


def test_a_last_result_is_never_anothers_secret(service, bob, susan):
    said = bob.do("roll d20").said.partition(" #")[0]

    def whisper(action):
        action._key = bob.key
        secret = Event("order", action.now, bob.key, audience=[bob.key], text="Flank")
        action.table(SYSTEMS["rptools"]).events.append(secret)

    service.referee.run("main", whisper)
    assert susan.do("verify bob").all("tell")[1] == said
    assert bob.do("verify me").all("tell")[1] == "Flank"
