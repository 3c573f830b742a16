"""What is remembered between moves. It is stored as it is, so a new field needs a default.

Where a struct has `omit_defaults`, a field at its default takes no room in the store. Changing
such a default changes what stored documents mean.
"""

from typing import Any, Generic, Literal, TypeVar

from msgspec import Struct, field, structs

from engine.dice import Roll

FORMAT_VERSION = 2

T = TypeVar("T")


def _always_written(default: T) -> T:
    """For the fields that a reader of backups may rely on. msgspec omits no factory's default."""
    return field(default_factory=lambda: default)


class Document(Struct, kw_only=True):
    """Something stored on its own."""

    v: int = _always_written(FORMAT_VERSION)


class Avatar(Document, omit_defaults=True):
    key: str
    username: str = _always_written("")
    name: str = _always_written("")
    region: str = _always_written("")
    # Goes into the dice, so that repeating a request's id cannot repeat its roll.
    actions: int = _always_written(0)
    banned: bool = _always_written(False)
    # By system, a copy of their characters' names, the active one first and "" for the unnamed.
    # Naming or finding someone then needs no sheet. A system with no names is left out.
    characters: dict[str, list[str]] = {}
    # Their display name is like another player's character's, so their username goes with it.
    namesake: bool = False
    # The stand-in key under which staff prepared their sheets, before they first wore a HUD.
    waited_as: str = ""
    # Whether the HUD that they last used is new enough to pair.
    can_pair: bool = False

    @property
    def shown(self) -> str:
        if self.namesake:
            return f"{self.name} ({self.username or self.key[:8]})"
        return self.name or self.username or self.key[:8]

    def character_names(self) -> list[str]:
        return [name for names in self.characters.values() for name in names if name]

    def called(self, name: str) -> "Avatar":
        """A copy to look at, under a character's name. With no name, the avatar as it is."""
        return structs.replace(self, name=name, namesake=False) if name else self

    def playing(self, system: str) -> "Avatar":
        """As `called`, under the name of their active character in this system."""
        names = self.characters.get(system)
        return self.called(names[0]) if names else self


class Sheet(Struct):
    """Each system adds its own fields."""

    hp: int
    max_hp: int


SheetT = TypeVar("SheetT", bound=Sheet)
StateT = TypeVar("StateT")


class Offer(Struct):
    """A GM's request that someone take their scene over."""

    fight: str
    # The scene's `handovers` when it was made. It is void once the scene has changed hands.
    handovers: int
    until: int


class Benched(Struct, Generic[SheetT]):
    """A character who is not being played now."""

    number: int
    name: str
    sheet: SheetT
    xp: int = 0


class Character(Document, Generic[SheetT], omit_defaults=True):
    """An avatar's active character in one system. Their others wait in the same document."""

    avatar: str
    sheet: SheetT
    # The fight they are in, invited to, asking to join, or judging.
    fight: str | None = _always_written(None)
    afk_until: int = _always_written(0)
    # Who beat them by forfeit, while the lasting harm from it waits for staff to confirm.
    forfeit_to: str | None = _always_written(None)
    # Empty for one that goes by the avatar's display name.
    name: str = ""
    xp: int = 0
    # Characters are numbered as they are made, and no number is used twice.
    number: int = 1
    made: int = 1
    others: list[Benched[SheetT]] = []
    # The last fight that they entered. It may go on after they are out of it.
    last_fight: str | None = None
    offered: Offer | None = None
    # Which of `forfeit_to`'s characters won. With 0, whichever is being played.
    forfeit_number: int = 0


Exit = Literal["defeated", "yielded", "forfeited", "removed", "fled"]


class Mark(Struct, frozen=True):
    """An effect that a GM has made up. It ends with the scene."""

    name: str
    bonus: int = 0


