"""A scene: a fight that a GM runs. Every power here is over the table's own fight."""

from itertools import count
from typing import Any

from engine import entering, order
from engine.phrases import duration
from engine.refusal import Refusal
from engine.state import Fight, Fighter, Offer
from engine.table import AnyTable

MAX_TITLE = 60
PLAYERS, NPCS = "players", "npcs"


def is_gm(table: AnyTable, key: str) -> bool:
    fight = table.fight
    return fight is not None and fight.phase != "over" and fight.judge == key


def require_gm(table: AnyTable, key: str) -> Fight[Any]:
    fight, terms = table.fight, table.ruleset.terms
    if fight is None or fight.phase == "over" or fight.judge is None:
        duel = fight is not None and fight.phase != "over"
        advice = "This fight has none." if duel else f"To open one, say: {terms.to_open}"
        raise Refusal(terms.not_gm, f"That is for the {terms.gm} of a {terms.scene}. {advice}")
    if fight.judge != key:
        raise Refusal(terms.not_gm, f"That is for the {terms.gm}. Ask {table.name(fight.judge)}.")
    return fight


def require_gathering(table: AnyTable) -> Fight[Any]:
    scene = table.require_fight()
    if scene.phase != "gathering":
        raise Refusal("not_gathering", "That is for a scene that has not begun. See: status")
    return scene


def require_fighting(table: AnyTable, key: str) -> None:
    """Before a scene begins there is nothing to stop or give up: say what does that job."""
    scene, terms = table.require_fight(), table.ruleset.terms
    if scene.phase == "gathering":
        close, leave = f"To close it, say: {terms.to_close}", "To step out, say: leave"
        advice = close if key == scene.judge else leave
        raise Refusal("not_started", f"The {terms.scene} has not begun. {advice}")


def standing(table: AnyTable, who: str) -> Fighter:
    fighter = table.require_fight().fighter(who)
    if fighter is None or fighter.state != "standing":
        raise Refusal("not_in_fight", f"{table.name(who)} is not standing here. See: status")
    return fighter


def set_up(table: AnyTable, key: str, region: str) -> Fight[Any]:
    """An empty scene, to which nobody is tied yet."""
    scene = table.open_fight(region)
    scene.phase, scene.judge = "gathering", key
    table.ruleset.on_scene_open(table)
    return scene


def open_scene(table: AnyTable, key: str, title: str, trusted: bool) -> None:
    """Unless its GM is `trusted`, the scene is practice: nothing in it outlasts it."""
    entering.require_free(table, key)
    if len(title) > MAX_TITLE:
        raise Refusal("name_too_long", f"A title is at most {MAX_TITLE} characters. Shorten it.")
    scene = set_up(table, key, table.avatar(key).region)
    scene.title, scene.practice = title, not trusted
    _seat(table, key)
    table.emit(table.ruleset.terms.opening, key, title=title, practice=scene.practice)


def _seat(table: AnyTable, key: str) -> None:
    gm = table.character(key)
    gm.fight, gm.afk_until, gm.offered = table.require_fight().id, 0, None


def make_practice(table: AnyTable) -> None:
    """For a scene whose GM is not, or is no longer, on the list. There is no way back."""
    table.require_fight().practice = True
    table.emit("practice")


def join(table: AnyTable, key: str, scene: Fight[Any], ally: str | None) -> None:
    """Naming the GM means the players' side. Once it has begun, the sides must agree."""
    entering.require_free(table, key)
    table.sit(scene)
    if scene.phase != "gathering":
        if ally == scene.judge:
            ally = next((f.id for f in scene.standing() if f.side == PLAYERS), None)
        entering.ask_to_join(table, key, scene, ally)
        return
    entering.require_newcomer(table, key)
    side = PLAYERS if ally == scene.judge else standing(table, ally).side if ally else None
    order.admit(table, entering.enlist(table, key, side or _new_side(scene)))


def _new_side(scene: Fight[Any]) -> str:
    taken = {fighter.side for fighter in scene.fighters}
    return next(side for number in count(1) if (side := f"side{number}") not in taken)


def leave(table: AnyTable, key: str) -> None:
    """Step out before it begins. Unlike yielding, this leaves the way back open."""
    scene, terms = table.require_fight(), table.ruleset.terms
    if key == scene.judge:
        raise Refusal(
            "judging", f"You are the {terms.gm}. To close the scene, say: {terms.to_close}"
        )
    if scene.phase == "challenge" or entering.request_of(scene, key):
        entering.withdraw(table, key)
        return
    if scene.phase != "gathering":
        raise Refusal("not_gathering", "The fight has begun. To give up, say: yield")
    table.emit("leave", key)
    scene.fighters.remove(standing(table, key))
    order.release(table, key)


