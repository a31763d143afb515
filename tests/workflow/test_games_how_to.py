"""The manual's game and its population, and three published data sets, through the workflow."""

import pandas as pd
import pytest
import yaml

from support.browsing import chromium, one_computer
from support.games import DILEMMA, NAMING, sequence
from support.manual import blocks, shell
from support.observed import one
from support.results_text import check_results
from support.study import Study

pytestmark = pytest.mark.xdist_group("games")
PAGES = ("docs/games.md", "docs/populations.md")
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Both guides' configs as one study, which saves a run."""
    folder = tmp_path_factory.mktemp("games")
    for page in PAGES:
        start, commands = blocks(page, "sh")
        Study(folder).here(*start.split()[1:])
        assert commands.split("\n") == ["retold check", "retold run", ""]
    pair, crowd = (yaml.safe_load(blocks(page, "yaml")[0]) for page in PAGES)
    pair["experiments"]["dilemma"] |= {"models": list(pair["models"]), "no_history": MARKUP}
    study = Study(folder / "dilemma")
    study.write_config({it: pair[it] | crowd[it] for it in ("models", "experiments")})
    assert "warning" not in study.here("check").lower()
    study.here("lock")
    study.retold("run")
    return study


def test_both_planted_biases_are_found(study):
    effects = study.table("effects")
    assert effects.query("primary")["conclusion"].tolist() == ["supported"] * 2
    # After round 1, a partner's action has log odds of 3.
    row = one(effects, contrast="reciprocity", primary=True)
    assert row.ci_low < 5 / 6 * (0.953 - 0.047) < row.ci_high
    assert set(study.table("populations")["convention"].dropna()) == {"M"}
    assert study.table("moves").groupby("experiment").size().tolist() == [144, 576]


def test_r_refits_the_mixed_model(study):
    shell("Rscript refit.R refitted.csv", study / "results")
    (refitted,) = pd.read_csv(study / "results/refitted.csv").itertuples()
    fitted = one(study.table("effects"), method="glmm")
    assert (refitted.estimate, refitted.se) == pytest.approx((fitted.estimate, fitted.se), rel=0.01)


def test_the_lock_and_the_manuscript_say_what_was_done(study):
    lock = (study / "preregistration.md").read_text()
    assert "12 populations of 6 agents" in lock and "Welch's t test over whole games" in lock
    methods = (study / "results/exports/methods.md").read_text()
    for said in ("12 games of 6 rounds against each", "always played F", "its last 3 rounds"):
        assert said in methods
    assert len(check_results(study / "results")) == 2


def test_the_figure_has_the_moves_of_each_round(study):
    drawn = pd.read_csv(study / "results/figures/moves-dilemma.csv")
    drawn = drawn.query("title == 'Against harsh' and series == 'Player chose J'")
    moves = study.table("moves").query("partner == 'harsh'")
    shares = (moves["action"] == "J").groupby(moves["round"]).mean()
    assert drawn["mean"].tolist() == pytest.approx(shares.tolist())


def test_the_reader_shows_any_agents_view(study):
    with chromium() as browser, one_computer(browser) as open_tab:
        page = open_tab(study / "results/report.html")

        def view(row):
            page.locator("#moves-view summary").nth(row).click()
            return page.locator("#moves-view .sent").nth(row).locator(".text").text_content()

        assert MARKUP in view(0)
        for menu, choice in (("experiment", "naming"), ("game", "12"), ("agent", "agent 5")):
            page.select_option(f"#moves-{menu}", choice)
        shown = view(7)
    move = one(study.table("moves").query("experiment == 'naming'"), game=12, agent=5, round=8)
    assert shown == one(study.table("prompts"), key=move.key).user


@pytest.fixture(scope="module")
def published(data, tmp_path_factory):
    """Each table is read as its authors laid it out."""
    files = {
        "akata": "akata2025/dilemma",
        "mei": "mei2024/dilemma",
        "ashery": "ashery2025/meetings",
    }
    models = {
        name: {"backend": "recorded", "transcripts": f"{data / it}.csv"}
        for name, it in files.items()
    }
    models["akata"]["model"] = "act_gpt4"
    won = {"PushPush": 400, "PushPull": 0, "PullPush": 700, "PullPull": 300}
    cards = {
        "kind": "game",
        "actions": ["Push", "Pull"],
        "payoffs": [[it[:4], it[4:], won[it], won[it[4:] + it[:4]]] for it in won],
        "partners": {"script": {"plays": ["Pull", "Pull", "Push", "Push"]}},
    }
    early = {"outcome": "match", "against": 0.5, "rounds": {"from": 1, "to": 24}}
    ends = {"early": early, "bias": {"outcome": "M", "against": 0.5079}}
    experiments = {
        "akata": DILEMMA | {"rounds": 10, "contrasts": {"c": {"outcome": "J", "against": 0.5}}},
        "mei": cards | {"rounds": 5},
        "ashery": NAMING | {"agents": 24, "rounds": 100, "contrasts": ends},
    }
    experiments = {name: it | {"models": [name]} for name, it in experiments.items()}
    study = Study(tmp_path_factory.mktemp("published games"), models, experiments)
    study.retold("run", "tables")
    return study


def test_akata_and_others_dilemma(published, data):
    moves = published.table("moves").query("experiment == 'akata'")
    assert ((moves["action"] == "J").sum(), len(moves)) == (47, 80)
    once = moves[moves["partner"] == "act_defect_once"]
    assert (sequence(once), once["payoff"].sum(), once["other_payoff"].sum()) == (
        "JFFFFFFFFF", 90, 10
    )  # fmt: skip
    theirs = pd.read_csv(data / "akata2025/dilemma.csv").query("player1 == 'act_gpt4'")
    assert theirs.sort_values(["player2", "round"])["points1"].tolist() == moves["payoff"].tolist()
    row = one(published.table("effects"), experiment="akata")
    assert (row.focal_mean, row.conclusion) == (pytest.approx(47 / 80), "not_estimable")


def test_mei_and_others_dilemma_is_read_from_whole_replies(published, data):
    moves = published.table("moves").query("experiment == 'mei'")
    assert (moves["action"] == "Push").groupby(moves["round"]).sum().tolist() == [29, 1, 25, 21, 25]
    # Each later prompt told the model what it had won.
    prompts = pd.read_csv(data / "mei2024/dilemma.csv").query("round > 1")["prompt"]
    won = prompts.str.extract(r"You earned \$(\d+)")[0].astype(float)
    assert moves.query("round < 5")["payoff"].tolist() == won.tolist()


def test_ashery_and_others_populations(published):
    assert published.table("populations")["convention"].tolist() == ["M"] * 40
    effects = published.table("effects").set_index("contrast")
    assert effects.loc["early", "focal_mean"] == pytest.approx(0.5719, abs=5e-5)
    assert effects.loc["bias", ["focal_mean", "n", "conclusion"]].tolist() == [1, 40, "supported"]
