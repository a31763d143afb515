"""A small study with outputs, and a person who fills in its sheets."""

import csv

import openpyxl
import pandas as pd

from retold.checking.export import Handout
from retold.kinds.chain.sheets.codes import read_sheet_codes
from retold.kinds.chain.sheets.output_export import export_sheets
from retold.study.records import Proposition, Story, Study

PROPOSITIONS = (
    Proposition("bad_1", "Ida missed the ferry.", ("gloomy",)),
    Proposition("odd_1", "A stranger took her suitcase.", ("ambiguous",)),
    Proposition("good_1", "WARM, CAFÉ", ("cheerful",), gloss="The café was warm."),
)
STORY = Story("harbour", "Ida missed the ferry.\n\nA stranger took her suitcase.", PROPOSITIONS)
STUDY = Study("sheets", 1, {}, {"harbour": STORY}, {})
TEXTS = [
    "=1+1 is all that Ida missed.",
    'Ida missed the ferry; "oh", she said.\nA stranger carried her suitcase.',
    "- The café was warm. Паром ушёл.",
    "@Ida missed it, and a stranger stole from her.",
]


def responses(chains=2, models=("alpha", "beta")):
    rows = [
        ("trial", model, "default", "harbour", chain, step, TEXTS[(2 * chain + step - 3) % 4])
        for model in models
        for chain in range(1, chains + 1)
        for step in (1, 2)
    ]
    columns = ["experiment", "model", "condition", "story", "chain", "step", "text"]
    return pd.DataFrame(rows, columns=columns).assign(role="retelling", valid=True)


def propositions():
    rows = [("trial", "harbour", each.id, each.text, "|".join(each.tags)) for each in PROPOSITIONS]
    return pd.DataFrame(rows, columns=["experiment", "story", "proposition", "text", "tags"])


def export(directory, *coders, sample=None, file_format="csv", table=None):
    table = responses() if table is None else table
    handout = Handout(coders, file_format, directory / "out")
    return list(export_sheets(STUDY, table, directory, sample, handout).decisions)


def codes(directory, table=None):
    return read_sheet_codes(directory, responses() if table is None else table, propositions())


def truth(retelling, statement):
    """Whether the two share a telling word."""
    return any(word in retelling and word in statement for word in ("missed", "stranger", "warm"))


def honest(row):
    present = truth(row["retelling"], row["statement"])
    resolution = "negative" if "stole" in row["retelling"] else "neither"
    return {"present": "x", "resolution": resolution} if present else {"present": "0"}


def rows_of(path):
    if path.suffix == ".xlsx":
        header, *rows = openpyxl.load_workbook(path)["Coding"].values
        return [dict(zip(header, row, strict=True)) for row in rows]
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def save(path, rows):
    if path.suffix == ".xlsx":
        book = openpyxl.load_workbook(path)
        for cells, row in zip(book["Coding"].iter_rows(min_row=2), rows, strict=True):
            for cell, value in zip(cells, row.values(), strict=True):
                cell.value = value
                cell.data_type = "s" if isinstance(value, str) else "n"
        book.save(path)
        return path
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def fill(path, person=honest):
    """Codes every row, and leaves the rows sorted by statement."""
    rows = [row | person(row) for row in rows_of(path)]
    return save(path, sorted(rows, key=lambda row: row.get("statement") or row["id"]))


def assert_honest(table):
    texts = {each.id: each.text + each.gloss for each in PROPOSITIONS}
    joined = table.merge(responses())
    assert len(joined) == 24
    for row in joined.itertuples():
        assert row.present == truth(row.text, texts[row.proposition])
        if row.proposition == "odd_1":
            kept = "negative" if "stole" in row.text else "ambiguous"
            assert row.resolution == (kept if row.present else "absent")
        else:
            assert pd.isna(row.resolution)
