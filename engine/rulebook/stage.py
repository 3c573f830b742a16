"""One job being played: the people in it, and what its steps can do to them."""

from typing import Any

from engine.dice import Roll
from engine.phrases import duration
from engine.refusal import Refusal
from engine.rulebook import dice, sheets
from engine.rulebook.mistakes import RuleFailed
from engine.rulebook.model import Cost
from engine.rulebook.scope import Formula, Person, Scope, spend
from engine.rulebook.state import HP, BookTable, Borne, Frame, Job, Work
from engine.rulebook.step_model import Line, Rule, Span, Who

LEAVING = ("defeat", "fight_end")
_OF_A_TURN = ("turn_start", "turn_end")


class Stage:
    def __init__(self, table: BookTable, work: Work, job: Job) -> None:
        self.table, self.work, self.job = table, work, job
        self.book = sheets.book_of(table)
        self.actor = sheets.person_of(table, job.actor)
        self.scope = Scope(table, {"actor": self.actor}, job.values, job.potency)
        for role, who in (("target", job.target), ("giver", job.giver), ("chooser", job.chooser)):
            if who:
                self.cast(role, who)
        # Thrown under this receipt, and not yet in an event.
        self.rolls: list[Roll] = []

    def cast(self, role: str, who: str) -> None:
        # Someone who has left the fight may have been erased since.
        fight = self.table.fight
        fighter = fight.fighter(who) if fight else None
        known = (fighter and fighter.npc) or self.table.world.character(who)
        self.scope.people[role] = sheets.person_of(self.table, who) if known else None

    def is_here(self, who: str) -> bool:
        """Someone who has left may be in another fight by now, so no step reaches them."""
        if (fight := self.table.fight) is None:
            return self.table.character(who).fight is None
        fighter = fight.fighter(who)
        standing = fighter is not None and fighter.state == "standing"
        event = self.job.name if self.job.kind == "after" else self.job.on
        return standing or (who == self.job.actor and event in LEAVING)

    def people(self, who: Who) -> list[Person]:
        person = self.scope.people.get(who.role)
        if person is None:
            return []
        fight = self.table.fight
        anchor = fight.fighter(person.id) if fight else None
        if not who.group or fight is None or anchor is None:
            return (
                [person]
                if who.group in ("", "side", "everyone") and self.is_here(person.id)
                else []
            )
        found = []
        for fighter in fight.standing():
            relation = "foes" if fighter.side != anchor.side else "allies"
            if fighter is anchor:
                included = who.group in ("side", "everyone")
            else:
                wanted = who.group in (relation, "everyone") or (who.group, relation) == (
                    "side",
                    "allies",
                )
                included = wanted and not fighter.away
            if included:
                found.append(sheets.person_of(self.table, fighter.id))
        return found

    def read(self, formula: Formula, person: Person) -> int:
        if effort := self.book.efforts.get(formula):
            try:
                spend(self.table, effort)
            except Refusal as refusal:
                raise RuleFailed(formula.place.line, refusal.text) from None
        return formula(self.scope, person)

    def throw(self, formula: Formula, name: str, person: Person | None = None) -> tuple[int, int]:
        """A formula's total and its face. Any dice in it go on record under `name`."""
        person = person or self.actor
        total = self.read(formula, person)
        if not self.scope.landed and name not in ("roll", "against"):
            return total, 0
        rolls, face, working = dice.collect(self.scope, total)
        self.rolls += rolls
        self.job.throws.append(
            {"for": name, "by": person.id, "total": total, "face": face, "working": working}
        )
        return total, face

    def holds(self, condition: Formula | None) -> bool:
        return condition is None or bool(self.throw(condition, "chance")[0])

    def words(self, line: Line) -> str:
        said = []
        for part in line.parts:
            if isinstance(part, str):
                said.append(part)
            elif part.formula is None:
                person = self.scope.people.get(part.role)
                said.append(self.table.name(person.id) if person else "nobody")
            else:
                number = self.read(part.formula, self.actor)
                said.append(str(part.table.look_up(number) if part.table else number))
        return "".join(said)

    def set_pool(self, person: Person, pool: str, value: int, **more: Any) -> int:
        """Gives how much the pool has changed."""
        sheet, before = person.sheet, person.sheet.left(pool)
        sheets.put(sheet, pool, value)
        left = sheet.left(pool)
        self.job.changes.append(
            {"who": person.id, "pool": pool, "title": self.book.pools[pool].title}
            | {"change": left - before, "left": left, "max": sheet.most(pool), **more}
        )
        if self.book.maxima_read_pools:
            sheets.fit(self.book, person)
        sheets.start_clocks(self.book, sheet, self.table.now)
        if pool == HP and before and not left:
            self._fall(person)
        return left - before

    def pay(self, person: Person, costs: tuple[Cost, ...]) -> None:
        for pool, amount in [(cost.pool, cost.amount.of(person)) for cost in costs]:
            if amount > 0:
                self.set_pool(person, pool, person.sheet.left(pool) - amount, cost=True)

    def lose(self, person: Person, pool: str, amount: int) -> int:
        for name, shield in self.book.pools.items():
            if shield.protects == pool and amount and (left := person.sheet.left(name)):
                amount += self.set_pool(person, name, left - amount)
        if (excess := amount - person.sheet.left(pool)) > 0:
            self.job.values["excess"] = excess
        if pool == HP and amount and person.sheet.hp:
            self.note_harm(person)
            self.raise_event("hurt", person, amount=min(amount, person.sheet.hp))
        return -self.set_pool(person, pool, person.sheet.left(pool) - amount)

    def note_harm(self, person: Person) -> None:
        if self.table.fight and (other := self._other_than(person)):
            self.table.fight.state.fighters[person.id].hurt_by = other

    def gain(self, person: Person, pool: str, amount: int) -> int:
        gained = self.set_pool(person, pool, person.sheet.left(pool) + amount)
        if amount > gained:
            self.job.values["excess"] = amount - gained
        if pool == HP and gained:
            self.raise_event("healed", person, amount=gained)
        return gained

    def _fall(self, person: Person) -> None:
        self.note_harm(person)
        # Once only, or a rule that saves someone and one that harms them could alternate for ever.
        if person.id not in self.work.fallen:
            self.work.fallen.append(person.id)
            self.raise_event("zero", person)

    def _other_than(self, person: Person) -> str | None:
        """Who did it to them, as far as this job knows."""
        job = self.job
        others = (job.actor, job.target, job.giver)
        return next((who for who in others if who and who != person.id), None)

    def give(self, person: Person, name: str, lasts: Span | None, potency: int) -> None:
        effect, fight = self.book.effects[name], self.table.fight
        span = lasts or effect.lasts
        length = sheets.length(span, self.throw(span.number, "lasts")[0]) if span.number else None
        if length == 0:
            return
        old = person.sheet.borne(name)
        stacks = min(old.stacks + 1, effect.stacks) if old else 1
        giver = self.job.giver or self.job.actor
        # Outside its fight an effect keeps no giver, so that no sheet holds another's key.
        borne = Borne(name, giver if fight else None, stacks, potency, lasting=span.unit == "ever")
        how_long = span.text
        if length and span.unit == "turns":
            borne.turns, borne.given = length, fight.state.turn if fight else -1
            how_long = f"{length} turn{'s' * (length > 1)}"
        elif length:
            borne.until, how_long = self.table.now + length, duration(length)
        person.sheet.effects = [each for each in person.sheet.effects if each is not old] + [borne]
        self.work.fresh.append((person.id, name))
        self._changed_effect(person, name, gained=True, lasts=how_long, stacks=stacks)

    def end(self, person: Person, name: str) -> None:
        if borne := person.sheet.borne(name):
            person.sheet.effects.remove(borne)
            self._changed_effect(person, name, gained=False)

    def _changed_effect(self, person: Person, name: str, **facts: Any) -> None:
        title = self.book.effects[name].title
        self.job.changes.append({"who": person.id, "effect": name, "title": title, **facts})
        sheets.fit(self.book, person)
        if self.table.fight is None:
            sheets.resume_clocks(self.book, person, self.table.now)

    def raise_event(self, event: str, person: Person, **values: int) -> None:
        """Queue the person's `on` rules for an event, and end the effects that wait for it.

        What an `on` rule does sets off no other, except at zero. So no chain of them is endless.
        """
        if event not in self.book.events:
            return
        sets_off = event == "zero" or not self.job.on
        waiting: list[tuple[str, str, Rule, Borne | None]] = []
        for trait in self.book.traits(person.sheet):
            borne = (
                person.sheet.borne(trait.name)
                if self.book.effects.get(trait.name) is trait
                else None
            )
            if borne and event not in _OF_A_TURN and (person.id, borne.name) in self.work.fresh:
                continue
            if event in trait.on:
                waiting.append((trait.name, trait.title, trait.on[event], borne))
            if borne and event in self.book.effects[borne.name].ends_on:
                self.end(person, borne.name)
        if event in self.book.on:
            waiting.append(("", "", self.book.on[event], None))
        for name, title, rule, borne in waiting if sets_off else ():
            other = self._other_than(person)
            job = Job("trigger", name, title, person.id, other, [Frame(rule.block)])
            job.on, job.values = event, self.job.values | values
            if borne:
                job.giver, job.potency = borne.giver, borne.potency
            self.work.raised.append(job)

    def take_facts(self) -> tuple[list[Roll], dict[str, Any]]:
        """What has happened since the job's last event, for its next."""
        job, rolls = self.job, self.rolls
        facts = {
            "name": job.name,
            "title": job.title,
            "throws": job.throws,
            "changes": job.changes,
            "lines": job.lines,
        }
        self.rolls, job.throws, job.changes, job.lines = [], [], [], []
        return rolls, facts
