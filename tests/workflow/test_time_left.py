"""The time left, on made-up runs whose truth is known, and the words of a run's display."""

import pytest

from retold.core.progress import JobProgress
from retold.report.context import BriefFinding, InBrief
from retold.workflow.ending import finding_lines
from retold.workflow.expected_jobs import ASKING, READING, ExpectedJob
from retold.workflow.run_progress import Progress
from retold.workflow.time_left import FollowedJob, time_left


def hosted(lane, calls=1000, stage=ASKING, abreast=1, **progress):
    expected = ExpectedJob(stage, 0, calls, True, lane, abreast, calls)
    return FollowedJob(expected, JobProgress(total=calls * bool(progress), **progress))


def test_a_hosted_models_pace_must_be_seen_before_it_is_believed():
    assert time_left([hosted("a", done=20, made=20, seconds=60)], 1) == (0, True)
    assert time_left([hosted("a", done=100, made=100, seconds=60)], 1) == (540, False)


def test_stored_replies_do_not_count_towards_the_pace():
    assert time_left([hosted("a", done=900, made=50, seconds=60)], 1)[0] == pytest.approx(120)


@pytest.mark.parametrize(
    ("lane", "abreast", "left"), [("a", 1, 1140), ("a", 2, 570), ("b", 1, 540)]
)
def test_a_models_jobs_share_its_pace_and_models_run_side_by_side(lane, abreast, left):
    seen = hosted("a", abreast=abreast, done=100, made=100, seconds=60)
    assert time_left([seen, hosted(lane, abreast=abreast)], 1) == (left, lane == "b")


def test_a_coder_that_has_not_started_makes_it_a_lower_bound():
    jobs = [hosted("a", done=500, made=500, seconds=60), hosted("a", stage=READING)]
    assert time_left(jobs, 1) == (60, True)


@pytest.mark.parametrize("slowness", [0.3, 1, 4])
@pytest.mark.parametrize("done", [0, 1, 8])
def test_a_local_model_is_timed_by_its_arithmetic_though_its_replies_come_in_bursts(slowness, done):
    expected = ExpectedJob(ASKING, 10, 100, lane="local")
    progress = JobProgress(20, done, done, effort=40, effort_seconds=40 * slowness)
    jobs = [FollowedJob(expected, progress, 10 + 40 * slowness), FollowedJob(expected)]
    truth = 10 + 160 * slowness
    assert time_left(jobs, 1)[0] == pytest.approx(truth, rel=0.2)


def test_a_slow_start_means_a_slow_end():
    report = FollowedJob(ExpectedJob("Writing the report", 10))
    assert time_left([report], 3) == (30, False)


@pytest.mark.parametrize(
    ("left", "at_least", "spent", "said"),
    [
        (None, False, None, "5/20, 12 s so far"),
        (4, False, 0, "5/20, $0.00, nearly done"),
        (42, False, 0.004, "5/20, $0.004, about 40 s left"),
        (540, True, 1.5, "5/20, $1.50, over 9 min left"),
        (11_940, False, 1200, "5/20, $1,200.00, about 3.3 h left"),
    ],
)
def test_the_words(left, at_least, spent, said):
    assert Progress(ASKING, 0.2, 5, 20, 5, spent, 12, left, at_least).details() == said


def test_exploratory_findings_give_way_to_stated_ones_and_each_unit_is_named():
    def findings(count, unit, exploratory):
        return [BriefFinding("a", "+1.0 [0.5, 1.5]", unit, "Supported", exploratory)] * count

    given = (*findings(11, "points", False), *findings(1, "words", False), *findings(3, "", True))
    head, *lines, last = finding_lines(InBrief(given, "95%", False, False, (), ""))
    assert (head, len(lines), last) == ("Findings [95% CI]:", 12, "  and 3 more in the report")
    assert "points" in lines[0] and "words" in lines[-1]
