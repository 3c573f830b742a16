"""The GM's commands for one soldier or unit: vehicles, training, supplies and corrections."""

import re
from collections.abc import Callable
from functools import partial

from engine.march import aid, directing, forces, missions, phases, vehicles
from engine.march.pieces import Piece, factions_of, in_play, piece_of, require_gm
from engine.names import look
from engine.refusal import Refusal
from service.play.command import Commands, split_verb, switch
from service.play.fight_commands import allowed
from service.play.menus import Button
from service.play.numbers import new_value
from service.systems.march import npcs, options, reading
from service.systems.march.options import is_gm
from service.systems.march.reading import MarchContext

commands = Commands()


def _subject(
    context: MarchContext, rest: str, verb: str, soldiers: bool = False
) -> tuple[str, str]:
    """The piece that `rest` starts with, and what follows. With none, shows a menu and gives ''."""
    require_gm(context.table, context.me)
    ids = [piece.id for piece in in_play(context.table) if piece.is_soldier or not soldiers]
    if rest:
        return reading.piece_first(context, rest, ids)
    options.pick(context, f"{verb.capitalize()}: which one?", verb, ids, "Nobody is on the field.")
    return "", ""


def _only_subject(context: MarchContext, rest: str, verb: str) -> str:
    """Like `_subject`, but all of `rest` has to be the name, so that no word is dropped."""
    who, extra = _subject(context, rest, verb)
    return reading.piece(context, rest) if extra else who


@commands.add(
    "manage [WHO]",
    "GM: a menu of all that you can do to one soldier or unit",
    button="Manage…",
    when=lambda context: is_gm(context) and bool(in_play(context.table)),
)
def manage(context: MarchContext, rest: str) -> None:
    who = _only_subject(context, rest, "manage")
    table = context.table
    if not who:
        extras = [Button("Resupply all", "resupply all")]
        if table.require_fight().phase == "active":
            extras.append(Button("Round…", "set round"))
        listed = context.menu.buttons if context.menu else ()
        context.show("Manage which one?", [*listed, *extras], "manage")
        return
    piece = piece_of(table, who)
    veteran = allowed(partial(vehicles.require_veteran, table, who))
    lendable = (
        veteran and piece.unit.condition == "fit" and piece.side in npcs.sides_with_room(context)
    )
    offers = {
        ("Correct…", "set"): True,
        ("Resupply", "resupply"): bool(piece.unit.ammo),
        ("Release", "release"): piece.unit.condition == "captured",
        ("Breakdown", "breakdown"): allowed(
            partial(vehicles.require_can_break, table, context.me, who)
        ),
        ("Lend…", "lend"): lendable,
        ("Grant…", "grant"): veteran and not table.require_fight().practice,
        ("Train…", "train"): veteran,
        ("Leader", "leader"): piece.is_soldier and phases.leader_of(table, piece.side).id != who,
        ("Faction…", "transfer"): piece.is_soldier and len(factions_of(table)) > 1,
        ("Status", "status"): True,
        ("Dismiss", "dismiss"): True,
    }
    buttons = [Button(label, f"{verb} {who}") for (label, verb), legal in offers.items() if legal]
    context.show(f"{piece.name}: {context.system.summary(table, who)}", buttons, f"manage {who}")


@commands.add(
    "set WHO NUMBER N",
    "GM: correct hp, max-hp, size, ammo, kills, acted, down or bounces; +1 adds; also: set round N",
    aliases=("correct",),
)
def correct(context: MarchContext, rest: str) -> None:
    table = context.table
    first, after = split_verb(rest)
    if first == "round":
        phases.require_can_end_phase(table, context.me)
        if after:
            wanted = new_value(after, table.require_fight().round, "The round")
            directing.correct_round(table, context.me, wanted)
        else:
            context.ask("set round", f"It is round {table.require_fight().round}. Make it:")
        return
    who, rest = _subject(context, rest, "set")
    if not who:
        return
    piece = piece_of(table, who)
    numbers = directing.numbers(piece)
    if not rest:
        buttons = [Button(f"{n} {now}", f"set {who} {n}") for n, (now, _, _) in numbers.items()]
        context.show(f"Correct which of {piece.name}'s numbers?", buttons, f"set {who}")
        return
    named, value = _number_and_value(rest)
    number = reading.choose(named, _spellings(piece), "number")
    now, least, most = numbers[number]
    if not value:
        context.ask(f"set {who} {number}", f"{number} is {now}. Make it ({least} to {most}):")
        return
    switched = value.isalpha() and most == 1
    wanted = int(switch(value, False)) if switched else new_value(value, now, number)
    directing.correct(table, context.me, who, number, wanted)
    if number in ("hp", "max-hp") and piece.is_group and piece.unit.hp:
        boss = context.system.typed("spawn infantry called NAME with 5 hp")
        context.tell(f"{piece.name} is a group, so that is its size. For one tough NPC: {boss}")


