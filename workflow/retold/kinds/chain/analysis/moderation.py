"""A contrast's effect at each level of a factor, and whether it differs between levels."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import comb

import numpy as np
from msgspec import structs

from retold.kinds.chain.analysis.cautions import doubted, within
from retold.kinds.chain.analysis.cells import CodedCell, CodedExperiment
from retold.kinds.chain.analysis.differences import (
    difference_test,
    doubts_of_a_difference,
    mean_of,
    other_scales,
    weighted_sum,
)
from retold.kinds.chain.analysis.evidence import CORRECTED, Evidence
from retold.kinds.chain.analysis.gaps import Gaps
from retold.kinds.chain.analysis.propositions import GAP, propositions_effect
from retold.kinds.chain.analysis.sides import Members
from retold.kinds.chain.measure_pairs import FACTORS
from retold.statistics.estimate import Estimate, generator
from retold.statistics.permutation import Scores
from retold.statistics.plan import AnalysisPlan
from retold.study.records import DEFAULT_CONDITION
from retold.tables.columns import TableRow


@dataclass(frozen=True)
class Moderation:
    levels: list[TableRow]
    test: TableRow


@dataclass(frozen=True)
class Compared:
    # For each level, its cells' scores.
    scores: dict[str, list[Scores]]
    # For each level, what its missing codes could do to its effect.
    gaps: dict[str, Gaps]
    method: str
    provisional: bool
    caution: str


def moderations(experiment: CodedExperiment, plan: AnalysisPlan) -> Iterator[Moderation]:
    for factor in FACTORS:
        own = cells_for(factor, experiment.cells)
        if len({cell.levels[factor] for cell in own}) < 2:
            continue
        coders = sorted({coder for cell in own for coder in cell.grids})
        crossed = {coder: crossed_cells(own, factor, coder) for coder in coders}
        comparable = {coder: cells for coder, cells in crossed.items() if len(cells) > 1}
        for contrast in experiment.sides:
            for coder, cells in (comparable or {plan.automatic_coder: {}}).items():
                found = moderation(experiment, contrast, coder, factor, cells, plan)
                if left_out := {c.levels[factor] or DEFAULT_CONDITION for c in own} - set(cells):
                    names = f"Left out, with no comparable codes: {', '.join(sorted(left_out))}."
                    found.test["note"] = f"{found.test['note']} {names}".strip()
                yield found


def cells_for(factor: str, cells: Sequence[CodedCell]) -> list[CodedCell]:
    """Recorded outputs are only ever a level of `model`.

    They are compared with live models that have one setting of the other factors. Where there
    are several, nothing says which of them the recording matches.
    """
    live = [cell for cell in cells if not cell.recorded]
    if factor != "model":
        return live
    if len({cell.cell.condition for cell in live}) != 1:
        return list(cells)
    return [replace(cell, levels=live[0].levels | {"model": cell.cell.model}) for cell in cells]


def crossed_cells(
    cells: Sequence[CodedCell], factor: str, coder: str
) -> dict[str, list[CodedCell]]:
    """Each level's cells, keeping only settings of the other factors that every level has."""
    coded = [cell for cell in cells if coder in cell.grids and coder not in cell.samples]
    by_level: dict[str, dict[tuple[str, ...], CodedCell]] = {}
    for cell in [cell for cell in coded if not cell.recorded] or coded:
        others = tuple(level for name, level in cell.levels.items() if name != factor)
        by_level.setdefault(cell.levels[factor] or DEFAULT_CONDITION, {})[others] = cell
    return {
        level: shared
        for level, own in by_level.items()
        if (shared := [own[key] for key in own if all(key in it for it in by_level.values())])
    }


