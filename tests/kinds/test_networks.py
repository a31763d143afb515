"""Chains on a network: who reads whom, what is refused, and that no agent counts as a unit."""

import asyncio
import re
from itertools import count

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from retold.calls.keys import build_call
from retold.collecting.batches import plan_batches, units_of
from retold.errors import RetoldError
from retold.kinds.chain.analysis import speak_of_populations
from retold.kinds.chain.analysis.measures.comparing import difference
from retold.kinds.chain.network.graphs import read_network
from retold.kinds.chain.network.overlap import mean_overlaps
from retold.study.load import load_study
from retold.workflow.walking import stand_in_for
from support import observed, populations
from support.calling import collected
from support.provider import completion
from support.study import Study, chain, hosted

REFUSAL = "I'm sorry, but I can't help with that request."
SIMULATED = {"backend": "simulated"}


def village(folder, model=SIMULATED, edges="", **given):
    experiment = chain(**{"agents": 4, "network": "ring", "chains": 1, "steps": 3} | given)
    study = Study(folder, {"lab": model}, {"village": experiment})
    (study / "edges.csv").write_text(edges)
    return study


def numbering(provider):
    numbers = count(1)
    provider.answer = lambda _: (
        f"The ferry sank near Oslo, and the choir won gold <{next(numbers)}>."
    )


def by_place(rows):
    return {(it.place["step"], it.place["agent"]): it for it in rows}


def heard(rows, step, agent):
    """The step and agent of each text in this one's prompt, in order."""
    writers = {re.search(r"<\d+>|$", it.text)[0]: place for place, it in rows.items()}
    return [writers[it] for it in re.findall(r"<\d+>", rows[step, agent].conversation[-1].content)]


def test_each_agent_is_sent_its_neighbours_last_texts_in_a_seeded_order(tmp_path, provider):
    numbering(provider)
    study = village(tmp_path, hosted(provider), agents=6, network=["ring", "complete"])
    first = collected(study)
    ring, complete = (by_place(first[at : at + 18]) for at in (0, 18))
    assert "A wasp stung Ada." in ring[1, 4].conversation[-1].content
    assert sorted(heard(ring, 3, 1)) == [(2, 2), (2, 6)]
    assert ring[3, 1].parents == tuple(ring[it].key for it in heard(ring, 3, 1))
    orders = [[agent for _, agent in heard(complete, step, 3)] for step in (2, 3)]
    assert orders[0] != orders[1]
    assert [sorted(it) for it in orders] == [[1, 2, 4, 5, 6]] * 2
    # The networks share no draw, and a second run makes none.
    assert collected(study) == first
    assert len(provider.asked) == len({it.key for it in first}) == 36


def test_a_refusal_is_not_passed_on_and_an_agent_with_nothing_is_silent(tmp_path, provider):
    numbering(provider)
    agents = [{"persona": "shy"}, {"count": 3}]
    edges = "from,to\n1,2\n1,3\n4,3\n2,1\n"
    study = village(tmp_path, hosted(provider, stop_early=False), edges, network="edges.csv")
    study.set("personas.shy", "You decline.")
    study.set("experiments.village.agents", agents)
    plain = provider.answer
    shy = lambda: provider.requests[-1]["messages"][0]["content"] == "You decline."  # noqa: E731
    provider.answer = lambda prompt: REFUSAL if shy() else plain(prompt)
    rows = by_place(collected(study))
    assert rows[1, 1].problem == rows[2, 1].problem == "refused in words"
    assert not any(REFUSAL in prompt for prompt in provider.asked)
    # Agent 2 reads only the refuser, and agent 4 reads nobody.
    assert sorted(rows) == [(1, 1), (1, 2), (1, 3), (1, 4), (2, 1), (2, 3), (3, 3)]
    assert heard(rows, 2, 3) == heard(rows, 3, 3) == [(1, 4)]


def test_agents_may_start_from_a_prompt_and_have_their_own_model(tmp_path, provider):
    study = village(tmp_path, hosted(provider, stop_early=False), first_prompt="invent")
    experiment = study.config["experiments"]["village"]
    del experiment["stories"], experiment["contrasts"]
    experiment |= {"models": ["lab"], "agents": [{"count": 3}, {"model": "other"}]}
    study.set("models.other", SIMULATED)
    provider.script = [REFUSAL]
    provider.answer = lambda _: "A fox found a lantern, and carried it home."
    rows = by_place(collected(study))
    assert provider.asked[0].startswith("Tell a short story")
    assert {place[1] for place, it in rows.items() if it.called == "other"} == {4}
    assert [it.problem for it in rows.values() if it.problem] == ["refused in words"]
    assert not any(rows[1, agent].warning for agent in range(1, 5))


def test_an_agent_waits_only_for_its_own_neighbours(tmp_path):
    """Agent 1's first call fails, as one that waits for a batch does."""
    study = load_study(village(tmp_path, agents=7).folder).study
    (batch,), asked = plan_batches(study, "", 100).values(), set()

    class Replies:
        async def ask(self, ask):
            asked.add(place := (ask.identity["step"], ask.identity["agent"]))
            if place == (1, 1):
                raise TimeoutError
            return stand_in_for(build_call(ask, study.models["lab"], 1, ""))

    with pytest.raises(TimeoutError):
        asyncio.run(units_of(batch, tmp_path)[0](Replies()))
    waiting = {(step, agent) for step in (1, 2, 3) for agent in range(1, 8)} - asked
    assert waiting == {(2, 2), (2, 7), (3, 1), (3, 3), (3, 6)}


