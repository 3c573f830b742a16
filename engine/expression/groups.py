"""Like dice thrown together, and all that may be done to them before they are added up."""

from dataclasses import dataclass
from typing import NamedTuple

from engine.dice import MAX_DICE, MAX_SIDES, Roll
from engine.expression.tree import COMPARATORS, Node, Throw, Thrown, Value
from engine.refusal import Refusal

# A Fate die is thrown as a d3, and this is subtracted to give -1, 0 or 1.
FATE_OFFSET = 2
_FATE_FACES = {-1: "−", 0: "0", 1: "+"}


class Faces(NamedTuple):
    """A test of one die, such as `>7`."""

    symbol: str
    number: int

    def __str__(self) -> str:
        return f"{self.symbol.removeprefix('=')}{self.number}"

    def include(self, face: int) -> bool:
        return COMPARATORS[self.symbol](face, self.number)

    def among(self, sides: int) -> int:
        """How many of a die's faces pass."""
        return sum(map(self.include, range(1, sides + 1)))


class Again(NamedTuple):
    """Which faces bring another die, and how: `!`, `!!`, `!p`, `!o`, `r` or `ro`."""

    mark: str
    faces: Faces

    @property
    def once(self) -> bool:
        return self.mark.endswith("o")


class _Die(NamedTuple):
    # Several faces if it compounded.
    faces: list[int]
    worth: int
    shown: str


