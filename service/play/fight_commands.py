"""Commands for systems with a post order. Each system picks the sets that its rules have."""

import re
from collections.abc import Callable, Iterable
from functools import partial

from engine import entering, order, pacing, scenes
from engine.refusal import Refusal
from engine.state import Fighter, Motion
from service.play import prompts, scene_wording, teams
from service.play.command import Commands, switch
from service.play.context import AnyContext
from service.play.leftovers import is_filler, refuse_leftovers
from service.play.menus import Button

challenges = Commands()
joining = Commands()
in_fight = Commands()
passing = Commands()


def allowed(check: Callable[[], object]) -> bool:
    """Whether one of the engine's `require_` checks passes, so that menus follow the same rules."""
    try:
        check()
    except Refusal:
        return False
    return True


def is_free(context: AnyContext) -> bool:
    return context.table.fight is None


def fighter_on_turn(context: AnyContext) -> Fighter | None:
    """The fighter for whom this player may act right now."""
    try:
        return order.require_turn(context.table, context.me)
    except Refusal:
        return None


def open_targets(context: AnyContext) -> list[Fighter]:
    attacker = fighter_on_turn(context)
    return order.targets(context.table.require_fight(), attacker) if attacker else []


def choose_target(context: AnyContext, rest: str, command: str) -> str | None:
    """The target named, or the only one there is. With several, shows a menu and returns None."""
    attacker = order.require_turn(context.table, context.me)
    if rest:
        return context.who(rest)
    fight = context.table.require_fight()
    targets = order.targets(fight, attacker)
    if not targets:
        others = [fighter for fighter in fight.standing() if fighter.side != attacker.side]
        raise order.away_refusal(context.table, (order.foes(fight, attacker) or others)[0])
    # Choose for the player only if the one target is already their foe. Anyone else may be a
    # friend, so ask.
    if len(targets) == 1 and order.has_foe_to_strike(fight, attacker):
        return targets[0].id
    context.pick(f"{command.capitalize()} whom?", command, [target.id for target in targets])
    return None


def pick_or_type(
    context: AnyContext, rest: str, command: str, question: str, ids: list[str]
) -> bool:
    """With no name in `rest`, offer `ids` and a text box for anyone else, and return True."""
    if rest == "?" or (not rest and not ids):
        context.ask(command, f"{question} Type a name or username.")
    elif not rest:
        context.pick(question, command, ids)
        buttons = context.menu.buttons if context.menu else ()
        context.show(question, [*buttons, Button("Type names…", f"{command} ?")], command)
    return rest in ("", "?")


def _can_enter(context: AnyContext, key: str) -> bool:
    return allowed(partial(context.table.ruleset.check_fit, context.table, key))


@challenges.add(
    "challenge WHO[, WHO…] [with ALLY…]",
    "ask one or more people to a fight, with any allies of yours",
    aliases=("duel", "fight"),
    button="Challenge",
    when=lambda context: is_free(context) and _can_enter(context, context.me),
)
def challenge(context: AnyContext, rest: str) -> None:
    table = context.table
    entering.require_free(table, context.me)
    open_to_it = [] if rest else _challengeable(context)
    if not pick_or_type(context, rest, "challenge", "Challenge whom?", open_to_it):
        opponents, allies = teams.sides_in(context, rest)
        entering.challenge(table, context.me, opponents, context.near, allies)


def _challengeable(context: AnyContext) -> list[str]:
    table = context.table
    return [
        avatar.key
        for avatar in context.nearby()
        if allowed(partial(entering.require_available, table, avatar.key))
        and table.fight_of(avatar.key) is None
        and _can_enter(context, avatar.key)
    ]


def _can_form_teams(context: AnyContext) -> bool:
    ready = is_free(context) and len(context.near) > 1 and _can_enter(context, context.me)
    return ready and context.table.common.max_fighters > 2 and len(_challengeable(context)) > 1


@challenges.add("teams", "", button="Teams…", when=_can_form_teams)
def pick_teams(context: AnyContext, rest: str) -> None:
    entering.require_free(context.table, context.me)
    teams.pick_sides(context, rest, _challengeable(context))


