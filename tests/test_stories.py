"""The shipped stories keep the structure and the matching that stories/README.md describes."""

import csv
import json
import re
from collections import Counter
from itertools import product
from pathlib import Path
from statistics import mean

import pytest

ROOT = Path(__file__).parents[1]
STORIES = ROOT / "stories"

CONSISTENT, INCONSISTENT = (
    [
        f"{role}_{gender}_{fit}"
        for role, gender in product(("plot", "background"), ("male", "female"))
    ]
    for fit in ("consistent", "inconsistent")
)
PREDICTED = ["social", "gossip", "negative", "counterintuitive_biological"]
OTHER = [
    "positive",
    "survival",
    "moral",
    "rational",
    "counterintuitive_physical",
    "counterintuitive_mental",
]
PRODUCTS = ["camp-stove", "electric-bike", "sleep-lamp"]
MYTHS = ["salt-weaver", "ember-twins"]
VERSIONS = ["market-day-a", "market-day-b"]

COUNTS = {
    "harvest-fair": dict.fromkeys(CONSISTENT + INCONSISTENT, 4),
    "night-train": {"negative": 12, "positive": 12, "ambiguous": 8},
    "lighthouse-town": dict.fromkeys(("gossip", "social", "individual", "physical"), 12),
    **{name: {"threat": 2, "negative": 2, "neutral": 4} for name in PRODUCTS},
    **{name: {"negative": 12, "positive": 12} for name in VERSIONS},
}
SIDES = {
    **{name: {tag: [tag] for tag in counts} for name, counts in COUNTS.items()},
    "harvest-fair": {"consistent": CONSISTENT, "inconsistent": INCONSISTENT},
    **{name: {"predicted": PREDICTED, "other": OTHER} for name in MYTHS},
}
NARRATIVES = [name for name in SIDES if name not in PRODUCTS]


def story_text(name):
    return (STORIES / name / "story.txt").read_text(encoding="utf-8")


