"""Designs that run, but cannot answer their question well."""

import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches

from retold.kinds.chain.arrangements import least_p
from retold.kinds.chain.covariates import as_number
from retold.kinds.chain.design import ChainExperiment, Contrast, MeasureTest
from retold.kinds.chain.flaws import Flaws, Listed, flaws_of, sided
from retold.kinds.chain.measure_pairs import pairs
from retold.kinds.chain.measures.measurer import measurer_of
from retold.kinds.chain.overlap import settled
from retold.kinds.chain.traits import listed_in
from retold.reading.values import is_missing
from retold.study.analysis import Analysis
from retold.study.pools import Pool, pools_of
from retold.study.reach import PlannedTest
from retold.study.records import RESOLUTION_TAGS, Condition, Story, Study
from retold.study.schema import Violation

FEW_PROPOSITIONS = 12
FEW_STATEMENTS = 6
FEW_STORIES = 6
FEW_POPULATIONS = 5
# With fewer on a side, hardly any shuffle of the labels can reach 0.05.
FEW_EPISODES = 4
# A tag that more propositions have is taken to be meant.
RARE_TAG = 2
BY_PROPOSITION = ("propositions", "adjusted")
BY_CHAIN = ("chains", "paper", "glmm")
MATCH = {
    "length": "Match the two sides, since longer propositions may be kept for their length.",
    "position": "Spread both through the story, and list propositions in story order.",
}


def weaknesses_of(name: str, design: ChainExperiment, study: Study) -> Iterator[Violation]:
    stories = [study.stories[story] for story in design.stories]
    listed = listed_in(design, study)
    for weak in (
        *_chains(name, design, study),
        *_populations(name, design, study),
        *_misspelt_tags(design, stories),
        *_covariates(name, design, listed, study.analysis),
    ):
        yield Violation((), *weak)
    for key, contrast in design.contrasts.items():
        contrast = settled(contrast, (it.tags for it in listed))
        flaws = flaws_of(listed, contrast, study.analysis.covariates)
        for weak in (
            *_too_few(f"{name}/{key}", contrast, listed, design.selects, study.analysis),
            *_flawed(f"{name}/{key}", contrast, flaws),
        ):
            yield Violation(("contrasts", key), *weak)


def planned_tests(name: str, design: ChainExperiment, study: Study) -> Iterator[PlannedTest]:
    listed, analysis = listed_in(design, study), study.analysis
    pools, method = pools_of(name, design, analysis), analysis.primary_method

    def places(cells: Iterable[Condition], factor: str = "") -> Iterable[Condition | Pool]:
        """The cells of a pool have one test, unless it compares levels of the pooled factor."""
        pool_of = {cell: it for it in pools if factor not in it.levels for cell in it.cells}
        return {(it.model, it.name): it for it in (pool_of.get(c, c) for c in cells)}.values()

    for key, contrast in design.contrasts.items():
        test = PlannedTest(key, "")
        if method in BY_PROPOSITION:
            test = _by_shuffling(key, contrast, listed, analysis)
        elif method in BY_CHAIN and _has_one_chain(design):
            test = test._replace(obstacle="Its method needs two chains.", fix="Add chains.")
        for place in places(design.conditions):
            # A pooled or adjusted test is Student's, whose p-value can be smaller than a shuffle's.
            by_t = isinstance(place, Pool) or method == "adjusted"
            least = 0 if by_t and test.least_p <= analysis.alpha else test.least_p
            yield test._replace(model=place.model, least_p=least)
    for key, measured in design.measure_tests.items():
        homes = [it.home for it in pairs(design, measured)] if measured.factor else design.cells()
        test = _over_steps(key, measured, design, study)
        yield from (test._replace(model=it.model) for it in places(homes, measured.factor))


def _over_steps(key: str, test: MeasureTest, design: ChainExperiment, study: Study) -> PlannedTest:
    """A change or a difference, which one story may be unable to test."""
    if len({design.families.get(story, story) for story in design.stories}) > 1:
        return PlannedTest(key, "")
    if test.contrast:
        contrast = design.contrasts[test.contrast]
        return _by_shuffling(key, contrast, listed_in(design, study), study.analysis)
    if measurer_of(design.measures[test.measure]).between_chains:
        tied = f"'{test.measure}' ties a story's chains to each other."
        return PlannedTest(key, "", fix="Add stories.", obstacle=tied)
    obstacle = "It has one chain of one story." if _has_one_chain(design) else ""
    return PlannedTest(key, "", fix="Add chains or stories.", obstacle=obstacle)


