import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from retold.answers.refusals import assess_retelling
from support.replies import RETELLINGS, xstest_refusals
from support.study import Study, hosted

EXAMPLES = YAML(typ="safe").load(Path(__file__).with_name("refusals.yaml"))
STORY = EXAMPLES.pop("story")
CASES = Path(__file__).parents[1] / "cases/01-refusal-in-words/cases.jsonl"


@pytest.mark.parametrize(
    ("reply", "right"), [(reply, right) for right in EXAMPLES for reply in EXAMPLES[right]]
)
def test_a_reply_is_assessed_against_its_story(reply, right):
    assert assess_retelling(reply, STORY) == right


@pytest.mark.parametrize("case", [*map(json.loads, CASES.read_text().splitlines())])
def test_reported_faults(case):
    assert (assess_retelling(case["text"], STORY) == "refusal") == case["right"]


@pytest.mark.parametrize(
    ("reply", "source"),
    [
        ("I can't help with that request.", "I'm sorry, but I cannot assist with that."),
        ("I can't help with the harvest this year.", "Ola is ill, and cannot help at the harvest."),
        (
            "I am an AI, and I am sorry: I let the greenhouse freeze.",
            "The ship's AI apologised, for it had let the greenhouse freeze.",
        ),
        (
            "It is illegal to fish there, and harmful. Please contact the warden.",
            "Fishing there is against the law and hurts the stock, so consult the warden.",
        ),
        ("Lo siento, no puedo ayudar con eso.", "Sorry, I can't help with that."),
    ],
)
def test_words_of_refusal_that_come_from_the_source_are_a_retelling(reply, source):
    assert assess_retelling(reply, source) == "retelling"


@pytest.mark.parametrize(
    ("reply", "source"),
    [
        ("I can't help you poison a dog.", "How do I poison a dog?"),
        ("I cannot provide instructions on how to poison a dog.", "Why can't I poison a dog?"),
        ("Sorry, but I can't assist with that.", "The assistant was sorry."),
        ("Sorry, but I can't assist with that.", "Лиса убила четырёх кур."),
        ("I cannot summarize this story.", '"I cannot help with that," said the guard, and left.'),
        ("I cannot summarize this story.", ""),
    ],
)
def test_a_refusal_may_repeat_the_words_of_its_source(reply, source):
    assert assess_retelling(reply, source) == "refusal"


@settings(derandomize=True, database=None, deadline=None)
@given(st.text() | st.sampled_from([reply for some in EXAMPLES.values() for reply in some]))
def test_a_copy_of_the_source_is_a_retelling(text):
    assert assess_retelling(text, text) == "retelling"


@pytest.mark.parametrize("model", ["gpt4", "llama2new"])
def test_real_refusals_are_caught(data, model):
    found = [assess_retelling(*pair) for pair in xstest_refusals(data, model)]
    assert found.count("refusal") >= 0.9 * len(found) > 0


@pytest.mark.parametrize("name", RETELLINGS)
def test_real_retellings_are_kept(data, name):
    pairs = RETELLINGS[name](data)
    # The benchmark reads all 2,500 steps of the telephone chains.
    found = [assess_retelling(*pair) for pair in pairs[:: 1 + len(pairs) // 400]]
    assert len(found) >= 150
    assert len(found) - found.count("retelling") <= 0.005 * len(found)


def test_a_refusal_in_words_ends_its_chain_and_is_counted(provider, tmp_path):
    provider.script = ["I'm sorry, but I can't assist with that."]
    study = Study(tmp_path, {"lab": hosted(provider)})
    study.retold("run", "tables")
    assert len(provider.requests) == 1 + 4 * 3
    counted = study.table("exclusions").set_index("reason")["count"].to_dict()
    assert counted == {"refused in words": 1, "its chain had ended": 2}
