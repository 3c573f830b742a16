"""Loading a roster, and people who have never worn a HUD."""

import pytest

from service.systems import SYSTEMS
from tests.staff.helpers import backup_of, restore, traces
from tests.support.hud import Player, key_of

ROSTER = "username,character,level,xp\nbob.smith,Åldric,120,1500\nzoe,Zoë d'Été,3,\n"


def load(service, text, query="?system=rptools"):
    return service.admin("POST", f"/characters.csv{query}", text)


def listed(service, *columns):
    found = service.ok("GET", "/characters")["characters"]
    return [tuple(each[name] for name in columns) for each in found]


@pytest.mark.parametrize(
    "data",
    [
        ROSTER.encode("utf-8-sig"),
        ROSTER.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
        ROSTER.replace(",", "\t").encode("utf-16"),
        f"Our roster, 2026\n,,,\n{ROSTER.replace('username', ' User Name ')}\n,,,\n".encode(),
        ROSTER.replace("1500", '"1,500"').replace("bob.smith", "Bob Smith").encode(),
        ROSTER.replace("1500", "1.50E+03").encode(),
        ROSTER.replace("120", "120.0").replace("zoe,", "Zoe Resident,").encode(),
    ],
)
def test_a_file_gives_the_same_however_it_was_saved(service, data):
    assert load(service, data).json["made"] == 2
    assert listed(service, "username", "name", "level", "max_hp", "xp") == [
        ("bob.smith", "Åldric", 120, 4, 1500),
        ("zoe", "Zoë d'Été", 3, 2, 0),
    ]