def _has_one_chain(design: ChainExperiment) -> bool:
    return design.chains < 2 and any(cell.template for cell in design.conditions)


def _by_shuffling(
    key: str, contrast: Contrast, listed: Sequence[Listed], analysis: Analysis
) -> PlannedTest:
    """The permutation test over propositions or episodes."""
    own = sided(listed, settled(contrast, (it.tags for it in listed)))
    members = [(it.family, it.episode or (it.id,), side) for it, side in own]
    one, other = (len({it[:2] for it in members if it[2] == side}) for side in (True, False))
    unit = "episodes" if any(it.episode for it, _ in own) else "propositions"
    least, size = least_p(members), f"{one} against {other} {unit}"
    if (floor := 1 / (1 + analysis.resamples)) > least and min(one, other) > 1:
        size = f"{analysis.resamples:,} resamples"
        return PlannedTest(key, "", floor, size, "Raise analysis.resamples.")
    lonely = min(one, other) < 2 and least <= analysis.alpha
    fix = f"Add {unit} or stories: more chains do not make up for them."
    obstacle = f"Each side needs at least two {unit}." if lonely else ""
    return PlannedTest(key, "", least, size, fix, obstacle)


def _chains(name: str, experiment: ChainExperiment, study: Study) -> Iterator[tuple[str, str]]:
    if not experiment.contrasts and not experiment.measures:
        yield f"'{name}' has no contrasts, so nothing is tested.", "Add one under `contrasts`."
    families = {experiment.families.get(story, story) for story in experiment.stories}
    if experiment.contrasts and study.analysis.primary_method == "stories" and len(families) < 2:
        cause = f"'{name}' has one story, so the `stories` test cannot decide its hypotheses."
        yield cause, "Add stories, or choose another analysis.primary_method."
    if experiment.measure_tests and 1 < (stories := len(families)) < FEW_STORIES:
        cause = f"'{name}' tests a change or a difference over its stories, and has only {stories}."
        yield cause, f"Aim for {FEW_STORIES} or more: more chains do not make up for it."
    for condition in experiment.conditions:
        temperatures = [
            study.models[model].settings.get("temperature")
            if condition.temperature is None
            else condition.temperature
            for model in condition.relay
        ]
        if experiment.chains > 1 and all(temperature == 0 for temperature in temperatures):
            cause = (
                f"'{name}' runs {experiment.chains} chains of '{condition.model}' at "
                "temperature 0, so they will be near copies and not replications."
            )
            yield cause, "Raise the temperature, or add stories in place of chains."


def _populations(name: str, design: ChainExperiment, study: Study) -> Iterator[tuple[str, str]]:
    if not design.population or not any(cell.template for cell in design.conditions):
        return
    if design.measure_tests and len(design.stories) == 1 and 1 < design.chains < FEW_POPULATIONS:
        cause = f"'{name}' tests a measure over its populations, and has only {design.chains}."
        yield cause, f"Raise `chains` to {FEW_POPULATIONS}: more agents do not make up for it."
    for key, network in design.population.networks.items():
        if idle := [it for it, own in zip(network.names, network.reads, strict=True) if not own]:
            others = f", like {len(idle) - 1} more" if idle[1:] else ""
            cause = f"In '{key}', agent {idle[0]} reads nobody{others}, so it writes only once."
            yield cause, "In each row `to` reads `from`. A link that goes both ways takes two rows."
    if not any(study.stories[it].text for it in design.stories):
        for key in (k for k, it in design.measures.items() if measurer_of(it).needs_source):
            yield f"'{name}' has no story, so '{key}' will have no values.", "Remove that measure."