def set_side(table: AnyTable, key: str, who: str, ally: str | None) -> None:
    require_gm(table, key)
    scene = require_gathering(table)
    fighter = standing(table, who)
    ally = None if ally == who else ally
    fighter.side = standing(table, ally).side if ally else _new_side(scene)
    table.emit("side", who, ally)


def require_ready(table: AnyTable, key: str) -> None:
    require_gm(table, key)
    scene = require_gathering(table)
    order.require_present(table, key)
    if len(order.sides(scene)) < 2:
        raise Refusal(
            "one_side", "A fight needs two sides. Add an NPC, wait for players, or say: scene side"
        )


def begin(table: AnyTable, key: str) -> None:
    require_ready(table, key)
    order.start(table)


def set_quiet(table: AnyTable, key: str, quiet: bool) -> None:
    require_gm(table, key).quiet = quiet
    table.emit("quiet", key, quiet=quiet)


def dismiss(table: AnyTable, key: str, who: str) -> None:
    """Take someone out, unharmed."""
    require_gm(table, key)
    order.take_out(table, standing(table, who), "removed", key)


def dismiss_several(table: AnyTable, key: str, ids: list[str]) -> None:
    """Whoever is on turn goes last, so that the turn does not pass to another of them."""
    scene = require_gm(table, key)
    fighters = [standing(table, who) for who in ids]
    for fighter in sorted(fighters, key=lambda each: each.id == scene.turn):
        # A scene that has ended has let everyone go.
        if scene.phase != "over" and fighter.state == "standing":
            dismiss(table, key, fighter.id)


def end(table: AnyTable, key: str) -> None:
    require_gm(table, key)
    order.finish(table, "judge", key)


def require_can_run(table: AnyTable, who: str) -> None:
    """Refuse unless `who` could take the table's scene over."""
    scene, terms, name = table.require_fight(), table.ruleset.terms, table.name(who)
    if scene.judge is None:
        raise Refusal("no_judge", f"That fight is no {terms.scene}, so it has no {terms.gm}.")
    if who == scene.judge:
        raise Refusal("no_change", f"{name} is its {terms.gm} already. Name someone else.")
    if (fighter := scene.fighter(who)) and fighter.npc:
        raise Refusal("not_a_player", f"{name} is an NPC. Name a person.")
    if table.avatar(who).banned:
        raise Refusal("target_banned", f"{name} cannot play here. Pick someone else.")
    if theirs := table.fight_of(who):
        where = f"in this {terms.scene}" if theirs.id == scene.id else "in another fight"
        raise Refusal("target_busy", f"{name} is {where}, and must be out of it to run this one.")


def require_can_be_asked(table: AnyTable, who: str) -> None:
    require_can_run(table, who)
    entering.require_available(table, who)


def offer(table: AnyTable, key: str, who: str) -> None:
    """Ask `who` to take over. They must agree, because running a scene keeps them from fights."""
    scene = require_gm(table, key)
    require_can_be_asked(table, who)
    seconds = table.common.challenge_seconds
    table.character(who).offered = Offer(scene.id, scene.handovers, table.now + seconds)
    table.emit("offer_scene", key, who, lasts=duration(seconds))


def offered_to(table: AnyTable, key: str) -> Fight[Any] | None:
    """The scene that this avatar is asked to take over, while the offer stands."""
    offered = table.character(key).offered
    if offered is None or offered.until <= table.now:
        return None
    scene = table.world.fight(offered.fight)
    stands = scene and scene.phase != "over" and scene.handovers == offered.handovers
    return scene if stands else None


def _require_offer(table: AnyTable, key: str) -> Fight[Any]:
    if scene := offered_to(table, key):
        return scene
    terms = table.ruleset.terms
    raise Refusal(
        "nothing_to_answer", f"No {terms.scene} is on offer to you. Ask its {terms.gm}, or staff."
    )


def take_over(table: AnyTable, key: str, trusted: bool) -> None:
    scene = _require_offer(table, key)
    entering.require_free(table, key)
    table.sit(scene)
    order.require_present(table, key)
    hand_over(table, key, trusted)


def turn_down(table: AnyTable, key: str) -> None:
    gm = _require_offer(table, key).judge
    table.character(key).offered = None
    table.emit("scene_declined", key, gm)


def hand_over(table: AnyTable, who: str, trusted: bool, by_staff: bool = False) -> None:
    """Make `who` the GM. Practice stays practice, since that is what its players joined."""
    require_can_run(table, who)
    scene = table.require_fight()
    before, scene.judge = scene.judge or "", who
    scene.handovers += 1
    scene.votes = {}
    order.release(table, before)
    _seat(table, who)
    for npc in scene.played_by(who):
        # These marks were against the GM who was away, and not against the new one.
        npc.away_since, npc.excused, npc.skips = None, False, 0
        if scene.turn == npc.id:
            order.restart_turn_clock(table)
    table.emit("handover", before, who, by_staff=by_staff)
    if not (trusted or scene.practice):
        make_practice(table)
