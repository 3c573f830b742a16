"""`character`: a player's own characters."""

import re
from copy import deepcopy
from functools import partial

from engine import cast
from engine.phrases import count
from engine.refusal import NotFound, Refusal
from engine.table import AnyTable
from service.operations import cast as operations
from service.operations import preview
from service.operations.cast import Member, called
from service.play import character_names
from service.play.command import Commands, split_verb
from service.play.context import AnyContext
from service.play.fight_commands import allowed
from service.play.menus import Button
from service.store import layout
from service.text import clip

commands = Commands()
_steps = Commands()


@commands.add(
    "character [new/switch/rename/delete NAME]",
    "list your characters, or change them",
    aliases=("characters", "char"),
    button="Characters…",
    when=lambda context: context.table.fight is None,
)
def character(context: AnyContext, rest: str) -> None:
    verb, name = split_verb(rest)
    step = _steps.get(verb or "list")
    if step is None:
        raise Refusal(
            "unknown_command",
            f"There is no 'character {clip(verb, 30)}'. Put new, switch, rename or delete before "
            "the name. For your list, say: character",
        )
    step.run(context, name)


def _members(context: AnyContext) -> list[Member]:
    return cast.everyone(context.table.character(context.me))


def _scratch(context: AnyContext) -> AnyTable:
    """For looking at a benched character, which brings their sheet up to date in passing."""
    tx = context.action.tx.again()
    # This may be the player's first request, so that nothing is stored yet.
    character = deepcopy(context.table.character(context.me))
    tx.put(layout.characters(context.system.name), context.me, character)
    return preview.table(tx, context.system)


def _is_active(context: AnyContext, member: Member) -> bool:
    return member.number == context.table.character(context.me).number


def _require_settled(context: AnyContext) -> None:
    cast.require_settled(context.table, context.me)
    if context.system.prompt(context):
        raise Refusal("busy", "A question waits for your answer. First say: menu")


def _require_room(context: AnyContext) -> None:
    operations.require_room(context.action, context.system, context.table, context.me)


def _require_playable(context: AnyContext, member: Member) -> None:
    name = called(context.avatar, member)
    if _is_active(context, member):
        raise Refusal("already_active", f"You are playing {name} already.")
    if cast.is_dead(context.table, member):
        raise Refusal("dead", f"{name} is dead. Only staff can bring them back.")


def _require_deletable(context: AnyContext, member: Member) -> None:
    name = called(context.avatar, member)
    if cast.is_dead(context.table, member):
        raise Refusal("dead", f"{name} is dead, and keeps their place until staff release it.")
    scratch = _scratch(context)
    with cast.visiting(scratch, context.me, member.number):
        ruleset, me = scratch.ruleset, context.me
        if why := ruleset.lasting_harm(scratch, me) or ruleset.obligation(scratch, me):
            raise Refusal(
                "lasting_harm",
                f"{name} {why}. Starting again would undo that, so only staff can delete them now.",
            )


def _require_renamable(context: AnyContext) -> None:
    """Otherwise a new, unhurt character could take the name of one who is dead or hurt."""
    table, me = context.table, context.me
    name = table.character(me).name
    if table.ruleset.is_dead(table.character(me)):
        raise Refusal("dead", "The dead keep their names. Ask staff.")
    if name and (harm := table.ruleset.lasting_harm(table, me)):
        raise Refusal("lasting_harm", f"{name} {harm}, so only staff can rename them now.")


@_steps.add("list", "")
def show(context: AnyContext, rest: str) -> None:
    system, members = context.system, _members(context)
    most = system.most_characters(context.action.realm)
    heading = f"You have {count(len(members), 'character')} in {system.title}. The limit is {most}."
    lines = [_line(context, member) for member in members]
    buttons = []
    if allowed(partial(_require_settled, context)):
        buttons = _buttons(context, "switch", _playable(context), "Play ")
        if allowed(partial(_require_room, context)):
            buttons.append(Button("New…", "character new"))
        if allowed(partial(_require_renamable, context)):
            buttons.append(Button("Rename…", "character rename"))
        if _deletable(context):
            buttons.append(Button("Delete…", "character delete"))
    context.show(f"You are playing {context.table.name(context.me)}.", buttons, "character menu")
    if rest != "menu":
        context.tell_pages([heading, *lines], "character")


@_steps.add("menu", "")
def menu(context: AnyContext, rest: str) -> None:
    show(context, "menu")


def _line(context: AnyContext, member: Member) -> str:
    table = context.table
    if not _is_active(context, member):
        table = _scratch(context)
    with cast.visiting(table, context.me, member.number):
        summary = clip(context.system.summary(table, context.me), 300)
    notes = {
        "playing": _is_active(context, member),
        "unnamed": not member.name,
        "dead": cast.is_dead(table, member),
    }
    noted = ", ".join(note for note, holds in notes.items() if holds)
    name = called(context.avatar, member) + (f" ({noted})" if noted else "")
    return f"{member.number}. {name}: {summary}{f', {member.xp:,} XP' * bool(member.xp)}."