def test_a_preview_changes_nothing_and_names_unknown_columns(service):
    text = "username,Level,Shoe size,region\nbob.smith,5,44,Mauve\n"
    report = load(service, text, "?system=rptools&preview=true").json
    assert (report["unknown_columns"], report["read_only_columns"]) == (["Shoe size"], ["region"])
    assert report["changes"][0]["text"] == "level 5 (was 1)"
    assert listed(service, "key") == []


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("amy,Amy,lots,", "Level must be a whole number"),
        ("amy,aldric,1,", "another player's character"),
        ("amy,Bob Smith,1,", "another player's username"),
        ("bob.smith,aldric,1,", "Row 2 is about the same character"),
        ("ღ Amy ღ,Amy,1,", "is not a username"),
        ("amy,Amy,1,1.500", "thousands or a decimal"),
        ("amy,Amy,the Bold,1,2", "has no heading"),
        ('amy,"Amy,1,\nann,Ann,1,', "quotation mark"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_loaded(service, row, cause):
    message = load(service, f"{ROSTER}\n{row}\n").error["message"]
    assert "Row 5" in message
    assert cause in message
    assert listed(service, "key") == []


def test_our_own_export_loads_back_unchanged_and_into_a_new_realm(stored):
    for system in SYSTEMS:
        bob = stored.player("Bob Smith", system)
        stored.edit(bob, hp=1)
        bob(f"character new -={system}=-")
    stored.edit(stored.player("Amy Lee", "march"), dead=True, vehicle="medium tank")
    load(stored, ROSTER.replace("bob.smith", "new.comer"))
    export = stored.admin("GET", "/characters.csv").data
    report = load(stored, export, "").json
    assert (report["made"], report["changed"], report["unknown_columns"]) == (0, 0, [])
    assert stored.admin("GET", "/characters.csv").data == export
    stored.ok("POST", "/v1/realms", {"name": "other"})
    stored.ok("POST", "/characters.csv", export, realm="other")
    copied = stored.ok("GET", "/characters", realm="other")["characters"]
    columns = "key", "system", "character", "hp", "max_hp"
    assert [tuple(each[name] for name in columns) for each in copied] == listed(stored, *columns)


def test_a_sheet_and_a_post_wait_for_the_first_request(stored):
    roles = SYSTEMS["rpcss"].sheet_schema().fields["role"].metadata["titles"]
    head = next(role for role in roles if role.startswith("head-"))
    load(
        stored, f"username,character,role,faction\nbob.smith,Aldric,{head},Ravens", "?system=rpcss"
    )
    stored.ok("PATCH", "/characters/bob.smith/rptools", {"level": 50})
    assert stored.admin("PUT", "/staff/bob.smith").status == 404
    bob = stored.player("Bob Smith", "rpcss")
    assert bob.last.told.count("Aldric: ") == 1
    assert listed(stored, "key", "system") == [(bob.key, "rpcss"), (bob.key, "rptools")]
    rival = stored.admin("PATCH", "/characters/amy.lee/rpcss", {"role": head, "faction": "Ravens"})
    assert "Aldric (bob.smith) is" in rival.error["message"]
    stored.ok("DELETE", "/characters/bob.smith")
    backup = stored.admin("GET", "/backup").text
    assert "Aldric" not in backup
    assert "bob.smith" not in backup


@pytest.mark.parametrize("who", ["eve.adams", key_of("Eve Adams")])
def test_a_ban_works_ahead_of_time(service, who):
    service.ok("POST", f"/characters/{who}/ban")
    eve = Player(service, "Eve Adams", "vos", realm="main", scope="player", region="Mauve")
    assert eve("hello").denied == eve("roll").denied == "banned"


def test_a_slip_of_the_finger_is_not_taken_for_a_newcomer(service):
    service.player("Bob Smith")
    for slip in ("bob.smitth", "bob.smiht", "nob.smith", "ob.smith"):
        assert service.admin("POST", f"/characters/{slip}/ban").error["choices"] == ["bob.smith"]
    assert service.ok("POST", "/characters/bob.smitth/ban?new=true")["banned"]
    assert "never worn a HUD" in service.ok("POST", "/characters/eve.adams/ban")["notice"]
    assert "never worn" in service.ok("PATCH", "/characters/amy/rptools", {"level": 2})["notice"]
    assert "notice" not in service.ok("PATCH", "/characters/bob.smith/rptools", {"level": 2})


def test_a_characters_name_does_not_erase_its_player(service):
    load(service, ROSTER)
    assert service.admin("DELETE", "/characters/Åldric").error["choices"] == ["bob.smith"]
    assert len(listed(service, "key")) == 2


def test_a_display_name_cannot_pass_for_a_character_that_a_roster_names(service):
    copycat = service.player("Aldric Stone")
    load(service, ROSTER)
    assert copycat.do("roll").said.startswith("Aldric (aldric.stone)")


def test_a_username_may_look_like_a_web_address(service):
    load(service, "username,level\nawww.kitten,9")
    assert service.sheet(service.player("Awww Kitten"))["level"] == 9
    assert service.ok("GET", "/characters/awww.kitten/rptools")["level"] == 9


def test_a_failed_formula_is_no_value(service):
    message = load(service, "username,weapon\nbob.smith,#N/A", "?system=march").error["message"]
    assert "Row 2" in message
    assert "#N/A" in message


def test_forged_usernames_gather_no_more_characters_than_can_be_stored(service):
    service.ok("PATCH", "/settings", {"max_characters": 20})
    rows = [f"bob.smith,Twin {letter}x" for letter in "abcdefghijklmnopqrst"]
    assert load(service, "\n".join(["username,character", *rows])).json["made"] == 20
    eve = service.player("Eve Adams")
    eve.legacy_name = "Bob Smith"
    eve.do("hello")
    assert len(listed(service, "key")) == 20


def test_every_rulebook_template_takes_characters_xp_and_its_own_export(service):
    for number, each in enumerate(service.ok("GET", "/rulebook-templates")["templates"]):
        text = service.admin("GET", f"/rulebook-templates/{each['name']}").data
        service.ok("PUT", f"/rulebooks/book-{number}", text)
        row = f"username,character,xp\nbob.smith,Aldric,{number + 1}"
        assert load(service, row, f"?system=book-{number}").json["made"] == 1
        bob = service.player("Bob Smith", f"book-{number}")
        assert service.sheet(bob)["xp"] == number + 1
        bob.do("character new Mira")
        assert service.sheet(bob)["xp"] == 0
        bob.do("character new Spare")
        bob.do("character delete spare")
        bob.press("Confirm")
    report = load(service, service.admin("GET", "/characters.csv").data, "").json
    assert (report["unchanged"], report["unknown_columns"]) == (2 * (number + 1), [])


def test_a_large_import_shares_log_entries_and_still_tells_and_erases_each(service, monkeypatch):
    monkeypatch.setattr("service.operations.rosters.importing._MOST_LOGGED_APART", 2)
    bob, *_ = (service.player(name) for name in ("Bob Smith", "Zoe Resident", "Amy Lee"))
    before = len(backup_of(service)["log"])
    rows = "username,character,level\nbob.smith,Aldric,120\nzoe,Wren,3\namy.lee,Isolde,4\n"
    assert load(service, rows).json["changed"] == 3
    saved = backup_of(service)
    # One for the batch, and one for the import as a whole.
    assert len(saved["log"]) == before + 2
    assert "level 120 (was 1)" in bob.do("sync").told
    history = " ".join(each["text"] for each in service.ok("GET", "/log?who=bob.smith")["events"])
    assert "level 120 (was 1)" in history
    assert "Wren" not in history
    assert service.admin("POST", "/undo", {"who": "bob.smith"}).error["code"] == "cannot_undo"
    assert restore(service, saved).status == 200
    service.ok("DELETE", "/characters/zoe")
    assert traces(service, "wren|zoe") == []
    assert "Isolde" in service.admin("GET", "/log.csv").text
