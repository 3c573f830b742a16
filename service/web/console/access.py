"""Who may do what: staff, game masters, admin tokens, HUD keys, and the host's realms."""

from flask import Response, abort

from engine.refusal import Refusal
from service.operations import access as operations
from service.operations import pairing, realms, wrong_tokens
from service.play.action import Action
from service.realm import SCOPES, Scope
from service.realm.roles import ROLES, role_to_switch
from service.web.console.pages import Visit, field, staff_page
from service.web.site import go


@staff_page("/access", "Access", place=60, needs="staff")
def access(visit: Visit) -> Response:
    return _show(visit)


def _show(visit: Visit, new_token: dict[str, str] | None = None) -> Response:
    tx = visit.open()
    return visit.page(
        "console/access.html",
        settings=realms.settings(tx),
        tokens=operations.tokens(tx.realm),
        new_token=new_token,
        wrong_tokens=wrong_tokens.in_last_day(visit.referee),
        scopes=SCOPES,
        old_keys=operations.old_keys(tx.realm, tx.now),
        realms=realms.listed(visit.referee) if visit.staff.is_owner else [],
    )


def _set_listed(visit: Visit, on: bool) -> str:
    name = field("list") if field("list") in realms.LISTS else abort(400, "No such list.")

    def work(action: Action) -> str:
        realms.set_listed(action, name, field("who"), on)
        who, listed = realms.person(action.tx, field("who"))["name"], realms.LISTS[name]
        if action.event_count():
            return f"{who} is {'now' if on else 'no longer'} on {listed}."
        return f"{who} was {'already' if on else 'not'} on {listed}, so nothing was changed."

    return visit.run(work)


@access.action(needs="staff")
def add_listed(visit: Visit) -> str:
    return _set_listed(visit, True)


@access.action(needs="staff")
def remove_listed(visit: Visit) -> str:
    return _set_listed(visit, False)


def _set_switch(visit: Visit, name: str, on: bool) -> str:
    if name == "pairing" and on:
        pairing.require_https(visit.referee.settings)
    visit.require(role_to_switch(name, on))
    if visit.changes(lambda action: realms.change_settings(action, None, None, **{name: on})):
        return realms.SWITCHES[name][on]
    return "It was set that way already, so nothing was changed."


@access.action(needs="staff")
def set_roster(visit: Visit) -> str:
    return _set_switch(visit, "public_roster", field("public") == "yes")


@access.action(needs="staff")
def set_switch(visit: Visit) -> str:
    name = field("switch") if field("switch") in realms.SWITCHES else abort(400, "No such setting.")
    return _set_switch(visit, name, field("on") == "yes")


def _token_secret(visit: Visit) -> str:
    """A token is never stored, so a second copy of its form has to work out the same one."""
    return visit.staff.secret_for(f"token {visit.click}")[:48]


@access.action
def create_token(visit: Visit) -> Response:
    visit.require_owner()
    role = next((each for each in ROLES if each == (field("role") or "full")), None)
    if role is None:
        abort(400, "No such role.")
    secret = _token_secret(visit)
    made = visit.run(lambda action: operations.create_token(action, field("name"), secret, role))
    # Shown on this page, because a notice for the next page would be stored.
    return _show(visit, made)


@access.when_repeated(create_token)
def show_token_again(visit: Visit) -> str | Response:
    """After a double click, the browser shows only the second reply."""
    token = operations.token_from(visit.realm, _token_secret(visit))
    for held in visit.open().realm.tokens:
        if held.sha256 == operations.token_hash(token):
            return _show(visit, {"name": held.name, "token": token})
    return "That form made a token earlier, which has since been revoked. No new one was made."


@access.action
def revoke_token(visit: Visit) -> str:
    visit.require_owner()
    visit.run(lambda action: operations.revoke_token(action, field("name")))
    return "That token is revoked, and whoever used it is logged out."


def _scope() -> Scope:
    return next((scope for scope in SCOPES if scope == field("scope")), None) or abort(400)


@access.action
def rotate_key(visit: Visit) -> str:
    if not field("confirm"):
        raise Refusal("bad_value", "Tick the box to confirm. The key is as it was.")
    scope, grace = _scope(), 0 if field("old") == "revoke" else operations.DEFAULT_GRACE_SECONDS
    visit.run(lambda action: operations.rotate_key(action, scope, grace))
    return f"There is a new {scope} key. Copy the scripts again from the set-up guide."


@access.action
def revoke_old_keys(visit: Visit) -> str:
    scope = _scope()

    def work(action: Action) -> str:
        if not any(old["scope"] == scope for old in operations.old_keys(action.realm, action.now)):
            return f"No old {scope} key was still working, so nothing was changed."
        operations.revoke_old_keys(action, scope)
        return f"The old {scope} keys no longer work."

    return visit.run(work)


@access.action
def create_realm(visit: Visit) -> Response:
    visit.require_owner()
    made = realms.create(visit.referee, field("realm"), visit.staff.name)
    visit.notify(f"The realm {made['name']} is ready to set up.")
    return go("console_setup", realm=made["name"])
