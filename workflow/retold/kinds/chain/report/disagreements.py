"""Where people's codes differ, and what they noted."""

import pandas as pd

from retold.checking.records import ADJUDICATED
from retold.kinds.chain.report.lookups import ChainRun
from retold.report import wording as w
from retold.report.lookups import records
from retold.report.tabular.table import Table, tabulate
from retold.tables.columns import AGENT_OUTPUT, TableRow
from retold.tables.files import in_parts, joined

PAIR = [*AGENT_OUTPUT, "proposition"]
MOST_LISTED, LONGEST_NOTE = 100, 400


def disagreements(run: ChainRun) -> Table:
    """Disagreements come first, and then the other pairs that have a note."""
    people = [row["coder"] for row in run.rows("coders", human=True)]
    columns = [*PAIR, "coder", "present", "resolution", "note"]
    codes = joined(it[it["coder"].isin(people)] for it in in_parts(run.tables, "codes", columns))
    answers = codes[codes["present"].notna() & (codes["coder"] != ADJUDICATED)]
    kinds = answers.groupby(PAIR, dropna=False)[["present", "resolution"]].transform("nunique")
    noted = codes[codes["note"].astype("str").fillna("") != ""]
    pairs = pd.concat([answers[(kinds > 1).any(axis=1)], noted])[PAIR].drop_duplicates()
    listed = pairs.head(MOST_LISTED).merge(codes).groupby(PAIR, dropna=False, sort=False)

    def proposition(row: TableRow) -> str:
        story = run.study.stories[row["story"]]
        return next(it.text for it in story.propositions if it.id == row["proposition"])

    return tabulate(
        "disagreements",
        "People's disagreements and notes",
        [
            rows[0] | {"note": "", "said": "; ".join(map(decision, rows))}
            for rows in (records(own) for _, own in listed)
        ],
        {
            "Retelling": lambda row: (
                f"{run.relabelled(row['story'])}, {run.cell_label(row)}, "
                f"chain {row['chain']}, step {row['step']}"
                + (f", agent {row['agent']}" if row["agent"] else "")
            ),
            "Proposition": proposition,
            "Decisions": lambda row: row["said"],
        },
        {},
        f"These are the first {MOST_LISTED} of {len(pairs):,}. tables/codes.csv has them all."
        if len(pairs) > MOST_LISTED
        else "",
        exported=False,
    )


def decision(row: TableRow) -> str:
    answer = {True: "present", False: "absent", None: "blank"}[row["present"]]
    if row["present"] and row["resolution"]:
        answer += f", {row['resolution']}"
    note = f" (“{w.shortened(row['note'], LONGEST_NOTE)}”)" if row["note"] else ""
    return f"{row['coder']}: {answer}{note}"
