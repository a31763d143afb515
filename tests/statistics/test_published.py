"""The 2023 archive, through the methods that need no R."""

import pytest

from support.observed import one
from support.published import PAPER, published_results


@pytest.fixture(scope="module")
def results(data):
    return published_results(data, "statsmodels", ("paper", "chains", "propositions"))


@pytest.mark.parametrize("contrast", PAPER)
def test_statsmodels_gives_the_published_model(results, contrast):
    estimate, se, df, _, singular = PAPER[contrast]
    row = one(results["effects"], contrast=contrast, coder="published", method="paper")
    assert row["estimate"] == pytest.approx(estimate, abs=1e-5)
    assert row["se"] == pytest.approx(se, rel=1e-3)
    assert (row["df"], row["status"]) == (df, "singular" if singular else "ok")


@pytest.mark.parametrize(
    ("contrast", "chains", "propositions"),
    [
        ("consistent_vs_inconsistent", 0.227, 0.63),
        ("negative_vs_positive", 0.0046, 0.57),
        # Each kind of content is one passage, and four pieces of evidence allow no test.
        ("social_vs_nonsocial", 0.0009, float("nan")),
    ],
)
def test_the_first_coders_sheets(results, contrast, chains, propositions):
    effects = results["effects"].query("contrast == @contrast and coder == 'first'")
    assert one(effects, method="chains")["p"] == pytest.approx(chains, rel=0.06)
    assert one(effects, method="propositions")["p"] == pytest.approx(
        propositions, 0.1, 0.004, nan_ok=True
    )


@pytest.mark.parametrize(("story", "kappa"), [("mesoudi", 0.885), ("muki", 0.754)])
def test_the_two_people_agree_as_computed_elsewhere(results, story, kappa):
    row = one(results["reliability"], story=story, coder_a="first", coder_b="second", tag="all")
    assert row["kappa"] == pytest.approx(kappa, abs=0.0005)
