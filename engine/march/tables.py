"""The default tables. A number in a comment is that of the rule which the row comes from."""

from engine.march.shapes import PLANES, TANKS, Armour, Band, Bonus, Kind, Kit, Load, Weapon


def _flat(*rows: tuple[int, int]) -> tuple[Band, ...]:
    return tuple(Band(face, amount, amount) for face, amount in rows)


def _against(table: str, *armours: Armour) -> dict[Armour, str]:
    return dict.fromkeys(armours, table)


def _exactly(**amounts: int) -> dict[str, Load]:
    return {name: Load(amount, amount) for name, amount in amounts.items()}


DAMAGE = {
    "kills": _flat((2, 1), (10, 2), (18, 3), (20, 5)),  # 18
    "wounds": _flat((2, 1), (18, 2), (20, 3)),  # 18
    "cannon": _flat((2, 1), (17, 2), (20, 3)),  # 19
    "barrage": (Band(2, 6, 8),),  # 20
    "blast": (Band(2, 1, 4),),  # 20
    "shelling": _flat((2, 2)),  # 20
    "shoulder": _flat((2, 0), (10, 1), (16, 2), (20, 3)),  # 22
    "barrage wounds": _flat((2, 2)),
    "blast wounds": _flat((2, 1)),
    "blast damage": _flat((2, 1)),
    "bullet holes": _flat((2, 1)),
}

_LATER_MISSES = (Band(2, 2, 3), Band(10, 1, 1), Band(18, 0, 0))
WASTE: dict[str, tuple[Band, ...]] = {  # 17
    "rifle": (Band(1, 4, 4), *_LATER_MISSES),
    "machine gun": (Band(1, 10, 15), *_LATER_MISSES),
}

_AIMED = _against("kills", "troops") | _against("wounds", "soldier")
_BLAST = _against("blast", "troops") | _against("blast wounds", "soldier")
_SMALL_ARMS = _AIMED | _against("bullet holes", "soft", "low plane")
_SHOULDER = _against("shoulder", "soft", "light", "medium", "heavy", "fortress", "low plane")
_CANNON = _against("cannon", "soft", *TANKS, "fortress", "low plane")
_BARRAGE = (
    _against("barrage", "troops")
    | _against("barrage wounds", "soldier")
    | _against("shelling", "soft", *TANKS, "fortress")
)

WEAPONS = {
    "rifle": Weapon(_SMALL_ARMS, ("rounds",), "rifle"),
    "machine gun": Weapon(_SMALL_ARMS, ("rounds",), "machine gun", also=("mg",)),
    "anti-tank rifle": Weapon(_AIMED | _SHOULDER, ("rounds",), "rifle", also=("at rifle",)),
    "bazooka": Weapon(_BLAST | _SHOULDER, ("rockets",), also=("rocket",)),
    "grenade": Weapon(_BLAST | _against("blast damage", "soft"), ("grenades",)),
    "light gun": Weapon(
        _AIMED | _against("cannon", "soft", "light", "medium", "heavy", "fortress", "low plane"),
        ("shells",),
        needs={"medium": 18, "heavy": 18},
        bounces=True,
    ),
    "tank gun": Weapon(_AIMED | _CANNON, ("shells",), bounces=True),
    "anti-tank gun": Weapon(_CANNON, ("shells",), also=("at gun",)),
    "explosive round": Weapon(
        _BLAST | _against("blast damage", "soft", "light"), ("shells",), also=("he",)
    ),
    "anti-aircraft gun": Weapon(
        _against("cannon", *PLANES, "soft", "light"), ("shells",), also=("aa gun", "flak")
    ),
    "artillery": Weapon(_BARRAGE, ("shells",)),
    "plane guns": Weapon(_AIMED | _CANNON | _against("cannon", "plane"), ("attacks",), dives=True),
    "bomb": Weapon(_BARRAGE, ("bombs", "attacks")),
}

