"""The exact odds of RP Tools."""

from engine.rptools.combat import RpToolsTable
from engine.rptools.rules import RpToolsRules
from service.play.duel import Duel, duel, hits_to_beat, outlook
from service.play.odds import Bands, OddsTable, require_someone_else

# Both sides roll the same dice and ties are rolled again, so whatever the dice, half hit.
HIT_CHANCE = 0.5


def _duel(rules: RpToolsRules, first: int, second: int) -> Duel:
    lasts = [hits_to_beat(hearts, rules.hearts_per_hit) for hearts in (first, second)]
    return duel(HIT_CHANCE, HIT_CHANCE, *lasts)


def tables(rules: RpToolsRules) -> list[OddsTable]:
    hearts = sorted({band.hearts for band in rules.hearts})
    labels = [f"{number} ♥" for number in hearts]
    levels = Bands("Level", {band.from_level: hearts.index(band.hearts) for band in rules.hearts})
    duels = [[_duel(rules, first, second) for second in hearts] for first in hearts]
    rows = list(zip(labels, duels, strict=True))
    return [
        OddsTable(
            "Chance to win",
            "The challenger's chance to win a duel. Half of all attacks hit, whatever the level, "
            "so only hearts and striking first count.",
            "chance",
            "Challenger",
            "Opponent",
            labels,
            [(label, [each.first_wins for each in row]) for label, row in rows],
            levels,
            levels,
        ),
        OddsTable(
            "Fight length",
            "The mean number of attacks in a duel, by both sides together.",
            "number",
            "Challenger",
            "Opponent",
            labels,
            [(label, [each.attacks for each in row]) for label, row in rows],
            levels,
            levels,
        ),
    ]


def line(table: RpToolsTable, me: str, who: str) -> str:
    """From the hearts they have now if they are fighting each other, and otherwise from full."""
    require_someone_else(me, who)
    fight = table.fight
    standing = {f.id for f in fight.standing()} if fight and fight.turn else set()
    engaged = {me, who} <= standing
    mine, theirs = (
        table.sheet(key).hp if engaged else table.rules.hearts_at(table.sheet(key).level)
        for key in (me, who)
    )
    me_first = not (engaged and fight and fight.turn == who)
    result = _duel(table.rules, *((mine, theirs) if me_first else (theirs, mine)))
    name = table.name(who)
    return f"Against {name} ({mine} ♥ to {theirs} ♥): {outlook(result, me_first, name)}"
