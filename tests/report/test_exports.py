"""The tables, and their LaTeX, Markdown and Word forms."""

import re
from dataclasses import replace
from io import BytesIO

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import structs
from scipy.stats import binomtest

from retold.kinds.chain.report import effect_tables as effects
from retold.kinds.chain.report.reader import locate
from retold.kinds.judge.report import tables as judges
from retold.report.manuscript.blocks import Numbered
from retold.report.manuscript.latex import latex_table, latex_text
from retold.report.manuscript.markdown import markdown_table
from retold.report.manuscript.word import word
from retold.report.tabular import quality
from retold.report.tabular.table import Table

SEEDED = settings(derandomize=True, database=None, deadline=None)
OF_REAL_DATA = "Agreement between coders|The automatic coder against people|The coder's errors"
AWKWARD = "50% & a_b | \\input{x} $y$ <b>\n#1"
TABLE = Table("t", "Title", ["Name", "κ"], [False, True], [[AWKWARD, "−0.5"]], ["A note."])


def test_latex_uses_booktabs_and_escapes():
    text = latex_table(TABLE, "")
    assert all(rule in text for rule in (r"\toprule", r"\midrule", r"\bottomrule"))
    assert r"50\% \& a\_b \textbar{} \textbackslash{}input\{x\} \$y\$" in text
    assert text.isascii()


def test_a_long_latex_table_continues_and_keeps_every_row():
    text = latex_table(replace(TABLE, rows=[[f"row {number}", "1"] for number in range(80)]), "")
    assert re.findall(r"row (\d+) &", text) == [str(number) for number in range(80)]
    assert (text.count("continued"), text.count("A note."), text.count(r"\label")) == (2, 1, 1)


@SEEDED
@given(st.text(st.characters(codec="ascii")))
def test_no_text_reaches_latex_as_a_command(text):
    escapes = (
        r"\\text(backslash|asciitilde|asciicircum|less|greater|bar)\{\}|\\[&%$#_{}]|\{[][*]?\}"
    )
    escapes += r"|\\texttt\{\\char\d\d\}"
    assert not re.search(r"[\\&%$#_{}~^\n]", re.sub(escapes, "", latex_text(text)))


def test_markdown_keeps_a_cell_in_its_place():
    row = markdown_table(TABLE, "").splitlines()[4]
    assert row == r"| 50% & a_b \| \\input{x} \$y\$ \<b\> #1 | −0.5 |"


def test_word_holds_the_same_cells():
    (table,) = docx.Document(BytesIO(word([Numbered(1, TABLE)], ""))).tables
    assert [cell.text for cell in table.rows[1].cells] == [AWKWARD.replace("\n", " "), "−0.5"]


def test_every_export_of_simulated_data_is_marked(finished):
    folder = finished.results / "exports"
    texts = [path.read_text() for suffix in ("tex", "md") for path in folder.glob(f"*.{suffix}")]
    # These compare a person with the coder, on people's recorded retellings.
    texts = [it for it in texts if not re.search(OF_REAL_DATA, it)]
    assert len(texts) > 10 and all("SIMULATED DATA" in text for text in texts)
    document = docx.Document(folder / "tables.docx")
    captions = [it.text for it in document.paragraphs if it.style.name == "Label"][1::2]
    assert len(captions) == len(document.tables)
    assert all(("SIMULATED" in it) != bool(re.search(OF_REAL_DATA, it, re.I)) for it in captions)


def test_a_table_for_a_paper_says_provisional_and_names_no_command(finished):
    paragraphs = docx.Document(finished.results / "exports/tables.docx").paragraphs
    text = " ".join(it.text for it in paragraphs)
    assert "codes that people have not checked" in text and "retold sheets" not in text


def test_an_unknown_cost_is_never_zero(finished):
    unpriced = finished.with_values("spend", "role == 'verdict'", cost=None)
    table = quality.spend(unpriced.run())
    assert [row[-1] for row in table.rows if row[1] == "verdict"] == ["unknown"]
    assert table.notes[0].startswith("Total: unknown")


def test_singular_fits_are_flagged(finished):
    changed = finished.only("people").with_values("effects", "method == 'paper'", status="singular")
    rows = effects.all_methods(changed.kind("people")).rows
    assert {row[4] for row in rows if row[-1].startswith("singular fit")} == {"paper"}


def test_published_estimates_come_with_what_differs(finished):
    threat = finished.only("threat")
    assert effects.published(threat.kind("threat")).rows == []
    study = threat.context.study
    design = structs.replace(study.experiments["threat"], stories=("lancer", "flash", "nutane"))
    theirs = threat.with_context(study=structs.replace(study, experiments={"threat": design}))
    table = effects.published(theirs.kind("threat"))
    assert [row[4] for row in table.rows] == ["0.523", "0.070"]
    assert "the coder (matching) differs from the paper's" in table.notes[0]


def test_pilot_tables_stand_beside_the_published_ones(finished):
    own, gpt_4, _ = judges.shifts(finished.kind("judging"), "b").rows
    assert own[:2] == ["This run (pilot)", "planted"]
    assert gpt_4[2:] == ["13 (16.2%)", "1 (1.2%)", "66 (82.5%)", "0 (0.0%)", ".002"]
    assert judges.wins(finished.only("judging").kind("judging")).rows == []


def test_published_mcnemar_values_follow_from_their_counts():
    for row in judges.PUBLISHED["shifts"]:
        exact = binomtest(row["a_to_b"], row["a_to_b"] + row["b_to_a"]).pvalue
        assert row["p"] == pytest.approx(exact, rel=1e-3)


def test_a_near_match_stays_in_its_sentence():
    text = "It rained. Later she welded a steel frame for the float. Owen sawed planks."
    start, end = locate("Freya welded a steel frame for the float.", text)
    assert text[start:end].endswith("welded a steel frame for the float.")
    assert locate("A whale sang all night.", text) == (0, 0)
