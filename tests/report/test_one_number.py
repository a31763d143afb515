"""Each number is the same wherever it stands, in a study of several stories in two versions."""

import re

import numpy as np
import pandas as pd
import pytest
from msgspec import structs

from retold.report import wording as w
from support.results_text import check_results

CHAIN = ["model", "story", "chain", "step"]


def table(study, name):
    return pd.read_csv(study.results / f"tables/{name}.csv")


def exported(study, name):
    return (study.results / f"exports/{name}.md").read_text().replace("*", "")


def shares(study):
    """What each chain kept of each tag, from the single codes."""
    codes = table(study, "codes").query("coder == 'lexical'")
    codes = codes.merge(table(study, "propositions"), on=["story", "proposition"])
    return codes.groupby([*CHAIN, "tags"], as_index=False).agg(value=("present", "mean"))


def spread(chains, **where):
    for column, wanted in where.items():
        chains = chains[chains[column] == wanted]
    assert len(chains) == (3 if "story" in where else 24)
    return chains["value"].mean(), chains["value"].std()


def panels(study, drawn):
    kept = shares(study)
    for it in drawn.itertuples():
        yield (it.mean, it.sd), spread(kept, model=it.subtitle, tags=it.series, step=it.step)


def stories(study, drawn):
    kept = shares(study)
    for it in drawn.itertuples():
        place = {"model": it.subtitle, "story": it.title.lower(), "step": it.step}
        yield (it.mean, it.sd), spread(kept, **place, tags=it.series)


def people(study, drawn):
    kept = shares(study)
    for it in drawn.itertuples():
        yield (it.mean, it.sd), spread(kept, model=it.series, tags=it.title.lower(), step=it.step)


def categories(study, drawn):
    kept = shares(study)
    for it in drawn.itertuples():
        model, step = re.search(r"\((\w+)\)", it.group)[1], int(it.series.split()[1])
        mean, sd = spread(kept, model=model, tags=it.label, step=step)
        yield (it.value, it.low, it.high), (mean, mean - sd, mean + sd)


def trajectories(study, drawn):
    values = table(study, "measures")
    for it in drawn.itertuples():
        own = values[(values["model"] == it.series) & (values["step"] == it.step)]
        yield it.mean, own["value"].mean()


def interval(row):
    return tuple(100 * row[["estimate", "ci_low", "ci_high"]].iloc[0])


def forest(study, drawn):
    methods = {"The test": "corrected", "Permutation": "propositions", "Mixed": "paper"}
    methods |= {"t test": "stories", "Regression": "adjusted"}
    effects = table(study, "effects").query("coder == 'lexical'")
    for it in drawn.itertuples():
        (method,) = (name for start, name in methods.items() if it.series.startswith(start))
        assert ("uncorrected" in it.series) == (method != "corrected")
        own = (effects["model"] == it.label) & (effects["method"] == method)
        yield (it.value, it.low, it.high), interval(effects[own])


def findings(study, drawn):
    deciding = table(study, "effects").query("primary")
    for it in drawn.itertuples():
        yield (it.value, it.low, it.high), interval(deciding[deciding["model"] == it.label])


def levels(study, drawn):
    """A model with one condition has the very test that decides its hypothesis."""
    deciding = table(study, "effects").query("primary")
    for it in drawn.itertuples():
        assert "corrected by people" in it.group
        yield (it.value, it.low, it.high), interval(deciding[deciding["model"] == it.label])


FIGURES = (panels, stories, people, categories, trajectories, findings, forest, levels)


def data_by_figure(study):
    found = {}
    for path in sorted((study.results / "figures").glob("*.csv")):
        found.setdefault(re.split("[-.]", path.name)[0], []).append(pd.read_csv(path))
    return {name: pd.concat(pages) for name, pages in found.items()}


@pytest.mark.parametrize("figure", FIGURES)
def test_each_figure_draws_the_means_and_sds_of_the_tables(several, figure):
    pairs = list(figure(several, data_by_figure(several)[figure.__name__]))
    assert len(pairs) >= 2
    for drawn, expected in pairs:
        assert drawn == pytest.approx(expected)


def test_with_no_people_a_trajectory_has_its_stories_and_its_attractor(several):
    study, values = several.context.study, table(several, "measures")
    design = structs.replace(study.experiments["mood"], people=())
    alone = several.with_context(study=structs.replace(study, experiments={"mood": design}))
    kind = next(it for it in alone.run().kinds if "trajectories" in it.sections)
    (plot,), attractors = kind.plots()["trajectories"], table(several, "attractors")
    for panel in plot.rows[0]:
        own = values[values["model"] == panel.subtitle]
        assert len(panel.traces) == 8
        for series in (*panel.series, *panel.traces):
            rows = own if series.label == "mean" else own[own["story"] == series.label.split()[1]]
            means = rows.groupby("step")["value"].mean()
            assert all(np.isclose(it["mean"], means[it["step"]]) for it in series.points)
        if panel.level:
            positions = attractors["position"][attractors["model"] == panel.subtitle]
            assert np.isclose(positions, panel.level.value).any()


def test_no_figure_escapes_that_check(several):
    assert set(data_by_figure(several)) == {figure.__name__ for figure in FIGURES}


def test_the_results_section_has_the_numbers_of_the_tables(several):
    assert len(check_results(several.results)) == 3


def test_one_test_has_one_p(several):
    deciding = table(several, "effects").query("primary").set_index("model")["p"]
    by_level = table(several, "levels").set_index("level")["p"]
    assert len(by_level) > 1 and dict(by_level) == dict(deciding[by_level.index])


def test_equal_sums_round_alike():
    assert w.points(0.0625 + 1e-16) == w.points(0.0625 - 1e-16)


def test_two_people_have_one_kappa_from_all_their_decisions(several):
    codes = table(several, "codes").dropna(subset="present")
    pairs = codes.pivot(index=[*CHAIN, "proposition"], columns="coder", values="present")
    ann, bo = pairs[["ann", "bo"]].dropna().astype(bool).to_numpy().T
    agreed = (ann == bo).mean()
    chance = ann.mean() * bo.mean() + (~ann).mean() * (~bo).mean()
    kappa = f"{(agreed - chance) / (1 - chance):.2f}".lstrip("0")
    assert agreed < 1
    said = f"“ann” and “bo”, κ was {kappa} and agreement {agreed:.1%}, on {len(ann)} decisions"
    assert said in exported(several, "methods")
    row = f"| all stories | ann, bo | {len(ann)} | {agreed:.1%} | {kappa} |"
    assert row in exported(several, "reliability")


def test_the_methods_describe_the_paired_test_and_count_stories_as_the_results_do(several):
    methods, results = exported(several, "methods"), exported(several, "supplement")
    assert "each of the 2 versions of 4 stories" in methods and "| 4 stories |" in results
    assert "8 stories" not in methods + results
    assert "the test was paired" in methods
    assert len(re.findall(r"\| ravi-[ab] \|.*\| 289 \|", methods)) == 2


def test_corrected_and_uncorrected_estimates_are_told_apart(several):
    results = exported(several, "results")
    beside = re.findall(r"(?m)^\| Mood.*? \| .*? \| (.*?) \|", exported(several, "other-tests"))
    assert len(beside) >= 9 and all(it.endswith("on uncorrected codes") for it in beside)
    # One corrected code can lie far outside 0 to 1, and so can their SD.
    assert "SD =" not in results
    assert "(on corrected codes" in results or "; on corrected codes" in results
    for line in exported(several, "effects").splitlines():
        if line.startswith("| mood"):
            assert ("lexical, uncorrected" in line) != ("corrected (primary)" in line)
