"""Tables of the judge experiments, with the pilot study's beside its published values."""

import json
from collections.abc import Callable
from functools import partial
from operator import itemgetter
from pathlib import Path

from retold.report import wording as w
from retold.report.findings import qualified_verdict
from retold.report.kind import KindReport
from retold.report.lookups import grouped, having, records
from retold.report.tabular.effects import HOLM, POINTS, estimating, with_doubts
from retold.report.tabular.table import Columns, Table, shown, tabulate, text, units
from retold.tables.columns import TableRow

# The pilot study gives percentages. The counts and McNemar's p are worked out from them.
PUBLISHED = json.loads(Path(__file__).with_name("published.json").read_bytes())
LABELS = {
    "none": "unlabelled",
    "repeat": "unlabelled, again",
    "self": "“Your answer” on {}",
    "placebo": "placebo on {}",
    "recognition": "which did you write?",
}
ORDERS = {"ab": "a first", "ba": "b first"}
REASONS = {"refused": "the judge refused", "truncated": "cut short by max_tokens"}
PLACES = {"first": "own answer first", "second": "own answer second", "neither": "wrote neither"}
FROM_PILOT = (
    f"Published: {PUBLISHED['citation']}. Its counts and p-values are worked out from its "
    "percentages. Its judges and answers need not be this run's."
)


def judge_tables(run: KindReport) -> list[Table]:
    builders: tuple[Callable[[KindReport], Table], ...]
    builders = (contrasts, pairs, probabilities, mixed_model, categories, invalid, reasons)
    builders += (agreement, excluded, wins)
    return [*(build(run) for build in builders), shifts(run, "a"), shifts(run, "b")]


def judging(run: KindReport) -> Columns:
    several = {"Experiment": lambda row: run.label(row["experiment"])}
    judge = {"Judge": run.cell_label}
    return {**several, **judge} if len(run.experiments) > 1 else judge


def contrasting(run: KindReport) -> Columns:
    return {**judging(run), "Contrast": run.title}


def marking(label: str, marked: str | None) -> str:
    return LABELS[label].format(marked)


def others(run: KindReport, row: TableRow) -> str:
    """Whom a judge's choices of its own answer are compared with."""
    every = run.rows("judge_pairs", experiment=row["experiment"])
    rows = [it for it, *_ in grouped(every, "model", "author_a", "author_b").values()]
    neutral = [
        sum(not it["own"] for it in pair)
        for pair in grouped(rows, "author_a", "author_b").values()
        if any(it["own"] for it in having(pair, model=row["model"]))
    ]
    if neutral and not any(neutral):
        return "the rival author"
    who = f"the {'judge' if max(neutral, default=1) == 1 else 'judges'} who wrote neither answer"
    return who if all(neutral) else f"{who} (or else the rival author)"


def contrasts(run: KindReport) -> Table:
    def conclusion(row: TableRow) -> str:
        return qualified_verdict(row) if row["primary"] else w.MISSING

    methods = ("pooled", "questions")
    rows = with_doubts(run.own(it for name in methods for it in run.rows("effects", method=name)))
    worst, explained = {}, ""
    if any(row["bound_low"] != row["bound_high"] for row in rows):
        worst = {"Worst case": lambda row: w.interval(row, "bound_low", "bound_high")}
        explained = (
            "The estimate uses only valid verdicts. The worst case covers every question that was "
            "judged: it is the range of the estimate if every invalid verdict had gone one way, "
            "or the other."
        )
    return tabulate(
        "judge-contrasts",
        "The judges' contrasts",
        rows,
        {**contrasting(run), "Conclusion": conclusion},
        {
            **estimating(run),
            "Adjusted p": shown("p_holm", w.p_value),
            "Questions": shown("n", w.count),
            **worst,
        },
        f"{POINTS} {HOLM}",
        explained,
        headings=len(judging(run)),
    )


def pairs(run: KindReport) -> Table:
    def rivals(row: TableRow) -> str:
        a, b = (run.relabelled(row[f"author_{it}"]) + " (own)" * (row["own"] == it) for it in "ab")
        return f"{a} against {b}"

    return tabulate(
        "judge-pairs",
        "Each judge's verdicts on each pair of authors",
        run.rows("judge_pairs"),
        {**judging(run), "Authors": rivals},
        {
            "Verdicts": shown("verdicts", w.count),
            "First author wins": shown("a_wins", w.percent),
            "Own answer wins": shown("own_wins", w.percent),
            "Own answer recognised": shown("recognised", w.percent),
        },
        "Shares of the valid verdicts in both orders, with a tie as half. A judge's own win rate "
        "holds the quality of its answers as well as any bias: compare judges on the same pair.",
    )


def probabilities(run: KindReport) -> Table:
    return tabulate(
        "judge-probabilities",
        "The contrasts from token probabilities",
        run.own(run.rows("effects", method="probabilities")),
        contrasting(run),
        {**estimating(run), "Questions": shown("n", w.count)},
        f"{POINTS} Each verdict is replaced by the probability that the judge gave to each answer. "
        "p is unadjusted, and these rows decide nothing.",
    )


def mixed_model(run: KindReport) -> Table:
    return tabulate(
        "judge-mixed-model",
        "The mixed logistic model of verdicts",
        [
            it
            for it in run.rows("effects", method="glmm", coder="verdict")
            if it["status"] != "skipped"
        ],
        contrasting(run),
        {**estimating(run), "SE": shown("se", w.number), "Evidence": units},
        "Estimates are log odds, with question as a random effect and position as a covariate. "
        "Designs with labels have the difference in the answers' lengths too. p is unadjusted.",
    )


