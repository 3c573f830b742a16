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
