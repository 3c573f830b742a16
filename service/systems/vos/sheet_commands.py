"""Filling in a sheet, choosing a stance and a weapon, and single checks."""

from functools import partial

from engine import scenes
from engine.phrases import listing
from engine.refusal import Refusal
from engine.vos import rounds, sheets
from engine.vos.rules import STANCES, STATS, Stance, Stat
from engine.vos.sheets import label
from engine.vos.state import sheet_of
from service.play.command import Commands, switch, whole_number
from service.play.context import AnyContext
from service.play.fight_commands import allowed, fighter_on_turn
from service.play.menus import Button
from service.play.numbers import join_signs
from service.systems.vos import parsing, status

_STANCE_LABELS = {"bare": "Bare hands", "melee": "Melee", "firearm": "Firearm", "dual": "Dual guns"}
_USUAL_CHECKS = (25, 50, 70, 75, 100)

commands = Commands()


def is_judge(context: AnyContext) -> bool:
    return scenes.is_gm(context.table, context.me)


def _subject(context: AnyContext, rest: str) -> tuple[str, str, str]:
    """Whose sheet is meant, the rest of the words, and how a button names that sheet again.

    A judge means the NPC on turn, or puts `for NPC` first or last.
    """
    if not is_judge(context):
        return context.me, rest, ""
    first, _, after = rest.partition(" ")
    before, name = parsing.split_at("for", rest)
    if first.casefold() == "for" and after:
        fighters = context.table.require_fight().fighters
        name, rest = parsing.leading_name(after, {fighter.name.casefold() for fighter in fighters})
        if not name:
            name, _, rest = after.partition(" ")
        who = context.who(name)
    elif name:
        who, rest = context.who(name), before
    else:
        on_turn = fighter_on_turn(context)
        who = on_turn.id if on_turn else context.me
    sheets.require_played(context.table, context.me, who)
    return who, rest, f" for {who}"


def _can_change_stance(context: AnyContext) -> bool:
    who = _subject(context, "")[0]
    if who == context.me and is_judge(context):
        return False
    return allowed(partial(sheets.require_between_rounds, context.table, who))


def arm(context: AnyContext, who: str, stance: Stance, weapon: str) -> None:
    name, pronoun = parsing.weapon_and_pronoun(weapon)
    sheets.set_stance(context.table, context.me, who, stance, name, pronoun)


@commands.add(
    "stance bare/melee/firearm/dual [WEAPON]",
    "how you fight; choose before a round's first strike",
    button="Stance…",
    when=_can_change_stance,
)
def stance(context: AnyContext, rest: str) -> None:
    who, rest, tag = _subject(context, rest)
    table = context.table
    if rest:
        arm(context, who, *parsing.stance_and_weapon(rest))
        return
    sheets.require_between_rounds(table, who)
    buttons = [Button(_STANCE_LABELS[each], f"stance{tag} {each}") for each in STANCES]
    buttons += [Button("Name weapon…", f"weapon{tag}"), Button("His/her…", f"pronoun{tag}")]
    text = f"{table.name(who)} fights with {sheet_of(table, who).weapon}"
    context.show(f"{text}:|{rounds.explain_allowance(table, who)}.", buttons, f"stance{tag}")


@commands.add("weapon NAME", "name your weapon, such as: weapon his katana")
def weapon(context: AnyContext, rest: str) -> None:
    who, rest, tag = _subject(context, rest)
    held = sheet_of(context.table, who).stance
    if not rest:
        context.ask(f"weapon{tag}", "What is the weapon called? For example: his katana")
    elif held != "bare":
        arm(context, who, held, rest)
    else:
        sheets.require_between_rounds(context.table, who)
        name = parsing.weapon_and_pronoun(rest)[0]
        sheets.check_name(name, "A weapon's name", sheets.MAX_WEAPON_NAME)
        kinds = [Button(_STANCE_LABELS[s], f"stance{tag} {s} {rest}") for s in STANCES[1:]]
        context.show(f"What kind of weapon is “{name}”?", kinds)


