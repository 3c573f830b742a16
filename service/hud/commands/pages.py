"""Commands with a web page behind them: exact odds, and the record of a fight."""

from engine.refusal import Refusal
from service import giving_way
from service.play.command import Commands
from service.play.context import AnyContext
from service.play.leftovers import refuse_leftovers
from service.play.links import realm_url
from service.play.menus import Button
from service.store import log

# How many of a player's latest actions are searched for their last fight.
_LOOK_BACK = 100

commands = Commands()


@commands.add("odds [WHO]", "your exact chances against someone", aliases=("chances",))
def odds(context: AnyContext, rest: str) -> None:
    if rest == "?":
        context.ask("odds", "Odds against whom? Type a name.")
    elif rest.casefold() == "table":
        address = realm_url(context.settings, context.action.realm.name)
        context.tell(f"Every pairing's odds: {address}/odds/{context.system.name}")
    elif rest:
        who = context.who(rest)
        _require_plain_rolls(context, who)
        with giving_way.to_clicks():
            context.tell(context.system.odds_line(context, who))
    else:
        _offer_opponents(context)


def _require_plain_rolls(context: AnyContext, who: str) -> None:
    fight, ruleset = context.table.fight, context.system.ruleset
    if fight and fight.judge and ruleset.adds_marks:
        if fight.judge == context.me:
            raise Refusal("no_odds", "A GM has no character in the scene. See: odds table")
        if any(each.bonus for each in fight.standing() if each.id in (context.me, who)):
            raise Refusal(
                "no_odds", "The GM's effects change these rolls, so I have no exact odds."
            )


def _offer_opponents(context: AnyContext) -> None:
    fight = context.table.fight
    mine = fight.fighter(context.me) if fight else None
    fighters = fight.fighters if fight else []
    opponents = [
        fighter.id
        for fighter in fighters
        if fighter.state in ("standing", "invited") and not (mine and fighter.side == mine.side)
    ]
    possible, refusals = [], []
    for who in opponents or [avatar.key for avatar in context.nearby()]:
        try:
            _require_plain_rolls(context, who)
            context.system.require_odds(context, who)
            possible.append(who)
        except Refusal as refusal:
            refusals.append(refusal)
    if opponents and len(possible) == 1:
        context.tell(context.system.odds_line(context, possible[0]))
        return
    question = "Odds against whom?"
    context.pick(question, "odds", possible)
    buttons = list(context.menu.buttons if context.menu else ())
    if refusals and not possible:
        question = "You have no odds against anyone here just now."
    else:
        buttons.append(Button("By name…", "odds ?"))
    context.show(question, [*buttons, Button("Full table", "odds table")], "odds")


@commands.add("link", "the web page of your fight, or of your last one", aliases=("url",))
def link(context: AnyContext, rest: str) -> None:
    refuse_leftovers("link", rest, ("to last page",))
    fight = context.table.fight
    fight_id = fight_to_link(context)
    if fight_id is None:
        raise Refusal(
            "no_fight",
            f"You have no recent {context.system.fight_name} to show. "
            "To follow someone else's, ask them for its link.",
        )
    address = realm_url(context.settings, context.action.realm.name)
    which = "This fight" if fight else "Your last fight"
    context.tell(f"{which}, round by round, for anyone you give it to: {address}/fights/{fight_id}")


def fight_to_link(context: AnyContext) -> str | None:
    """The player's fight, or else their last."""
    if context.table.fight:
        return context.table.fight.id
    for _, entry in log.newest(context.action.tx, _LOOK_BACK, context.me):
        if entry.fight and entry.system == context.system.name:
            return entry.fight
    return None
