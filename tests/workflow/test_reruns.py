"""What each kind of change calls and reruns, under plain Snakemake."""

import itertools
import shutil

from retold.paths import PACKAGE
from support.provider import Provider, retell
from support.study import Study, chain, hosted, write_story

LATE = {"estimate", "build_report"}


def test_a_change_recomputes_only_what_lies_downstream(provider, tmp_path):
    draws = itertools.count(1)
    provider.answer = lambda prompt: f"{retell(prompt)} Draw {next(draws)}."
    experiments = {"mood": chain(stories=["stories/day", "stories/night"])}
    study = Study(tmp_path, {"lab": hosted(provider)}, experiments)
    write_story(study / "stories/night", " Then night fell.")

    def run(*arguments):
        before = len(provider.requests)
        return study.rules_run(*arguments), len(provider.requests) - before

    assert run() == ({"collect_batch", "code_batch", "tabulate", *LATE}, 30)
    first = study.table("responses").query("step == 1 and story == 'day'")
    assert first["key"].nunique() == first["text"].nunique() == 5
    assert provider.prompts.count(provider.prompts[0]) == 5
    output = study.snakemake()
    assert "Nothing to be done" in output and len(provider.requests) == 30
    assert output.endswith(f"Open it in a browser: {study / 'results/report.html'}\n")

    for path in [*study.folder.glob("stories/*/*"), study / "config/config.yaml"]:
        path.touch()
    study.set("models.lab.concurrency", 3)
    assert run() == (set(), 0)

    study.set(
        "experiments.mood.contrasts.reversed", {"focal": ["positive"], "reference": ["negative"]}
    )
    assert run() == (LATE, 0)

    study.edit("stories/day/propositions.csv", "Ada.,negative", "Ada.,positive")
    assert run("tables") == ({"tabulate", "estimate"}, 0)

    tables = study.tables()
    shutil.rmtree(study / "results")
    shutil.rmtree(study / ".snakemake")
    assert run("tables")[1] == 0
    assert study.tables() == tables

    study.set("experiments.mood.chains", 6)
    assert run("collect")[1] == 2 * 3

    study.edit("stories/night/story.txt", "night fell", "dusk came")
    assert run("collect")[1] == 6 * 3
    study.edit("stories/night/story.txt", "dusk came", "night fell")
    assert run("collect") == ({"collect_batch"}, 0)


def test_an_edited_code_comment_reruns_the_job_and_makes_no_call(provider, tmp_path):
    study = Study(tmp_path / "study", {"lab": hosted(provider)})
    copy = tmp_path / "clone"
    shutil.copytree(PACKAGE.parent, copy / "workflow")
    shutil.copytree(PACKAGE.parent.parent / "resources/prompts", copy / "resources/prompts")
    study.environment["PYTHONPATH"] = str(copy / "workflow")
    study.snakemake("collect")
    for edited in ("workflow/retold/kinds/chain/calls.py", "workflow/rules/calls.smk"):
        (copy / edited).write_text((copy / edited).read_text() + "\n# A new comment.\n")
    assert study.rules_run("collect") == {"collect_batch"}
    assert len(provider.requests) == 15


def test_a_preset_replaces_the_default_and_offline_lists_what_is_missing(provider, tmp_path):
    study = Study(tmp_path, {"lab": hosted(provider)})
    other = (study / "config/config.yaml").read_text().replace('"mood"', '"other"')
    (study / "config/other.yaml").write_text(other)
    study.snakemake(
        "collect",
        "--configfile",
        "config/other.yaml",
        "--config",
        "experiments={other: {chains: 2}}",
    )
    assert len(provider.requests) == 6
    output = study.retold("run", "--offline", fails=True)
    assert "experiment mood, story day, chain 5, step 1" in output
    assert len(provider.requests) == 6


def test_a_misspelt_key_stops_snakemake_before_any_call(provider, tmp_path):
    study = Study(tmp_path, {"lab": hosted(provider, temprature=0.5)})
    assert "Did you mean 'temperature'?" in study.snakemake(fails=True)
    assert not provider.requests


def test_a_lost_or_changed_reply_stops_even_a_run_with_nothing_to_do(provider, tmp_path):
    study = Study(tmp_path, {"lab": hosted(provider)})
    assert "The report is ready" not in study.retold("run", "collect")
    key, content = min(study.replies().items())
    path = study / f"resources/responses/{key[:2]}/{key}.json"
    path.write_bytes(content + b"x")
    assert f"{key}.json: This stored reply is damaged" in study.snakemake("collect", fails=True)
    path.unlink()
    study.set("experiments.mood.chains", 6)
    assert f"{key}.json" in study.snakemake("collect", fails=True)
    assert len(provider.requests) == 15
    shutil.rmtree(study / "results")
    study.retold("run", "collect")
    assert len(provider.requests) == 15 + 1 + 3


def test_a_new_name_or_address_stops_before_paying_again(provider, tmp_path):
    experiments = {"mood": chain(chains=2, steps=1), "pick": chain(kind="selection", chains=1)}
    study = Study(tmp_path, {"lab": hosted(provider)}, experiments)
    study.retold("run", "collect")
    paid = len(provider.requests)
    assert "--draw-anew" not in study.here("check")
    assert "does not use" not in study.here("plan")

    write_story(study / "stories/night", " Then night fell.")
    study.set("experiments.mood.stories", ["stories/night"])
    assert "--draw-anew" not in study.here("check")
    shutil.copytree(study / "stories/day", study / "stories/noon")
    study.set("experiments.mood.stories", ["stories/noon"])
    study.edit("config/config.yaml", '"pick"', '"choice"')
    shutil.rmtree(study / "results")
    said = study.retold("run", fails=True)
    for words in ("story 'day' is now 'noon'", "experiment 'pick' is now 'choice'", "--draw-anew"):
        assert words in said
    assert f"does not use: {paid}." in study.here("plan")

    study.edit("config/config.yaml", '"choice"', '"pick"')
    study.retold("run", "collect", "--keep-replies")
    assert len(provider.requests) == paid and "--draw-anew" not in study.here("check")

    with Provider() as moved:
        study.set("models.lab.base_url", moved.url)
        advice = f"`base_url: {provider.url}` and `moved_to: {moved.url}`"
        assert advice in study.snakemake("collect", fails=True)
        assert (len(provider.requests), moved.requests) == (paid, [])
        study.retold("run", "collect", "--draw-anew")
        assert len(moved.requests) == paid
    assert "--draw-anew" not in study.here("check")
