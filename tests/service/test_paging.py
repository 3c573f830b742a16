def test_a_page_names_the_kind_of_fight_in_plain_english(service):
    gina, staff = service.player("Gina Smith", "march"), service.player("Sam Staff", "march")
    service.ok("PUT", f"/staff/{staff.key}")
    gina.do("mission open The Bridge")
    gina.do("gm")
    assert "calls staff to Mauve about their Long March mission." in staff.do("sync").told


def test_a_call_is_offered_only_if_someone_could_answer(service):
    bob, staff = service.player("Bob Smith"), service.player("Sam Staff")
    assert "Call a GM" not in bob.do("menu").buttons
    service.ok("PUT", f"/staff/{staff.key}")
    assert "Call a GM" in bob.do("menu").buttons
    assert "Call a GM" not in staff.do("menu").buttons


def test_a_listed_gm_is_paged_too_and_erasure_reaches_the_page(service):
    bob, gina = service.player("Bob Smith"), service.player("Gina Master", region="Elsewhere")
    service.edit_realm(gms=[gina.key])
    unread = gina.seen
    assert bob.do("gm a dispute").told == "GMs have been paged."
    assert gina.do("sync").told == "Bob (bob.smith) calls a GM to Mauve: “a dispute”"
    service.ok("DELETE", f"/characters/{bob.key}")
    assert "bob" not in gina.do("sync", seen=unread).told.lower()
