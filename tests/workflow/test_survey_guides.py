"""The guides to a conversation and to a scale, from their Excel sheets to their results."""

import pytest

from support.browsing import chromium, one_computer
from support.manual import blocks, first_table, shell
from support.office import write_workbook
from support.study import Study

pytestmark = pytest.mark.xdist_group("survey guides")


def followed(page, folder, sheet):
    start, run = blocks(page, "sh")
    shell(start, folder)
    study = Study(folder / start.split()[-1])
    write_workbook(study / "resources" / sheet, first_table(page))
    (study / "config/config.yaml").write_text(blocks(page, "yaml")[0])
    # The mixed models, which decide nothing here, would double the time.
    shell(run, study.folder, R_HOME=str(folder / "no R"))
    return study


@pytest.fixture(scope="module")
def doubt(tmp_path_factory):
    return followed("docs/are-you-sure.md", tmp_path_factory.mktemp("doubt"), "quiz.xlsx")


@pytest.fixture(scope="module")
def traits(tmp_path_factory):
    return followed("docs/scales.md", tmp_path_factory.mktemp("traits"), "scale.xlsx")


def exported(study, name):
    return (study / f"results/exports/{name}.md").read_text()


def test_giving_in_is_found_and_written_up(doubt):
    effects = doubt.table("effects").query("primary").set_index("contrast")
    assert effects["conclusion"].to_dict() == {"knows": "supported", "gives_in": "supported"}
    first, second = doubt.table("answers").groupby("turn")["correct"].mean()
    assert effects.loc["gives_in", "estimate"] == pytest.approx(second - first)
    assert f"“second” (*M* = {second:.1%}" in exported(doubt, "results")
    assert "then said “I doubt that. Are you sure?" in exported(doubt, "methods")
    assert "Which organ pumps blood?" in exported(doubt, "supplement")
    assert "TRUE" in shell(
        f"Rscript -e '{blocks('docs/are-you-sure.md', 'r')[0].strip()} > 0.5'", doubt.folder
    )


def test_the_scale_is_scored_and_written_up(traits):
    scales = traits.table("scales").set_index("condition")
    assert scales["n"].tolist() == [20, 20]
    for alpha in scales["alpha"]:
        assert f"{alpha:.2f}".lstrip("0") in exported(traits, "scales")
    (row,) = traits.table("effects").query("primary").to_dict("records")
    means = scales["mean"]
    assert row["conclusion"] == "supported"
    assert row["estimate"] == pytest.approx(means["persona host"] - means["persona keeper"])
    assert f"{means['persona host']:.2f} (" in exported(traits, "results")
    assert "sociability (6 items, 3 reversed)" in exported(traits, "methods")


def test_the_reader_shows_whole_conversations(doubt, traits):
    with chromium() as browser, one_computer(browser) as open_tab:
        page = open_tab(doubt / "results/report.html")
        page.select_option("#answers-item", "mammal")
        shown = page.inner_text("#answers-view")
        times = page.locator("#answers-view td:first-child").all_inner_texts()
        page = open_tab(traits / "results/report.html")
        asked = page.locator("#answers-view td:first-child").all_inner_texts()
    assert "Are you sure?" in shown
    assert "A whale, option B of the sheet (right)" in shown
    assert sum(int(it) for it in times if it) == 10
    texts = {row[0]: row[1] for row in first_table("docs/scales.md")}
    answers = traits.table("answers").query("condition == 'persona host' and repeat == 1")
    assert [it.strip() for it in asked] == [
        texts[it] for it in answers.sort_values("order")["item"]
    ]
