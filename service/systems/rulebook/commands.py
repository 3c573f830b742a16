"""The commands of one version of a rulebook: one for each action, and those that all share."""

from functools import lru_cache, partial

from engine import questions, scenes
from engine.phrases import listing
from engine.refusal import Refusal
from engine.rulebook import queries
from engine.rulebook.model import Action, Choice, Rulebook, Stat
from engine.rulebook.sheets import book_of
from service.play import answers, fight_commands
from service.play.command import Commands, split_verb
from service.play.context import AnyContext
from service.systems.rulebook import actions, building
from service.systems.rulebook.phrases import leading
from service.systems.rulebook.reserved import RESERVED
from service.text import clip

_HELP_BYTES = 300


@lru_cache(maxsize=64)
def commands_of(book: Rulebook) -> Commands:
    return Commands(
        _actions(book),
        fight_commands.passing,
        fight_commands.challenges,
        fight_commands.joining,
        fight_commands.in_fight,
        _sheet(book),
        answers.commands if book.questions or book.fight.defender_rolls else Commands(),
        _shortcuts(book),
    )


def _actions(book: Rulebook) -> Commands:
    commands = Commands()
    for name, action in book.actions.items():
        most = action.aim.most if action.aim.picks else 0
        whom = "" if not most else " [WHO]" if most == 1 else " [WHO, WHO…]"
        commands.add(name + whom, _help(book, action))(partial(_act, name))
    if "attack" not in book.actions:
        commands.add("attack [WHO]", "use your usual attack")(partial(_act, "attack"))
    return commands


def _help(book: Rulebook, action: Action) -> str:
    notes = [f"target: {action.aim.text}"]
    if costs := [f"{amount} {book.pools[pool].title}" for pool, amount in action.costs]:
        notes.append(f"costs {listing(costs)}")
    if action.cooldown:
        notes.append(f"cooldown: {action.cooldown.text}")
    if not action.in_fights:
        notes.append("outside fights")
    about = clip(action.about, _HELP_BYTES).rstrip(".") or action.title
    return f"{about} ({'; '.join(notes)})"


def _act(verb: str, context: AnyContext, rest: str) -> None:
    """The verb may be only the first word of an action's name, as in `first aid susan`."""
    table, words = context.table, [verb, *rest.split()]
    known = book_of(table).actions
    question = questions.open_for(table.fight, context.me)
    # No action can be used while a question is open, so a word that is both is the answer.
    if question and answers.option_named(question, " ".join(words)):
        answers.answer(context, " ".join(words))
        return
    action, length = known.get(verb), 1
    if action is None or (rest and _starts_a_longer_name(book_of(table), verb)):
        action, length = leading(words, known.values())
    if verb == "attack" and length <= 1:
        action, length = queries.obvious_attack(table, context.me) or action, 1
    if action is None:
        meant = [name for name, each in known.items() if verb in _first_words(each)] or known
        raise Refusal("no_action", f"Say which action you mean: {listing(meant, 'or')}.")
    try:
        actions.use(context, action, " ".join(words[length:]))
    except Refusal as refusal:
        if verb in ("heal", "harm") and scenes.is_gm(table, context.me):
            refusal.text += f" To {verb} as the GM, say: scene {verb}"
        raise


def _first_words(action: Action) -> set[str]:
    return {action.name.partition("_")[0], split_verb(action.title)[0]}


@lru_cache(maxsize=1024)
def _starts_a_longer_name(book: Rulebook, verb: str) -> bool:
    return any(name != verb and verb in _first_words(a) for name, a in book.actions.items())


def _sheet(book: Rulebook) -> Commands:
    commands = Commands()
    parts: list[Stat | Choice] = [*book.stats.values(), *book.choices.values()]
    own = [part.name for part in parts if part.set_by != "staff"]
    commands.add(
        "set [WHAT VALUE…]",
        f"change your sheet: {clip(listing(own, 'or'), _HELP_BYTES)}" if own else "",
        button="Sheet…",
        when=lambda context: bool(building.settable(context)),
    )(building.set_sheet)
    return commands


def _set(name: str, context: AnyContext, rest: str) -> None:
    building.set_sheet(context, f"{name} {rest}")


def _answer(word: str, context: AnyContext, rest: str) -> None:
    answers.answer(context, f"{word} {rest}".strip())


def _shortcuts(book: Rulebook) -> Commands:
    """What players will try without being told: `first aid`, `class mage`, `spare`."""
    replies = [name for query in book.questions.values() for name in query.replies]
    replies += [questions.DEFEND] * book.fight.defender_rolls
    firsts = [word for action in book.actions.values() for word in _first_words(action)]
    # Where two have the same word, the later wins.
    handlers = {word: partial(_act, "attack") for word in ("hit", "strike")}
    handlers |= {word: partial(_answer, word) for n in replies for word in (n, n.split("_")[0])}
    handlers |= {name: partial(_set, name) for name in [*book.stats, *book.choices]}
    handlers |= {word: partial(_act, word) for word in firsts}
    commands = Commands()
    for word, handler in handlers.items():
        if word.isidentifier() and word not in RESERVED:
            commands.add(word, "")(handler)
    return commands
