"""Every feature with every other, at random. FUZZ=2000 plays 20 longer evenings."""

import os

import pytest

from tests.crossed.evening import Evening

SYSTEMS = [
    ["march", "one-roll"],
    ["vos", "classes-and-mana"],
    ["rpcss", "lasting-wounds"],
    ["rptools", "point-buy"],
]
EVENINGS = int(os.environ.get("FUZZ", "0")) // 100
STEPS = 400 if EVENINGS else 40


@pytest.mark.parametrize("seed", range(EVENINGS or 2))
def test_nothing_breaks_and_nobody_erased_is_left(real_redis, seed):
    evening = Evening(real_redis, seed, SYSTEMS[seed % len(SYSTEMS)])
    evening.scene_starts()
    evening.play(STEPS)
    # These are rare in play, and a short evening must not miss them.
    evening.pages_are_read()
    evening.backup_is_restored()
    evening.someone_is_erased()
    evening.backup_is_restored()

    # A banned GM could start no scene.
    evening.admin("POST", f"/characters/{evening.gm.key}/unban")
    attacks, undos = evening.done["attack"], evening.done["undo"]
    for _ in range(40):
        evening.scene_starts()
        evening.move_is_undone()
        evening.everyone_fights()
        if evening.done["attack"] > attacks and evening.done["undo"] > undos:
            return
    pytest.fail(f"Play did not go on after a restore: {evening.history[-20:]}")
