"""Finding one's way: the greeting, the main menu, status and help."""

from service.hud.commands import paging, rolling, scenes, verifying
from service.hud.commands.pages import fight_to_link
from service.play import character_names, scene_menu, scene_wording
from service.play.command import Commands, split_verb
from service.play.context import AnyContext
from service.play.menus import Button
from service.text import is_key

_opening, _looking, _helping = Commands(), Commands(), Commands()


@_opening.add("hello", "", automatic=True)
def hello(context: AnyContext, rest: str) -> None:
    system = context.system
    # The character whom their display name resembled may have gone, or come back.
    context.avatar.namesake = character_names.is_namesake(context.action.tx, context.avatar)
    context.tell(f"{system.title} is ready. Click the dice, or type: {system.typed('help')}")
    _tell_status(context, context.me)
    _show_prompt(context, spell_out=True)


@_opening.add("sync", "", automatic=True)
def sync(context: AnyContext, rest: str) -> None:
    if context.fresh:
        _tell_status(context, context.me)
    if context.fresh or context.has_mail:
        _show_prompt(context, spell_out=context.fresh)


def _show_prompt(context: AnyContext, spell_out: bool) -> None:
    context.menu = prompt = context.system.prompt(context)
    if prompt and spell_out:
        typed = [context.system.typed(context.readable(b.command)) for b in prompt.buttons[:3]]
        context.tell(f"{prompt.text.replace('|', ' ')} Type: {' or '.join(typed)}")


@_opening.add("menu", "what you can do now")
def menu(context: AnyContext, rest: str) -> None:
    system = context.system
    prompt = system.prompt(context)
    buttons = [*(prompt.buttons if prompt else ()), *system.buttons(context)]
    buttons += scene_menu.main_buttons(context)
    buttons += [
        Button(command.button, command.name)
        for command in context.commands
        if command.button
        and (context.staff or not command.staff)
        and (command.when is None or command.when(context))
    ]
    if system.scenes.opens and context.table.fight is None:
        buttons.append(Button(system.scenes.opens, "newscene"))
    first_of_each = {button.command: button for button in reversed(buttons)}
    text = prompt.text if prompt else system.hover(context.table, context.me)
    context.show(text, [button for button in buttons if first_of_each[button.command] is button])


@_looking.add("status [who]", "a character's sheet and fight", aliases=("sheet",), button="Status")
def status(context: AnyContext, rest: str) -> None:
    _tell_status(context, context.who(rest) if rest else context.me, f"status {rest}".strip())


def _tell_status(context: AnyContext, who: str, source: str = "status") -> None:
    system = context.system
    own = who == context.me or not is_key(who)
    table = context.table if own else context.action.table_of(system, who)
    first, *rest = system.status(table, who, context.me)
    if is_key(who) and (xp := table.character(who).xp):
        first += f" {xp:,} XP."
    context.tell_pages([first, *rest, *scene_wording.marks(table)], source)


@_looking.add("look", "", button="Look up…")
def look(context: AnyContext, rest: str) -> None:
    if rest == "name":
        context.ask("status", "Whose status? Type a name.")
        return
    context.pick("Look up whom?", "status", [avatar.key for avatar in context.nearby()], "look")
    others = [Button("By name…", "look name"), Button("Receipt…", "verify")]
    others.append(Button("Odds…", "odds"))
    if fight_to_link(context):
        others.append(Button("Fight page", "link"))
    if context.menu:
        context.show("Look up whom or what?", [*others, *context.menu.buttons], "look")


@_helping.add("help [command]", "this list", aliases=("?", "commands"), button="Help")
def show_help(context: AnyContext, rest: str) -> None:
    if rest.casefold() in ("dice", "roll", "r"):
        rolling.show_spellings(context)
        return
    verb, after = split_verb(rest)
    if not context.commands.get(verb):
        verb, after = split_verb(
            f"scene {verb}" if verb in scenes.HELP else scenes.SHORT_FORMS.get(verb, verb)
        )
    if verb == "scene" and (line := scenes.HELP.get(after.casefold())):
        context.tell(context.system.typed(line))
        return
    if rest:
        listed = [context.commands.find(verb)]
    else:
        listed = [c for c in context.commands if c.help and (context.staff or not c.staff)]
    lines = [f"{context.system.typed(command.usage)}: {command.help}" for command in listed]
    context.tell_pages(lines, f"help {rest}".strip())


# In the order in which the menu and the help list them.
commands = Commands(
    _opening, rolling.commands, _looking, verifying.commands, paging.commands, _helping
)
