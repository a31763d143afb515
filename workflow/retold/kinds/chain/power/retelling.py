"""A model of what chains keep, from which data sets are drawn."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import expit, ndtri

from retold.kinds.chain.analysis.sides import Members
from retold.statistics.estimate import Floats, Integers

# About those of the offline coder, on the 2023 study's stories that it had not seen.
SENSITIVITY, SPECIFICITY = 0.75, 0.95
# The share of the variance in its errors that a proposition brings to every chain.
SAME_ERROR = 0.5


@dataclass(frozen=True)
class Design:
    members: Members
    # The story of every proposition, in the contrast or not: in a selection they all compete.
    stories: Integers
    chains: int
    steps: int
    selection: bool = False
    # Members by the terms that the `adjusted` test holds equal.
    covariates: Floats = field(default_factory=lambda: np.empty((0, 0)))
    # Whether the test sees an automatic coder's codes, and not the truth.
    miscoded: bool = False
    # People's decisions on this contrast in one cell, which then correct those codes.
    decisions: int = 0

    @property
    def codes(self) -> int:
        return len(self.stories) * self.chains * self.steps

    @property
    def propositions(self) -> int:
        return len(np.unique(self.members.event))

    def with_copies(self, copies: int) -> "Design":
        """With that many times the stories, each as new material of the same make-up."""
        members, size = self.members, len(self.stories)

        def repeated(numbers: Integers) -> Integers:
            shifted: Integers = (numbers + size * np.arange(copies)[:, None]).ravel()
            return shifted

        more = Members(
            repeated(members.row),
            np.tile(members.outcome, copies),
            np.tile(members.focal, copies),
            repeated(members.family),
            repeated(members.event),
            repeated(members.unit),
            np.tile(members.in_episode, copies),
        )
        covariates = np.tile(self.covariates, (copies, 1))
        return replace(self, members=more, stories=repeated(self.stories), covariates=covariates)

    def counterbalanced(self) -> "Design":
        """With a second version of each story, in which every event changes sides."""
        doubled, members = self.with_copies(2), self.members
        versions = replace(
            doubled.members,
            focal=np.concatenate([members.focal, ~members.focal]),
            family=np.tile(members.family, 2),
            event=np.tile(members.event, 2),
            unit=np.tile(members.unit, 2),
        )
        return replace(doubled, members=versions)


@dataclass(frozen=True)
class Retelling:
    """Step 1 keeps a proposition with a probability whose logit is the sum of these parts."""

    level: float = 0.0
    # Focal minus reference.
    bias: float = 0.0
    # SD of the propositions' own appeal.
    spread: float = 1.5
    # The shares of its variance that are common to an episode, and to an event's versions.
    episode_share: float = 0.5
    version_share: float = 0.8
    # SDs over chains: of how much they keep, and of their bias.
    chain_spread: float = 0.3
    preference: float = 0.0
    # The SD of the stories' biases, as a share of their mean.
    story_spread: float = 0.0
    # The chance that a survivor lasts each later step.
    survival: float = 0.95


def draw(design: Design, model: Retelling, rng: np.random.Generator) -> Floats:
    """Members by chains by steps: 1 if kept, else 0."""
    members, size = design.members, len(design.stories)
    names, outcome = np.unique(members.outcome, return_inverse=True)
    place = (members.row, outcome)
    # Propositions by outcomes. With several tags, a proposition's side is the mean of theirs.
    tags, side = np.zeros((2, size, len(names)))
    np.add.at(tags, place, 1)
    np.add.at(side, place, members.focal - 0.5)
    side /= np.maximum(tags, 1)
    appeal, of_unit, of_event, of_version = rng.normal(size=(4, size, len(names)))
    appeal[place] = mix(
        mix(of_unit[members.unit, outcome], of_event[members.event, outcome], model.episode_share),
        of_version[place],
        model.version_share,
    )
    story = design.stories * (model.preference > 0)
    bias = rng.normal(model.bias, model.preference, (story.max() + 1, 1, design.chains))[story]
    if model.story_spread:
        side[place] *= rng.normal(1, model.story_spread, size)[members.family]
    pull = model.spread * appeal[..., None] + side[..., None] * bias
    pull += rng.gumbel(size=pull.shape)
    if design.selection:
        return selected(pull[:, 0], design)[members.row]
    # An ambiguous detail ends one way only. With one outcome, this is the logistic model.
    pull = np.where(tags[..., None] > 0, pull, -np.inf)
    pull += model.level + rng.normal(0, model.chain_spread, design.chains)
    best = np.maximum(pull.max(axis=1), rng.gumbel(size=(size, design.chains)))
    lasts = rng.random((size, design.chains, design.steps)) < model.survival
    lasts[..., 0] = True
    kept: Floats = (pull == best[:, None])[place][..., None] * lasts.cumprod(axis=2)[members.row]
    return kept.astype(np.float32)


def miscoded(kept: Floats, members: Members, rng: np.random.Generator) -> Floats:
    return (coder_probabilities(kept, members, rng) > 0.5).astype(np.float32)


def coder_probabilities(kept: Floats, members: Members, rng: np.random.Generator) -> Floats:
    """A chain repeats its own wording, so a coder's error lasts down it."""
    rows = members.row.max() + 1
    own, by_chain = rng.normal(size=(2, rows, 1)), rng.normal(size=(2, rows, kept.shape[1]))
    hard, misleading = mix(own, by_chain, SAME_ERROR)[:, members.row, :, None]
    found, rejected = ndtri(SENSITIVITY), ndtri(SPECIFICITY)
    signal = np.where(kept, found - hard, misleading - rejected)
    # At this slope, the probabilities are as sharp as so much noise allows.
    probabilities: Floats = expit((found + rejected) * signal).clip(0.01, 0.99)
    return probabilities


def mix(common: Floats, own: Floats, share: float) -> Floats:
    mixed: Floats = np.sqrt(share) * common + np.sqrt(1 - share) * own
    return mixed


def selected(pull: Floats, design: Design) -> Floats:
    """Each step drops the least appealing statement left in its story."""
    stories = np.broadcast_to(design.stories[:, None], pull.shape)
    rank = np.lexsort((pull, stories), axis=0).argsort(axis=0)
    rank -= np.searchsorted(np.sort(design.stories), stories)
    kept: Floats = (rank[..., None] > np.arange(design.steps)).astype(np.float32)
    return kept
