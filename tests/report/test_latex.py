"""The LaTeX files, through pdfLaTeX with the manual's own preamble."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from retold.report.manuscript.blocks import Heading, Numbered, Quotation
from retold.report.manuscript.characters import COMMANDS
from retold.report.manuscript.latex import latex
from retold.report.tabular.table import Table
from support.manual import blocks

pytestmark = pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")),
    reason="pdflatex or pdftotext is not on PATH",
)
CASES = Path(__file__).parents[1] / "cases/37-latex-symbols/cases.jsonl"


def compiled(folder):
    """The words of the manual's document."""
    (folder / "paper.tex").write_text(blocks("docs/manuscript.md", "latex")[0])
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    assert done.returncode == 0, done.stdout.decode(errors="replace")[-1500:]
    assert b"Missing character" not in (folder / "paper.log").read_bytes()
    text = subprocess.check_output(["pdftotext", "-raw", "paper.pdf", "-"], cwd=folder, text=True)
    return " ".join(text.replace("-\n", "").split())


def printed(folder, *parts):
    exports = folder / "results/exports"
    exports.mkdir(parents=True)
    for name, own in {"methods": parts, "results": [], "supplement": []}.items():
        (exports / f"{name}.tex").write_text(latex(own, ""))
    return compiled(folder)


def test_a_whole_manuscript_compiles_with_names_in_any_script(finished, tmp_path):
    (tmp_path / "results").symlink_to(finished.results)
    text = compiled(tmp_path)
    assert "[U+4EBA][U+3005]" in text and "Tests of the hypotheses" in text
    assert "Table S1: Other tests" in text


def test_a_prompts_signs_keep_their_meaning(tmp_path):
    prompts = [json.loads(line)["prompt"] for line in CASES.read_text().splitlines()]
    text = printed(tmp_path, *map(Quotation, [*prompts, 'Say {"a": 1}, --no or `b`. Hi!`']))
    assert "from 1 ([black star]) to 7" in text and text.count("star") == 8
    assert "risk is ≈ 5 in 100" in text and "[indian rupee sign]200" in text
    assert '{"a": 1}, --no or `b`. Hi!`' in text


def test_every_character_compiles_in_text_and_some_in_every_place(tmp_path):
    signs = "".join(map(chr, sorted({*range(0x3100), *COMMANDS, 0xFB01, 0xFEFF, 0x1F600})))
    lines = [Quotation(signs[start : start + 40]) for start in range(0, len(signs), 40)]
    name = "«Żą» ★ ≈ ж 人 😀 e\u0301\u0323"
    table = Table("t", name, [name, "n"], [False, True], [[name, "1"]], [name])
    text = printed(tmp_path, *lines, Heading(2, name), name, Numbered(1, table))
    assert text.count("[grinning face]") >= 5
