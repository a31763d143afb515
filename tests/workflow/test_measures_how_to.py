"""The manual's way from a news article to the trajectory figure, with people and a rating."""

import pytest
from ruamel.yaml import YAML
from scipy import stats

from support.manual import blocks, shell
from support.results_text import check_results
from support.study import CONTRASTS, Study, chain, write_story

pytestmark = pytest.mark.xdist_group("measures")
PAGE = "docs/measures.md"
ARTICLE = (
    "The mayor said [sic] that it was 50 / 50. A storm killed two. Friends cheered. Shops shut. "
    "The wonderful choir sang. Thieves stole a van. <b>It rained.</b> Everyone loved the fair."
)
# Of six propositions a tag, by chain. Each later step has one fewer.
COUNTS = {"negative": (6, 5, 4, 6), "positive": (2, 3, 2, 1)}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("measures")
    start, run, _ = blocks(PAGE, "sh")
    config, own, _, _, people = map(YAML(typ="safe").load, blocks(PAGE, "yaml"))
    shell(start, folder)
    study = Study(folder / "drift")
    (study / "stories/article/story.txt").write_text(ARTICLE)
    write_story(study / "stories/day")
    rows = [
        f"day,{number},{step},{tag},{count + 1 - step}\n"
        for tag, counts in COUNTS.items()
        for number, count in enumerate(counts, 1)
        for step in (1, 2)
    ]
    (study / "resources/people.csv").write_text("story,chain,step,tag,count\n" + "".join(rows))
    config |= own | people | {"coder": {"kind": "lexical"}, "analysis": {"engine": "statsmodels"}}
    config["analysis"]["methods"] = ["propositions", "chains"]
    config["models"]["small"] = {"backend": "simulated"}
    config["experiments"]["news"]["models"] = ["small"]
    config["experiments"]["news"]["measures"].append("alarm")
    beside = {"contrast": "negative_vs_positive", "focal": "people_2006", "reference": "small"}
    config["experiments"]["mood"] = chain(contrasts=CONTRASTS | {"people_more": beside})
    study.write_config(config)
    shell(run, folder)
    return study


def test_an_article_reaches_the_figure_and_its_change_is_tested(study):
    assert (study / "results/figures/trajectories-news.png").exists()
    values = study.table("measures").pivot(index="chain", columns=["measure", "step"])["value"]
    assert set(values["characters", 0]) == {len(ARTICLE) - len("<b></b>")}
    assert values["alarm"].stack().between(1, 7).all()
    row = study.table("effects").set_index("contrast").loc["grows_darker"]
    changes = values["sentiment", 10] - values["sentiment", 0]
    assert (row["estimate"], row["se"]) == pytest.approx((changes.mean(), changes.sem()))
    assert (row["scope"], row["simulated"]) == ("in this story", True)
    assert check_results(study / "results")


def test_people_are_compared_over_the_steps_that_both_have(study):
    kept = study.table("retention").query("model == 'small' and step <= 2")
    shares = kept.pivot_table("proportion", "chain", "tag")
    theirs = [count / 6 - 1 / 12 for count in COUNTS["negative"]]
    expected = stats.ttest_ind(shares["negative"], theirs, equal_var=False)
    rows = study.table("people").set_index("part")
    focal, effect = rows.loc["focal"], rows.loc["effect"]
    assert (focal["to_step"], focal["provisional"]) == (2, True)
    assert (focal["estimate"] / focal["se"], focal["p"]) == pytest.approx(tuple(expected))
    # One story's effects are compared over its propositions, and the people gave only counts.
    assert effect["estimate"] == pytest.approx(focal["estimate"] - rows["estimate"]["reference"])
    registered = study.table("effects").set_index("contrast").loc["people_more"]
    assert registered["estimate"] == pytest.approx(-effect["estimate"])
    assert effect["conclusion"] == registered["conclusion"] == "not_estimable"
    assert "wrote them down from memory" in (study / "results/report.html").read_text()


def test_a_further_measure_makes_no_call_and_recodes_nothing(study):
    replies, work = study.replies(), list((study / "results/work").glob("[cm]*/*"))
    before = [path.stat().st_mtime_ns for path in work]
    study.set("experiments.mood.measures", ["threat_words"])
    study.retold("run", "tables")
    assert "threat_words" in set(study.table("measures")["measure"])
    assert {path.parent.name for path in work} == {"collected", "code_batch", "measure"}
    assert (study.replies(), [path.stat().st_mtime_ns for path in work]) == (replies, before)
