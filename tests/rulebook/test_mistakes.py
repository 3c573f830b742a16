"""Each mistake is reported with its line, here marked `#!`, and its likely mend."""

import pytest

from engine.rulebook import templates
from engine.rulebook.loader import load
from engine.rulebook.mistakes import Mistake
from service.explain.chapters import chapters
from tests.rulebook.game import HEAD

BASE = f"""{HEAD}
[stats.strength]
max = 5

[pools.hp]
max = 3

[effects.poison]
[choices.class.mage]

[actions.attack]
roll = "d20"
"""
GOOD = templates.texts()["simple-duel"]


def mistake(file, **options):
    with pytest.raises(Mistake) as caught:
        load(file, **options)
    return caught.value


def doubling(levels, terms):
    rows = [f'n{n} = "{"+".join([f"n{n - 1}"] * terms)}"' for n in range(1, levels + 1)]
    return "[numbers]\nn0 = 1\n" + "\n".join(rows) + " #!"


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ('do = "target loses strenght hp" #!', "'strenght'. Did you mean 'strength'?"),
        ('agianst = "d20" #!', "Did you mean 'against'?"),
        ("[action.heal] #!", "Did you mean 'actions'?"),
        ("against = d20 #!", "straight double quotes"),
        ("against = 2d6 #!", "formulas in quotes"),
        ("against = “d20” #!", "curly quotes"),
        ('against = "d20” #!', "curly quotes"),
        ('against = "d20 #!', "closing quote"),
        ('roll = "d6" #!', "given twice"),
        ("against = 1.5 #!", "whole number"),
        ('against = "d20 * 1.5" #!', "/ 2"),
        ('against = "d20 + strength" #!', "actor's strength or target's strength"),
        ('against = "d20 +" #!', "stops short"),
        ('against = "(d20" #!', "do not pair up"),
        ('against = "d20 plus 2" #!', "from 'plus 2'"),
        ('against = "101d6" #!', "at most 100 dice"),
        ('against = "d1001" #!', "1,000 sides"),
        ('against = "d1!" #!', "Every face"),
        ('against = "2d6>=7" #!', "put spaces"),
        ('against = "5d10>=roll" #!', "in brackets"),
        ('against = "5 / 0" #!', "divides by zero"),
        ("against = 1000001 #!", "1,000,000"),
        ('against = "__import__(os)" #!', "cannot read"),
        ('against = "target.roll" #!', "against_face"),
        ('do = "target loses margin hp" #!', "own 'against'"),
        ('do = "target takes 1 damage" #!', "target loses 1 hp"),
        ('do = "target loses 1" #!', "End with the pool"),
        ('do = "target loses d6" #!', "d6 hp"),
        ('do = "target loses hp" #!', "how much"),
        ('do = "target loses 1 hp if roll > 5" #!', "test goes first"),
        ('do = "target loses 1 hp and actor gains 1 hp" #!', "each step its own"),
        ('do = "if roll > 5 target loses 1 hp" #!', "colon"),
        ('do = "targt loses 1 hp" #!', "Did you mean 'target'?"),
        ('do = "giver loses 1 hp" #!', "Name actor or target"),
        ('do = "target gains posion" #!', "Did you mean 'poison'?"),
        ('do = "let strength = 2" #!', "already the name"),
        ('do = [\n"stop", # ] " [\n\n"stpo", #!\n]', "cannot read the step"),
        ('needs = "d6 > 3" #!', "Dice cannot"),
        ('needs = "target is poison" #!', "target has poison"),
        ('needs = "target is mage" #!', "target's class is mage"),
        ('needs = "class is mgae" #!', "Did you mean 'mage'?"),
        ('target = "foes" #!', "Did you mean 'foe'?"),
        ('cooldown = "soon" #!', "no length of time"),
        ('cost = "2 mana" #!', "no pool 'mana'"),
        ('outcomes = [\n{ when = "face = 19 or 20" }, #!\n]', "whole test"),
        ('outcomes = [\n{ when = "roll = 1-5" }, #!\n]', "between 1 and 5"),
        ('outcomes = [\n{ when = "1-5" }, #!\n]', "between 1 and 5"),
        ('outcomes = [\n{ say = "A." },\n{ when = "roll = 2" }, #!\n]', "never be reached"),
        (
            '[[actions.attack.outcomes]]\nwhen = "roll = 1"'
            '\n[[actions.attack.outcomes]]\nsay = "Fine."\nwhen = "rol = 2" #!',
            "Did you mean 'roll'?",
        ),
        ('do = "roll again" #!', "never end"),
        ('outcomes = [{ when = "roll < 20", do = "roll again" }] #!', "never end"),
        ('[actions.b]\nroll = "2"\ndo = "if hp = 1: roll again" #!', "no dice"),
        ('[actions.b]\ndo = "roll again" #!', "no roll yet"),
        ('[rolls.a]\ndo = "roll a" #!', "loop"),
        ('[numbers]\na = "b + 1" #!\nb = "a"', "a needs b needs a"),
        ('[effects.rage]\nadds.strength = "strength" #!', "loop"),
        ('[pools.mana]\nmax = "mana + 1" #!', "loop"),
        ('[pools.mana]\nmax = "6 / strength" #!', "For a new character"),
        ('[numbers]\nluck = "d6"\n[pools.mana]\nmax = "luck" #!', "'luck' has some"),
        (doubling(3, 12), "1,000 parts"),
        (doubling(10, 1), "10 deep"),
        ("[effects.rage]\nadds.hp = 2 #!", "max_hp"),
        ('[effects.rage]\non.turn_start.do = "target loses 1 hp" #!', "bearer or giver"),
        ('[effects.rage]\nends_on = "damaged" #!', "no event 'damaged'"),
        ("[stats.roll] #!\nmax = 1", "Choose another name"),
        ("[stats.poison]\nmax = 1\n[stats.Poison] #!\nmax = 1", "twice"),
        ('[actions."Fire Bolt"] #!', "'fire_bolt'"),
        ("[stats.wit] #!\nmin = 1", "max = 5"),
        ("[tables.t]\n1-5 = 1\n7-9 = 2 #!", "Start it at 6"),
        ("[tables.t]\n1-5 = 1\n5-9 = 2 #!", "overlaps"),
        ('[questions.q] #!\ntext = "Well?"', "no answers"),
        (
            'usable = "any time"\ndo = "ask target about q" #!\n'
            '[questions.q]\ntext = "So?"\na.say = "A"',
            "only in fights",
        ),
        ('say = "{taget} falls." #!', "Did you mean 'target'?"),
        ('say = "{target falls." #!', "do not pair up"),
        ('say = "{target.__class__}" #!', "cannot read"),
        ('say = "ww{t(roll)}" #!\n[tables.t]\n1 = "w"', "space on each side"),
        (f'say = "{"a" * 201}" #!', "200 characters"),
        (f"x = {'[' * 11}{']' * 11} #!", "10 deep"),
        (f"#!{'-' * 1000}", "1,000 characters"),
        (f"{'a.' * 10}a = 1 #!", "full stops"),
        ('do = "actor heals d6" #!', "target gains 1 hp"),
        ('do = "target is poisoned" #!', "target gains poison"),
        ('do = "target skips next turn" #!', 'forbids = "all"'),
        ('do = "actor gains 5 xp" #!', "add a pool"),
        ('do = "target loses 10% hp" #!', "max_hp / 10"),
        ('do = "defender loses 1 hp" #!', "Did you mean 'target'?"),
        ('do = "let x = floor(roll / 2)" #!', "rounds down by itself"),
        ('do = "let x = 2 x roll" #!', "write *"),
        ('do = "let x = showing(roll)" #!', "showing(6)"),
        ('before = "let x = alike" #!', "No dice have fallen"),
        ('needs = "target hp > 1" #!', "target's hp"),
        ('needs = "class is mage or mage" #!', "class is mage"),
        ('description = "A blow." #!', "Did you mean 'about'?"),
        ('target = "none" #!', "Did you mean 'self'?"),
        ("cooldown = 2 #!", '"2 turns"'),
        ("points = 5 #!", "to the top"),
        ("roll_once = True #!", "small letters"),
        ('ROLL = "d6" #!', "given twice"),
        ('[Actions.Kick]\nRoll = "d6"\nAgainst = "d6 +" #!', "stops short"),
        ('say = "He says "no" to it." #!', "single quotes"),
        ('say = """Ouch. #!\n\n[fight]', "three closing quotes"),
        ('outcomes = [ #!\n{ say = "A." },\n\n[fight]', "no closing ]"),
        ("[tables.t]\n10+ = 1 #!", "band in quotes"),
        ('[tables.t]\n"5+" = 1\n6 = 2 #!', "overlaps"),
        ("[pools.mana]\nmax = 3\nmin = -3 #!", "excess"),
        ("[fight] #!\ninitiative_each_round = true", 'initiative = "d20"'),
        (
            "needs = [" + '"n2", ' * 20 + "] #!\n" + doubling(2, 20).removesuffix("#!"),
            "needs and costs",
        ),
    ],
)
def test_a_mistake_gives_its_line_and_mend(more, words):
    text = BASE + more
    (line,) = [number for number, row in enumerate(text.split("\n"), 1) if "#!" in row]
    found = mistake(text)
    assert words in found.problem
    assert (found.line, found.code) == (line, "bad_rulebook")
    assert mistake(text.replace("\n", "\r\n")).line == line


