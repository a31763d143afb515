import re

import pytest

from retold.errors import RetoldError
from retold.paths import BUNDLE
from retold.study.load import load_study, weaknesses
from retold.study.presets import PRESETS, start_study
from retold.study.schema import load_schema
from retold.workflow.admission import admit
from support.study import Study, chain, shipped, write_story

SIMULATED = {"lab": {"backend": "simulated"}}
HOSTED = {"backend": "openai", "model": "m"}


def problems(folder):
    with pytest.raises(RetoldError) as error:
        admit(folder)
    return [str(problem).removeprefix(f"{folder}/") for problem in error.value.problems]


def test_every_problem_is_reported_at_once_with_its_line(tmp_path):
    study = Study(tmp_path, SIMULATED)
    (study / "config/config.yaml").write_text(
        """\
sead: 1
models:
  lab: {backend: openai, model: m, temprature: 1}
  odd: {backend: opnai, model: m}
experiments:
  mood:
    kind: chain
    stories: [stories/day]
    models: [lap, odd]
    chains: five
    prompts: [sumarize]
    contrasts:
      c: {focal: [Negatve], reference: [Positive]}
  lost: {kind: chain, stories: [stories/dya]}
"""
    )
    found = problems(tmp_path)
    expected = [
        (1, "'seed'"),
        (3, "'temperature'"),
        (4, "'openai'"),
        (9, "'lab'"),
        (10, "whole number"),
        (11, "'summarize'"),
        (13, "'negative'"),
        (14, "'day'"),
    ]
    assert len(found) == len(expected), found
    for message, (line, hint) in zip(found, expected, strict=True):
        assert message.startswith(f"config/config.yaml:{line}: ")
        assert hint in message


BOMB = "a0: &a0 [x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12)
)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (BOMB, "counting what aliases repeat"),
        ("a: &a [*a]", "counting what aliases repeat"),
        ("a: " + "[" * 5000, "nesting"),
        ("# " + "x" * 300_000, "larger than"),
        ("seed: 1\nseed: 2\n", r':2: The key "seed" appears twice'),
        ("models:\n\tlab: 1\n", ":2: This line has a tab"),
        ("a:\n  b: [1]\n   c: 2\n", ":3: The indent of this line"),
        ("a:\n    b: 1\n  c: 2\n", ":3: The indent of this line"),
        ("name: a\nseed:1\n\nbudget: 5\n", ":2: This line is not a setting"),
        ("name: a: b\n", ":1: This is not valid YAML"),
        ("name: !!python/object/apply:os.getcwd []\n", "not valid YAML"),
        ("? [a, [b]]\n: c\n", "YAML|Unknown key"),
        ("", "no settings"),
    ],
    ids=range(13),
)
def test_yaml_that_is_broken_or_past_a_limit(tmp_path, text, cause):
    (Study(tmp_path, SIMULATED) / "config/config.yaml").write_text(text)
    assert any(re.search(cause, message) for message in problems(tmp_path))


@pytest.mark.parametrize(
    "entry",
    [
        {"api_key_env": "sk-secret123"},
        {"api_key": "sk-secret123"},
        {"base_url": "https://me:sk-secret123@example.org/v1"},
        {"parameters": {"api_key": "sk-secret123"}},
    ],
)
def test_a_key_pasted_into_the_config_is_refused_and_not_echoed(tmp_path, entry):
    Study(tmp_path, {"lab": HOSTED | entry})
    assert "secret123" not in "".join(problems(tmp_path))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"models.twin": {"backend": "simulated"}}, "would share their replies"),
        ({"prompts.mine": "Shorten it.", "experiments.mood.prompts": ["mine"]}, "has no {story}"),
        (
            {"experiments.mood.contrasts.c": {"focal": ["negative"], "reference": ["negative"]}},
            "two sides",
        ),
        (
            {"experiments.mood.kind": "selection", "experiments.mood.steps": 12},
            "too few statements",
        ),
        ({"coder": {"kind": "llm"}}, "needs either"),
        ({"models.lab": HOSTED | {"max_tokens": 9}, "budget": 5}, "price of 'lab' is unknown"),
        ({"models.lab": HOSTED | {"price": {"input": 1, "output": 1}}, "budget": 5}, "max_tokens"),
        ({"models": []}, "models is a list"),
    ],
)
def test_designs_that_cannot_run(tmp_path, changes, cause):
    study = Study(tmp_path, SIMULATED)
    for path, value in changes.items():
        study.set(path, value)
    assert any(cause in message for message in problems(tmp_path))


