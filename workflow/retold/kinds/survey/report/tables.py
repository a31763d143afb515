"""A survey's tables: its means, its versions, its mixed models, and its cells beside each other."""

from collections.abc import Callable

from retold.kinds.survey.design import ONLY_VERSION
from retold.kinds.survey.report.figures import phrases_of_mean
from retold.report import wording as w
from retold.report.findings import UNCHECKED
from retold.report.kind import KindReport
from retold.report.lookups import grouped
from retold.report.tabular.effects import estimating, placing
from retold.report.tabular.table import Table, shown, tabulate, units
from retold.tables.columns import TableRow

SCALES = "Choices and ranks are in percentage points; ratings and numbers are in their own units."


def survey_tables(run: KindReport) -> list[Table]:
    return [means(run), versions(run), compared(run), mixed_models(run)]


def other_cell(run: KindReport, row: TableRow) -> str:
    return run.cell_label(row | {"model": row["other_model"], "condition": row["other_condition"]})


def means(run: KindReport) -> Table:
    """A pool stands for its cells."""
    rows = [row | {"estimate": row["mean"]} for row in run.rows("survey_means", pooled_in=None)]
    kinds = grouped(rows, "experiment", "turn", "measure", "outcome")
    titles = {key: phrases_of_mean(run, own[0]) for key, own in kinds.items()}

    def heading(row: TableRow) -> str:
        phrases = titles[row["experiment"], row["turn"], row["measure"], row["outcome"]]
        per_cent = " (%)" * (row["scale"] != "raw")
        return f"{w.capital(run.label(row['experiment']))}: {phrases.outcome}{per_cent}"

    def level(column: str) -> Callable[[TableRow], str]:
        return lambda row: (
            w.MISSING if row[column] in (None, ONLY_VERSION) else run.label(row[column])
        )

    factors = {" × ".join(map(run.label, it.factors)) for it in run.experiments.values()}
    version = w.capital(factors.pop()) if len(factors) == 1 else "Version"
    levels = {"Scale": level("subscale"), version: level("version")}
    return tabulate(
        "survey-means",
        "The mean answer in each cell",
        rows,
        {"Outcome": heading, "Model": run.cell_label}
        | {title: it for title, it in levels.items() if any(it(row) != w.MISSING for row in rows)},
        {
            "M": lambda row: w.on_scale(row, "mean", "") + "†" * bool(row["provisional"]),
            "SD": lambda row: w.on_scale(row, "sd", ""),
            f"{run.level} CI": w.bracketed,
            "N": lambda row: units(row) if row["unit"] != "levels" else f"{row['n']} conditions",
            "Valid answers": lambda row: w.count(row["answers"] - row["invalid"]),
        },
        "Each item counts equally. The SD is over the items, over the answers to a single item, or "
        "for a scale over its respondents' scores. "
        "Intervals allow for the sampling of items, and of anyone who answered several. Those of "
        "shares also allow for a rare item at 0% or 100%.",
        f"† {UNCHECKED}" * any(row["provisional"] for row in rows),
        headings=1,
    )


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
        "Estimates for choices are log odds. These models decide nothing, "
        "except that an interaction of shares must hold here too.",
    )
