"""A rulebook on the HUD."""

from collections.abc import Callable
from typing import Any, ClassVar

from engine import scenes
from engine.refusal import Refusal
from engine.rulebook import editing, queries
from engine.rulebook.mistakes import RuleFailed
from engine.rulebook.model import Rulebook
from engine.rulebook.ruleset import BookRuleset
from engine.rulebook.sheets import book_of, person_of
from engine.rulebook.state import HP, BookRules, BookSheet, BookState, BookTable
from service.play import prompts
from service.play.action import Action
from service.play.command import Commands
from service.play.context import AnyContext
from service.play.guide import Guide
from service.play.menus import Button
from service.play.scene_kit import SceneKit
from service.play.system import System
from service.realm.shelf import colour_of
from service.systems.rulebook import actions, faults, main_die, odds, sheet, status
from service.systems.rulebook.commands import commands_of
from service.systems.rulebook.line import line_of
from service.systems.rulebook.wording import WORDINGS
from service.text import clip

# A title in another alphabet could otherwise push "Your turn" off the end of the hover text.
_HOVER_TITLE_BYTES = 60


class BookSystem(System[BookSheet, BookRules, BookState]):
    """`book` gives any version by its number, and `version` is the one in force."""

    wordings: ClassVar = WORDINGS
    personal_kinds = System.personal_kinds | {"sheet"}

    def __init__(
        self, name: str, channel: int, version: int, book: Callable[[int], Rulebook]
    ) -> None:
        self.version, self._book = version, book
        self._earlier: dict[int, BookSystem] = {}
        self.book = current = book(version)
        self.ruleset = BookRuleset(name, current.title, book)
        self.channel, self.colour, self.script = channel, colour_of(channel), f"{name}.lsl"
        self.die_sides = main_die.pictured(current)
        self.commands = commands_of(current)
        self.sheet_schema = sheet.schema_of(current)
        self.scenes = SceneKit()
        self.scenes.npc_fields = (HP, *current.choices, *current.stats)
        self.guide = Guide(
            about=current.about,
            hint="As {0}, choose Challenge and pick {1}. Accept as {1}. Then take turns: click "
            "the dice, and choose an action.",
            opening=((0, "challenge {1}"), (1, "accept")),
            moves=tuple(
                (seat, move) for move in ("answer default", "attack", "pass") for seat in (0, 1)
            ),
        )

    def commands_at(self, table: BookTable) -> Commands:
        return commands_of(book_of(table))

    def as_played(self, table: BookTable) -> "BookSystem":
        version = table.rules.version
        if version == self.version:
            return self
        if version not in self._earlier:
            self._earlier[version] = BookSystem(self.name, self.channel, version, self._book)
        return self._earlier[version]

    def default_roll(self, table: BookTable) -> str:
        return main_die.notation(book_of(table))

    def health(self, table: BookTable, who: str) -> str:
        return status.health(book_of(table), person_of(table, who).sheet)

    def summary(self, table: BookTable, who: str) -> str:
        return status.summary(table, who)

    def npc_summary(self, table: BookTable, npc: str) -> str:
        return status.npc_summary(table, npc)

    def hover(self, table: BookTable, key: str) -> str:
        if scenes.is_gm(table, key):
            return super().hover(table, key)
        title = clip(self.title, _HOVER_TITLE_BYTES)
        lines = [title, *status.hover_lines(table, key), prompts.situation(table, key)]
        return "|".join(lines).strip("|")

    def status(self, table: BookTable, who: str, viewer: str) -> list[str]:
        first, *fight = super().status(table, who, viewer)
        if table.rules.version != self.version:
            fight.append(f"This fight keeps version {table.rules.version} of the rules.")
        return [first, *status.details(table, who), *fight]

    def line(self, table: BookTable) -> str:
        return line_of(table)

    def buttons(self, context: AnyContext) -> list[Button]:
        return actions.buttons(context)

    def attack_targets(self, context: AnyContext) -> list[str]:
        table = context.table
        attack = queries.obvious_attack(table, context.me)
        if attack is None or not attack.aim.foes:
            return []
        return queries.legal_targets(table, context.me, attack.name)

    def require_odds(self, context: AnyContext, who: str) -> None:
        odds.require_odds(context.table, context.me, who)

    def odds_line(self, context: AnyContext, who: str) -> str:
        return odds.line(context.table, context.me, who)

    def on_refusal(self, context: AnyContext, refusal: Refusal) -> None:
        if isinstance(refusal, RuleFailed):
            version = context.table.rules.version
            faults.tell_staff(context.action, self, version, refusal.line, refusal.problem)

    def on_logged(self, action: Action, table: BookTable) -> None:
        for event in table.events:
            if event.kind == "fault":
                faults.tell_staff(action, self, table.rules.version, **event.facts)

    def sheet_view(self, table: BookTable, key: str) -> dict[str, Any]:
        return sheet.view(table, key)

    def edit(self, table: BookTable, key: str, changes: dict[str, Any]) -> None:
        editing.edit(table, key, changes)
