"""What the top of the report says, and its warnings."""

import pandas as pd
import pytest

from retold.checking.lapsed import LAPSED
from retold.collecting.rows import SET_ASIDE
from retold.kinds.chain.report.effect_tables import published
from retold.kinds.chain.tables.codes import retention_table
from retold.report import in_brief as terminal
from retold.report import opening
from retold.report.cautions import cautions
from retold.report.findings import findings
from retold.report.opening import next_steps
from retold.report.sentences import in_brief
from retold.report.tabular.effects import effect_tables, rerun_rows
from retold.report.tabular.quality import quality_tables
from retold.statistics.analysis import analyse
from retold.workflow.slicing import analysis_plan


def result_with(finished, experiment="people", **values):
    changed = finished.only(experiment).with_values("effects", "primary", **values)
    return findings(changed.run())[0].results[0]


def titles(finished):
    return {caution.title: caution.text for caution in cautions(finished.run())}


def test_a_planted_bias_is_stated_with_the_paper_beside_it(finished):
    planted = findings(finished.run())[0].results[0]
    primary, paper, *_ = planted.methods
    assert (primary["method"], paper["method"]) == ("propositions", "paper")
    assert planted.verdict == "Unchecked" and planted.row["simulated"]
    size = f"{100 * primary['estimate']:.1f} percentage points more often"
    assert f"negative was kept {size} than content tagged positive" in planted.found


def test_a_difference_between_models_is_stated_and_none_between_prompts(finished):
    models, settle, prompts = findings(finished.run())[0].comparisons
    assert "between models is unchecked" in models and "higher for planted than for plain" in models
    assert "This would settle it: Have a person check" in settle
    assert prompts.startswith("There was no clear difference between prompts")


def test_not_supported_says_what_is_still_possible(finished):
    values = {"estimate": 0.1, "ci_low": -0.2, "ci_high": 0.4, "p_holm": 0.5}
    result = result_with(finished, conclusion="not_supported", **values)
    assert "(95% interval −20.0 to +40.0; adjusted p = .500)" in result.found
    assert "does not show that there is no effect" in result.certainty
    assert "any difference from −20.0 to +40.0 percentage points" in result.certainty
    assert any("methods disagree" in note for note in result.notes)


@pytest.mark.parametrize(
    ("conclusion", "low", "high", "words"),
    [
        ("not_supported", -1, 1, "any difference from −100.0 to +100.0"),
        ("not_supported", 0.02, 0.4, "the adjusted test, which decides, is not passed"),
        ("supported", -0.01, 0.4, "reaches zero"),
    ],
)
def test_words_fit_the_interval(finished, conclusion, low, high, words):
    values = {"estimate": (low + high) / 2, "ci_low": low, "ci_high": high}
    result = result_with(finished, conclusion=conclusion, **values)
    assert words in result.certainty
    assert ("less often" in result.found) == (conclusion == "opposite")


def test_not_estimable_gives_its_reason_and_no_number(finished):
    missing = dict.fromkeys(("ci_low", "ci_high", "p", "p_holm"))
    result = result_with(finished, conclusion="not_estimable", note="All alike.", **missing)
    assert result.found == "This could not be tested. All alike."


def test_a_test_that_could_not_succeed_has_no_number_in_the_terminal_either(finished):
    hopeless = finished.only("people").with_values("effects", "primary", conclusion="not_estimable")
    (line,) = terminal.in_brief(hopeless.run()).findings
    assert (line.estimate, line.conclusion) == ("", "Not estimable")


def test_invalid_verdicts_that_could_undo_a_finding_are_named(finished):
    result = result_with(finished, "judging", bound_low=-0.1, bound_high=0.6)
    assert any("−10.0 to +60.0 points. That includes zero." in note for note in result.notes)


def test_an_unchecked_coder_is_named_wherever_its_results_appear(finished):
    mood, people = (finished.only(name).run() for name in ("mood", "people"))
    assert opening.summary(mood).endswith("2 not supported (2 provisional) and 2 unchecked.")
    table = effect_tables(mood)[0]
    assert {row[3] for row in table.rows} == {
        "Unchecked, in this story",
        "Not supported, in this story (provisional)",
    }
    assert any("people have not checked" in note for note in table.notes)
    assert "`retold sheets export --decisions 150 --format html`" in " ".join(next_steps(mood))
    assert "these stories: day." in titles(finished.only("mood"))["Coder unchecked"]

    assert findings(people)[0].results[0].row["coder"] == "ann"
    said = [opening.summary(people), *next_steps(people), *effect_tables(people)[0].rows[0]]
    assert said[0].startswith("One hypothesis was tested: ")
    assert "provisional" not in " ".join(said)
    assert "Coder unchecked" not in titles(finished.only("people"))


