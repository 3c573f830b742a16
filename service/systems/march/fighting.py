"""What a soldier does in a mission. The GM's `npc` command uses the same handlers."""

import re
from functools import partial

from engine.march import aid, combat, phases, vehicles
from engine.march.pieces import Piece, actor_for, in_play
from engine.refusal import Refusal
from service.play.command import Commands
from service.play.leftovers import refuse_leftovers
from service.play.menus import Button, Menu
from service.play.naming import cut_between_names
from service.systems.march import options, reading
from service.systems.march.options import own_piece, passes
from service.systems.march.reading import MarchContext

commands = Commands()

_MOVING = re.compile(r"(?:^|\s)(?:(?:while )?moving|on the move)(?=\s|$)", re.IGNORECASE)


def _prefix(npc: str | None) -> str:
    return f"npc {npc} " if npc else ""


@commands.add(
    "attack [WHO] [with WEAPON] [moving]",
    "fire; on the move you hit less and dodge more",
    aliases=("fire", "shoot"),
    button="Attack",
    when=lambda context: bool(options.targets(own_piece(context))),
)
def attack(context: MarchContext, rest: str, npc: str | None = None) -> None:
    table = context.table
    if npc is None and options.is_gm(context):
        ready = [piece.id for piece in options.ready_npcs(context) if options.targets(piece)]
        if len(ready) != 1:
            raise Refusal("npc_needed", "Say which NPC fires: npc UNIT attack WHO")
        [npc] = ready
    attacker = actor_for(table, context.me, npc)
    combat.require_can_fire(attacker)
    rest, moving = _MOVING.subn("", rest)
    named, wanted = cut_between_names(context, rest, "with", "using")
    if named and not wanted:
        named, wanted = _weapon_last(context, attacker, named)
    weapon = (
        reading.choose(wanted, _weapons(attacker), "weapon of yours called") if wanted else None
    )
    if named:
        target = reading.piece(context, named, options.opponents(attacker))
    elif len(targets := _targets(attacker, weapon, bool(moving))) == 1:
        [target] = targets
    else:
        how = " ".join(filter(None, [weapon and f"with {weapon}", "moving" * bool(moving)]))
        command = f"{_prefix(npc)}attack"
        context.pick("Attack what?", command, targets)
        listed = context.menu.buttons if context.menu else ()
        buttons = [Button(label, f"{each} {how}".strip()) for label, each in listed]
        context.show("Attack what?", buttons, f"{command} {how}".strip())
        return
    combat.attack(table, context.me, target, weapon, bool(moving), npc)
    context.menu = relocation_offer(context)


def _weapons(attacker: Piece) -> reading.Names:
    weapons, carried = attacker.table.rules.weapons, attacker.kind.weapons
    names = {name: list(weapons[name].also) for name in carried}
    if attacker.is_soldier and carried:
        names[carried[0]].append(attacker.table.sheet(attacker.id).weapon)
    return names


def _weapon_last(context: MarchContext, attacker: Piece, text: str) -> tuple[str, str]:
    """`infantry grenade` is a target and a weapon, unless all of it names a target."""
    words = text.split()
    if not reading.pieces_called(context, text):
        for at in range(1, min(len(words), reading.LONGEST_NAME + 1)):
            if reading.matching(" ".join(words[at:]), _weapons(attacker)):
                return " ".join(words[:at]), " ".join(words[at:])
    return text, ""


def _targets(attacker: Piece, weapon: str | None, moving: bool) -> list[str]:
    if targets := options.targets(attacker, weapon, moving):
        return targets
    # If nothing can be fired at, tell the player why the first opponent cannot be.
    for who in options.opponents(attacker):
        combat.aim(attacker, who, weapon, moving)
    raise Refusal("no_target", "There is nothing to fire at. Wait for the GM, or say: pass")


