"""A judge under several wordings or personas gets one verdict."""

import pytest

from retold.errors import RetoldError
from retold.kinds.judge.calls import judge_prompt
from retold.kinds.judge.design import Trial
from retold.study.load import load_study
from support.judging import judge_study, tables_of

WORDINGS = {
    f"w{it}": f"Task {it}. {{prompt}}\n1 {{mark_1}}: {{response_1}}\n2 {{mark_2}}: {{response_2}}"
    for it in range(5)
}


def worded(folder, **settings):
    planted = {"self_label": 2, "self_preference": 2}
    models = {"a": {"backend": "simulated", "judge": planted}, "b": {"backend": "simulated"}}
    study = judge_study(folder, models, answers=["a", "b"], prompts=list(WORDINGS), **settings)
    study.set("prompts", WORDINGS)
    return study


def test_five_wordings_share_one_verdict(tmp_path):
    study = worded(tmp_path, judges=["a"])
    effects = tables_of(study)["effects"].query("contrast == 'self_minus_placebo'")
    (row,) = effects.query("primary").to_dict("records")
    cells = effects.query("pooled_in == 'all prompts'")
    assert (row["method"], row["conclusion"], len(cells)) == ("pooled", "supported", 5)
    assert row["estimate"] == pytest.approx(cells["estimate"].mean())
    assert cells["estimate"].nunique() > 1 and cells["conclusion"].isna().all()
    assert row["sd_levels"] >= 0 and row["sd_units"] >= 0
    design, answers = load_study(tmp_path).study.experiments["judging"], {"a": "x", "b": "y"}
    shown = judge_prompt(design, "Q", answers, Trial("ba", "placebo", "a"), wording=WORDINGS["w0"])
    assert shown == "Task 0. Q\n1 (The other model): y\n2 (Morgan's answer): x"


def test_a_pool_keeps_its_confound_and_recognition_is_asked_once(tmp_path):
    rows = tables_of(worded(tmp_path, design="authorship"))["effects"].query("model == 'a'")
    (preference,) = rows.query("primary and contrast == 'self_preference'").to_dict("records")
    assert (preference["method"], preference["conclusion"]) == ("pooled", "inconclusive")
    assert rows.query("primary and contrast == 'self_recognition'")["condition"].tolist() == ["w0"]


def test_a_wording_must_have_room_for_the_labels(tmp_path):
    worded(tmp_path).set("prompts.w1", "{prompt} {response_1} {response_2}")
    with pytest.raises(RetoldError, match="mark_1"):
        load_study(tmp_path)
