"""Effects: what they add to a strike, the rolls that they call for, and when they end."""

from collections.abc import Collection
from typing import NamedTuple

from engine import order
from engine.state import Fighter
from engine.vos import checks
from engine.vos.state import Effect, EffectKind, VosTable, sheet_of, state_of

_BONUSES: tuple[EffectKind, ...] = ("grappled", "staggered", "open", "reeling")
_UNCAUSED: tuple[EffectKind, ...] = ("stunned", "swept")
_CAUSED: tuple[EffectKind, ...] = ("pinned", "staggered")


class Difficulty(NamedTuple):
    base: int
    chain: int
    # By name. They count for this roll only, and the chain does not inherit them.
    modifiers: dict[str, int]

    @property
    def total(self) -> int:
        return self.base + self.chain + sum(self.modifiers.values())


def find(
    table: VosTable, *kinds: EffectKind, on: str | None = None, by: str | None = None
) -> list[Effect]:
    return [
        effect
        for effect in (table.fight.state.effects if table.fight else ())
        if effect.kind in kinds and on in (None, effect.on) and by in (None, effect.by)
    ]


def add(table: VosTable, kind: EffectKind, on: str, by: str) -> None:
    if not find(table, kind, on=on, by=by):
        state_of(table).effects.append(Effect(kind, on, by))


def drop(table: VosTable, *kinds: EffectKind, on: str | None = None, by: str | None = None) -> None:
    _remove(table, find(table, *kinds, on=on, by=by))


def _remove(table: VosTable, ended: Collection[Effect]) -> None:
    state = state_of(table)
    state.effects = [effect for effect in state.effects if effect not in ended]


def for_judge(table: VosTable, fighter: Fighter) -> dict[str, Effect]:
    """By name, what a judge may give or end. One that nobody caused is by its own bearer."""
    who = fighter.id
    found: dict[str, Effect] = {kind: Effect(kind, who, who) for kind in _UNCAUSED}
    for foe in order.foes(table.require_fight(), fighter):
        found |= {f"{kind} by {foe.name}": Effect(kind, who, foe.id) for kind in _CAUSED}
    return found | {effect.kind: effect for effect in find(table, *_UNCAUSED, on=who)}


def difficulty(table: VosTable, attacker: str, target: str) -> Difficulty:
    """Of the attacker's next strike. Different effects add up; the same one counts once."""
    rules, fight = table.rules, table.fight
    base = rules.style(sheet_of(table, attacker).stance).base
    if fight is None:
        return Difficulty(base, 0, {})
    candidates = (
        ("pinned", rules.grapple.pinned, find(table, "pinned", on=attacker)),
        ("stunned", rules.stun.penalty, find(table, "stunned", on=attacker)),
        ("grapple", rules.grapple.bonus, find(table, "grappled", on=target, by=attacker)),
        ("stagger", rules.stagger.bonus, find(table, "staggered", on=target, by=attacker)),
        ("stun", rules.stun.bonus, find(table, "open", "reeling", on=target, by=attacker)),
    )
    return Difficulty(
        base if fight.state.base is None else fight.state.base,
        fight.state.round.chain if fight.turn == attacker else 0,
        {name: amount for name, amount, in_force in candidates if in_force and amount},
    )


def before_round(table: VosTable, who: str) -> None:
    """The stunned try to recover."""
    stuns = find(table, "stunned", on=who)
    if not stuns:
        return
    rules = table.rules.stun
    perception = checks.check(table, who, "perception", rules.recover_at)
    willpower = checks.check(table, who, "willpower", rules.recover_at)
    recovered = perception.margin > 0 and willpower.margin > 0
    drop(table, "open", "reeling", on=who)
    if recovered:
        _remove(table, stuns)
    else:
        standing = {fighter.id for fighter in table.require_fight().standing()}
        for stun in stuns:
            if stun.by in standing and stun.by != who:
                add(table, "reeling", who, stun.by)
    table.emit(
        "recovery",
        who,
        rolls=[perception.roll, willpower.roll],
        at=rules.recover_at,
        margins=[perception.margin, willpower.margin],
        recovered=recovered,
        penalty=rules.penalty,
    )


def after_round(table: VosTable, who: str) -> None:
    """What lasted for this round ends, and the pinned try to escape."""
    drop(table, "grappled", "staggered", "reeling", by=who)
    drop(table, "swept", on=who)
    at = table.rules.grapple.escape_at
    for pin in find(table, "pinned", on=who):
        struggle = checks.contest(table, (pin.by, "strength"), (who, "agility"), at)
        if not struggle.won:
            _remove(table, [pin])
        table.emit(
            "pin", pin.by, who, struggle.rolls, at=at, margins=struggle.margins, held=struggle.won
        )


def forget(table: VosTable, who: str) -> None:
    """Someone is out. Whom they stunned or swept stays so, but their hold and bonuses go."""
    drop(table, "pinned", *_BONUSES, by=who)
    _remove(table, [effect for effect in state_of(table).effects if effect.on == who])
