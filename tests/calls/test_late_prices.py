"""A price that is added after the replies were drawn."""

import pytest

from retold.calls.store import Store
from retold.collecting.rows import Collected
from retold.paths import RESPONSES
from retold.study.load import load_study
from retold.study.records import Price
from retold.tables.replies import responses_table
from retold.tables.summaries import conditions_table, spend_table
from support.batch_provider import BatchProvider, run_to_end
from support.study import Study, chain, hosted


def test_a_batchs_replies_cost_half_of_it(tmp_path):
    with BatchProvider(lambda _: "A wasp stung Ada.") as provider:
        models = {"lab": hosted(provider, batch=True)}
        replies = run_to_end(Study(tmp_path, models, {"mood": chain(chains=2, steps=1)}))
    study = load_study(tmp_path).study
    responses = responses_table(study, [Collected(responses=replies)], conditions_table(study))
    unknown, late = (
        spend_table(study, responses, [], prices, Store(tmp_path / RESPONSES)).iloc[0]
        for prices in ({}, {"loopback": Price(2, 8)})
    )
    assert unknown.isna()["cost"] and late["calls"] == 2
    standard = (2 * late["prompt_tokens"] + 8 * late["completion_tokens"]) / 1e6
    assert late["cost"] == pytest.approx(standard / 2) and standard > 0
