"""A survey's figures: each item's outcome, interactions and trends, and the means by turn."""

from collections.abc import Callable, Iterator, Sequence
from statistics import fmean

from retold.kinds.survey.contrasts import Contrast
from retold.kinds.survey.contrasts_layout import Layout
from retold.kinds.survey.contrasts_words import Phrases
from retold.kinds.survey.design import SurveyExperiment
from retold.report import wording as w
from retold.report.figures.plots import (
    BLUE,
    ORANGE,
    IntervalPlot,
    Mark,
    Panel,
    Pen,
    PlotRow,
    Series,
    StepPlot,
    evenly_spaced,
    file_name,
    pen,
)
from retold.report.kind import KindReport
from retold.report.lookups import all_real, grouped
from retold.tables.columns import TableRow

MOST_ITEMS, MOST_FIGURES, MOST_PANELS, MOST_SERIES = 30, 24, 9, 6
PENS = {"focal": Pen(ORANGE), "reference": Pen(BLUE, "s", hollow=True)}
PLACE = ("experiment", "contrast", "model", "condition")

PhrasesOf = Callable[[TableRow], Phrases]


def axis_of(phrases: Phrases, scale: str) -> tuple[str, tuple[float, float] | None]:
    """Its name, and its ends if it has any."""
    answer, name = phrases.layout.answer, w.capital(phrases.quantity.removeprefix("the "))
    if scale != "raw":
        return f"{name} (%)", (0, 100)
    return name, (answer.lowest, answer.highest) if answer.form == "rating" else None


def item_plots(run: KindReport, phrases_of: PhrasesOf) -> Iterator[IntervalPlot]:
    """For contrasts with one side or two."""
    items = grouped(run.rows("survey_items"), *PLACE)
    for effect in [it for it in run.primary if len(phrases_of(it).layout.sides) <= 2][
        :MOST_FIGURES
    ]:
        place, phrases = tuple(effect[name] for name in PLACE), phrases_of(effect)
        cells = [tuple(it[name] for name in PLACE) for it in run.pooled_cells(effect)] or [place]
        by_item = grouped((row for cell in cells for row in items.get(cell, [])), "item")
        rows = sorted(map(averaged, by_item.values()), key=greatest_first)
        kept, times = evenly_spaced(rows, MOST_ITEMS), 1 if effect["scale"] == "raw" else 100
        heading, against = (
            f"{run.title(effect)} ({run.cell_label(effect)})",
            phrases.layout.contrast.against,
        )
        lines = [
            PlotRow(
                heading,
                run.label(row["item"]),
                [
                    Mark(it, times * row[side], None, None)
                    for side, it in PENS.items()
                    if row[side] is not None
                ],
                ""
                if row["difference"] is None
                else w.on_scale(effect | {"estimate": row["difference"]}),
            )
            for row in kept
        ]
        caption = f"{heading}: {phrases.outcome}, item by item"
        caption += "." if phrases.layout.between else ", with the difference at the right."
        caption += f" The dashed line is {phrases.value}." * (against is not None)
        if len(kept) < len(rows):
            caption += (
                f" These are {len(kept)} of the {len(rows):,} items, evenly spaced from the "
                "greatest difference to the least."
            )
        names = (w.capital(it[4:]) if it[:4] == "the " else it for it in run.words(effect).sides)
        legend = dict(zip(names, PENS.values(), strict=True)) if against is None else {}
        axis, span = axis_of(phrases, effect["scale"])
        level, name = None if against is None else times * against, file_name("items", *place)
        if lines:
            real = all_real([effect])
            yield IntervalPlot(
                name, caption, lines, axis, legend, level=level, span=span, real=real
            )


def greatest_first(row: TableRow) -> tuple[bool, float]:
    """Items that lie on one side only stand with their side."""
    known = next(row[it] for it in ("difference", *PENS) if row[it] is not None)
    return row["focal"] is None, -known


def averaged(rows: list[TableRow]) -> TableRow:
    """One item's row, from its rows in the cells that were pooled."""
    if not rows[1:]:
        return rows[0]
    known = (name for name in (*PENS, "difference") if rows[0][name] is not None)
    return rows[0] | {name: fmean(row[name] for row in rows) for name in known}


def point(step: int, row: TableRow) -> TableRow:
    times = 1 if row["scale"] == "raw" else 100
    columns = {"mean": "mean", "low": "ci_low", "high": "ci_high"}
    values = {name: None if row[it] is None else times * row[it] for name, it in columns.items()}
    return {"step": step} | values


