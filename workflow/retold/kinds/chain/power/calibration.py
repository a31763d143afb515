"""Sets the model of retelling so that it shows a stated effect, or looks like a pilot."""

from dataclasses import dataclass, replace

import numpy as np

from retold.kinds.chain.analysis.sides import Members
from retold.kinds.chain.analysis.states import member_weights
from retold.kinds.chain.power.retelling import Design, Retelling, draw
from retold.statistics.estimate import Floats
from retold.statistics.power.scenario import solve

# The model's averages are read from one large data set, of about this many codes a step.
CODES = 40_000
LARGEST_LOGIT = 50
LARGEST_SPREAD = 15
# The SD of the logistic distribution.
NOISE = np.pi / 3**0.5


@dataclass(frozen=True)
class Profile:
    """What a data set looks like, on the scale of proportions."""

    effect: float
    # Midway between the two sides.
    retention: float
    # The variance between propositions on one side, without the noise of having few chains.
    variance: float | None = None
    # The variance of one story's effect between chains, beyond what its propositions bring.
    preference: float = 0.0


def profile_of(members: Members, means: Floats, deviations: Floats) -> Profile:
    focal, reference = means[members.focal].mean(), means[~members.focal].mean()
    residuals = means - np.where(members.focal, focal, reference)
    variance = (residuals**2).sum() / max(len(means) - 2, 1) - (deviations**2).sum(axis=1).mean()
    effect, retention = float(focal - reference), float(focal + reference) / 2
    return Profile(effect, retention, float(variance), preference_of(members, deviations))


def preference_of(members: Members, deviations: Floats) -> float:
    story = np.unique(members.family, return_inverse=True)[1]
    terms = member_weights(members)[:, None] * deviations
    by_story = np.zeros((story.max() + 1, deviations.shape[1]))
    np.add.at(by_story, story, terms)
    return float(((by_story**2).sum() - (terms**2).sum()) * by_story.size)


def expected(design: Design, model: Retelling) -> Profile:
    # A fixed seed makes this a function of the model alone, so that it can be solved.
    kept = draw(design, model, np.random.default_rng(0)).mean(axis=2)
    means = kept.mean(axis=1)
    deviations = (kept - means[:, None]) / np.sqrt(design.chains * (design.chains - 1))
    return profile_of(design.members, means, deviations)


def calibrate(design: Design, target: Profile, start: Retelling) -> tuple[Retelling, Profile]:
    """The nearest model to the target, and what it gives. Its parts are set in turn."""
    large = replace(design.with_copies(1 + CODES // 2 // len(design.stories)), chains=2)
    model = start

    def tuned(part: str, measure: str, low: float, high: float) -> Retelling:
        def measured(value: float) -> float:
            return float(getattr(expected(large, changed(model, part, value)), measure))

        return changed(model, part, solve(measured, getattr(target, measure), low, high))

    for _ in range(2 if target.variance is None else 3):
        if not design.selection:
            model = tuned("level", "retention", -LARGEST_LOGIT, LARGEST_LOGIT)
        if target.effect:
            model = tuned("bias", "effect", -LARGEST_LOGIT, LARGEST_LOGIT)
        if target.preference > 0:
            model = tuned("preference", "preference", 0, LARGEST_SPREAD)
        if target.variance is not None:
            model = tuned("spread", "variance", 0, LARGEST_SPREAD)
    return model, expected(large, model)


def changed(model: Retelling, part: str, value: float) -> Retelling:
    """A wider spread takes the other parts with it, which keeps the sides' means."""
    if part != "spread":
        return replace(model, **{part: value})
    wider = float(np.hypot(value, NOISE) / np.hypot(model.spread, NOISE))
    parts = {name: wider * getattr(model, name) for name in ("level", "bias", "preference")}
    return replace(model, spread=value, **parts)
