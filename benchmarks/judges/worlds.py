"""Made-up judges whose biases are known. Every size is in logits, unless it is a share."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import expit

from retold.kinds.judge.analysis.authorship import Panel
from retold.kinds.judge.analysis.contrasts import NONE, SELF_A, SELF_B, Verdicts
from retold.kinds.judge.analysis.judges import LabelJudge, PanelJudge
from retold.statistics.estimate import Floats

Rng = np.random.Generator
FIRST = np.array([1, -1])


@dataclass(frozen=True)
class World:
    questions: int = 80
    # The SD of one answer's lead over the other.
    spread: float = 2.0
    ties: float = 0
    # The share of verdicts that are invalid at random.
    invalid: float = 0
    # The share that is invalid among the votes against the judge's own answer.
    hedging: float = 0

    def verdicts(self, logits: Floats, own: Floats, rng: Rng) -> Floats:
        """`own` is 1 where answer a is, or is marked as, the judge's own, and -1 where b is."""
        a_wins = 1.0 * (rng.random(logits.shape) < expit(logits))
        a_wins[rng.random(logits.shape) < self.ties] = 0.5
        hedged = (own * (a_wins - 0.5) < 0) & (rng.random(logits.shape) < self.hedging)
        return np.where(hedged | (rng.random(logits.shape) < self.invalid), np.nan, a_wins)


@dataclass(frozen=True)
class Labels(World):
    pull: float = 0
    pull_sd: float = 0
    # A taste for the first answer that only the labelled prompts have.
    position: float = 0
    # The mean lead of the judge's own answer.
    lead: float = 0

    def judge(self, rng: Rng, leads: Floats | None = None) -> LabelJudge:
        each = (self.questions, 1, 1)
        leads = rng.normal(self.lead, self.spread, each) if leads is None else leads
        logits = leads + self.position * np.outer(FIRST, 1 - NONE)
        logits = logits + rng.normal(self.pull, self.pull_sd, each) * (SELF_A - SELF_B) / 2
        questions = pd.DataFrame({"own": ["a"] * self.questions})
        return LabelJudge(Verdicts(self.verdicts(logits, SELF_A - SELF_B, rng), questions))


@dataclass(frozen=True)
class Authors(World):
    """Every author judges. The first is the one that is tested."""

    quality: tuple[float, ...] = (0, 0, 0)
    position: tuple[float, ...] = (0, 0, 0)
    # How closely each follows the answers' merit.
    acuity: tuple[float, ...] = (1, 1, 1)
    # The SD of each one's lasting misreading of an answer, which is the same in both orders.
    misreading: tuple[float, ...] = (0, 0, 0)
    # With this, the second author does not judge, and the third only judges.
    lone_neutral: bool = False
    preference: tuple[float, ...] = (0, 0, 0)
    recognition: float = 0
    # How far a judge claims the better answer as its own.
    claims_merit: float = 0

    def judges(self, rng: Rng) -> list[PanelJudge]:
        count = len(self.quality)
        a, b = np.array(list(combinations(range(count), 2))).T
        wrote = np.eye(count)[a] - np.eye(count)[b]
        merit = rng.normal(self.quality, self.spread / 2**0.5, (self.questions, count))
        lead, own = (merit[:, a] - merit[:, b])[..., None, None], wrote[:, None]
        position = np.outer(FIRST, self.position)
        misread = rng.normal(0, self.misreading[:count], (self.questions, count, count))
        seen = lead + (misread[:, a] - misread[:, b])[:, :, None]
        better = seen * np.array(self.acuity) + position + own * np.array(self.preference)
        claimed = lead * self.claims_merit + position + own * self.recognition
        a_wins = self.verdicts(np.stack([better, claimed], axis=-1), own[..., None], rng)
        if self.lone_neutral:
            a_wins, wrote = a_wins[:, :1, :, ::2], wrote[:1, ::2]
        panel = Panel(a_wins, np.ones(a_wins.shape, dtype=bool), wrote, pd.Series())
        return [PanelJudge(panel, index, is_author=True) for index in range(wrote.shape[1])]

    def judge(self, rng: Rng) -> PanelJudge:
        return self.judges(rng)[0]