@commands.add(
    "aim",
    "",
    button="Attack how…",
    when=lambda context: bool(options.ways_to_fire(own_piece(context))),
)
def aim(context: MarchContext, rest: str, npc: str | None = None) -> None:
    attacker = actor_for(context.table, context.me, npc)
    combat.require_can_fire(attacker)
    buttons = [
        Button(
            f"Moving: {weapon}" if moving else weapon.capitalize(),
            f"{_prefix(npc)}attack with {weapon}{' moving' * moving}",
        )
        for weapon, moving in options.ways_to_fire(attacker)
    ]
    if not buttons:
        _targets(attacker, None, False)
    rules = context.table.rules
    moving = f"Moving: {rules.moving_attack:+d} to hit, {rules.moving_defence:+d} to dodge."
    text = f"Attack with what?|{moving * combat.can_move(attacker)}".strip("|")
    context.show(text, buttons, f"{_prefix(npc)}aim")


def relocation_offer(context: MarchContext) -> Menu | None:
    if not passes(combat.require_can_relocate)(context):
        return None
    return Menu(
        "You dodged. Relocate? Win another defence roll and you are no target for a round; "
        "lose it and you are hit.",
        [Button("Relocate", "relocate"), Button("Stay", "stay")],
    )


@commands.add("relocate", "after a dodge, roll again to be no target for a round")
def relocate(context: MarchContext, rest: str) -> None:
    refuse_leftovers("relocate", rest, ("to cover",))
    combat.relocate(context.table, context.me)


@commands.add("stay", "")
def stay(context: MarchContext, rest: str) -> None:
    refuse_leftovers("stay", rest, ("here put",))
    combat.stay(context.table, context.me)
    context.tell("You stay where you are.")


def attend(context: MarchContext, rest: str, deed: aid.Deed, npc: str | None = None) -> None:
    actor = actor_for(context.table, context.me, npc)
    patients = options.patients(actor, deed)
    if rest:
        who = reading.piece(context, rest.removesuffix(" out").removeprefix("out "), patients)
    elif len(patients) == 1:
        [who] = patients
    else:
        phases.require_turn(actor)
        for down in () if patients else in_play(context.table):
            if down.unit.condition == "down":
                aid.require_can(actor, deed, down.id)
        command = f"{_prefix(npc)}{deed}"
        options.pick(
            context, f"{deed.capitalize()} whom?", command, patients, "Nobody is down. See: status"
        )
        return
    aid.attend(context.table, context.me, deed, who, npc)


def _add_deed(deed: aid.Deed, help: str, button: str) -> None:
    commands.add(
        f"{deed} [WHO]",
        help,
        button=button,
        when=lambda context: bool(options.patients(own_piece(context), deed)),
    )(partial(attend, deed=deed))


_add_deed("revive", "a medic's one try on an ally who is down", "Revive")
_add_deed("carry", "carry an ally who is down out of the mission", "Carry out")
_add_deed("capture", "take an opponent who is down prisoner", "Capture")


@commands.add(
    "pass",
    "end your turn without firing",
    aliases=("done", "wait"),
    button="Pass",
    when=passes(phases.require_can_pass),
)
def pass_turn(context: MarchContext, rest: str, npc: str | None = None) -> None:
    refuse_leftovers(f"{_prefix(npc)}pass", rest)
    phases.pass_turn(context.table, context.me, npc)


@commands.add(
    "deploy",
    "bring your personal vehicle into the mission",
    button="My vehicle",
    when=passes(vehicles.require_can_deploy),
)
def deploy(context: MarchContext, rest: str) -> None:
    refuse_leftovers("deploy", rest, options.vehicle_words(context))
    vehicles.deploy(context.table, context.me)


@commands.add(
    "board [WHAT]",
    "crew a gun, or get into a vehicle of your faction",
    aliases=("crew", "man", "mount"),
    button="Board…",
    when=lambda context: bool(options.pieces_passing(context, vehicles.require_can_board)),
)
def board(context: MarchContext, rest: str) -> None:
    context.table.require_fight()
    open_to_me = options.pieces_passing(context, vehicles.require_can_board)
    if rest:
        vehicles.board(context.table, context.me, reading.piece(context, rest, open_to_me))
    else:
        none = "You have nothing to board now. Boarding comes before your action, in your phase."
        options.pick(context, "Board what?", "board", open_to_me, none)


@commands.add(
    "dismount",
    "get out and continue on foot",
    button="Dismount",
    when=passes(vehicles.require_can_dismount),
)
def dismount(context: MarchContext, rest: str) -> None:
    refuse_leftovers("dismount", rest, options.vehicle_words(context))
    vehicles.dismount(context.table, context.me)
