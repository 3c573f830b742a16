"""What a rule system gives the service: its commands, its menus, its words and its sheet."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple

import msgspec
from marshmallow import Schema

from engine import order, scenes
from engine.phrases import duration
from engine.refusal import Refusal
from engine.rules import RulesT
from engine.state import Event, Fight, Fighter, SheetT, StateT
from engine.table import Ruleset, Table
from service.play import prompts, scene_wording, wording
from service.play.action import ANNOUNCER_CHANNEL, Action
from service.play.guide import Guide
from service.play.menus import Button, Menu
from service.play.odds import OddsTable
from service.play.scene_kit import SceneKit
from service.realm import Realm
from service.text import is_key
from service.text.names import Candidate

if TYPE_CHECKING:
    from service.play.command import Commands
    from service.play.context import Context

Wording = Callable[[Any, Event], str]


class Card(NamedTuple):
    """What any spectator may know of one fighter. A part with nothing to say is empty."""

    # The name of their side, where sides have names.
    side: str
    # Such as "down" or "yielded". Empty while they are fit and fighting.
    state: str
    # "NPC", or which player a vehicle belongs to. Empty for a player's own character.
    whose: str


class System(ABC, Generic[SheetT, RulesT, StateT]):
    ruleset: Ruleset[SheetT, RulesT, StateT]
    commands: Commands
    # The file in lsl/, and the chat channel that it listens on.
    script: str
    channel: int
    # The colour of its HUD and of its panel's picture, and the sides of the die in that picture.
    colour = "#8a6d3b"
    die_sides = 20
    # The fields that staff may change. None is required.
    sheet_schema: type[Schema]
    # By kind of event, on top of the shared wording.
    wordings: ClassVar[Mapping[str, Wording]] = {}
    # Kinds that are told to the player rather than said aloud.
    personal_kinds: ClassVar[frozenset[str]] = frozenset({"afk"})
    # What it adds to the shared scene.
    scenes = SceneKit()
    # How a newcomer is shown round at the practice table.
    guide: Guide | None = None
    # Kinds of event that leave their target's fate open, and kinds that settle it. A fight's page
    # shows the second, even if they come after the fight is over.
    opens_fate: ClassVar[frozenset[str]] = frozenset()
    settles_fate: ClassVar[frozenset[str]] = frozenset()
    # Its characters and history can still be read, and fights under way finished, but no more.
    retired = False

    @property
    def name(self) -> str:
        return self.ruleset.name

    @property
    def title(self) -> str:
        return self.ruleset.title

    @property
    def fight_name(self) -> str:
        """What its fights are called, to follow a word such as "your"."""
        return f"{self.title} fight"

    @property
    def link_channel(self) -> int:
        return ANNOUNCER_CHANNEL - self.channel

    def most_characters(self, realm: Realm) -> int:
        """How many one player may have."""
        usual = 1 if self.ruleset.one_character else realm.max_characters
        return realm.max_characters_in.get(self.name, usual)

    def typed(self, command: str) -> str:
        return f"/{self.channel} {command}"

    def commands_at(self, table: Table[SheetT, RulesT, StateT]) -> Commands:
        """Its commands under this table's rules, which in a fight are those it began with."""
        return self.commands

    def as_played(self, table: Table[SheetT, RulesT, StateT]) -> System[SheetT, RulesT, StateT]:
        """Whose `sheet_schema` fits this table. A fight may keep a version with other fields."""
        return self

    def on_refusal(self, context: Context[SheetT, RulesT, StateT], refusal: Refusal) -> None:
        """A command was refused and its changes dropped. What is done here is committed."""

    def on_logged(self, action: Action, table: Table[SheetT, RulesT, StateT]) -> None:
        """The table's events have been logged and delivered, and the commit is next."""

    @abstractmethod
    def health(self, table: Table[SheetT, RulesT, StateT], who: str) -> str:
        """A few characters for how a fighter is doing, such as `2/3 HP`."""

    @abstractmethod
    def summary(self, table: Table[SheetT, RulesT, StateT], who: str) -> str:
        """A sheet on one line, without the name."""

    def npc_summary(self, table: Table[SheetT, RulesT, StateT], npc: str) -> str:
        """As `summary`, for the GM who sets the NPC's numbers and needs to see them."""
        return self.summary(table, npc)

    def card(self, fight: Fight[StateT], fighter: Fighter) -> Card:
        """Read from the fight alone, so that it stays true after the sheets have moved on."""
        state = {"standing": "", "removed": "taken out"}.get(fighter.state, fighter.state)
        away = fighter.away and fight.phase != "over"
        return Card("", state or "away" * away, "NPC" * fighter.npc)

    def verdict(self, fight: Fight[StateT]) -> str:
        """A sentence on who won, where `fight.winners` does not tell it."""
        return ""

    def default_roll(self, table: Table[SheetT, RulesT, StateT]) -> str:
        return "d20"

    def word(self, table: Table[SheetT, RulesT, StateT], event: Event) -> str:
        """One event as a sentence or two. It runs after the move, so use the event's facts."""
        if event.kind in self.wordings:
            return self.wordings[event.kind](table, event)
        return scene_wording.word(self, table, event) or wording.word(self, table, event)

    def line(self, table: Table[SheetT, RulesT, StateT]) -> str:
        """The action's one line of chat, less the receipt, from its worded events."""
        texts = [event.text for event in table.events if event.audience is None and event.text]
        return " ".join(filter(None, [*texts, wording.whose_turn(table)])) if texts else ""

    def news(self, table: Table[SheetT, RulesT, StateT], event: Event) -> tuple[str, str] | None:
        """The field of `Announce` that governs this event, and what the region would hear.

        Apart from avatars' names, news must hold no text that a player chose.
        """
        return wording.news(table, event)

    def nudge(self, table: Table[SheetT, RulesT, StateT], key: str) -> str:
        """What this action now asks of another player, if anything."""
        return prompts.nudge(self, table, key)

    def prompt(self, context: Context[SheetT, RulesT, StateT]) -> Menu | None:
        """A question that waits for this player. It opens by itself when their mail arrives."""
        return prompts.open_question(context)

    def buttons(self, context: Context[SheetT, RulesT, StateT]) -> list[Button]:
        """Buttons for the top of the main menu, before those that commands declare."""
        return []

    def attack_targets(self, context: Context[SheetT, RulesT, StateT]) -> list[str]:
        """Whom the player could strike now, on their turn in a fight that is under way."""
        try:
            attacker = order.require_turn(context.table, context.me)
        except Refusal:
            return []
        return [target.id for target in order.targets(context.table.require_fight(), attacker)]

    def also_called(self, context: Context[SheetT, RulesT, StateT], text: str) -> list[Candidate]:
        """Whom the text may mean in this system's own terms, when it is nobody's name."""
        return []

    def hover(self, table: Table[SheetT, RulesT, StateT], key: str) -> str:
        """A `|` breaks the line."""
        gm = self.ruleset.terms.gm
        state = gm[0].upper() + gm[1:] if scenes.is_gm(table, key) else self.health(table, key)
        return f"{self.title}|{state}|{prompts.situation(table, key)}".strip("|")

    def status(self, table: Table[SheetT, RulesT, StateT], who: str, viewer: str) -> list[str]:
        lines = [f"{table.name(who)}: {self.summary(table, who)}."]
        if is_key(who) and (left := table.character(who).afk_until - table.now) > 0:
            lines[0] += f" Away from the keyboard for up to {duration(left)}."
        return lines + wording.fight_status(self, table) + scene_wording.notes(self, table)

    def odds(self, rules: RulesT) -> list[OddsTable]:
        """Exact odds under these rules, for the odds page."""
        return []

    def require_odds(self, context: Context[SheetT, RulesT, StateT], who: str) -> None:
        """Refuse if `odds_line` would. A menu asks this of everyone near, so it must be quick."""
        self.odds_line(context, who)

    def odds_line(self, context: Context[SheetT, RulesT, StateT], who: str) -> str:
        """The player's chances against `who`, on one line."""
        raise Refusal("no_odds", f"{self.title} has no odds to give.")

    def sheet_view(self, table: Table[SheetT, RulesT, StateT], key: str) -> dict[str, Any]:
        """The sheet as the admin API shows it: flat, with `hp` and `max_hp`."""
        view: dict[str, Any] = msgspec.to_builtins(table.sheet(key))
        return view

    def edit(self, table: Table[SheetT, RulesT, StateT], key: str, changes: dict[str, Any]) -> None:
        """Apply what `sheet_schema` has loaded."""
        sheet = table.sheet(key)
        for name, value in changes.items():
            setattr(sheet, name, value)
        if sheet.hp > sheet.max_hp:
            raise Refusal("bad_value", f"hp: must be from 0 to {sheet.max_hp} for this character.")


AnySystem = System[Any, Any, Any]
