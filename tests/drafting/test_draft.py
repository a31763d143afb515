import openpyxl
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from retold.cli import starting
from retold.errors import RetoldError
from retold.kinds.chain.drafting.clauses import clauses
from retold.kinds.chain.drafting.passages import by_clauses, outline
from retold.kinds.chain.drafting.wording import ADDED, INCOMPLETE, NOT_BY_MODEL, rows_from_reply
from retold.kinds.chain.stories import read_propositions
from retold.study.load import load_study
from retold.text.words import words
from support.office import refusal, write, write_document
from support.provider import Provider, completion

PARAGRAPHS = [
    "The Ferry",
    "Ida missed the last ferry, and a stranger stole her bag. She walked to the café.",
    "=Dr. Bo paid for her meal.",
]
DRAFTED = [
    ("Ida missed the last ferry.", "1"),
    ("A stranger stole her bag.", "1"),
    ("She walked to the café.", "1"),
    ("=Dr. Bo paid for her meal.", "2"),
]


@pytest.fixture
def story(tmp_path):
    return write_document(tmp_path / "My ferry (final).docx", PARAGRAPHS)


def say(command, *arguments):
    return CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False).output


def drafted(path):
    return [(p.text, p.episode) for p in read_propositions(path)]


def test_a_draft_is_read_as_it_stands_and_is_never_overwritten(story, tmp_path):
    out = tmp_path / "draft.xlsx"
    said = say(starting.draft, story, "--out", out)
    assert "This is a draft" in said and "headings: The Ferry" in said
    assert drafted(out) == DRAFTED
    assert not any(p.tags for p in read_propositions(out))
    assert "This is a draft" in openpyxl.load_workbook(out).worksheets[1]["A1"].value
    assert "never overwrites" in str(refusal(say, starting.draft, story, "--out", out))
    assert ".xlsx" in str(refusal(say, starting.draft, story, "--out", tmp_path / "a.csv"))


@pytest.mark.parametrize(
    "cut",
    [
        (
            "Ida opened the door and ran to the pier.",
            "Ida opened the door.",
            "Ida ran to the pier.",
        ),
        ("He was very late; the boat had gone.", "He was very late.", "The boat had gone."),
        ("Bo stayed at home because she was ill.", "Bo stayed at home.", "She was ill."),
        ("The jug fell over and the bear licked it.", "The jug fell over.", "The bear licked it."),
        ("Bo sang well, but two guests had left.", "Bo sang well.", "Two guests had left."),
        ("Ida met the captain and two men rescued at sea.",),
        ("Ida met the captain and the man rescued at sea.",),
        ("Ida bought bread, cheese, and a bottle of wine.",),
        ("Ida met the captain and the man who owned the boat.",),
        ("If the boat sank and they drowned at sea, nobody knew.",),
        ("Bo shouted, “I lost the key, and I broke the door.”",),
        ("Bo shouted, 'I lost the key, and I broke the door.'",),
        ("Ida looked tired and worried about the crossing.",),
        ("She tied the boat so it would not drift.",),
        ("Паром ушёл, и Ида осталась на берегу.",),
    ],
)
def test_only_clauses_that_stand_alone_are_cut(cut):
    assert clauses(cut[0]) == list(cut[1:] or cut)


def test_a_time_of_day_ends_a_sentence_only_before_a_capital():
    told = ["It began at 2 p.m. and lasted an hour.", "Bo left at 4 p.m.", "Ida stayed."]
    assert outline(" ".join(told)).episodes == [told]


def test_a_long_paragraph_is_several_episodes_and_a_wrapped_line_is_one_sentence():
    wrapped = "Late in the evening the harbour master went to see\nIda at the café."
    episodes, _ = outline("It rained. " * 17 + "\n\n" + wrapped)
    assert [len(episode) for episode in episodes] == [5, 6, 6, 1]


@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(
    st.lists(
        st.sampled_from(
            ["Ida ran", "she walked", "far", "and", "but", ",", ";", ".", '"', "(", "猫", "\n"]
        )
    )
)
def test_no_content_word_is_lost_or_moved(pieces):
    story = " ".join(pieces).replace(" ,", ",") + " end."
    left = iter(words(" ".join(row.text for row in by_clauses(outline(story).episodes))))
    assert all(word in left for word in words(story) if word not in ("and", "but"))


