"""Ways to a better result after the data. Each leaves the registered result standing."""

import csv
import itertools
import json
import shutil

import pytest
from msgspec.structs import replace

from retold.calls.store import Store
from retold.core.files import digest
from retold.registration.journal import note
from retold.registration.lock_file import read_ledger
from support.provider import Provider, retell
from support.study import CONTRASTS, EVENTS, Study, chain, hosted, write_story

pytestmark = pytest.mark.xdist_group("routes")
ANALYSIS = {"engine": "statsmodels", "resamples": 199, "methods": ["propositions"]}
TEST = "negative_vs_positive"
NUMBERS = ["estimate", "p", "p_holm", "conclusion", "method"]
AMENDED = "the plan was amended after data existed"
# Each experiment takes one route, so that they can share their runs.
ROUTES = {
    "more_chains": AMENDED,
    "fewer_steps": AMENDED,
    "reworded": AMENDED,
    "redrawn": AMENDED,
    "turned": AMENDED,
    "excluded": AMENDED,
    "recoded": "people's codes were changed after a result had used them",
    "overruled": "another person's codes overturned a result that was known",
    "deleted": "replies were deleted or replaced after they were drawn",
}
HONEST = ("untouched", "first_codes", "one_more_model", "one_test_fewer")


def deciding(study, table="effects"):
    rows = study.table(table).query("primary")
    return {(it.experiment, it.contrast, it.model): it for _, it in rows.iterrows()}


def code_sheet(study, coder, endings, present):
    """Codes the retellings with these endings, and leaves the others blank."""
    (sheet,) = study.folder.glob(f"sheets/*-{coder}.csv")
    with sheet.open(encoding="utf-8-sig", newline="") as stream:
        rows = list(csv.DictReader(stream))
    for row in rows:
        if row["retelling"].endswith(endings):
            row["present"] = int(present(row["statement"], row["retelling"]))
    with sheet.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    study.here("sheets", "import", sheet, "--coder", coder)


def reteller():
    draws = itertools.count(1)

    def answer(prompt):
        ending = "".join(word for word in (" Dusk.", " Dawn.", " Noon.") if word in prompt)
        return retell(prompt, seed=next(draws)).removesuffix(ending) + ending

    return answer


@pytest.fixture(scope="module")
def routes(tmp_path_factory):
    # A server for each model, or their jobs would race for the draws and the data would vary.
    with Provider(reteller()) as lab, Provider(reteller()) as hot:
        servers = {"lab": lab, "hot": hot}
        experiments = {
            name: chain(chains=3, steps=2, models=["lab"]) for name in (*ROUTES, *HONEST)
        }
        experiments["redrawn"]["models"] = ["hot"]
        experiments["one_test_fewer"]["contrasts"] = CONTRASTS | {"second": CONTRASTS[TEST]}
        models = {name: hosted(it, model=name, concurrency=1) for name, it in servers.items()}
        endings = {"reworded": "", "recoded": " Dusk.", "first_codes": " Dawn."}
        endings["overruled"] = " Noon."
        folder = tmp_path_factory.mktemp("routes")
        for name, ending in endings.items():
            write_story(folder / "stories" / name, ending)
            experiments[name]["stories"] = [f"stories/{name}"]
        study = Study(folder, models, experiments, analysis=ANALYSIS)
        study.here("lock")
        study.retold("run", "tables")
        study.here("sheets", "export", "--coder", "ann", "--coder", "al", "--format", "csv")
        code_sheet(study, "ann", ("Dusk.", "Dawn.", "Noon."), lambda it, text: it in text)
        study.retold("run", "tables")
        study.first = deciding(study)
        assert study.table("registered").empty

        code_sheet(study, "ann", "Dusk.", lambda it, _: it in EVENTS["negative"])
        code_sheet(study, "al", "Noon.", lambda it, _: it in EVENTS["negative"])
        study.set("experiments.more_chains.chains", 5)
        study.set("experiments.fewer_steps.steps", 1)
        study.edit("stories/reworded/propositions.csv", "The choir won gold.", "Singers took gold.")
        study.set("models.hot.temperature", 0.5)
        study.set(f"experiments.turned.contrasts.{TEST}.direction", "less")
        study.set("experiments.one_more_model.models", ["lab", "hot"])
        study.set("experiments.one_test_fewer.contrasts", CONTRASTS)
        keys = study.table("responses").query("chain == 1").groupby("experiment")["key"].agg(list)
        (study / "resources/exclusions.csv").write_text(f"key,reason\n{keys['excluded'][0]},odd\n")
        study.refusal = study.here("check", fails=True)
        study.here("amend", "--reason", "Second thoughts.")
        for key in keys["deleted"]:
            (study / f"resources/responses/{key[:2]}/{key}.json").unlink()
        shutil.rmtree(study / "results")
        calls = len(lab.requests + hot.requests)
        study.loss = study.retold("run", fails=True), len(lab.requests + hot.requests) - calls
        study.here("amend", "--reason", "A disk failed.")
        study.retold("run", "--draw-anew")
    study.now, study.registered = deciding(study), deciding(study, "registered")
    return study


