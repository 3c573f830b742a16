"""A player's own sheet, and getting into and out of a mission."""

from functools import partial

from engine.march import missions, soldiers, vehicles
from engine.march.pieces import factions_of, find
from engine.march.state import MAX_BIO, MarchTable, Mission
from engine.refusal import Refusal
from engine.state import Fight
from service.play import character_names, fight_commands, prompts
from service.play.command import Commands
from service.play.fight_commands import allowed
from service.play.leftovers import is_filler, refuse_leftovers
from service.play.menus import Button
from service.systems.march import options, reading
from service.systems.march.options import passes
from service.systems.march.reading import MarchContext

commands = Commands()

_LONGEST_NAME = 4


def _open_factions(context: MarchContext, fight: Fight[Mission]) -> list[str]:
    table: MarchTable = context.action.table(context.system)
    table.sit(fight)
    return [
        side
        for side in factions_of(table)
        if allowed(partial(missions.require_can_join, table, context.me, side))
    ]


def _join_buttons(context: MarchContext, fights: list[Fight[Mission]]) -> list[Button]:
    return [
        Button(
            side if len(fights) == 1 else f"{side}: {context.table.name(fight.judge)}",
            f"join {fight.judge} {side}",
        )
        for fight in fights
        for side in _open_factions(context, fight)
    ]


def _missions_near(context: MarchContext) -> list[Fight[Mission]]:
    if context.table.fight:
        return []
    fights = [context.table.fight_of(avatar.key) for avatar in context.nearby()]
    return list({fight.id: fight for fight in fights if fight}.values())


def _by_mission_or_faction(context: MarchContext, text: str) -> list[tuple[str, str]]:
    """The GM and faction meant by `axis`, `red dawn` or `red dawn axis`."""
    wanted = reading.squashed(reading.without_filler(text))
    return [
        (fight.judge, side)
        for fight in _missions_near(context)
        for side in ("", *fight.state.factions)
        if fight.judge
        and wanted
        and wanted in map(reading.squashed, (side, reading.without_filler(f"{fight.title} {side}")))
    ]


def _host_first(context: MarchContext, text: str) -> tuple[str, str]:
    words = text.split()
    for length in range(min(len(words), _LONGEST_NAME), 1, -1):
        try:
            return context.who(" ".join(words[:length])), " ".join(words[length:])
        except Refusal as refusal:
            if refusal.code != "unknown_name":
                raise
    return context.who(words[0]), " ".join(words[1:])


@commands.add(
    "join GM [FACTION]",
    "join a game master's mission",
    button="Join…",
    when=lambda context: bool(_join_buttons(context, _missions_near(context))),
)
def join(context: MarchContext, rest: str) -> None:
    table, me = context.table, context.me
    missions.require_free(table, me)
    soldiers.require_alive(table, me)
    if not rest:
        _offer_factions(context, _missions_near(context), "join")
        return
    try:
        host, wanted = _host_first(context, rest)
    except Refusal:
        if not (meant := _by_mission_or_faction(context, rest)):
            raise
        if len(meant) > 1:
            _offer_factions(context, _missions_near(context), "join")
            return
        [(host, wanted)] = meant
    fight = table.fight_of(host)
    if fight is None:
        raise Refusal("not_fighting", f"{table.name(host)} is in no mission. Name its GM.")
    # Read the mission at a separate table, since the player's own table must not hold a fight that
    # they have not joined.
    outside: MarchTable = context.action.table(context.system)
    outside.sit(fight)
    friend = find(outside, host)
    side = friend.side if friend else missions.obvious_faction(outside)
    if wanted:
        side = reading.choose(wanted, reading.plain(factions_of(outside)), "faction")
    if side is None:
        if not _open_factions(context, fight):
            missions.require_can_join(outside, me, factions_of(outside)[0])
        _offer_factions(context, [fight], f"join {host}")
    else:
        missions.join(table, me, fight, side)
        if passes(vehicles.require_can_deploy)(context):
            context.tell(f"To bring your vehicle, type {context.system.typed('deploy')}.")


def _offer_factions(context: MarchContext, fights: list[Fight[Mission]], source: str) -> None:
    buttons = _join_buttons(context, fights)
    if not buttons:
        raise Refusal("no_fight_near", "I see no mission open to you nearby. Say: join GM-NAME")
    about = [f"“{fight.title}”{' (practice)' * fight.practice}" for fight in fights]
    context.show(f"Join which faction?|{'|'.join(about)}", buttons, source)


@commands.add(
    "leave",
    "step out of a mission that has not begun, or is lying idle",
    aliases=("withdraw",),
    button="Leave",
    when=passes(missions.require_can_leave),
)
def leave(context: MarchContext, rest: str) -> None:
    refuse_leftovers("leave", rest)
    missions.leave(context.table, context.me)


