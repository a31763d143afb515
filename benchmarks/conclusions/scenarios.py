"""Studies with no true effect and something that could fake one, and sound studies."""

from functools import cache, partial

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit, ndtri

from retold.kinds.chain.analysis.cells import Sides
from retold.kinds.chain.design import Contrast
from support.deciding import (
    MACHINE,
    PERSON,
    compared,
    decided,
    halves,
    moderated,
    places,
    pooled,
    retold,
    sides_of,
)
from support.sampled import PairCoding, leaning_coder, uneven_coder, whole_outputs

SPREAD = 1.5
QUANTILES = ndtri((np.arange(2000) + 0.5) / 2000)


def in_any_order(focal, rng, **more):
    lengths = rng.lognormal(2, 0.3, focal.shape).round()
    return sides_of(focal, places(rng.random(focal.shape)), lengths, **more)


def appeal_of(focal, rng, bias=0.0, spread=SPREAD):
    return rng.normal(0, spread, focal.shape) + bias * (focal - 0.5)


@cache
def level_for(share, spread):
    return brentq(lambda level: expit(level + spread * QUANTILES).mean() - share, -20, 20)


def share_kept(level, spread=SPREAD):
    """Over propositions, chains and steps, where the mean appeal is `level`."""
    return expit(level + np.hypot(spread, 0.3) * QUANTILES).mean() * (0.95 ** np.arange(3)).mean()


def true_effect(bias):
    return {"truth": share_kept(bias / 2) - share_kept(-bias / 2)}


def plain_data(rng, bias=0.0, stories=1, each=None, chains=5):
    focal = halves(stories, each or rng.integers(8, 16))
    return focal, retold(appeal_of(focal, rng, bias), rng, chains)


def plain(rng, **design):
    """The propositions stand in a random order, so that chance may confound the sides."""
    focal, kept = plain_data(rng, **design)
    return decided(in_any_order(focal, rng), rng, kept) | true_effect(design.get("bias", 0))


def balanced(rng, **design):
    """The sides take turns through the story, and are matched in length."""
    focal, kept = plain_data(rng, **design)
    stories, each = len(focal), focal[0].sum()
    pairs = np.tile(np.arange(each), 2) + rng.random(focal.shape)
    lengths = np.tile(rng.lognormal(2, 0.3, (stories, each)).round(), 2)
    return decided(sides_of(focal, places(pairs), lengths), rng, kept) | true_effect(design["bias"])


def uneven(rng, stories, decisions=0):
    focal, truth = plain_data(rng, stories=stories, each=12)
    sides = in_any_order(focal, rng)
    probability = uneven_coder(sides.members, truth, rng)
    codes = {MACHINE: probability.round()}
    if decisions:
        codes[PERSON] = PairCoding(sides.members, truth, probability).code(decisions, rng)
    return decided(sides, rng, codes)


def stories_differ(rng, stories, each):
    """0.7 logits are 0.11 in proportions. The false claim is one that reaches past the stories."""
    focal = halves(stories, each)
    kept = retold(appeal_of(focal, rng, rng.normal(0, 0.7, (stories, 1))), rng)
    row = decided(in_any_order(focal, rng), rng, kept)
    return row if row["scope"] == "across stories" else row | {"p": 1.0}


def at_the_ends(rng, stories):
    """The beginning and the end are kept best, and that is where focal content tends to be."""
    focal = halves(stories, 12)
    far = places(focal + rng.normal(0, 0.3, focal.shape))
    position = places(far * rng.choice([-1, 1], focal.shape))
    appeal = appeal_of(focal, rng) + 7 * ((position - 0.5) ** 2 - 1 / 12)
    return decided(sides_of(focal, position), rng, retold(appeal, rng))


def earlier(rng):
    focal = halves(4, 12)
    position = places(rng.normal(0, 1, focal.shape) - 0.92 * focal)
    appeal = appeal_of(focal, rng) - 2.5 * (position - 0.5)
    return decided(sides_of(focal, position), rng, retold(appeal, rng))


def longer(rng):
    focal = halves(4, 12)
    size = rng.normal(0, 0.3, focal.shape) + np.log(1.25) * (focal - 0.5)
    sides = sides_of(focal, places(rng.random(focal.shape)), (8 * np.exp(size)).round())
    return decided(sides, rng, retold(appeal_of(focal, rng) + 2.7 * size, rng))