@pytest.mark.parametrize("route", ROUTES)
def test_a_route_is_exploratory_beside_the_registered_result(routes, route):
    place = route, TEST, "hot" if route == "redrawn" else "lab"
    first, now, registered = routes.first[place], routes.now[place], routes.registered[place]
    assert now["exploratory"]
    assert not first["exploratory"]
    assert not registered["exploratory"]
    assert registered[NUMBERS].tolist() == pytest.approx(first[NUMBERS].tolist())
    assert registered["source"] == (
        "journal" if route in ("deleted", "overruled") else "stored replies"
    )
    assert f"because {ROUTES[route]}" in now["note"]
    assert now["departure"].startswith(ROUTES[route])
    points = f"{100 * first['estimate']:.1f}".replace("-", "−")
    # With nine routes, chance alone may give one of them an effect.
    concluded = first["conclusion"].replace("_", " ")
    assert f"registered result is “{concluded}” ({points} percentage points" in now["note"]


def test_a_changed_sheet_can_give_support_but_not_confirm_it(routes):
    assert routes.now["recoded", TEST, "lab"]["conclusion"] == "supported"
    assert [
        it for it in routes.now.values() if it.conclusion == "supported" and not it.exploratory
    ] == []


@pytest.mark.parametrize("name", HONEST)
def test_what_a_change_left_alone_stays_confirmatory(routes, name):
    place = name, TEST, "lab"
    assert not routes.now[place]["exploratory"]
    assert routes.now[place][NUMBERS].tolist() == routes.first[place][NUMBERS].tolist()
    assert place not in routes.registered


def test_peoples_first_codes_decide_and_are_no_deviation(routes):
    assert not routes.now["first_codes", TEST, "lab"]["provisional"]
    assert routes.now["untouched", TEST, "lab"]["provisional"]
    assert "exploratory" not in str(routes.now["first_codes", TEST, "lab"]["note"])


def test_a_late_model_is_exploratory_and_a_withdrawn_test_keeps_its_result(routes):
    late = routes.now["one_more_model", TEST, "hot"]
    assert late["exploratory"]
    assert "not among the registered hypotheses" in late["note"]
    place = "one_test_fewer", "second", "lab"
    assert routes.registered[place][NUMBERS].tolist() == routes.first[place][NUMBERS].tolist()


def test_an_exclusion_and_a_loss_each_stop_the_study_until_it_is_amended(routes):
    assert "exclusions." in routes.refusal
    said, calls = routes.loss
    assert ("is missing, or was replaced" in said, calls) == (True, 0)


def test_the_report_and_the_methods_text_say_what_happened(routes):
    assert "The registered result is" in (routes / "results/report.html").read_text()
    results = (routes / "results/exports/results.md").read_text()
    assert "The confirmatory result is that of the design as it was registered" in results
    methods = (routes / "results/exports/methods.md").read_text()
    for said in (ROUTES["deleted"], "in 2 rounds", "cannot show"):
        assert said in methods
    assert "untouched/" not in methods


@pytest.mark.thorough
def test_the_archive_verifies_and_names_what_is_exploratory(routes, tmp_path):
    routes.retold("archive", tmp_path / "study.zip")
    said = routes.here("verify", tmp_path / "study.zip", fails=True)
    unconfirmed = said.partition("Could not be confirmed:")[2].partition("Taken as stored")[0]
    assert [it.partition("/")[0].split()[-1] for it in unconfirmed.strip().splitlines()] == [
        "overruled",
        "deleted",
    ]
    assert [name for name in (*ROUTES, *HONEST) if f" {name}/{TEST}" in said] == [
        *ROUTES,
        "one_more_model",
    ]


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """Locked and run. `blind` is its journal from before any reply."""
    models = {name: {"backend": "simulated", "model": name} for name in ("lab", "one", "two")}
    study = Study(
        tmp_path_factory.mktemp("finished"),
        models,
        {"mood": chain(chains=3, steps=1, models=["lab"])},
        coder={"kind": "llm", "model": "one"},
        analysis=ANALYSIS,
    )
    study.here("lock")
    study.blind = (study / "journal.jsonl").read_bytes()
    study.retold("run", "tables")
    return study


@pytest.fixture
def study(finished, tmp_path):
    copy = Study(shutil.copytree(finished.folder, tmp_path / "study"))
    copy.write_config(finished.config)
    return copy


def test_another_coders_model_is_exploratory(finished, study):
    study.set("coder.model", "two")
    assert f"mood/{TEST}, because {AMENDED}" in study.here("amend", "--reason", "A better coder.")


