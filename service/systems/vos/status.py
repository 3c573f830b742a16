"""What `status` adds for VOS: the effects in force, and the next strike's difficulty."""

from engine.phrases import count, listing
from engine.vos import effects, headshots, rounds
from engine.vos.effects import Difficulty
from engine.vos.rules import STATS
from engine.vos.state import Effect, VosSheet, VosTable, sheet_of
from service.systems.vos.wording import easier, modifiers

_NAMES_SHOWN = 3


def short_name(stat: str) -> str:
    """Three letters, which commands take too."""
    return stat[:3].capitalize()


def stats_line(sheet: VosSheet) -> str:
    stats = [f"{short_name(stat)} {sheet.stat(stat)}" for stat in STATS]
    return ", ".join(stats + ["ambidextrous"] * sheet.ambidextrous + ["dead"] * sheet.dead)


def describe(table: VosTable, effect: Effect) -> str:
    rules, on, by = table.rules, table.name(effect.on), table.name(effect.by)
    pinned, stunned = easier(rules.grapple.pinned), easier(rules.stun.penalty)
    grapple, stagger = easier(rules.grapple.bonus), easier(rules.stagger.bonus)
    stun = easier(rules.stun.bonus)
    cause = "" if effect.by == effect.on else f" by {by}"
    return {
        "pinned": f"{on} is pinned by {by}: {on}'s strikes are {pinned} until free.",
        "grappled": f"{by} has grappled {on}: strikes at them are {grapple} this round.",
        "staggered": f"{on} staggered: {by}'s strikes at them are {stagger} for a round.",
        "swept": f"{on} was swept: {count(rules.sweep.strikes_lost, 'strike')} fewer for a round.",
        "stunned": f"{on} is stunned{cause}: {on}'s strikes are {stunned} until they recover.",
        "open": f"{by}'s next strike at {on} is {stun}.",
        "reeling": f"{on} failed to recover: {by}'s strikes at them are {stun} for a round.",
    }[effect.kind]


def working(difficulty: Difficulty) -> str:
    """`73 (base 50, chain +33, grapple -10)`."""
    parts = ({"chain": difficulty.chain} if difficulty.chain else {}) | difficulty.modifiers
    added = f", {modifiers(parts)}" if parts else ""
    return f"{difficulty.total} (base {difficulty.base}{added})"


def next_strike(table: VosTable, who: str) -> list[str]:
    """A line for each difficulty, since a bonus holds against one opponent only."""
    fight = table.fight
    fighter = fight.fighter(who) if fight else None
    left = rounds.strikes_left(table, who)
    on_turn = bool(fight and fight.turn == who)
    lines = [
        f"{table.name(who)} fights with {sheet_of(table, who).weapon}: "
        f"{rounds.explain_allowance(table, who)}." + (f" {left} left." if on_turn else "")
    ]
    if not (fight and fighter and fighter.state == "standing" and fight.round and left):
        return lines
    by_working: dict[str, list[str]] = {}
    for target in rounds.targets(table, fighter):
        text = working(effects.difficulty(table, who, target.id))
        by_working.setdefault(text, []).append(table.name(target.id))
    for text, names in by_working.items():
        shown = names[:_NAMES_SHOWN] + ["the rest"] * (len(names) > _NAMES_SHOWN)
        lines.append(f"Next strike at {listing(shown, 'or')}: {text}.")
    return lines


def _head_shot(table: VosTable) -> list[str]:
    shot = headshots.pending(table)
    if shot is None:
        return []
    shooter, waiting = table.name(table.require_fight().turn), headshots.waiting_for(table)
    return [f"{shooter}'s head shot at {table.name(shot.target)} waits for {table.name(waiting)}."]


def lines(table: VosTable, who: str) -> list[str]:
    """A judge has no strike of their own, so is shown that of the NPC on turn."""
    fight = table.fight
    if fight is None:
        return next_strike(table, who)
    striker = who if who != fight.judge else fight.turn if fight.turn in fight.state.npcs else None
    return [
        *_head_shot(table),
        *(describe(table, effect) for effect in fight.state.effects),
        *(next_strike(table, striker) if striker else ()),
    ]
