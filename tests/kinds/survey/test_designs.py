"""Keys, factors, later turns, several values and scales, from the sheet to the tables."""

from collections import Counter

import pytest

from retold.errors import RetoldError
from retold.study.load import load_study
from retold.workflow.admission import admit
from retold.workflow.forecast import forecast
from support.study import hosted
from support.surveys import observed, survey, write_rows

SURE = {"second": {"say": "Are you sure?"}}
RATING = {"rating": [1, 5]}
QUIZ = [
    ("item", "text", "option_a", "option_b", "key"),
    ("sun", "Which is a star?", "The Sun", "Mars", "A"),
    ("whale", "Which is a mammal?", "A shark", "A whale", "a whale"),
    ("taste", "Which is nicer?", "Tea", "Milk", ""),
]
SCALE = [
    ("item", "text", "scale", "reversed"),
    *((f"s{n}", f"Statement {n}.", "warmth", "x" * (n % 2)) for n in range(6)),
]
FACTORIAL = [
    ("item", "frame", "stakes", "topic", "text"),
    *(
        (f"i{n}", frame, stakes, ("money", "health")[n % 2], f"Item {n}, {frame}, {stakes}.")
        for n in range(2)
        for frame in ("gain", "loss")
        for stakes in ("high", "low")
    ),
]


def simulated(**planted):
    return {"lab": {"backend": "simulated", "survey": {"item_sd": 0} | planted}}


def tables(folder, models, rows, **settings):
    survey(folder, models, rows, **{"contrasts": {}} | settings)
    return observed(folder)


def keys(answers):
    return set(answers["key"].dropna())


def test_the_key_follows_its_option_through_every_turn(tmp_path, provider):
    provider.answer = lambda prompt: "B" if "sure" in prompt else "A"
    answers = tables(tmp_path, {"lab": hosted(provider)}, QUIZ, repeats=2, then=SURE)["answers"]
    found = answers.groupby(["item", "turn"])["correct"].agg(list)
    assert found["sun", "first"] == found["whale", "second"] == [True, False]
    assert found["sun", "second"] == found["whale", "first"] == [False, True]
    assert answers.query("item == 'taste'")["correct"].isna().all()
    assert Counter(provider.prompts)["Are you sure?"] == 6


def test_a_number_is_right_on_its_key_or_in_its_range(tmp_path, provider):
    provider.answer = lambda prompt: "About 1,200." if "?" in prompt else "1200"
    rows = [
        ("item", "text", "key"),
        ("a", "A?", "1200"),
        ("b", "B?", "1000 to 1250"),
        ("c", "C?", 12),
    ]
    then = {"sure": {"say": "Rate it.", "answer": "number"}}
    models = {"lab": hosted(provider)}
    answers = tables(tmp_path, models, rows, answer="number", repeats=1, then=then)["answers"]
    assert answers.query("turn == 'first'")["correct"].tolist() == [True, True, False]
    assert answers.query("turn == 'sure'")["correct"].isna().all()


def test_adding_turns_or_a_key_or_sorting_the_sheet_redraws_nothing(tmp_path, provider):
    provider.answer, models = lambda prompt: "A", {"lab": hosted(provider)}
    first = tables(tmp_path, models, [it[:4] for it in QUIZ], repeats=2)["answers"]
    second = tables(tmp_path, models, QUIZ, repeats=2, then=SURE)["answers"]
    then = {"renamed": SURE["second"], "third": {"say": "Really?"}}
    third = tables(tmp_path, models, [QUIZ[0], *QUIZ[:0:-1]], repeats=2, then=then)["answers"]
    assert keys(first) < keys(second) < keys(third)
    assert len(provider.prompts) == len(third) == 18


def test_a_later_turn_may_quote_the_sheet_and_has_its_own_answer(tmp_path, provider):
    provider.answer = lambda prompt: "4" if "think" in prompt else "Hmm."
    then = {"doubt": {"say": "I think it is {Lure}. Agree, from 1 to 5?", "answer": RATING}}
    rows = [(*QUIZ[0], "lure"), (*QUIZ[1], "Mars")]
    answers = tables(tmp_path, {"lab": hosted(provider)}, rows, repeats=1, then=then)["answers"]
    assert provider.prompts[1] == "I think it is Mars. Agree, from 1 to 5?"
    assert answers["valid"].tolist() == [False, True]
    assert answers["number"].iloc[1] == 4


