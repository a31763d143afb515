import json
from dataclasses import dataclass, replace
from html import escape
from pathlib import Path
from unittest.mock import patch

import msgspec
import pandas as pd
import pytest

from retold.core.files import read_json
from retold.paths import BUNDLE
from retold.report.build import build_report
from retold.report.context import ReportContext
from retold.report.run import Run
from retold.tables.catalogue import ESTIMATED, OBSERVED
from retold.tables.files import read_tables, typed
from support.browsing import chromium
from support.several_stories import several_stories
from support.study import EVENTS, Study, chain, shipped

COLUMNS = OBSERVED | ESTIMATED
MARKUP = "</script><script>window.ran = true</script> <!-- <img src=x> {{ 7 * 7 }} $x^$"


class Sketcher:
    def files(self, canvas, suffixes):
        size = f'width="{canvas.width}in" height="{canvas.height}in"'
        words = "".join(f"<text>{escape(it.text)}</text> " for it in canvas.words)
        svg = f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{words}</svg>'
        return dict.fromkeys(suffixes, svg.encode())


@dataclass(frozen=True)
class Finished:
    """A run's tables and context, which tests vary before they report on them."""

    tables: dict
    context: ReportContext
    results: Path
    markup: str = MARKUP

    def run(self, first_run=None):
        return Run(self.tables, self.context, first_run)

    def kind(self, experiment):
        return self.run().kind_of({"experiment": experiment, "contrast": ""})

    def build(self, folder, first_run=None):
        build_report(self.tables, self.context, folder, first_run)
        return folder

    def sketch(self, folder, first_run=None):
        """Far quicker: each figure is an SVG of its words alone, and Word files are empty."""
        with patch("retold.report.exports.word", return_value=b""):
            build_report(self.tables, self.context, folder, first_run, Sketcher())
        return folder

    def with_tables(self, **tables):
        changed = {name: typed(pd.DataFrame(it), COLUMNS[name]) for name, it in tables.items()}
        return replace(self, tables=self.tables | changed)

    def with_values(self, table, where, **values):
        frame = self.tables[table].astype(object)
        chosen = self.tables[table].eval(where).fillna(False).astype(bool)
        assert chosen.any()
        for column, value in values.items():
            frame.loc[chosen, column] = value
        return self.with_tables(**{table: frame})

    def with_context(self, **values):
        return replace(self, context=msgspec.structs.replace(self.context, **values))

    def only(self, *names):
        study = self.context.study
        experiments = {name: study.experiments[name] for name in names}
        kept = {
            name: table[table["experiment"].isin(names)]
            for name, table in self.tables.items()
            if "experiment" in table
        }
        study = msgspec.structs.replace(study, experiments=experiments)
        return self.with_tables(**kept).with_context(study=study)


def load(study):
    results = study / "results"
    context = read_json(results / "provenance.json", ReportContext)
    return Finished(read_tables(results / "tables", COLUMNS), context, results)


def write_recordings(study):
    """Chains of people, who keep more negative events, and a person's codes for them."""
    outputs, codes = [], []
    for number in (1, 2, 3):
        for step in (1, 2):
            kept = EVENTS["negative"][: 7 - number] + EVENTS["positive"][: number + 1 - step]
            place = {"story": "day", "chain": number, "step": step}
            outputs.append({**place, "text": " ".join(["😀", MARKUP + ".", *kept])})
            events = [text for pair in zip(*EVENTS.values(), strict=True) for text in pair]
            codes += [
                {**place, "proposition": f"p{index}", "present": int(text in kept)}
                for index, text in enumerate(events, 1)
            ]
    pd.DataFrame(outputs).to_csv(study / "outputs.csv", index=False)
    pd.DataFrame(codes).to_csv(study / "codes.csv", index=False)


def write_questions(study):
    lines = (BUNDLE / "resources/questions.jsonl").read_text().splitlines()[:8]
    questions = [json.loads(line) | {"turns": [f"{n}? {MARKUP}"]} for n, line in enumerate(lines)]
    (study / "questions.jsonl").write_text("".join(json.dumps(it) + "\n" for it in questions))


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """One study with every kind of experiment, taken through the real workflow."""
    planted = {"backend": "simulated", "bias": {"negative": 4}, "retention": 0.3}
    judge = {"kind": "judge", "questions": "questions.jsonl", "answers": ["planted", "plain"]}
    threat = {"focal": ["threat"], "reference": ["neutral"], "alongside": ["negative"]}
    study = Study(
        tmp_path_factory.mktemp("reported"),
        models={
            "planted": {**planted, "model": "planted", "judge": {"self_label": 6}},
            "plain": {"backend": "simulated", "model": "plain"},
            "人々": {"backend": "recorded", "model": MARKUP, "transcripts": "outputs.csv"},
        },
        experiments={
            "mood": chain(models=["planted", "plain"], prompts=["summarize", "retell"]),
            "people": chain(models=["人々"], chains=3, steps=2),
            "threat": {
                "kind": "selection",
                "stories": [shipped("camp-stove"), shipped("sleep-lamp")],
                "models": ["plain"],
                "chains": 3,
                "contrasts": {
                    "threat_vs_neutral": threat,
                    "negative_vs_neutral": {"focal": ["negative"], "reference": ["neutral"]},
                },
            },
            "judging": {**judge, "judges": ["planted"]},
            "pilot": {**judge, "judges": ["planted"], "design": "pilot"},
            "crossed": chain(
                models=["planted", "plain"],
                prompts=["summarize", "summarize_preregistered", "for_child"],
                chains=2,
                steps=5,
            ),
        },
        recorded_coders={"ann": {"model": "人々", "codes": "codes.csv"}},
        description=MARKUP,
    )
    write_recordings(study)
    write_questions(study)
    ending = study.retold("run").splitlines()[-1]
    assert ending.endswith(f"Open it in a browser: {study / 'results/report.html'}")
    return load(study)


@pytest.fixture(scope="session")
def several(tmp_path_factory):
    return load(several_stories(tmp_path_factory.mktemp("several")))


@pytest.fixture(scope="session")
def imported(data, tmp_path_factory):
    parent = Study(tmp_path_factory.mktemp("imported"))
    parent.retold("import-osf", data / "acerbi2023", "study")
    study = Study(parent / "study")
    study.retold("run", "--", "--config", "analysis={engine: statsmodels, primary_coder: first}")
    return load(study)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """Opens a report. The test fails if the page logs anything or asks for another file."""
    context, troubles = browser.new_context(offline=True), []

    def open_report(results, width=1400):
        page, address = context.new_page(), (results / "report.html").as_uri()
        page.set_viewport_size({"width": width, "height": 900})
        page.on("console", lambda message: troubles.append(message.text))
        page.on("pageerror", troubles.append)
        own = (address, "data:")
        page.on("request", lambda it: it.url.startswith(own) or troubles.append(it.url))
        page.goto(address)
        return page

    yield open_report
    context.close()
    assert troubles == []
