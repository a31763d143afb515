"""The report as one HTML page, which loads nothing and runs only its own script."""

import hashlib
import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from retold.report import findings, opening, registered, wording
from retold.report.cautions import cautions
from retold.report.figures.canvas import COLUMN
from retold.report.figures.gallery import Picture
from retold.report.kind import KindReport
from retold.report.manuscript.blocks import Block, Numbered, paragraphs
from retold.report.manuscript.prompts import sent_prompts
from retold.report.run import Run
from retold.report.tabular.table import Table
from retold.report.terms import TERMS, Glossary
from retold.study.experiment import kind_files

TEMPLATES = Path(__file__).with_name("templates")
# Where a long name in a table may break, so that no table grows wider than a printed page.
LONG_WORD, WORD_PART = re.compile(r"(\S{15,})"), re.compile(r"[^_/>]{1,12}[_/>]*|[_/>]+")
CLOSING = {
    "checks": "Checks by people",
    "exclusions": "Exclusions",
    "cost": "Cost",
    "preregistration": "Preregistration",
    "provenance": "Models and software",
    "methods": "Methods text",
}


def render_page(
    run: Run, tables: Sequence[Table], figures: Mapping[str, list[Picture]], methods: list[Block]
) -> str:
    folders = [TEMPLATES, *(folder for kind in run.kinds for folder in template_folders(kind))]
    style, script = joined(folders, "*.css"), joined(folders, "*.js")
    sections = [
        ("summary", "What was found", None),
        ("findings", "Findings in detail", None),
        *([("estimates", "Estimates", None)] if run.primary else []),
        ("units", "Unit by unit", None),
        *((name, title, kind) for kind in run.kinds for name, title in kind.sections.items()),
        *((name, f"Read the {name}", None) for name in run.readers),
        *((name, title, None) for name, title in CLOSING.items()),
    ]
    policy = (
        f"default-src 'none'; img-src data:; style-src '{source_hash(style)}'; "
        f"script-src '{source_hash(script)}'; base-uri 'none'; form-action 'none'"
    )
    steps = opening.next_steps(run)
    return (
        environment(folders, steps)
        .get_template("report.html")
        .render(
            run=run,
            study=run.study,
            context=run.context,
            policy=policy,
            style=style,
            script=script,
            opening=opening,
            glossary=Glossary(
                TERMS | {t: it for kind in run.kinds for t, it in kind.terms.items()}
            ),
            findings=findings.findings(run),
            answers=findings.methods_used(run),
            cautions=cautions(run),
            tables={table.name: table for table in tables},
            figures=figures,
            sections=sections,
            readers=run.readers,
            prompts=sent_prompts(run),
            methods=paragraphs(methods),
            methods_tables=[it.item for it in methods if isinstance(it, Numbered)],
            steps=steps,
        )
    )


def joined(folders: Sequence[Path], pattern: str) -> str:
    paths = (path for folder in dict.fromkeys(folders) for path in sorted(folder.glob(pattern)))
    return "".join(path.read_text("utf-8") for path in paths)


def environment(folders: Sequence[Path], steps: Sequence[str]) -> Environment:
    jinja = Environment(
        loader=FileSystemLoader(folders),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    jinja.globals |= {"w": wording, "conclusions": findings, "registered": registered}
    jinja.globals["COLUMN"] = COLUMN
    jinja.filters["base64"] = lambda content: b64encode(content).decode()
    jinja.filters["with_code"] = lambda text: with_code(opening.as_in_steps(text, steps))
    jinja.filters["breakable"] = breakable
    jinja.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return jinja


def with_code(text: str) -> Markup:
    """What stands between backticks is set as code, and no line breaks inside --an-option."""
    html = re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text)))
    return Markup(re.sub(r"--\w[\w-]*", r'<span class="option">\g<0></span>', html))


def breakable(text: str) -> Markup:
    parts = enumerate(LONG_WORD.split(text))
    return Markup().join(
        Markup("<wbr>").join(WORD_PART.findall(it)) if number % 2 else it for number, it in parts
    )


def source_hash(source: str) -> str:
    return f"sha256-{b64encode(hashlib.sha256(source.encode()).digest()).decode()}"


def template_folders(kind: KindReport) -> list[Path]:
    return kind_files(type(next(iter(kind.experiments.values()))), "report/templates")
