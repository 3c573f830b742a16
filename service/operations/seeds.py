"""Recording that a day's seed has been published, before anyone is shown it."""

from datetime import date

from service.realm import day_number, fairness
from service.referee import Referee
from service.store.transaction import Transaction


def ready_to_show(referee: Referee, tx: Transaction, day: date) -> Transaction:
    """A transaction whose realm's seeds may be shown, for the days up to `day` that are over.

    This is the one write that reading a page can cause. Only the clock says that a day is over,
    and if the clock was wrong, this record is what keeps dice from being rolled under its seed.
    """

    def is_recorded(tx: Transaction) -> bool:
        return bool(tx.realm.expires) or shown_through(tx) <= tx.realm.published_through

    def shown_through(tx: Transaction) -> int:
        return min(day_number(day), fairness.last_day_over(tx.now))

    def attempt() -> Transaction:
        fresh = referee.open(tx.realm.name)
        if not is_recorded(fresh):
            fresh.edit_realm().published_through = shown_through(fresh)
            fresh.commit()
        return fresh

    return tx if is_recorded(tx) else referee.retrying(tx.realm.name, attempt)
