"""Every weapon against every target, the checks on a realm's changes, and the odds."""

from fractions import Fraction

import msgspec
import pytest

from engine.march import combat, phases
from engine.march.rules import MarchRules
from engine.refusal import Refusal
from engine.rules import with_changes
from service.systems import SYSTEMS
from tests.march.field import Field, duel, first
from tests.march.scene import two_factions
from tests.support.dice import RandomDice

RULES = MarchRules()
PEOPLE = {"soldier", "infantry", "machine gunners", "anti-tank riflemen", "bazooka team"}
SOFT = {"truck", "jeep", "anti-tank gun", "heavy anti-tank gun", "anti-aircraft gun", "artillery"}
PLANES = {"fighter", "jet", "bomber", "transport"}
LOW, LIGHT, SUPER = {"low"}, {"light tank"}, {"super heavy tank"}
HARD = LIGHT | {"medium tank", "heavy tank", "fortress"}
# Written out from the rules page, not from the tables.
HURTS = {
    "rifle": PEOPLE | SOFT | LOW,
    "machine gun": PEOPLE | SOFT | LOW,
    "grenade": PEOPLE | SOFT,
    "anti-tank rifle": PEOPLE | SOFT | HARD | LOW,
    "bazooka": PEOPLE | SOFT | HARD | LOW,
    "light gun": PEOPLE | SOFT | HARD | LOW,
    "tank gun": PEOPLE | SOFT | HARD | SUPER | LOW,
    "anti-tank gun": SOFT | HARD | SUPER | LOW,
    "explosive round": PEOPLE | SOFT | LIGHT,
    "anti-aircraft gun": SOFT | LIGHT | PLANES | LOW,
    "artillery": PEOPLE | SOFT | HARD | SUPER,
    "bomb": PEOPLE | SOFT | HARD | SUPER,
    "plane guns": PEOPLE | SOFT | HARD | SUPER | PLANES | LOW,
}


def armed(carrier, dice):
    field = duel(carrier if carrier in RULES.kits else "rifleman", dice=dice)
    if carrier not in RULES.kits:
        field.arm("bob", carrier, trained=True)
    return field


@pytest.mark.parametrize(
    ("carrier", "weapon"),
    [
        (name, weapon)
        for name, row in (RULES.units | RULES.kits).items()
        for weapon in row.weapons
        if getattr(row, "seats", 1)
    ],
)
def test_every_weapon_at_every_target_resolves_or_is_refused_for_nothing(carrier, weapon):
    resolved = set()
    for name in ["soldier", "low", *RULES.units]:
        field = armed(carrier, RandomDice(name))
        target = "hans" if name == "soldier" else field.spawn("jet" if name == "low" else name)
        field.unit(target).low = name == "low"
        field.play("gm", phases.begin)
        field.mission.state.acting = "Allies"
        thrown = field.dice.thrown
        try:
            assert (
                first(field.fire("bob", target, weapon=weapon), "attack").facts["weapon"] == weapon
            )
            resolved.add(name)
        except Refusal as refusal:
            assert refusal.code == "cannot_hurt"
            assert refusal.text.startswith(f"The {weapon} cannot hurt ")
            assert field.dice.thrown == thrown
    assert resolved == HURTS[weapon]


def band(face, least=1, most=1):
    return {"from_face": face, "least": least, "most": most}


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"damage": {"kills": [band(3)]}}, "damage.kills must start at from_face 2"),
        ({"waste": {"rifle": [band(2)]}}, "waste.rifle must start at from_face 1"),
        ({"damage": {"kills": [band(2), band(2)]}}, "rising"),
        ({"damage": {"kills": [band(2), band(21)]}}, "d20 cannot roll"),
        ({"damage": {"kills": [band(2, 3, 2)]}}, "least must not"),
        ({"damage": {"kills": None}}, "not in damage"),
        ({"weapons": {"rifle": None}}, "not in weapons"),
        ({"weapons": {"rifle": {"hurts": {"cardboard": "kills"}}}}, "cardboard"),
        ({"kits": {"rifleman": None}}, "first_kit"),
        ({"units": {"jet": {"ammo": {"bombs": None}}}}, "needs bombs"),
        ({"units": {"truck": {"parts": "spares"}}}, "not in parts"),
        ({"units": {"truck": {"seats": 0}}}, "seats"),
        ({"units": {"[a b]": {"armour": "soft", "hp": 1}}}, "a-z"),
        ({"factions": ["Red", "red"]}, "must differ"),
        ({"player_die": 12}, "critical_face"),
        ({"down_hp": 6}, "down_hp"),
    ],
)
def test_unsound_rules_are_refused_with_the_reason(changes, reason):
    with pytest.raises(msgspec.ValidationError, match=reason):
        with_changes(MarchRules, changes)


