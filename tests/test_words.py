import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retold.text.words import Distinctiveness, sentences, stems, words


def test_stems_drop_function_words_and_endings():
    assert stems("The ferries weren't RUNNING on Ola's lake.") == ["ferri", "run", "ola", "lake"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("猫が魚を", ["猫が", "が魚", "魚を"]),
        ("猫 cats", ["猫", "cat"]),
        ("Кошка спит", ["кошка", "спит"]),
        ("बिल्ली सोती", ["बिल्ली", "सोती"]),
        ("cafe\u0301", ["café"]),
    ],
)
def test_stems_in_other_scripts(text, expected):
    assert stems(text) == expected


@pytest.mark.parametrize(
    "expected",
    [
        ["Dr. Okafor paid 3.50 for tea.", "Was it hot?", "No!"],
        ['"Stop!" she said.', '"I will not."', "He left."],
        ["猫が来た。", "犬は寝た！"],
        ["A line that is\nwrapped."],
    ],
)
def test_sentences(expected):
    assert sentences(" ".join(expected)) == expected


def test_list_items_are_sentences():
    assert sentences("- one thing\n- another\n\nthe end") == ["- one thing", "- another", "the end"]


@settings(derandomize=True, database=None, deadline=None)
@given(st.text(st.sampled_from('aB .!?"\n\t。Mr猫')) | st.text())
def test_sentences_are_literal_and_lose_nothing(text):
    found = sentences(text)
    assert all(sentence and sentence in text for sentence in found)
    assert "".join("".join(found).split()) == "".join(text.split())


def test_a_stem_in_every_sentence_weighs_least():
    weight = Distinctiveness(["Ola rows a boat.", "Ola sells a boat.", "Ola sings."])
    assert 0 < weight("ola") < weight("boat") < weight("sing") == weight("unseen") == 1


@settings(derandomize=True)
@given(st.text(st.characters(codec="ascii")))
def test_one_accent_does_not_change_how_the_other_words_are_read(text):
    assert words(f"{text} é") == [*words(text), "é"]
