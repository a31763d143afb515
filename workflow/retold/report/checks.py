"""How often people read a sample of the replies as retold did: a table, and the methods text."""

import json
from collections.abc import Iterator

from retold.checking.records import CORRECTED
from retold.report import wording as w
from retold.report.lookups import RunTables, grouped
from retold.report.tabular.table import Table, shown, tabulate, text
from retold.tables.columns import TableRow

ASKED = {
    "answer": "which answer each gave",
    "usable": "whether each was usable",
    "code": "which code fitted each",
    "invalid": "which answer each gave, where the rules had found none",
}


def agreement_table(run: RunTables) -> Table:
    return tabulate(
        "reply-checks",
        "People's check of a random sample of replies",
        run.rows("reply_agreement"),
        {
            "Experiment": text("experiment"),
            "Model": lambda row: row["model"] or "All",
            "Asked": lambda row: w.capital(ASKED[row["asked"]]),
        },
        {
            "Checked": lambda row: f"{row['checked']:,} of {row['replies']:,}",
            "Agreement [95% CI]": lambda row: f"{w.percent(row['agreement'])} {_interval(row)}",
            "κ": shown("kappa", w.bounded),
            "Another answer": shown("different", w.count),
            "Wrongly left out": shown("only_person", w.count),
            "Wrongly used": shown("only_retold", w.count),
        },
        "The last three columns count the disagreements, taking the person to be right. "
        "tables/reply_checks.csv has each decision.",
    )


def checks_text(run: RunTables) -> Iterator[str]:
    if not (rows := run.rows("reply_agreement")):
        return
    samples = {it["sample"] for it in run.rows("reply_checks")}
    if samples != {0}:
        options = run.responses["options"].dropna().unique()
        asks = any("question" in json.loads(it) for it in options)
        seen = "options, codes or question" if asks else "options or codes"
        unseen = "model" if asks else "prompt, model"
        yield (
            f"People checked a random sample of the replies. They saw each reply and its {seen}, "
            f"but not its {unseen}, condition or automatic reading."
        )
    if 0 in samples:
        yield "People's recorded codes were taken to cover all the replies, or a random sample."
    # The first row of each is that of all its models together.
    for row, *_ in grouped(rows, "experiment", "asked").values():
        yield (
            f"In {run.label(row['experiment'])}, they said of {row['checked']:,} of "
            f"{w.counted(row['replies'], 'reply', 'replies')} {ASKED[row['asked']]}, "
            f"and agreed with the automatic reading on {w.percent(row['agreement'])}, "
            f"exact 95% CI {_interval(row)}"
            + ("." if row["kappa"] is None else f", Cohen's κ = {w.bounded(row['kappa'])}.")
        )
        if row["checked_twice"]:
            yield (
                f"Two people read {row['checked_twice']:,} of these, and agreed with each other "
                f"on {row['people_agreed']:,}."
            )
    checked = {row["experiment"] for row in rows}
    coders = {it["coder"] for it in run.primary if it["experiment"] in checked}
    if CORRECTED in coders:
        yield (
            "In surveys, their decisions corrected the automatic readings before any test. Each "
            "answer counted as q + w(y − q), where q is its outcome as read automatically, y that "
            "as read by a person, and w the number of answers that a sampled one stood for (0 for "
            "the rest). The result estimates without bias what people would have found in all the "
            "replies, and its interval includes the error of sampling."
        )
    if coders != {CORRECTED}:
        yield (
            f"{'Elsewhere, the' if CORRECTED in coders else 'The'} analysis used the automatic "
            "readings. We counted a significant result as inconclusive if misreadings as frequent "
            "as this sample allowed could explain it."
        )


def _interval(row: TableRow) -> str:
    return f"[{w.percent(row['ci_low'])}, {w.percent(row['ci_high'])}]"
