"""Staff announcements, and how each region's announcer is doing."""

from typing import Any

from engine.refusal import Refusal
from service.operations.lookup import find_region
from service.play.action import MAX_NEWS_BYTES, Action
from service.store import directory
from service.text import clean


def announce(action: Action, text: str, region: str | None = None) -> dict[str, Any]:
    """To one region, or with None or "all" to every region that the realm knows."""
    text = clean(text)
    if not text:
        raise Refusal("bad_value", "Give some text to announce.")
    if len(text.encode()) > MAX_NEWS_BYTES:
        raise Refusal(
            "bad_value",
            f"That text is too long. An announcement holds {MAX_NEWS_BYTES} bytes: as many plain "
            "letters, or fewer with accents or symbols.",
        )
    everywhere = not region or (region.lower() == "all" and not directory.region(action.tx, region))
    regions = directory.regions(action.tx) if everywhere else [find_region(action.tx, region or "")]
    for each in regions:
        action.announce(each.name, text)
    names = [each.name for each in regions]
    action.proclaim("announcement", text, regions=names)
    silent = [each.name for each in regions if not each.on_duty(action.now)]
    return {"text": text, "regions": names, "without_announcer": silent}


def regions(action: Action) -> list[dict[str, Any]]:
    return [
        {
            "name": region.name,
            "announcer": region.announcer,
            "announcer_last_heard": region.announcer_heard,
            "announcer_on_duty": region.on_duty(action.now),
        }
        for region in directory.regions(action.tx)
    ]
