"""Whether an item's version changes the answer, and whether models or people differ in that."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd

from retold.kinds.survey.analysis.item_tests import described, effect
from retold.kinds.survey.analysis.mixed import mixed_effect
from retold.kinds.survey.analysis.outcomes import Outcomes, outcomes_of
from retold.kinds.survey.analysis.position import (
    POSITION,
    allowing_for_position,
    chose_first,
    due_to_position,
)
from retold.kinds.survey.design import RANK, SurveyExperiment
from retold.kinds.survey.reach import planned_test
from retold.statistics.conclusions import adjusted
from retold.statistics.effects import effect_row
from retold.statistics.frames import Cell, flags, split
from retold.statistics.plan import AnalysisPlan
from retold.statistics.pooling import UnitValues
from retold.study.pools import Pool, pools_of
from retold.study.reach import out_of_reach
from retold.study.records import Condition
from retold.tables.columns import TableRow

INPUTS = ("conditions", "answers")
SCOPES = {"items": "on items like these", "repeats": "for this one item"}
# Items whose typical answers differ by more than this factor are not on one scale.
SCALES_APART = 10


def analyse(tables: Mapping[str, pd.DataFrame], plan: AnalysisPlan) -> dict[str, pd.DataFrame]:
    answers = tables["answers"]
    by_cell = {Cell(*key): own for key, own in split(answers, *Cell._fields)}
    rows: dict[str, list[TableRow]] = defaultdict(list)
    for name, design in plan.experiments.items():
        assert isinstance(design, SurveyExperiment)
        cells = {Cell(name, it.model, it.name): it for it in design.conditions}
        own = {cell: by_cell.get(cell, answers.iloc[:0]) for cell in cells}
        simulated = {cell: is_simulated(own[cell]) for cell in cells}
        pairs = list(comparable(design, list(cells), pools_of(name, design, plan.analysis)))
        for key, contrast in design.contrasts.items():
            found = {it: outcomes_of(own[it], design, contrast, plan.analysis) for it in cells}
            doubts = {}
            for cell, outcomes in found.items():
                place = {**cell._asdict(), "contrast": key, "simulated": simulated[cell]}
                effects = list(effect_rows(cell, key, outcomes, own[cell], cells[cell], plan))
                doubts[cell] = effects[0]["by_unit"].doubts
                rows["effects"] += effects
                rows["survey_items"] += [place | it for it in item_rows(outcomes)]
            for one, other in pairs:
                gap = effect([found[one], found[other]], plan.analysis.alpha)
                for doubt in (doubts[one] or doubts[other]) if gap.p <= plan.analysis.alpha else ():
                    gap = gap.doubting(*doubt)
                rows["survey_comparisons"].append(
                    {**one._asdict(), "contrast": key, "scale": found[one].scale, **gap.row()}
                    | {"other_model": other.model, "other_condition": other.condition}
                    | {"simulated": simulated[one] or simulated[other]}
                )
    frames = {name: pd.DataFrame(table) for name, table in rows.items() if table}
    if (comparisons := frames.get("survey_comparisons")) is not None:
        comparisons["p_holm"] = adjusted(comparisons, "experiment")
    return frames | {"survey_versions": versions(answers)}


def is_simulated(answers: pd.DataFrame) -> bool:
    return bool(flags(answers["simulated"]).any())


def effect_rows(
    place: Cell,
    key: str,
    outcomes: Outcomes,
    answers: pd.DataFrame,
    cell: Condition,
    plan: AnalysisPlan,
) -> Iterator[TableRow]:
    """The row that decides, and then the mixed model's."""
    design, analysis, simulated = outcomes.design, plan.analysis, is_simulated(answers)
    row = partial(effect_row, place, key, coder="answer", simulated=simulated, scale=outcomes.scale)
    result = described(effect([outcomes], analysis.alpha), outcomes).noting(on_sizes(outcomes))
    if result.status == "ok":
        best = planned_test(place.experiment, design, key, cell, outcomes.copies, analysis)
        reason = best.obstacle or out_of_reach(best.least_p, analysis.alpha, best.size)
        result = result.untestable(reason)
    pull = due_to_position(answers, outcomes, cell, result.estimate)
    result, doubts = allowing_for_position(result, pull, analysis.alpha), [POSITION] if pull else []
    extremes = None
    if not outcomes.valid.all():
        least, most = outcomes.extremes()
        extremes = least.differences, most.differences
    units = UnitValues(outcomes.items, outcomes.differences, outcomes.item_scale, extremes, doubts)
    yield row(result, method=outcomes.method, scope=scope(outcomes, cell), by_unit=units)
    if outcomes.method == "items":
        method, scale = ("glmm", "logit") if outcomes.binary else ("lmm", outcomes.scale)
        yield row(mixed_effect(outcomes, plan), method=method, scale=scale, engine=analysis.engine)


def scope(outcomes: Outcomes, cell: Condition) -> str:
    design, items = outcomes.design, set(outcomes.items)
    moved = all(design.moving(it) > 1 for it in design.wordings if it.item in items)
    fixed = outcomes.binary and cell.model not in design.recorded and not moved
    return SCOPES[outcomes.method] + (", with the options as ordered" if fixed else "")


def on_sizes(outcomes: Outcomes) -> str:
    if outcomes.design.answer.form != "number" or outcomes.ranked:
        return ""
    typical = pd.Series(np.abs(outcomes.given)).groupby(outcomes.item).median()
    if not typical.max() > SCALES_APART * typical.min():
        return ""
    return (
        "The items' numbers differ so much in size that a few of them decide the mean. "
        f"`outcome: {RANK}` would give each item the same weight."
    )


def item_rows(outcomes: Outcomes) -> Iterator[TableRow]:
    for item, focal, reference in zip(outcomes.items, *outcomes.sides, strict=True):
        if not np.isnan(focal):
            yield {"item": item, "focal": focal, "reference": reference} | {
                "difference": focal - reference
            }


def versions(answers: pd.DataFrame) -> pd.DataFrame:
    counted = answers.assign(invalid=~flags(answers["valid"]), first=chose_first(answers))
    return counted.groupby([*Cell._fields, "version"], observed=True, as_index=False).agg(
        asked=("invalid", "size"),
        invalid=("invalid", "sum"),
        first_position=("first", "mean"),
        p_outside=("p_outside", "mean"),
        simulated=("simulated", "any"),
    )


def comparable(
    design: SurveyExperiment, cells: Sequence[Cell], pools: Sequence[Pool]
) -> Iterator[tuple[Cell, Cell]]:
    """Cells that share their model or their condition, and every cell with each recorded one.

    A pooled cell is not compared with the same model's other cells: its pool says how they vary.
    """
    pooled = {pool.model for pool in pools}
    for one, other in combinations(sorted(cells, key=lambda it: it.model in design.recorded), 2):
        if one.model == other.model:
            if one.model not in pooled:
                yield one, other
        elif one.condition == other.condition or other.model in design.recorded:
            yield one, other


def refit_data(experiments: Mapping[str, SurveyExperiment]) -> object:
    """What refit.R needs beside the tables."""
    return {
        name: {
            key: {"focal": it.focal, "reference": it.reference, "outcome": it.outcome}
            | {"items": sorted(design.items_of(it))}
            for key, it in design.contrasts.items()
        }
        for name, design in experiments.items()
    }
