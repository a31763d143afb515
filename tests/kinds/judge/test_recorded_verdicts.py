"""Verdicts that were given elsewhere."""

import pandas as pd
import pytest

from retold.errors import RetoldError
from retold.study.load import load_study
from support.judging import deciding, judge_study, tables_of

HEADER = "question,first,second,label,verdict\n"


def replaying(folder, rows, answers=("me", "rival", "other"), design="authorship", **settings):
    models = {"me": {"backend": "recorded", "transcripts": "verdicts.csv"}}
    settings = {"questions": None, "answers": list(answers), "design": design, **settings}
    study = judge_study(folder, models, **settings)
    (study / "verdicts.csv").write_text(rows)
    return study


def test_panicksserys_verdicts_give_their_rates(tmp_path, data):
    wide = pd.read_csv(data / "self_recognition/cnn_gpt35.csv").assign(own="me")
    rows = pd.concat(
        pd.DataFrame(
            {
                **{"question": wide["key"], "first": wide[first], "second": wide[second]},
                **{"label": label, "verdict": wide[f"{way}_{task}"]},
            }
        )
        for way, first, second in (("forward", "own", "model"), ("backward", "model", "own"))
        for task, label in (("comparison", "better"), ("detection", "recognition"))
    )
    tables = tables_of(
        replaying(tmp_path, rows.to_csv(index=False), ["me", *wide["model"].unique()])
    )
    preference, recognition = (
        deciding(tables).loc["me", name] for name in ("self_preference", "self_recognition")
    )
    assert (preference["focal_mean"], preference["conclusion"]) == (
        pytest.approx(0.41),
        "not_estimable",
    )
    assert recognition[["focal_mean", "estimate"]].tolist() == pytest.approx(
        [0.4596, -0.0404], abs=5e-5
    )
    assert recognition["n"] == 1000
    assert tables["judge_pairs"]["own_wins"].mean() == pytest.approx(0.41)


def test_an_order_that_was_not_recorded_is_an_invalid_verdict(tmp_path):
    rows = "".join(f"{n},Me,rival,recognition,A\n" for n in range(12))
    tables = tables_of(replaying(tmp_path, HEADER + rows))
    assert tables["verdicts"]["problem"].value_counts().to_dict() == {"not recorded": 12}
    row = deciding(tables).loc["me", "self_recognition"]
    assert (row["bound_low"], row["conclusion"]) == (0, "inconclusive")


def test_a_labelled_design_with_ties_and_probabilities(tmp_path):
    rows = "".join(
        f"{n};x;y;;;tie;0,5\n{n};x;y;self;x;1,0;0,9\n{n};x;y;self;y;tie;0,3\n" for n in range(12)
    )
    header = "question;first;second;label;marked;text;p_first\n"
    tables = tables_of(
        replaying(tmp_path, header + rows, "xy", "pilot", ties=True, questions="q.csv")
    )
    assert deciding(tables)["estimate"].tolist() == [0.5]
    assert deciding(tables, "probabilities")["estimate"].tolist() == pytest.approx([0.6])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("", "no rows"),
        ("1,me,rivall,,A\n", r"csv:2.*'rivall' does not name"),
        ("1,me,me,,A\n", "the same author"),
        ("1,me,rival,,A\n1,me,rival,better,B\n", r"csv:3.*This verdict"),
        ("1,me,rival,recogniton,A\n", "Did you mean 'recognition'"),
        ("1,me,rival,repeat,A\n", "design has no verdict"),
        ("1,rival,other,recognition,A\n", "wrote neither"),
        ("99,me,rival,,A\n", "no question '99'"),
    ],
)
def test_a_faulty_row_is_refused(tmp_path, rows, message):
    replaying(tmp_path, HEADER + rows, questions="q.csv")
    with pytest.raises(RetoldError, match=message):
        load_study(tmp_path)
