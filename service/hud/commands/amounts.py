"""How much a GM heals or harms: the `by 2d6` of `scene harm bob by 2d6`."""

import re

from engine import notation, rulings
from engine.expression.tree import Comparison
from engine.names import alike, look
from engine.refusal import Refusal
from service.hud.commands import rolling
from service.operations import sheet_edits
from service.play.command import whole_number
from service.play.context import AnyContext
from service.text import clip
from service.text.names import Candidate, Fit, fits

_AMOUNT = re.compile(r"(\S+?) ?(?:hp|hearts?|hits?|damage)?", re.IGNORECASE)


def read(context: AnyContext, text: str, verb: str) -> int | None:
    """Dice are rolled once for everyone. None if they come to nothing."""
    if verb == "heal" and re.fullmatch(r"(?:by |to )?(?:full|fully|all)", text.casefold()):
        return rulings.MAX_AMOUNT
    text = re.sub(r"(?i)^(?:(?:by|for) )+", "", text)
    if not notation.starts_with_dice(text):
        found = _AMOUNT.fullmatch(_without_health_title(context, text))
        return whole_number(found[1] if found else text, "The amount")
    wanted = rolling.read_dice(context, text)
    if wanted.repeats > 1 or isinstance(wanted.tree, Comparison):
        raise Refusal("bad_dice", "Give dice that come to one amount, such as 2d6+1.")
    if re.search("[0-9]", wanted.label) or _names_someone(context, wanted.label):
        raise Refusal(
            "extra_words",
            f"I cannot use '{clip(wanted.label, 40)}'. The names go first, and then one amount, "
            f"as in: scene {verb} bob, sue by 2d6",
        )
    if other := _other_number_named(context, wanted.label):
        raise Refusal(
            "extra_words",
            f"You can {verb} only health, not {other}. If you mean health, leave it out.",
        )
    total = rolling.throw(context, wanted)
    return min(total, rulings.MAX_AMOUNT) if total > 0 else None


def _names_someone(context: AnyContext, label: str) -> bool:
    standing = [Candidate.of(fighter) for fighter in context.table.require_fight().standing()]
    return any(fits(word, standing, Fit.FIRST_NAME) for word in label.split()[-1:])


def _other_number_named(context: AnyContext, label: str) -> str | None:
    """The Mana of `by 1d4 mana`, which would otherwise pass as a mere label."""
    system = context.system
    for name, field in system.sheet_schema().load_fields.items():
        title = sheet_edits.label(system, name)
        if name != "hp" and sheet_edits.is_number(field) and alike(label, (name, title)):
            return title
    return None


def _without_health_title(context: AnyContext, amount: str) -> str:
    """A rulebook may call health Grit, and its GM then says `by 2 grit`."""
    health = context.system.sheet_schema().load_fields.get("hp")
    title = health.metadata.get("label", "") if health else ""
    return amount.lower().removesuffix(f" {title.lower()}")


def refuse_if_unclear(context: AnyContext, text: str, verb: str, amount: str) -> None:
    """`harm wolf 2` may be Wolf 2 with no amount, or 2 of harm to Wolf. So may `wolf 2 d6`."""
    if amount and not re.match(r"(?i)d[0-9]|hp$|hits$|hearts$|damage$", amount):
        return
    first, _, last = text.removesuffix(amount).strip().rpartition(" ")
    name = re.split(r"[,;&]| and ", first)[-1].strip()
    standing = context.table.require_fight().standing()
    if last.isdecimal() and any(look(name) == look(each.name) for each in standing):
        meant = f"{last} {amount}".strip()
        raise Refusal(
            "ambiguous_name",
            f"That could be {name} {last}, or {meant} for {name}. Put 'by' before the amount, "
            f"as in: scene {verb} {first} by {meant}",
        )
