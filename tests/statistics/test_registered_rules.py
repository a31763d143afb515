"""A survey of numbers in five wordings, as retold 0.2.0 locked it and ran it on a simulated model.

Today such a survey is ranked and pooled by default. This one registered neither.
"""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from support.study import Study

SAMPLE = Path(__file__).parents[1] / "samples/numbers-2.zip"
NUMBERS = ["estimate", "p", "p_holm", "focal_mean", "reference_mean"]


def test_a_locked_survey_keeps_its_means_and_a_verdict_for_each_prompt(tmp_path):
    shutil.unpack_archive(SAMPLE, tmp_path)
    study = Study(tmp_path)
    replies = study.replies()
    study.retold("run", "tables", "--offline")
    then = pd.read_csv(study / "effects-as-released.csv").query("primary")
    now = study.table("effects").query("primary")
    assert now["condition"].tolist() == ["p1", "p2", "p3", "p4", "p5"]
    assert set(now["scale"]) == {"raw"} and not now["exploratory"].any()
    assert now[NUMBERS].to_numpy() == pytest.approx(then[NUMBERS].to_numpy())
    assert now["conclusion"].tolist() == then["conclusion"].tolist()
    assert study.replies() == replies
