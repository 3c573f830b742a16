"""Who hears of an entry, and how: local chat, mail, pokes, and region-wide news."""

from __future__ import annotations

from typing import TYPE_CHECKING

from engine.table import AnyTable
from service.realm.entry import MAX_LINE_BYTES, Entry, with_receipt
from service.text import clip, is_key

if TYPE_CHECKING:
    from service.play.action import Action
    from service.play.system import AnySystem


def _for_chat(action: Action, text: str, receipt: str) -> str:
    if action.realm.receipts_in_chat:
        return with_receipt(text, receipt)
    return clip(text, MAX_LINE_BYTES)


def deliver(action: Action, system: AnySystem, table: AnyTable, entry: Entry) -> None:
    me = action.avatar.key if action.avatar else None
    line = _for_chat(action, entry.line, entry.receipt) if entry.line else ""
    public = [event for event in entry.events if event.audience is None]
    personal = all(event.kind in system.personal_kinds for event in public)
    aloud = action.aloud and not personal
    if line:
        (action.said if aloud else action.told).append(line)

    fight = table.fight
    attending = fight.attending() if fight and not personal else []
    region = fight.region if fight else None
    named = [who for event in public for who in (event.actor, event.target) if who]
    if fight and fight.phase == "over":
        named += [fighter.id for fighter in fight.fighters if fighter.state != "removed"]
    for key in dict.fromkeys([*attending, *named]):
        if key == me or not is_key(key):
            continue
        overheard = aloud and key in action.near
        text = " ".join(filter(None, ["" if overheard else line, system.nudge(table, key)]))
        if text:
            action.mail(system, key, text, region if key in attending else None)
        else:
            action.poke(system, key)

    for event in entry.events:
        for key in event.audience or ():
            secret = _for_chat(action, event.text, entry.receipt)
            if key == me:
                action.told.append(secret)
            else:
                action.mail(system, key, secret)

    if not (action.quiet or (fight and fight.quiet)):
        _announce(action, system, table, entry)


def _announce(action: Action, system: AnySystem, table: AnyTable, entry: Entry) -> None:
    news = [
        (event, *item)
        for event in entry.events
        if event.audience is None and (item := system.news(table, event))
    ]
    if not news:
        return
    # A fight keeps the rules that it began with, but what to announce follows the realm's present
    # settings.
    wanted = action.world(system).common.announce
    if news := [item for item in news if getattr(wanted, item[1])]:
        if table.fight or action.aloud:
            region = entry.region
        else:
            # Staff may act from anywhere, so announce it in the affected player's region.
            region = table.avatar(news[0][0].target or "").region
        if region:
            action.announce(region, " ".join(text for _, _, text in news), news[-1][0].time)