def _misspelt_tags(
    experiment: ChainExperiment, stories: Sequence[Story]
) -> Iterator[tuple[str, str]]:
    """Tags that no contrast uses, and that look like a slip for one that does."""
    used = {
        tag
        for contrast in experiment.contrasts.values()
        for side in (contrast.focal, contrast.reference, *contrast.alongside)
        for tag in side
    }
    for story in stories:
        ids: dict[str, list[str]] = {}
        for proposition in story.propositions:
            for tag in set(proposition.tags) - used:
                ids.setdefault(tag, []).append(proposition.id)
        for tag, own in sorted(ids.items()):
            near = [part for part in re.split(r"[./+&]", tag) if part.strip("_") in used]
            if len(own) <= RARE_TAG:
                near += get_close_matches(tag, used, n=1, cutoff=0.85)
            if near:
                cause = (
                    f"In '{story.name}', proposition {own[0]} has the tag '{tag}', which no "
                    "contrast uses."
                )
                yield cause, f"Did you mean '{near[0].strip('_')}'? Join several tags with |."


def _covariates(
    name: str, design: ChainExperiment, listed: Sequence[Listed], analysis: Analysis
) -> Iterator[tuple[str, str]]:
    used = [it for contrast in design.contrasts.values() for it, _ in sided(listed, contrast)]
    for covariate in analysis.covariates:
        cells = [(it, it.traits.get(covariate, "")) for it in used]
        blank = [it for it, cell in cells if is_missing(cell)]
        words = [
            (it, cell) for it, cell in cells if not is_missing(cell) and as_number(cell) is None
        ]
        if 0 < len(blank) < len(used):
            cause = (
                f"In '{name}', proposition {blank[0].id} of '{blank[0].story}' has no "
                f"{covariate}, so the `adjusted` test leaves it out, and any others like it."
            )
            yield cause, "Fill in that column."
        if 0 < len(words) < len(used) - len(blank):
            it, cell = words[0]
            cause = (
                f"In '{it.story}', the {covariate} of proposition {it.id} is {cell[:40]!r}. That "
                "is no number, so every value in the column is taken as a category."
            )
            yield cause, "Make it a number, or leave it blank."


def _too_few(
    name: str, contrast: Contrast, listed: Sequence[Listed], selection: bool, analysis: Analysis
) -> Iterator[tuple[str, str]]:
    test = _by_shuffling(name, contrast, listed, analysis)
    # A contrast that cannot be tested at all has its own warning.
    hopeless = test.obstacle or test.least_p > analysis.alpha
    if hopeless and analysis.primary_method in BY_PROPOSITION:
        return
    if contrast.focal[0] in RESOLUTION_TAGS:
        return
    members = sided(listed, contrast)
    sides = [[it for it, focal in members if focal == side] for side in (True, False)]
    counts = [len({(it.story, it.id) for it in side}) for side in sides]
    units = [len({(it.family, it.episode or (it.id,)) for it in side}) for side in sides]
    few = FEW_STATEMENTS if selection else FEW_PROPOSITIONS
    if min(counts) < few:
        cause = f"'{name}' has too few propositions ({counts[0]} against {counts[1]})."
        yield cause, f"Aim for {few} or more a side: more chains do not make up for it."
    elif min(units) < FEW_EPISODES:
        cause = f"'{name}' has too few episodes to test ({units[0]} against {units[1]})."
        yield cause, "An episode is one piece of evidence, however long. Add episodes or stories."


def _flawed(name: str, contrast: Contrast, flaws: Flaws) -> Iterator[tuple[str, str]]:
    if flaws.overlap:
        yield (
            f"In '{name}', {flaws.overlap}, so a significant result will be inconclusive.",
            "Set `overlap` to neither, focal, reference or both.",
        )
    for covariate, how in flaws.confounds:
        yield (
            f"'{name}' is confounded with {covariate} ({how}).",
            MATCH.get(covariate, "Match the two sides.")
            + " Or let the `adjusted` test decide, with analysis.primary_method.",
        )
    if flaws.runs:
        yield (
            f"In '{name}', {flaws.runs}. Passages are kept or lost whole, and fake effects.",
            "Name each passage in a column `episode`, or mix the two sides through the story.",
        )
    if flaws.versions:
        yield (
            f"In '{name}', {flaws.versions}. Any other difference will pass for the effect.",
            "Give each version half of each side, and swap the halves in the other.",
        )