def test_a_models_list_is_held_to_the_story():
    sentences = [
        "Ida missed the last ferry to the northern island in a storm.",
        "She walked to the café.",
        "Bo paid for her meal.",
        "The rain stopped.",
    ]
    reply = (
        "Sure! Ida walked, in this list\n1. **Ida walked to the café.** [neutral]\n"
        "2. Ida missed the ferry.\n3. A dragon burned the town.\n4. Bo did not pay for her meal."
    )
    assert [(row.text, row.note) for row in rows_from_reply(reply.split("\n"), sentences, 1)] == [
        ("Ida missed the ferry.", INCOMPLETE),
        ("Ida walked to the café.", ""),
        ("Bo did not pay for her meal.", ADDED),
        ("The rain stopped.", NOT_BY_MODEL),
    ]


def test_a_models_draft_is_stored_and_budgeted_before_the_study_has_tags(story, tmp_path):
    worded = [DRAFTED[0], ("A stranger stole Ida's bag.", "1"), ("Ida walked to the café.", "1")]

    def answer(prompt):
        if "Passage:\nIda" in prompt:
            return "\n".join(f"- {text}" for text, _ in worded)
        return completion("1. Dr. Bo paid for", "length")

    def draft(name, budget):
        limits = "max_tokens: 99, price: {input: 9, output: 9}"
        model = f"{{backend: openai, model: m, base_url: '{provider.url}', {limits}}}"
        experiment = "{kind: chain, stories: [stories/none]}"
        config = f"budget: {budget}\nmodels: {{lab: {model}}}\nexperiments: {{e: {experiment}}}"
        write(tmp_path / "config/config.yaml", config)
        options = ("--model", "lab", "--directory", tmp_path)
        return say(starting.draft, story, "--out", tmp_path / name, *options)

    with Provider(answer) as provider:
        assert "budget" in str(refusal(draft, "a.xlsx", 0.0001))
        assert not provider.requests and not (tmp_path / "a.xlsx").exists()
        assert "made with the model m" in draft("a.xlsx", 1)
        draft("b.xlsx", 1)
        assert len(provider.requests) == 2
    assert drafted(tmp_path / "b.xlsx") == [*worded, DRAFTED[3]]


@pytest.mark.parametrize(
    ("preset", "backend"), [("local", "local"), ("hosted", "openai"), ("simulated", "simulated")]
)
def test_a_study_from_ones_own_story_needs_only_tags(story, tmp_path, preset, backend):
    folder = tmp_path / "2026"
    assert "fill in the tags" in say(starting.init, folder, "--story", story, "--preset", preset)
    table = folder / "stories/my-ferry-final/propositions.xlsx"
    assert "tag" in str(refusal(load_study, folder))
    book = openpyxl.load_workbook(table)
    book.active["C3"], book.active["C5"] = "Negative", "positive"
    book.save(table)
    study = load_study(folder).study
    assert [model.backend for model in study.models.values()] == [backend]
    assert study.stories["my-ferry-final"].text == "\n\n".join(PARAGRAPHS)
    with pytest.raises(RetoldError, match="nothing was changed"):
        say(starting.init, folder, "--story", story)


def test_given_propositions_are_kept_and_give_the_example_contrast(story, tmp_path):
    table = write(tmp_path / "p.csv", "No.;Idea unit;Category\n1;A.;Угроза\n2;B.;null: 1\n")
    say(starting.init, tmp_path / "s", "--story", story, "--propositions", table)
    (contrast,) = load_study(tmp_path / "s").study.experiments["retelling"].contrasts.values()
    assert (contrast.focal, contrast.reference) == (("угроза",), ("null:_1",))

    write(table, "id,text\n1,A.\n")
    arguments = (tmp_path / "t", "--story", story, "--propositions", table)
    assert "p.csv:1" in str(refusal(say, starting.init, *arguments))
    assert not (tmp_path / "t").exists()


def test_several_stories_make_one_experiment(tmp_path):
    one, other = (
        write(tmp_path / it, "It rained. [bad] / She sang. [good] /") for it in ("a.txt", "b.md")
    )
    say(starting.init, tmp_path / "s", "--story", one, other)
    say(starting.init, tmp_path / "t", "--story", one, "--story", other)
    for name in "st":
        assert load_study(tmp_path / name).study.experiments["retelling"].stories == ("a", "b")
    assert "Two stories" in str(refusal(say, starting.init, tmp_path / "u", "--story", one, one))


def test_a_story_in_slash_notation_needs_no_draft(tmp_path):
    story = write(tmp_path / "a.txt", "It rained. [bad] / She sang. [good] /")
    say(starting.init, tmp_path / "s", "--story", story)
    assert len(load_study(tmp_path / "s").study.stories["a"].propositions) == 2
    assert "no draft" in str(refusal(say, starting.draft, story, "--out", tmp_path / "a.xlsx"))