_GRENADES = _exactly(grenades=2)
_RIFLEMAN = {"rounds": Load(10, 12, 8)} | _GRENADES
KITS = {  # 17
    "rifleman": Kit(("rifle", "grenade"), _RIFLEMAN),
    "medic": Kit(("rifle", "grenade"), _RIFLEMAN, medic=True),
    "machine gunner": Kit(
        ("machine gun", "grenade"), {"rounds": Load(6, 6, 50)} | _GRENADES, also=("mg",)
    ),
    "anti-tank rifleman": Kit(
        ("anti-tank rifle", "grenade"), {"rounds": Load(6, 6, 5)} | _GRENADES, also=("at rifle",)
    ),
    "bazooka": Kit(("bazooka", "grenade"), _exactly(rockets=2) | _GRENADES),
}

_SHELLS = _exactly(shells=30)
_TANK_GUNS = ("tank gun", "explosive round")
UNITS = {
    "infantry": Kind("troops", 10, ("rifle", "grenade"), seats=0, also=("soldiers", "riflemen")),
    "machine gunners": Kind("troops", 3, ("machine gun",), seats=0, also=("mg",)),
    "anti-tank riflemen": Kind("troops", 3, ("anti-tank rifle",), seats=0, also=("at rifle",)),
    "bazooka team": Kind("troops", 3, ("bazooka",), seats=0, also=("bazooka",)),
    # 6
    "light tank": Kind(
        "light", 2, ("light gun", "explosive round"), _SHELLS, shots=2, parts="tank"
    ),
    "medium tank": Kind(
        "medium", 3, _TANK_GUNS, _SHELLS, Bonus(1, 1), Bonus(1, 1), parts="tank", also=("medium",)
    ),
    "heavy tank": Kind(
        "heavy", 4, _TANK_GUNS, _SHELLS, defence=Bonus(3, 3), parts="tank", also=("heavy",)
    ),
    "super heavy tank": Kind(
        "super heavy", 5, _TANK_GUNS, _SHELLS, bounces=2, breaks_down=True, parts="tank"
    ),
    "truck": Kind("soft", 1, seats=12, parts="soft", also=("lorry",)),
    "jeep": Kind("soft", 1, ("machine gun",), {"rounds": Load(6, 6, 50)}, seats=4, parts="soft"),
    # 7 and 9. The plain anti-tank gun is the medium one, and the heavy one's +1 is a house rule.
    "anti-tank gun": Kind(
        "soft",
        1,
        ("anti-tank gun", "explosive round"),
        _SHELLS,
        mobile=False,
        training="anti-tank",
        trained_bonus=2,
        also=("at gun", "medium anti-tank gun", "medium at gun"),
    ),
    "heavy anti-tank gun": Kind(
        "soft",
        1,
        ("anti-tank gun", "explosive round"),
        _SHELLS,
        attack=Bonus(1, 1),
        mobile=False,
        training="anti-tank",
        trained_bonus=2,
        also=("heavy at gun",),
    ),
    "anti-aircraft gun": Kind(
        "soft",
        1,
        ("anti-aircraft gun",),
        _SHELLS,
        mobile=False,
        training="anti-aircraft",
        untrained_needs=20,
        also=("aa gun", "flak"),
    ),
    "artillery": Kind(
        "soft", 1, ("artillery",), _SHELLS, mobile=False, training="artillery", untrained_needs=20
    ),
    "fortress": Kind(
        "fortress", 5, ("machine gun",), {"rounds": Load(6, 6, 50)}, mobile=False, also=("bunker",)
    ),
    # 8 and 14
    "fighter": Kind(
        "plane",
        3,
        ("plane guns", "bomb"),
        _exactly(attacks=5, bombs=1),
        Bonus(ground=2),
        Bonus(ground=-2),
        parts="plane",
        also=("fighter plane", "multi-role"),
    ),
    "jet": Kind(
        "plane",
        4,
        ("plane guns", "bomb"),
        _exactly(attacks=5, bombs=1),
        Bonus(ground=-2, air=3),
        Bonus(air=3),
        parts="plane",
        also=("jet plane", "jet fighter"),
    ),
    "bomber": Kind("plane", 5, ("bomb",), _exactly(bombs=2, attacks=5), parts="plane"),
    "transport": Kind("plane", 2, seats=20, parts="plane", also=("transport plane",)),
}

PARTS: dict[str, tuple[str, ...]] = {
    "tank": ("a track", "its radio", "its turret drive", "its gun sight", "a fuel line"),
    "plane": ("its landing gear", "its radio", "its rudder", "its gun sight", "a fuel line"),
    "soft": ("a wheel", "its radio", "its radiator", "a fuel line"),
}