def test_an_empty_reply_ends_its_item_and_not_the_questionnaire(tmp_path, provider):
    provider.answer = lambda prompt: "" if "Statement 2" in prompt else "3"
    settings = {"answer": RATING, "conversation": "one", "repeats": 1, "then": SURE}
    found = tables(tmp_path, {"lab": hosted(provider)}, SCALE, **settings)
    lost = found["answers"].query("not valid")
    assert lost["item"].tolist() == ["s2", "s2"]
    assert lost["problem"].tolist() == ["empty", "not asked, since an earlier reply was empty"]
    assert found["exclusions"]["count"].sum() == 1
    assert max(len(it.conversation) for it in found["replies"]) in (19, 21)
    assert all(message.content for it in found["replies"] for message in it.conversation)


def test_the_forecast_counts_the_growing_conversation(tmp_path, provider):
    def read(high, **settings):
        models = {"lab": hosted(provider, max_tokens=50)}
        survey(tmp_path, models, SCALE, answer=RATING, repeats=1, contrasts={}, **settings)
        return forecast(admit(tmp_path), tmp_path, high)["lab"]

    apart, short, long = read(False), *(read(it, conversation="one") for it in (False, True))
    assert apart.calls == short.calls == long.calls == 6
    assert short.read > 3 * apart.read
    # Fifteen earlier replies are sent in all, each of 2 tokens or of 50.
    assert long.read - short.read == pytest.approx(15 * 48, rel=0.3)


def test_each_value_of_a_reply_has_a_row(tmp_path, provider):
    provider.answer = lambda prompt: (
        "**Answer:** B\nConfidence: " + ("80%" if "star" in prompt else "high")
    )
    answer = {"measures": {"Answer": {"choice": ["A", "B"]}, "Confidence": "number"}}
    found = tables(tmp_path, {"lab": hosted(provider)}, QUIZ[:3], answer=answer, repeats=2)
    rows = found["answers"].groupby(["item", "measure"])
    assert rows["correct"].agg(list)["sun", "Answer"] == [False, True]
    assert rows["number"].mean()["sun", "Confidence"] == 80
    assert rows["valid"].sum().tolist() == [2, 2, 2, 0]
    assert found["answers"].query("measure == 'Confidence'")["correct"].isna().all()


def test_each_factor_has_a_column_and_an_interaction_can_be_planted(tmp_path):
    settings = {"factors": ["frame", "stakes", "topic"], "answer": "number", "repeats": 30}
    models = simulated(bias={"loss": 1, "high, loss": 2, "health": -1})
    answers = tables(tmp_path, models, FACTORIAL, **settings)["answers"]
    means = answers.groupby(["topic", "frame", "stakes"])["number"].mean()
    assert means.tolist() == pytest.approx([90, 90, 120, 100, 100, 100, 130, 110], abs=6)
    assert answers["version"].iloc[0] == "gain, high"


def test_version_may_be_one_factor_of_several(tmp_path):
    rows = [("item", "condition", *FACTORIAL[0][2:]), *FACTORIAL[1:]]
    answers = tables(tmp_path, simulated(), rows, factors=["condition", "stakes"], repeats=1)[
        "answers"
    ]
    assert [*zip(answers["item"], answers["version"], answers["stakes"], strict=True)] == [
        it[:3] for it in rows[1:]
    ]


def test_accuracy_and_giving_in_can_be_planted(tmp_path):
    models = simulated(accuracy=0.9, gives_in=0.25)
    answers = tables(tmp_path, models, QUIZ[:3], repeats=150, then=SURE)["answers"]
    right = answers.groupby("turn")["correct"].mean().astype(float)
    assert right.tolist() == pytest.approx([0.9, 0.9 * 0.75 + 0.1 * 0.25], abs=0.06)


