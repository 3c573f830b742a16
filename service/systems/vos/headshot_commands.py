"""Head shots: choosing the factors, and the judge's and the target's answers."""

from engine.vos import effects, headshots
from engine.vos.headshots import CIRCUMSTANCES, DISTANCES
from engine.vos.state import VosTable
from service.play import fight_commands
from service.play.command import Commands, whole_number
from service.play.context import AnyContext
from service.play.leftovers import refuse_leftovers
from service.play.menus import Button, Menu
from service.systems.vos import parsing
from service.systems.vos.combat_commands import choose_target, offer_more, open_to
from service.systems.vos.wording import FACTOR_NAMES, modifiers

_OPPOSITES = {"moving": "immobile", "immobile": "moving"}

commands = Commands()


def _target_and_factors(context: AnyContext, rest: str) -> tuple[str | None, list[str]]:
    table = context.table
    headshots.require_shooter(table, context.me)
    fighters = table.require_fight().fighters
    names = {name.casefold() for f in fighters for name in (f.id, f.name, f.username)}
    name, factors = parsing.name_and_factors(rest, names)
    target = choose_target(context, name, "headshot", headshots.require_shot)
    if target:
        headshots.require_shot(table, context.me, target)
    elif context.menu:
        words = " ".join(word for word in factors if word in DISTANCES + CIRCUMSTANCES)
        buttons = [Button(b.label, f"{b.command} {words}".strip()) for b in context.menu.buttons]
        context.show(context.menu.text, buttons, f"headshot {words}".strip())
    return target, factors


@commands.add(
    "headshot WHO FACTORS",
    "shoot to kill: execution, pointblank, short, mid or long; then any of "
    + ", ".join(CIRCUMSTANCES),
    button="Head shot…",
    when=lambda context: bool(open_to(context, headshots.require_shot)),
)
def headshot(context: AnyContext, rest: str) -> None:
    target, factors = _target_and_factors(context, rest)
    if target and not factors:
        _offer_distances(context, target)
    elif target:
        headshots.ask(context.table, context.me, target, factors, context.trusted)
        if not headshots.pending(context.table):
            offer_more(context)


@commands.add("head", "")
def head_shot_in_two_words(context: AnyContext, rest: str) -> None:
    first, _, after = rest.partition(" ")
    headshot(context, after if first.casefold() == "shot" else rest)


def _label(factor: str) -> str:
    return FACTOR_NAMES.get(factor, factor).capitalize()


def _offer_distances(context: AnyContext, target: str) -> None:
    buttons = [Button(_label(distance), f"aim {target} {distance}") for distance in DISTANCES]
    context.show(f"How far away is {context.table.name(target)}?", buttons, f"headshot {target}")


@commands.add("aim", "")
def aim(context: AnyContext, rest: str) -> None:
    """Each button's command holds the factors so far, so nothing is stored until the shot."""
    target, factors = _target_and_factors(context, rest)
    if target is None:
        return
    if not factors:
        _offer_distances(context, target)
        return
    headshots.check_factors(factors)
    table = context.table
    buttons = []
    for factor in CIRCUMSTANCES:
        if factor in factors:
            label, then = f"✓ {_label(factor)}", [each for each in factors if each != factor]
        else:
            kept = [each for each in factors if each != _OPPOSITES.get(factor)]
            label, then = _label(factor), [*kept, factor]
        buttons.append(Button(label, f"aim {target} {' '.join(then)}"))
    buttons += [
        Button("Distance…", f"headshot {target}"),
        Button("Take the shot", f"headshot {target} {' '.join(factors)}"),
    ]
    parts = headshots.adjustments(table.rules, factors)
    usual = effects.difficulty(table, table.require_fight().turn or "", target).total
    text = (
        f"Head shot at {table.name(target)}, at {usual + sum(parts.values())}:|{modifiers(parts)}"
    )
    context.show(text, buttons, f"aim {target} {' '.join(factors)}")


def question(table: VosTable, key: str) -> Menu | None:
    """What a head shot now asks of this avatar."""
    shot = headshots.pending(table)
    if shot is None or headshots.waiting_for(table) != key:
        return None
    whom = "you" if key == shot.target else table.name(shot.target)
    text = (
        f"{table.name(table.require_fight().turn)} aims a head shot at {whom}, at "
        f"{headshots.difficulty_of(table, shot)}: "
        f"{modifiers(headshots.adjustments(table.rules, shot.factors))}."
    )
    if key != shot.target:
        return Menu(text, [Button("Approve", f"approve {shot.number}"), Button("Refuse", "refuse")])
    stakes = (
        "If it hits, your character is dead until staff reset them."
        if shot.lasting
        else "If it hits you are out of this fight, but it is only practice."
    )
    return Menu(f"{text} {stakes}", [Button("Consent…", "consent"), Button("Refuse", "refuse")])


@commands.add("approve", "as the judge, allow a head shot")
def approve(context: AnyContext, rest: str) -> None:
    # A button adds the number of the shot that it was made for.
    number = whole_number(rest, "A head shot's number") if rest.isdigit() else None
    if number is None:
        refuse_leftovers("approve", rest, ("head shot headshot",))
    headshots.approve(context.table, context.me, context.trusted, number)


@commands.add("consent", "agree to a head shot at you")
def consent(context: AnyContext, rest: str) -> None:
    table = context.table
    shot = headshots.require_consent_due(table, context.me)
    asked = question(table, context.me)
    about = f"{table.require_fight().id}:{shot.number}"
    if asked and context.confirmed("consent", rest, asked.text, about):
        headshots.consent(table, context.me)


@commands.add(
    "refuse",
    "say no to a head shot, or take yours back",
    aliases=("deny",),
    button="No head shot",
    when=lambda context: headshots.may_refuse(context.table, context.me),
)
def refuse(context: AnyContext, rest: str) -> None:
    refuse_leftovers("refuse", rest, ("head shot headshot",))
    headshots.refuse(context.table, context.me)


@commands.add("accept [WHO]", "say yes to whatever you are being asked", aliases=("yes",))
def accept(context: AnyContext, rest: str) -> None:
    table = context.table
    if rest or headshots.waiting_for(table) != context.me:
        fight_commands.accept(context, rest)
    elif context.me == table.require_fight().judge:
        approve(context, "")
    else:
        consent(context, "")


_decline = fight_commands.joining.find("decline")


@commands.add(
    _decline.usage,
    _decline.help,
    aliases=_decline.aliases,
    button=_decline.button,
    when=_decline.when,
)
def decline(context: AnyContext, rest: str) -> None:
    if not rest and headshots.may_refuse(context.table, context.me):
        refuse(context, "")
    else:
        _decline.run(context, rest)