def _number_and_value(text: str) -> tuple[str, str]:
    """`hp 3`, `max hp to 6`, `hp=3`, `down off`, or just `max hp`."""
    # Attach the sign to the number, so that `hp+ 1` and `hp -= 1` read as `hp +1` and `hp -1`.
    text = re.sub(r"([-+−])\s*(?=[0-9])", r" \1", text.replace("=", " "))
    words = [word for word in text.split() if word.casefold() != "to"]
    if len(words) < 2 or words[-1].casefold() == "hp":
        return " ".join(words), ""
    return " ".join(words[:-1]), words[-1]


def _spellings(piece: Piece) -> reading.Names:
    main_ammo = next(iter(piece.unit.ammo), "")
    also = {"hp": ("hits", "health"), "size": ("count",), main_ammo: ("ammo", "ammunition")}
    return {number: also.get(number, ()) for number in directing.numbers(piece)}


@commands.add("resupply WHO/FACTION/all", "GM: refill ammunition")
def resupply(context: MarchContext, rest: str) -> None:
    table = context.table
    sides = {look(side): side for side in require_gm(table, context.me).state.factions}
    if look(rest) in ("all", "everyone", *sides):
        ids = [piece.id for piece in in_play(table, sides.get(look(rest)))]
    else:
        ids = list(filter(None, [_only_subject(context, rest, "resupply")]))
    if ids:
        directing.resupply(table, context.me, ids)
    elif rest:
        raise Refusal("no_choice", "There is nobody there to resupply.")


def _give_vehicle(context: MarchContext, rest: str, verb: str) -> None:
    who, rest = _subject(context, rest, verb, soldiers=True)
    if not who:
        return
    table, kinds = context.table, context.table.rules.vehicles()
    if verb == "grant" and rest.casefold() == "none":
        vehicles.revoke(table, context.me, who)
        return
    soldier = vehicles.require_veteran(table, who)
    if not rest:
        names = [*kinds, *(["none"] if verb == "grant" and table.sheet(who).vehicle else [])]
        options.offer(
            context, f"{verb.capitalize()} {soldier.name} what?", f"{verb} {who}", names, other=True
        )
        return
    if rest == "?":
        context.ask(f"{verb} {who}", "Which vehicle, and its name? As in: jeep called Betty")
        return
    rest, name = npcs.named(rest)
    if verb == "grant" and rest.casefold().endswith("training"):
        train(context, f"{who} {rest}")
        return
    kind = reading.choose(rest, reading.rows(kinds), "vehicle")
    (vehicles.grant if verb == "grant" else vehicles.lend)(table, context.me, who, kind, name)


commands.add("grant WHO VEHICLE [called NAME]", "listed GM: give a vehicle to keep, or none")(
    partial(_give_vehicle, verb="grant")
)
commands.add("lend WHO VEHICLE [called NAME]", "GM: give a vehicle for this mission")(
    partial(_give_vehicle, verb="lend")
)


@commands.add("train WHO GUN [off]", "GM: train a soldier on a kind of gun")
def train(context: MarchContext, rest: str) -> None:
    who, rest = _subject(context, rest, "train", soldiers=True)
    if not who:
        return
    table, rules = context.table, context.table.rules
    if not rest:
        soldier = vehicles.require_veteran(table, who)
        mine = soldier.unit.training if table.require_fight().practice else soldier.training
        steps = [name for name in rules.trainings() if name not in soldier.training]
        steps += [f"{name} off" for name in mine]
        options.offer(context, f"Train {soldier.name} on what?", f"train {who}", steps)
        return
    text = re.sub(r" training\b| on$", "", rest.casefold())
    guns: dict[str, list[str]] = {training: [] for training in rules.trainings()}
    for name, kind in rules.units.items():
        if kind.training:
            guns[kind.training] += [name, *kind.also]
    training = reading.choose(text.removesuffix(" off"), guns, "training")
    vehicles.train(table, context.me, who, training, not text.endswith(" off"))


@commands.add("transfer WHO FACTION", "GM: move a soldier to another faction")
def transfer(context: MarchContext, rest: str) -> None:
    who, rest = _subject(context, rest, "transfer", soldiers=True)
    table = context.table
    if who and rest:
        missions.transfer(table, context.me, who, reading.faction(context, rest))
    elif who:
        others = [side for side in factions_of(table) if side != piece_of(table, who).side]
        options.offer(context, "To which faction?", f"transfer {who}", others)


def _add_simple(usage: str, help: str, move: Callable[..., None], *aliases: str) -> None:
    @commands.add(usage, help, aliases=aliases)
    def run(context: MarchContext, rest: str) -> None:
        if who := _only_subject(context, rest, usage.split()[0]):
            move(context.table, context.me, who)


_add_simple("breakdown TANK", "GM: roll to see if a super heavy tank stalls", vehicles.breakdown)
_add_simple("leader WHO", "GM: say who rolls their faction's initiative", missions.name_leader)
_add_simple("release WHO", "GM: free a captive", aid.release)
_add_simple("dismiss WHO", "GM: take anyone or anything out, unharmed", forces.dismiss, "despawn")
