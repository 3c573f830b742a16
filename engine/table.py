"""Everything a move may look at or change, and the hooks by which a system shapes a fight."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from copy import deepcopy
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from msgspec import convert

from engine.dice import Dice, Roll
from engine.names import look
from engine.refusal import Refusal
from engine.rules import CommonRules, RulesT, rules_in_force
from engine.state import (
    Answer,
    Avatar,
    Character,
    Document,
    Event,
    Exit,
    Fight,
    Fighter,
    Question,
    Sheet,
    SheetT,
    StateT,
)

LedgerT = TypeVar("LedgerT", bound=Document)


class World(Protocol):
    """One system's state in one realm. Asking for a document twice gives the same object."""

    def avatar(self, key: str) -> Avatar | None: ...

    def character(self, key: str) -> Character[Any] | None: ...

    def fight(self, fight_id: str) -> Fight[Any] | None: ...

    def ledger(self, name: str, ledger_type: type[LedgerT]) -> LedgerT:
        """State shared between characters, such as a faction's posts. Blank until changed."""

    def ledger_names(self) -> list[str]:
        """The names of the ledgers that are stored."""

    def new_fight_id(self) -> str: ...

    def add_fight(self, fight: Fight[Any]) -> None: ...


class Table(Generic[SheetT, RulesT, StateT]):
    """What one move works on: the state, the rules, the dice, the time, and at most one fight."""

    common: CommonRules
    rules: RulesT

    def __init__(
        self,
        ruleset: Ruleset[SheetT, RulesT, StateT],
        world: World,
        dice: Dice,
        now: int,
        rule_changes: str = "{}",
    ) -> None:
        self.ruleset = ruleset
        self.world = world
        self.dice = dice
        self.now = now
        self.events: list[Event] = []
        self.fight: Fight[StateT] | None = None
        self.turn_began = False
        # By avatar, the number and name of a benched character that this move is about.
        self.visited: dict[str, tuple[int, str]] = {}
        # Steps taken and dice thrown for rules that a realm wrote, which must not run for ever.
        self.effort = 0
        self._rule_changes = rule_changes
        self._use_rules(rule_changes)

    def _use_rules(self, changes: str) -> None:
        self.common, self.rules = self.ruleset.rules_under(changes)

    def sit(self, fight: Fight[StateT]) -> Fight[StateT]:
        """Make this move about `fight`, under the rules that it began with."""
        self.fight = fight
        self._use_rules(fight.rules)
        return fight

    def open_fight(self, region: str) -> Fight[StateT]:
        fight = Fight(
            id=self.world.new_fight_id(),
            system=self.ruleset.name,
            region=region,
            rules=self._rule_changes,
            opened=self.now,
            last_active=self.now,
            state=self.ruleset.state_type(),
        )
        self.world.add_fight(fight)
        return self.sit(fight)

    def require_fight(self) -> Fight[StateT]:
        if self.fight is None or self.fight.phase == "over":
            raise Refusal("not_fighting", f"You are not in a fight. {self.ruleset.how_to_start}")
        return self.fight

    def fight_of(self, key: str) -> Fight[StateT] | None:
        fight_id = self.character(key).fight
        return self.world.fight(fight_id) if fight_id else None

    def require_out_of_fights(self, key: str) -> None:
        """For staff, before they do someone lasting harm."""
        if self.fight_of(key):
            raise Refusal(
                "busy",
                f"{self.name(key)} is in another fight. Take them out of it, or wait for its end.",
            )

    def avatar(self, key: str) -> Avatar:
        """To look at only. Its `shown` is their character's name, if that has one."""
        avatar = self.world.avatar(key) or Avatar(key=key)
        if key in self.visited:
            return avatar.called(self.visited[key][1])
        return avatar.playing(self.ruleset.name)

    def character(self, key: str) -> Character[SheetT]:
        """A player's character, or one made up around the sheet of an NPC of this scene."""
        fight = self.fight
        if fight and fight.judge and key in (npcs := self.ruleset.npc_sheets(fight)):
            # A stored fight does not know its system's sheet type, so it holds plain JSON.
            npcs[key] = convert(npcs[key], self.ruleset.sheet_type)
            return Character(avatar=key, sheet=npcs[key], fight=fight.id)
        character = self.world.character(key)
        if character is None:
            raise Refusal(
                "no_character",
                f"{self.name(key)} has no character in {self.ruleset.title} yet. "
                "Ask them to wear the HUD.",
            )
        return character

    def sheet(self, key: str) -> SheetT:
        return self.character(key).sheet

    def name(self, who: str | None) -> str:
        """What to call someone in chat, with the username where two fighters look alike."""
        if who is None:
            return "Staff"
        fighters = self.fight.fighters if self.fight else []
        if self.fight and self.fight.requests:
            fighters = fighters + [request.fighter for request in self.fight.requests]
        fighter = next((each for each in fighters if each.id == who), None)
        if fighter is None:
            avatar = self.avatar(who)
            name, username = avatar.shown, avatar.username
        else:
            name, username = fighter.name, fighter.username
        looks = look(name)
        for other in fighters:
            if other.id != who and look(other.name) == looks and username:
                return f"{name} ({username})"
        return name

    def emit(
        self,
        kind: str,
        actor: str | None = None,
        target: str | None = None,
        rolls: Sequence[Roll] = (),
        audience: list[str] | None = None,
        **facts: Any,
    ) -> Event:
        event = Event(kind, self.now, actor, target, list(rolls), facts, audience)
        self.events.append(event)
        if self.fight:
            self.fight.last_active = self.now
        return event