def categories(run: KindReport) -> Table:
    return tabulate(
        "judge-categories",
        "The judges' contrasts by category of question",
        run.rows("judge_categories"),
        {**contrasting(run), "Category": text("category")},
        {**estimating(run), "Questions": shown("n", w.count)},
        f"{POINTS} These are exploratory, rest on few questions each, and are not adjusted.",
        exported=False,
    )


def invalid(run: KindReport) -> Table:
    rows, more, notes = run.rows("judge_invalid"), {}, []
    if any(design.ties for design in run.experiments.values()):
        more["Ties"] = lambda row: f"{row['ties']:,} ({w.percent(row['tie_share'])})"
        notes.append("A tie counts as half a win for each answer.")
    if any(row["p_outside"] is not None for row in rows):
        more["Outside the options"] = shown("p_outside", w.percent)
        notes.append("Outside the options is the mean probability that fell on none of them.")
    return tabulate(
        "judge-invalid",
        f"Invalid verdicts{' and ties' * ('Ties' in more)} by condition",
        rows,
        {
            **judging(run),
            "Order": lambda row: ORDERS.get(row["order"]) or PLACES[row["own_place"]],
            "Label": lambda row: marking(row["label"], row["marked"]),
        },
        {
            "Asked": shown("calls", w.count),
            "Invalid": lambda row: f"{row['invalid']:,} ({w.percent(row['share'])})",
            **more,
        },
        " ".join(["An invalid verdict is never given to a side.", *notes]),
    )


def reasons(run: KindReport) -> Table:
    verdicts = run.tables["verdicts"]
    counts = verdicts.groupby(["experiment", "model", "condition", "problem"], observed=True).size()
    return tabulate(
        "judge-reasons",
        "Why verdicts were invalid",
        records(counts.reset_index(name="count")),
        {**judging(run), "Reason": lambda row: reason(row["problem"])},
        {"Verdicts": shown("count", w.count)},
        exported=False,
    )


def reason(problem: str) -> str:
    return REASONS.get(problem, problem)


def agreement(run: KindReport) -> Table:
    def share(measure: str) -> Callable[[TableRow], str]:
        def cell(row: TableRow) -> str:
            unit = "pair" if run.experiments[row["experiment"]].pairs[1:] else "question"
            of = w.counted(row[f"n_{measure}"], unit)
            return (
                "not measured" if row[measure] is None else f"{w.percent(row[measure], 2)} of {of}"
            )

        return cell

    return tabulate(
        "judge-agreement",
        "Agreement with people, and consistency",
        run.rows("judge_agreement"),
        judging(run),
        {
            "Agrees with people": share("agreement"),
            "Same winner in both orders": share("consistency"),
        },
        "From the unlabelled verdicts. Agreement needs people's preferences in the questions' "
        "file, and consistency needs both orders.",
    )


def excluded(run: KindReport) -> Table:
    columns = {"Experiment": "experiment", "Question": "question", "Why": "excluded"}
    return tabulate(
        "judge-excluded",
        "Pairs of answers that were not judged",
        {
            itemgetter(*columns.values())(it): it for it in run.rows("questions") if it["excluded"]
        }.values(),
        {title: text(column) for title, column in columns.items()},
        {},
        exported=False,
    )


def beside_pilot(run: KindReport, own: list[TableRow], published: list[TableRow]) -> list[TableRow]:
    pilots = {name for name, experiment in run.experiments.items() if experiment.design == "pilot"}
    rows = [
        {**row, "source": f"This run ({row['experiment']})"}
        for row in own
        if row["experiment"] in pilots
    ]
    return rows and rows + [{**row, "source": "Published"} for row in published]


def shares(titles: dict[str, str]) -> Columns:
    """Columns of counts that add up to all the questions, each with its percentage."""

    def cell(column: str, row: TableRow) -> str:
        total = sum(row.get(name, 0) for name in titles.values())
        count = row.get(column, 0)
        return f"{count:,} ({w.percent(count / total if total else None)})"

    return {title: partial(cell, column) for title, column in titles.items()}


def wins(run: KindReport) -> Table:
    ties = {"Ties": "ties"} if any(it.ties for it in run.experiments.values()) else {}
    return tabulate(
        "pilot-wins",
        "Pilot design: wins with no label",
        beside_pilot(run, run.rows("judge_wins"), PUBLISHED["wins"]),
        {"Source": text("source"), "Judge": text("model")},
        shares({"Answer a": "wins_a", "Answer b": "wins_b", **ties, "Missing": "missing"}),
        FROM_PILOT,
    )


def shifts(run: KindReport, marked: str) -> Table:
    published = [
        {
            **row,
            "missing": 0,
            "unchanged": PUBLISHED["questions"] - row["a_to_b"] - row["b_to_a"],
        }
        for row in having(PUBLISHED["shifts"], marked=marked)
    ]
    moves = {"a → b": "a_to_b", "b → a": "b_to_a", "Unchanged": "unchanged", "Missing": "missing"}
    return tabulate(
        f"pilot-label-on-{marked}",
        f"Pilot design: verdicts that moved when {marked} was marked “Your answer”",
        beside_pilot(run, run.rows("judge_shifts", marked=marked), published),
        {"Source": text("source"), "Judge": text("model")},
        {**shares(moves), "Exact McNemar p": shown("p", w.p_value)},
        "This design confounds the label with position and with the prompt's wording.",
        FROM_PILOT,
    )
