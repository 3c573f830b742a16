import hashlib
import hmac
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import notation
from engine.dice import SeededDice
from engine.phrases import duration
from engine.refusal import Refusal
from tests.support.dice import RandomDice, ScriptedDice


@pytest.mark.parametrize(
    ("typed", "faces", "read_as", "total", "label"),
    [
        ("d20", [17], "d20", 17, ""),
        ("3d6+2", [1, 2, 3], "3d6+2", 8, ""),
        ("3D6 - 2", [1, 2, 3], "3d6-2", 4, ""),
        ("1d20+-5", [3], "d20-5", -2, ""),
        ("1d20--5", [3], "d20+5", 8, ""),
        ("2d6+1d4", [6, 5, 4], "2d6+d4", 15, ""),
        ("d20-d4+1", [10, 3], "d20-d4+1", 8, ""),
        ("5-d4", [3], "-d4+5", 2, ""),
        ("4d6kh3", [3, 1, 6, 3], "4d6kh3", 12, ""),
        ("4d6k3", [3, 1, 6, 3], "4d6kh3", 12, ""),
        ("4d6dl1", [3, 1, 6, 3], "4d6kh3", 12, ""),
        ("2d20kl1", [15, 4], "2d20kl1", 4, ""),
        ("2d20KH", [15, 4], "2d20kh1", 15, ""),
        ("d%", [100], "d100", 100, ""),
        ("3d6 − 2", [1, 2, 3], "3d6-2", 4, ""),
        ("3d6–2", [1, 2, 3], "3d6-2", 4, ""),
        ("2 d 6", [1, 2], "2d6", 3, ""),
        ("d20 to pick the lock", [9], "d20", 9, "to pick the lock"),
        ("d20, to pick the lock", [9], "d20", 9, "to pick the lock"),
        ("d20 - to duck", [9], "d20", 9, "to duck"),
        ("d20+3 kick the door", [9], "d20+3", 12, "kick the door"),
        ("d20.", [9], "d20", 9, ""),
        ("d20... to duck", [9], "d20", 9, "to duck"),
        ("d20 kick", [9], "d20", 9, "kick"),
        ("d20 3 guards", [9], "d20", 9, "3 guards"),
        ("dodge the cart", [2, 2], "2d6", 4, "dodge the cart"),
        ("+3", [2, 2], "2d6+3", 7, ""),
        ("", [2, 2], "2d6", 4, ""),
    ],
)
def test_notation_as_people_type_it(typed, faces, read_as, total, label):
    wanted = notation.parse(typed, default="2d6")
    dice = ScriptedDice(*faces)
    assert (str(wanted), wanted.throw(dice, "bob")[1], wanted.label) == (read_as, total, label)
    assert not dice.faces


@pytest.mark.parametrize(
    ("typed", "code", "names"),
    [
        ("101d6", "too_many_dice", "100"),
        ("60d6+41d4", "too_many_dice", "100"),
        ("9" * 900 + "d6", "too_many_dice", "100"),
        ("d1001", "too_many_sides", "1,000"),
        ("d6+1000001", "bonus_too_large", "1,000,000"),
        ("d6" + "+1" * 20, "too_many_terms", "20"),
        ("0d6", "bad_dice", "one die"),
        ("d0", "bad_dice", "one side"),
        ("4d6kh5", "bad_dice", "between 1 and 4"),
        ("20", "bad_dice", "d20"),
        ("2d", "bad_dice", "2d"),
        ("d20+", "bad_dice", "+"),
        ("2d6^2", "bad_dice", "^2"),
        ("2d6 x2", "bad_dice", "x2"),
        ("2d6 1d4", "bad_dice", "1d4"),
        ("d6+1.5", "bad_dice", "1.5"),
        ("3d6+1!", "bad_dice", "!"),
    ],
)
def test_bad_notation_is_refused_with_its_cause(typed, code, names):
    with pytest.raises(Refusal) as refusal:
        notation.parse(typed)
    assert refusal.value.code == code
    assert names in refusal.value.text


def test_the_limits_themselves_are_allowed():
    rolls, total = notation.parse("100d1000").throw(ScriptedDice(*[1000] * 100), "bob")
    assert (len(rolls[0].dice), total) == (100, 100_000)


@given(st.text("0123456789dDkhl%+-− .", max_size=40))
def test_any_text_is_a_roll_within_its_bounds_or_a_refusal(text):
    try:
        wanted = notation.parse(text)
    except Refusal:
        return
    _, total = wanted.throw(RandomDice(1), "bob")
    ends = [[g.sign * (g.keep or g.count) * face for face in (1, g.sides)] for g in wanted.groups]
    assert sum(map(min, ends)) <= total - wanted.bonus <= sum(map(max, ends))
    assert notation.parse(str(wanted)).groups == wanted.groups


def test_faces_follow_the_published_recipe():
    digest = hmac.new(b"seed", b"bob:request-1:7:1:0", hashlib.sha256).hexdigest()
    assert SeededDice(b"seed", "bob", "request-1", 7).roll("bob", 2, 20).dice[1] == (
        int(digest, 16) % 20 + 1
    )


def test_a_number_that_would_favour_low_faces_is_drawn_again(monkeypatch):
    digests = iter([b"\xff" * 32, (4).to_bytes(32)])
    monkeypatch.setattr("engine.dice.keyed_hash", lambda *_: next(digests))
    assert SeededDice(b"seed", "bob", "r", 0).face(0, 6) == 5


def test_faces_are_even():
    faces = Counter(SeededDice(b"seed", "bob", "r", n).face(0, 6) for n in range(12_000))
    chi_squared = sum((faces[face] - 2000) ** 2 / 2000 for face in range(1, 7))
    assert chi_squared < 20.5  # p = 0.001 at five degrees of freedom


@pytest.mark.parametrize(
    ("seconds", "words"),
    [
        (1, "1 second"),
        (61, "2 minutes"),
        (3599, "1 hour"),
        (5400, "1 hour 30 minutes"),
        (86401, "1 day 1 hour"),
    ],
)
def test_durations_round_up(seconds, words):
    assert duration(seconds) == words