def test_the_budget_loses_no_reply(tmp_path, provider):
    provider.answer = lambda _: completion("The ferry sank near Oslo.")
    priced = hosted(provider, price={"input": 10, "output": 10}, max_tokens=50)
    study = village(tmp_path, priced, chains=2)
    study.set("budget", 0.015)
    with pytest.raises(RetoldError, match="budget"):
        collected(study)
    assert 0 < len(study.replies()) == len(provider.requests) < 24
    study.set("budget", 1)
    assert len(collected(study)) == len(provider.asked) == 24


def test_jobs_are_even_and_hold_whole_populations(tmp_path):
    study = load_study(village(tmp_path, agents=24, steps=20, chains=21).folder).study
    batches = plan_batches(study, "", 10_000).values()
    assert [[it.stop - it.start for it in batch.work] for batch in batches] == [[11], [10]]


@pytest.mark.parametrize(
    ("given", "edges", "message"),
    [
        ({"agents": 10**9}, "", "2 to 1,000 agents"),
        ({"agents": 142, "network": "complete"}, "", "20,022 edges"),
        ({"agents": 1000, "steps": 101}, "", "101,000 turns"),
        ({"network": "rign"}, "", "ring"),
        ({"agents": 3, "network": ["ring", "complete"]}, "", "the very edges"),
        ({"agents": [{"count": 3}, {"persona": "nobody"}]}, "", "no persona 'nobody'"),
        ({"kind": "selection"}, "", "A selection has no agents"),
        ({"network": "edges.csv"}, "from,to\n1,2\n2,5\n", "edges.csv:3: There is no agent '5'"),
        ({"network": "edges.csv"}, "from,to\n1,2\n2,\n", "edges.csv:3: The cell under `to`"),
        ({"network": "edges.csv"}, "from,to\n1,2\n3,#REF\n", "edges.csv:3: There is no agent"),
        ({"network": "edges.csv"}, "from,to\n1,2\n1,2\n", "already on line 2"),
        ({"network": "edges.csv"}, "from,to,weight\n1,2,1\n2,1,0\n", "different weights"),
        ({"network": "edges.csv"}, "from,to\n", "0 edges"),
    ],
)
def test_a_faulty_population_is_refused(tmp_path, given, edges, message):
    with pytest.raises(RetoldError, match=re.escape(message)):
        load_study(village(tmp_path, edges=edges, **given).folder)


@pytest.mark.parametrize(
    "table",
    [
        "from,to\n1,2\n2,3\n3,2\n",
        "Source;Target\r\n2;1\r\n1;2\r\n0;1\r\n",
        "to,from\n9.0,10\n10,9\n9,8\n",
        "from,to\n1E+00,２\n2,3\n3.0,2\n",
        "from,to\nCy,Bo.\nAda,bo\nBo,Cy\n",
    ],
)
def test_tables_of_one_network_read_alike(tmp_path, table):
    (tmp_path / "edges.csv").write_text(table)
    assert read_network(tmp_path / "edges.csv", [], False).reads == ((), (1, 3), (2,))


@settings(derandomize=True, database=None, deadline=None, max_examples=30)
@given(st.lists(st.sets(st.sampled_from("abcdef"), min_size=1), min_size=2, max_size=5))
def test_word_overlap_is_the_mean_jaccard_index(sets):
    indices = [
        [len(a & b) / len(a | b) for b in sets[:n] + sets[n + 1 :]] for n, a in enumerate(sets)
    ]
    assert mean_overlaps(sets) == pytest.approx(np.mean(indices, axis=1))


@pytest.mark.parametrize("method", ["propositions", "chains", "paper"])
def test_agents_that_are_copies_add_no_evidence_on_content(method):
    held, story = observed.retell(np.random.default_rng(1)), observed.story(observed.tags(10))
    alone, copied = (
        observed.effect(observed.chain_tables(story, codes), method)
        for codes in (observed.codes(held), populations.codes(held[..., None].repeat(6, axis=3)))
    )
    for column in ("estimate", "se", "p", "n"):
        assert copied[column] == pytest.approx(alone[column], rel=1e-4)


def test_results_speak_of_populations_and_of_no_story_where_there_is_none(tmp_path):
    settings = {"first_prompt": "invent", "measures": ["words"], "agents": 3, "network": "ring"}
    entry = {"kind": "chain", "contrasts": {"c": {"measure": "words"}}} | settings
    design = load_study(Study(tmp_path, {"lab": SIMULATED}, {"v": entry}).folder).study.experiments
    table = pd.DataFrame({"experiment": ["v", "other"], "unit": "chains", "scope": "in this story"})
    speak_of_populations(table, "v", design["v"])
    assert table["unit"].tolist() == ["populations", "chains"]
    assert table["scope"].tolist() == ["in populations like these", "in this story"]


def test_networks_are_compared_by_welchs_test_over_populations():
    rng, ring = np.random.default_rng(1), populations.copying("ring", 8)
    one, other = (populations.drifting(rng, ring, chains, 3) for chains in (5, 7))
    result = difference(populations.course(one), populations.course(other), None, 3, 0.05)
    welch = stats.ttest_ind(one[:, -1].mean(axis=1), other[:, -1].mean(axis=1), equal_var=False)
    assert (result.n, result.p, result.df) == pytest.approx((12, welch.pvalue, welch.df))
    one[0, -1, :3] = np.nan
    lossy = difference(populations.course(one), populations.course(other), None, 3, 0.05)
    assert "3 of 96 agents lack a value" in lossy.note
    assert lossy.bound_low < lossy.estimate < lossy.bound_high