def moderation(
    experiment: CodedExperiment,
    contrast: str,
    coder: str,
    factor: str,
    cells: Mapping[str, Sequence[CodedCell]],
    plan: AnalysisPlan,
) -> Moderation:
    sides = experiment.sides[contrast]
    members = sides.members
    identity = {"experiment": experiment.name, "contrast": contrast, "coder": coder}
    identity["factor"] = factor
    evidence = {
        level: [Evidence(contrast, sides, cell, plan) for cell in own]
        for level, own in cells.items()
    }
    codes = codes_to_compare(evidence, coder)
    scores = {level: mean_of(own) for level, own in codes.scores.items()}

    def shuffles(level: str) -> np.random.Generator:
        """A level of one cell is that cell's own test in `effects`, and must give the same p."""
        only, *others = evidence[level]
        if others:
            return generator(plan.seed, *identity.values(), level)
        row = only.check if codes.method == CORRECTED and only.check else (coder, codes.method)
        return generator(plan.seed, *only.cell.cell, contrast, *row)

    effects = {
        level: codes.gaps[level].bounding(
            propositions_effect(members, own, plan.analysis, shuffles(level)), plan.analysis.alpha
        )
        for level, own in scores.items()
    }
    simulated = {level: any(cell.simulated for cell in own) for level, own in cells.items()}
    rng = generator(plan.seed, *identity.values())
    levels = list(scores.values())
    test, scales = difference_test(members, levels, plan.analysis, rng), {}
    if test.p <= plan.analysis.alpha:
        scales = other_scales(members, levels, plan.analysis, rng)
        test = doubted(test, doubts_of_a_difference(sides, levels, scales, plan.analysis))
        ranked = extremes(effects)
        high, low = ranked["highest"], ranked["lowest"]
        if any(missing := codes.gaps[high].minus(codes.gaps[low])):
            gap = weighted_sum([scores[high], scores[low]], [1, -1])
            widest = propositions_effect(members, gap, plan.analysis, rng, GAP)
            widest = missing.bounding(widest, plan.analysis.alpha, most=2)
            test = test.doubting(widest.caution, widest.would_settle)
        test = test.doubting(codes.caution, "Go by the row for the person's codes.")
    shared = {**identity, "method": codes.method, "provisional": codes.provisional}
    return Moderation(
        [
            {**shared, **effect.row(), "level": level, "simulated": simulated[level]}
            for level, effect in effects.items()
        ],
        {
            **shared,
            **scales,
            **test.row(),
            **extremes(effects),
            **spread_interval(members, codes, extremes(effects), plan, identity),
            "levels": len(cells),
            "scope": within(members),
            "exploratory": sides.contrast.hypothesis.exploratory,
            "simulated": any(simulated.values() or (c.simulated for c in experiment.cells)),
        },
    )


def spread_interval(
    members: Members,
    codes: Compared,
    ranked: TableRow,
    plan: AnalysisPlan,
    identity: Mapping[str, str],
) -> TableRow:
    """The highest and the lowest level were picked by the data, so all pairs share alpha."""
    if not ranked:
        return {}
    high, low = ranked["highest"], ranked["lowest"]
    alpha = plan.analysis.alpha / comb(len(codes.scores), 2)
    gap = weighted_sum([mean_of(codes.scores[it]) for it in (high, low)], [1, -1])
    rng = generator(plan.seed, *identity.values())
    result = propositions_effect(
        members, gap, structs.replace(plan.analysis, alpha=alpha), rng, GAP
    )
    result = codes.gaps[high].minus(codes.gaps[low]).bounding(result, alpha, most=2)
    return {"ci_low": result.ci_low, "ci_high": result.ci_high}


def codes_to_compare(evidence: Mapping[str, Sequence[Evidence]], coder: str) -> Compared:
    """A coder may miss more under one prompt than another, so people's corrections come first."""
    cells = [it for own in evidence.values() for it in own]
    automatic = any(it.is_automatic(coder) for it in cells)
    checked = automatic and all(it.check for it in cells)
    # Someone who coded every level has a row of their own.
    person = cells[0].person if checked and len({it.person for it in cells}) == 1 else None
    corrected = checked and not person and coder == cells[0].plan.automatic_coder

    def row(cell: Evidence) -> tuple[str, str]:
        return cell.check if corrected and cell.check else (coder, "propositions")

    def scores(cell: Evidence) -> Scores:
        found = cell.scores(*row(cell))
        assert found is not None
        return found

    def gaps(own: Sequence[Evidence]) -> Gaps:
        return Gaps(*np.mean([it.gaps(*row(it)) for it in own], axis=0))

    return Compared(
        {level: list(map(scores, own)) for level, own in evidence.items()},
        {level: gaps(own) for level, own in evidence.items()},
        CORRECTED if corrected else "propositions",
        automatic and not (corrected or person),
        f"This may be the {coder} coder's doing, and {person} coded every level." if person else "",
    )


def extremes(effects: Mapping[str, Estimate]) -> TableRow:
    ranked = sorted(
        (it.estimate, level) for level, it in effects.items() if not np.isnan(it.estimate)
    )
    if len(ranked) < 2:
        return {}
    (least, lowest), (most, highest) = ranked[0], ranked[-1]
    return {"highest": highest, "lowest": lowest, "spread": most - least}