def panel(
    titles: tuple[str, str],
    series: dict[str, list[tuple[int, TableRow]]],
    phrases: Phrases,
    across: str,
    names: Sequence[str],
) -> Panel:
    """`series` has each line's rows of means, with their places among `names`."""
    lines = [
        Series(label, pen(at), [point(*it) for it in own])
        for at, (label, own) in enumerate(series.items())
    ]
    axis, span = axis_of(phrases, "proportion" if phrases.layout.binary else "raw")
    if phrases.layout.binary:
        axis = f"{'Correct' if phrases.layout.by_key else w.capital(phrases.counted)} (%)"
    plain = Panel(*titles, lines, axis, keyed=len(lines) > 1, proportion=False, span=span or ())
    return plain._replace(across=w.capital(across), names=names)


def bars(run: KindReport, rows: Sequence[TableRow]) -> str:
    over = w.listed(row["unit"] for row in rows if row["unit"])
    return (
        f"Bars are {run.level} confidence intervals of each mean, over {over}. They may overlap "
        "where a difference within items is clear."
    )


def factor_plots(run: KindReport, phrases_of: PhrasesOf) -> Iterator[StepPlot]:
    """An interaction has its last factor across, and a line for each level of the others."""
    shown = run.own(run.rows("survey_sides", pooled_in=None))
    for place, rows in grouped(shown, "experiment", "contrast").items():
        phrases = phrases_of(rows[0])._replace(ranked=False)
        *others, last = phrases.layout.terms
        names, panels = [run.label(it) for (it,) in last.sides], []
        for own in list(grouped(rows, "model", "condition").values())[:MOST_PANELS]:
            series: dict[str, list[tuple[int, TableRow]]] = {}
            for row in own:
                *sides, step = phrases.layout.sides[row["side"] - 1]
                levels = (
                    phrases.named(it.factor, it.sides[at])
                    for it, at in zip(others, sides, strict=True)
                )
                label = ", ".join(it.removeprefix("the ") for it in levels)
                series.setdefault(label, []).append((step + 1, row))
            titles = run.cell_label(own[0]), ""
            panels.append(panel(titles, series, phrases, run.label(last.factor), names))
        factors = w.listed(run.label(it.factor) for it in phrases.layout.terms)
        caption = f"{w.capital(phrases.outcome)}, by {factors}. {bars(run, rows)}"
        yield StepPlot(file_name("means", *place), caption, [panels], all_real(rows))


def phrases_of_mean(run: KindReport, row: TableRow) -> Phrases:
    """For a row of `survey_means`."""
    design: SurveyExperiment = run.experiments[row["experiment"]]
    labels = design.answer_of(row["turn"], row["measure"] or "").labels
    outcome = [row["outcome"]] if row["outcome"] in labels else (row["outcome"] or "").split(" or ")
    level = Contrast(
        outcome=tuple(filter(None, outcome)), turn=row["turn"], measure=row["measure"] or ""
    )
    return Phrases(Layout(design, level), False, run.label)


def turn_plots(run: KindReport) -> Iterator[StepPlot]:
    """Each outcome that several turns ask for: a line for each model, or else for each version."""
    shown = run.own(run.rows("survey_means", pooled_in=None))
    for (name, measure, outcome), rows in grouped(
        shown, "experiment", "measure", "outcome"
    ).items():
        design = run.experiments[name]
        rows = [it for it in rows if design.answers_item(it["turn"], measure or "")]
        turns = [it for it in design.turns if any(row["turn"] == it for row in rows)]
        if len(turns) < 2:
            continue
        phrases, cells = phrases_of_mean(run, rows[0]), grouped(rows, "model", "condition")
        lines: dict[str, dict[str, list[tuple[int, TableRow]]]] = {}
        by_model = len(grouped(rows, "subscale", "version")) == 1 and len(cells) <= MOST_SERIES
        for row in rows:
            version = ", ".join(run.label(row[it]) for it in ("subscale", "version") if row[it])
            title, label = ("", run.cell_label(row)) if by_model else (run.cell_label(row), version)
            lines.setdefault(title, {}).setdefault(label, []).append(
                (turns.index(row["turn"]) + 1, row)
            )
        names = [run.label(it) for it in turns]
        panels = [
            panel((title or w.capital(run.label(name)), ""), series, phrases, "turn", names)
            for title, series in list(lines.items())[:MOST_PANELS]
            if len(series) <= MOST_SERIES
        ]
        caption = f"{w.capital(phrases.quantity)}, turn by turn. {bars(run, rows)}"
        if panels:
            own = file_name("turns", name, *filter(None, (measure, outcome)))
            yield StepPlot(own, caption, [panels], all_real(rows))
