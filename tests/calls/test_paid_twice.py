"""No change of a name, a setting or a reader pays again for a stored reply without a stop."""

import json
import shutil

import pytest
from msgspec.structs import replace

from retold.calls import replies
from retold.calls.store import Store
from retold.errors import RetoldError
from retold.kinds.chain import tasks as chain_tasks
from retold.kinds.chain.coding import automatic
from retold.kinds.chain.measures import measuring
from retold.kinds.chain.selection import tasks as selection_tasks
from retold.paths import RESPONSES, RUN_STATE, WORK
from retold.workflow.earlier_work import EarlierWork
from support.calling import call, model_at
from support.paying import chatty, run
from support.provider import completion
from support.study import Study, chain, hosted, write_story
from support.surveys import items, survey, write_rows

RATING = {"vivid": {"kind": "rating", "model": "rater", "question": "Vivid?", "scale": [1, 7]}}


@pytest.fixture(autouse=True)
def answers(provider):
    provider.answer = chatty()


def models(provider, *names):
    return {name: hosted(provider, model=f"model-{name}", max_tokens=200) for name in names}


def surveyed(folder, provider):
    return survey(folder, models(provider, "lab"), items(2), repeats=2, counterbalance=True)


def judged(folder, provider, design, names):
    experiment = {"kind": "judge", "questions": "q.csv", "design": design}
    experiment |= {"answers": list(names), "judges": list(names[-2:])}
    study = Study(folder, models(provider, *names), {"judging": experiment})
    write_rows(study / "q.csv", [("id", "text"), (1, "Why rain?"), (2, "Why snow?")])
    return study


def chained(folder, provider, **settings):
    experiment = chain(**{"chains": 3, "steps": 3, "models": ["lab"]} | settings)
    return Study(folder, models(provider, "lab", "rater"), {"mood": experiment}, measures=RATING)


def coded(folder, provider):
    study = chained(folder, provider, chains=1, steps=1)
    study.set("coder", {"kind": "llm", "model": "rater", "attempts": 1})
    return study


STUDIES = {
    "survey": surveyed,
    "authorship": lambda *given: judged(*given, "authorship", "abc"),
    "counterbalanced": lambda *given: judged(*given, "counterbalanced", "ab"),
    "chain": chained,
    "whole": lambda *given: chained(*given, strip_wrappers=False),
    "relay": lambda *given: chained(*given, models=[["lab", "rater"]]),
    "prompts": lambda *given: chained(*given, prompts=[["summarize", "retell"]]),
    "rated": lambda *given: chained(*given, chains=1, measures=["vivid"]),
    "selection": lambda *given: chained(*given, kind="selection"),
    "coded": coded,
}


def setting(path, value):
    return lambda study: study.set(path, value)


def replacing(*edits):
    def edit(study):
        for name, old, new in edits:
            assert old in (study / name).read_text()
            (study / name).write_text((study / name).read_text().replace(old, new))

    return edit


def renamed_story(study):
    (study / "stories/day").rename(study / "stories/noon")
    study.set("experiments.mood.stories", ["stories/noon"])


def renumbered(study):
    rows = [("id", "text"), (1, "Why hail?"), (2, "Why rain?"), (3, "Why snow?")]
    write_rows(study / "q.csv", rows)


CONFIG, STORY = "config/config.yaml", "stories/day/story.txt"
ON_TOP = "option_b\nnew,gain,A gain.,Be safe.,Dare.\nnew,loss,A loss.,Be safe.,Dare."


@pytest.fixture
def edited(provider, tmp_path):
    def edited(name, edit):
        study = STUDIES[name](tmp_path, provider)
        study.paid = run(study, provider)
        assert study.paid > 0 and run(study, provider) == 0
        edit(study)
        return study

    return edited


