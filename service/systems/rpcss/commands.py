"""The commands of RPCSS."""

from collections.abc import Callable
from functools import partial

from engine import entering
from engine.refusal import Refusal
from engine.rpcss import combat, posts, wounds
from engine.rpcss.roles import TRACKS, read_track, title
from engine.rpcss.state import RpcssTable
from service.play import fight_commands
from service.play.command import Commands, switch
from service.play.context import AnyContext
from service.play.fight_commands import allowed, choose_target, open_targets
from service.play.naming import tidied
from service.text.names import Candidate, best_matches, the_one

_NAMES_A_LINE = 8

_own = Commands()


def _can_engage(context: AnyContext, key: str) -> bool:
    table, me = context.table, context.me
    try:
        fight = combat.require_can_engage(table, me, key, context.near)
    except Refusal:
        return False
    if fight is None:
        return True
    theirs = context.action.table_of(context.system, key)
    return allowed(partial(entering.require_newcomer, theirs, me))


def _can_attack(context: AnyContext) -> bool:
    if context.table.fight:
        return bool(open_targets(context))
    return any(_can_engage(context, avatar.key) for avatar in context.nearby())


@_own.add(
    "attack [WHO]",
    "roll your attack and their defence; this starts a fight, or joins theirs",
    aliases=("hit", "strike"),
    button="Attack",
    when=_can_attack,
)
def attack(context: AnyContext, rest: str) -> None:
    table, me = context.table, context.me
    if table.fight and not entering.request_of(table.fight, me):
        target = choose_target(context, rest, "attack")
    else:
        combat.require_ready(table, me)
        target = context.who(rest) if rest else None
        if target is None:
            _offer_targets(context)
    if target:
        combat.attack(table, me, target, context.near)
        if table.events[-1].kind == "join":
            context.tell("You strike when your turn comes, at the end of the order.")
        context.menu = context.system.prompt(context)


def _offer_targets(context: AnyContext) -> None:
    """Even with one in range: nobody should start a fight without naming whom."""
    keys = [avatar.key for avatar in context.nearby() if _can_engage(context, avatar.key)]
    if not keys:
        raise Refusal(
            "no_target", "Nobody in chat range can be attacked now. For why, say: attack NAME"
        )
    context.pick("Attack whom?", "attack", keys)


@_own.add("challenge", "", aliases=("duel", "fight"))
def challenge(context: AnyContext, rest: str) -> None:
    raise Refusal("no_challenge", "RPCSS needs no challenge. To start a fight, say: attack NAME")


_join = fight_commands.joining.find("join")
_own.add(_join.usage, _join.help)(partial(fight_commands.ask_to_join, personal=True))


def _add_mercy(verb: str, help: str, move: Callable[[RpcssTable, str, str], None]) -> None:
    @_own.add(f"{verb} [WHO]", help)
    def choose(context: AnyContext, rest: str) -> None:
        table = context.table
        losers = wounds.at_mercy_of(table, context.me)
        if not losers:
            raise wounds.no_offer()
        if rest:
            rest = tidied(rest)
            matches = best_matches(rest, [Candidate.of(table.avatar(key)) for key in losers])
            losers = [the_one(rest, matches) if matches else context.who(rest)]
        if len(losers) > 1:
            context.pick(f"{verb.capitalize()} whom?", verb, losers)
            return
        move(table, context.me, losers[0])
        context.menu = context.system.prompt(context)


_add_mercy("wound", "roll the grievous wound of someone you have beaten", wounds.wound)
_add_mercy("spare", "let someone you have beaten off with the mildest wound", wounds.spare)


fight_commands.add_yield(
    _own,
    "give up: you drop to 0 HP, and may be wounded",
    "Yielding is a defeat: 0 HP, and you may be wounded.",
)


_between_fights = Commands()


def _patients(context: AnyContext) -> list[str]:
    table, me, staff = context.table, context.me, context.staff
    if not allowed(partial(wounds.require_healer, table, me, staff)):
        return []
    return [
        avatar.key
        for avatar in context.nearby()
        if allowed(partial(wounds.require_treatable, table, me, avatar.key, context.near, staff))
    ]


@_between_fights.add(
    "treat [WHO]",
    "as a healer, treat someone's grievous wound",
    button="Treat…",
    when=lambda context: bool(_patients(context)),
)
def treat(context: AnyContext, rest: str) -> None:
    wounds.require_healer(context.table, context.me, context.staff)
    if rest:
        if context.staff:
            context.action.staff = context.avatar.username or context.me
        wounds.treat(context.table, context.me, context.who(rest), context.near, context.staff)
    elif patients := _patients(context):
        context.pick("Treat whom?", "treat", patients)
    else:
        raise Refusal("no_wound", "Nobody in chat range needs treatment. Go to the wounded.")


@_between_fights.add(
    "promotion [on/off]",
    "as an agent, take or pass up the head's post when it falls to you",
    button="Promotion on/off",
    when=lambda context: allowed(partial(posts.require_own_choice, context.table, context.me)),
)
def promotion(context: AnyContext, rest: str) -> None:
    table, me = context.table, context.me
    posts.set_promotable(table, me, switch(rest, table.sheet(me).promotable))


@_between_fights.add(
    "succession [track]",
    "your faction's heads, and who is next in line",
    aliases=("line", "lines"),
    button="Succession",
    when=lambda context: bool(context.table.sheet(context.me).faction),
)
def succession(context: AnyContext, rest: str) -> None:
    table = context.table
    faction = table.sheet(context.me).faction
    if not faction:
        raise Refusal("no_faction", "You are in no faction. Ask staff to put you in one.")
    told = []
    for track in [read_track(rest)] if rest else TRACKS:
        line = posts.line_of(table, faction, track)
        head = table.name(line.head) if line.head else "vacant"
        told.append(f"{posts.post_title(f'head-{track}', faction)}: {head}.")
        agents = [
            f"{place}. {table.name(key)}{'' if table.sheet(key).promotable else ' (opted out)'}"
            for place, key in enumerate(line.agents, 1)
        ]
        told += [
            f"Agents to {title(track)}: {', '.join(agents[at : at + _NAMES_A_LINE])}."
            for at in range(0, len(agents), _NAMES_A_LINE)
        ]
    context.tell_pages(told, f"succession {rest}".strip())


commands = Commands(
    _own, fight_commands.passing, fight_commands.joining, fight_commands.in_fight, _between_fights
)
