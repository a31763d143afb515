"""The 2023 paper, from its authors' archive to the report, with no model."""

import pandas as pd
import pytest

from support.published import PAPER
from support.study import Study


def test_the_imported_study_gives_the_papers_numbers_and_takes_a_new_model(data, tmp_path):
    study = Study(tmp_path)
    study.environment["HF_HOME"] = str(tmp_path / "no models")
    study.retold("import-osf", data / "acerbi2023", "osf")
    study.folder = tmp_path / "osf"
    study.retold("run", "--offline")

    effects = study.table("effects").query("method == 'paper' and coder == 'published'")
    for name, (*numbers, p, singular) in PAPER.items():
        row = effects.set_index("contrast").loc[name]
        assert list(row[["estimate", "se", "df"]]) == pytest.approx(numbers, rel=1e-4)
        assert row["p"] == pytest.approx(p, rel=1e-3, abs=0)
        assert (row["engine"], row["status"]) == ("lme4", "singular" if singular else "ok")
    words = study.table("effects").query("primary").set_index("contrast")["conclusion"][list(PAPER)]
    assert words[words != "not_supported"].to_dict() == {
        "threat_vs_neutral": "supported",
        "predicted_vs_other": "supported",
        "social_vs_nonsocial": "not_estimable",
    }
    assert "'social/social_vs_nonsocial' cannot be tested" in study.retold("check")
    kappa = study.table("reliability").query("tag == 'all'").set_index("story")["kappa"]
    assert list(kappa[["mesoudi", "muki"]].round(3)) == [0.885, 0.754]

    counts = pd.read_csv(data / "acerbi2023/analysis/study2/study2.csv").query(
        "content == 'negative'"
    )
    authors = (counts["count"] / 8).groupby(counts["chain_step"]).agg(["mean", "std"])
    panel = study.table("panels").query("contrast == 'negative_vs_positive' and side == 'focal'")
    panel = panel.query("coder == 'published' and story == 'all'")
    assert panel[["mean", "sd"]].to_numpy() == pytest.approx(authors.to_numpy())

    assert "mesoudi" in study.retold("score-coder", "--coder", "lexical", "--story", "mesoudi")
    assert "third-party" in study.retold("archive", "../osf.zip")

    settings = (
        "models={new: {backend: simulated}}",
        "coder={kind: lexical}",
        "analysis={engine: statsmodels}",
    )
    study.retold("run", "--", "--config", *settings)
    effects = study.table("effects").query("method == 'paper'")
    old = effects.query("coder == 'published'").set_index("contrast")["estimate"]
    assert list(old[list(PAPER)]) == pytest.approx([row[0] for row in PAPER.values()], abs=1e-3)
    assert set(effects.query("coder == 'lexical'")["model"]) == {"chatgpt_2023", "new"}