class Fighter(Struct, omit_defaults=True):
    # An avatar's key, or for an NPC any other id that is unique in the fight.
    id: str
    # Names are fixed on entry, so that renaming oneself mid-fight confuses nobody.
    name: str
    username: str
    side: str
    state: Literal["invited", "standing"] | Exit = _always_written("standing")
    npc: bool = _always_written(False)
    skips: int = _always_written(0)
    # When another player skipped them, which started the clock towards a forfeit.
    away_since: int | None = _always_written(None)
    # Skipped by staff, which starts no such clock.
    excused: bool = False
    # Whom they have attacked or joined against, in a system where that matters.
    foes: list[str] | None = None
    # The number of the player's character.
    character: int = 1
    # How many turns in a row they have passed with a foe to strike, and the round of the last.
    passes: int = 0
    passed_in: int = 0
    marks: tuple[Mark, ...] = ()
    # In a scene, the `Ruleset.lasting` fields of their sheet as they entered.
    came_with: dict[str, Any] | None = None
    # The health that they entered a scene with, if it was not full.
    entered_hurt: int | None = None

    @property
    def bonus(self) -> int:
        return sum(mark.bonus for mark in self.marks) if self.marks else 0

    @property
    def away(self) -> bool:
        """Skipped by anyone, and so no target until their player's next click."""
        return self.excused or self.away_since is not None


class JoinRequest(Struct):
    fighter: Fighter
    asked: int
    # The fighters who have said yes, and no.
    accepted: list[str] = []
    declined: list[str] = []


class Answer(Struct):
    option: str = ""
    # By fighter, where an amount was divided.
    shares: dict[str, int] = {}
    by_default: bool = False


class Question(Struct):
    """A fighter is to pick one of `options`, or else to divide `amount` among some fighters."""

    name: str
    who: str
    # The fighter whose move waits for the answer.
    by: str
    text: str
    until: int
    # The option that is taken, or the fighter who gets the whole amount, when time runs out.
    default: str
    # Each option's title, by its name.
    options: dict[str, str] = {}
    amount: int = 0
    among: list[str] = []
    # Whether the option that is picked is left out of the log, and so out of chat.
    secret: bool = False

    def default_answer(self) -> Answer:
        if self.amount:
            return Answer(shares={self.default: self.amount}, by_default=True)
        return Answer(self.default, by_default=True)


Motion = Literal["stop", "pause", "resume"]


class Fight(Document, Generic[StateT]):
    # Unguessable: it is also the address of the fight's public page.
    id: str
    system: str
    region: str
    # The realm's rule changes as they stood when the fight was opened, as JSON.
    rules: str
    opened: int
    last_active: int
    state: StateT
    # "gathering" is a judge's scene that has no post order yet.
    phase: Literal["challenge", "gathering", "active", "paused", "over"] = "challenge"
    # In post order. Those who are out stay listed, so that they cannot rejoin.
    fighters: list[Fighter] = []
    turn: str | None = None
    turn_started: int = 0
    round: int = 0
    paused_at: int = 0
    resume_asked: int = 0
    requests: list[JoinRequest] = []
    votes: dict[Motion, list[str]] = {}
    title: str = ""
    judge: str | None = None
    practice: bool = False
    quiet: bool = False
    winners: list[str] = []
    question: Question | None = None
    # The sheets of a scene's NPCs, by id. Read them with `Table.sheet`.
    npcs: dict[str, Any] = {}
    handovers: int = 0

    def fighter(self, fighter_id: str | None) -> Fighter | None:
        for fighter in self.fighters:
            if fighter.id == fighter_id:
                return fighter
        return None

    def standing(self) -> list[Fighter]:
        return [fighter for fighter in self.fighters if fighter.state == "standing"]

    def player_of(self, fighter: Fighter) -> str:
        """The avatar who acts for a fighter."""
        return self.judge if fighter.npc and self.judge else fighter.id

    def avatar_of(self, who: str) -> str:
        """As `player_of`, for an id."""
        fighter = self.fighter(who)
        return self.player_of(fighter) if fighter else who

    def played_by(self, avatar: str) -> list[Fighter]:
        return [fighter for fighter in self.standing() if self.player_of(fighter) == avatar]

    def attending(self) -> list[str]:
        """The avatars still tied to it: standing, invited, asking to join, or judging."""
        keys = [f.id for f in self.fighters if not f.npc and f.state in ("standing", "invited")]
        keys += [request.fighter.id for request in self.requests]
        return keys if self.judge is None or self.judge in keys else [*keys, self.judge]


class Event(Struct):
    """Something that happened. The service words it into `text`."""

    kind: str
    time: int
    actor: str | None = None
    target: str | None = None
    rolls: list[Roll] = []
    # Plain JSON values, which the log shows beside the fields above.
    facts: dict[str, Any] = {}
    # The only avatars who may see it. None means anyone.
    audience: list[str] | None = None
    text: str = ""
