"""Lines of succession in the staff console."""

from itertools import groupby

from flask import Blueprint, Response

from engine.rpcss.roles import title
from service.extensions.rpcss import operations
from service.play.action import Action
from service.web.console.pages import Visit, field, staff_page
from service.web.site import blueprint

blueprint.register_blueprint(Blueprint("rpcss", __name__, template_folder="templates"))


@staff_page("/succession", "Succession", place=25, needs="staff")
def succession(visit: Visit) -> Response:
    lines = visit.run(operations.list_lines)
    factions = [(name, list(own)) for name, own in groupby(lines, lambda line: line["faction"])]
    return visit.page("succession.html", factions=factions, title_of=title)


@succession.action(needs="staff")
def move_up(visit: Visit) -> str:
    faction, track, key = field("faction"), field("track"), field("who")

    def work(action: Action) -> str:
        agents = [agent["key"] for agent in operations.show_line(action, faction, track)["agents"]]
        if key not in agents[1:]:
            return "The line had changed, so nobody was moved."
        place = agents.index(key)
        operations.reorder_line(action, faction, track, [*agents[: place - 1], key])
        return "They have moved one place up the line."

    return visit.run(work)


@succession.action(needs="staff")
def promote(visit: Visit) -> str:
    line = visit.run(lambda action: operations.promote(action, field("faction"), field("track")))
    return f"{line['head']['name']} now holds the post."