@pytest.mark.parametrize(
    "words",
    [
        "See https://example.org",
        "Go to www.example",
        "example.com",
        "example-.com",
        "{target}.com",
        "[secondlife:///app/agent/x/about me]",
        "<nolink>",
        "me@host",
        "a|b",
        "/me bows",
        "a\\u202Eb",
    ],
)
@pytest.mark.parametrize(
    "where", ['say = "%s"', 'title = "%s"', 'why_not = "%s"', '[tables.t]\n1 = "%s"']
)
def test_no_text_can_hold_a_link_or_directive(where, words):
    assert mistake(BASE + where % words).line >= 14


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ('DO = "The Target loses 2HP"', 'do = "target loses 2 hp"'),
        ('do = "target gains poison for 30mins"', 'do = "target gains poison for 30 minutes"'),
        ('cooldown = "once per fight"', 'cooldown = "the fight"'),
        ('needs = "hp!=2"', 'needs = "hp is not 2"'),
        ('needs = "hp is between 1 and 2"', 'needs = "hp between 1 and 2"'),
        ('outcomes = [{ when = "otherwise", do = "stop" }]', 'outcomes = [{ do = "stop" }]'),
        ('[pools.m]\nmax = 2\nrefill = "1 per day"', '[pools.m]\nmax = 2\nrefill = "1 every day"'),
        (
            'cost = "1 fate points"\n[pools.fate_points]\nmax = 2',
            'cost = "1 fate_points"\n[pools.fate_points]\nmax = 2',
        ),
    ],
)
def test_another_spelling_gives_the_same_rules(typed, clean):
    assert chapters(load(BASE + typed)) == chapters(load(BASE + clean))


