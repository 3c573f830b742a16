"""A player's own characters, and XP."""

import pytest

from service.systems import SYSTEMS


def sheets(service, player):
    found = service.ok("GET", f"/characters/{player.key}?all=true")["characters"]
    return {each["character"]: each for each in found if each["system"] == player.system}


def give_up(player):
    player.do("yield")
    player.press("Confirm")


@pytest.mark.parametrize("system", SYSTEMS)
def test_characters_by_buttons_each_with_a_sheet_of_its_own(service, system):
    service.ok("PATCH", "/settings", {"max_characters_in": {system: 2}})
    bob = service.player("Bob Smith", system)
    bob.do("character rename Åldric")
    service.edit(bob, hp=1)
    bob.do("menu")
    bob.press("Characters…")
    assert "bob.smith" in bob.press("New…").one("ask")
    made = bob.do("character new Mira")
    assert made.said is None
    assert "no secret" in made.told
    assert service.sheet(bob)["hp"] == service.sheet(bob)["max_hp"]
    assert bob("character new Third").denied == "too_many_characters"
    assert "2. Mira (playing)" in bob.do("character").told
    bob.press("Play Åldric")
    assert (service.sheet(bob)["name"], service.sheet(bob)["hp"]) == ("Åldric", 1)
    bob.do("character delete mira")
    assert len(sheets(service, bob)) == 2
    bob.press("Confirm")
    assert list(sheets(service, bob)) == ["Åldric"]


def test_chat_and_who_use_the_name_and_verify_the_username(stored):
    bob, susan = stored.player("Bob Smith"), stored.player("Susan Jones")
    bob.do("character new Łørd Aldric")
    susan.near = []
    assert susan.do("status lord").told.startswith("Łørd Aldric: ")
    rolled = bob.do("roll")
    assert rolled.said.startswith("Łørd Aldric ")
    assert "bob.smith" in susan.do(f"verify {rolled.receipt}").told
    assert "Łørd Aldric" in susan.do("challenge lord aldric").said
    for command in ("switch 1", "rename Other", "new Other", "delete 1"):
        assert bob(f"character {command}").denied == "busy"


@pytest.mark.parametrize(
    "name", ["aldric", "Åld-ric", "AIdric", "A1dric", "Аldrіс", "Bob Smith", "BobSmith", "Cy"]
)
def test_a_name_cannot_pass_for_another_player(service, name):
    service.player("Bob Smith", "vos").do("character new Aldric")
    service.player("Carl Young", name="Cy")
    assert service.player("Eve Adams")(f"character new {name}").denied == "name_taken"


@pytest.mark.parametrize("name", ["Staff", "me", "Al (bob.smith)", "x #ABC", "42", "★★★", "a" * 32])
def test_a_name_cannot_pass_for_the_referees_words(service, name):
    assert service.player("Eve Adams")(f"character rename {name}").denied == "bad_name"


def test_a_display_name_that_copies_a_character_shows_its_username(service):
    service.player("Bob Smith").do("character rename Aldric")
    assert (
        service.player("Eve Adams", name="Aldric").do("roll").said.startswith("Aldric (eve.adams)")
    )


def test_so_does_one_that_was_there_before_the_character(service):
    eve = service.player("Eve Adams", name="Aldric")
    eve.do("character new Other")
    bob = service.player("Bob Smith")
    bob.do("character rename Aldric")
    eve.do("character switch 1")
    assert eve.do("roll").said.startswith("Aldric (eve.adams)")
    bob.do("character rename Cedric")
    eve.do("hello")
    assert eve.do("roll").said.startswith("Aldric rolls")


def test_a_character_named_after_someone_gets_nothing_that_was_meant_for_them(service):
    eve = service.player("Eve Adams")
    eve.do("character rename Greta Moor")
    for path in ("/staff/greta.moor", "/staff/Greta Moor", "/gms/Greta Moor"):
        assert service.admin("PUT", path).error["choices"] == ["eve.adams"]
    service.ok("PATCH", "/characters/greta.moor/rptools?new=true", {"level": 400})
    assert service.sheet(eve)["level"] == 1
    assert service.sheet(service.player("Greta Moor"))["level"] == 400


def test_the_hurt_cannot_hand_their_name_to_a_fresh_character(service):
    bob = service.player("Bob Smith", "rpcss")
    service.edit(bob, hp=1)
    bob.do("character rename Aldric")
    assert bob("character rename Junk").denied == "lasting_harm"
    assert "Rename…" not in bob.do("character").buttons
    service.edit(bob, role="head-warlord", faction="Ravens")
    service.ok("POST", "/characters/bob.smith/reset")
    bob.do("character rename Cedric")
    assert "holds a post" in bob("character delete 1").one("deny")


