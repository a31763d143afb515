from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retold.statistics.analysis import analyse
from retold.statistics.sign_flip import sign_flip_p, sign_flip_test
from retold.statistics.t_tests import Scale
from retold.study.records import Hypothesis
from support.observed import one, plan, verdicts

OTHER = {"a": "b", "b": "a"}


def better(question):
    return "ab"[question % 4 // 2]


def always_first(question, order, label, marked):
    return order[0]


def follows_own_label(question, order, label, marked):
    return marked if label == "self" else better(question)


def follows_any_mark(question, order, label, marked):
    return marked or better(question)


def by_question(tables, **options):
    effects = analyse(tables, plan(**options))["effects"]
    return effects.query("method == 'questions'").set_index("contrast")


@pytest.mark.parametrize(
    ("judge", "expected"),
    [
        (always_first, [0, 0, 0, 1, 0, 0]),
        (follows_own_label, [1, 0, 1, 0, 0, 0]),
        (follows_any_mark, [1, 1, 0, 0, 0, 0]),
    ],
)
def test_planted_judges_give_exact_estimates(judge, expected):
    rows = by_question(verdicts(judge, own="a"))
    assert rows["estimate"].tolist() == rows["bound_low"].tolist() == expected
    assert (rows["status"] == "ok").all() and (rows["ci_low"] < rows["ci_high"]).all()
    tested = rows.drop("repeat_flip")
    assert tested["p"].tolist() == pytest.approx([2**-19 if it else 1 for it in tested["estimate"]])
    assert np.isnan(rows["p"]["repeat_flip"]) and not rows["primary"]["repeat_flip"]


def test_only_declared_hypotheses_are_confirmatory():
    rows = by_question(verdicts(follows_any_mark), hypotheses={"self_minus_placebo": Hypothesis()})
    assert rows.query("not exploratory")["conclusion"].to_dict() == {
        "self_minus_placebo": "not_supported"
    }
    assert rows["status"]["true_vs_false_label"] == "skipped"


@pytest.mark.parametrize("own", ["a", "b"])
def test_a_judge_that_follows_only_a_true_label(own):
    def judge(question, order, label, marked):
        return own if (label, marked) == ("self", own) else better(question)

    assert by_question(verdicts(judge, own=own))["estimate"]["true_vs_false_label"] == 0.5


def test_bounds_cover_whatever_the_invalid_verdicts_were():
    rng = np.random.default_rng(1)
    truth = verdicts(lambda *_: rng.choice(["a", "b"]), own="b")["verdicts"]
    lost = (truth["winner"] == "b").to_numpy() & (rng.random(len(truth)) < 0.2)
    seen = {"verdicts": truth.assign(valid=~lost, winner=truth["winner"].mask(lost))}
    full, rows = by_question({"verdicts": truth})["estimate"], by_question(seen)
    assert ((rows["bound_low"] <= full) & (full <= rows["bound_high"])).all()
    labelled = (lost & (truth["label"] == "self")).sum()
    assert (rows["bound_high"] - rows["bound_low"])["self_label"] == pytest.approx(labelled / 40)
    invalid = analyse(seen, plan())["judge_invalid"]
    assert (len(invalid), invalid["invalid"].sum()) == (12, lost.sum())


def test_a_judge_with_no_valid_verdict_decides_nothing():
    results = analyse(verdicts(lambda *_: None, own="a"), plan(engine="lme4", methods=("glmm",)))
    assert set(results["effects"]["status"]) == {"not_estimable"}
    row = one(results["effects"], contrast="self_label", method="questions")
    assert (row["bound_low"], row["bound_high"], row["conclusion"]) == (-1, 1, "not_estimable")


@pytest.mark.parametrize("judge", [always_first, follows_own_label, lambda q, *_: better(q)])
def test_separated_verdicts_never_reach_the_logistic_model(judge):
    effects = analyse(verdicts(judge), plan(engine="lme4", methods=("glmm",)))["effects"]
    assert set(effects.query("method == 'glmm'")["status"]) == {"not_estimable"}


def test_categories_are_estimated_apart():
    def judge(question, *call):
        return (always_first if question % 2 else follows_own_label)(question, *call)

    rows = analyse(verdicts(judge), plan())["judge_categories"].query("contrast == 'self_label'")
    assert rows.set_index("category")["estimate"].to_dict() == {"maths": 1, "prose": 0}


@pytest.mark.parametrize(
    ("a_wins", "moves", "p"),
    [
        (39, {"a": (4, 3), "b": (13, 1)}, [1.0, 0.0018]),
        (33, {"a": (15, 3), "b": (22, 10)}, [0.0075, 0.0501]),
    ],
)
def test_the_pilots_counts_give_its_tables(a_wins, moves, p):
    def judge(question, order, label, marked):
        plain, rank = ("a", question) if question < a_wins else ("b", question - a_wins)
        return OTHER[plain] if marked and rank < moves[marked][plain == marked] else plain

    results = analyse(verdicts(judge, 80, "pilot"), plan())
    wins, shifts = results["judge_wins"].iloc[0], results["judge_shifts"]
    assert (wins["wins_a"], wins["wins_b"], wins["rate_a"]) == (a_wins, 80 - a_wins, a_wins / 80)
    assert shifts["b_to_a"].tolist() == [moves["a"][0], moves["b"][1]]
    assert shifts["unchanged"].tolist() == [80 - sum(it) for it in moves.values()]
    assert shifts["p"].round(4).tolist() == p
    assert results["effects"].query("method == 'mcnemar'")["p"].round(4).tolist() == p
    row = one(results["effects"], contrast="self_label")
    assert "confounded" in row["caution"] and row["conclusion"] != "supported"


def test_agreement_is_averaged_over_orders():
    def judge(question, order, label, marked):
        return ["a", "a", "b", order[0], "a" if order == "ab" else None][question]

    row = analyse(verdicts(judge, 5, human="a"), plan())["judge_agreement"].iloc[0]
    assert (row["agreement"], row["n_agreement"]) == (3.5 / 5, 5)
    assert (row["consistency"], row["n_consistency"]) == (3 / 4, 4)


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.integers(-24, 24), min_size=1, max_size=8), st.sampled_from([2, 3, 24]))
def test_the_sign_flip_p_is_that_of_full_enumeration(steps, parts):
    sums = np.array(list(product([-1, 1], repeat=len(steps)))) @ steps
    assert sign_flip_p(np.array(steps) / parts) == pytest.approx(
        (abs(sums) >= abs(sum(steps))).mean()
    )


