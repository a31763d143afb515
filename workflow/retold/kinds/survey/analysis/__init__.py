"""Each contrast of a survey in each place, how the places differ in it, and the cells' means."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from retold.kinds.survey.analysis.item_tests import described, effect, for_pooling
from retold.kinds.survey.analysis.means import cell_means, side_means
from retold.kinds.survey.analysis.mixed import CEILING, for_refit, in_log_odds, mixed_effect
from retold.kinds.survey.analysis.observed import Observed
from retold.kinds.survey.analysis.outcomes import Outcomes, outcomes_of
from retold.kinds.survey.analysis.position import POSITION, allowing_for_position, due_to_position
from retold.kinds.survey.contrasts import RANK
from retold.kinds.survey.contrasts_layout import Layout
from retold.kinds.survey.contrasts_reach import planned_test
from retold.kinds.survey.design import SurveyExperiment
from retold.statistics.conclusions import adjusted
from retold.statistics.effect_sizes import OF_SHARES
from retold.statistics.effects import effect_row
from retold.statistics.estimate import Estimate
from retold.statistics.frames import Cell, flags, split
from retold.statistics.plan import AnalysisPlan
from retold.statistics.t_tests import beside_student
from retold.study.pools import Pool, pools_of
from retold.study.reach import out_of_reach
from retold.study.records import Condition
from retold.tables.columns import TableRow

INPUTS = ("conditions", "answers")
# Items whose typical answers differ by more than this factor are not on one scale.
SCALES_APART = 10

Doubts = list[tuple[str, str]]


def analyse(tables: Mapping[str, pd.DataFrame], plan: AnalysisPlan) -> dict[str, pd.DataFrame]:
    answers = tables["answers"]
    by_experiment = {name: own for (name,), own in split(answers, "experiment")}
    rows: dict[str, list[TableRow]] = defaultdict(list)
    for name, design in plan.experiments.items():
        assert isinstance(design, SurveyExperiment)
        seen = Observed(by_experiment.get(name, answers.iloc[:0]), design)
        rows["survey_means"] += cell_means(name, seen, plan.analysis)
        for key, contrast in design.contrasts.items():
            for table, row in Tester(name, key, Layout(design, contrast), seen, plan).rows():
                rows[table].append(row | {"contrast": key})
    frames = {name: pd.DataFrame(table) for name, table in rows.items() if table}
    if (comparisons := frames.get("survey_comparisons")) is not None:
        comparisons["p_holm"] = adjusted(comparisons, "experiment")
    return frames | {"survey_versions": versions(answers)}


@dataclass(frozen=True)
class Tester:
    """One contrast of one experiment."""

    name: str
    key: str
    layout: Layout
    seen: Observed
    plan: AnalysisPlan

    def rows(self) -> Iterator[tuple[str, TableRow]]:
        """Each row with its table's name."""
        layout, analysis, places = self.layout, self.plan.analysis, self.layout.places
        pools = pools_of(self.name, layout.design.with_cells(tuple(places)), analysis)
        of_pool: dict[Condition, Doubts] = {}
        for pool in pools if layout.binary and layout.contrast.interaction else ():
            whole = self.outcomes(
                list(dict.fromkeys(it for own in pool.cells for it in places[own]))
            )
            checks = self.checks(Cell(self.name, pool.model, pool.name), whole)
            doubted = self.ceiling(effect([whole], analysis.alpha), checks)
            of_pool |= dict.fromkeys(pool.cells, doubted)
            yield from (("effects", it) for it in checks)
        found, doubts = {place: self.outcomes(cells) for place, cells in places.items()}, {}
        for place, outcomes in found.items():
            row, *checks = self.effect_rows(place, outcomes, of_pool.get(place))
            doubts[place] = row["by_unit"].doubts
            yield from (("effects", it) for it in (row, *checks))
            about = {it: row[it] for it in (*Cell._fields, "simulated")}
            yield from (("survey_items", about | it) for it in item_rows(outcomes))
        for one, other in comparable(layout, pools):
            gap = effect([found[one], found[other]], analysis.alpha)
            if found[one].whole and found[other].whole:
                most = found[one].ends[1] - found[one].ends[0]
                gap = beside_student(gap, (-most, most), found[one].scale == "raw", analysis.alpha)
            for doubt in (doubts[one] or doubts[other]) if gap.p <= analysis.alpha else ():
                gap = gap.doubting(*doubt)
            if gap.p <= analysis.alpha and (found[one].provisional or found[other].provisional):
                gap = gap.doubting("It rests on codes that people have not checked.", "")
            yield (
                "survey_comparisons",
                {**Cell(self.name, one.model, one.name)._asdict(), **gap.row()}
                | {"other_model": other.model, "other_condition": other.name}
                | {"scale": found[one].scale, "simulated": self.seen.is_simulated([one, other])},
            )
        yield from (
            ("survey_sides", it) for it in side_means(self.name, self.seen, layout, analysis)
        )

    def outcomes(self, cells: Sequence[Condition]) -> Outcomes:
        return outcomes_of(self.seen, self.layout, cells, self.plan.analysis)

    def row(self, cell: Cell, outcomes: Outcomes, result: Estimate, **own: Any) -> TableRow:
        own.setdefault("scale", outcomes.scale)
        simulated = bool(self.seen.simulated[outcomes.rows].any())
        row = effect_row(cell, self.key, result, coder="answer", simulated=simulated, **own)
        if not outcomes.checked:
            return row
        row[OF_SHARES] = outcomes.binary and not self.layout.contrast.interaction
        pools = pools_of(self.name, self.layout.design.as_tested(self.key), self.plan.analysis)
        pooled = any(it.model == cell.model for it in pools)
        return row | outcomes.checked.columns(result.se, len(self.layout.sides), pooled)

    def effect_rows(
        self, place: Condition, outcomes: Outcomes, of_pool: Doubts | None
    ) -> list[TableRow]:
        """The row that decides, and then its checks."""
        layout, analysis = self.layout, self.plan.analysis
        cell, alpha = Cell(self.name, place.model, place.name), analysis.alpha
        result = described(effect([outcomes], alpha), outcomes).noting(on_sizes(outcomes))
        if result.status == "ok":
            best = planned_test(self.name, layout, self.key, place, outcomes.copies, analysis)
            result = result.untestable(
                best.obstacle or out_of_reach(best.least_p, alpha, best.size)
            )
        if outcomes.whole:
            result = beside_student(result, outcomes.ends, outcomes.scale == "raw", alpha)
        checks = self.checks(cell, outcomes)
        pull = due_to_position(outcomes, place, result.estimate)
        result = allowing_for_position(result, pull, outcomes, alpha)
        doubts = self.ceiling(result, checks) if of_pool is None else of_pool
        for doubt in doubts:
            result = result.doubting(*doubt)
        units = for_pooling(outcomes, [POSITION] * bool(pull) + doubts)
        claim = {"method": layout.method, "scope": scope(layout, place), "by_unit": units}
        return [self.row(cell, outcomes, result, **claim), *checks]

    def checks(self, cell: Cell, outcomes: Outcomes) -> list[TableRow]:
        """The mixed model's row. An interaction of choices always ends with one in log odds."""
        rows, analysis, checked = [], self.plan.analysis, outcomes.checked
        is_corrected = bool(checked and checked.decisions)
        if self.layout.method == "items":
            method, scale = ("glmm", "logit") if outcomes.binary else ("lmm", outcomes.scale)
            fitted, how = (
                mixed_effect(outcomes.as_read(), self.plan),
                {"method": method, "scale": scale},
            )
            rows.append(self.row(cell, outcomes, fitted, engine=analysis.engine, **how))
            rows[0] |= checked.uncorrected_columns if checked else {}
        if (
            outcomes.binary
            and self.layout.contrast.interaction
            and (is_corrected or not (rows and rows[0]["p"] >= 0))
        ):
            result = in_log_odds(outcomes, analysis.alpha)
            rows.append(self.row(cell, outcomes, result, method="log_odds", scale="logit"))
        return rows

    def ceiling(self, result: Estimate, checks: list[TableRow]) -> Doubts:
        """An interaction of shares counts only if it is there in log odds too."""
        alpha = self.plan.analysis.alpha
        if not (self.layout.binary and self.layout.contrast.interaction and result.p <= alpha):
            return []
        holds = checks[-1]["p"] <= alpha and checks[-1]["estimate"] * result.estimate > 0
        return [] if holds else [CEILING]