def test_deleting_sheds_neither_a_rulebooks_cooldown_nor_a_pool_that_never_refills(service):
    book = service.admin("GET", "/rulebook-templates/lasting-wounds").text
    book += '\n[pools.taint]\nmax = 9\nstart = 0\nrefill = "never"\n'
    service.ok("PUT", "/rulebooks/grim", f'{book}\n[pools.sanity]\nmax = 9\nrefill = "never"\n')
    bob, susan = service.player("Bob Smith", "grim"), service.player("Susan Jones", "grim")
    service.edit(bob, trade="healer", coins=0)
    service.edit(susan, hp=3, sanity=8)
    bob.do("treat susan")
    assert "cooldown" in bob("character delete 1").one("deny")
    assert "has lost Sanity" in susan("character delete 1").one("deny")
    service.clock.advance(3600)
    assert "has 0 Coins where a new character would have 5" in bob("character delete 1").one("deny")
    service.edit(bob, coins=6, taint=1)
    refusal = "has 1 Taint where a new character would have 0. Starting again would undo that"
    assert refusal in bob("character delete 1").one("deny")
    service.edit(bob, taint=0)
    bob.do("character delete 1")


def test_rpcss_allows_one_and_its_wounds_cannot_be_deleted(service):
    bob = service.player("Bob Smith", "rpcss")
    assert bob("character new Mira").denied == "too_many_characters"
    service.edit(bob, hp=1)
    assert bob("character delete 1").denied == "lasting_harm"


def test_neither_side_switches_while_a_wound_is_open(service):
    service.ok("PATCH", "/settings", {"max_characters_in": {"rpcss": 3}})
    bob, susan = service.player("Bob Smith", "rpcss"), service.player("Susan Jones", "rpcss")
    bob.do("attack susan")
    give_up(susan)
    assert {each("character new Mira").denied for each in (bob, susan)} == {"busy"}
    bob.do("spare")
    susan.do("character new Mira")
    assert susan("character delete 1").denied == "lasting_harm"


def test_a_post_stays_with_its_benched_character(service):
    service.ok("PATCH", "/settings", {"max_characters_in": {"rpcss": 3}})
    bob, susan = service.player("Bob Smith", "rpcss"), service.player("Susan Jones", "rpcss")
    roles = SYSTEMS["rpcss"].sheet_schema().fields["role"].metadata["titles"]
    head = next(role for role in roles if role.startswith("head-"))
    service.edit(bob, role=head, faction="Ravens")
    service.edit(susan, role=head.replace("head", "agent"), faction="Ravens")
    susan.do("character new Mira")
    second = service.admin("PATCH", "/characters/mira/rpcss", {"role": head, "faction": "Owls"})
    assert second.error["code"] == "post_taken"
    service.ok("DELETE", "/characters/bob.smith/rpcss/1")
    roles = {name: sheet["role"] for name, sheet in sheets(service, susan).items()}
    assert roles == {"": head, "Mira": "foundling"}


def test_the_dead_keep_their_place_and_the_recruit_penalty_follows_the_avatar(service):
    bob = service.player("Bob Smith", "march")
    bob.do("character new Spare")
    bob.do("character new Aldric")
    service.edit(bob, dead=True)
    assert bob("character delete aldric").denied == "dead"
    assert bob("character rename Other").denied == "dead"
    assert "New recruit" not in bob.do("menu").buttons
    assert bob("recruit").denied == "too_many_characters"
    bob.do("character switch spare")
    assert service.sheet(bob)["recruit"] == 1
    assert bob("character switch aldric").denied == "dead"
    assert "until staff release" in bob("character new Fresh").one("deny")
    bob.do("character delete spare")
    bob.press("Confirm")
    bob.do("character new Fresh")
    assert service.sheet(bob)["recruit"] == 1
    service.ok("DELETE", "/characters/bob.smith/march/Aldric")
    assert list(sheets(service, bob)) == ["", "Fresh"]


def test_undo_never_lands_on_the_wrong_character(service):
    bob = service.player("Bob Smith")
    service.edit(bob, level=100)
    edit = service.events("edit")[0]["receipt"]
    bob.do("character new Mira")
    assert service.admin("POST", "/undo", {"receipt": edit}).error["code"] == "changed_since"
    service.ok("POST", "/undo", {"who": "bob.smith"})
    service.ok("POST", "/undo", {"receipt": edit})
    assert (service.sheet(bob)["name"], service.sheet(bob)["level"]) == ("Bob", 1)
    service.player("Eve Adams").do("character new Mira")


