"""The GM's menu, and the GM's part of the main menu."""

from functools import partial

from engine import entering, scenes
from engine.refusal import Refusal
from service.play import scene_wording
from service.play.context import AnyContext
from service.play.fight_commands import allowed
from service.play.menus import Button, Menu, legal_buttons, pages
from service.play.npc_names import ready_made

# More would crowd an NPC's moves off the main menu's first page.
_MOST_NPC_PAGES = 3


def _is_ready(context: AnyContext) -> bool:
    takes_turns = context.table.ruleset.takes_turns
    return takes_turns and allowed(partial(scenes.require_ready, context.table, context.me))


def _has_room(context: AnyContext) -> bool:
    table = context.table
    return not table.ruleset.takes_turns or allowed(partial(entering.require_room, table))


def main_buttons(context: AnyContext) -> list[Button]:
    if not scenes.is_gm(context.table, context.me):
        return []
    buttons = legal_buttons(
        (_is_ready(context), "Begin", "begin"),
        (context.table.ruleset.takes_turns, "Scene…", "scene"),
    )
    if _has_room(context):
        # Each page of a long list has a button, which saves the click on Next.
        later = range(2, min(len(pages(npc_menu(context))), _MOST_NPC_PAGES) + 1)
        buttons.append(Button("Add NPC…", "scene add"))
        buttons += [Button(f"Add NPC {page}…", f"page {page} scene add") for page in later]
    return buttons


def npc_menu(context: AnyContext) -> Menu:
    names = ready_made(context.action.realm, context.system, context.table)
    buttons = [Button(name, f"scene add {name}") for name in names]
    return Menu("Add which NPC?", [Button("Type it…", "scene add ?"), *buttons], "scene add")


def ruling_buttons(context: AnyContext) -> list[Button]:
    """What the GM can do in any system, whether or not it has a post order."""
    scene = scenes.require_gm(context.table, context.me)
    begun = scene.phase != "gathering" or not context.table.ruleset.takes_turns
    rulings = [Button("Heal, harm…", "scene rule")] * bool(begun and scene.standing())
    return [*rulings, Button("Hand over…", "scene hand")]


def show(context: AnyContext) -> None:
    table = context.table
    scene = scenes.require_gm(table, context.me)
    standing = scene.standing()

    buttons = legal_buttons(
        (_is_ready(context), "Begin", "begin"),
        (_has_room(context), "Add NPC…", "scene add"),
        (any(fighter.npc for fighter in standing), "Edit NPC…", "scene edit"),
        (scene.phase == "gathering" and len(standing) > 1, "Sides…", "scene side"),
    )
    buttons += context.system.scenes.buttons(context) + ruling_buttons(context)
    buttons += legal_buttons(
        (not scene.quiet, "Quiet", "scene quiet on"),
        (scene.quiet, "Not quiet", "scene quiet off"),
        (bool(standing), "Remove…", "scene remove"),
        (True, "End scene…", "scene end ?"),
    )
    context.show("|".join(scene_wording.notes(context.system, table)), buttons, "scene")


def show_again(context: AnyContext) -> None:
    """Setting up takes several steps, so a click leads back to the GM's menu."""
    table = context.table
    setting_up = table.fight and table.fight.phase == "gathering" and table.ruleset.takes_turns
    if setting_up and not context.typed:
        show(context)


def pick_fighter(context: AnyContext, question: str, verb: str, ids: list[str]) -> None:
    if not ids:
        raise Refusal("nobody", f"There is nobody to {verb} now. See: status")
    context.pick(question, f"scene {verb}", ids)
