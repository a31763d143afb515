import pytest
from click.testing import CliRunner
from openpyxl import load_workbook

from retold.cli.sheets import sheets
from retold.paths import TABLES
from retold.tables.catalogue import OBSERVED
from retold.tables.files import typed
from retold.tables.writing import write_table
from support.coding_sheets import STORY, assert_honest, codes, fill, responses, rows_of
from support.office import refusal, write

CONFIG = """
models: {alpha: {backend: simulated}}
experiments: {trial: {kind: chain, stories: [stories/harbour]}}
"""


@pytest.fixture
def run(tmp_path):
    rows = (f'{p.id},"{p.text}",{p.tags[0]},{p.gloss}' for p in STORY.propositions)
    write(tmp_path / "stories/harbour/propositions.csv", "\n".join(["id,text,tags,gloss", *rows]))
    write(tmp_path / "stories/harbour/story.txt", STORY.text)
    write(tmp_path / "config/config.yaml", CONFIG)
    write_table(typed(responses(), OBSERVED["responses"]), tmp_path / TABLES, "responses")

    def invoke(*arguments):
        arguments = [str(argument) for argument in (*arguments, "--directory", tmp_path)]
        return CliRunner().invoke(sheets, arguments, catch_exceptions=False).output

    return invoke


def test_from_export_to_adjudication(run, tmp_path):
    run("export", "--coder", "ann", "--coder", "bo")
    ann, bo = sorted((tmp_path / "sheets").iterdir())
    assert "two people" in str(refusal(run, "disagreements"))
    assert "24 new codes by bo" in run("import", fill(ann), fill(bo, lambda _: {"present": 0}))
    listed = run("disagreements")
    assert "alpha, default, harbour, chain 1, step 1, proposition bad_1: ann: present; bo" in listed
    assert "alpha" not in run("disagreements", "--out", tmp_path / "decide.csv")
    run("import", fill(tmp_path / "decide.csv"))
    assert "Disagreements: 12; decided: 12." in run("disagreements")
    stored = typed(responses(), OBSERVED["responses"])
    assert_honest(codes(tmp_path, stored).query("coder == 'adjudicated'"))


@pytest.mark.parametrize(("sample", "rows"), [("2", 6), ("0.5", 12), ("1.0", 24)])
def test_a_sample_is_a_number_or_a_fraction(run, tmp_path, sample, rows):
    run("export", "--sample", sample, "--format", "csv", "--out", tmp_path / "there")
    assert len(rows_of(tmp_path / "there/sheet-1-person.csv")) == rows


def test_an_export_counts_its_decisions_and_warns_of_a_thin_sample(run):
    said = run("export", "--sample", 2, "--format", "html")
    assert "sheet-1-person.html: 6 decisions." in said
    assert "--sample 8" in said
    assert "warning" not in run("export", "--sample", 8)


def test_a_codebook_reaches_every_format_and_later_exports(run, tmp_path):
    run("export", "--codebook", write(tmp_path / "rules.md", "# Boats\n\nA boat is a ferry."))
    run("export", "--format", "csv")
    cells = load_workbook(tmp_path / "sheets/sheet-1-person.xlsx")["Instructions"].values
    assert ("A boat is a ferry.",) in list(cells)
    assert "A boat is" in (tmp_path / "sheets/sheet-2-person-instructions.txt").read_text()


def test_a_sample_that_is_neither(run):
    assert "or --sample" in run("export", "--sample", "3", "--decisions", "30")
    assert "such as 30" in run("export", "--sample", "some")