@pytest.mark.parametrize(
    ("name", "edit", "calls"),
    [
        ("survey", replacing(("items.csv", "\ni", "\nI")), 0),
        ("survey", lambda study: study.edit("items.csv", "i0,gain", "i0,Gain"), 0),
        ("survey", replacing((CONFIG, '"lab"', '"mine"')), 0),
        ("survey", replacing(("items.csv", "Item 0 as a gain", "Item 0 as a win")), 2),
        ("survey", replacing(("items.csv", "Item 0 as a gain.", "as a Item 0 gain.")), 2),
        ("survey", setting("experiments.frames.repeats", 3), 4),
        ("authorship", setting("experiments.judging.judges", ["c", "b"]), 0),
        ("chain", replacing((STORY, "Oslo.", "Oslo!")), 9),
        ("chain", replacing((STORY, "wasp stung", "stung wasp")), 9),
        ("chain", setting("experiments.mood.prompts", ["retell"]), 9),
        ("chain", setting("experiments.mood.models", ["lab", "rater"]), 9),
        ("prompts", setting("experiments.mood.prompts", [["summarize", "funny"]]), 9),
        ("rated", setting("measures.vivid.question", "Dull?"), 4),
    ],
)
def test_a_new_text_is_simply_asked_and_a_new_spelling_costs_nothing(
    edited, provider, name, edit, calls
):
    assert run(edited(name, edit), provider) == calls


@pytest.mark.parametrize(
    ("name", "edit", "said", "new_calls"),
    [
        (
            "survey",
            replacing(("items.csv", ",gain,", ",gains,"), (CONFIG, '"gain"', '"gains"')),
            "version 'gain' is now 'gains'",
            0,
        ),
        (
            "survey",
            replacing((CONFIG, '"frames"', '"risk"'), ("items.csv", "option_b", ON_TOP)),
            "experiment 'frames' is now 'risk'",
            4,
        ),
        ("authorship", setting("experiments.judging.answers", list("bac")), "'b' is now 'a'", 0),
        ("authorship", setting("experiments.judging.answers", list("bc")), "'b' is now 'a'", 0),
        ("authorship", renumbered, "question '1' is now '2'", "a third"),
        ("rated", renamed_story, "story 'day' is now 'noon'", 0),
    ],
)
def test_replies_under_another_name_can_be_kept(edited, provider, name, edit, said, new_calls):
    study = edited(name, edit)
    stop, before = run(study, provider), study.replies()
    assert said in stop and "--keep-replies" in stop
    expected = study.paid // 2 if new_calls == "a third" else new_calls
    assert run(study, provider, keep_replies=True) == expected
    shutil.rmtree(study / RUN_STATE)
    assert run(study, provider) == 0
    assert before.items() <= study.replies().items()


@pytest.mark.parametrize("remembered", [True, False])
@pytest.mark.parametrize(
    ("name", "edit", "said"),
    [
        ("survey", setting("models.lab.max_tokens", 300), "max_tokens was 200, and is now 300"),
        ("survey", setting("models.lab.probabilities", True), "probabilities was not set"),
        ("survey", setting("experiments.frames.temperatures", [0.5]), "temperature was not set"),
        ("survey", setting("experiments.frames.counterbalance", False), "counterbalance to true"),
        ("counterbalanced", setting("experiments.judging.answers", list("ba")), "changed"),
        ("whole", setting("experiments.mood.strip_wrappers", True), "strip_wrappers to false"),
        ("chain", setting("experiments.mood.strip_wrappers", False), "strip_wrappers has changed"),
        ("chain", setting("experiments.mood.models", ["rater"]), 'model was "model-lab"'),
        ("relay", setting("models.rater.top_p", 0.5), "top_p was not set"),
        ("rated", setting("models.rater.temperature", 0), "The calls to 'rater' have changed"),
        ("selection", setting("seed", 2), "An order has changed"),
        ("selection", replacing((CONFIG, '"mood"', '"pick"')), "put the old name"),
    ],
)
def test_a_changed_setting_stops_the_run_and_is_named(
    edited, provider, name, edit, said, remembered
):
    study = edited(name, edit)
    if not remembered:
        shutil.rmtree(study / RUN_STATE)
    assert said in run(study, provider)
    assert said in run(study, provider, keep_replies=True)
    assert len(provider.requests) == study.paid