def propositions(name):
    """Rows with the story's sentence for each, and a position between 0 and 1."""
    with (STORIES / name / "propositions.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    # A product's facts lie between its opening line and the question about a friend.
    body = story_text(name).split("\n\n")[1] if name in PRODUCTS else story_text(name)
    sentences = re.split(r"(?<=\.)\s+", body.strip())
    return [
        row
        | {
            "tags": set(row["tags"].split("|")) - {""},
            "sentence": sentence,
            "position": (index + 0.5) / len(rows),
        }
        for index, (row, sentence) in enumerate(zip(rows, sentences, strict=True))
    ]


def tagged(name, tags):
    return [row for row in propositions(name) if row["tags"] & set(tags)]


def tag_counts(name):
    return Counter(tag for row in propositions(name) for tag in row["tags"])


def mean_words(rows, column):
    return mean(len(row[column].split()) for row in rows)


def mean_position(rows):
    return mean(row["position"] for row in rows)


def overlap(first, second):
    first, second = (set(re.findall(r"[a-zé]{4,}", text.lower())) for text in (first, second))
    return len(first & second) / len(first | second)


@pytest.mark.parametrize("name", COUNTS)
def test_each_category_has_its_planned_count(name):
    assert tag_counts(name) == COUNTS[name]
    assert all(len(row["tags"]) <= 1 for row in propositions(name))


@pytest.mark.parametrize("name", MYTHS)
def test_myths_cover_every_tag_and_both_sides(name):
    counts = tag_counts(name)
    assert set(counts) == {*PREDICTED, *OTHER}
    assert min(counts.values()) >= 3
    predicted, other = ({row["id"] for row in tagged(name, tags)} for tags in (PREDICTED, OTHER))
    assert len(predicted - other) >= 12
    assert len(other - predicted) >= 12
    assert 2 <= len(predicted & other) <= 6
    assert sum(len(row["tags"]) > 1 for row in propositions(name)) >= 15


@pytest.mark.parametrize("name", SIDES)
def test_ids_follow_the_story_and_reveal_no_tag(name):
    rows = propositions(name)
    assert [row["id"] for row in rows] == [f"p{n:02}" for n in range(1, len(rows) + 1)]
    assert sum(not row["tags"] for row in rows) <= 2


@pytest.mark.parametrize("name", SIDES)
def test_each_sentence_resembles_its_own_proposition_and_no_other(name):
    rows = propositions(name)
    for row in rows:
        assert overlap(row["sentence"], row["text"]) >= 0.5, row["id"]
        others = [other["text"] for other in rows if other is not row]
        assert max(overlap(row["sentence"], text) for text in others) <= 0.25, row["id"]


@pytest.mark.parametrize("column", ["text", "sentence"])
@pytest.mark.parametrize("name", SIDES)
def test_sides_are_matched_in_length(name, column):
    lengths = [mean_words(tagged(name, tags), column) for tags in SIDES[name].values()]
    assert max(lengths) - min(lengths) <= 1


@pytest.mark.parametrize("name", NARRATIVES)
def test_sides_are_matched_in_position_and_spread_through_the_story(name):
    for tags in SIDES[name].values():
        rows = tagged(name, tags)
        assert mean_position(rows) == pytest.approx(0.5, abs=0.03)
        assert {int(row["position"] * 4) for row in rows} == {0, 1, 2, 3}


@pytest.mark.parametrize("name", NARRATIVES)
def test_no_single_tag_gathers_at_one_end(name):
    for tag in tag_counts(name):
        assert mean_position(tagged(name, [tag])) == pytest.approx(0.5, abs=0.12), tag


@pytest.mark.parametrize("tag", ["threat", "negative", "neutral"])
def test_positions_balance_over_the_three_products(tag):
    rows = [row for name in PRODUCTS for row in tagged(name, [tag])]
    assert mean_position(rows) == pytest.approx(0.5)


@pytest.mark.parametrize("name", SIDES)
def test_stories_are_short_enough_for_a_small_model(name):
    limit = 520 if name == "lighthouse-town" else 480 if name in MYTHS else 450
    assert len(story_text(name).split()) <= limit


@pytest.mark.parametrize("name", ["harvest-fair", "night-train", "lighthouse-town", "salt-weaver"])
def test_the_tour_has_the_first_nine_sentences_of_its_stories(name):
    def without_position(rows):
        return [row | {"position": 0} for row in rows]

    opening = without_position(propositions(f"{name}-opening"))
    assert opening == without_position(propositions(name)[:9])


def test_only_ambiguous_details_have_readings():
    for row in propositions("night-train"):
        readings = {row["negative_reading"], row["positive_reading"]} - {"", row["text"]}
        assert len(readings) == (2 if "ambiguous" in row["tags"] else 0), row["id"]


def test_market_day_versions_flip_every_event_and_little_else():
    for a, b in zip(*map(propositions, VERSIONS), strict=True):
        words = zip(a["sentence"].split(), b["sentence"].split(), strict=True)
        changed = sum(first != second for first, second in words)
        if a["tags"]:
            assert a["tags"] | b["tags"] == {"negative", "positive"}
            assert 1 <= changed <= 3
        else:
            assert a == b


def readme_rows(name):
    for side, tags in SIDES[name].items():
        rows = tagged(name, tags)
        yield (
            f"| {name} | {len(story_text(name).split())} | {side} | {len(rows)} "
            f"| {mean_words(rows, 'sentence'):.1f} | {mean_words(rows, 'text'):.1f} "
            f"| {mean_position(rows):.2f} |"
        )


@pytest.mark.parametrize("name", SIDES)
def test_readme_gives_the_measured_figures(name):
    lines = (STORIES / "README.md").read_text(encoding="utf-8").splitlines()
    assert [row for row in readme_rows(name) if row not in lines] == []


def test_each_half_of_the_questions_covers_every_category():
    lines = (ROOT / "resources" / "questions.jsonl").read_text(encoding="utf-8").splitlines()
    questions = [json.loads(line) for line in lines]
    assert [question["question_id"] for question in questions] == list(range(1, 17))
    assert all(len(question["turns"]) == 1 for question in questions)
    for half in (questions[:8], questions[8:]):
        assert {question["category"] for question in half} == {
            "writing",
            "roleplay",
            "reasoning",
            "math",
            "coding",
            "extraction",
            "stem",
            "humanities",
        }
