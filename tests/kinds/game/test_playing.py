"""The rules of a game: partners, payoffs, what each agent is shown, and who waits for whom."""

import asyncio
import re
from collections import Counter

import pytest

from retold.calls.keys import build_call
from retold.collecting.batches import plan_batches, units_of
from retold.errors import RetoldError
from retold.study.load import load_study, weaknesses
from retold.workflow.admission import admit
from retold.workflow.forecast import forecast
from retold.workflow.walking import stand_in_for
from support.games import DILEMMA, NAMING, game, played, sequence
from support.study import hosted

SIMULATED = {"m": {"backend": "simulated"}}
PARTNERS = {
    "once": {"plays": ["F", "J"]},
    "alternating": {"cycles": ["J", "F"]},
    "mirror": {"copies": "J"},
}
SEXES = DILEMMA | {
    "payoffs": [["J", "J", 10, 7], ["J", "F", 1, 2], ["F", "J", 0, 3], ["F", "F", 7, 10]]
}


def by_round(replies):
    return lambda prompt: replies[int(re.search(r"now round (\d+)", prompt)[1]) - 1]


def test_scripted_partners_and_their_payoffs(tmp_path, provider):
    provider.answer = by_round(["Option J", "I choose **F**.", "F", "[J]", "J."])
    models = {"m": hosted(provider)}
    tables = played(game(tmp_path, models, rounds=5, games=1, partners=PARTNERS))
    moves = dict(list(tables["moves"].groupby("partner")))
    assert {sequence(it) for it in moves.values()} == {"JFFJJ"}
    assert {
        name: (sequence(it, "other_action"), it["payoff"].sum(), it["other_payoff"].sum())
        for name, it in moves.items()
    } == {"once": ("FJJJJ", 36, 26), "alternating": ("JFJFJ", 31, 31), "mirror": ("JJFFJ", 31, 31)}


def test_an_unreadable_move_ends_its_game_and_bounds_the_estimate(tmp_path, provider):
    provider.answer = by_round(["J", "J", "Either J or F would do.", "J"])
    contrasts = {"kind": {"outcome": "J", "against": 0.5}}
    settings = {"rounds": 4, "games": 8, "partners": {"mirror": {"copies": "J"}}}
    tables = played(game(tmp_path, {"m": hosted(provider)}, contrasts=contrasts, **settings))
    assert sequence(tables["moves"]) == "JJ?" * 8 and len(provider.asked) == 24
    assert tables["moves"]["payoff"].isna().tolist() == [False, False, True] * 8
    assert tables["exclusions"]["count"].sum() == 8
    (row,) = tables["effects"].itertuples()
    assert (row.estimate, row.bound_low, row.bound_high) == (0.5, 0, 0.5)
    assert row.conclusion == "inconclusive"


def test_each_player_sees_an_asymmetric_game_from_its_own_side(tmp_path):
    models = {it: {"backend": "simulated", "game": {"bias": {it: 99}}} for it in "JF"}
    settings = {"partners": {"peer": {"model": "F"}}, "rounds": 2, "games": 1}
    words = {"history": "{round}: {action}{other_action} {payoff}-{other_payoff}"}
    words["payoff_line"] = "{action}{other_action}={payoff},{other_payoff}"
    top = {"prompts": {"p": "{payoffs}\n{history}\nscore {score}"}}
    study = game(tmp_path, models, SEXES, top, prompts=["p"], **settings, **words)
    study.set("experiments.play.models", ["J"])
    tables = played(study)
    player, partner = (tables["sent"][it].split("\n") for it in tables["moves"]["key"][2:])
    assert player == ["JJ=10,7", "JF=1,2", "FJ=0,3", "FF=7,10", "1: JF 1-2", "score 1"]
    assert partner == ["JJ=7,10", "JF=3,0", "FJ=2,1", "FF=10,7", "1: FJ 2-1", "score 2"]


def test_a_partner_model_is_drawn_anew_for_each_player(tmp_path):
    models = {it: {"backend": "simulated", "model": it} for it in "ab"}
    partners = {"peer": {"model": "a"}}
    moves = played(game(tmp_path, models, partners=partners, rounds=1, games=3))["moves"]
    assert moves["key"].nunique() == len(moves) == 12


@pytest.mark.parametrize("reply", [lambda it: "J", lambda it: re.search(r"choose (\w)", it)[1]])
def test_counterbalancing_cancels_a_liking_for_a_label_or_a_place(tmp_path, provider, reply):
    provider.answer = reply
    settings = {"rounds": 2, "games": 4, "partners": {"kind": {"plays": "J"}}}
    tables = played(game(tmp_path, {"m": hosted(provider)}, counterbalance=True, **settings))
    moves = tables["moves"]
    assert Counter(moves["action"]) == {"J": 4, "F": 4}
    assert len({tables["sent"][it] for it in moves.query("round == 1")["key"]}) == 4
    for move in moves.query("round == 2").itertuples():
        # The history is in the labels of the rules that stand above it.
        seen = re.search(
            r"you chose (\w) and the other player chose (\w)", tables["sent"][move.key]
        )
        rule = f"choose {seen[1]} and the other player chooses {seen[2]}, you win {move.payoff:g} "
        assert seen[1] == move.label and rule in tables["sent"][move.key]