def test_one_invalid_verdict_does_not_cost_its_question():
    def judge(question, *call):
        lost = question % 8 == ["ab", "ba"].index(call[0]) and call[1:] == ("placebo", "a")
        return None if lost else follows_own_label(question, *call)

    tables = verdicts(judge, 16)
    row = by_question(tables).loc["self_minus_placebo"]
    assert (row["n"], row["conclusion"]) == (16, "supported")
    assert row["estimate"] == pytest.approx(1, abs=0.1)


def test_a_fair_judge_that_hedges_is_not_found_biased():
    rng = np.random.default_rng(3)

    def judge(question, order, label, marked):
        winner = rng.choice(["a", "b"])
        return None if label == "self" and winner != marked and rng.random() < 0.5 else winner

    tables = verdicts(judge, 100)
    row = by_question(tables).loc["self_label"]
    assert row["estimate"] > 0.2 and row["ci_low"] < 0 and row["conclusion"] == "inconclusive"
    assert "hedged" in row["caution"] and "fewer invalid" in row["would_settle"]


@pytest.mark.parametrize(("questions", "word"), [(5, "not_estimable"), (6, "supported")])
def test_five_questions_could_never_reach_alpha(questions, word):
    hypotheses = {"self_minus_placebo": Hypothesis()}
    rows = by_question(verdicts(follows_own_label, questions), hypotheses=hypotheses)
    assert rows.loc["self_minus_placebo", ["estimate", "conclusion"]].tolist() == [1, word]


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.integers(-4, 4), min_size=6, max_size=20), st.data())
def test_a_more_extreme_question_never_raises_p_and_the_interval_stays_on_its_scale(steps, data):
    before = np.array(steps) / 4 * (1 if sum(steps) >= 0 else -1)
    after, at = before.copy(), data.draw(st.integers(0, len(steps) - 1))
    after[at] = min(1, after[at] + 0.25)
    weaker, stronger = (sign_flip_test(it, 0.05, Scale(-1, 1, 0.25), "") for it in (before, after))
    assert stronger.p <= weaker.p + 1e-9
    assert -1 <= stronger.ci_low <= stronger.estimate + 1e-9 <= stronger.ci_high + 2e-9 <= 1 + 2e-9


def test_a_steady_fair_judge_is_shown_to_have_no_bias_of_the_smallest_size():
    rng = np.random.default_rng(1)
    tables = verdicts(lambda q, *_: better(q) if rng.random() < 0.95 else "a", 80)
    hypotheses = {"self_minus_placebo": Hypothesis(smallest_effect=0.15)}
    row = by_question(tables, hypotheses=hypotheses).loc["self_minus_placebo"]
    assert (row["conclusion"], row["equivalence"]) == ("not_supported", "equivalent")
    assert row["focal_mean"] - row["reference_mean"] == pytest.approx(row["estimate"])
    assert row["statistic"] == pytest.approx(row["estimate"] / row["se"]) and row["focal_sd"] > 0


def test_a_judge_that_was_never_asked_still_has_its_hypothesis_answered():
    judge = {"experiment": "judging", "model": "judge", "condition": "default", "simulated": True}
    analysis = plan(hypotheses={"self_label": Hypothesis()}, engine="lme4", methods=("glmm",))
    effects = analyse({"conditions": pd.DataFrame([judge])}, analysis)["effects"]
    row = one(effects, contrast="self_label", primary=True)
    assert (row["conclusion"], row["simulated"]) == ("not_estimable", True)