@dataclass(frozen=True)
class Group(Node):
    """Its steps are always in this order: re-roll, explode, minimum and maximum, keep, count."""

    count: int
    sides: int
    # Whether a `Notation` adds or subtracts it. In a tree, the `Sum` above holds the sign.
    sign: int = 1
    keep: int | None = None
    highest: bool = True
    reroll: Again | None = None
    explode: Again | None = None
    minimum: int | None = None
    maximum: int | None = None
    # With a target, the group is worth its successes less its failures.
    target: Faces | None = None
    failure: Faces | None = None
    fate: bool = False

    def __str__(self) -> str:
        text = f"{self.count if self.count > 1 else ''}d{'F' if self.fate else self.sides}"
        if self.reroll:
            text += f"{self.reroll.mark}{self.reroll.faces}"
        if self.explode:
            # A bare `!` would take a target that follows it for its own faces.
            usual = self.explode.faces == Faces("=", self.sides) and not self.target
            text += f"{self.explode.mark}{'' if usual else self.explode.faces}"
        text += "" if self.minimum is None else f"min{self.minimum}"
        text += "" if self.maximum is None else f"max{self.maximum}"
        text += "" if self.keep is None else f"k{'h' if self.highest else 'l'}{self.keep}"
        text += f"{self.target.symbol}{self.target.number}" if self.target else ""
        return text + (f"f{self.failure}" if self.failure else "")

    def checked(self) -> "Group":
        """Itself, if it can be thrown."""
        if self.count > MAX_DICE:
            raise Refusal("too_many_dice", f"A roll has at most {MAX_DICE} dice.")
        if self.sides > MAX_SIDES:
            raise Refusal("too_many_sides", f"A die has at most {MAX_SIDES:,} sides.")
        if self.count < 1 or self.sides < 1:
            raise Refusal("bad_dice", "Roll at least one die with at least one side, such as d6.")
        if self.keep is not None and not 1 <= self.keep <= self.count:
            raise Refusal(
                "bad_dice", f"Keep between 1 and {self.count} of those dice, as in 4d6kh3."
            )
        limits = [limit for limit in (self.minimum, self.maximum) if limit is not None]
        if self.fate and (self.reroll or self.explode or self.target or limits):
            raise Refusal("bad_dice", "Fate dice can only be kept or added up, as in 4dF+2.")
        if sorted(limits) != limits or not all(1 <= limit <= self.sides for limit in limits):
            raise Refusal("bad_dice", f"min and max go from 1 to {self.sides}, as in 8d6min2.")
        if self.failure and not self.target:
            raise Refusal("bad_dice", "Failures need a target for successes, as in 6d10>=7f1.")
        for again, does in ((self.reroll, "be rolled again"), (self.explode, "explode")):
            if again and again.faces.among(self.sides) in (0, self.sides):
                which = "Every" if again.faces.include(1) else "No"
                raise Refusal(
                    "bad_dice", f"{which} face of {self} would {does}. Try 3d6!, 4d6r1 or 2d6ro≤2."
                )
        return self

    def usual_extra_dice(self) -> float:
        """How many dice its re-rolls and explosions add on average."""
        per_die = 1.0
        for again in filter(None, (self.reroll, self.explode)):
            chance = again.faces.among(self.sides) / self.sides
            per_die *= 1 + chance if again.once else 1 / (1 - chance)
        return self.count * (per_die - 1)

    def evaluate(self, throw: Throw) -> Value:
        """Every face goes into one `Roll`, in the order thrown, so that each can be recomputed."""
        roll = throw.dice.roll(throw.by, self.count, self.sides)
        dice = [die for face in list(roll.dice) for die in self._play_out(face, roll, throw)]
        rerolled = list(roll.dropped)
        ranked = sorted(dice, key=lambda die: die.worth, reverse=self.highest)
        dropped = [] if self.keep is None else ranked[self.keep :]
        for die in dropped:
            dice.remove(die)
            roll.dropped = roll.dropped + die.faces
        roll.bonus = -FATE_OFFSET * len(dice) if self.fate else 0
        roll.total = sum(roll.dice) - sum(roll.dropped) + roll.bonus

        number, working = self._tally(dice)
        if rerolled:
            working += f", rerolled {' '.join(map(str, rerolled))}"
        if dropped:
            working += f", dropped {' '.join(die.shown for die in dropped)}"
        value = Value(number, working)
        throw.groups.append(Thrown(str(self), roll, value))
        return value

    def _play_out(self, first: int, roll: Roll, throw: Throw) -> list[_Die]:
        """The die that showed `first`, and any that it exploded into."""
        if self.fate:
            return [_Die([first], first - FATE_OFFSET, _FATE_FACES[first - FATE_OFFSET])]
        chain = [self._settle(first, roll, throw)]
        explode = self.explode
        while explode and explode.faces.include(chain[-1]) and (face := throw.extend(roll)):
            chain.append(self._settle(face, roll, throw))
            if explode.once:
                break
        mark = explode.mark if explode else ""
        dice = []
        for place, face in enumerate(chain, 1):
            shown = f"{face}!" if place < len(chain) else str(face)
            weakened = mark == "!p" and place > 1
            dice.append(_Die([face], face - weakened, f"({shown}-1)" if weakened else shown))
        if mark == "!!" and len(dice) > 1:
            dice = [_Die(chain, sum(chain), f"({'+'.join(die.shown for die in dice)})")]
        return [self._limited(die) for die in dice]

    def _settle(self, face: int, roll: Roll, throw: Throw) -> int:
        """The face that stands after any re-rolls."""
        while self.reroll and self.reroll.faces.include(face) and (new := throw.extend(roll)):
            roll.dropped = [*roll.dropped, face]
            face = new
            if self.reroll.once:
                break
        return face

    def _limited(self, die: _Die) -> _Die:
        worth = min(max(die.worth, self.minimum or 0), self.maximum or MAX_SIDES**2)
        return die if worth == die.worth else _Die(die.faces, worth, f"{die.shown}→{worth}")

    def _tally(self, dice: list[_Die]) -> Value:
        if self.fate:
            return Value(sum(die.worth for die in dice), f"({' '.join(d.shown for d in dice)})")
        if self.target is None:
            return Value(sum(die.worth for die in dice), "+".join(die.shown for die in dice))
        total, marked = 0, []
        for die in dice:
            success = self.target.include(die.worth)
            failure = self.failure is not None and self.failure.include(die.worth)
            total += success - failure
            marked.append(die.shown + "✓" * success + "✗" * failure)
        return Value(total, " ".join(marked))
