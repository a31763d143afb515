"""The scenarios of a chain or selection experiment, each with the test that would decide it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, replace
from functools import partial
from typing import NamedTuple

import msgspec
import numpy as np
import pandas as pd

from retold.errors import Problem, RetoldError
from retold.kinds.chain.analysis.adjusted import Covariates, adjusted_effect
from retold.kinds.chain.analysis.cells import CodedExperiment, coded_experiments
from retold.kinds.chain.analysis.chains import over_chains
from retold.kinds.chain.analysis.evidence import Evidence
from retold.kinds.chain.analysis.propositions import propositions_effect, score
from retold.kinds.chain.analysis.sides import PRESENT, members_of
from retold.kinds.chain.analysis.stories import stories_effect
from retold.kinds.chain.design import ChainExperiment
from retold.kinds.chain.network.power import measure_scenarios
from retold.kinds.chain.power.calibration import Profile, calibrate, profile_of
from retold.kinds.chain.power.enlargements import Enlargement, enlargements
from retold.kinds.chain.power.people import FEWEST, checked, decisions_needed, rounded, sample_sizes
from retold.kinds.chain.power.retelling import (
    SENSITIVITY,
    SPECIFICITY,
    Design,
    Retelling,
    draw,
    miscoded,
)
from retold.kinds.chain.tables.design import propositions_table
from retold.kinds.chain.traits import listed_in
from retold.statistics.estimate import Estimate
from retold.statistics.plan import AnalysisPlan
from retold.statistics.power.scenario import (
    AS_DESIGNED,
    DEFAULT_EFFECT,
    Scenario,
    as_predicted,
    described,
    family_size,
    stated_effect,
    thin_pilot,
)
from retold.study.analysis import Analysis
from retold.study.pools import places_tested
from retold.study.records import Hypothesis, Study
from retold.tables.columns import TableRow

# The share kept, and the share of ambiguous details that end one given way, with no pilot.
RETENTION, RESOLVED = 0.5, 0.25
# The SD of appeal, in logits: about the median of the 2023 study's retellings, and its selections.
RETOLD_SPREAD, SELECTED_SPREAD = 4.5, 1.5
# For the `stories` test: the SD of the stories' biases, as a share of their mean.
STORIES_DIFFER = 0.5
NEAR_ENOUGH = 0.02


class Pilot(NamedTuple):
    profile: Profile
    # Whether an automatic coder's errors are in the profile.
    automatic: bool


def designs_of(study: Study, experiment: ChainExperiment) -> dict[str, Design]:
    propositions, listed = propositions_table(study, {"": experiment}), listed_in(experiment, study)
    sides = {name: members_of(propositions, it) for name, it in experiment.contrasts.items()}
    return {
        name: Design(
            members,
            pd.factorize(propositions["story"])[0],
            experiment.chains,
            experiment.steps,
            experiment.selects,
            Covariates.of(members, listed, study.analysis.covariates).values,
        )
        for name, members in sides.items()
    }


def scenarios(
    study: Study,
    name: str,
    effect: float | None,
    tables: Mapping[str, pd.DataFrame] | None,
    only: str = "",
) -> Iterator[Scenario]:
    """Of every contrast, or `only` of that one on tags."""
    experiment = study.experiments[name]
    plan = AnalysisPlan(study.seed, study.analysis, {name: experiment}, study.coder.kind)
    assert isinstance(experiment, ChainExperiment)
    yield from measure_scenarios(study, name, effect, tables)
    if not experiment.contrasts:
        return
    coded = coded_experiments(tables, plan)[0] if tables is not None else None
    automatic = is_automatic(experiment)
    shares = sample_shares(study, name) if automatic else {}
    for key, design in designs_of(study, experiment).items():
        if only not in ("", key):
            continue
        if design.members.focal.all() or not design.members.focal.any():
            raise RetoldError(Problem(f"No proposition stands on one side of '{key}'."))
        contrast, pilot = experiment.contrasts[key], pilot_of(coded, key, plan) if coded else None
        analysis = quicker(study.analysis, family_size(study, name, key))
        stated = stated_effect(effect, contrast.hypothesis)
        target = target_for(design, contrast.hypothesis, stated, pilot)
        model, reached = calibrate(design, target, assumed(design, analysis))
        missed = abs(reached.effect - target.effect) > NEAR_ENOUGH
        if missed and effect is not None:
            cause = f"In '{name}', the simulation cannot give '{key}' an effect of {effect:g}."
            raise RetoldError(Problem(cause, f"It reaches about {reached.effect:.2f}."))
        # An effect that a coder measured has been through its errors already.
        measured = pilot is not None and pilot.automatic and stated is None
        design = replace(design, miscoded=automatic and not measured)
        true = reached.effect if missed else target.effect
        planner = None
        if automatic:
            level = analysis.alpha / family_size(study, name, key)
            planner = Planner(model, analysis, true, level, *shares[key])
        said = assumptions(design, model, reached, pilot, study.analysis)
        if experiment.population:
            said += " Each population is simulated as one chain, so its power is understated."
        shared = described(study, name, key, analysis.primary_method, true, said)
        larger = enlargements(design, contrast, experiment, study)
        for (raised, times, own, remedy, how), people in planned(larger, planner):
            change = {"raised": raised, "times": times, "remedy": remedy, "how": how, **people}
            yield Scenario(
                {**shared, **change, "chains": own.chains, "propositions": own.propositions},
                partial(trial, own, model, analysis),
                cost=700
                + (0.25 if own.decisions else 0.06) * own.codes
                + 0.04 * analysis.resamples * len(own.members),
            )


def is_automatic(experiment: ChainExperiment) -> bool:
    return experiment.needs_coding() and any(it.template for it in experiment.conditions)


def sample_shares(study: Study, name: str) -> dict[str, tuple[float, int]]:
    """For each contrast: the share of the study's decisions that one test of it gets, and how many
    cells that test pools."""
    coded = {
        key: it
        for key, it in study.experiments.items()
        if isinstance(it, ChainExperiment) and is_automatic(it)
    }
    sizes = {key: sample_sizes(designs_of(study, it)) for key, it in coded.items()}
    whole = sum(sizes[key][1] * len(it.conditions) for key, it in coded.items())
    cells = len(coded[name].conditions) // places_tested(name, coded[name], study.analysis)
    return {
        key: (cells * size / whole if size else 1, cells) for key, size in sizes[name][0].items()
    }


class Planner(NamedTuple):
    """Turns what one test needs of people into a number for the whole study."""

    model: Retelling
    analysis: Analysis
    effect: float
    # The p-value that the test must reach.
    level: float
    # As `sample_shares` gives them.
    share: float
    cells: int

    def needed(self, design: Design) -> int:
        # Only standard errors are read, which do not rest on the rearrangements.
        analysis = msgspec.structs.replace(
            self.analysis, primary_method="propositions", resamples=39
        )
        own = decisions_needed(
            design,
            self.model,
            self.effect,
            self.level,
            lambda exact, rng: trial(exact, self.model, analysis, rng),
        )
        return rounded(max(own, FEWEST * self.cells) / self.share)


def planned(
    designs: Sequence[Enlargement], planner: Planner | None
) -> Iterator[tuple[Enlargement, TableRow]]:
    """Each design with people's check of it, and the columns that say how large that is.

    The check is of the size that the design needs. As designed, the config's size comes first.
    """
    if planner is None:
        yield from ((it, {}) for it in designs)
        return
    given, needed = planner.analysis.decisions, planner.needed(designs[0].design)

    def with_check(it: Enlargement, decisions: int) -> tuple[Enlargement, TableRow]:
        own = replace(it.design, decisions=max(1, round(decisions * planner.share)))
        return it._replace(design=own), {"decisions": decisions, "decisions_needed": needed}

    for it in designs:
        # The other methods are simulated on the coder's own codes, which is what they are given.
        if not it.design.miscoded or planner.analysis.primary_method != "propositions":
            yield it, {"decisions_needed": needed}
        elif it.raised != AS_DESIGNED:
            yield with_check(it, planner.needed(it.design))
        else:
            yield with_check(it, now := given if isinstance(given, int) else needed)
            if now < needed:
                how, times = f"Set `analysis.decisions` to {needed}.", max(2, round(needed / now))
                more = Enlargement("decisions", times, it.design, "more decisions by people", how)
                yield with_check(more, needed)


def pilot_of(pilot: CodedExperiment, contrast: str, plan: AnalysisPlan) -> Pilot:
    """The mean over the pilot's cells, each by the coder that would decide it."""
    members, profiles, automatic = pilot.sides[contrast].members, [], False
    for cell in pilot.cells:
        evidence = Evidence(contrast, pilot.sides[contrast], cell, plan)
        if scores := evidence.scores(coder := evidence.primary[0]):
            coded = ~np.isnan(scores.means)
            if min((coded & members.focal).sum(), (coded & ~members.focal).sum()) > 1:
                scores = scores.where(coded)
                profile = profile_of(members.where(coded), scores.means, scores.deviations)
                profiles.append(astuple(profile))
                automatic |= evidence.is_automatic(coder)
    if not profiles:
        raise thin_pilot("codes", pilot.name, contrast)
    return Pilot(Profile(*map(float, np.mean(profiles, axis=0))), automatic)


