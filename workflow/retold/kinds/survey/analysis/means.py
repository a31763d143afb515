"""Means with their intervals: for each cell of the design, and for each side of a contrast."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from retold.kinds.survey.analysis.item_tests import described, for_pooling, of_valid_answers
from retold.kinds.survey.analysis.observed import Observed
from retold.kinds.survey.analysis.outcomes import outcomes_of
from retold.kinds.survey.contrasts import CORRECT, RANK, Contrast, Levels
from retold.kinds.survey.contrasts_layout import SCALE, Layout
from retold.kinds.survey.design import SurveyExperiment
from retold.statistics.effects import effect_row
from retold.statistics.frames import Cell
from retold.statistics.pooling import pooled_row
from retold.study.analysis import Analysis
from retold.study.pools import pools_of
from retold.tables.columns import TableRow

# With more combinations of levels than this, the items are not split by them.
MOST_CELLS = 100
COUNTS = ("answers", "invalid")


def cell_means(name: str, seen: Observed, analysis: Analysis) -> Iterator[TableRow]:
    design = seen.design
    everywhere = Layout(design, Contrast())
    for turn, measure in seen.values:
        for outcome in outcomes_for(design, turn, measure):
            for about, where in combinations_in(design):
                level = Contrast(outcome=outcome, turn=turn, measure=measure, where=where)
                about = about | {"turn": turn, "measure": measure or None}
                about["outcome"] = " or ".join(outcome) or None
                yield from (about | it for it in means(name, seen, everywhere, level, analysis))


def outcomes_for(design: SurveyExperiment, turn: str, measure: str) -> list[tuple[str, ...]]:
    """A number's mean, or the shares that the contrasts count, or else that of every label."""
    labels = design.answer_of(turn, measure).labels
    counted = [it.outcome for it in design.contrasts.values() if (turn, measure) in it.values]
    if not labels:
        counted = [()]
    elif not counted:
        counted = [(it,) for it in (labels if labels[2:] else labels[:1])]
    keyed = design.answers_item(turn, measure) and any(it.key for it in design.wordings)
    return list(dict.fromkeys([(CORRECT,)] * keyed + counted))


def combinations_in(design: SurveyExperiment) -> list[tuple[TableRow, Levels]]:
    """Each scale and combination of the sheet's levels: its columns, and how to select it."""
    examples = {(it.scale, *map(it.level, design.factors)): it for it in design.wordings}
    factors = design.factors if len(examples) <= MOST_CELLS else ()
    found = {
        ((SCALE, (it.scale,)), *((factor, (it.level(factor),)) for factor in factors)): {
            "subscale": it.scale or None,
            "version": ", ".join(map(it.level, factors)) or None,
        }
        for it in examples.values()
    }
    return [(about, where) for where, about in found.items()]


def side_means(name: str, seen: Observed, layout: Layout, analysis: Analysis) -> Iterator[TableRow]:
    """For an interaction or a trend, each combination of its levels, in the items that it uses."""
    contrast = layout.contrast
    for number, side in enumerate(
        layout.sides if contrast.interaction or contrast.trend else (), 1
    ):
        at = tuple((it.factor, it.sides[own]) for it, own in zip(layout.terms, side, strict=True))
        level = replace(contrast, interaction=(), trend=(), where=(*contrast.where, *at))
        level = replace(level, outcome=()) if contrast.outcome == (RANK,) else level
        about = {"side": number, "levels": ", ".join(own for _, (own,) in at)}
        rows = means(name, seen, layout, level, analysis, layout.items)
        yield from (about | it for it in rows)


def means(
    name: str,
    seen: Observed,
    within: Layout,
    level: Contrast,
    analysis: Analysis,
    items: Sequence[str] | None = None,
) -> Iterator[TableRow]:
    """One level's mean over the valid answers, in each of a layout's places and pools."""
    layout, rows = Layout(within.design, level, items), {}
    pools = pools_of(name, within.design.with_cells(tuple(within.places)), analysis)
    for place, cells in within.places.items() if layout.items else ():
        cells = tuple(filter(layout.contrast.uses, cells))
        own = outcomes_of(seen, layout, cells, analysis)
        if len(own.rows):
            rows[place] = effect_row(
                Cell(name, place.model, place.name),
                "",
                described(of_valid_answers([own], analysis.alpha), own),
                method=layout.method,
                coder="answer",
                simulated=seen.is_simulated(cells),
                scale=own.scale,
                provisional=own.provisional,
                by_unit=for_pooling(own, (), bounded=False) if pools else None,
            ) | {"answers": len(own.rows), "invalid": int((~own.valid).sum())}
    pooled = []
    for pool in pools:
        if parts := [rows[it] for it in pool.cells if it in rows]:
            counts = {column: sum(it[column] for it in parts) for column in COUNTS}
            pooled.append(pooled_row(pool, parts, analysis.alpha) | counts)
            for row in parts:
                row["pooled_in"] = pool.name
    for row in (*pooled, *rows.values()):
        yield row | {"mean": row["estimate"], "sd": row["focal_sd"], "by_unit": None}
