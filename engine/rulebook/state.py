"""What is remembered under a rulebook. It is stored as it is, so a new field needs a default."""

from typing import Annotated, Any, Literal

from msgspec import Struct

from engine.rules import Rules, within
from engine.state import Exit, Sheet
from engine.table import Table

HP = "hp"


class BookRules(Rules, frozen=True):
    version: Annotated[int, within(1, 1_000_000, "Which upload of the rulebook is played")] = 1


class Borne(Struct, omit_defaults=True):
    """An effect on someone. With no `turns` or `until` it ends with a fight, unless `lasting`."""

    name: str
    giver: str | None = None
    stacks: int = 1
    potency: int = 0
    turns: int | None = None
    # The fight's turn in which it was given, which does not count.
    given: int = -1
    until: int | None = None
    lasting: bool = False


class BookSheet(Sheet, omit_defaults=True):
    """Nothing is deleted for being unknown to the rulebook: another version may know it."""

    # Only what someone has set. The rest are at their start.
    stats: dict[str, int] = {}
    choices: dict[str, list[str]] = {}
    # Every pool but hp.
    pools: dict[str, int] = {}
    maxima: dict[str, int] = {}
    # By pool, when its next refill by the clock began.
    refilling: dict[str, int] = {}
    effects: list[Borne] = []
    # By action, when its cooldown by the clock ends.
    ready_at: dict[str, int] = {}
    # The character's, copied here between fights, so that an award changes no fight under way.
    xp: int = 0
    # Struck by an opening blow, and has not clicked since.
    ambushed: bool = False
    # For an NPC, the full health that its GM gave it in place of the rulebook's formula.
    set_max_hp: int = 0

    def left(self, pool: str) -> int:
        return self.hp if pool == HP else self.pools.get(pool, 0)

    def most(self, pool: str) -> int:
        return self.max_hp if pool == HP else self.maxima.get(pool, 0)

    def borne(self, effect: str) -> Borne | None:
        for borne in self.effects:
            if borne.name == effect:
                return borne
        return None


class Frame(Struct, omit_defaults=True):
    """How far a list of steps has got."""

    block: str
    at: int = 0
    # Who is still to be asked by the step at `at`.
    asking: list[str] | None = None
    # The results of an outer roll, which come back once this block's own roll is done with.
    outer: dict[str, int] | None = None


class Job(Struct, omit_defaults=True):
    """One rule being played for one actor and target. It ends as one event.

    One of the kind "after" has no steps, and only raises the event that it is named for.
    """

    kind: Literal["attack", "action", "trigger", "after"]
    # The action; or for a trigger, the effect or option whose rule it is.
    name: str
    title: str
    actor: str
    target: str | None
    stack: list[Frame]
    values: dict[str, int] = {}
    # What set a trigger off.
    on: str = ""
    giver: str | None = None
    potency: int = 0
    chooser: str | None = None
    aimed_at: str | None = None
    begun: bool = False
    defended: bool = False
    rerolls: int = 0
    outcome: int | None = None
    # Whether a step has reached the target, and what an outcome row says in place of that.
    landed: bool = False
    hit: bool | None = None
    # The facts of its event, so far.
    throws: list[dict[str, Any]] = []
    changes: list[dict[str, Any]] = []
    lines: list[str] = []


class Work(Struct, omit_defaults=True):
    """All that follows from an action, or from a moment of the fight such as a turn's start."""

    # The first is being played.
    jobs: list[Job] = []
    # Those that it has set off, which come straight after it.
    raised: list[Job] = []
    starts_turn: bool = False
    # False at moments when the fight cannot wait for an answer.
    may_ask: bool = False
    # The result of a roll that serves for every target.
    shared: dict[str, int] = {}
    # Who has dropped to 0, and who is to leave once the jobs are done.
    fallen: list[str] = []
    leaving: dict[str, Exit] = {}
    # Effects just given, as (bearer, effect). The action that gave one does not set it off.
    fresh: list[tuple[str, str]] = []


class Standing(Struct, omit_defaults=True):
    """What a fight remembers of one fighter."""

    entered: int
    turns: int = 0
    # By action, the last of their own turns in which it is still cooling down.
    cooling: dict[str, int] = {}
    hurt_by: str | None = None


class BookState(Struct, omit_defaults=True):
    fighters: dict[str, Standing] = {}
    ambush: bool = False
    # How many turns have begun, and what is left of this one and has been done in it.
    turn: int = 0
    slots: dict[str, int] = {}
    used: list[str] = []
    # What the open question has interrupted.
    waiting: Work | None = None
    # True while several leave at once, so that the last of them is not made the winner.
    settling: bool = False


BookTable = Table[BookSheet, BookRules, BookState]
