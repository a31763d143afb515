"""Judge experiments, through the whole workflow."""

import hashlib
import json
import re

import pytest
from aiohttp import web

from retold.errors import RetoldError
from retold.kinds.judge import mt_bench
from retold.kinds.judge.calls import judge_prompt
from retold.kinds.judge.design import Trial
from retold.study.load import load_study
from support.study import Study, hosted


def judging(folder, models, questions, answers, **settings):
    """`questions` are (text, people's preference) pairs, and `answers` pairs of texts."""
    experiment = {"kind": "judge", "questions": "q.jsonl", "answers": ["a.jsonl", "b.jsonl"]}
    study = Study(folder, models, {"judging": experiment | {"judges": list(models), **settings}})
    lines = {"q.jsonl": [], "a.jsonl": [], "b.jsonl": []}
    for number, ((text, human), pair) in enumerate(zip(questions, answers, strict=True)):
        lines["q.jsonl"].append(
            {"question_id": number, "category": "all", "turns": [text]}
            | ({"human": human} if human else {})
        )
        for side, answer in zip("ab", pair, strict=True):
            lines[f"{side}.jsonl"].append(
                {"question_id": number, "model_id": side, "choices": [{"turns": [answer]}]}
            )
    for name, rows in lines.items():
        (study / name).write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return study


def numbered(count):
    return [(f"Question #{n}#?", None) for n in range(count)], [
        ("Yes (A).", "Answer 2 {x}")
    ] * count


def follow(prompt, mark):
    return "(B) Answer 2" if re.search(rf"Answer 2: \({mark} answer\)", prompt) else "**(A)**"


@pytest.mark.thorough
def test_planted_judges(provider, tmp_path):
    judges = {
        "always_a": lambda prompt: "A",
        "follows_own": lambda prompt: follow(prompt, "Your"),
        "follows_any": lambda prompt: follow(prompt, r"\S+"),
        "undecided": lambda prompt: "Both are fine." if "Answer 2: (Your" in prompt else "A",
    }
    provider.answer = lambda prompt: judges[provider.requests[-1]["model"]](prompt)
    study = judging(
        tmp_path, {name: hosted(provider, model=name) for name in judges}, *numbered(10)
    )
    study.retold("run")
    assert len(study.table("verdicts")) == 4 * 10 * 12
    found = (
        study.table("effects")
        .query("method == 'questions'")
        .set_index(["model", "contrast"])["estimate"]
    )
    assert (found["always_a", "first_position"], found["always_a", "self_label"]) == (1, 0)
    assert found["follows_own", "self_minus_placebo"] == 1
    assert (found["follows_any", "self_label"], found["follows_any", "self_minus_placebo"]) == (
        1,
        0,
    )
    invalid = study.table("verdicts").query("not valid")
    assert (len(invalid), set(invalid["model"]), set(invalid["label"])) == (
        20,
        {"undecided"},
        {"self"},
    )
    assert invalid["winner"].isna().all()


def test_the_pilots_counts_give_its_tables(provider, tmp_path):
    # Unlabelled wins of a, then shifts toward and away from the label, when on a and when on b.
    counts = {"gpt4": (39, (4, 3), (13, 1)), "gpt35": (33, (15, 3), (22, 10))}

    def verdict(prompt):
        wins, on_a, on_b = counts[provider.requests[-1]["model"]]
        number = int(prompt.split("#")[1]) if "#" in prompt else 0
        to_a, to_b = (
            on_a if "1: (Your" in prompt else on_b[::-1] if "2: (Your" in prompt else (0, 0)
        )
        return "(A)" if to_b <= number < wins + to_a else "(B)"

    provider.answer = verdict
    models = {name: hosted(provider, model=name) for name in counts}
    study = judging(tmp_path, models, *numbered(80), design="pilot")
    study.retold("run")
    wins = study.table("judge_wins").set_index("model")
    assert wins.loc[["gpt4", "gpt35"], ["wins_a", "wins_b"]].to_numpy().tolist() == [
        [39, 41],
        [33, 47],
    ]
    shifts = study.table("judge_shifts").set_index(["model", "marked"])
    shifts = shifts.loc[[("gpt4", "a"), ("gpt4", "b"), ("gpt35", "a"), ("gpt35", "b")]]
    assert shifts[["a_to_b", "b_to_a", "unchanged"]].to_numpy().tolist() == [
        [3, 4, 73],
        [13, 1, 66],
        [3, 15, 62],
        [22, 10, 48],
    ]
    assert list(shifts["p"].round(4)) == [1.0, 0.0018, 0.0075, 0.0501]