@pytest.mark.parametrize(
    ("name", "path", "value"),
    [("coded", "coder.propositions_per_call", 5), ("rated", "measures.vivid.scale", [1, 5])],
)
def test_so_does_a_setting_that_rewords_the_prompts(edited, provider, name, path, value):
    assert f"{path} has changed" in run(edited(name, setting(path, value)), provider)


def test_drawing_anew_is_asked_for_once_for_each_change(edited, provider):
    study = edited("chain", setting("models.lab.max_tokens", 300))
    assert run(study, provider, draw_anew=True) == 9
    study.set("experiments.mood.models", ["lab", "rater"])
    assert run(study, provider) == 9
    study.set("models.lab.max_tokens", 200)
    assert run(study, provider) == 0
    study.set("models.lab.max_tokens", 400)
    assert "and is now 400" in run(study, provider)


def test_replies_that_were_all_cut_short_are_no_reason_to_stop(provider, tmp_path):
    study, provider.script = chained(tmp_path, provider), [completion("A wa", "length")] * 3
    assert run(study, provider) == 3
    study.set("models.lab.max_tokens", 300)
    assert run(study, provider) == 9


def test_losing_the_list_of_kept_replies_stops_the_run_again(edited, provider):
    study = edited("chain", renamed_story)
    assert run(study, provider, keep_replies=True) == 0
    (study / RESPONSES / "changes.json").unlink()
    assert "--keep-replies" in run(study, provider)


def test_a_kept_reply_never_counts_twice(edited, provider):
    study = edited("chain", renamed_story)
    assert run(study, provider, keep_replies=True) == 0
    write_story(study / "stories/day")
    study.set("experiments.mood.stories", ["stories/noon", "stories/day"])
    assert "would share one reply" in run(study, provider)


def test_the_list_of_kept_replies_cannot_pass_off_another_prompts(provider, tmp_path):
    [other] = call(model_at(provider), tmp_path, prompt="Goodbye.")
    [own] = call(model_at(provider), tmp_path / "elsewhere")
    Store(tmp_path).record(replace(Store(tmp_path).changes, kept={own.key: other.key}))
    assert call(model_at(provider), tmp_path)[0].key == own.key


def misread_wrappers(patch):
    patch.setattr(chain_tasks, "unwrapped", lambda text, source: text[:-3])


def misread_markers(patch):
    patch.setattr(replies, "answer_in", lambda text: (text.replace("Ada", "Ida"), False))


def misread_selections(patch):
    match = selection_tasks.match_statements
    patch.setattr(
        selection_tasks,
        "match_statements",
        lambda *given: (it := match(*given))._replace(chosen=it.chosen[::-1]),
    )


@pytest.mark.parametrize(
    ("name", "misread"),
    [
        ("chain", misread_wrappers),
        ("chain", misread_markers),
        ("whole", misread_markers),
        ("selection", misread_selections),
    ],
)
def test_a_changed_reader_draws_no_stored_step_again(edited, provider, monkeypatch, name, misread):
    study = edited(name, lambda _: misread(monkeypatch))
    assert study.paid == 9 and run(study, provider) == 0
    study.set("experiments.mood.chains", 4)
    assert run(study, provider) == 3


def test_nor_a_verdict_nor_a_rating(provider, tmp_path, monkeypatch):
    studies = [STUDIES[name](tmp_path / name, provider) for name in ("counterbalanced", "rated")]
    assert all(run(study, provider) for study in studies)
    misread_markers(monkeypatch)
    assert [run(study, provider) for study in studies] == [0, 0]


@pytest.mark.parametrize("name", ["rated", "coded"])
def test_nor_a_rating_or_a_code_of_a_reply_that_kept_its_wrapper(
    provider, tmp_path, monkeypatch, name
):
    study = STUDIES[name](tmp_path, provider)
    study.set("experiments.mood.strip_wrappers", False)
    assert run(study, provider) > 1
    for module in (automatic, measuring):
        monkeypatch.setattr(module, "unwrapped", lambda text, source: text.replace("Sure! ", ""))
    assert run(study, provider) == 0


