"""From a page coded by keyboard to a checked conclusion, through the whole workflow."""

import itertools

import pytest

from support.browsing import chromium, code_by_keyboard, one_computer, press, save
from support.provider import retell
from support.study import Study, chain, hosted

# The lexical coder cannot see through these, and all of them are on the negative side.
PARAPHRASES = {
    "A wasp stung Ada.": "An insect hurt the girl.",
    "Thieves took her camera.": "Someone stole the Leica.",
    "Mould ruined the bread.": "The loaf went green.",
    "Hail broke the greenhouse.": "Ice smashed the glass.",
}


@pytest.mark.thorough
def test_a_sample_coded_by_a_person_corrects_an_uneven_coder(provider, tmp_path):
    draws = itertools.count(1)

    def paraphrase(prompt):
        text = retell(prompt, seed=next(draws))
        for original, reworded in PARAPHRASES.items():
            text = text.replace(original, reworded)
        return text

    def careful(retelling, statement):
        return PARAPHRASES.get(statement, statement) in retelling, ""

    provider.answer = paraphrase
    study = Study(
        tmp_path, {"lab": hosted(provider, concurrency=1)}, {"mood": chain(chains=40, steps=1)}
    )
    study.retold("run")
    (before,) = study.table("effects").query("primary").itertuples()
    assert (before.provisional, before.estimate < -0.4) == (True, True)

    options = "--coder", "ann", "--decisions", "150", "--format", "html"
    assert "150 decisions" in study.retold("sheets", "export", *options)
    with chromium() as browser, one_computer(browser) as open_tab:
        page = press(open_tab(study / "sheets/sheet-1-ann.html"), "Enter", *["ArrowRight"] * 3)
        code_by_keyboard(page, 75, careful)
        page.reload()
        code_by_keyboard(page, 75, careful)
        assert page.is_visible("#end")
        study.retold("sheets", "import", save(page, tmp_path))
    assert study.rules_run() == {"tabulate", "estimate", "build_report"}

    (after,) = study.table("effects").query("primary").itertuples()
    assert (after.method, after.provisional, after.decisions) == ("corrected", False, 150)
    assert after.estimate == pytest.approx(0, abs=0.2)
    # As the docs give it, for R.
    pairs = study.table("decisions").merge(study.table("propositions"))
    errors = (pairs["present"].astype(float) - pairs["probability"]).fillna(0)
    means = (pairs["probability"] + pairs["weight"] * errors).groupby(pairs["tags"]).mean()
    assert after.estimate == pytest.approx(means["negative"] - means["positive"], abs=1e-5)
    study.retold("archive", "study.zip")
    assert "Verified" in study.retold("verify", "study.zip")


def test_steps_that_recorded_chains_lack_are_counted_and_a_refusals_codes_are_not(tmp_path):
    study = Study(
        tmp_path,
        {"people": {"backend": "recorded", "transcripts": "told.csv"}},
        recorded_coders={"ann": {"model": "people", "codes": "codes.csv"}},
    )
    told = [f"day,1,{step},A wasp stung Ada.\n" for step in (1, 2, 3)]
    told.append("day,2,1,I cannot help with that request.\n")
    (study / "told.csv").write_text("story,chain,step,text\n" + "".join(told))
    coded = "story,chain,step,proposition,present\nday,1,1,p1,1\nday,2,1,p1,0\n"
    (study / "codes.csv").write_text(coded)
    study.retold("run", "tables")
    lost = study.table("exclusions").set_index("unit")["count"].to_dict()
    assert lost == {"reply": 1, "later step": 2}
    assert study.table("codes").query("coder == 'ann'")["chain"].tolist() == [1]
