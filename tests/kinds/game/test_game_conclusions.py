"""Tests over whole games and populations, held to SciPy's."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from retold.errors import RetoldError
from retold.kinds.game.tables import convention_of
from retold.registration.post_hoc import confirmatory_places
from retold.statistics.power.simulate import simulate_power
from retold.study.load import load_study
from support.batch_provider import BatchProvider, run_to_end
from support.calling import collected
from support.games import NAMING, game, played, sequence
from support.observed import one
from support.study import hosted

PARTNERS = {"kind": {"plays": ["J"]}, "harsh": {"plays": ["F"]}}
BY_PARTNER = {"outcome": "J", "factor": "partner", "focal": ["kind"], "reference": ["harsh"]}
RECORDED = {"people": {"backend": "recorded", "transcripts": "moves.csv"}}


def shares(moves, query, column="action", by="unit"):
    own = moves.query(query)
    values = own[column] if column == "payoff" else own[column].isin(["J", "M"])
    return values.groupby(own[by]).mean().to_numpy(float)


@pytest.fixture(scope="module")
def dilemma(tmp_path_factory):
    planted = {"imitation": 1.5, "game_sd": 0.5}
    models = {
        "a": {"backend": "simulated", "model": "a", "game": planted | {"bias": {"J": 2}}},
        "b": {"backend": "simulated", "model": "b", "game": planted},
    }
    contrasts = {
        "partner": BY_PARTNER,
        "late": {"outcome": "J", "against": 0.4, "rounds": {"from": 3}, "partners": ["harsh"]},
        "model": {"outcome": "payoff", "factor": "model", "focal": ["a"], "reference": ["b"]},
        "round": {"outcome": "J", "factor": "round", "focal": [3, 4], "reference": [1]}
        | {"partners": ["harsh"]},
    }
    folder = tmp_path_factory.mktemp("dilemma")
    study = game(folder, models, rounds=4, games=16, partners=PARTNERS, contrasts=contrasts)
    return load_study(folder).study, played(study)


def test_each_test_is_scipys_over_whole_games(dilemma):
    moves, effects = dilemma[1]["moves"].query("model == 'b'"), dilemma[1]["effects"]
    kind, harsh = (shares(moves, f"partner == '{it}'") for it in PARTNERS)
    late, first = (shares(moves, f"partner == 'harsh' and round {it}") for it in ("> 2", "< 2"))
    for contrast, test, estimate in (
        ("partner", stats.ttest_ind(kind, harsh, equal_var=False), kind.mean() - harsh.mean()),
        ("late", stats.ttest_1samp(late, 0.4), late.mean() - 0.4),
        ("round", stats.ttest_rel(late, first), late.mean() - first.mean()),
    ):
        row = one(effects, contrast=contrast, model="b", primary=True)
        assert (row.estimate, row.p, row.df) == pytest.approx((estimate, test.pvalue, test.df))
        assert row.focal_mean - row.reference_mean == pytest.approx(estimate)


def test_models_are_compared_once_and_within_each_partner(dilemma):
    moves, row = dilemma[1]["moves"], one(dilemma[1]["effects"], contrast="model")
    groups = [
        shares(moves, f"model == '{model}' and partner == '{partner}'", "payoff")
        for model in "ab"
        for partner in PARTNERS
    ]
    assert row.estimate == pytest.approx(np.mean(groups, axis=1) @ [0.5, 0.5, -0.5, -0.5])
    assert row.se == pytest.approx(np.linalg.norm(stats.sem(groups, axis=1)) / 2)
    assert (row.model, row.n, row.scale, row.conclusion) == ("a vs b", 64, "raw", "opposite")


def test_power_draws_both_sides(dilemma):
    study, tables = dilemma
    null = simulate_power(study, effect=0, runs=60).query("times == 1")
    assert null["power"].mean() < 0.09 and set(null["tests"]) == {7}
    piloted = simulate_power(study, pilot=tables, runs=20).query("contrast == 'partner'")
    observed = tables["effects"].query("contrast == 'partner' and primary")["estimate"].mean()
    assert piloted["effect"].iloc[0] == pytest.approx(observed) and piloted["power"].iloc[-1] == 1


@pytest.mark.parametrize(("prompts", "word"), [(1, "not_estimable"), (6, "supported")])
def test_copies_count_once_so_only_wordings_allow_a_test(tmp_path, prompts, word):
    models = {"m": {"backend": "simulated", "temperature": 0, "game": {"imitation": 5}}}
    top = {"prompts": {f"p{n}": f"{n} {{history}}" for n in range(prompts)}}
    settings = {"rounds": 4, "games": 3, "partners": PARTNERS, "prompts": list(top["prompts"])}
    effects = played(game(tmp_path, models, top=top, contrasts={"c": BY_PARTNER}, **settings))
    assert set(effects["effects"].query("method == 'units'")["n"]) == {2}
    assert one(effects["effects"], primary=True).conclusion == word


def test_a_contrast_of_prompts_is_not_pooled_over_them(tmp_path):
    top = {"prompts": {f"p{n}": f"{n} {{history}}" for n in range(5)}}
    contrast = {"outcome": "J", "factor": "prompt", "focal": ["p3", "p1"], "reference": ["p0"]}
    settings = {"rounds": 2, "games": 4, "partners": PARTNERS, "prompts": list(top["prompts"])}
    models = {"m": {"backend": "simulated"}}
    tables = played(game(tmp_path, models, top=top, contrasts={"c": contrast}, **settings))
    (row,) = tables["effects"].itertuples()
    assert (row.condition, row.method, row.n, row.primary) == ("p3 and p1 vs p0", "units", 24, True)


def test_a_contrast_of_models_is_pooled_over_wordings_under_its_own_name(tmp_path):
    top = {"prompts": {f"p{n}": f"{n} {{history}}" for n in range(5)}}
    contrast = {"outcome": "J", "factor": "model", "focal": ["a"], "reference": ["b"]}
    settings = {"rounds": 2, "games": 4, "partners": PARTNERS, "prompts": list(top["prompts"])}
    models = {name: {"backend": "simulated", "model": name} for name in "ab"}
    study = game(tmp_path, models, top=top, contrasts={"c": contrast}, **settings)
    row = one(played(study)["effects"], primary=True)
    assert (row.model, row.condition, row.levels) == ("a vs b", "all prompts", 5)
    places = confirmatory_places(load_study(tmp_path).study, ["play"])
    assert "play/c/a vs b/all prompts" in places


def test_a_population_plays_in_batches_as_it_does_call_by_call(tmp_path):
    def moves(folder, run, **settings):
        models = {"m": hosted(provider, max_tokens=5, **settings)}
        study = game(tmp_path / folder, models, NAMING, agents=4, rounds=3, games=2, memory=2)
        return sorted((it.key, it.text) for it in run(study))

    with BatchProvider(lambda prompt: "QM"[sum(prompt.encode()) % 2]) as provider:
        assert moves("batch", run_to_end, batch=True) == moves("plain", collected)
        assert provider.sizes == [8, 8, 8]


@pytest.mark.parametrize(("games", "word"), [(4, "inconclusive"), (8, "supported")])
def test_a_few_games_that_all_go_one_way_could_be_chance(tmp_path, games, word):
    models = {"m": {"backend": "simulated", "game": {"bias": {"J": 99}}}}
    contrasts = {"c": {"outcome": "J", "against": 0.5, "partners": ["kind"]}}
    study = game(tmp_path, models, rounds=5, games=games, partners=PARTNERS, contrasts=contrasts)
    assert played(study)["effects"]["conclusion"].tolist() == [word]


def test_a_bias_of_each_agent_is_no_collective_bias(tmp_path):
    models = {
        name: {"backend": "simulated", "game": {name: {"M": 2}}} for name in ("bias", "later_bias")
    }
    contrasts = {"c": {"outcome": "M", "against": "alone"}}
    tables = played(
        game(tmp_path, models, NAMING, agents=6, rounds=2, games=12, contrasts=contrasts)
    )
    assert tables["effects"]["conclusion"].tolist() == ["not_supported", "supported"]
    last, first = (
        shares(tables["moves"], f"model == 'later_bias' and round == {n}") for n in (2, 1)
    )
    row = one(tables["effects"], model="later_bias")
    assert (row.n, row.p) == pytest.approx((12, stats.ttest_rel(last, first).pvalue))
    assert row.ci_low < 0.881 - 0.5 < row.ci_high


@pytest.mark.parametrize(
    ("rounds", "convention", "formed"),
    [
        ("QQMM MMMQ MMQM MMMM MMMM", "M", 3),
        ("MMMM MMMM MMMM QQMM QQQQ QQQQ QQQQ", "Q", 5),
        ("MMMM MMMM MMMM MMMM QQMM", None, None),
        ("MMMM MMMM", None, None),
        ("MMMM MM?? MMMM", None, None),
    ],
)
def test_a_convention_must_hold_to_the_end(rounds, convention, formed):
    rows = [
        {"round": number, "agent": agent, "action": it, "other_action": own[agent ^ 1]}
        for number, own in enumerate(rounds.split(), 1)
        for agent, it in enumerate(own)
    ]
    found = convention_of(pd.DataFrame(rows).replace("?", None), 0.9)
    assert (found.get("convention"), found.get("formed")) == (convention, formed)


@pytest.mark.parametrize("players", [{"partners": {"peer": {"model": "m"}}}, {"agents": 4}])
def test_the_table_of_moves_can_be_read_back_as_a_recording(tmp_path, players):
    models = {"m": {"backend": "simulated", "game": {"unreadable": 0.1}}}
    moves = played(game(tmp_path, models, rounds=4, games=4, **players))["moves"]
    moves.to_csv(tmp_path / "moves.csv", index=False)
    study = game(tmp_path, RECORDED | models, rounds=4, **players)
    study.set("experiments.play.models", ["people"])
    again = played(study)["moves"]
    own = moves if "agents" in players else moves[moves["agent"] == 1]
    for column in ("action", "other_action"):
        assert sequence(again, column) == sequence(own, column)
    assert again["payoff"].sum() == own["payoff"].sum()


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ("round,action\n1,J", "who the partner was"),
        ("round,action,partner\n1,J,stranger", "'stranger' are not known"),
        ("round,action,partner,other_action\n1,J,kind,X", "no action 'X'"),
        ("round,action,partner\n9,J,kind", "no round 9"),
        ("round,action,partner\n1,J,kind\n1,F,kind", "round 1 of game 1"),
        ("round,action,partner,player1\n1,J,kind,a\n1,J,kind,b", "several models"),
    ],
)
def test_a_faulty_recording_is_refused(tmp_path, table, said):
    game(tmp_path, RECORDED, rounds=3, partners=PARTNERS)
    (tmp_path / "moves.csv").write_text(table)
    with pytest.raises(RetoldError, match=said):
        load_study(tmp_path)
