"""People's planned sample decides, whatever is added after it."""

import pytest

from retold.checking.folder import open_folder
from retold.checking.returned import import_sheets
from retold.kinds.chain.top_ups import before_each_top_up
from retold.registration.top_ups import TOPPED_UP, apply_plan
from retold.study.analysis import Analysis
from retold.tables.catalogue import ESTIMATED
from support.coding_sheets import export, fill
from support.study import Study, chain

ANALYSIS = {"engine": "statsmodels", "resamples": 199, "methods": ["propositions"]}
NUMBERS = ["estimate", "p", "p_holm", "conclusion", "decisions"]


def row(conclusion, decisions, **values):
    numbers = {"estimate": decisions / 1000, "p_holm": 0.01, "coder_se": 0.02, "more_decisions": 90}
    flags = {"primary": True, "exploratory": False, "provisional": False}
    blank = dict.fromkeys(ESTIMATED["effects"])
    return blank | numbers | flags | {"conclusion": conclusion, "decisions": decisions} | values


def applied(looks, planned=None):
    """The last look's row, and the decisions behind the result that is set beside it."""
    *earlier, now = looks
    before = [(it, it["decisions"]) for it in earlier]
    beside = apply_plan([now], now["decisions"], before, Analysis(decisions=planned))
    return now["conclusion"], now["exploratory"], [it["decisions"] for it in beside]


def test_an_unplanned_top_up_cannot_make_a_result_supported():
    first = row("not_supported", 150)
    assert applied([first, row("not_supported", 200), row("supported", 250)]) == (
        "inconclusive",
        True,
        [150],
    )
    assert applied([row("supported", 150), row("supported", 250)]) == ("supported", True, [150])
    assert applied([first, row("supported", 900, coder_se=0)]) == ("supported", True, [150])


def test_a_top_up_that_a_check_needs_is_no_departure():
    thin = row("unchecked", 10, provisional=True)
    assert applied([thin, row("supported", 60)]) == ("supported", False, [])


@pytest.mark.parametrize("planned", [300, "as_advised"])
def test_a_plan_holds_both_against_stopping_and_against_going_on(planned):
    def looks():
        return [
            row("supported", 150),
            row("not_supported", 295, more_decisions=0),
            row("supported", 400),
        ]

    assert applied(looks()[:1], planned) == ("unchecked", False, [])
    assert applied(looks()[:2], planned) == ("not_supported", False, [])
    assert applied(looks(), planned) == ("inconclusive", True, [295])


def test_samples_count_in_the_order_of_export_and_a_second_coder_adds_none(tmp_path):
    def stages():
        found = before_each_top_up(open_folder(tmp_path))
        return [{name: len(marks) for name, marks in it.marks("conveyed").items()} for it in found]

    first, second, larger = (
        fill(*export(tmp_path, coder, sample=size))
        for coder, size in (("a", 2), ("b", 2), ("c", 6))
    )
    import_sheets(tmp_path, [larger])
    assert stages() == []
    import_sheets(tmp_path, [second, first])
    assert stages() == [{"a": 6, "b": 6}]


@pytest.mark.thorough
def test_the_workflow_sets_the_first_sample_beside_a_top_up(tmp_path):
    models = {"lab": {"backend": "simulated"}}
    study = Study(tmp_path, models, {"mood": chain(chains=8, steps=1)}, analysis=ANALYSIS)

    def code(number):
        said = study.here("sheets", "export", "--decisions", "40", "--format", "csv")
        sheet = study / f"sheets/sheet-{number}-person.csv"
        fill(sheet, lambda it: {"present": int(it["statement"] in it["retelling"]), "note": "=Hm"})
        study.here("sheets", "import", sheet)
        study.retold("run", *["tables"] * (number == 1))
        return said, study.table("effects").query("primary").iloc[0]

    study.retold("run", "tables")
    (_, first), (said, second) = code(1), code(2)
    assert "the new one is exploratory" in said
    assert (first["exploratory"], first["provisional"], first["decisions"]) == (False, False, 40)
    assert (second["exploratory"], second["departure"], second["decisions"]) == (
        True,
        TOPPED_UP,
        80,
    )
    assert study.table("registered").iloc[0][NUMBERS].tolist() == first[NUMBERS].tolist()
    assert (study.table("codes")["note"] == "=Hm").sum() == 80
    assert "The planned result is" in (study / "results/report.html").read_text()
