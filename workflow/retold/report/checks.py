"""How often people read a sample of the replies as retold did: a table, and the methods text."""

from collections.abc import Iterator

from retold.report import wording as w
from retold.report.lookups import RunTables, grouped
from retold.report.tabular.table import Table, shown, tabulate, text
from retold.tables.columns import TableRow

ASKED = {"answer": "which answer each gave", "usable": "whether each was usable"}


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
    yield (
        "People checked a random sample of the replies, valid or not. They saw each reply and its "
        "options, but not its prompt, model, condition or automatic reading."
    )
    # The first row of each is that of all its models together.
    for row, *_ in grouped(rows, "experiment", "asked").values():
        yield (
            f"In {run.label(row['experiment'])}, they said of {row['checked']:,} of "
            f"{w.counted(row['replies'], 'reply', 'replies')} {ASKED[row['asked']]}, "
            f"and agreed with the automatic reading on {w.percent(row['agreement'])}, "
            f"exact 95% CI {_interval(row)}."
        )
        if row["checked_twice"]:
            yield (
                f"Two people read {row['checked_twice']:,} of these, and agreed with each other "
                f"on {row['people_agreed']:,}."
            )
    yield (
        "The analysis used the automatic readings. We counted a significant result as "
        "inconclusive if misreadings as frequent as this sample allowed could explain it."
    )


def _interval(row: TableRow) -> str:
    return f"[{w.percent(row['ci_low'])}, {w.percent(row['ci_high'])}]"
