from hypothesis import given, settings
from hypothesis import strategies as st

from retold.kinds.chain.coders.lexical import LexicalCoder
from retold.kinds.chain.coding.records import Claim, Code

SENTENCES = [
    "Ola rowed the ferry across the lake.",
    "Ola rowed the ferry across the lake again with the doctor's dog.",
    "That evening, to her surprise, the baker gave Ola a warm loaf.",
    "A stranger picked up Ola's bag.",
    "The lake froze.",
]
STORY = " ".join(SENTENCES)
ABSENT = Code(False, 0.0, probability=0.074)
CLAIMS = [
    Claim("1", SENTENCES[0]),
    Claim("2", "Ola ferried the doctor's dog."),
    Claim("3", "GIVE; BAKER, LOAF", gloss="The baker gave Ola bread."),
    Claim(
        "4",
        SENTENCES[3],
        ambiguous=True,
        negative_reading="A stranger stole Ola's bag.",
        positive_reading="A stranger picked up Ola's bag to carry it for her.",
    ),
]


def code(text, story=STORY, claims=CLAIMS):
    return LexicalCoder().code(story, claims, [text])[0]


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.integers(0, 4), unique=True))
def test_exact_on_the_storys_own_sentences(kept):
    codes = code(" ".join(SENTENCES[index] for index in kept))
    assert [each.present for each in codes] == [index in kept for index in range(4)]
    assert [each.evidence for each in codes] == [SENTENCES[i] * (i in kept) for i in range(4)]


def test_the_four_states():
    detail = CLAIMS[3]
    texts = {
        SENTENCES[0]: (False, None),
        detail.text: (True, "ambiguous"),
        detail.negative_reading: (True, "negative"),
        detail.positive_reading: (True, "positive"),
        f"{detail.text} {detail.negative_reading}": (True, "negative"),
        "Then some stranger stole the bag.": (True, "negative"),
        "Then a stranger picks up the bag.": (True, "ambiguous"),
    }
    assert {text: (code(text)[3].present, code(text)[3].resolution) for text in texts} == texts


def test_reworded_sentence_without_a_story():
    claims = [Claim("1", "The baker sells loaves.")]
    assert code("It rained. Bakers were selling loaves.", "", claims) == [
        Code(True, 1.0, None, "Bakers were selling loaves.", 0.933)
    ]
    assert not code("The baker slept.", "", claims)[0].present


def test_nothing_to_match():
    assert code("") == [ABSENT] * 4
    assert code("It was.", claims=[Claim("1", "?")]) == [ABSENT]
    assert code("It was.", claims=[]) == []


def test_chinese():
    claims = [Claim("1", "渔夫救了孩子"), Claim("2", "商人偷了钱包")]
    codes = code("后来渔夫救了孩子们。", "渔夫救了孩子。商人偷了钱包。", claims)
    assert [each.present for each in codes] == [True, False]
