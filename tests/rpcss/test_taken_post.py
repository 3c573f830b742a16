from tests.staff.helpers import staff_member


def test_a_staff_hud_is_not_sent_to_an_edit_that_it_cannot_make(service):
    sue, bob = service.player("Sue Smith", "rpcss"), service.player("Bob Smith", "rpcss")
    service.edit(sue, role="head-warlord", faction="Ravens")
    service.edit(bob, faction="Ravens")
    staff = staff_member(service, "rpcss")
    refusal = staff("staff set bob role head warlord").one("deny")
    assert "Change their role first. In the console or the admin API," in refusal
    assert staff("staff set bob replace yes").denied == "bad_field"