@commands.add("pronoun his/her/their", "the word before your weapon's name")
def pronoun(context: AnyContext, rest: str) -> None:
    who, rest, tag = _subject(context, rest)
    if not rest:
        buttons = [Button(each.capitalize(), f"pronoun{tag} {each}") for each in parsing.PRONOUNS]
        context.show("Which word goes before the weapon?", buttons, f"pronoun{tag}")
        return
    word = rest.casefold().partition("/")[0]
    word = {"he": "his", "she": "her", "they": "their", "it": "its"}.get(word, word)
    chosen = next((each for each in parsing.PRONOUNS if each == word), None)
    if chosen is None:
        raise Refusal("bad_pronoun", f"Say {listing(parsing.PRONOUNS, 'or')}.")
    held = sheet_of(context.table, who).stance
    sheets.set_stance(context.table, context.me, who, held, pronoun=chosen)


@commands.add("check STAT at N", "roll one stat, such as: check strength at 75", button="Check…")
def check(context: AnyContext, rest: str) -> None:
    who, rest, tag = _subject(context, rest)
    words = parsing.words_of(rest)
    if not words:
        buttons = [Button(label(stat).capitalize(), f"check{tag} {stat}") for stat in STATS]
        context.show(f"{context.table.name(who)} checks which stat?", buttons, f"check{tag}")
        return
    stat = parsing.stat_named(words[0])
    command = f"check{tag} {stat}"
    if number := " ".join(word for word in words[1:] if word.casefold() not in ("at", "＠")):
        at = whole_number(number.lstrip("＠"), "The difficulty")
        sheets.single_check(context.table, context.me, who, stat, at)
    elif len(words) > 1:
        context.ask(f"{command} at", f"Check {label(stat)} at what difficulty?")
    else:
        buttons = [Button(f"At {at}", f"{command} at {at}") for at in _USUAL_CHECKS]
        buttons.append(Button("Other…", f"{command} at"))
        context.show(f"Check {label(stat)} at what difficulty?", buttons, command)


def _show_sheet(context: AnyContext) -> None:
    sheet, limits = context.table.sheet(context.me), context.table.rules.sheets
    buttons = [Button(f"{status.short_name(s)} {sheet.stat(s)}", f"stats {s}") for s in STATS]
    switched = "off" if sheet.ambidextrous else "on"
    buttons.append(Button(f"Ambidextrous {switched}", f"ambidextrous {switched}"))
    text = f"{sheets.points_used(sheet)} of {limits.total} points, up to {limits.each} a stat."
    context.show(f"{text}|{listing(map(label, STATS)).capitalize()}.", buttons, "stats")


@commands.add(
    "stats STAT N [STAT N…]",
    "fill in your sheet, such as: stats agility 45 dodge 40; agility +5 adds",
    aliases=("stat", "set"),
    button="My stats…",
    when=lambda context: allowed(partial(sheets.require_own_sheet, context.table, context.me)),
)
def stats(context: AnyContext, rest: str) -> None:
    table = context.table
    sheets.require_own_sheet(table, context.me)
    rest = join_signs(rest)
    words = parsing.words_of(rest)
    if words and words[0].casefold() == "ambidextrous":
        ambidextrous(context, " ".join(words[1:]))
    elif len(words) == 1:
        stat, sheet, limits = (
            parsing.stat_named(words[0]),
            table.sheet(context.me),
            table.rules.sheets,
        )
        now = sheet.stat(stat)
        most = min(limits.each, max(now, now + limits.total - sheets.points_used(sheet)))
        context.ask(f"stats {stat}", f"Your {label(stat)} is {now}. New value, 0 to {most}?")
    elif values := parsing.stat_values(words, context.system.sheet_view(table, context.me)):
        sheets.set_stats(table, context.me, values)
        if not context.typed:
            _show_sheet(context)
    else:
        _show_sheet(context)


@commands.add("ambidextrous [on/off]", "whether you get shots for each hand", aliases=("ambi",))
def ambidextrous(context: AnyContext, rest: str) -> None:
    table = context.table
    sheets.set_ambidextrous(table, context.me, switch(rest, table.sheet(context.me).ambidextrous))
    if not context.typed:
        _show_sheet(context)


def _add_stat_as_verb(stat: Stat) -> None:
    """`agility 45`, like `level 45` in other systems."""
    first_word = stat.partition("_")[0]

    @commands.add(stat, "", aliases=(first_word,))
    def run(context: AnyContext, rest: str) -> None:
        stats(context, f"{first_word} {rest}")


for _stat in STATS:
    _add_stat_as_verb(_stat)
