"""What every kind's reader shares, in a real browser."""

import json

import pytest

from retold.kinds.chain.report import Report
from retold.report.reader import Reader

RETOLD = "experiment == 'mood' and model == 'plain' and condition == 'retell'"


@pytest.fixture
def plain(finished, monkeypatch):
    """Chains, as a kind with no reader of its own would show them."""
    monkeypatch.setattr(Report, "reader", Reader)
    return finished.only("mood")


def units_held(finished):
    (reader,) = finished.run().readers.values()
    return [unit for group in reader.contents()["groups"] for unit in group["units"]]


def test_a_turn_shows_its_speaker_parents_answer_and_conversation(plain, visit, tmp_path):
    where = f"{RETOLD} and chain == 2 and step == 2"
    reply = plain.tables["responses"].query(where).iloc[0]
    roles = ("system", "user", "assistant", "user")
    messages = [{"role": it, "content": f"{n}\n\n{plain.markup}"} for n, it in enumerate(roles)]
    read = {"answer": "yes", "options": '{"choice": ["yes", "no"]}', "speaker": plain.markup}
    changed = plain.with_values("responses", where, **read).with_values(
        "prompts", f"key == '{reply.key}'", conversation=json.dumps(messages)
    )
    page = visit(changed.sketch(tmp_path))
    page.select_option("#replies-model", "plain, retell")
    page.select_option("#replies-unit", reply.unit)
    turn = page.locator("#replies-view article").nth(1)
    assert turn.locator("h4").text_content() == f"Turn 2: {plain.markup}"
    for words in ("Follows from turn 1.", reply.text, "Read as yes (a choice between yes and no)"):
        assert words in turn.text_content()
    turn.locator("summary").click()
    turn.locator(".sent .text").first.wait_for()
    assert turn.locator(".sent .text").all_text_contents() == [it["content"] for it in messages]
    assert turn.locator("h5").nth(2).inner_text() == "Its own earlier reply"
    assert page.evaluate("window.ran") is None


@pytest.mark.parametrize("section", ["chains", "replies"])
def test_the_filter_goes_from_one_invalid_reply_to_the_next(
    finished, visit, tmp_path, monkeypatch, section
):
    if section == "replies":
        monkeypatch.setattr(Report, "reader", Reader)
    where = "condition == 'retell' and chain == 3 and step == 3"
    cut = finished.only("mood").with_values("responses", where, problem="truncated", valid=False)
    page, seen = visit(cut.sketch(tmp_path)), []
    page.select_option(f"#{section}-filter", "With an invalid reply (2)")
    for _ in range(3):
        assert page.locator(f"#{section}-view .flag").all_inner_texts() == ["Invalid: truncated"]
        seen.append(page.input_value(f"#{section}-model"))
        page.click(f"#{section}-next")
    assert seen == ["planted, retell", "plain, retell", "planted, retell"]


def test_menus_and_text_agree_after_back(finished, visit):
    page = visit(finished.results)
    page.select_option("#chains-story", "people: day")
    page.select_option("#chains-chain", "3")
    page.select_option("#verdicts-question", index=4)
    page.goto("about:blank")
    page.go_back()
    page.wait_for_timeout(200)
    question = page.input_value("#verdicts-question")
    assert page.inner_text("#verdicts-view h4").startswith(f"Question {question} ")
    experiment, story = page.input_value("#chains-story").split(": ")
    model, _, condition = page.input_value("#chains-model").partition(", ")
    number = page.input_value("#chains-chain")
    first = finished.tables["responses"].query(
        f"experiment == '{experiment}' and story == '{story}' and model == '{model}' and step == 1 "
        f"and condition == '{condition or 'default'}' and chain == {number}"
    )
    assert first["text"].item() in page.locator("#chains-view article").nth(1).text_content()


def test_a_sample_holds_both_invalid_and_valid_units(plain, monkeypatch):
    monkeypatch.setattr(Reader, "most_units", 4)
    cut = plain.with_values("responses", "chain > 1 and step == 3", problem="truncated")
    assert [bool(it["filters"]) for it in units_held(cut)] == [False, True, True, True] * 4


def test_a_long_unit_is_cut_but_keeps_its_invalid_turn(plain, monkeypatch):
    monkeypatch.setattr(Reader, "most_turns", 1)
    first = units_held(plain.with_values("responses", "step == 3", problem="empty"))[0]
    assert ([it["turn"] for it in first["turns"]], first["more"]) == ([1, 3], 1)
    assert first["turns"][1]["parents"] == [2]


def test_the_page_says_when_it_has_no_room_for_a_prompt(plain, visit, tmp_path, monkeypatch):
    monkeypatch.setattr("retold.report.reader.MOST_CHARACTERS", 1)
    turn = visit(plain.sketch(tmp_path)).locator("#replies-view article").last
    turn.locator("summary").click()
    assert "tables/prompts.csv" in turn.locator(".sent .note").inner_text()
