"""The real archive gives the published numbers."""

import shutil
from collections import Counter
from statistics import mean

import pytest

from retold.kinds.chain.osf.archive import read_archive
from retold.kinds.chain.osf.importer import import_osf
from retold.study.load import load_study

ESTIMATES = {
    "consistent_vs_inconsistent": 0.058553,
    "negative_vs_positive": 0.11667,
    "resolved_negative_vs_ambiguous": 0.18333,
    "social_vs_nonsocial": 0.32143,
    "threat_vs_neutral": 0.52333,
    "negative_vs_neutral": 0.07,
    "predicted_vs_other": 0.076387,
}


@pytest.fixture(scope="module")
def study(data, tmp_path_factory):
    directory = tmp_path_factory.mktemp("imported")
    import_osf(data / "acerbi2023", directory)
    return load_study(directory).study


def side(study, experiment, tags):
    """The mean proportion kept, and the number of tags behind it."""
    kept, total = Counter(), Counter()
    for row in study.recorded_coders["published"].counts:
        if row.story in experiment.stories and row.tag in tags:
            kept[row.chain, row.step] += row.count
            total[row.chain, row.step] += row.total
    return mean(kept[output] / total[output] for output in total), set(total.values())


def test_the_counts_give_the_seven_estimates(study):
    found = {
        name: side(study, experiment, contrast.focal)[0]
        - side(study, experiment, contrast.reference)[0]
        for experiment in study.experiments.values()
        for name, contrast in experiment.contrasts.items()
        if not contrast.hypothesis.exploratory
    }
    assert found == pytest.approx(ESTIMATES, rel=5e-5)


def test_the_myths_totals(study):
    myths = study.experiments["myths"]
    contrast = myths.contrasts["predicted_vs_other"]
    assert side(study, myths, contrast.focal)[1] == {136}
    assert side(study, myths, contrast.reference)[1] == {164}


@pytest.mark.parametrize(
    ("story", "kappa", "margin"),
    [
        ("mesoudi", 0.885, 5e-4),
        ("muki", 0.754, 5e-4),
        ("kashima", 0.91, 5e-3),
        ("bebbington", 0.99, 5e-3),
    ],
)
def test_the_two_peoples_agreement(study, story, kappa, margin):
    # The figure for the negativity story is for its negative and positive propositions.
    unsure = {each.id for each in study.stories[story].propositions if "ambiguous" in each.tags}
    first, second = (
        {
            (code.chain, code.step, code.proposition): code.present
            for code in study.recorded_coders[coder].codes
            if code.story == story and code.proposition not in unsure
        }
        for coder in ("first", "second")
    )
    a, b = mean(first.values()), mean(second[cell] for cell in first)
    chance = a * b + (1 - a) * (1 - b)
    agreed = mean(first[cell] == second[cell] for cell in first)
    assert (agreed - chance) / (1 - chance) == pytest.approx(kappa, abs=margin)


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not installed")
def test_the_preregistration_gives_the_stories(data, study, tmp_path):
    shutil.copytree(data / "acerbi2023", tmp_path / "bare", ignore=shutil.ignore_patterns("*.txt"))
    bare = read_archive(tmp_path / "bare")
    assert set(bare.text_sources.values()) == {"preregistration"}
    for name, story in study.stories.items():
        words = zip(story.text.split(), bare.stories[name].text.split(), strict=True)
        # The PDF has one stray letter.
        assert sum(a != b for a, b in words) <= 1
