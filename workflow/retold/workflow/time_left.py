"""The time that a run still needs: what was expected of its jobs, at the pace seen so far."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median

from retold.core.progress import JobProgress
from retold.workflow.expected_jobs import ExpectedJob

# A pace is believed after this share of a job, or after this many calls.
ENOUGH_SHARE, ENOUGH_CALLS = 0.05, 100
# The expected pace counts as if it had been seen for this many seconds.
TRUST = 1


@dataclass
class FollowedJob:
    expected: ExpectedJob
    progress: JobProgress = field(default_factory=JobProgress)
    # Seconds since it started, less any spent downloading. None until it starts.
    elapsed: float | None = None
    ended: bool = False

    @property
    def share_done(self) -> float:
        return self.progress.done / self.progress.total if self.progress.total else 0

    @property
    def work(self) -> float:
        """What was expected, less the calls that units which ended early will never make."""
        planned, total = self.expected.calls, self.progress.total
        return self.expected.work * (total / planned if planned and total else 1)

    @property
    def timed_work(self) -> tuple[float, float]:
        """How much of the expected work has been timed, and the seconds that it took."""
        it = self.progress
        # A local model's replies come in bursts, so at first its arithmetic says more.
        if it.effort:
            counted = self.work * self.share_done
            weight = self.share_done**2 * it.done / (it.done + ENOUGH_CALLS)
            return it.effort + weight * (counted - it.effort), it.effort_seconds
        if it.made < max(2, min(ENOUGH_CALLS, ENOUGH_SHARE * (it.total - it.done + it.made))):
            return 0, 0
        return self.work * it.made / it.total, it.seconds


def time_left(jobs: Sequence[FollowedJob], slowness_at_start: float) -> tuple[float, bool]:
    """The seconds left, and whether they leave out calls whose pace has not been seen yet.

    A slowness of 2 means that this machine takes twice the expected time.
    """
    slowness = median([slowness_at_start, *filter(None, map(_slowness, jobs))])
    lanes: dict[tuple[str, str], list[FollowedJob]] = defaultdict(list)
    for job in jobs:
        lanes[job.expected.stage, job.expected.lane].append(job)
    stages: dict[str, float] = defaultdict(float)
    unknown = False
    for (stage, _), own in lanes.items():
        if not (left := [it for it in own if not it.ended]):
            continue
        pace = _pace(own, slowness)
        unknown |= pace is None
        seconds = sum(_fixed_left(it, slowness) + _work_left(it) * (pace or 0) for it in left)
        stages[stage] = max(stages[stage], seconds / min(len(left), left[0].expected.abreast))
    return sum(stages.values()), unknown


def _slowness(job: FollowedJob) -> float | None:
    """From its fixed part, once that is over."""
    if job.elapsed and job.progress.effort:
        return (job.elapsed - job.progress.effort_seconds) / job.expected.fixed
    is_plain = job.elapsed and job.ended and not job.expected.work
    return (job.elapsed or 0) / job.expected.fixed if is_plain else None


def _pace(jobs: Sequence[FollowedJob], slowness: float) -> float | None:
    work, seconds = map(sum, zip(*(it.timed_work for it in jobs), strict=True))
    if jobs[0].expected.hosted:
        return float(seconds / work) if work else None
    return float((seconds + TRUST * slowness) / (work + TRUST))


def _fixed_left(job: FollowedJob, slowness: float) -> float:
    if job.progress.effort or job.progress.made:
        return 0
    expected = job.expected.fixed * slowness
    # A job that is late is not about to end.
    return max(expected - (job.elapsed or 0), (job.elapsed or 0) / 5)


def _work_left(job: FollowedJob) -> float:
    done, effort = job.share_done, job.progress.effort
    if not effort:
        return (1 - done) * job.work
    # If it has needed more than was expected, its replies tell. Those to come are partly written.
    return max(job.work - effort, (1 - done) * effort * max(done, 0.5))


def in_words(seconds: float) -> str:
    if seconds < 100:
        return f"{round(seconds)} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