def _playable(context: AnyContext) -> list[Member]:
    return [m for m in _members(context) if allowed(partial(_require_playable, context, m))]


def _deletable(context: AnyContext) -> list[Member]:
    return [m for m in _members(context) if allowed(partial(_require_deletable, context, m))]


def _buttons(context: AnyContext, verb: str, members: list[Member], lead: str = "") -> list[Button]:
    return [
        Button(lead + called(context.avatar, each), f"character {verb} {each.number}")
        for each in members
    ]


def _choose(context: AnyContext, verb: str, question: str, members: list[Member]) -> None:
    if not members:
        raise Refusal("no_character", f"You have no character to {verb} now. See: character")
    context.show(question, _buttons(context, verb, members), f"character {verb}")


@_steps.add("new NAME", "", aliases=("create", "add"))
def new(context: AnyContext, rest: str) -> None:
    action, table, me = context.action, context.table, context.me
    _require_settled(context)
    try:
        _require_room(context)
    except Refusal as full:
        if not allowed(partial(_require_renamable, context)):
            raise
        advice = "To name the one you are playing, say: character rename NAME"
        raise Refusal(full.code, f"{full.text} {advice}") from None
    no_secret = (
        f"Receipts name your username, {context.avatar.username or me}, "
        "so it is no secret who plays them."
    )
    if not rest:
        context.ask("character new", f"What is your new character called? {no_secret}")
        return
    name = character_names.read_name(rest)
    character_names.require_distinct(table.character(me), name)
    character_names.claim(action.tx, context.system.name, me, name)
    cast.activate(table, me, cast.add(table, me, name))
    text = f"You are now playing {name}, a new character. {no_secret}"
    operations.record(action, table, me, "character_made", text, name)


@_steps.add("switch NAME", "", aliases=("play", "use"))
def switch(context: AnyContext, rest: str) -> None:
    table, me = context.table, context.me
    _require_settled(context)
    if not rest:
        _choose(context, "switch", "Play whom?", _playable(context))
        return
    member = _named(context, rest, whole=False)
    _require_playable(context, member)
    cast.activate(table, me, member.number)
    text = f"You are now playing {called(context.avatar, member)}: "
    text += f"{context.system.summary(table, me)}."
    operations.record(context.action, table, me, "character_switched", text, member.name)


def _named(context: AnyContext, text: str, whole: bool) -> Member:
    """As in `character switch to Mira`, unless the name itself starts so."""
    try:
        return operations.find(context.table, context.avatar, text, whole)
    except NotFound:
        word, rest = split_verb(text)
        if word != "to" or not rest:
            raise
        return operations.find(context.table, context.avatar, rest, whole)


@_steps.add("rename NAME", "", aliases=("name",))
def rename(context: AnyContext, rest: str) -> None:
    _require_settled(context)
    _require_renamable(context)
    if not rest:
        context.ask("character rename", f"What shall {context.table.name(context.me)} be called?")
        return
    number = context.table.character(context.me).number
    events, rest = context.action.event_count(), _new_name(context, rest)
    name = operations.rename(context.action, context.system, context.avatar, number, rest)
    if context.action.event_count() == events:
        context.tell(f"Your character is called {name} already.")


def _new_name(context: AnyContext, text: str) -> str:
    """From `Mira`, `to Mira`, `me to Mira` or `Aldric to Mira`."""
    if lead := re.match(r"(?i)(?:me )?to ", text):
        return text[lead.end() :]
    # The longest old name is tried first, since it may be Born to Run.
    for cut in reversed(list(re.finditer("(?i) to ", text))):
        try:
            member = _named(context, re.sub("(?i)^from ", "", text[: cut.start()]), whole=False)
        except NotFound:
            continue
        if not _is_active(context, member):
            raise Refusal(
                "not_active",
                "You can rename only the character that you are playing. For "
                f"{called(context.avatar, member)}, first say: character switch {member.number}",
            )
        return text[cut.end() :]
    return text


@_steps.add("delete NAME", "", aliases=("remove",))
def delete(context: AnyContext, rest: str) -> None:
    _require_settled(context)
    if not rest:
        _choose(context, "delete", "Delete whom?", _deletable(context))
        return
    member, code = _member_and_code(context, rest)
    _require_deletable(context, member)
    warning = f"Delete {called(context.avatar, member)}, with their sheet and XP?"
    command = f"character delete {member.name or member.number}"
    if context.confirmed(command, code, warning, about=str(member.number)):
        operations.remove(context.action, context.system, context.avatar, member)


def _member_and_code(context: AnyContext, text: str) -> tuple[Member, str]:
    try:
        return _named(context, text, whole=False), ""
    except NotFound:
        name, _, code = text.rpartition(" ")
        if not name:
            raise
        return _named(context, name, whole=False), code