def test_a_line_break_in_a_line_is_a_space():
    (_, say) = load(BASE + 'say = """One.\ntell Two."""').actions["attack"].rule.steps
    assert say.line.parts == ("One. tell Two.",)


def test_a_file_from_notepad_loads():
    saved = GOOD.replace("\n", "\r\n").encode("utf-8-sig")
    assert load(saved).title == load(saved.decode()).title == "Simple Duel"
    assert "UTF-8" in mistake(GOOD.encode("utf-16")).problem


def test_curly_quotes_inside_a_line_are_only_words():
    assert load(BASE + 'say = "“En garde”, says {actor}’s blade."')


def test_an_action_cannot_shadow_a_shared_command():
    text = BASE + '[actions.Status]\nsay = "Hm."'
    assert load(text, reserved=["attack", "menu"])
    assert mistake(text, reserved=["status"]).line == 15


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "format = 1"),
        (GOOD.replace("format = 1", "format = 2\nnovelty = 1"), "Upgrade"),
        (GOOD.replace("pools.hp", "pools.health"), "[pools.hp]"),
        (GOOD.replace("max = 3", "max = 0"), "no hp"),
        (GOOD.split("[actions")[0], "[actions.attack]"),
        (GOOD + "#\n" * 40_000, "64,000 bytes"),
    ],
    ids=range(6),
)
def test_what_is_wrong_with_the_whole_file(text, words):
    assert words in mistake(text).problem