def target_for(
    design: Design, hypothesis: Hypothesis, stated: float | None, pilot: Pilot | None
) -> Profile:
    retention = RETENTION if (design.members.outcome == PRESENT).all() else RESOLVED
    known = pilot.profile if pilot else Profile(as_predicted(DEFAULT_EFFECT, hypothesis), retention)
    return known if stated is None else replace(known, effect=stated)


def assumed(design: Design, analysis: Analysis) -> Retelling:
    return Retelling(
        spread=SELECTED_SPREAD if design.selection else RETOLD_SPREAD,
        story_spread=STORIES_DIFFER * (analysis.primary_method == "stories"),
    )


def quicker(analysis: Analysis, tests: int) -> Analysis:
    """Enough rearrangements to resolve Holm's strictest level, and no model that needs R."""
    resamples = min(analysis.resamples, round(max(10, 3 * tests) / analysis.alpha) - 1)
    fitted = analysis.primary_method in ("paper", "glmm")
    method = "propositions" if fitted else analysis.primary_method
    return msgspec.structs.replace(analysis, resamples=resamples, primary_method=method)


def trial(
    design: Design, model: Retelling, analysis: Analysis, rng: np.random.Generator
) -> Estimate:
    kept, members = draw(design, model, rng), design.members
    if design.decisions:
        kept = checked(kept, design, rng)
    elif design.miscoded:
        kept = miscoded(kept, members, rng)
    match analysis.primary_method:
        case "chains":
            sides = [kept[members.focal == it].mean(axis=(0, 2), dtype=float) for it in (1, 0)]
            return over_chains(sides[0] - sides[1], kept[:, 0].size // 2, analysis.alpha)
        case "stories":
            return stories_effect(members, score(kept), analysis.alpha)
        case "adjusted":
            covariates = Covariates((), design.covariates)
            return adjusted_effect(members, score(kept), covariates, analysis.alpha)
    return propositions_effect(members, score(kept), analysis, rng)


def assumptions(
    design: Design, model: Retelling, reached: Profile, pilot: Pilot | None, analysis: Analysis
) -> str:
    source = "As in the pilot" if pilot else "By assumption"
    said = [
        f"{source}, {reached.retention:.0%} is kept on average, and propositions differ in appeal "
        f"with an SD of {model.spread:.1f} logits{'' if pilot else ', as for ChatGPT in 2023'}."
    ]
    if design.miscoded:
        said.append(
            f"The automatic coder finds {SENSITIVITY:.0%} of what is there, and "
            f"wrongly finds {1 - SPECIFICITY:.0%} of what is not. People make no errors."
        )
    if model.story_spread:
        said.append("The stories' biases vary, with an SD of half their mean.")
    if analysis.primary_method in ("paper", "glmm"):
        said.append(
            f"The {analysis.primary_method} model, which decides, is not simulated: a result of "
            "it is inconclusive unless this test confirms it."
        )
    return " ".join(said)
