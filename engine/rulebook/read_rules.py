"""Reads what happens in play: actions, named rolls, questions, `on` rules and the fight."""

from typing import Any

from engine.questions import DEFEND
from engine.rulebook import limits, model, sentences, step_model
from engine.rulebook.mistakes import unknown
from engine.rulebook.model import Action, Cost, FightRules, Query, Reply
from engine.rulebook.scope import Formula
from engine.rulebook.section import Section, folded
from engine.rulebook.sentences import Sentences
from engine.rulebook.step_model import Outcome, Rule, Step
from engine.rulebook.vocabulary import (
    AGAINST_VALUES,
    FIGHT_VALUES,
    ROLL_VALUES,
    STEP_VALUES,
    VALUES,
    Context,
    Vocabulary,
)

RULE = ("before", "roll", "against", "do", "say", "outcomes")

_ACTION = Context(("actor", "target"), FIGHT_VALUES | STEP_VALUES, dice=True)
# A named roll or a question may be reached from an action or from an `on` rule.
_SHARED = Context(("actor", "target", "chooser", "bearer", "other", "giver"), VALUES, dice=True)
_QUESTION = _SHARED._replace(bare_names=False)
_ALONE = ("turn_start", "turn_end", "fight_start", "fight_end")
_QUESTION_SETTINGS = ("text", "wait", "default", "secret", "divide")
_OTHERWISE = ("otherwise", "else")
_DEFAULT_WAIT = "5 minutes"


