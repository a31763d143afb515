"""The ways to enlarge a design, each in the terms of the user's own stories."""

from collections.abc import Iterator
from dataclasses import replace
from textwrap import shorten
from typing import NamedTuple

import numpy as np

from retold.kinds.chain.analysis.sides import PRESENT
from retold.kinds.chain.design import ChainExperiment, Contrast
from retold.kinds.chain.overlap import counted_tags
from retold.kinds.chain.power.retelling import Design
from retold.statistics.power.scenario import AS_DESIGNED
from retold.study.records import Study

MORE_CHAINS = (2, 4, 10)
MORE_STORIES = (2, 4, 8, 16)
MORE_STORIES_IN_VERSIONS = (2, 4, 8)
# Designs are not enlarged past this many codes, nor more than doubled past this many propositions.
MAX_CODES, MANY_PROPOSITIONS = 500_000, 1000


class Enlargement(NamedTuple):
    raised: str
    times: int
    design: Design
    remedy: str = ""
    how: str = ""


def enlargements(
    design: Design, contrast: Contrast, experiment: ChainExperiment, study: Study
) -> list[Enlargement]:
    larger = _larger(design, contrast, experiment, study)
    most = max(MANY_PROPOSITIONS, 2 * len(design.members))
    small_enough = (
        it for it in larger if it.design.codes <= MAX_CODES and len(it.design.members) <= most
    )
    return [Enlargement(AS_DESIGNED, 1, design), *small_enough]


def _larger(
    design: Design, contrast: Contrast, experiment: ChainExperiment, study: Study
) -> Iterator[Enlargement]:
    members = design.members
    stories = len(np.unique(members.family))
    if design.miscoded:
        exact = replace(design, miscoded=False)
        how = "`retold sheets export`, with no number, makes sheets of every retelling."
        yield Enlargement("coding", 1, exact, "people coding every retelling", how)
    for times in MORE_CHAINS:
        chains = times * design.chains
        yield Enlargement("chains", times, replace(design, chains=chains), f"{chains:,} chains")
    focal, reference = (
        len(np.unique(members.event[members.focal == side])) for side in (True, False)
    )
    how = (
        f"For more stories, write others like yours on new topics, each with about "
        f"{focal / stories:.0f} propositions for {_named(contrast.focal)} and "
        f"{reference / stories:.0f} for {_named(contrast.reference)}. Add them to your sheet of "
        "events, or list their folders under `stories`."
    )
    for times in MORE_STORIES:
        more = design.with_copies(times)
        remedy = f"{times * stories:,} stories ({more.propositions:,} propositions)"
        yield Enlargement("propositions", times, more, remedy, how)
    one_version = len(np.unique(members.row)) == design.propositions
    if one_version and not design.selection and (members.outcome == PRESENT).all():
        how, paired = _versions_example(contrast, experiment, study), design.counterbalanced()
        remedy = f"a second version of {'your' if stories == 1 else 'each'} story"
        yield Enlargement("versions", 2, paired, remedy, how)
        for times in MORE_STORIES_IN_VERSIONS:
            remedy = f"{times * stories:,} stories in two versions each"
            more = paired.with_copies(times)
            yield Enlargement("stories_in_versions", 2 * times, more, remedy, how)


def _versions_example(contrast: Contrast, experiment: ChainExperiment, study: Study) -> str:
    swaps = []
    for own, other in ((contrast.focal, contrast.reference), (contrast.reference, contrast.focal)):
        story, it = next(
            (name, it)
            for name in experiment.stories
            for it in study.stories[name].propositions
            if set(counted_tags(it.tags, contrast)) & set(own)
        )
        quoted = shorten(it.text, 80, placeholder="…")
        swaps.append(f"proposition {it.id} (“{quoted}”) becomes {_named(other[:1])}")
    return (
        f"For a second version, copy the folder of '{story}' as '{story}-b', and reword each "
        f"event so that it changes sides: {swaps[0]}, {swaps[1]}, and so on. Keep the ids and "
        "swap the tags. Then list the two folders as a pair, in a second pair of brackets: "
        f"`stories: [[stories/{story}, stories/{story}-b]]`. The gain assumes that an event is "
        "about as memorable in either wording."
    )


def _named(tags: tuple[str, ...]) -> str:
    return tags[0].replace("_", " ") + " and the rest of its side" * (len(tags) > 1)
