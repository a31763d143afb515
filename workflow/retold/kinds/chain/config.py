"""Resolves a chain or selection experiment: its stories, crossed factors and contrasts."""

from collections.abc import Sequence
from typing import Any

from retold.core import registry
from retold.errors import suggest
from retold.kinds.chain.design import ChainExperiment, Contrast
from retold.kinds.chain.materials import StoriesRead, load_stories
from retold.kinds.chain.materials import complete as with_materials
from retold.kinds.chain.measure_config import is_on_tags, with_measures
from retold.kinds.chain.network.config import with_population, with_recorded_agents
from retold.kinds.chain.overlap import on_both_sides, settled
from retold.kinds.chain.stories import MISSING_TEXT, no_propositions, untagged
from retold.migrations.stored import stored_by_release
from retold.paths import LOCK
from retold.reading.values import as_name
from retold.reading.yaml_file import KeyPath
from retold.study.conditions import as_list, resolve_conditions, resolve_hypothesis
from retold.study.materials import Materials
from retold.study.records import (
    AMBIGUOUS,
    RESOLUTION_TAGS,
    Story,
    Study,
)
from retold.study.sources import Sources


def resolve(name: str, entry: dict[str, Any], materials: Materials) -> ChainExperiment:
    at = ("experiments", name)
    kind: type[ChainExperiment] = registry.kind(entry["kind"])
    on_tags = {key: it for key, it in entry.get("contrasts", {}).items() if is_on_tags(it)}
    may_be_bare = materials.config.was_given(*at, "measures") and not (on_tags or kind.selects)
    may_be_bare |= "first_prompt" in entry and "stories" not in entry
    stories, families, all_read = load_stories(materials, entry, at, may_be_bare)
    steps = entry.get("steps", kind.default_steps)
    for story in stories if kind.selects else ():
        if story.propositions and steps >= len(story.propositions):
            cause = f"'{story.name}' has too few statements to drop one at each of {steps} steps."
            materials.config.complain((*at, "steps"), cause, "Use fewer steps.")
    prompts = entry.get("prompts", ["combine" if "network" in entry else kind.default_prompt])
    conditions = resolve_conditions(entry, at, materials, prompts, kind.placeholders)
    for story in stories:
        if story.text == MISSING_TEXT and any(condition.template for condition in conditions):
            cause = f"The story '{story.name}' has no text yet, so no model can be given it."
            materials.config.complain((*at, "stories"), cause, "Paste it into its story.txt.")
    bare = [story for story in stories if not story.propositions]
    if not may_be_bare:
        folders = materials.shared(StoriesRead).folders
        materials.config.problems += [no_propositions(folders[s.name]) for s in bare]
    all_read = all_read and not bare
    contrasts = {
        contrast: _contrast(given, (*at, "contrasts", contrast), stories, all_read, materials)
        for contrast, given in on_tags.items()
    }
    # A selection passes on statements, and recorded chains were passed on elsewhere.
    retells = not kind.selects and any(condition.template for condition in conditions)
    design = kind(
        stories=tuple(story.name for story in stories),
        conditions=conditions,
        chains=int(entry.get("chains", 5)),
        steps=int(steps),
        contrasts=contrasts,
        families=families,
        strip_wrappers=entry.get("strip_wrappers", retells),
        coded=not bare,
    )
    return with_measures(with_population(design, entry, at, materials), entry, at, materials)


def complete(study: Study, materials: Materials) -> Study:
    return with_recorded_agents(with_materials(study, materials), materials)


def _contrast(
    entry: dict[str, Any],
    at: KeyPath,
    stories: Sequence[Story],
    all_read: bool,
    materials: Materials,
) -> Contrast:
    given = [entry["focal"], entry["reference"], *map(as_list, entry.get("alongside", []))]
    sides = [tuple(dict.fromkeys(map(as_name, side))) for side in given]
    named = [tag for side in sides for tag in side]
    known = {tag for story in stories for p in story.propositions for tag in p.tags}
    if AMBIGUOUS in known:
        known |= set(RESOLUTION_TAGS)
    if all_read and not known:
        folders = materials.shared(StoriesRead).folders
        materials.config.complain(at, *untagged([folders[s.name] for s in stories]))
        all_read = False
    for tag in dict.fromkeys(named):
        if all_read and tag not in known:
            cause = f"No proposition of this experiment has the tag '{tag}'."
            materials.config.complain(at, cause, suggest(tag, known))
        if named.count(tag) > 1:
            cause = f"The tag '{tag}' is on two sides of the contrast."
            materials.config.complain(at, cause, "Keep it on one.")
    if len({tag in RESOLUTION_TAGS for tag in named}) > 1:
        cause = "This contrast mixes tags with resolutions of ambiguous details."
        materials.config.complain(at, cause, "Make it two contrasts.")
    contrast = Contrast(
        sides[0], sides[1], tuple(sides[2:]), resolve_hypothesis(entry), entry.get("overlap")
    )
    if all_read and len(set(named)) == len(named):
        _check_overlap(contrast, at, stories, materials)
    return contrast


def _must_open(experiment: str, sources: Sources) -> bool:
    """Whether it is archived, locked, or stored by a release that allowed any overlap.

    Such a study still runs, and its significant results on that contrast are inconclusive.
    """
    frozen = sources.confined or (sources.directory / LOCK).exists()
    return frozen or experiment in stored_by_release(sources.directory).experiments


def _check_overlap(
    contrast: Contrast, at: KeyPath, stories: Sequence[Story], materials: Materials
) -> None:
    listed = [(story.name, it) for story in stories for it in story.propositions]
    both = [(story, it.id) for story, it in listed if on_both_sides(it.tags, contrast)]
    unsettled = both and not settled(contrast, (it.tags for _, it in listed)).overlap
    if unsettled and not _must_open(str(at[1]), materials.sources):
        story, first = both[0]
        others = f", as do {len(both) - 1} more" if len(both) > 1 else ""
        materials.config.complain(
            at,
            f"Proposition {first} of '{story}' has tags of both sides{others}, and neither side's "
            "tags lie within the other's.",
            "Say where such a proposition counts: add `overlap: neither` to leave it out, or "
            "focal, reference or both.",
        )
