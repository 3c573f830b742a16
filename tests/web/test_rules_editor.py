import pytest

from service.operations.rules import sections


def changes(service, name):
    return service.ok("GET", f"/rules/{name}")["changes"]


@pytest.mark.parametrize("name", sections())
def test_every_setting_reads_back_as_it_was_shown(service, owner, name):
    _, _, fields = owner.get(f"/console/main/rules/{name}").form("Save")
    as_if_retyped = {field: "?" for field in fields if field.startswith("was.")}
    assert "The rules are saved" in owner.press("Save", as_if_retyped).text
    assert changes(service, name) == {}


def test_a_preview_shows_the_odds_before_and_after_and_saves_nothing(service, owner):
    owner.get("/console/main/rules/rpcss")
    page = owner.press("Preview the odds", {"set.roles.head_warlord.attack": "3D6 + 30"})
    assert "Roles, Head Warlord: Attack: 3d6+3 → 3d6+30" in page.text
    assert "Head Warlord 100.0% was 72.1%" in page.text
    assert changes(service, "rpcss") == {}
    owner.press("Save")
    assert changes(service, "rpcss") == {"roles": {"head_warlord": {"attack": {"bonus": 30}}}}
    owner.press("Put all of these back to their defaults")
    assert changes(service, "rpcss") == {}


@pytest.mark.parametrize(
    ("typed", "seconds"), [("90", 90), ("10 Minutes", 600), ("1h 30m", 5400), ("1.5 hours", 5400)]
)
def test_times_are_typed_in_words(service, owner, typed, seconds):
    owner.get("/console/main/rules/common")
    owner.press("Save", {"set.skip_seconds": typed})
    assert changes(service, "common") == {"skip_seconds": seconds}


def test_rows_are_added_placed_and_removed(service, owner):
    owner.get("/console/main/rules/rptools")
    removed = {f"set.hearts.{row}": "" for row in range(2, 8)}
    added = {"set.hearts.8": "1.5", "set.hearts.8.from_level": "10", "set.hearts.8.hearts": "7"}
    owner.press("Save", removed | added)
    bands = [tuple(band.values()) for band in changes(service, "rptools")["hearts"]]
    assert bands == [(1, 2), (10, 7), (50, 3)]


@pytest.mark.parametrize(
    ("field", "typed", "complaint"),
    [
        ("dice", "lots", "dice: 'lots' must be dice such as 3d6+2."),
        ("dice", "2d1", "dice.sides: must be"),
        ("rest_seconds", "soon", "must be a time such as"),
        ("rest_seconds", "2 months", "must be a time such as"),
        ("hearts_per_hit", "", "must be a whole number"),
        ("hearts.0.from_level", "5", "must start at from_level 1"),
        ("hearts.0", "first", "a row's number"),
    ],
)
def test_a_bad_value_is_named_and_nothing_typed_is_lost(service, owner, field, typed, complaint):
    owner.get("/console/main/rules/rptools")
    page = owner.press("Save", {f"set.{field}": typed, "set.staff_set_levels": "yes"})
    assert page.status == 400
    assert complaint in page.text
    kept = page.form("Save")[2]
    assert (kept[f"set.{field}"], kept["set.staff_set_levels"]) == (typed, "yes")
    assert changes(service, "rptools") == {}


def test_two_editors_do_not_undo_each_other(service, owner):
    owner.get("/console/main/rules/rptools")
    service.ok("PATCH", "/rules/rptools", {"hearts_per_hit": 2})
    owner.press("Save", {"set.staff_set_levels": "yes"})
    assert changes(service, "rptools") == {"hearts_per_hit": 2, "staff_set_levels": True}


def test_tables_within_tables(service, owner):
    owner.get("/console/main/rules/march")
    typed = {"set.factions": "North, South", "set.weapons.rifle.needs": "Troops: 5"}
    page = owner.press("Preview the odds", typed)
    assert "Weapons: Rifle: Needs: none → troops: 5" in page.text
    owner.press("Save")
    assert changes(service, "march") == {
        "factions": ["North", "South"],
        "weapons": {"rifle": {"needs": {"troops": 5}}},
    }
    owner.press("Save", {"set.weapons.rifle.needs": ""})
    assert changes(service, "march") == {"factions": ["North", "South"]}


def test_a_default_name_can_be_taken_out_of_a_table_and_put_back(service, owner):
    field = "set.weapons.rifle.hurts"
    shown = owner.get("/console/main/rules/march").form("Save")[2][field]
    assert "was 60.0%" in owner.press("Preview the odds", {field: "soldier: wounds"}).text
    owner.press("Save")
    owner.press("Save", {"set.npc_die": "12"})
    rules = service.ok("GET", "/rules/march")["rules"]
    assert (rules["weapons"]["rifle"]["hurts"], rules["npc_die"]) == ({"soldier": "wounds"}, 12)
    assert "rifle.hurts" in owner.press("Save", {field: "dragon: wounds"}).text
    assert owner.page.status == 400
    owner.press("Save", {field: ""})
    assert service.ok("GET", "/rules/march")["rules"]["weapons"]["rifle"]["hurts"] == {}
    owner.press("Save", {field: shown})
    assert changes(service, "march") == {"npc_die": 12}
