import pytest

from service.operations.house_rules.rules import sections
from tests.staff.helpers import backup_of, restore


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


@pytest.mark.parametrize(
    ("typed", "read"), [("d%", "1d100"), ("3d6 + 1 + 1", "3d6+2"), ("3d8−1", "3d8-1")]
)
def test_dice_are_typed_as_for_a_roll(owner, typed, read):
    owner.get("/console/main/rules/rptools")
    assert owner.press("Save", {"set.dice": typed}).form("Save")[2]["set.dice"] == read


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
        *(
            ("dice", typed, "Dice must be dice such as 3d6+2")
            for typed in ("lots", "", "+2", "4d6kh3", "-2d6", "d6+d8", "2d6*2", "3d6!", "2d6 fire")
        ),
        ("dice", "2d1", "1 to 10 dice of 2 to 1000 sides"),
        ("dice", "11d6", "1 to 10 dice of 2 to 1000 sides"),
        ("rest_seconds", "soon", "must be a time such as"),
        ("rest_seconds", "2 months", "must be a time such as"),
        ("rest_seconds", "31 days", "Rest time must be a time from 0 to 30 days, not '31 days'."),
        ("hearts_per_hit", "", "must be a whole number"),
        ("hearts.1.hearts", "21", "Hearts, row 2: Hearts must be a whole number from 1 to 20"),
        ("hearts.0.from_level", "5", "Hearts must start at “From level” 1"),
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
    assert (
        "Weapons: Rifle: Hurts must be pairs" in owner.press("Save", {field: "dragon: wounds"}).text
    )
    assert owner.page.status == 400
    owner.press("Save", {field: ""})
    assert service.ok("GET", "/rules/march")["rules"]["weapons"]["rifle"]["hurts"] == {}
    owner.press("Save", {field: shown})
    assert changes(service, "march") == {"npc_die": 12}


def bands(service):
    return {
        band["from_level"]: band["hearts"]
        for band in service.ok("GET", "/rules/rptools")["rules"]["hearts"]
    }


def test_a_stale_form_keeps_a_colleagues_rows_even_if_they_have_moved(service, owner):
    owner.get("/console/main/rules/rptools")
    theirs = [{"from_level": level, "hearts": n} for level, n in {1: 2, 100: 4, 150: 9}.items()]
    service.ok("PATCH", "/rules/rptools", {"hearts": theirs})
    added = {"set.hearts.8": "1.5", "set.hearts.8.from_level": "10", "set.hearts.8.hearts": "7"}
    _, path, fields = owner.page.form("Save")
    for _ in range(2):
        assert "are saved" in owner.post(path, fields | added | {"set.hearts.2.hearts": "6"}).text
        assert bands(service) == {1: 2, 10: 7, 100: 6, 150: 9}


@pytest.mark.parametrize(
    ("theirs", "field", "typed", "told"),
    [
        ("hearts.1.hearts=5", "hearts.1.hearts", "6", "Hearts, row 2: Hearts: 3 → 5"),
        ("hearts.1.from_level=60", "hearts.1.from_level", "70", "From level: 50 → 60"),
        ("dice.bonus=1", "dice", "3d6", "Dice: 2d6 → 2d6+1"),
    ],
)
def test_a_clash_is_shown_and_needs_a_second_save(service, owner, theirs, field, typed, told):
    owner.get("/console/main/rules/rptools")
    saved = service.ok("PATCH", "/rules/rptools", theirs)["changes"]
    page = owner.press("Save", {f"set.{field}": typed})
    assert (page.status, changes(service, "rptools")) == (409, saved)
    assert told in page.text
    service.ok("PATCH", "/rules/rptools", "hearts_per_hit=2")
    assert owner.press("Save").status == 409
    fields = owner.press("Save").form("Save")[2]
    assert (fields[f"set.{field}"], fields["set.hearts_per_hit"]) == (typed, "2")


