"""What the console says when it refuses, or logs a change."""

import pytest


@pytest.mark.parametrize("path", ["log?before=x", "characters?after=x"])
def test_a_broken_link_to_a_later_page_says_so(owner, path):
    assert "There is no such page." in owner.get(f"/console/main/{path}").text


def test_a_log_that_could_not_be_searched_is_not_called_empty(service, owner):
    service.player("Bob Jones").do("roll")
    page = owner.get("/console/main/log?who=nobody")
    assert "Nobody here is called 'nobody'." in page.text
    assert "Nothing is logged" not in page.text


def test_a_blank_name_is_asked_for(owner):
    owner.get("/console/main/access")
    assert "give a username or an avatar key" in owner.press("Add", {"who": " "}).text


def test_the_log_gives_roles_as_the_rulebook_writes_them(service, owner):
    service.player("Bob Jones", "rpcss").do("status")
    owner.get("/console/main/characters/bob.jones/rpcss")
    page = owner.press("Save sheet", {"sheet.role": "head-warlord"})
    assert "role Head Warlord (was Foundling)" in page.text


def test_a_ban_with_too_long_a_reason(service, owner):
    service.player("Bob Jones").do("status")
    owner.get("/console/main/characters/bob.jones/rptools")
    assert "The reason must be at most 300" in owner.press("Ban", {"reason": "x" * 301}).text