def test_history_search_backup_and_erasure_cover_the_others(stored):
    bob = stored.player("Bob Smith")
    for command in ("character rename Wendel", "character rename Aldric", "roll d4"):
        bob.do(command)
    bob.do("character new Mirabel")
    bob.do("roll d8")
    log = stored.ok("GET", "/log?who=bob.smith&system=rptools&character=aldric")["events"]
    assert [e["rolls"][0]["sides"] for e in log if e["rolls"]] == [4]
    stored.ok("PUT", "/backup?replace=true", stored.admin("GET", "/backup").data)
    [found] = stored.ok("GET", "/characters?q=aldr")["characters"]
    assert (found["name"], found["active"]) == ("Aldric", False)
    first = stored.ok("GET", "/characters?limit=1")
    second = stored.ok("GET", f"/characters?limit=1&after={first['next']}")
    assert (second["characters"][0]["name"], second["next"]) == ("Mirabel", None)
    assert stored.player("Eve Adams")("character new Aldric").denied == "name_taken"
    stored.ok("DELETE", "/characters/bob.smith")
    backup = stored.admin("GET", "/backup").text
    assert [name for name in ("Wendel", "Aldric", "Mirabel") if name in backup] == []


def test_the_public_roster_does_not_tie_characters_together(service):
    service.ok("PATCH", "/settings", {"public_roster": True})
    bob = service.player("Bob Smith")
    bob.do("character rename Aldric")
    bob.do("character new Zara")
    service.player("Eve Adams").do("character rename Mira")
    page = service.send("GET", "/r/main/roster")[1].decode()
    assert "bob" not in page.lower()
    assert page.index("Aldric") < page.index("Mira") < page.index("Zara")
    assert b"Aldric" not in service.send("GET", "/r/main/roster?q=bob")[1]


def test_a_listed_gm_awards_xp_which_can_decide_levels(service):
    gina, bob = service.player("Gina Moor"), service.player("Bob Smith")
    assert gina("award bob 5 no").denied == "staff_only"
    service.ok("PUT", "/gms/gina.moor")
    service.edit(bob, level=7)
    service.ok("PATCH", "/rules/rptools", {"levels_follow_xp": True})
    assert gina("award me 5 mine").denied == "self_target"
    assert gina.do("award bob 300").one("ask")
    gina.do("award Bob 300 xp: held the bridge")
    said = gina.press("Confirm").said
    assert said.startswith(
        "Gina awards 300 XP: “held the bridge”. Bob has 300 XP and is level 100."
    )
    assert (service.sheet(bob)["level"], service.sheet(bob)["max_hp"]) == (100, 4)
    assert bob("level 400").denied == "staff_only"
    service.ok("PATCH", "/rules/rptools", {"levels_follow_xp": False})
    assert service.sheet(bob)["level"] == 7


def test_a_scenes_award_goes_to_those_who_took_part(service):
    bob, susan = service.player("Bob Smith"), service.player("Susan Jones")
    bob.do("challenge susan")
    susan.do("accept")
    fight = service.sheet(bob)["fight"]
    give_up(susan)
    susan.do("character new Mira")
    service.ok("POST", "/awards", {"fight": fight, "xp": 20, "reason": "a fine duel"})
    assert {name: s["xp"] for name, s in sheets(service, susan).items()} == {"": 20, "Mira": 0}
    too_much = {"who": "bob.smith", "xp": -21, "reason": "oops"}
    assert service.admin("POST", "/awards", too_much).status == 400
    assert service.sheet(bob)["xp"] == 20


def test_a_rename_may_name_the_character_first(service):
    bob = service.player("Bob Smith")
    bob.do("character rename To Aldric")
    bob.do("character new Born to Run")
    assert bob("character rename aldric to Mira").denied == "not_active"
    assert "is now called Mira." in bob.do("character rename born to Mira").told
    assert "is now called Quick to Anger." in bob.do("character rename Quick to Anger").told
    assert "is now called Kay." in bob.do("character rename from Quick to Anger to Kay").told
    assert "is now called Lee." in bob.do("character rename me to Lee").told


def test_an_award_goes_to_each_of_a_list(service):
    gina, bob, sue = map(service.player, ("Gina Master", "Bob Smith", "Sue Jones"))
    service.edit_realm(gms=[gina.key])
    assert gina("award bob 1k good").denied == "bad_number"
    assert gina("award bob, me 5 good").denied == "self_target"
    assert gina("award bob 5, sue 10 good").denied == "extra_words"
    gina.do("xp bob and sue 10 the bridge")
    gina.press("Confirm")
    assert [service.sheet(each)["xp"] for each in (bob, sue)] == [10, 10]


def test_help_knows_a_gms_short_forms(service):
    bob = service.player("Bob Smith")
    assert bob.do("help harm").told == bob.do("help scene harm").told
    assert bob.last.told.startswith("/7 scene harm WHO")
    assert bob.do("help xp").told.startswith("/7 award WHO")