def test_weak_designs_are_warned_of(tmp_path):
    study = Study(tmp_path, {"lab": HOSTED | {"temperature": 0}})
    rows = [f"n{n},Bad thing {n}.,negative" for n in range(4)]
    rows += [f"p{n},A very much longer and better thing {n}.,positive" for n in range(4)]
    (study / "stories/day/propositions.csv").write_text("id,text,tags\n" + "\n".join(rows))
    (study / "stories/day/story.txt").write_text(" ".join(row.split(",")[1] for row in rows))
    said = study.retold("check")
    for cause in (
        "temperature 0",
        "too few propositions",
        "with length",
        "with position",
        "OPENAI_API_KEY",
    ):
        assert cause in said
    study.set("experiments.mood", chain(stories=[shipped("night-train")], temperatures=[1]))
    assert not weaknesses(load_study(tmp_path))


@pytest.mark.parametrize("preset", PRESETS)
def test_each_preset_starts_a_valid_study_and_overwrites_nothing(tmp_path, preset):
    start_study(tmp_path, preset)
    copied = {path.parent.name for path in tmp_path.glob("stories/*/story.txt")}
    assert admit(tmp_path).study.stories.keys() == copied
    without = dict.fromkeys(("survey", "authorship", "game", "population"), 0)
    assert len(copied) == (without | {"long": 6, "quick": 7, "network": 1}).get(preset, 8)
    with pytest.raises(RetoldError, match="overwrite"):
        start_study(tmp_path, preset)


def test_the_reference_describes_every_key():
    def keys(schema):
        if isinstance(schema, dict):
            yield from schema.get("properties", {})
        for child in (
            schema.values()
            if isinstance(schema, dict)
            else schema
            if isinstance(schema, list)
            else ()
        ):
            yield from keys(child)

    reference = (BUNDLE / "config/README.md").read_text()
    assert [
        key for key in keys(load_schema("config")) if not re.search(rf"`[\w.]*\b{key}`", reference)
    ] == []


def test_an_emoji_written_as_two_escapes_is_one_character(tmp_path):
    Study(tmp_path, SIMULATED, name="Bees \U0001f41d")
    assert load_study(tmp_path).study.name == "Bees \U0001f41d"


@pytest.mark.thorough
def test_recorded_chains_of_people_with_a_story_left_out(tmp_path):
    people = {"people": {"backend": "recorded", "transcripts": "told.csv"}}
    study = Study(tmp_path, people)
    write_story(study / "stories/night")
    rows = [
        "day,1,1,A wasp stung Ada.",
        "day,1,2,",
        "day,2,1,The choir won gold.",
        "night,1,1,Unused.",
    ]
    (study / "told.csv").write_text("story,chain,step,text\n" + "\n".join(rows))
    assert "--adopt-existing" in study.retold("lock", fails=True)
    study.retold("archive", "study.zip")
    assert list(study.table("responses")["status"]) == ["ok", "empty", "ok"]
    assert list(study.table("codes").query("present")["proposition"]) == ["p1", "p4"]
    assert "Verified" in study.retold("verify", "study.zip")
    study.edit("told.csv", "night", "nihgt")
    assert "told.csv:5" in problems(tmp_path)[0]


@pytest.mark.parametrize("slip", ["negatve", "negative.", "negative/social"])
def test_a_slip_in_a_tag_is_warned_of(tmp_path, slip):
    study = Study(tmp_path, SIMULATED)
    study.edit("stories/day/propositions.csv", ",negative", f",{slip}")
    said = "\n".join(map(str, weaknesses(load_study(tmp_path))))
    assert f"p1 has the tag '{slip}'" in said and "Did you mean 'negative'?" in said


def test_recorded_models_are_one_only_if_they_have_one_table(tmp_path):
    models = {name: {"backend": "recorded", "transcripts": f"{name}.csv"} for name in "ab"}
    study = Study(tmp_path, models)
    for name in "ab":
        (study / f"{name}.csv").write_text("story,chain,step,text\nday,1,1,A wasp stung Ada.\n")
    assert set(load_study(tmp_path).study.models) == {"a", "b"}
    study.set("models.b.transcripts", "a.csv")
    assert "would share their replies" in "".join(problems(tmp_path))