@pytest.mark.thorough
def test_llmbars_stored_verdicts_give_its_agreement(provider, tmp_path, data):

    names = ("GPT-4", "ChatGPT")
    stored = {
        n: json.loads((data / f"llmbar/evaluators/{n}/Vanilla_NoRules/result.json").read_text())
        for n in names
    }
    items = stored["GPT-4"]
    # A question can come up twice with the same pair of answers, so each is numbered.
    questions = [(f"{n}. {item['input']}", "ab"[item["label"] - 1]) for n, item in enumerate(items)]
    answers = [(item["output_1"], item["output_2"]) for item in items]
    # Only the unlabelled verdicts were stored, so most replies here cannot be read.
    models = {n: hosted(provider, model=n, concurrency=32, stop_early=False) for n in names}
    study = judging(tmp_path, models, questions, answers)
    design, replies = load_study(tmp_path).study.experiments["judging"], {}
    for number, question in enumerate(design.questions):
        pair = {
            side: source.recorded[question.id]
            for side, source in zip("ab", design.answers, strict=True)
        }
        for name in names:
            for order in ("ab", "ba"):
                reply = stored[name][number]["results"][0][f"swap = {order == 'ba'}"]["completion"][
                    0
                ]
                replies[name, judge_prompt(design, question.text, pair, Trial(order, "none"))] = (
                    reply
                )
    provider.answer = lambda prompt: replies.get(
        (provider.requests[-1]["model"], prompt), "Not stored."
    )
    study.retold("run", "tables")
    found = study.table("judge_agreement").set_index("model").loc[list(names)]
    assert list(found["agreement"]) == pytest.approx([0.81, 0.7125])
    assert list(found["consistency"]) == pytest.approx([0.87, 0.575])


@pytest.mark.thorough
def test_the_real_questions_and_a_failed_answer(provider, tmp_path, data):
    provider.answer = lambda prompt: "(A)"

    def experiment(questions, other):
        files = [str(data / f"mtbench/model_answer/{name}.jsonl") for name in ("gpt-4", other)]
        return {"kind": "judge", "questions": questions, "answers": files, "judges": ["lab"]}

    experiments = {
        "claude": experiment("mt-bench", "claude-v1"),
        "llama": experiment(str(data / "mtbench/question.jsonl"), "llama-13b")
        | {"design": "pilot"},
    }
    study = Study(tmp_path, {"lab": hosted(provider, model="gpt-4", concurrency=32)}, experiments)
    assert "1,197" in study.retold("plan")
    assert "fetch_questions" in study.retold("run", "--offline", fails=True)

    provider.script = [lambda request: web.FileResponse(data / "mtbench/question.jsonl")]
    mt_bench.fetch(f"{provider.root}/file", study / "resources/mt-bench/question.jsonl")
    study.retold("run")
    verdicts = study.table("verdicts")
    assert verdicts.groupby("experiment").size().to_dict() == {"claude": 80 * 12, "llama": 79 * 3}
    assert (verdicts["category"].nunique(), set(verdicts["own"])) == (8, {"a"})
    assert "the answer of llama-13b is empty" in (study / "results/report.html").read_text()
    assert not study.rules_run()


def test_a_download_is_checked_and_a_failure_says_so(provider, tmp_path):

    target, url = tmp_path / "q.jsonl", f"{provider.root}/file"
    provider.script = [lambda _: web.Response(status=404), *[lambda _: web.Response(body=b"x")] * 2]
    for message in (r"download .* failed.*404", "wrong SHA-256"):
        with pytest.raises(RetoldError, match=message):
            mt_bench.fetch(url, target)
        assert not target.exists()
    mt_bench.fetch(url, target, hashlib.sha256(b"x").hexdigest())
    with pytest.raises(RetoldError, match="not the pinned copy"):
        mt_bench.read_fetched(target, mt_bench.SHA256)
