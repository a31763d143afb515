"""A survey's tables: its versions, its mixed models, and its cells beside each other."""

from retold.report import wording as w
from retold.report.kind import KindReport
from retold.report.tabular.effects import estimating, placing
from retold.report.tabular.table import Table, shown, tabulate, units
from retold.tables.columns import TableRow

SCALES = "Choices and ranks are in percentage points; ratings and numbers are in their own units."


def survey_tables(run: KindReport) -> list[Table]:
    return [versions(run), compared(run), mixed_models(run)]


def other_cell(run: KindReport, row: TableRow) -> str:
    return run.cell_label(row | {"model": row["other_model"], "condition": row["other_condition"]})


def versions(run: KindReport) -> Table:
    rows = run.rows("survey_versions")
    shares = {"Chose the first option": "first_position", "Outside the options": "p_outside"}
    shares = {title: it for title, it in shares.items() if any(row[it] is not None for row in rows)}
    return tabulate(
        "survey-versions",
        "Answers to each version",
        rows,
        {
            "Experiment": lambda row: run.label(row["experiment"]),
            "Model": run.cell_label,
            "Version": lambda row: run.label(row["version"]),
        },
        {
            "Answers": shown("asked", w.count),
            "Invalid": shown("invalid", w.count),
            **{title: shown(column, w.percent) for title, column in shares.items()},
        },
        "An answer is invalid if it was refused or cut off, or if no single answer could be read.",
        "“Outside the options” is the mean probability of a reply that begins with none of them."
        * ("Outside the options" in shares),
    )


def compared(run: KindReport) -> Table:
    return tabulate(
        "survey-comparisons",
        "How the effect differs between models, conditions and people",
        [
            row | {"note": f"{row['caution']} {row['note']}".strip()}
            for row in run.rows("survey_comparisons")
        ],
        {**placing(run), "Minus": lambda row: other_cell(run, row)},
        {**estimating(run), "Adjusted p": shown("p_holm", w.p_value), "N": units},
        f"These comparisons are exploratory. {SCALES} People and models may have met the items "
        "in different ways: a model sees one version at a time, with no memory of the others.",
    )


def mixed_models(run: KindReport) -> Table:
    rows = run.own(run.rows("effects", primary=False))
    return tabulate(
        "survey-mixed-models",
        "The survey's contrasts in a mixed model",
        [row for row in rows if row["method"] in ("glmm", "lmm") and row["status"] != "skipped"],
        placing(run),
        {**estimating(run), "N": units},
        "Each item, each version of it, and each participant who is known has a random intercept. "
        "Estimates for choices are log odds. These models decide nothing.",
    )
