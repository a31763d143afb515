"""A study in batches through the real commands: killed, left, and waited for."""

import os
import signal

import pandas as pd

from support.batch_provider import BatchProvider
from support.provider import retell
from support.study import Study, chain, hosted

RATING = {"vivid": {"kind": "rating", "model": "lab", "question": "Vivid?", "scale": [1, 7]}}


def answer(prompt):
    return "4" if "whole number" in prompt else "Yes" if "Yes" in prompt else retell(prompt)


def test_a_run_in_batches_ends_goes_on_and_gives_the_ordinary_tables(tmp_path):
    with BatchProvider(answer) as provider:
        plain, study = (
            Study(
                tmp_path / str(batch),
                {"lab": hosted(provider, batch=batch)},
                {"mood": chain(chains=2, steps=1)},
                coder={"kind": "llm", "model": "lab", "asks": "yes_no"},
                measures=RATING,
            )
            for batch in (False, True)
        )

        async def kill(request, create):
            created = await create(request)
            os.killpg(run.pid, signal.SIGKILL)
            return created

        provider.faults["create"], provider.holding = [kill], True
        run = study.start("run", "tables", start_new_session=True)
        run.communicate()
        assert run.returncode == -signal.SIGKILL

        run = study.start("tables", "--cores", "1", program="snakemake")
        said = run.communicate()[0]
        assert run.returncode == 75, said
        assert "Pending: 2 calls to 'lab'" in said
        assert "error" not in said.lower(), said

        provider.holding = False
        study.retold("run", "tables", "--wait")
        # The coder's job and the rater's share the second.
        assert (len(provider.batches), set(provider.billed.values())) == (2, {1})
        assert provider.asked == []
        plain.retold("run", "tables")

    assert plain.tables().keys() == study.tables().keys()
    for name in (it.removesuffix(".csv") for it in plain.tables()):
        own = study.table(name)
        # The one ordinary call, which goes before any batch, is part of the price.
        own = own[own["role"] != "probe"].reset_index(drop=True) if name == "spend" else own
        pd.testing.assert_frame_equal(own, plain.table(name))
