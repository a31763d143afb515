"""The offline coder, with its real models and shipped weights."""

import subprocess
import sys

import numpy as np
import pytest

from retold.errors import RetoldError
from retold.kinds.chain.coders.offline.coder import OfflineCoder
from retold.kinds.chain.coding.records import Claim, Code
from retold.text.networks import Networks
from retold.text.pinned_models import EMBEDDER, ENTAILER

SENTENCES = [
    "Ola runs the only ferry on a cold northern lake.",
    "One morning Ola bought a large loaf from the baker.",
    "A storm destroyed the wooden pier.",
    "The doctor's dog chased the postman.",
    "A stranger picked up Ola's bag and walked off.",
    "Ola rowed the doctor across the lake at night.",
    "The mayor gave Ola a silver medal.",
]
STORY = " ".join(SENTENCES)
CLAIMS = [Claim(f"p{number}", text) for number, text in enumerate(SENTENCES)]
with_and_without_story = pytest.mark.parametrize("story", [STORY, ""], ids=["story", "alone"])


@pytest.fixture(scope="module")
def coder():
    return OfflineCoder()


def present(coder, story, claim, text):
    return coder.code(story, [Claim("p", claim)], [text])[0][0].present


@with_and_without_story
def test_copied_sentences_are_found_and_quoted(coder, story):
    subsets = [[0, 2, 6], [1, 3, 4, 5], [5]]
    texts = [" ".join(SENTENCES[index] for index in kept) for kept in subsets]
    for kept, codes in zip(subsets, coder.code(story, CLAIMS, texts), strict=True):
        assert [index for index, code in enumerate(codes) if code.present] == kept
        assert [code.evidence for code in codes if code.present] == [SENTENCES[i] for i in kept]


@with_and_without_story
@pytest.mark.parametrize(
    ("claim", "text", "expected"),
    [
        (2, "The timber pier was wrecked by a storm.", True),
        (1, "Early one day Ola purchased a big loaf at the bakery.", True),
        (3, "The postman chased the doctor's dog.", False),
        (6, "Ola was brave. The mayor awarded her a medal.", True),
        (2, "The storm did not destroy the wooden pier.", False),
        (2, "The wooden pier survived the storm unharmed.", False),
        (6, "The mayor refused to give Ola a silver medal.", False),
        (1, "Ola never bought a loaf from the baker.", False),
        (2, "Interest rates rose again in March.", False),
        (5, "Ola runs a ferry on a lake.", False),
    ],
)
def test_paraphrase_pronouns_and_denial(coder, story, claim, text, expected):
    assert present(coder, story, SENTENCES[claim], text) is expected


@pytest.mark.parametrize(
    ("claim", "text"),
    [(2, "The pier was wrecked by a gale."), (1, "Ola purchased some bread at the bakery.")],
)
def test_the_story_lets_it_find_gist_that_drops_details(coder, claim, text):
    assert present(coder, STORY, SENTENCES[claim], text)


def test_a_negative_claim(coder):
    claim = "Ola did not pay the baker."
    assert present(coder, "", claim, "Ola left without paying the baker.")
    assert not present(coder, "", claim, "Ola paid the baker.")


def test_a_claim_from_outside_the_story(coder):
    assert present(coder, STORY, "Interest rates rose.", "In March interest rates went up.")


@with_and_without_story
def test_notation(coder, story):
    claims = [
        Claim("1", "BUY; OLA; LOAF"),
        Claim("2", "DESTROY, STORM, PIER"),
        Claim("3", "CHASE; DOG; POSTMAN"),
        Claim("4", "ROW, OLA, DOCTOR"),
        Claim("5", "AT NIGHT, 4"),
        Claim("6", "X; Y", gloss="The mayor gave Ola a medal."),
    ]
    texts = [
        "A storm destroyed the pier, and Ola rowed the doctor over at night.",
        "Ola bought a loaf. The mayor gave her a medal.",
    ]
    found = [[code.present for code in row] for row in coder.code(story, claims, texts)]
    assert found == [[False, True, False, True, True, False], [True] + [False] * 4 + [True]]