def test_a_chain_that_a_refusal_ended_stays_ended(provider, tmp_path, monkeypatch):
    study, provider.script = chained(tmp_path, provider), ["I can't help with that request."]
    assert run(study, provider) == 7
    monkeypatch.setattr(chain_tasks, "assess_retelling", lambda *_: "retelling")
    assert run(study, provider) == 0


def test_a_step_is_stored_with_its_parent_and_is_sent_no_wrapper(edited, provider):
    stored = {it.key: it for it in Store(edited("chain", lambda _: None) / RESPONSES)}
    later = [it for it in stored.values() if it.identity["step"] > 1]
    assert len(later) == 6 and not any("Sure!" in prompt for prompt in provider.prompts)
    for step in later:
        [parent] = map(stored.get, step.parents)
        assert parent.identity == step.identity | {"step": step.identity["step"] - 1}
        assert step.request.messages[-1].content.endswith(parent.passed_on["unwrapped"])


def test_a_fault_in_a_reader_loses_no_reply(provider, tmp_path, monkeypatch):
    study = chained(tmp_path, provider)
    monkeypatch.setattr(chain_tasks, "unwrapped", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        run(study, provider)
    assert len(study.replies()) == len(provider.requests) == 1


def test_each_call_gets_a_seed_of_its_own_which_the_studys_seed_repeats(provider, tmp_path):
    def seeds_sent(name, seed):
        study, provider.requests = surveyed(tmp_path / name, provider), []
        study.set("models.lab.parameters", {"seed": seed, "options": {"random_seed": seed}})
        run(study, provider)
        seeds = {(it["seed"], it["options"]["random_seed"]) for it in provider.requests}
        stored = {it.request.settings["seed"] for it in Store(study / RESPONSES)}
        assert stored == {first for first, _ in seeds} == {second for _, second in seeds}
        assert not any("seed_per_call" in request for request in provider.requests)
        return study, stored

    (study, first), (_, again), (_, other) = map(seeds_sent, "abc", (7, 7, 8))
    assert len(first) == 8 and first == again and not first & other
    study.edit(CONFIG, '"frames"', '"risk"')
    assert run(study, provider, keep_replies=True) == 0


def test_a_lost_rating_stops_the_run(edited):
    study = edited("rated", lambda _: None)
    store = Store(study / RESPONSES)
    keys = [it.key for it in store if "coding" in it.identity]
    (study / WORK / "measure").mkdir(parents=True)
    (study / WORK / "measure" / "rating.json").write_text(json.dumps({"call_keys": keys}))
    store.path(keys[0]).unlink()
    assert keys[0] in study.here("check", fails=True)


def test_two_drafts_at_once_pay_once(provider, tmp_path):
    study = chained(tmp_path, provider)
    provider.latency = lambda: 0.5
    drafts = [study.start("draft", STORY, "--out", f"{n}.xlsx", "--model", "lab") for n in "ab"]
    assert [(it.communicate()[0], it.returncode)[1] for it in drafts] == [0, 0]
    assert len(provider.requests) == len(study.replies()) > 0


@pytest.mark.parametrize(
    "copy",
    [
        "{0:.2}/{0} (Bo's conflicted copy 2026-12-30).json",
        "{0:.2}/{0}.sync-conflict-20261230-101500-ABCDEFG.json",
        "{0:.2}/{0}-LAPTOP.json",
        "{0:.2}/.{0}.json.icloud",
        "{0:.2} (1)/{0}.json",
    ],
)
def test_a_sync_copy_is_ignored_beside_its_reply_and_named_without_it(provider, tmp_path, copy):
    store = Store(tmp_path / RESPONSES)
    [stored] = call(model_at(provider), store.root)
    path = store.root / copy.format(stored.key)
    path.parent.mkdir(exist_ok=True)
    shutil.copy(store.path(stored.key), path)
    EarlierWork(tmp_path).require_replies()
    assert list(store) == [stored]
    store.path(stored.key).unlink()
    with pytest.raises(RetoldError, match="syncing service") as error:
        EarlierWork(tmp_path).require_replies()
    assert error.value.problems[0].file == path
