"""A conclusion that is withheld, pooled or changed since an earlier release, in every output."""

import html
import re

import pandas as pd
import pytest

CAUSE, SETTLE = "The tags come in runs.", "Name the episodes, with `retold draft`."
CLEAR = {"p": 0.001, "p_holm": 0.002, "estimate": 0.3, "ci_low": 0.1, "ci_high": 0.5}
TABLES = ("results", "hypotheses", "findings")


@pytest.fixture
def people(finished):
    return finished.only("people")


def outputs(study, folder, first_run=None):
    study.sketch(folder, first_run)
    texts = {it.stem: it.read_text().replace("*", "") for it in folder.glob("exports/*.md")}
    texts |= {f"{it.stem} figure": it.read_text() for it in folder.glob("figures/*.svg")}
    page = (folder / "report.html").read_text()
    for name in ("summary", "findings"):
        part = re.search(rf'(?s)<section id="{name}">.*?</section>', page)[0]
        part = re.sub(r'(?s)<dl class="terms".*?</dl>|<[^>]+>', "", part)
        texts[f"{name} section"] = html.unescape(part)
    return texts


@pytest.mark.parametrize("conclusion", ["unchecked", "inconclusive"])
def test_a_withheld_conclusion_is_never_a_finding_and_says_what_would_settle_it(
    people, tmp_path, conclusion
):
    doubted = {"provisional": conclusion == "unchecked", "caution": CAUSE, "would_settle": SETTLE}
    larger = {"equivalence": "larger", "smallest_effect": 0.05, "p_equivalence_holm": 1}
    changed = people.with_values(
        "effects", "primary", conclusion=conclusion, **CLEAR, **doubted, **larger
    )
    texts = outputs(changed, tmp_path)
    for name in (*TABLES, "summary section", "findings section"):
        assert conclusion in texts[name].lower() and CAUSE in texts[name]
        for advice in ("This would settle it: Name the episodes", "retold draft"):
            assert (advice in texts[name]) == name.endswith("section")
    assert all(conclusion.capitalize() in texts[f"{it} figure"] for it in ("findings", "forest"))
    claims = r"Supported|was supported|\d supported|significant|larger than|In this story"
    assert re.findall(claims, " ".join(texts.values())) == []


def test_supported_stands_alone_with_its_scope(people, tmp_path):
    changed = people.with_values("effects", "primary", conclusion="supported", **CLEAR)
    effects = changed.tables["effects"]
    then = effects.query("primary").assign(departure="chains were added", source="stored replies")
    texts = outputs(changed.with_tables(registered=then), tmp_path, effects)
    for name in ("hypotheses", "findings", "registered", "replication"):
        assert set(re.findall(r"Supported[^|:]*", texts[name])) <= {
            "Supported, in this story",
            "Supported, in this story ",
        }
        assert "Supported" in texts[name]
    assert not re.findall("(?i)provisional|caution|disagree", " ".join(texts.values()))


def test_an_earlier_releases_conclusion_stands_beside_todays(people, tmp_path):
    earlier = {"earlier_release": "0.2.0", "earlier_conclusion": "supported"}
    earlier |= {"earlier_estimate": 0.25, "earlier_p_holm": 0.01}
    changed = people.with_values("effects", "primary", conclusion="not_supported", **earlier)
    texts = outputs(changed, tmp_path)
    for name in (*TABLES, "findings section"):
        assert "retold 0.2.0 had concluded “supported” (+25.0, adjusted p = .010)" in texts[name]


def test_a_pooled_test_is_one_finding_and_its_cells_have_no_verdict(people, tmp_path):
    row = people.tables["effects"].query("primary").iloc[0].to_dict() | CLEAR
    cell = row | {"primary": False, "conclusion": None, "scope": None, "pooled_in": "all prompts"}
    cells = [cell | {"condition": f"wording {n}", "estimate": n / 10} for n in range(1, 6)]
    pooled = row | {"method": "pooled", "condition": "all prompts", "conclusion": "supported"}
    pooled |= {"pooled_over": "prompt", "levels": 5, "sd_levels": 0.158, "sd_units": 0.2}
    texts = outputs(people.with_tables(effects=pd.DataFrame([*cells, pooled])), tmp_path)
    assert "One hypothesis was tested: supported." in texts["summary section"]
    for name in ("results", "findings", "findings section"):
        assert "estimates ran from +10.0 to +50.0 percentage points" in texts[name]
        assert "SD was 15.8 between them and 20.0 between propositions" in texts[name]
    figure = texts["pooled figure"]
    assert figure.count("wording") == 5 and figure.count("upported") == 1


def test_a_simulated_first_run_does_not_stamp_a_real_one(people, tmp_path):
    texts = outputs(people, tmp_path, people.tables["effects"].assign(simulated=True))
    assert "SIMULATED" not in " ".join(texts.values())
    for name in ("replication", "replication figure"):
        assert "First run (simulated)" in texts[name]