def scope(layout: Layout, place: Condition) -> str:
    design, words = layout.design, "on items like these"
    if layout.method == "repeats":
        words = "for these items alone" if layout.between else "for this one item"
    if place.model in design.recorded:
        return words
    if design.respondents:
        words += ", for respondents like these"
    moved = layout.answers_item and all(design.moving(it) > 1 for it in layout.wordings)
    return (
        f"{words}, with the options as ordered"
        if layout.answer.form == "choice" and not moved
        else words
    )


def on_sizes(outcomes: Outcomes) -> str:
    layout = outcomes.layout
    if layout.answer.form != "number" or outcomes.scale != "raw":
        return ""
    typical = pd.Series(np.abs(outcomes.given)).groupby(outcomes.item).median()
    if not typical.max() > SCALES_APART * typical.min():
        return ""
    note = "The items' numbers differ so much in size that a few of them decide the mean."
    if layout.between or layout.contrast.against is not None:
        return note
    return f"{note} `outcome: {RANK}` would give each item the same weight."


def item_rows(outcomes: Outcomes) -> Iterator[TableRow]:
    """Each item's value, and its mean on each side if the contrast has one or two."""
    layout = outcomes.layout
    names = ("focal", "reference") if len(layout.sides) <= 2 else ()
    for item, value, means in zip(layout.items, outcomes.values, outcomes.sides.T, strict=True):
        if not np.isnan(value):
            own = {} if layout.between and names else {"difference": value}
            yield {"item": item, **own, **dict(zip(names, means, strict=False))}


def versions(answers: pd.DataFrame) -> pd.DataFrame:
    first = (answers["position"] == 1).astype(float)
    counted = answers.assign(invalid=~flags(answers["valid"]), first=first)
    return counted.groupby([*Cell._fields, "version"], observed=True, as_index=False).agg(
        asked=("invalid", "size"),
        invalid=("invalid", "sum"),
        first_position=("first", "mean"),
        p_outside=("p_outside", "mean"),
        simulated=("simulated", "any"),
    )


def comparable(layout: Layout, pools: Sequence[Pool]) -> Iterator[tuple[Condition, Condition]]:
    """Cells that share their model or their condition, and every cell with each recorded one.

    A pooled cell is not compared with the same model's other cells: its pool says how they vary.
    """
    pooled, recorded = {pool.model for pool in pools}, layout.design.recorded
    cells = () if layout.contrast.across_cells else layout.places
    for one, other in combinations(sorted(cells, key=lambda it: it.model in recorded), 2):
        if one.model == other.model:
            if one.model not in pooled:
                yield one, other
        elif one.name == other.name or other.model in recorded:
            yield one, other


def refit_data(experiments: Mapping[str, SurveyExperiment]) -> object:
    """What refit.R needs beside the tables."""
    return {
        name: {key: for_refit(Layout(design, it)) for key, it in design.contrasts.items()}
        for name, design in experiments.items()
    }