def test_back_to_defaults_undoes_only_what_the_page_listed(service, owner):
    service.ok("PATCH", "/rules/rptools", "rest_seconds=60")
    assert "Rest time: 1 minute → 0" in owner.get("/console/main/rules/rptools").text
    service.ok("PATCH", "/rules/rptools", "hearts_per_hit=2")
    page = owner.press("Put all of these back to their defaults")
    assert (page.status, len(changes(service, "rptools"))) == (409, 2)
    assert "Hearts per hit: 2 → 1" in page.text
    owner.press("Put all of these back to their defaults")
    assert changes(service, "rptools") == {}


@pytest.mark.parametrize(
    ("field", "typed", "complaint"),
    [
        ("units.light tank.hp", "0", "Units: Light tank: HP must be a whole number from 1 to 999"),
        ("units.light tank.parts", "boat", "Units: Light tank: Parts names 'boat'"),
    ],
)
def test_a_bad_value_in_a_fold_is_opened_and_marked(owner, field, typed, complaint):
    owner.get("/console/main/rules/march")
    page = owner.press("Save", {f"set.{field}": typed})
    assert complaint in page.text
    assert sum(tag == "details" and "open" in attrs for tag, attrs in page.tags) == 1
    assert [attrs["name"] for _, attrs in page.tags if "aria-invalid" in attrs] == [f"set.{field}"]


def first_striker_wins(mine, theirs):
    """In RP Tools, where half of all attacks hit. Solved from w = (win + (1 - w')) / 2."""
    if not theirs:
        return 1.0
    hit = 1 - first_striker_wins(theirs - 1, mine) if theirs > 1 else 1.0
    miss_then_hit = first_striker_wins(mine - 1, theirs) if mine > 1 else 0.0
    return (hit / 2 + miss_then_hit / 4) / (3 / 4)


def test_odds_are_compared_by_level(owner):
    owner.get("/console/main/rules/rptools")
    text = owner.press("Preview the odds", {"set.hearts.0.hearts": "3"}).text
    assert f"{first_striker_wins(3, 4):.1%} was {first_striker_wins(2, 4):.1%}" in text
    assert "No table of odds" not in text
    text = owner.press(
        "Preview the odds", {"set.hearts.0.hearts": "2", "set.hearts.1.from_level": "40"}
    ).text
    assert f"Level 40–49 {first_striker_wins(3, 2):.1%} was {first_striker_wins(2, 2):.1%}" in text


@pytest.mark.parametrize(
    ("name", "typed", "unshown"),
    [
        ("common", {"skip_seconds": "5 minutes"}, "Skip time"),
        ("rptools", {"rest_seconds": "1 hour", "hearts_per_hit": "2"}, "Rest time"),
        ("rpcss", {"offer_seconds": "1 hour", "wound_bands.1.from_total": "9"}, "Offer time"),
        ("vos", {"stun.bonus": "-50", "bare.agility_per_strike": "20"}, "Stun: Bonus"),
        ("march", {"moving_attack": "-9", "npc_die": "12"}, "Moving attack"),
    ],
)
def test_a_preview_names_what_no_table_shows(owner, name, typed, unshown):
    owner.get(f"/console/main/rules/{name}")
    fields = {f"set.{field}": text for field, text in typed.items()}
    page = owner.press("Preview" if name == "common" else "Preview the odds", fields)
    assert f"No table of odds shows the effect of this change: {unshown}." in page.text
    assert "<small>new</small>" not in page.html


def test_the_rules_page_marks_what_was_removed_and_added(service, visitor):
    rows = [{"from_level": level, "hearts": n} for level, n in {1: 2, 100: 4, 120: 5}.items()]
    service.ok("PATCH", "/rules/rptools", {"hearts": rows})
    text = visitor.get("/r/main/rules/rptools").text
    assert "removed from level 50, hearts 3" in text
    assert "3 added 120 5" in text
    assert "default:" not in text
    assert "Hearts: removed a row (from level 50, hearts 3)" in service.events("rules")[0]["text"]


def test_the_rules_page_marks_removed_names(service, visitor):
    service.ok("PATCH", "/rules/march", {"factions": ["Allies", "Partisans"]})
    assert "removed Axis" in visitor.get("/r/main/rules/march").text
    document = backup_of(service)
    document["realm"]["rules"] = {"march": {"kits": {"medic": None}}}
    assert restore(service, document).status == 200
    assert "removed Kits: Medic" in visitor.get("/r/main/rules/march").text
