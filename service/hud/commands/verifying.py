"""`verify`: by a receipt, by a pasted line, or by whose result it was."""

from datetime import UTC, datetime

from engine.phrases import duration, listing
from engine.refusal import Refusal
from service.operations import receipts
from service.play.command import Commands
from service.play.context import AnyContext
from service.play.menus import Button
from service.realm.entry import Entry
from service.realm.pasted import Finding
from service.text import clip

# More words than this are a line of chat, not a name.
_MOST_WORDS_IN_A_NAME = 3
# What the answers about several receipts may take up of a reply.
_ROOM = 1200

_VERDICTS = {
    "same": "What you pasted with this code matches, word for word.",
    "amid": "What you pasted holds the true line, but '{beside}' is no part of it.",
    "part": "What you pasted is only part of the true line.",
    "differs": "What you pasted DIFFERS from the true line.",
}

commands = Commands()


@commands.add(
    "verify RECEIPT or WHO",
    "check a result by its code or its pasted line, or see someone's last result",
    aliases=("receipt",),
)
def verify(context: AnyContext, rest: str) -> None:
    if not rest:
        _offer(context)
    elif rest == "?":
        context.ask("verify", "Paste the line, or type the code after its #, or a name.")
    elif found := receipts.check(context.action.tx, rest, context.me):
        _tell_findings(context, found)
    elif who := _named(context, rest):
        _tell_last(context, who)
    else:
        _tell_by_words(context, rest)


def _offer(context: AnyContext) -> None:
    question = "Check whose last result?"
    context.pick(question, "verify", [avatar.key for avatar in context.nearby()])
    people = context.menu.buttons if context.menu else ()
    others = [Button("Code or line…", "verify ?"), Button("Mine", "verify me")]
    context.show(question, [*others, *people], "verify")


def _tell_findings(context: AnyContext, found: list[Finding]) -> None:
    realm, lines = context.action.realm.name, []
    if all(finding.comparison is None for finding in found):
        raise _unknown(context, listing(finding.receipt for finding in found[:3]))
    for finding in found:
        entry = receipts.find(context.action.tx, finding.receipt, context.me)
        if entry is None:
            lines.append(f"#{finding.receipt} is NOT a result in the realm '{realm}'.")
        elif finding.comparison == "code_only":
            standing = "was undone by staff" if entry.undone else "is genuine"
            lines.append(
                f"#{entry.receipt} {standing}, {_origin(context, entry)}. "
                "I checked only the code, so compare what you saw with the true line:"
            )
            lines.append(_true_line(context, entry))
        else:
            verdict = _VERDICTS[finding.comparison or ""].format(beside=clip(finding.beside, 60))
            standing = "was undone by staff, and is" if entry.undone else "is"
            told = f"{verdict} #{entry.receipt} {standing} {_origin(context, entry)}"
            if finding.comparison == "same" and len(found) > 1:
                lines.append(f"{told}.")
            else:
                lines += [f"{told}:", _true_line(context, entry)]
    if len(found) > 1:
        _tell_many(context, found, lines)
    else:
        context.told += lines


def _tell_many(context: AnyContext, found: list[Finding], lines: list[str]) -> None:
    """A reply may not hold every answer, so the first line names all that are wrong."""
    wrong = [f"#{f.receipt}" for f in found if f.comparison in (None, "differs", "part")]
    summary = f"Not as the referee said: {listing(wrong)}." if wrong else "All are in the log."
    context.tell(f"I found {len(found)} receipts. {summary}")
    room = _ROOM
    for line in lines:
        room -= len(line.encode())
        if room < 0:
            context.tell("There is no room for the rest. Paste fewer lines at a time.")
            return
        context.tell(line)


def _named(context: AnyContext, text: str) -> str | None:
    if text.startswith("#") or (": " in text and len(text.split()) > _MOST_WORDS_IN_A_NAME):
        return None
    try:
        return context.who(text)
    except Refusal as refusal:
        if refusal.code == "ambiguous_name":
            raise
        return None


def _tell_last(context: AnyContext, who: str) -> None:
    entry = receipts.last_of(context.action.tx, who, context.me)
    name = context.table.name(who)
    if entry is None:
        raise Refusal("no_result", f"{name} has no recent result for me to show.")
    undone = ", and was undone by staff" if entry.undone else ""
    context.tell(f"{name}'s last result is #{entry.receipt}, {_origin(context, entry)}{undone}:")
    context.tell(_true_line(context, entry))


def _tell_by_words(context: AnyContext, text: str) -> None:
    entry = receipts.with_words(context.action.tx, text) if " " in text else None
    if entry:
        undone = ", and was undone by staff" if entry.undone else ""
        context.tell(
            f"What you pasted matches a result word for word. The latest such is #{entry.receipt}, "
            f"{_origin(context, entry)}{undone}:"
        )
        context.tell(entry.line)
    elif len(text.split()) > _MOST_WORDS_IN_A_NAME or ":" in text:
        raise Refusal(
            "unknown_receipt",
            f"That has no receipt, and none of the last {receipts.LOOK_BACK} actions in the realm "
            f"'{context.action.realm.name}' has just those words. Paste one whole line, or for "
            "someone's last result, say: verify NAME",
        )
    else:
        raise _unknown(context, clip(text, 40), "" if text[0] == "#" else ", nor anyone so named")


def _unknown(context: AnyContext, typed: str, nor: str = "") -> Refusal:
    return Refusal(
        "unknown_receipt",
        f"The realm '{context.action.realm.name}' has no result with the receipt '{typed}'{nor}. "
        "Check the 10 characters after the #. If they are right, "
        "it was not rolled in this realm, or is too old for the log.",
    )


def _origin(context: AnyContext, entry: Entry) -> str:
    when = datetime.fromtimestamp(entry.time, UTC).strftime("%Y-%m-%d %H:%M UTC")
    username = receipts.username(context.action.tx, entry.avatar)
    source = f", on {username}'s HUD" if username else ""
    return f"from {when} ({duration(context.action.now - entry.time)} ago){source}"


def _true_line(context: AnyContext, entry: Entry) -> str:
    return " ".join(receipts.texts(entry, context.me))