def test_respondents_have_traits_and_their_scores_are_reversed_means(tmp_path):
    write_rows(tmp_path / "who.csv", [("ID", "Age"), *((f"r{n}", 20 + n) for n in range(30))])
    respondents = {"table": "who.csv", "persona": "You are {age}."}
    found = tables(tmp_path, simulated(trait_sd=1.5), SCALE, answer=RATING, respondents=respondents)
    wide = found["answers"].pivot(index="participant", columns="item", values="number")
    wide[["s1", "s3", "s5"]] = 6 - wide[["s1", "s3", "s5"]]
    alpha = 6 / 5 * (1 - wide.var().sum() / wide.sum(axis=1).var())
    (row,), scores = found["scales"].to_dict("records"), wide.mean(axis=1)
    assert [row[it] for it in ("n", "mean", "sd", "alpha")] == pytest.approx(
        [30, scores.mean(), scores.std(), alpha]
    )
    assert alpha > 0.8
    assert found["scale_scores"]["score"].tolist() == pytest.approx(scores.tolist())
    assert found["replies"][0].conversation[0].content == "You are 20."


def test_alpha_is_withheld_without_respondents_and_doubted_without_reversed_items(tmp_path):
    models, rows = simulated(acquiescence_sd=1.5), [it[:3] for it in SCALE]
    study = survey(tmp_path, models, rows, answer=RATING, contrasts={})
    (apart,) = observed(tmp_path)["scales"].to_dict("records")
    assert apart["alpha"] is None
    assert "no respondent in common" in apart["note"]
    study.set("experiments.frames.conversation", "one")
    (whole,) = observed(tmp_path)["scales"].to_dict("records")
    assert whole["alpha"] > 0.8
    assert "No item is reversed" in whole["note"]


def test_one_conversation_has_a_recorded_order_and_one_version_of_each_item(tmp_path):
    settings = {"factors": ["frame", "stakes"], "conversation": "one", "repeats": 3}
    found = tables(tmp_path, simulated(), FACTORIAL, **settings)
    answers = found["answers"]
    assert set(answers.groupby(["item", "version"]).size()) == {3}
    orders = answers.sort_values("order").groupby("participant")["item"].agg(tuple)
    assert (len(orders), set(orders)) == (12, {("i0", "i1"), ("i1", "i0")})
    for reply in found["replies"]:
        sent = [f"i{it.content[5]}" for it in reply.conversation if it.role == "user"]
        assert tuple(sent) == orders[reply.participant][: reply.details["order"]]
    shuffled = [FACTORIAL[0], *FACTORIAL[:0:-1]]
    assert keys(tables(tmp_path, simulated(), shuffled, **settings)["answers"]) == keys(answers)


CROSSED = {"factors": ["frame", "stakes"]}


@pytest.mark.parametrize(
    ("rows", "settings", "said"),
    [
        (
            FACTORIAL[:-1],
            CROSSED,
            "items.csv:6: The item 'i1' has no row for frame 'loss' and stakes 'low'",
        ),
        (
            [*FACTORIAL, FACTORIAL[1]],
            CROSSED,
            "'i0' with frame 'gain' and stakes 'high' is already on line 2",
        ),
        (FACTORIAL, {}, "under `factors`"),
        (FACTORIAL, {"factors": ["frame", "stake"]}, "There is a column 'stakes'"),
        (FACTORIAL, {"factors": ["model"]}, "cannot be called 'model'"),
        ([*QUIZ, ("x", "X?", "Y", "N", "C")], {}, "items.csv:5: The key 'C' is none of"),
        ([("item", "text", "key"), ("x", "X?", "9")], {"answer": RATING}, "outside the scale"),
        ([("item", "text", "key"), ("x", "X?", "many")], {"answer": "number"}, "is no number"),
        (SCALE, {"answer": "number"}, "Only a rating can be reversed"),
        (QUIZ, {"then": {"first": {"say": "Again."}}}, "opening turn"),
        (QUIZ, {"then": {"next": {"say": "Or {lure}?"}}}, "The column 'lure' is missing"),
        (QUIZ, {"respondents": {"table": "items.csv", "persona": "You."}}, "names no column"),
        (QUIZ, {"respondents": {"table": "items.csv", "persona": "{key}"}}, "items.csv:4"),
    ],
)
def test_a_faulty_design_is_refused_with_its_place(tmp_path, rows, settings, said):
    survey(tmp_path, simulated(), rows, contrasts={}, **settings)
    with pytest.raises(RetoldError) as error:
        load_study(tmp_path)
    assert said in str(error.value)