def _nearby_fighters(context: AnyContext) -> list[str]:
    """Those in chat range who stand in a fight, or run a scene, that this player could join."""
    found = []
    for avatar in context.nearby():
        fight = context.table.fight_of(avatar.key)
        if fight is None or fight.phase == "challenge" or fight.fighter(context.me):
            continue
        full = len(fight.fighters) + len(fight.requests) >= context.table.common.max_fighters
        if not full and (avatar.key == fight.judge or fight.played_by(avatar.key)):
            found.append(avatar.key)
    return found


_ALONE = "against everyone"


@joining.add(
    "join [WHO]",
    "join a GM's scene or WHO's side; join against WHO for a side of your own",
)
def join(context: AnyContext, rest: str) -> None:
    ask_to_join(context, rest)


def ask_to_join(context: AnyContext, rest: str, personal: bool = False) -> None:
    """With `personal`, to join against someone is to be the foe of them alone."""
    table = context.table
    entering.require_free(table, context.me)
    table.ruleset.check_fit(table, context.me)
    wants_own_side = rest.casefold() == _ALONE
    rest = "" if wants_own_side else rest
    first, _, name = rest.partition(" ")
    alone = not rest or (first.casefold() == "against" and bool(name))
    if rest:
        who = context.who(name if alone else rest)
    else:
        by_fight = {table.character(key).fight: key for key in _nearby_fighters(context)}
        if not by_fight:
            raise Refusal(
                "no_fight_near", "I see no fight to join near you. Say: join against NAME"
            )
        gms = {} if wants_own_side else _party_gms(context, by_fight.values())
        if len(by_fight) > 1:
            _ask_which_fight(context, by_fight.values(), gms, wants_own_side)
            return
        [who] = by_fight.values()
        if who in gms:
            who, alone = gms[who], False
    fight = table.fight_of(who)
    if fight is None:
        raise Refusal(
            "not_fighting", f"{table.name(who)} is not in a fight. {table.ruleset.how_to_start}"
        )
    if fight.judge:
        scenes.join(table, context.me, fight, None if alone else who)
        context.tell(scene_wording.PRACTICE if fight.practice else context.system.scenes.warning)
        return
    against = who if personal and alone and rest else None
    entering.ask_to_join(table, context.me, fight, None if alone else who, against)


def _party_gms(context: AnyContext, keys: Iterable[str]) -> dict[str, str]:
    """The GM of each of these people who is in a scene where a plain `join` means the party."""
    if not context.system.scenes.joins_party:
        return {}
    fights = {key: context.table.fight_of(key) for key in keys}
    return {key: fight.judge for key, fight in fights.items() if fight and fight.judge}


def _ask_which_fight(
    context: AnyContext, keys: Iterable[str], gms: dict[str, str], wants_own_side: bool
) -> None:
    text, source = "Join whose fight?", f"join {_ALONE}" if wants_own_side else "join"
    context.pick(text, "join against", keys)
    party = {f"join against {key}": f"join {gm}" for key, gm in gms.items()}
    buttons = context.menu.buttons if context.menu else ()
    context.show(text, [Button(label, party.get(to, to)) for label, to in buttons], source)


@joining.add(
    "sides",
    "",
    button="Join…",
    when=lambda context: (
        is_free(context) and _can_enter(context, context.me) and bool(_nearby_fighters(context))
    ),
)
def sides(context: AnyContext, rest: str) -> None:
    table, found = context.table, _nearby_fighters(context)
    text = "Join whose side?"
    if any((fight := table.fight_of(key)) and fight.judge == key for key in found):
        text += f" Pick the {table.ruleset.terms.gm} to be with the players."
    context.pick(text, "join", found, "sides")
    buttons = context.menu.buttons if context.menu else ()
    alone = f"join {_ALONE}" if _party_gms(context, found) else "join"
    context.show(text, [*buttons, Button("My own side", alone)], "sides")


def _answering(context: AnyContext, rest: str) -> str | None:
    """Whom an answer is for. `accept the challenge` names nobody."""
    what = rest.casefold().rstrip(".!").removeprefix("the ")
    return (
        None if what in ("", "it", "challenge", "duel", "fight", "request") else context.who(rest)
    )


