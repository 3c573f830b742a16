"""Which HUD keys, admin tokens and dice secret a realm has after a restore."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from msgspec import structs

from engine.refusal import Refusal
from service.realm import Realm, new_epoch
from service.referee import Referee
from service.store import replaced
from service.store.realms import UnknownRealm

# Whose HUD keys a realm is to have: those in the backup, or those that it has now.
Keys = Literal["backup", "current"]


@dataclass(frozen=True)
class Secrets:
    """How a backup's secrets stand to those of the realm that it would replace."""

    current: Realm
    saved: Realm
    # Whether another realm on this server holds any of the backup's.
    held_elsewhere: bool
    # Whether the backup was taken from this very realm, and not only from one of its name.
    own: bool
    # Whether this realm has replaced or revoked a key or token since then.
    withdrawn: bool
    # This realm and the copy that its last restore kept, if they share a secret with the backup.
    relatives: tuple[Realm, ...] = ()

    @classmethod
    def compare(cls, referee: Referee, current: Realm, saved: Realm) -> "Secrets":
        def sharing(name: str) -> list[Realm]:
            return [each for each in _states_of(referee, name) if _all_of(each) & _all_of(saved)]

        elsewhere = any(map(sharing, set(referee.store.realm_names()) - {current.name}))
        own = sharing(current.name)
        withdrawn = any(each.withdrawals > saved.withdrawals for each in own)
        return cls(current, saved, elsewhere, bool(own), withdrawn, tuple(own))

    @property
    def same_keys(self) -> bool:
        return self.current.keys == self.saved.keys

    @property
    def obstacle(self) -> str:
        """Why the backup's keys cannot be used here. Empty if they can."""
        if self.held_elsewhere:
            return "another realm on this server has the same secrets, and no key may open two"
        if self.withdrawn:
            return "this realm has replaced or revoked a key or token in the meantime"
        return ""

    def choose(self, wanted: Keys | None, has_characters: bool) -> Keys:
        if wanted == "backup" and self.obstacle and not self.same_keys:
            problem = f"The backup's HUD keys cannot be used: {self.obstacle}."
            raise Refusal("keys_unusable", f"{problem} Nothing was changed.")
        if self.obstacle:
            return "current"
        return wanted or ("current" if has_characters else "backup")

    def restored(self, keys: Keys, with_tokens: bool) -> Realm:
        """The backup's realm, under this realm's name and with the secrets that it may have."""
        current, saved = self.current, self.saved
        access = saved if keys == "backup" else current
        tokens = current.tokens
        if keys == "backup" and with_tokens and saved.name == current.name:
            tokens = list({each.name.casefold(): each for each in saved.tokens + tokens}.values())
        # With one secret, a roll in either realm would foretell the same roll in the other.
        secret = (current if self.held_elsewhere else saved).dice_secret
        # A seed that has been published or replaced since the backup stays so.
        holders = [each for each in (current, saved, *self.relatives) if each.dice_secret == secret]
        dice = max(holders, key=_age_of_seeds)
        return structs.replace(
            saved,
            name=current.name,
            epoch=new_epoch(),
            keys=access.keys,
            old_keys=access.old_keys,
            withdrawals=access.withdrawals,
            tokens=tokens,
            # Only staff's own choice turns pairing off.
            pairing=current.pairing or access.pairing,
            kept_pairing_root=access.pairing_root,
            dice_secret=dice.dice_secret,
            published_through=dice.published_through,
            reseedings=dice.reseedings,
            first_count=max(current.first_count, saved.first_count),
            expires=None,
        )


def _age_of_seeds(realm: Realm) -> tuple[int, int]:
    return sum(each.times for each in realm.reseedings), realm.published_through


def _all_of(realm: Realm) -> set[str]:
    return {realm.dice_secret, *realm.keys.values(), *(old.key for old in realm.old_keys)}


def _states_of(referee: Referee, name: str) -> list[Realm]:
    """A realm, and what its last restore replaced, since that can be put back."""
    found = []
    with suppress(UnknownRealm):
        tx = referee.open(name)
        found.append(tx.realm)
        if replaced.last_restore(tx):
            found.append(replaced.CopyStore(referee.store, 0).realm(name).realm)
    return found