@commands.add(
    "yield",
    "give up and leave the mission; it counts as a defeat",
    aliases=("surrender",),
    button="Yield",
    when=passes(missions.require_can_yield),
)
def give_up(context: MarchContext, rest: str) -> None:
    missions.require_can_yield(context.table, context.me)
    code = "" if is_filler(rest) else rest
    if context.confirmed("yield", code, "Yielding is a defeat, and you cannot rejoin."):
        missions.give_up(context.table, context.me)


@commands.add(
    "soldier",
    "",
    button="My soldier…",
    when=lambda context: not options.is_gm(context) and passes(soldiers.require_own_sheet)(context),
)
def soldier(context: MarchContext, rest: str) -> None:
    table = context.table
    soldiers.require_own_sheet(table, context.me)
    buttons = [Button("Kit…", "kit"), Button("Weapon…", "weapon"), Button("Bio…", "bio")]
    context.show(context.system.summary(table, context.me), buttons, "soldier")


@commands.add("kit KIND", "be a rifleman, a medic, a machine gunner…", aliases=("role", "class"))
def kit(context: MarchContext, rest: str) -> None:
    table = context.table
    soldiers.require_own_sheet(table, context.me)
    if rest:
        chosen = reading.choose(rest, reading.rows(table.rules.kits), "kit")
        soldiers.choose_kit(table, context.me, chosen)
    else:
        options.offer(context, "Which kit?", "kit", table.rules.kits)


def _or_nothing(text: str) -> str:
    return "" if text.casefold() == "none" else text


@commands.add("weapon NAME", "name your weapon; weapon none clears it")
def weapon(context: MarchContext, rest: str) -> None:
    soldiers.require_own_sheet(context.table, context.me)
    if rest:
        name = reading.label(_or_nothing(rest), "A weapon's name")
        soldiers.describe(context.table, context.me, "weapon", name)
    else:
        context.ask("weapon", "What is your weapon called? Your kit decides what it does.")


@commands.add("bio TEXT", "a few lines on your soldier; bio none clears it")
def bio(context: MarchContext, rest: str) -> None:
    soldiers.require_own_sheet(context.table, context.me)
    if rest:
        text = reading.label(_or_nothing(rest), "A bio", MAX_BIO)
        soldiers.describe(context.table, context.me, "bio", text)
    else:
        context.ask("bio", "Who is your soldier? A GM reads this before granting a vehicle.")


@commands.add(
    "repair",
    "after a mission, your one try at mending your vehicle",
    button="Repair",
    when=passes(vehicles.require_can_repair),
)
def repair(context: MarchContext, rest: str) -> None:
    vehicles.require_can_repair(context.table, context.me)
    refuse_leftovers("repair", rest, options.vehicle_words(context))
    vehicles.repair(context.table, context.me)


def _has_room(context: MarchContext) -> bool:
    most = context.system.most_characters(context.action.realm)
    return len(context.table.character(context.me).others) + 1 < most


def _require_can_recruit(context: MarchContext) -> None:
    """The named dead give up their place only to a player who would have nobody to play."""
    soldiers.require_can_recruit(context.table, context.me)
    dead = context.table.character(context.me)
    if dead.name and not _has_room(context) and any(not each.sheet.dead for each in dead.others):
        raise Refusal(
            "too_many_characters",
            f"{dead.name} keeps their place until staff release it, and you have no other free. "
            "To play another of yours, say: character switch",
        )


@commands.add(
    "recruit",
    "after a death, start again as a recruit",
    aliases=("enlist",),
    button="New recruit",
    when=lambda context: allowed(partial(_require_can_recruit, context)),
)
def recruit(context: MarchContext, rest: str) -> None:
    refuse_leftovers("recruit", rest, ("new soldier",))
    table, me, action = context.table, context.me, context.action
    _require_can_recruit(context)
    name = table.character(me).name
    soldiers.recruit(table, me, keep_dead=bool(name) and _has_room(context))
    character_names.copy_to_avatar(action.tx, context.system.name, me, table.character(me))
    if name:
        context.tell(f"To name your recruit, type {context.system.typed('character rename NAME')}.")


@commands.add(
    "afk [on/off]",
    "show that you are away, between missions",
    button="AFK on/off",
    when=fight_commands.is_free,
)
def afk(context: MarchContext, rest: str) -> None:
    fight_commands.afk(context, rest)


def _answer(verb: str, context: MarchContext, rest: str) -> None:
    """The only question that these answer here is whether to take a mission over."""
    if prompts.scene_offer(context):
        context.commands.find("scene").run(context, f"{verb} {rest}".strip())
    else:
        challenge(context, rest)


for _verb in ("accept", "decline"):
    commands.add(_verb, "")(partial(_answer, _verb))


@commands.add("challenge", "", aliases=("duel", "stop", "pause", "resume"))
def challenge(context: MarchContext, rest: str) -> None:
    raise Refusal(
        "not_in_these_rules",
        "Here the GM opens and closes a mission, and it can wait for days. See: menu",
    )
