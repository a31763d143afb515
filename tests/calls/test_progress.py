"""Progress is counted in calls."""

from functools import partial

import pytest

from retold.calls.call_progress import time_left
from retold.calls.running import run_units
from retold.core import progress
from support.calling import ask, dispatcher_for, model_at


def test_the_total_shrinks_when_a_chain_ends_early(provider, tmp_path, monkeypatch):
    async def chain(steps, replies):
        return [await replies.ask(ask(f"Step {step}.", steps)) for step in range(steps)]

    def keep(*given):
        bars.append(progress.progress_bar(*given))
        return bars[-1]

    bars = []
    monkeypatch.setattr("retold.calls.call_progress.progress_bar", keep)
    dispatcher = dispatcher_for(model_at(provider), tmp_path)
    run_units([partial(chain, 3), partial(chain, 1)], dispatcher, "chains", calls=[3, 3])
    assert str(bars[0]).startswith("chains: 4/4 calls [")


@pytest.mark.parametrize(
    ("made", "to_make", "seconds", "said"),
    [
        (1, 9, 60, ""),
        (20, 980, 60, ""),
        (100, 900, 60, ", about 9 min left"),
        (100, 10, 60, ", under a minute left"),
        (100, 19_900, 60, ", about 3.3 h left"),
    ],
)
def test_a_time_left_is_given_once_it_can_be_believed(made, to_make, seconds, said):
    assert time_left(made, to_make, seconds, since=0) == said
