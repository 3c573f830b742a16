"""A long job's rests, on a clock that moves only when told to."""

from types import SimpleNamespace

from service import giving_way


def test_a_paced_job_rests_as_long_as_each_step_took_but_not_after_the_last(monkeypatch):
    spent, rests = [], []
    clock = SimpleNamespace(perf_counter=lambda: sum(spent) + sum(rests), sleep=rests.append)
    monkeypatch.setattr(giving_way, "time", clock)
    for seconds in giving_way.paced([3, 1, 4]):
        spent += [seconds]
    assert spent == [3, 1, 4]
    assert rests == [3, 1]
