"""The moves of a round."""

from collections.abc import Callable
from functools import partial

from engine import order
from engine.names import look
from engine.refusal import Refusal
from engine.vos import rounds, scenes, specials, strikes
from engine.vos.specials import FollowUp
from engine.vos.state import VosTable, sheet_of
from service.play.command import Commands, Handler
from service.play.context import AnyContext
from service.play.fight_commands import allowed, fighter_on_turn
from service.play.leftovers import refuse_leftovers
from service.play.menus import Button
from service.systems.vos import parsing, sheet_commands
from service.systems.vos.wording import round_so_far

# One of the engine's `require_` checks of a table, an avatar and a target.
TargetCheck = Callable[[VosTable, str, str], object]

commands = Commands()


def open_to(context: AnyContext, check: TargetCheck) -> list[str]:
    attacker, table = fighter_on_turn(context), context.table
    targets = rounds.targets(table, attacker) if attacker else []
    return [t.id for t in targets if allowed(partial(check, table, context.me, t.id))]


def choose_target(context: AnyContext, name: str, command: str, check: TargetCheck) -> str | None:
    """The target named, or the only one open. With several, shows a menu and returns None."""
    attacker = rounds.require_striker(context.table, context.me)
    if name:
        return context.who(name)
    ids = open_to(context, check)
    if len(ids) > 1:
        context.pick("At whom?", command, ids)
        return None
    # If there is no valid target, return any opponent: the engine then refuses the move and says
    # why.
    opponents = [f for f in context.table.require_fight().standing() if f.side != attacker.side]
    return ids[0] if ids else (rounds.targets(context.table, attacker) or opponents)[0].id


def offer_more(context: AnyContext) -> None:
    """After a click that leaves the round open, the next move is one click away."""
    if context.typed or fighter_on_turn(context) is None:
        return
    offered = [
        Button(command.button, command.name)
        for verb in ("attack", "chain", "grapple", "sweep", "stun", "blind", "headshot", "stance")
        if (command := context.commands.find(verb)).when and command.when(context)
    ]
    table = context.table
    text = f"{table.name(table.require_fight().turn)}|{round_so_far(table)}"
    offered += [Button("Done", "done")] * _can_end_round(context)
    context.show(text, [*offered, Button("More…", "menu")])


def _striking(verb: str, move: Callable[[VosTable, str, str], None], check: TargetCheck) -> Handler:
    def run(context: AnyContext, rest: str) -> None:
        fighters = context.table.require_fight().fighters
        is_a_name = any(look(rest) == look(fighter.name) for fighter in fighters)
        name, weapon = (rest, "") if is_a_name else parsing.split_at("with", rest)
        if target := choose_target(context, name, verb, check):
            if weapon:
                _take_up(context, weapon)
            move(context.table, context.me, target)
            offer_more(context)

    return run


def _take_up(context: AnyContext, weapon: str) -> None:
    """`attack bill with his katana` names the weapon of the present stance."""
    attacker = order.require_turn(context.table, context.me)
    stance = sheet_of(context.table, attacker.id).stance
    unarmed = parsing.weapon_and_pronoun(weapon)[0].casefold() in ("bare hands", "hands", "fists")
    if unarmed and stance != "bare":
        raise Refusal(
            "wrong_stance", f"Your stance is {stance}. To put the weapon down, say: stance bare"
        )
    if stance != "bare" or not weapon.casefold().endswith(("hands", "fists")):
        sheet_commands.arm(context, attacker.id, stance, weapon)


def _can_strike(context: AnyContext) -> bool:
    return bool(open_to(context, rounds.require_strike))


commands.add(
    "attack [WHO]",
    "one strike",
    aliases=("hit", "strike", "shoot"),
    button="Attack",
    when=_can_strike,
)(_striking("attack", strikes.attack, rounds.require_strike))
commands.add(
    "chain [WHO]", "all your strikes at once; ends your round", button="Chain", when=_can_strike
)(_striking("chain", strikes.chain, rounds.require_strike))


def _add_follow_up(
    verb: FollowUp, move: Callable[[VosTable, str, str | None], None], help: str, alias: str
) -> None:
    def offered(context: AnyContext) -> bool:
        return allowed(partial(specials.require_follow_up, context.table, context.me, verb))

    @commands.add(verb, help, aliases=(alias,), button=verb.capitalize(), when=offered)
    def run(context: AnyContext, rest: str) -> None:
        move(context.table, context.me, context.who(rest) if rest else None)
        offer_more(context)


_add_follow_up("grapple", specials.grapple, "after a hit: pin them, by strength", "pin")
_add_follow_up("sweep", specials.sweep, "after a hit: trip them, by agility", "trip")

for _verb in ("stun", "blind"):
    commands.add(
        f"{_verb} [WHO]",
        f"spend a strike to {_verb} them, by dirty pool",
        button=_verb.capitalize(),
        when=lambda context: bool(open_to(context, specials.require_stun)),
    )(_striking(_verb, partial(specials.stun, blinding=_verb == "blind"), specials.require_stun))


def _can_end_round(context: AnyContext) -> bool:
    return allowed(partial(order.require_turn, context.table, context.me))


@commands.add("done", "end your round", button="Done", when=_can_end_round)
def done(context: AnyContext, rest: str) -> None:
    refuse_leftovers("done", rest)
    rounds.done(context.table, context.me)
    offer_more(context)


@commands.add("pass", "give up your round")
def pass_round(context: AnyContext, rest: str) -> None:
    refuse_leftovers("pass", rest)
    rounds.pass_round(context.table, context.me)
    offer_more(context)


@commands.add("end", "")
def end(context: AnyContext, rest: str) -> None:
    """A bare `end` is refused: a judge could mean the round, and a scene cannot be reopened."""
    what = rest.casefold().rpartition(" ")[2]
    if what in ("turn", "round"):
        done(context, rest)
    elif what == "scene":
        refuse_leftovers("scene end", rest)
        scenes.end(context.table, context.me)
    else:
        raise Refusal("end_what", "To end your round, say: done. For a scene, say: scene end")


@commands.add(
    "release [WHO]",
    "let go of a pin",
    aliases=("letgo",),
    button="Let go",
    when=lambda context: allowed(partial(specials.require_pins, context.table, context.me)),
)
def release(context: AnyContext, rest: str) -> None:
    held = list(dict.fromkeys(pin.on for pin in specials.require_pins(context.table, context.me)))
    if not rest and len(held) > 1:
        context.pick("Let go of whom?", "release", held)
    else:
        specials.release(context.table, context.me, context.who(rest) if rest else None)