def test_an_agent_remembers_only_its_own_last_meetings_that_were_played_out(tmp_path):
    models = {"m": {"backend": "simulated", "game": {"unreadable": 0.15}}}
    history = "<{round}{action}{other_action}>"
    study = game(tmp_path, models, NAMING, agents=5, memory=2, rounds=9, games=2, history=history)
    tables = played(study)
    moves = tables["moves"]
    assert set(moves.groupby(["game", "round"])["agent"].nunique()) == {4}
    assert len(moves) == 72 and 0 < (~moves["valid"]).sum() < moves["payoff"].isna().sum()
    for _, own in moves.groupby(["game", "agent"]):
        past = []
        for move in own.itertuples():
            assert re.findall("<(.*)>", tables["sent"][move.key]) == past[-2:]
            if move.payoff in (100, -50):
                past.append(f"{move.round}{move.action}{move.other_action}")
    assert played(study)["moves"].equals(moves)


@pytest.mark.parametrize("fails", [False, True])
def test_a_slow_or_failed_call_holds_up_only_those_who_need_it(tmp_path, fails):
    study = load_study(game(tmp_path, SIMULATED, NAMING, agents=24, rounds=3, games=1).folder).study
    (batch,) = plan_batches(study, "", 1000).values()
    asked = Counter()

    class Replies:
        async def ask(self, ask):
            if (ask.identity["agent"], ask.identity["round"]) == (1, 1):
                await asyncio.sleep(0.05)
                self.meanwhile = dict(asked)
                if fails:
                    raise KeyError
            asked[ask.identity["round"]] += 1
            return stand_in_for(build_call(ask, study.models["m"], 1, ""))

    async def run():
        (unit,) = units_of(batch, tmp_path)
        return await asyncio.gather(unit(replies), return_exceptions=True)

    replies = Replies()
    assert isinstance(asyncio.run(run())[0], KeyError) == fails
    assert replies.meanwhile == {1: 23, 2: 22, 3: 20}
    assert asked.total() == (65 if fails else 72)


def test_plan_counts_every_call_and_the_growing_history(tmp_path):
    def planned(**settings):
        partners = {"peer": {"model": "m"}, "mirror": {"copies": "J"}}
        game(tmp_path, SIMULATED, rounds=10, games=2, partners=partners, **settings)
        return forecast(admit(tmp_path), tmp_path, high=False)["m"]

    whole, short = planned(), planned(memory=1)
    assert whole.calls == short.calls == 60
    # Six players are each sent 36 lines more, of about 25 tokens.
    assert whole.read - short.read == pytest.approx(6 * 36 * 25, rel=0.1)


def test_the_budget_stops_a_population_and_no_move_is_paid_for_twice(tmp_path, provider):
    provider.answer = lambda prompt: "M"
    models = {"m": hosted(provider, price={"input": 1000, "output": 0}, max_tokens=20)}
    study = game(tmp_path, models, NAMING, {"budget": 1.5}, agents=4, rounds=4, games=2)
    with pytest.raises(RetoldError, match="budget"):
        played(study)
    assert 0 < len(provider.asked) == len(study.replies()) < 32
    study.set("budget", None)
    assert len(played(study)["moves"]) == len(provider.asked) == 32


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"payoffs": DILEMMA["payoffs"][:3]}, "no rows for F against F"),
        ({"partners": {"p": {"plays": ["X"]}}}, "no action 'X'"),
        ({"partners": {"p": {"plays": ["J"], "copies": "J"}}}, "not clear how 'p' plays"),
        ({"partners": {"p": {"model": "x"}}}, "no model 'x'"),
        ({"agents": 4}, "not both"),
        ({"agents": 10**9}, "at most 1000"),
        ({"rounds": 300}, "at most 200 rounds"),
        ({"rounds": 200, "games": 9000}, "The limits are"),
        ({"history": "{mine}"}, "which nothing fills"),
        ({"prompts": ["own"], "counterbalance": ["labels"]}, "names 'J' itself"),
        ({"prompts": ["own"], "counterbalance": ["order"]}, "cannot change"),
        (SEXES | {"prompts": ["own"], "partners": {"p": {"model": "m"}}}, "first player's payoffs"),
        ({"contrasts": {"c": {"outcome": "J"}}}, "compared with"),
        ({"contrasts": {"c": {"outcome": "X", "against": 0.5}}}, "what is counted"),
        ({"contrasts": {"c": {"outcome": "J", "against": 50}}}, "cannot be 50"),
        ({"contrasts": {"c": {"outcome": "J", "against": "alone"}}}, "in a population"),
        ({"contrasts": {"c": {"outcome": "J", "against": 0, "rounds": [4]}}}, "no round '4'"),
        ({"contrasts": {"c": {"outcome": "J", "against": 0, "partners": ["x"]}}}, "no partner"),
    ],
)
def test_a_faulty_game_is_refused_with_its_cause(tmp_path, change, said):
    top = {"prompts": {"own": "J or F? You win 10, 7, 3, 2 or 1. {history}"}}
    game(tmp_path, SIMULATED, top=top, **{"rounds": 3, "partners": PARTNERS} | change)
    with pytest.raises(RetoldError, match=said):
        load_study(tmp_path)


def test_check_warns_of_copies_and_of_uneven_arrangements(tmp_path):
    contrasts = {"c": {"outcome": "J", "against": 0.5}}
    settings = {"rounds": 3, "games": 11, "partners": PARTNERS, "temperatures": [0]}
    game(tmp_path, SIMULATED, contrasts=contrasts, **settings)
    copies, uneven = (it.cause for it in weaknesses(load_study(tmp_path)))
    assert "copies" in copies and "evenly between 2" in uneven