@pytest.mark.parametrize(
    ("estimates", "size"),
    [
        ((0.3, 0.1), "10.0 to 30.0 percentage points more"),
        ((-0.3, -0.1), "10.0 to 30.0 percentage points less"),
        ((0.2, 0.2), "20.0 percentage points more"),
        ((0.3, -0.1), "between 10.0 percentage points less and 30.0 percentage points more"),
    ],
)
def test_several_conditions_are_summed_up_by_their_range(finished, estimates, size):
    run = finished.only("mood").run()
    rows = [run.primary[0] | {"estimate": it, "conclusion": "supported"} for it in estimates]
    assert in_brief(run, rows).startswith(
        f"In this story, content tagged negative was kept {size} "
    )


@pytest.mark.parametrize(
    ("conclusion", "equivalence", "words"),
    [
        ("not_supported", "equivalent", "no effect of this size: the data rule out 10.0"),
        ("not_supported", "inconclusive", "too little data to tell whether the effect reaches 10"),
        ("supported", "equivalent", "The effect is smaller than 10.0 percentage points"),
        ("supported", "larger", "The effect is larger than 10.0 percentage points"),
    ],
)
def test_no_effect_of_this_size_is_told_from_too_little_data(
    finished, conclusion, equivalence, words
):
    values = {"smallest_effect": 0.1, "p_equivalence_holm": 0.02, "ci_low": -0.05}
    result = result_with(finished, conclusion=conclusion, equivalence=equivalence, **values)
    assert words in result.certainty and "at least" not in result.found + result.certainty
    assert ("no effect of this size" in result.qualifiers) == words.startswith("no effect")
    assert ("does not show that there is no" in result.certainty) == words.startswith("too little")


def test_people_and_the_machine_are_not_compared_in_silence(finished):
    mood = finished.only("mood")
    effects = mood.tables["effects"].astype(object)
    own = effects.eval("model == 'plain' and primary").astype(bool)
    by_ann = effects[own].assign(coder="ann", estimate=0.777)
    effects.loc[own, "primary"] = False
    run = mood.with_tables(effects=pd.concat([effects, by_ann])).run()
    warning, alike, *_ = findings(run)[0].comparisons
    assert "do not all come from the same coder" in warning
    assert "“lexical”" in alike and "77.7" not in alike
    assert f"{100 * effects.loc[own, 'estimate'].iloc[0]:+.1f}".replace("-", "−") in alike
    assert "Coder" in effect_tables(run)[0].header
    assert not findings(mood.run())[0].unlike and "With one coder" in findings(run)[0].unlike


def test_a_rerun_is_set_beside_the_first_run_by_one_coder(finished):
    people = finished.only("people")
    first = people.with_values("effects", "primary", estimate=0.117).tables["effects"]
    machine = people.tables["effects"].query("coder == 'lexical'")
    machine = machine.assign(primary=machine["method"] == "propositions", conclusion="supported")
    rerun = people.with_tables(effects=machine)
    rows = rerun_rows(rerun.run(first))
    assert [(it["run"], it["coder"]) for it in rows] == [
        ("First run", "lexical"),
        ("This run", "lexical"),
    ]
    assert rows[0]["estimate"] == rows[1]["estimate"]
    assert (
        "coder “ann”" in (note := effect_tables(rerun.run(first))[1].notes[-1]) and "+11.7" in note
    )

    apart = effect_tables(rerun.run(first.query("coder == 'ann'")))[1]
    assert "no coder and method in common" in apart.notes[-1]


def test_a_first_run_of_the_first_release_gets_todays_words(finished):
    mood = finished.only("mood")
    first = mood.tables["effects"].drop(columns=["provisional", "caution", "scope", "equivalence"])
    first["conclusion"] = first["conclusion"].astype(object).replace("unchecked", "supported")
    said = {row[6] for row in effect_tables(mood.run(first))[1].rows if "First run" in row[3]}
    assert said == {"Unchecked", "Not supported (provisional)"}


def test_a_contrast_that_only_shares_a_name_is_not_set_beside_the_paper(finished):
    kind = finished.kind("mood")
    assert "negative_vs_positive" in {row["contrast"] for row in kind.primary}
    assert not published(kind).rows and not list(kind.overview())


def test_the_2023_report_says_what_its_data_do_and_do_not_establish(imported):
    kinds = imported.run().kinds
    assert sum(len(published(kind).rows) for kind in kinds) == 7
    source, held, open_, untested = (text for kind in kinds for text in kind.overview())
    assert "reproduces 7 of 7 estimates" in source and "rest on people's codes" in source
    assert "“Threat vs neutral”" in held and "“Negative vs positive”" in open_
    assert untested.startswith("What they cannot test: “Social vs nonsocial”")
    assert "does not show that the published findings are false" in open_


