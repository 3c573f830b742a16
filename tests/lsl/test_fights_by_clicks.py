"""RP Tools played with the mouse alone. A level 1 fighter has two hearts."""

from tests.lsl.scenes import TYPED, hearts, load_hit, player


def strike(service, attacker, *target):
    assert attacker.hud.hover.endswith("Your turn")
    load_hit(service)
    attacker.click()
    attacker.press("Attack", *target)
    attacker.region.wait(4)


def join(newcomer, side, *accepting):
    newcomer.click()
    newcomer.press("Join", side)
    for fighter in accepting:
        fighter.press("Accept")


def test_a_duel(any_region, service):
    bob, sue = player(any_region, "Bob Smith"), player(any_region, "Sue Jones")
    bystander = any_region.avatar("By Stander")
    bob.click()
    bob.press("Challenge", "Sue Jones")
    sue.press("Accept")
    for attacker in (bob, sue, bob):
        strike(service, attacker)

    assert (hearts(service, bob), hearts(service, sue)) == (1, 0)
    assert (bob.hud.hover.count("♥"), sue.hud.hover.count("♥")) == (1, 0)
    attacks = service.events("attack")
    assert [attack["actor"] for attack in attacks] == [bob.key, sue.key, bob.key]
    for avatar in (bob, sue, bystander):
        seen = avatar.read()
        assert [seen.count(attack["receipt"]) for attack in attacks] == [1, 1, 1]


def test_two_against_two_with_latecomers(any_region, service):
    names = ("Bob Smith", "Sue Jones", "Cat Lee", "Dan Ray")
    bob, sue, cat, dan = (player(any_region, name) for name in names)
    bob.click()
    bob.press("Challenge", "Sue Jones")
    sue.press("Accept")
    join(cat, "Bob Smith", bob, sue)
    strike(service, bob)
    join(dan, "Sue Jones", cat, sue)

    sue.click()
    sue.press("Attack")
    assert sorted(sue.buttons) == ["Bob Smith", "Cat Lee"]
    strike(service, sue, "Cat Lee")
    strike(service, cat, "Sue Jones")
    strike(service, dan, "Bob Smith")
    strike(service, bob)
    strike(service, cat)

    assert [hearts(service, avatar) for avatar in (bob, sue, cat, dan)] == [1, 0, 1, 0]
    assert not any("turn" in avatar.hud.hover for avatar in (bob, sue, cat, dan))


def test_everyone_in_a_crowd_with_long_names_can_be_picked_or_typed(region, service):
    # The names differ only in the last of their 31 characters, far past a button's end.
    crowd = [
        player(region, f"Guest{n:02} Featherstonehaugh", display_name="𝔏語" * 15 + chr(0x3042 + n))
        for n in range(22)
    ]
    bob = player(region, "Bob Smith", at=(0, 0, 25))
    for number, guest in enumerate(crowd):
        guest.move(1 + number / 2, 0)

    def open_page(number):
        bob.click()
        bob.press("Challenge", *["Next"] * number)
        return [label for label in bob.buttons if not label.startswith(("«", "Next", "Type"))]

    def challenged():
        target = next(a for a in crowd if a.key == service.events("challenge")[-1]["target"])
        target.press("Decline")
        return target

    picked = []
    for number in range(2):
        for index in range(len(open_page(number))):
            bob.press(open_page(number)[index])
            picked.append(challenged())
    assert len(set(picked)) == len(picked) == 20

    beyond_the_menu = [guest for guest in crowd if guest not in picked]
    open_page(2)
    bob.press("Type")
    bob.answer(beyond_the_menu[0].display_name)
    assert challenged() is beyond_the_menu[0]
    bob.type(TYPED, f"challenge {beyond_the_menu[1].name}")
    assert challenged() is beyond_the_menu[1]