AnyTable = Table[Any, Any, Any]


class Terms(NamedTuple):
    """What a system calls the parts of a scene. Programs rely on the last three."""

    gm: str = "GM"
    scene: str = "scene"
    # As in "run by Ann".
    run: str = "run"
    to_open: str = "scene open"
    to_close: str = "scene end"
    # The refusal code for anyone but the GM, the first event's kind, and the start of an NPC's id.
    not_gm: str = "not_gm"
    opening: str = "scene"
    npc_prefix: str = "npc-"


class Ruleset(ABC, Generic[SheetT, RulesT, StateT]):
    """A rule system, as the shared fight machinery sees it. Most hooks do nothing by default."""

    name: str
    title: str
    sheet_type: type[SheetT]
    rules_type: type[RulesT]
    # What a fight remembers beyond its post order. Must be constructible with no arguments.
    state_type: type[StateT]
    ledger_type: type[Document] | None = None
    how_to_start = "Challenge someone to start one."
    # False for a system with no post order: then nothing is skipped and nothing lies idle.
    takes_turns = True
    # True where a second character would be a way round long wounds. A realm may still allow more.
    one_character = False
    terms = Terms()
    # The fields of a sheet in which play leaves a mark. A practice scene puts them back.
    lasting: tuple[str, ...] = ("hp", "max_hp")
    # Whether its rolls add `Fighter.bonus`, so that a GM's own effects may have a number.
    adds_marks = False

    def rules_under(self, changes_json: str) -> tuple[CommonRules, RulesT]:
        return rules_in_force(changes_json, self.name, self.rules_type)

    @abstractmethod
    def new_sheet(self, rules: RulesT) -> SheetT: ...

    @abstractmethod
    def reset(self, table: Table[SheetT, RulesT, StateT], character: Character[SheetT]) -> None:
        """Full health, no wounds or effects. Level, role and stats stay."""

    def allows_ambush(self, rules: RulesT) -> bool:
        """Whether a fight can be forced on someone, so that being in a scene is a shelter."""
        return False

    def refresh(self, character: Character[SheetT], rules: RulesT, now: int) -> None:
        """Bring a sheet just read up to the present: recovery, changed tables."""

    def check_fit(self, table: Table[SheetT, RulesT, StateT], key: str) -> None:
        """Refuse if this character cannot enter a fight now."""

    def is_dead(self, character: Character[SheetT]) -> bool:
        """The dead cannot be switched to, and keep their place until staff release it."""
        return False

    def unsettled(self, table: Table[SheetT, RulesT, StateT], key: str) -> str:
        """A sentence on what is open outside any fight and bars a switch or rename, if anything."""
        return ""

    def lasting_harm(self, table: Table[SheetT, RulesT, StateT], key: str) -> str:
        """What a player would escape by deleting this character, as in "is hurt", if anything."""
        healed = deepcopy(table.character(key))
        self.reset(table, healed)
        return "" if healed.sheet == table.sheet(key) else "has not recovered yet"

    def obligation(self, table: Table[SheetT, RulesT, StateT], key: str) -> str:
        """What a player would shed by deleting this character, other than harm: "holds a post"."""
        return ""

    def on_switch(self, table: Table[SheetT, RulesT, StateT], key: str, left: SheetT) -> None:
        """Another character has become active. Carry over from `left` what follows the avatar."""

    def is_sound(self, fight: Fight[StateT]) -> bool:
        """Whether a fight from a backup names only what is in it."""
        return True

    def is_beaten(self, table: Table[SheetT, RulesT, StateT], key: str) -> bool:
        """Whether a sheet that staff have edited takes its fighter out."""
        return table.sheet(key).hp <= 0

    def is_decided(self, table: Table[SheetT, RulesT, StateT]) -> bool:
        return len({fighter.side for fighter in table.require_fight().standing()}) < 2

    def on_click(self, table: Table[SheetT, RulesT, StateT], key: str) -> None:
        """The player has shown that they are at the keyboard."""

    def on_enter(self, table: Table[SheetT, RulesT, StateT], fighter: Fighter) -> None:
        """A fighter takes their place, at the start or as a latecomer."""

    def on_start(self, table: Table[SheetT, RulesT, StateT]) -> None:
        """Everyone has entered, and the first turn is next. The post order may still change."""

    def may_pass(self, table: Table[SheetT, RulesT, StateT], fighter: Fighter) -> bool:
        """Whether a pass now is no idling: they have acted this turn, or can do nothing."""
        return False

    def on_answer(
        self, table: Table[SheetT, RulesT, StateT], question: Question, answer: Answer
    ) -> None:
        """Go on with the move that asked. Either party may have been taken out meanwhile."""

    def on_new_round(self, table: Table[SheetT, RulesT, StateT]) -> None:
        """A round after the first is about to begin. The fighters may be put in a new order."""

    def on_turn_start(self, table: Table[SheetT, RulesT, StateT], fighter: Fighter) -> None:
        """A fighter's turn begins."""

    def on_turn_end(self, table: Table[SheetT, RulesT, StateT], fighter: Fighter) -> None:
        """A turn is over, whether played, skipped or cut short by leaving."""

    def on_out(
        self, table: Table[SheetT, RulesT, StateT], fighter: Fighter, how: Exit, by: str | None
    ) -> None:
        """A fighter has left the fight."""

    def on_pass_over(self, table: Table[SheetT, RulesT, StateT]) -> None:
        """Staff have used skip in a system with no post order. End its phase, or the like."""
        raise Refusal("no_turn", "Nobody is on turn, so there is nothing to skip.")

    def on_end(self, table: Table[SheetT, RulesT, StateT]) -> None:
        """The fight is about to end, for whatever reason."""

    def on_scene_open(self, table: Table[SheetT, RulesT, StateT]) -> None:
        """A GM has opened a scene, and nobody is in it yet."""

    def npc_sheets(self, fight: Fight[StateT]) -> dict[str, Any]:
        """Where a scene keeps its NPCs' sheets, by id."""
        return fight.npcs

    def stock_npcs(self, rules: RulesT) -> dict[str, dict[str, Any]]:
        """The rules' own ready-made NPCs: by name, how each differs from a newcomer."""
        return {"Guard": {}}

    def set_npc_health(self, sheet: SheetT, hp: int) -> None:
        """Give an NPC this much health, whatever the rules would give a player."""
        sheet.hp = sheet.max_hp = hp

    def body(self, table: Table[SheetT, RulesT, StateT], who: str) -> Sheet:
        """What a GM heals and harms. It is only read: `set_health` changes it."""
        return table.sheet(who)

    def set_health(self, table: Table[SheetT, RulesT, StateT], fighter: Fighter, hp: int) -> None:
        """The GM has healed or harmed someone. Whoever `is_beaten` after this is taken out."""
        table.sheet(fighter.id).hp = hp

    def effects(self, table: Table[SheetT, RulesT, StateT], fighter: Fighter) -> dict[str, bool]:
        """The rules' own effects that a GM may give or end, and whether this fighter has each."""
        return {}

    def set_effect(
        self, table: Table[SheetT, RulesT, StateT], fighter: Fighter, name: str, on: bool
    ) -> None:
        """Give or end one of `effects`. The ruling is the table's last event."""

    def on_erase(self, table: Table[SheetT, RulesT, StateT], key: str) -> None:
        """A character, already out of any fight, is about to be deleted. Drop references to it."""

    def on_forfeit_confirmed(self, table: Table[SheetT, RulesT, StateT], key: str, by: str) -> None:
        """Staff have allowed the lasting harm that `Character.forfeit_to` was holding back."""
