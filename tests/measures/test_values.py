"""What each measure makes of a text, and how a config names it."""

import shutil

import pytest
from click.testing import CliRunner

from retold.calls.records import Reply
from retold.cli.main import main
from retold.errors import RetoldError
from retold.kinds.chain.measures.cache import cached
from retold.kinds.chain.measures.measuring import measure_all
from retold.kinds.chain.measures.rating import RatingTask, read_rating
from retold.kinds.chain.measures.records import MeasuringSlice, Place, Text
from retold.paths import BUNDLE
from retold.study.load import load_study
from retold.study.measure import Measure
from support.study import Study, chain

GERMAN = "Die Kinder waren den ganzen Tag im Garten, und die Sonne war warm."
SIMULATED = {"backend": "simulated"}


def measured(kind, *texts, source="The cat sat.", **settings):
    given = MeasuringSlice(kind, Measure(kind, settings), ("e",), {})
    own = [Text(Place("e", "m", "c", "s", n, 1), text, source) for n, text in enumerate(texts)]
    return measure_all(given, own, None, None).values


@pytest.mark.parametrize(
    ("kind", "text", "value"),
    [
        ("characters", "Né à Oslo 😀", 11),
        ("words", "She didn’t pay the well-known 1,200 fine.", 7),
        ("readability", "The cat sat on the mat.", 206.835 - 1.015 * 6 - 84.6),
        ("similarity", "Cats sat!", 1),
        ("similarity", "A cat ran.", 0.5),
    ],
)
def test_values(kind, text, value):
    assert measured(kind, text)[0].value == pytest.approx(value)


def test_sentiment_reads_negation_and_ignores_length():
    glad, twice, denied = measured("sentiment", "I love it.", "I love it. " * 2, "I don’t love it.")
    assert glad.value == twice.value > 0 > denied.value


def test_an_english_measure_gives_another_language_no_value():
    assert measured("sentiment", GERMAN)[0].note == "The text or its source is not in English."
    assert measured("words", GERMAN)[0].value == 13


def test_convergence_is_the_mean_over_the_other_chains():
    values = measured("convergence", "cat sat", "cat sat", "dog ran")
    assert [it.value for it in values] == pytest.approx([0.5, 0.5, 0])
    assert measured("convergence", "cat sat")[0].value is None


def test_a_word_list_counts_endings_and_phrases_once():
    text = "Frightened men at risk of death feared no risky frights"
    assert measured("word_list", text, words="at risk|fright*|risk")[0].value == 30


@pytest.mark.parametrize(
    ("text", "rating"),
    [("5", 5), ("On a scale of 1 to 7: 6/7.", 6), ("4 or 5", None), ("9", None), ("3-4", None)],
)
def test_a_rating_is_one_number_on_the_scale(text, rating):
    assert read_rating(Reply(status="ok", text=text), RatingTask(1, 7)).value == rating


def test_stored_values_are_not_computed_again_unless_damaged(tmp_path):
    asked = []

    def lengths(items, version="1"):
        def compute(new):
            asked.extend(new)
            return list(map(len, new))

        return cached({"measure": "m", "version": version}, items, compute, tmp_path)

    assert lengths(["a", "bb", "a"]) + lengths(["bb", "ccc"]) == [1, 2, 1, 2, 3]
    assert asked == ["a", "bb", "ccc"]
    for path in tmp_path.rglob("*.json"):
        path.write_text(path.read_text().replace(":3", ":4"))
    assert lengths(["ccc"]) + lengths(["a"], "2") == [3, 1]
    assert asked[3:] == ["ccc", "a"]


def test_values_stored_in_format_1_are_read(tmp_path):
    shutil.copytree(BUNDLE / "tests/samples/measures-1", tmp_path / "resources/scores/measures")
    assert cached({"measure": "sample"}, [("A source.", "A text.")], None, tmp_path) == [0.25]


@pytest.mark.parametrize(
    ("experiment", "said"),
    [
        ({"measures": ["sentimant"]}, "Did you mean 'sentiment'"),
        ({"measures": ["rating"]}, "Describe your own"),
        ({"contrasts": {"h": {"measure": "words"}}}, "not among this experiment's"),
        ({"measures": ["words"], "contrasts": {"h": {"measure": "words", "to_step": 9}}}, "step 9"),
        ({"measures": ["words"], "contrasts": {"h": {"measure": "words", "focal": "a"}}}, "both"),
        ({"contrasts": {"h": {"contrast": "x", "focal": "a", "reference": "b"}}}, "no contrast"),
        ({"stories": ["stories/news"], "contrasts": {}}, "has no propositions"),
        ({"stories": ["stories/news"], "measures": ["words"]}, "has no propositions"),
    ],
)
def test_a_faulty_config_says_what_to_do(tmp_path, experiment, said):
    Study(tmp_path, {"a": SIMULATED}, {"e": chain(**experiment)})
    (tmp_path / "stories/news").mkdir()
    (tmp_path / "stories/news/story.txt").write_text("It rained. The match was off.")
    with pytest.raises(RetoldError, match=said):
        load_study(tmp_path)


def test_a_preregistration_states_the_measures_their_tests_and_every_prompt(tmp_path):
    tests = {"h": {"measure": "words", "direction": "less"}}
    experiment = chain(prompts=[["to_german", "to_english"]], measures=["words"], contrasts=tests)
    Study(tmp_path, {"a": SIMULATED}, {"e": experiment})
    assert CliRunner().invoke(main, ["lock", "--directory", str(tmp_path)]).exit_code == 0
    text = (tmp_path / "preregistration.md").read_text()
    for said in ("the number of words", "from the source to the last step", "text into English"):
        assert said in text