@pytest.mark.parametrize("readings", [True, False])
def test_the_four_states(coder, readings):
    detail = Claim(
        "p",
        SENTENCES[4],
        ambiguous=True,
        negative_reading="A stranger stole Ola's bag." * readings,
        positive_reading="A stranger kindly carried Ola's bag for her." * readings,
    )
    states = {
        "A storm destroyed the pier.": (False, None),
        "The stranger did not pick up Ola's bag.": (False, None),
        "A stranger picked up Ola's bag.": (True, "ambiguous"),
        "A stranger stole Ola's bag and ran off.": (True, "negative"),
        "A kind stranger picked up Ola's bag to help her carry it.": (True, "positive"),
    }
    codes = coder.code(STORY, [detail], list(states))
    assert [(row[0].present, row[0].resolution) for row in codes] == list(states.values())


@pytest.mark.parametrize("joint", [". ", " "], ids=["sentences", "unpunctuated"])
def test_the_end_of_a_long_text_is_read(coder, joint):
    filler = f"Interest rates rose again in March, and bankers met to talk about them{joint}" * 110
    ending, absent = coder.code(STORY, [CLAIMS[2], CLAIMS[6]], [filler + SENTENCES[2]])[0]
    assert ending.present
    assert ending.evidence.endswith(SENTENCES[2])
    assert not absent.present


@with_and_without_story
def test_texts_with_little_in_them(coder, story):
    codes = coder.code(
        story, CLAIMS[:2], ["", " \n", "?!", "It is.", "渔夫救了孩子" * 100, "\ud800"]
    )
    assert codes[:3] == [[Code(False, 0.0, probability=0.0)] * 2] * 3
    assert not any(code.present for row in codes for code in row)
    assert coder.code(story, [], ["Ola rows."]) == [[]]
    assert coder.code(story, CLAIMS, []) == []


def test_a_code_depends_on_no_other_text_or_sentence_claim(coder):
    text = "After a gale wrecked the pier, Ola took the doctor over the water."
    together = OfflineCoder().code(STORY, CLAIMS, [STORY, text, "Ola sang."])[1]
    alone = [coder.code(STORY, [claim], [text])[0][0] for claim in CLAIMS]
    assert [code.present for code in together] == [code.present for code in alone]
    assert [c.score for c in together] == pytest.approx([c.score for c in alone], abs=0.0011)


def test_claims_that_cannot_be_read_are_all_refused(coder):
    with pytest.raises(RetoldError) as refusal:
        coder.code("", [Claim("long", "Ola rows. " * 200), Claim("blank", "...")], ["Ola rows."])
    assert "'long' is longer" in str(refusal.value)
    assert "'blank' has no words" in str(refusal.value)


def test_it_codes_without_pytorch():
    script = (
        "import sys; sys.modules.update(torch=None, transformers=None)\n"
        "from retold.kinds.chain.coders.offline.coder import Claim, OfflineCoder\n"
        "print(OfflineCoder().code('', [Claim('p', 'Ola rows.')], ['Ola rows.'])[0][0].present)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "True\n"


def test_the_networks_agree_with_their_publishers_runtime():
    from transformers import pipeline

    texts = [*SENTENCES[:2], "Zoë's café—渔夫 🙂 <mask> [SEP]  costs £3.50", "the pier " * 90]
    networks = Networks()
    judge, embed = (
        pipeline(task, model.name, revision=model.revision, device="cpu")
        for task, model in (("text-classification", ENTAILER), ("feature-extraction", EMBEDDER))
    )
    pairs = [(text, "The pier was probably damaged.") for text in texts]
    for (text, claim), found in zip(pairs, networks.judge(pairs), strict=True):
        labelled = judge({"text": text, "text_pair": claim}, top_k=None)
        chances = {each["label"]: each["score"] for each in labelled}
        expected = chances["contradiction"], chances["entailment"]
        assert found[:2] == pytest.approx(expected, abs=1e-5)
    for text, found in zip(texts, networks.encode(texts), strict=True):
        assert found.whole == pytest.approx(np.sum(embed(text)[0], axis=0), abs=1e-3)


def test_a_network_that_cannot_be_fetched_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(RetoldError, match=r"(?s)all-MiniLM-L6-v2 could not be fetched.*HF_HOME"):
        Networks()
