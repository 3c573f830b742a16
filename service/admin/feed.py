"""The feed of public events, and the Discord webhook that it can be posted to."""

from typing import Any

from marshmallow import INCLUDE, Schema, fields, validate

from service.admin.errors import ApiError
from service.admin.history import Roll
from service.admin.replies import Reply, optional_text
from service.admin.routing import Call, route
from service.operations import discord, feed
from service.play.action import Action
from service.text.validation import Whole


class FeedQuery(Schema):
    after = fields.String(metadata={"description": "The `next` value of the page before"})
    limit = Whole(1, 1000, load_default=100)


class PublicEvent(Reply):
    """Each kind adds facts of its own, such as `hit`."""

    class Meta:
        unknown = INCLUDE

    receipt = fields.String()
    time = fields.Integer()
    system = optional_text("Null for an announcement")
    kind = fields.String()
    actor = optional_text()
    target = optional_text()
    text = fields.String()
    rolls = fields.List(fields.Nested(Roll))
    fight_tag = optional_text("The same for all of one fight's events. It is not the fight's id")
    region = fields.String()
    undone = fields.Boolean()


class FeedPage(Reply):
    events = fields.List(fields.Nested(PublicEvent))
    next = fields.String(metadata={"description": "Keep it, and send it as `after`"})
    more = fields.Boolean(metadata={"description": "Whether to ask again at once"})


class Topics(fields.List[str]):
    """A JSON list, or in a form, names joined by commas or spaces."""

    def __init__(self) -> None:
        super().__init__(fields.String(), metadata={"description": ", ".join(discord.TOPICS)})

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> list[Any]:
        names = value.replace(",", " ").split() if isinstance(value, str) else value
        return super()._deserialize(names, *args, **kwargs)


class WebhookChanges(Schema):
    url = fields.String(metadata={"description": "The webhook's address. It is never shown again"})
    events = Topics()


class WebhookStatus(Reply):
    state = fields.String(validate=validate.OneOf(["off", "on", "retrying", "stopped"]))
    events = fields.List(fields.String())
    set_by = optional_text()
    problem = optional_text("What went wrong with the last post")
    last_posted = fields.Integer(allow_none=True)
    test = optional_text("`waiting`, `posted` or `failed`")
    test_time = fields.Integer(allow_none=True)


@route("GET", "/feed", query=FeedQuery, reply=FeedPage, needs="read")
def events(call: Call) -> dict[str, Any]:
    """Public events, oldest first. The cursor stays good after a restore."""
    referee = call.referee
    return referee.retrying(call.realm, lambda: feed.page(referee.open(call.realm), **call.query))


@route("GET", "/discord", reply=WebhookStatus, needs="staff")
def webhook(call: Call) -> dict[str, Any]:
    """How posting to Discord is going."""
    return discord.status(call.referee.open(call.realm))


@route("PATCH", "/discord", body=WebhookChanges, reply=WebhookStatus, needs="staff")
def change_webhook(call: Call) -> dict[str, Any]:
    """Set the webhook, choose which events go to it, or both."""
    if not call.body:
        raise ApiError(400, "bad_body", "Name a field to change: url, events.")

    def work(action: Action) -> dict[str, Any]:
        if "url" in call.body:
            discord.connect(action, call.body["url"], call.referee.settings)
        if "events" in call.body:
            discord.choose(action, call.body["events"])
        return discord.status(action.tx)

    return call.run(work)


@route("POST", "/discord/test", body=Schema, reply=WebhookStatus, status=202, needs="staff")
def test_webhook(call: Call) -> dict[str, Any]:
    """Have the relay post a test message. `GET /discord` then says how that went."""
    return call.run(discord.ask_for_test)


@route("DELETE", "/discord", body=Schema, reply=WebhookStatus, needs="staff")
def remove_webhook(call: Call) -> dict[str, Any]:
    """Stop posting, and forget the address."""
    return call.run(discord.disconnect)
