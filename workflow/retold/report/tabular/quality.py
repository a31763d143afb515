"""Tables of what is missing, what was spent, and which models answered."""

import json
from urllib.parse import urlsplit

from retold.report import wording as w
from retold.report.cautions import replies_by_cell, set_aside_by_cell
from retold.report.checks import agreement_table
from retold.report.lookups import cell_of, records
from retold.report.run import Run
from retold.report.tabular.table import Table, shown, tabulate, text
from retold.statistics.frames import Cell
from retold.tables.columns import TableRow

MOST_DOUBTFUL = 50
TOKENS = {
    "Tokens read": "prompt_tokens",
    "Tokens written": "completion_tokens",
    "Of which reasoning": "reasoning_tokens",
}


def quality_tables(run: Run) -> list[Table]:
    tables = exclusions_by_cell, exclusions, doubtful, agreement_table, spend, models
    return [table(run) for table in tables]


def exclusions_by_cell(run: Run) -> Table:
    """Cells that lost nothing are listed too, so that an uneven loss can be seen."""
    by_hand = set_aside_by_cell(run)
    rows = [
        {**cell._asdict(), "planned": total, "invalid": lost - by_hand[cell]}
        | {"set aside": by_hand[cell], "later": later, "share": (lost + later) / total}
        for cell, lost, later, total in replies_by_cell(run)
    ]
    return tabulate(
        "exclusions-by-condition",
        "Replies missing in each condition",
        rows if any(row["share"] for row in rows) else [],
        {"Experiment": text("experiment"), "Model": lambda row: cell_of(row).label},
        {
            "Planned": shown("planned", w.count),
            "Invalid": shown("invalid", w.count),
            "Set aside": shown("set aside", w.count),
            "Later steps lost": shown("later", w.count),
            "Missing": shown("share", w.percent),
        },
    )


def doubtful(run: Run) -> Table:
    def place(row: TableRow) -> str:
        return f"{cell_of(row).label}, {row['unit']}, turn {row['turn']}"

    rows = run.doubtful
    return tabulate(
        "doubtful",
        "Doubtful replies",
        [row | {"status": "ok"} for row in records(run.with_texts(rows.head(MOST_DOUBTFUL)))],
        {"Experiment": text("experiment"), "Where": place}
        | {"It begins": lambda row: w.printable(row["text"] or "")[:160], "Key": text("key")},
        {},
        "Each may be a refusal, or not what its prompt asked for. It stays in the analysis "
        "unless you put its key and your reason in resources/exclusions.csv.",
        f"These are the first {MOST_DOUBTFUL} of {len(rows):,}. The column warning of "
        "tables/responses.csv marks them all." * (len(rows) > MOST_DOUBTFUL),
        exported=False,
    )


def exclusions(run: Run) -> Table:
    rows, known = run.rows("exclusions"), {*Cell._fields, "unit", "reason", "count"}
    places = [name for row in rows for name in row if row[name] and name not in known]
    return tabulate(
        "exclusions",
        "What is missing from the analysis",
        rows,
        {
            "Experiment": text("experiment"),
            "Model": lambda row: cell_of(row).label or w.MISSING,
            **{w.titled(name): text(name) for name in places},
            "What": text("unit"),
            "Why": text("reason"),
        },
        {"Count": shown("count", w.count)},
    )


def total_cost(rows: list[TableRow]) -> str:
    known = sum(row["cost"] or 0 for row in rows)
    if all(row["cost"] is not None for row in rows):
        return f"Total: {w.dollars(known)}."
    part = f" The calls with a known price cost {w.dollars(known)}." if known else ""
    return f"Total: unknown, because a price or a token count is.{part}"


def spend(run: Run) -> Table:
    rows = run.rows("spend")
    return tabulate(
        "spend",
        "Calls, tokens and cost",
        rows,
        {"Model": text("model"), "Used for": text("role")},
        {"Calls": shown("calls", w.count)}
        | {title: shown(name, lambda n: w.count(n, w.UNKNOWN)) for title, name in TOKENS.items()}
        | {"Cost (US$)": shown("cost", w.dollars)},
        total_cost(rows),
    )


def models(run: Run) -> Table:
    replies = run.responses.groupby(["called", "answered_by"], observed=True).size()
    answers = records(replies.reset_index(name="replies"))
    rows = [
        {
            "name": name,
            "model": model.model,
            "backend": model.backend
            + (f" at {urlsplit(model.base_url).hostname}" if model.base_url else ""),
            "revision": model.revision,
            "settings": ", ".join(
                f"{key}: {json.dumps(value, ensure_ascii=False)}"
                for key, value in model.settings.items()
            ),
            "answered by": w.listed(
                f"{row['answered_by']} ({w.counted(row['replies'], 'reply', 'replies')})"
                for row in answers
                if row["called"] == name
            ),
        }
        for name, model in run.study.models.items()
    ]
    columns = ("name", "model", "backend", "revision", "answered by", "settings")
    return tabulate(
        "models",
        "Models",
        rows,
        {w.titled(name): text(name) for name in columns},
        {},
        exported=False,
    )
