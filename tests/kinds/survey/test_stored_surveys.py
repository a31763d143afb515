"""Surveys that retold 0.2.0 ran on a simulated model go on with the prompts that they were sent."""

import shutil
from pathlib import Path

import pytest

from retold.calls.store import Store
from retold.kinds.survey.calls import item_prompt
from retold.kinds.survey.tasks import task_for
from retold.paths import JOURNAL, LOCK, PREREGISTRATION, RESPONSES
from retold.workflow.admission import admit

SAMPLE = Path(__file__).parents[2] / "samples/survey-2.zip"


def prompts(folder):
    study = admit(folder, tolerate_software=True).study
    return {
        item_prompt("{text}", task_for(design, wording, repeat))
        for design in study.experiments.values()
        for wording in design.wordings
        for repeat in (1, 2)
    }


@pytest.mark.parametrize("locked", [True, False])
def test_a_stored_survey_asks_nothing_new(tmp_path, locked):
    shutil.unpack_archive(SAMPLE, tmp_path)
    for record in () if locked else (LOCK, JOURNAL, PREREGISTRATION):
        (tmp_path / record).unlink()
    sent = {call.request.messages[-1].content for call in Store(tmp_path / RESPONSES)}
    assert "What tip would you leave?\n\nA. 0.1\nB. 0.25" in sent
    assert prompts(tmp_path) == sent
    if not locked:
        shutil.rmtree(tmp_path / RESPONSES)
        assert "What tip would you leave?\n\nA. 25%\nB. 10%" in prompts(tmp_path)