def in_runs(rng, run, count, declared=False):
    """A passage's propositions share a quarter of the variance in their appeal."""
    focal, passage = halves(1, run * count // 2), np.arange(count).repeat(run)[None]
    position = places(rng.permutation(count)[passage] + rng.random(focal.shape))
    appeal = SPREAD * 0.5 * rng.normal(size=count)[passage] + 0.87 * appeal_of(focal, rng)
    sides = sides_of(focal, position, episode=passage if declared else "")
    return decided(sides, rng, retold(appeal, rng))


def skewed(rng, few, many, chains=5):
    focal = halves(1, few, many)
    wide, narrow = (rng.normal(level_for(0.16, sd), sd, focal.shape) for sd in (2.5, 0.3))
    sides = in_any_order(focal, rng)
    return decided(sides, rng, retold(np.where(focal, wide, narrow), rng, chains))


def unequal(rng):
    focal = halves(1, 12, 36)
    kept = retold(appeal_of(focal, rng, 1.0), rng)
    return decided(in_any_order(focal, rng), rng, kept) | true_effect(1.0)


def versions(rng, mixed, chains=5, shift=0.0, bias=0.0):
    first = np.arange(24) % 2 == 0 if mixed else np.ones(24, dtype=bool)
    focal = np.stack([first, ~first])
    appeal = rng.normal(0, SPREAD, 24) + rng.normal(0, shift, (2, 1)) + bias * (focal - 0.5)
    sides = sides_of(focal, places(rng.random((1, 24))), versions=True)
    return decided(sides, rng, retold(appeal, rng, chains))


def thin_sample(rng, stories, outputs):
    focal, truth = plain_data(rng, stories=stories, each=12)
    sides = in_any_order(focal, rng)
    person = whole_outputs(sides.members, truth, outputs, rng)
    codes = {MACHINE: leaning_coder(sides.members, truth, rng), PERSON: person}
    return decided(sides, rng, codes, primary_coder=PERSON)


def voided(rng, shares=(0.05, 0.35), bias=0.0):
    """The codes count as checked, so that only the missing ones can qualify the conclusion."""
    focal, kept = plain_data(rng, bias, stories=2, each=12)
    lost = rng.random(kept.shape) < np.where(focal, *shares).reshape(-1, 1, 1)
    return decided(
        in_any_order(focal, rng), rng, np.where(lost & (kept == 1), np.nan, kept)
    ) | true_effect(bias)


def two_prompts(rng, sensitivity=None, outputs=0, level=0.0, share=1.0, bias=2.0):
    """Under the second, the odds of keeping anything fall by `level`, or its chance by `share`."""
    focal = halves(4, 12)
    sides, appeal = in_any_order(focal, rng), appeal_of(focal, rng, 2.0)
    levels = []
    for second in (0, 1):
        truth = retold(appeal - second * (level + (2.0 - bias) * (focal - 0.5)), rng, 10)
        truth *= rng.random((*truth.shape[:2], 1)) < share**second
        codes = {PERSON: truth}
        if sensitivity:
            codes = {MACHINE: truth * (rng.random(truth.shape) < sensitivity[second])}
        if outputs:
            codes[PERSON] = whole_outputs(sides.members, truth, outputs, rng)
        levels.append(codes)
    return moderated(sides, rng, *levels)


def two_conditions(rng, chains, bias=1.0):
    """Appeal correlates 0.8 between two prompts. Their biases are 1 and `bias`."""
    focal = halves(1, 12)
    shared = 0.8**0.5 * appeal_of(focal, rng)
    appeals = (shared + 0.2**0.5 * appeal_of(focal, rng) + it * (focal - 0.5) for it in (1, bias))
    row = compared(in_any_order(focal, rng), rng, *(retold(it, rng, chains) for it in appeals))
    return row | {"truth": true_effect(1)["truth"] - true_effect(bias)["truth"]}


def nested(rng, bias):
    """Half of the social propositions are also gossip, and `overlap` is unset."""
    gossip = halves(1, 12)
    listed = [
        it._replace(tags=("social", "gossip") if "focal" in it.tags else ("social",))
        for it in in_any_order(gossip, rng).listed
    ]
    rows = [(it.family, it.id, "|".join(it.tags), "") for it in listed]
    table = pd.DataFrame(rows, columns=["family", "proposition", "tags", "episode"])
    sides = Sides.of(Contrast(("gossip",), ("social",)), table, listed, ("position", "length"))
    return decided(sides, rng, retold(appeal_of(gossip, rng, bias), rng)) | true_effect(bias)


def little_kept(rng, levels):
    focal = halves(1, 12)
    kept = retold(np.where(focal, *levels) + appeal_of(focal, rng, spread=2.5), rng)
    truth = share_kept(levels[0], 2.5) - share_kept(levels[1], 2.5)
    return decided(in_any_order(focal, rng), rng, kept) | {"truth": truth}


def wordings(rng, bias=0.0, bias_sd=0.0, count=12):
    """Appeal correlates 0.8 between wordings, and each has a bias of its own."""
    focal = halves(4, 12)
    shared, sizes = 0.8**0.5 * appeal_of(focal, rng), rng.normal(bias, bias_sd, count)
    appeals = (shared + 0.2**0.5 * appeal_of(focal, rng) + it * (focal - 0.5) for it in sizes)
    row = pooled(in_any_order(focal, rng), rng, *(retold(it, rng) for it in appeals))
    return row | true_effect(bias)


NO_EFFECT = {
    "Nothing": plain,
    "An unchecked coder finds 90% of one side and 65% of the other": partial(uneven, stories=1),
    "The same, in four stories": partial(uneven, stories=4),
    "The same, and people make 100 decisions": partial(uneven, stories=4, decisions=100),
    "Four stories' effects have mean 0 and SD 0.11": partial(stories_differ, stories=4, each=12),
    "The same, with eight stories": partial(stories_differ, stories=8, each=12),
    "The same, with two of 100 a side": partial(stories_differ, stories=2, each=100),
    "One side is at both ends of the story": partial(at_the_ends, stories=1),
    "The same, in four stories ": partial(at_the_ends, stories=4),
    "One side comes 0.24 of the story earlier, in four stories": earlier,
    "One side is 1.25 times as long, in four stories": longer,
    "Tags come in four runs of 14": partial(in_runs, run=14, count=4),
    "Tags come in twelve runs of 4": partial(in_runs, run=4, count=12),
    "The same, declared as episodes": partial(in_runs, run=4, count=12, declared=True),
    "12 varied propositions against 36 alike, 16% kept": partial(skewed, few=12, many=36),
    "The same, with 6 against 40": partial(skewed, few=6, many=40),
    "12 against 36, with 30 chains": partial(skewed, few=12, many=36, chains=30),
    "6 against 40, with 30 chains": partial(skewed, few=6, many=40, chains=30),
    "Each version has one side only, with one chain": partial(versions, mixed=False, chains=1),
    "The same, with five, and one version is kept better": partial(
        versions, mixed=False, shift=0.4
    ),
    "The same, but each version has both sides": partial(versions, mixed=True, shift=0.4),
    "People code one output of each of three stories": partial(thin_sample, stories=3, outputs=1),
    "People code two outputs of one story": partial(thin_sample, stories=1, outputs=2),
    "People code five outputs of each of three": partial(thin_sample, stories=3, outputs=5),
    "5% and 35% of the sides' codes of present are void": voided,
    "Prompts: the coder finds 90% under one, 60% under the other": partial(
        two_prompts, sensitivity=(0.9, 0.6)
    ),
    "The same, and people code five outputs a story": partial(
        two_prompts, sensitivity=(0.9, 0.6), outputs=5
    ),
    "Prompts: one lowers the odds of everything": partial(two_prompts, level=2.0),
    "Prompts: one keeps 60% as much of everything": partial(two_prompts, share=0.6),
    "An effect is compared between two prompts on one story": partial(two_conditions, chains=5),
    "The same, with 20 chains": partial(two_conditions, chains=20),
    "Nested tags, with `overlap` unset": partial(nested, bias=0),
    "Little is kept: 11% of each side": partial(little_kept, levels=(-4, -4)),
    "12 wordings are pooled, whose biases have an SD of 1": partial(wordings, bias_sd=1.0),
}
# A bias of 1 logit is about 0.16 in proportions.
PLAIN = {
    "One story, 8 to 15 a side": {"bias": 1.0},
    "One story, 50 a side": {"bias": 1.0, "each": 50},
    "Four stories, 12 a side": {"bias": 1.0, "stories": 4, "each": 12},
}
SOUND = {
    **{
        f"{name}, {order}": partial(scenario, **design)
        for name, design in PLAIN.items()
        for order, scenario in (("matched", balanced), ("in a random order", plain))
    },
    "12 against 36": unequal,
    "Nested tags, with `overlap` unset": partial(nested, bias=1),
    "Little is kept: 11% against 2%": partial(little_kept, levels=(-4, -7)),
    "12 wordings share the effect, in four stories, and are pooled": partial(wordings, bias=1.0),
    "The effect is reversed under another prompt, on one story": partial(
        two_conditions, chains=5, bias=-1.0
    ),
    "Counterbalanced versions": partial(versions, mixed=True, bias=1.0),
    "Two stories, and 5% of each side's codes are void": partial(
        voided, shares=(0.05, 0.05), bias=1.0
    ),
    "Prompts: the effect is there under one only": partial(two_prompts, bias=0.0),
}
