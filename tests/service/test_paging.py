def test_a_page_names_the_kind_of_fight_in_plain_english(service):
    gina, staff = service.player("Gina Smith", "march"), service.player("Sam Staff", "march")
    service.ok("PUT", f"/staff/{staff.key}")
    gina.do("mission open The Bridge")
    gina.do("gm")
    assert "calls staff to Mauve about their Long March mission." in staff.do("sync").told