def test_a_realm_can_add_a_weapon_and_a_kit_without_code():
    field = Field(
        bob="sniper",
        rules={
            "damage": {"sniping": [band(2, 4, 4)]},
            "weapons": {"scope": {"hurts": {"troops": "sniping"}, "spends": ["rounds"]}},
            "kits": {"sniper": {"weapons": ["scope"], "ammo": {"rounds": {"least": 3, "most": 3}}}},
        },
    )
    facts = field.shot("bob", field.spawn("infantry"), 2, 1).facts
    assert (facts["kills"], facts["ammo"]) == (4, 2)


def cell(tables, title, row, column):
    [table] = [each for each in tables if each.title == title]
    return dict(table.rows)[row][table.columns.index(column)]


def test_odds_worked_out_by_hand():
    tables = SYSTEMS["march"].odds(RULES)
    # Of 300 pairs, faces 2-9 win 36, 10-17 win 99, 18-19 win 30, and 20 wins 15.
    assert cell(tables, "Chance to hit NPCs", "rifle", "infantry") == 180 / 300
    kills = Fraction(36 + 2 * 99 + 3 * 30 + 5 * 15, 300)
    assert cell(tables, "Kills or damage a shot, against NPCs", "rifle", "infantry") == float(kills)
    assert cell(tables, "Chance to hit players", "rifle", "soldier") == 190 / 400
    assert cell(tables, "Chance to hit NPCs", "artillery, untrained", "infantry") == 1 / 20
    assert cell(tables, "Chance to hit NPCs", "rifle", "light tank") is None


@pytest.mark.parametrize(
    ("carrier", "row", "column"),
    [
        ("bazooka", "bazooka", "heavy tank"),
        ("bomber", "bomber: bomb", "infantry"),
        ("jet", "jet: plane guns", "bomber"),
    ],
)
def test_odds_match_seeded_play(carrier, row, column):
    field = Field(bob=carrier if carrier in RULES.kits else "rifleman", dice=RandomDice(7))
    shooter = "bob" if carrier in RULES.kits else field.arm("bob", carrier)
    target, trials, hits, harm = field.spawn(column), 2500, 0, 0
    for _ in range(trials):
        field.sheet("bob").hp = field.unit(shooter).hp = 5
        field.unit(shooter).ammo = dict.fromkeys(field.unit(shooter).ammo, 5)
        field.unit(target).hp = field.unit(target).max_hp
        table = field.table("bob")
        combat.attack(table, "bob", target)
        facts = first(table.events, "attack").facts
        hits, harm = hits + facts["hit"], harm + facts["kills"] + facts["damage"]
    tables = SYSTEMS["march"].odds(RULES)
    assert hits / trials == pytest.approx(cell(tables, "Chance to hit NPCs", row, column), abs=0.03)
    mean = cell(tables, "Kills or damage a shot, against NPCs", row, column)
    assert harm / trials == pytest.approx(mean, rel=0.08)


def test_the_odds_line_counts_the_weather(service):
    gm, bob, _ = two_factions(service)
    gm.do("weather axis -1")
    line = bob.do("odds hans").told
    # Each face from 2 to 20 beats that many of the 20 defence faces: 209 of 400.
    # Damage: 152 of those deal 1, 37 deal 2 and 20 deal 3, which is 286 in 400 shots.
    assert line.startswith("Your rifle against Hans: 52% to hit, 0.7")
