"""Posts and lines of succession. A sheet's role and its faction's ledger change only here."""

from collections.abc import Sequence

from engine import cast, entering
from engine.phrases import listing
from engine.refusal import Refusal
from engine.rpcss import recovery
from engine.rpcss.roles import FOUNDLING, is_agent, is_head, title, track_of
from engine.rpcss.state import Faction, Line, RpcssSheet, RpcssTable
from engine.state import Benched

MAX_AGENTS = 200


def faction_named(table: RpcssTable, name: str) -> Faction:
    return table.world.ledger(name.casefold(), Faction)


def line_of(table: RpcssTable, faction: str, track: str) -> Line:
    return faction_named(table, faction).lines.get(track) or Line()


def post_title(role: str, faction: str | None) -> str:
    return f"{title(role)} of {faction}" if faction else title(role)


def holder(table: RpcssTable, key: str) -> Benched[RpcssSheet]:
    """Which of an avatar's characters a line means. Only one of them may hold a post."""
    members = cast.everyone(table.character(key))
    return next((each for each in members if track_of(each.sheet.role)), members[0])


def successor(table: RpcssTable, line: Line) -> str | None:
    """The first agent who will take the post, and may play."""
    for key in line.agents:
        if holder(table, key).sheet.promotable and not table.avatar(key).banned:
            return key
    return None


def assign(table: RpcssTable, key: str, role: str, faction: str | None, replace: bool) -> None:
    """Staff give a role. A head whom they move leaves the post vacant, for them to fill."""
    sheet = table.sheet(key)
    if faction and (known := faction_named(table, faction)).lines:
        faction = known.name
    was, was_in = sheet.role, sheet.faction
    if (role, faction) == (was, was_in):
        return
    track = track_of(role)
    if track and any(track_of(other.sheet.role) for other in table.character(key).others):
        problem = (
            "Another of this player's characters holds a post, and a player may hold only one."
        )
        raise Refusal("post_taken", problem)
    line = line_of(table, faction, track) if faction and track else Line()
    if is_agent(role) and len(line.agents) >= MAX_AGENTS:
        raise Refusal("line_full", f"A line holds at most {MAX_AGENTS} agents. Move one out first.")
    if is_head(role) and line.head:
        if not replace:
            raise Refusal(
                "post_taken",
                f"{_in_full(table, line.head)} is {post_title(role, faction)}. "
                "Change their role first. In the console or the admin API, you can instead set "
                "replace to true in the same edit, which makes them a foundling.",
            )
        with cast.visiting(table, head := line.head, holder(table, head).number):
            _demote(table, head)
    _move(table, key, role, faction)
    if track:
        table.emit("appointment", None, key, role=role, faction=faction, was=was, was_in=was_in)
    elif track_of(was):
        table.emit("demotion", None, key, role=role, was=was, faction=was_in)


def lose_post(table: RpcssTable, key: str) -> None:
    """What the worst wound does. Someone with no post has none to lose."""
    sheet = table.sheet(key)
    role, track = sheet.role, track_of(sheet.role)
    if track is None:
        return
    _demote(table, key)
    if is_head(role) and sheet.faction:
        _pass_on(table, sheet.faction, track)


def strike_off(table: RpcssTable, key: str) -> None:
    """Take an erased character out of their line, in events that do not name them."""
    sheet = table.sheet(key)
    role, track = sheet.role, track_of(sheet.role)
    _move(table, key, FOUNDLING, sheet.faction)
    if is_head(role) and sheet.faction and track:
        _pass_on(table, sheet.faction, track)


def fill_vacancy(table: RpcssTable, faction: str, track: str) -> None:
    line = line_of(table, faction, track)
    if line.head:
        post = post_title(f"head-{track}", faction)
        raise Refusal("post_taken", f"{_in_full(table, line.head)} is {post}. Move them first.")
    if successor(table, line) is None:
        raise Refusal("no_successor", "Nobody in that line will take the post. Give it by role.")
    _pass_on(table, faction, track)


def reorder(table: RpcssTable, faction: str, track: str, first: Sequence[str]) -> None:
    """Put these agents at the front, in this order. The others follow as they stood."""
    line = line_of(table, faction, track)
    for key in first:
        if key not in line.agents:
            agents = listing(_in_full(table, agent) for agent in line.agents[:20]) or "nobody"
            raise Refusal(
                "bad_order", f"{_in_full(table, key)} is no agent in that line. It holds {agents}."
            )
        if first.count(key) > 1:
            raise Refusal("bad_order", f"{_in_full(table, key)} is named twice. Name each once.")
    line.agents = [*first, *(key for key in line.agents if key not in first)]


def require_own_choice(table: RpcssTable, key: str) -> None:
    """Refuse unless this player may opt in to or out of promotion now."""
    if not is_agent(table.sheet(key).role):
        raise Refusal("not_an_agent", "Only an agent is in line for promotion. Staff give roles.")
    entering.require_free(table, key)


def set_promotable(table: RpcssTable, key: str, promotable: bool) -> None:
    require_own_choice(table, key)
    table.sheet(key).promotable = promotable
    table.emit("promotable", key, promotable=promotable)


def _in_full(table: RpcssTable, key: str) -> str:
    avatar = table.avatar(key)
    return f"{avatar.shown} ({avatar.username or key})"


def _demote(table: RpcssTable, key: str) -> None:
    sheet = table.sheet(key)
    faction = sheet.faction
    table.emit("demotion", None, key, role=FOUNDLING, was=sheet.role, faction=faction)
    _move(table, key, FOUNDLING, faction)


def _pass_on(table: RpcssTable, faction: str, track: str) -> None:
    role = f"head-{track}"
    heir = successor(table, line_of(table, faction, track))
    if heir:
        with cast.visiting(table, heir, holder(table, heir).number):
            _move(table, heir, role, faction)
    kind = "promotion" if heir else "vacancy"
    table.emit(kind, None, heir, role=role, faction=faction)


def _move(table: RpcssTable, key: str, role: str, faction: str | None) -> None:
    """A post in no faction has its dice, but no line."""
    sheet = table.sheet(key)
    if sheet.faction and (track := track_of(sheet.role)):
        lines = faction_named(table, sheet.faction).lines
        line = lines.setdefault(track, Line())
        line.head = None if line.head == key else line.head
        line.agents = [agent for agent in line.agents if agent != key]
        if not (line.head or line.agents):
            del lines[track]
    if faction and (track := track_of(role)):
        ledger = faction_named(table, faction)
        ledger.name = faction
        line = ledger.lines.setdefault(track, Line())
        if is_head(role):
            line.head = key
        else:
            line.agents.append(key)
    stays_unhurt = sheet.hp == sheet.max_hp and not _is_fighting(table, key)
    sheet.role, sheet.faction, sheet.max_hp = role, faction, table.rules.row(role).hp
    recovery.set_hp(sheet, sheet.max_hp if stays_unhurt else sheet.hp, table.rules, table.now)


def _is_fighting(table: RpcssTable, key: str) -> bool:
    fight = table.fight_of(key)
    return fight is not None and fight.fighter(key) is not None