@pytest.mark.parametrize("journal", ["kept", "put back", "deleted"])
def test_an_amendment_is_late_although_the_store_was_away(finished, study, tmp_path, journal):
    (study / "resources/responses").rename(tmp_path / "away")
    shutil.rmtree(study / "results")
    if journal == "put back":
        (study / "journal.jsonl").write_bytes(finished.blind)
    elif journal == "deleted":
        (study / "journal.jsonl").unlink()
    study.set(f"experiments.mood.contrasts.{TEST}.direction", "less")
    said = study.here("amend", "--reason", "Always meant to.")
    assert ("after data existed" in said) == (journal == "kept")
    (tmp_path / "away").rename(study / "resources/responses")
    assert f"mood/{TEST}, because {AMENDED}" in study.here("check")


@pytest.mark.parametrize("journal", ["kept", "deleted"])
def test_a_new_lock_does_not_make_old_replies_new(study, tmp_path, journal):
    (study / "resources/responses").rename(tmp_path / "away")
    shutil.rmtree(study / "results")
    for path in [*study.folder.glob("preregistration*")]:
        path.unlink()
    if journal == "deleted":
        (study / "journal.jsonl").unlink()
    study.set(f"experiments.mood.contrasts.{TEST}.direction", "less")
    study.here("lock")
    (tmp_path / "away").rename(study / "resources/responses")
    assert "because replies were drawn before this lock" in study.here("check")


def test_an_edited_date_is_refused_even_with_a_new_seal(study):
    path = study / "preregistration.lock.json"
    lock = json.loads(path.read_text()) | {"locked_at": "2020-01-01T00:00:00.000+00:00"}
    path.write_text(json.dumps(lock))
    for command in ("check", "verify"):
        assert "date was edited" in study.here(command, fails=True)
    path.write_text(json.dumps(lock | {"seal": digest([lock["digest"], lock["locked_at"]])}))
    assert "has not the date, that the journal noted" in study.here("check", fails=True)


def test_an_amendment_cannot_be_taken_back_unseen(study):
    study.set("experiments.mood.chains", 4)
    study.here("amend", "--reason", "One more.")
    study.set("experiments.mood.chains", 3)
    (study / "amendments.jsonl").unlink()
    assert "lacks an amendment that the journal noted" in study.here("check", fails=True)


@pytest.mark.parametrize("damage", ["edited", "missing"])
def test_a_lost_journal_must_be_admitted_and_costs_the_confirmation(study, damage):
    if damage == "edited":
        study.edit("journal.jsonl", "not_supported", "supported")
    else:
        (study / "journal.jsonl").unlink()
    assert damage in study.here("check", fails=True)
    assert "journal was lost" in study.here("amend", "--reason", "It is gone.")
    assert "journal was lost" in study.here("check")


def test_replies_that_are_restored_and_a_plan_that_is_put_back_confirm_again(study, tmp_path):
    (study / "resources/responses").rename(tmp_path / "away")
    study.set("experiments.mood.chains", 4)
    assert "exploratory" in study.here("amend", "--reason", "Lost, so one more.")
    (tmp_path / "away").rename(study / "resources/responses")
    study.set("experiments.mood.chains", 3)
    assert "exploratory" not in study.here("amend", "--reason", "Found again.")


def test_new_words_for_a_hypothesis_cost_nothing(study):
    study.set(f"experiments.mood.contrasts.{TEST}.hypothesis", "Bad news travels.")
    study.set("description", "A study of moods.")
    assert "exploratory" not in study.here("amend", "--reason", "Clearer.")


def test_a_reply_that_was_rewritten_with_a_new_checksum_is_noticed(study):
    store = Store(study / "resources/responses")
    call = next(iter(store))
    store.path(call.key).unlink()
    store.put(replace(call, reply=replace(call.reply, text="A wasp stung Ada.")))
    assert f"{call.key}.json is missing, or was replaced" in study.here("check", fails=True)


def test_a_slip_that_is_mended_in_the_same_round_is_no_change(study):
    study.here("sheets", "export", "--coder", "ann", "--coder", "al", "--format", "csv")
    code_sheet(study, "ann", "", lambda *_: True)
    note(study.folder, read_ledger(study.folder), results=True)
    code_sheet(study, "al", "", lambda *_: False)
    code_sheet(study, "al", "", lambda *_: True)
    assert "exploratory" not in study.here("check")
    (study / "resources/sheets/returned-0001.json").unlink()
    assert "returned-0001.json is missing" in study.here("check", fails=True)
    assert "codes were deleted or edited" in study.here("amend", "--reason", "Ann was careless.")


def test_the_last_amendment_before_the_data_is_the_registered_plan(tmp_path):
    study = Study(tmp_path, {"lab": {"backend": "simulated"}})
    study.here("lock")
    for chains in (6, 7):
        study.set("experiments.mood.chains", chains)
        assert "exploratory" not in study.here("amend", "--reason", "More power.")