def test_lapsed_codes_and_replies_set_aside_are_counted(finished):
    place = {"experiment": "mood", "model": "plain", "condition": "retell", "story": "day"}
    lapsed = {"unit": "code", "reason": f"the output {LAPSED} ann coded it", "count": 12}
    aside = {"unit": "reply", "reason": f"{SET_ASIDE}a poem", "count": 1}
    later = {"unit": "later step", "reason": "its chain had ended", "count": 2}
    where = "model == 'plain' and condition == 'retell' and chain == 1 and step == 3"
    changed = finished.only("mood").with_values("responses", where, valid=False)
    changed = changed.with_tables(exclusions=[place | it for it in (lapsed, aside, later)])
    assert titles(changed)["Codes that no longer apply"].startswith("12 of people's codes")
    assert "1 in mood (plain, retell)" in titles(changed)["Replies set aside"]
    rows = quality_tables(changed.run())[0].rows
    assert len(rows) == 4
    assert [row[1:] for row in rows if row[-1] != "0.0%"] == [
        ["plain, retell", "17", "0", "1", "2", "17.6%"]
    ]


@pytest.mark.parametrize(
    ("table", "where", "values", "title"),
    [
        ("responses", "experiment == 'threat' and chain == 1", {"valid": False}, "Many exclusions"),
        ("codes", "experiment == 'people' and chain == 1", {"present": None}, "Many exclusions"),
        ("questions", "question == '1'", {"excluded": "No answer."}, "Many exclusions"),
        ("responses", "step == 1", {"answered_by": "another"}, "Doubtful replies"),
        ("responses", "role == 'selection'", {"decoding": "constrained"}, "Constrained decoding"),
        ("responses", "step.isna()", {"decoding": "probabilities"}, "Answers from probabilities"),
        ("coder_bias", "measure == 'sensitivity'", {"warning": "It errs."}, "Uneven coder"),
        ("effects", "primary", {"method": "paper"}, "Miscalibrated test"),
    ],
)
def test_a_warning_appears_only_with_its_cause(finished, table, where, values, title):
    assert title not in titles(finished)
    assert title in titles(finished.with_values(table, where, **values))


def test_weak_agreement_is_named_where_the_machine_decides(finished):
    weak = finished.with_values("reliability", "tag == 'all'", kappa=0.3, n=40)
    assert "Weak agreement" in titles(weak)
    assert "Weak agreement" not in titles(finished) | titles(weak.only("people"))


def test_an_uneven_coder_is_named_beside_its_finding(finished):
    where = "measure == 'sensitivity'"
    uneven = finished.with_values("coder_bias", where, warning="It errs.")
    notes = [
        result_with(it, coder="lexical", conclusion="unchecked").notes for it in (finished, uneven)
    ]
    assert [any("errs more on one side" in note for note in it) for it in notes] == [False, True]
    assert "No conclusion here rests on its codes alone" in titles(uneven)["Uneven coder"]


@pytest.mark.parametrize(("flips", "warned"), [(0.1, False), (0.4, True)])
def test_a_judge_that_often_changes_its_mind_is_called_noisy(finished, flips, warned):
    changed = finished.with_values("effects", "contrast == 'repeat_flip'", estimate=flips)
    assert ("Noisy judge" in titles(changed)) == warned


def test_statsmodels_is_announced(finished):
    assert "Fitted without R" in titles(finished)
    in_r = finished.with_values("effects", "engine == 'statsmodels'", engine="lme4")
    assert "Fitted without R" not in titles(in_r)


def test_a_corrected_effect_says_how_much_more_coding_would_help(finished):
    mood = finished.only("mood")
    codes = mood.tables["codes"]
    sample = codes[codes["chain"] <= 3].assign(coder="ann", inclusion_probability=0.6)
    mood = mood.with_tables(codes=pd.concat([codes.astype(object), sample.astype(object)]))
    given = [mood.tables[name] for name in ("codes", "propositions", "conditions")]
    mood = mood.with_tables(retention=retention_table(*given))
    mood = mood.with_tables(**analyse(mood.tables, analysis_plan(mood.context.study)))
    result = findings(mood.run())[0].results[0]
    assert [row["method"] for row in result.methods][:3] == ["corrected", "propositions", "paper"]
    assert "of the variance" in " ".join(result.notes + findings(mood.run())[0].notes)

    values = {"provisional": False, "coder_share": 0.4, "more_decisions": 120}
    steps = " ".join(
        next_steps(mood.with_values("effects", "method == 'corrected'", **values).run())
    )
    assert "40% of the uncertainty" in steps and "--decisions 120" in steps
