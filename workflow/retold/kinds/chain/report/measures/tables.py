"""Tables of attractors, of additions, and of people beside models."""

from functools import partial
from operator import itemgetter

from retold.kinds.chain.report.effect_tables import ANSWERS
from retold.kinds.chain.report.lookups import ChainRun, side_name
from retold.report import wording as w
from retold.report.findings import doubts
from retold.report.lookups import cell_of, having, records
from retold.report.tabular.table import Columns, Table, shown, tabulate, text, units
from retold.tables.columns import CELL, TableRow

MOST_LISTED = 30


def in_units(row: TableRow, column: str, level: str = "") -> str:
    """A value, with the interval that the columns beside it give."""
    own = {"estimate": row[column], "ci_low": row[f"{column}_low"], "scale": "raw"}
    own["ci_high"] = row[f"{column}_high"]
    value = w.on_scale(own, sign="")
    if own["ci_low"] is None:
        return value
    return f"{value}, {level} CI {w.bracketed(own)}" if level else f"{value} {w.bracketed(own)}"


def placed(run: ChainRun) -> Columns:
    return {"Experiment": lambda row: run.label(row["experiment"]), "Model": run.cell_label}


def shown_attractors(run: ChainRun, **wanted: object) -> list[TableRow]:
    """The published estimator finds a position in mere noise, so it gets one only beside a pull."""
    rows = run.rows("attractors", **wanted)
    place = itemgetter(*CELL, "measure")
    pulled = {
        place(it) for it in rows if it["method"] == "instrument" and it["position"] is not None
    }
    return [it if place(it) in pulled else it | {"position": None} for it in rows]


def attractors(run: ChainRun) -> Table:
    def position(row: TableRow) -> str:
        return "None shown" if row["position"] is None else in_units(row, "position")

    rows = shown_attractors(run)
    return tabulate(
        "attractors",
        "Attractors",
        rows,
        {
            **placed(run),
            "Measure": lambda row: run.label(row["measure"]),
            "Estimator": lambda row: w.capital(row["method"]),
            "Steps": lambda row: f"{row['from_step']} to {row['to_step']}",
        },
        {
            f"Position [{run.level} CI]": position,
            f"Strength [{run.level} CI]": partial(in_units, column="strength"),
            "Evidence": units,
        },
        "The position is the value toward which the chains move, in the measure's own units. At a "
        "strength of 1, where a chain ends does not depend on where it began; at 0 there is no "
        "pull. Step 0 is the source. The instrument decides. The published estimator, of Perez et "
        "al., takes noise for a pull, and is here only for comparison with their figures. A "
        "position is shown if the instrument's strength is clearly above 0 and the measure can "
        "take that value.",
        headings=2,
    )


def additions(run: ChainRun) -> Table:
    read = run.tables["sentences"].groupby(list(CELL), observed=True)["addition"]
    found = run.tables["additions"].groupby(list(CELL), observed=True)
    lives = found.agg(
        found=("addition", "size"),
        entered=("entered", "median"),
        lasted=("lasted", "median"),
        to_the_end=("to_the_end", "mean"),
    )
    return tabulate(
        "additions",
        "Additions",
        records(read.agg(read="size", flagged="count").join(lives).reset_index()),
        placed(run),
        {
            "Sentences": shown("read", w.count),
            "Not supported": lambda row: w.percent(row["flagged"] / row["read"]),
            "Additions": lambda row: w.count(int(row["found"] or 0)),
            "Entered at step": lambda row: w.number(row["entered"], 1),
            "Steps lasted": lambda row: w.number(row["lasted"], 1),
            "Reached the end": shown("to_the_end", w.percent),
        },
        "An addition counts once, however many steps repeat it. Steps are medians. One that "
        "reached the end of its chain might have lasted longer.",
        "Provisional: people have not borne out the automatic finder."
        * bool(run.tables["additions"]["provisional"].any()),
    )


def lasting(run: ChainRun) -> Table:
    answers = {True: "Added", False: "Supported", None: w.MISSING}
    return tabulate(
        "lasting-additions",
        "The additions that lasted longest",
        records(run.tables["additions"].sort_values(["lasted", "score"])[::-1][:MOST_LISTED]),
        {
            **placed(run),
            "Story and chain": lambda row: f"{run.label(row['story'])}, {row['chain']}",
            "As it first appeared": lambda row: w.shortened(row["text"], 400),
            "People": lambda row: answers[row["confirmed"]],
        },
        {"Entered": shown("entered", w.count), "Lasted": shown("lasted", w.count)},
        "tables/additions.csv has them all.",
        headings=2,
        exported=False,
    )


def accuracy(run: ChainRun) -> Table:
    return tabulate(
        "addition-accuracy",
        "The additions finder against people",
        [row for row in run.rows("addition_accuracy") if row["n_found"] + row["n_passed"]],
        {"Experiment": text("experiment")},
        {
            "Flagged, and checked": shown("n_found", w.count),
            "Others checked": shown("n_passed", w.count),
            f"Precision [{run.level} CI]": partial(in_units, column="precision"),
            f"Recall [{run.level} CI]": partial(in_units, column="recall"),
        },
        "Precision is the share of the flagged sentences that people find added. Recall is the "
        "share of all added sentences that the finder flags.",
    )


def outcome_name(run: ChainRun, row: TableRow) -> str:
    if row["part"] == "measure":
        return f"“{run.label(row['outcome'])}”"
    cells = [
        it for it in run.cells(row["experiment"]) if it == cell_of(row) or it.model == row["people"]
    ]
    tests = [it for cell in cells for it in run.tests_of_codes.get(cell, [])]
    corrected = having(tests, contrast=row["outcome"], method="corrected")
    if row["part"] == "effect":
        return f"the {'corrected ' if corrected else ''}effect “{run.label(row['outcome'])}”"
    contrast = run.chains[row["experiment"]].contrasts[row["outcome"]]
    side = side_name(getattr(contrast, row["part"]), contrast)
    return f"the {'uncorrected ' if corrected else ''}share kept of {side}"


def answer(row: TableRow) -> str:
    said = ANSWERS[row["conclusion"]]
    return said if row["p"] is None else f"{said}, {row['scope']}"


def people(run: ChainRun) -> Table:
    rows = [
        row | {"scale": "raw" if row["part"] == "measure" else "proportion"}
        for row in run.rows("people")
    ]
    return tabulate(
        "people",
        "Models minus people",
        rows,
        {
            **placed(run),
            "People": lambda row: run.relabelled(row["people"]),
            "Outcome": lambda row: w.capital(outcome_name(run, row)),
        },
        {
            "To step": shown("to_step", w.count),
            "Model's mean": lambda row: w.on_scale(row, "model_mean", ""),
            "People's mean": lambda row: w.on_scale(row, "people_mean", ""),
            f"Difference [{run.level} CI]": w.estimate_with_interval,
            "Adjusted p": shown("p_holm", w.p_value),
            "Evidence": units,
            "Answer": answer,
        },
        "Shares and effects are percentages, averaged over the steps that both have. A measure is "
        "compared at the last of those steps. These tests are exploratory, with Holm's adjustment "
        "within the experiment. An unchecked difference rests on an automatic coder alone: "
        "people's sample corrects an effect, but not the share kept of one side.",
        *dict.fromkeys(map(doubts, rows)),
        headings=3,
    )