@joining.add("accept [WHO]", "say yes to a challenge or a request to join", aliases=("yes",))
def accept(context: AnyContext, rest: str) -> None:
    if not rest and prompts.scene_offer(context):
        context.commands.find("scene").run(context, "take")
        return
    entering.accept(context.table, context.me, _answering(context, rest))
    context.menu = context.system.prompt(context)


def _can_withdraw(context: AnyContext) -> bool:
    fight = context.table.fight
    return bool(fight and (fight.phase == "challenge" or entering.request_of(fight, context.me)))


@joining.add(
    "decline [WHO]",
    "say no, or take back your own challenge or request",
    aliases=("no", "cancel", "withdraw"),
    button="Withdraw",
    when=_can_withdraw,
)
def decline(context: AnyContext, rest: str) -> None:
    if not rest and prompts.scene_offer(context):
        scenes.turn_down(context.table, context.me)
        return
    entering.decline(context.table, context.me, _answering(context, rest))
    context.menu = context.system.prompt(context)


def _can_skip(context: AnyContext) -> bool:
    return allowed(partial(pacing.require_can_skip, context.table, context.me))


@in_fight.add("skip", "pass over someone who has not posted in time", button="Skip", when=_can_skip)
def skip(context: AnyContext, rest: str) -> None:
    table = context.table
    slow = pacing.require_can_skip(table, context.me)
    if not is_filler(rest, ("his", "her", "their", "him", "them")):
        named = context.who(re.sub(r"(?:['’]s)? turn$", "", rest, flags=re.IGNORECASE))
        if named != slow.id:
            raise Refusal(
                "not_their_turn",
                f"It is {table.name(slow.id)}'s turn, so {table.name(named)} cannot be skipped.",
            )
    pacing.skip(table, context.me)


@passing.add(
    "pass",
    "give up your turn",
    button="Pass",
    when=lambda context: allowed(partial(pacing.require_can_pass, context.table, context.me)),
)
def pass_turn(context: AnyContext, rest: str) -> None:
    refuse_leftovers("pass", rest)
    pacing.pass_turn(context.table, context.me)


def add_yield(commands: Commands, help: str, warning: str) -> None:
    """Add `yield`, in words that say what a defeat costs in this system."""

    @commands.add(
        "yield",
        help,
        aliases=("surrender",),
        button="Yield",
        when=lambda context: allowed(partial(pacing.require_can_yield, context.table, context.me)),
    )
    def give_up(context: AnyContext, rest: str) -> None:
        scenes.require_fighting(context.table, context.me)
        pacing.require_can_yield(context.table, context.me)
        if context.confirmed("yield", "" if is_filler(rest) else rest, warning):
            pacing.give_up(context.table, context.me)


add_yield(in_fight, "give up; it counts as a defeat", "Yielding counts as a defeat.")


def _add_motion(motion: Motion, help: str) -> None:
    def offered(context: AnyContext) -> bool:
        return prompts.may_agree(context.table, context.me, motion)

    @in_fight.add(motion, help, button=motion.capitalize(), when=offered)
    def agree(context: AnyContext, rest: str) -> None:
        refuse_leftovers(motion, rest, ("fighting",))
        if motion == "stop":
            scenes.require_fighting(context.table, context.me)
        if motion == "stop" and _can_withdraw(context):
            entering.withdraw(context.table, context.me)
        else:
            pacing.vote(context.table, context.me, motion)


_add_motion("stop", "agree to end the fight with no winner")
_add_motion("pause", "agree to hold the fight until another day")
_add_motion("resume", "agree to go on after a pause")


def _can_go_afk(context: AnyContext) -> bool:
    fight = context.table.fight
    return fight is None or entering.is_invited(fight, context.me)


@in_fight.add("afk [on/off]", "block challenges and attacks", button="AFK on/off", when=_can_go_afk)
def afk(context: AnyContext, rest: str) -> None:
    table = context.table
    away = table.character(context.me).afk_until > table.now
    entering.set_afk(table, context.me, switch(rest, away))