class RuleReader:
    def __init__(self, words: Vocabulary) -> None:
        self.words = words
        self.blocks: dict[str, tuple[Step, ...]] = {}
        self.rules: list[Rule] = []

    def at(self, section: Section, key: str, context: Context) -> Sentences:
        return Sentences(section.place / key, self.words, context)

    def formula(self, section: Section, key: str, context: Context) -> Formula | None:
        return self.at(section, key, context).formula(section.data[key]) if key in section else None

    def needs(self, section: Section, context: Context) -> tuple[Formula, ...]:
        context = context._replace(dice=False)
        return tuple(
            Sentences(place, self.words, context).formula(text)
            for text, place in section.strings("needs")
        )

    def costs(self, section: Section) -> tuple[Cost, ...]:
        found: dict[str, Cost] = {}
        for text, place in section.items("cost"):
            cost = Sentences(place, self.words, Context()).cost(str(text))
            if found.setdefault(cost.pool, cost) is not cost:
                raise place.mistake(f"The cost names {cost.pool} twice. Add the two together.")
        return tuple(found.values())

    def _steps(self, section: Section, key: str, context: Context) -> list[Step]:
        return [
            Sentences(place, self.words, context).step(text) for text, place in section.strings(key)
        ]

    def _do_and_say(self, section: Section, context: Context) -> list[Step]:
        steps = self._steps(section, "do", context)
        if "say" in section:
            line = self.at(section, "say", context).line(section.string("say"))
            steps.append(step_model.Say(f"say {line.text}", section.place / "say", None, line))
        return steps

    def _unless(self, section: Section, context: Context) -> list[Step]:
        """An `on` rule's `when`, as a first step that stops the rest."""
        if not (when := self.formula(section, "when", context)):
            return []
        fails = self.at(section, "when", context).formula(f"not ({when.text})")
        return [step_model.Stop("stop", when.place, fails)]

    def rule(self, section: Section, context: Context, roller: str = "actor") -> Rule:
        steps = self._unless(section, context) + self._steps(section, "before", context)
        throw = None
        if roll := self.formula(section, "roll", context):
            context = context._replace(values=context.values | ROLL_VALUES)
            against = self.formula(section, "against", context._replace(bare_names=False))
            if against:
                context, roller = context._replace(values=context.values | AGAINST_VALUES), "actor"
            once = section.flag("roll_once")
            throw = step_model.Throw(roll.text, roll.place, None, roll, against, roller, once)
            steps.append(throw)
        elif "against" in section or "roll_once" in section:
            section.require("roll", 'roll = "d20"')
        steps += self._do_and_say(section, context)
        if outcomes := self._outcomes(section, context):
            steps.append(step_model.Choose("", section.place / "outcomes", None, outcomes))
        rule = Rule(str(section.place), tuple(steps), throw, outcomes)
        self.blocks[rule.block] = rule.steps
        self.rules.append(rule)
        return rule

    def _outcomes(self, section: Section, context: Context) -> tuple[Outcome, ...]:
        outcomes: list[Outcome] = []
        for data, place in section.items("outcomes"):
            if outcomes and outcomes[-1].when is None:
                raise place.mistake(
                    "This row can never be reached: the one above has no 'when', so it always "
                    "fits. Put that one last."
                )
            if not isinstance(data, dict):
                raise place.mistake('An outcome reads { when = "roll > 10", do = "actor flees" }.')
            row = Section(data, place).only("when", "do", "say", "hit")
            otherwise = folded(str(row.data.get("when"))) in _OTHERWISE
            when = None if otherwise else self.formula(row, "when", context)
            if when and when.tree.data in ("number", "addition") and not when.names | when.values:
                raise row.mistake("when", 'Write a whole test, such as "roll between 1 and 5".')
            steps = self.blocks[str(place)] = tuple(self._do_and_say(row, context))
            outcomes.append(
                Outcome(str(place), when, steps, row.flag("hit") if "hit" in row else None)
            )
        return tuple(outcomes)

    def triggers(self, section: Section, of_effect: bool = False) -> dict[str, Rule]:
        rules = {}
        for event, body in section.section("on").only(*model.EVENTS).named():
            people = ["bearer"] + ["other"] * (event not in _ALONE) + ["giver"] * of_effect
            values = _ACTION.values if event in _ALONE else VALUES - {"share", "potency"}
            context = Context(tuple(people), values | ({"potency"} if of_effect else set()), True)
            rules[event] = self.rule(body.only("when", *RULE), context)
        return rules

    def named_roll(self, section: Section) -> Rule:
        return self.rule(section.only(*RULE), _SHARED)

    def action(self, name: str, section: Section, fight: FightRules) -> Action:
        section.only(
            *("title", "about", "target", "needs", "why_not", "cost", "cooldown", "usable"),
            *("takes", "roll_once", *RULE),
        )
        rule = self.rule(section, _ACTION)
        if not rule.steps:
            raise section.place.mistake(
                f"'{name}' does nothing. Give it a roll, or a line such as: "
                'do = "target loses 1 hp"'
            )
        usable = section.word("usable", "in fights", "outside fights", "any time")
        takes = section.names("takes", "part of a turn", [*fight.slots, "nothing"])
        cooldown = None
        if "cooldown" in section:
            cooldown = self.at(section, "cooldown", Context()).span(section.data["cooldown"])
            if cooldown.unit == "ever":
                raise section.mistake("cooldown", "For one use ever, let it cost a pool of 1.")
            if cooldown.unit != "seconds" and usable == "outside fights":
                raise section.mistake("cooldown", 'Outside fights, give a time such as "1 hour".')
        return Action(
            name,
            section.title(name),
            section.text("about"),
            sentences.aim(section.string("target", "foe"), section.place / "target"),
            rule,
            self.needs(section, _ACTION._replace(values=FIGHT_VALUES)),
            section.text("why_not", limits.SAY_LENGTH),
            self.costs(section),
            cooldown,
            in_fights=usable != "outside fights",
            outside_fights=usable != "in fights",
            takes=tuple(part for part in takes or list(fight.slots)[:1] if part != "nothing"),
        )

    def question(self, name: str, section: Section) -> Query:
        if name == DEFEND:
            raise section.place.mistake(f"'{name}' is the question of defender_rolls. Rename this.")
        replies, division, default = {}, None, ""
        if "divide" in section:
            section.only("text", "wait", "divide", "among", *RULE)
            section.require("among", 'among = "foes"')
            division = model.Division(
                self.at(section, "divide", _QUESTION).formula(section.data["divide"]),
                sentences.among(section.string("among"), section.place / "among"),
                self.rule(section, _QUESTION),
            )
        else:
            bodies = section.options(_QUESTION_SETTINGS, limits.QUESTION_OPTIONS)
            replies = {option: self._reply(option, body) for option, body in bodies}
            default = _default_reply(name, section, replies)
        section.require("text", 'text = "Dodge or block?"')
        asking = _QUESTION._replace(dice=False)
        line = self.at(section, "text", asking).line(section.string("text"))
        seconds = sentences.wait(section.string("wait", _DEFAULT_WAIT), section.place / "wait")
        return Query(name, line, seconds, replies, default, division, section.flag("secret"))

    def _reply(self, name: str, section: Section) -> Reply:
        section.only("title", "about", "needs", "cost", *RULE)
        return Reply(
            name,
            section.title(name),
            section.text("about"),
            self.needs(section, _QUESTION),
            self.costs(section),
            self.rule(section, _QUESTION, roller="chooser"),
        )

    def fight(self, section: Section) -> FightRules:
        section.only(
            *("start", "initiative", "actions_per_turn", "needs", "why_not", "at_zero"),
            *("initiative_each_round", "defender_rolls", "wait"),
        )
        if section.flag("initiative_each_round"):
            section.require("initiative", 'initiative = "d20"')
        per_turn: Any = section.data.get("actions_per_turn", 1)
        if isinstance(per_turn, dict) and per_turn:
            parts = section.section("actions_per_turn")
            slots = {
                name: self.at(parts, key, Context()).formula(per_turn[key])
                for name, key in parts.entries(limits.ACTIONS_IN_A_TURN)
            }
        else:
            slots = {"action": self.at(section, "actions_per_turn", Context()).formula(per_turn)}
        for slot in slots.values():
            if (
                slot.text.lstrip("-").isdigit()
                and not 0 < int(slot.text) <= limits.ACTIONS_IN_A_TURN
            ):
                raise slot.place.mistake(f"A turn has 1 to {limits.ACTIONS_IN_A_TURN} actions.")
        return FightRules(
            ambush=section.word("start", "challenge", "ambush") == "ambush",
            initiative=self.formula(section, "initiative", Context(dice=True)),
            initiative_each_round=section.flag("initiative_each_round"),
            slots=slots,
            needs=self.needs(section, Context()),
            why_not=section.text("why_not", limits.SAY_LENGTH),
            stays_down=section.word("at_zero", "defeated", "down") == "down",
            defender_rolls=section.flag("defender_rolls"),
            defence_seconds=sentences.wait(
                section.string("wait", _DEFAULT_WAIT), section.place / "wait"
            ),
        )


def _default_reply(name: str, section: Section, replies: dict[str, Reply]) -> str:
    if not replies:
        raise section.place.mistake(
            f"This question has no answers. Add a heading for each, such as [questions.{name}.yes]."
        )
    default = folded(section.string("default", next(iter(replies))))
    if default not in replies:
        raise section.mistake("default", unknown("answer", default, replies))
    if replies[default].needs or replies[default].costs:
        raise section.mistake(
            "default",
            f"'{default}' is taken when time runs out, so it can have no needs or cost. "
            "Make another answer the default.",
        )
    return default
