"""The results section."""

import docx
import msgspec
import pytest

from retold.registration.records import Registration
from retold.report.cautions import from_labels
from retold.report.manuscript.hypotheses import hypothesis_table
from retold.report.manuscript.markdown import markdown
from retold.report.manuscript.numbering import Numbering
from retold.report.manuscript.results import results_section
from retold.tables.writing import write_csv
from support.results_text import CALLOUT, NUMBER, Checker, check_results

HEADING = "\n\n**Table 4**"


def written(finished, folder):
    """The section of a run that a test has varied, with its numbers checked."""
    run = finished.run()
    blocks = results_section(run, [hypothesis_table(run)], {"findings": []}, Numbering())
    text = markdown(blocks, run.simulated)
    (folder / "tables").mkdir()
    for name, table in finished.tables.items():
        write_csv(table, folder / f"tables/{name}.csv")
    (folder / "provenance.json").write_bytes(msgspec.json.encode(finished.context))
    Checker(folder).check(text)
    return text.replace("*", "")


def test_every_number_is_that_of_a_table(finished):
    rows = check_results(finished.results)
    assert {row["experiment"] for row in rows} == set(finished.context.study.experiments)
    assert len(rows) == finished.tables["effects"]["primary"].sum()


def test_every_number_is_that_of_a_table_on_the_2023_data(imported):
    assert len(check_results(imported.results)) >= 7


def test_that_check_misses_no_number(finished):
    checker, text = Checker(finished.results), (finished.results / "exports/results.md").read_text()
    prose = CALLOUT.sub("", text.partition(HEADING)[0])
    numbers = [it for it in NUMBER.finditer(prose) if it[0] != "2023"]
    assert len(numbers) > 150
    rest = text[text.index(HEADING) :]
    checker.check(prose + rest)
    for found in numbers[::7]:
        with pytest.raises(AssertionError):
            checker.check(f"{prose[: found.start()]}731.9{prose[found.end() :]}{rest}")


def test_word_and_latex_hold_the_same_numbers(finished):
    folder = finished.results / "exports"
    plain = (folder / "results.md").read_text().partition(HEADING)[0]
    paragraphs = [it.text for it in docx.Document(folder / "results.docx").paragraphs]
    word = "\n".join(paragraphs[: paragraphs.index("Table 4")]).replace("\xa0", " ")
    latex = (folder / "results.tex").read_text().partition(r"\begin{table}")[0]
    latex = latex[latex.index(r"\section*") :]
    for command, sign in (("$-$", "−"), (r"\textless{}", "<"), (r"\textgreater{}", ">")):
        latex = latex.replace(command, sign)
    first, *others = (NUMBER.findall(CALLOUT.sub("", it)) for it in (plain, word, latex))
    assert others == [first, first]
    assert r"Table~\ref{tab:hypotheses}" in latex


def test_a_result_is_in_apa_style_with_all_that_limits_it(finished, tmp_path):
    values = {"estimate": -0.125, "ci_low": -0.23, "ci_high": -0.02, "statistic": -2.814, "df": 7}
    values |= {"focal_mean": 0.5, "focal_sd": 0.102, "reference_mean": 0.625, "reference_sd": 0.3}
    values |= {
        "p": 0.0004,
        "p_holm": 0.026,
        "conclusion": "not_supported",
        "n": 8,
        "unit": "stories",
    }
    values |= {"effect_size": -0.558, "effect_size_low": -1.2, "effect_size_high": -0.08}
    values |= {"provisional": True, "exploratory": True, "bound_low": -0.2, "bound_high": -0.1}
    values |= {"smallest_effect": 0.1, "p_equivalence_holm": 0.7, "equivalence": "inconclusive"}
    values |= {"caution": "Tags come in runs.", "note": "Name them in a column `episode`."}
    lock = Registration(
        "d1", "2026-01-01", False, made_exploratory=("people/negative_vs_positive",)
    )
    lost = [
        {"experiment": "people", "unit": "reply", "reason": reason, "count": count}
        for reason, count in (("refused", 1), ("truncated", 2))
    ]
    varied = finished.only("people").with_values("effects", "primary", **values)
    text = written(varied.with_tables(exclusions=lost).with_context(registration=lock), tmp_path)
    for words in (
        "(M = 50.0%, SD = 10.2) with",
        "difference = −12.5, 95% CI [−23.0, −2.0], t(7) = −2.81, p < .001, adjusted p = .026",
        "N = 8 stories, d = −0.56, 95% CI [−1.20, −0.08]",
        "was not supported",
        "This result is provisional",
        "This analysis is exploratory.",
        "departed from its registered plan",
        "could not tell whether the effect was smaller than the smallest effect of interest, 10.0",
        "lies between −20.0 and −10.0",
        "excludes 3 replies (truncated: 2; refused: 1)",
        "Tags come in runs.",
    ):
        assert words in text
    assert "Name them" not in text and "SIMULATED" not in text


def test_what_could_not_be_tested_gives_its_reason_and_no_test(finished, tmp_path):
    blank = dict.fromkeys(("estimate", "ci_low", "ci_high", "p", "p_holm", "statistic"))
    changed = finished.only("people").with_values(
        "effects", "primary", conclusion="not_estimable", note="No output was coded.", **blank
    )
    text = written(changed, tmp_path)
    assert "the hypothesis could not be tested. No output was coded." in text
    assert "Table" not in text


def test_many_conditions_are_summed_up_and_the_table_has_them_all(finished, tmp_path):
    people = finished.only("people")
    row = people.tables["effects"].query("primary").iloc[0].to_dict()
    rows = [row | {"condition": name, "provisional": name < "c"} for name in "abcdefg"]
    rows[-1] |= {"conclusion": "supported", "scope": "in this story"}
    text = written(people.with_tables(effects=rows), tmp_path)
    assert "Of 7 conditions, in 6 the hypothesis was not supported and in 1" in text
    assert "In 2 the result is provisional" in text
    assert text.count("| Not supported† ") == 2 and text.count("| Supported, in this story ") == 1


def test_the_registered_result_stands_beside_the_exploratory_one(finished, tmp_path):
    people = finished.only("people")
    row = people.tables["effects"].query("primary").iloc[0].to_dict()
    then = row | {"estimate": 0.031, "departure": "chains were added", "source": "refit"}
    changed = people.with_values("effects", "primary", exploratory=True)
    changed = changed.with_context(registration=Registration("d1", "2026-01-01", False))
    text = written(changed.with_tables(registered=[then]), tmp_path)
    confirmatory = text.partition("The confirmatory result is that of the design")[2]
    assert "was kept 3.1 percentage points more often" in confirmatory


def test_a_misspelt_label_is_named(finished):
    labels = {"negative": "bad news", "first_position": "Order", "negtive": "bad news"}
    (text,) = (it.text for it in from_labels(finished.with_context(labels=labels).run()))
    assert "named “negtive”." in text
