"""The methods section."""

import re

import msgspec

from retold.registration.records import Registration
from retold.report.manuscript.blocks import Quotation
from retold.report.manuscript.markdown import markdown
from retold.report.manuscript.numbering import Numbering
from retold.report.methods import methods_section
from retold.study.records import Model


def text_of(finished):
    return markdown(methods_section(finished.run(), Numbering()), finished.run().simulated)


def test_it_tells_what_was_done(finished):
    text = text_of(finished)
    for words in (
        "INCLUDES SIMULATED DATA",
        "“mood” had 5 chains of 3 steps for one story in each of 4 conditions",
        "“people” had 3 chains of 2 steps",
        "to 8 questions, in one fixed order",
        "fitted with statsmodels",
        "not preregistered",
    ):
        assert words in text
    assert "lme4" not in text


def test_it_admits_adopted_data(finished):
    lock = Registration("d1", "2026-01-01T09:00:00", adopted=True)
    text = text_of(finished.only("mood").with_context(registration=lock))
    assert "locked on 2026-01-01, after some of its replies had been drawn (SHA-256 d1)" in text


def test_people_agree_apart_from_the_machine(finished):
    people = finished.only("people")
    coders = [*people.run().rows("coders"), {"coder": "bo", "human": True, "source": "sheets"}]
    pair = {"story": "day", "tag": "all", "coder_a": "ann"}
    agreed = [
        pair | {"coder_b": "bo", "n": 24, "kappa": 0.912, "agreement": 0.96},
        pair | {"coder_b": "lexical", "n": 72, "kappa": 0.4, "agreement": 0.7},
    ]
    agreed.append(agreed[0] | {"story": "night", "n": 2, "kappa": 0.0})
    agreed.append(agreed[0] | {"story": "all"})
    agreed[0] |= {"n": 22, "kappa": 1.0}
    text = text_of(people.with_tables(coders=coders, reliability=agreed))
    assert "human coders “ann” and “bo”, κ was .91 and agreement 96.0%, on 24 decisions" in text
    assert "Between the lexical coder and “ann”, κ was .40 and agreement 70.0%, on 72" in text
    assert "The human coder “ann” made 72 decisions on 6 retellings" in text
    assert re.search(r"\| day \| 6 negative, 6 positive \| \d+ \| 12 \|", text)
    assert "agreement between people is unknown" in text_of(people)


def test_it_gives_each_prompt_and_setting(finished):
    study = finished.context.study
    model = Model("openai", "gpt-x", settings={"temperature": 0.7, "max_tokens": 200})
    study = msgspec.structs.replace(study, models=study.models | {"plain": model})
    hosted = finished.with_context(study=study, sent={})
    (row,) = (it for it in text_of(hosted).splitlines() if it.startswith("| plain | gpt-x |"))
    assert "API at api.openai.com" in row and "temperature = 0.7; max tokens = 200 |" in row
    blocks = methods_section(hosted.only("mood").run(), Numbering())
    quoted = {it.text for it in blocks if isinstance(it, Quotation)}
    assert quoted >= {it.template for it in study.experiments["mood"].conditions}


def test_the_references_are_the_works_cited(finished):
    folder = finished.results / "exports"
    text, _, listed = (folder / "methods.md").read_text().partition("# References")
    cited = set(re.findall(r"([A-Z]\w+)(?: (?:&|and) \w+| et al\.)?(?:, | \()(\d{4})\b", text))
    assert {"Holm", "Acerbi", "Cohen", "Seabold"} <= {name for name, _ in cited}
    assert set(re.findall(r"(?m)^(\w+), .*?\((\d{4})\)", listed)) == cited
    entries = re.findall(
        r"(?s)author = \{(\w+),.*?year = \{(\d{4})", (folder / "references.bib").read_text()
    )
    assert set(entries) >= cited
