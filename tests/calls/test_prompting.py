"""Chat templates, with a real tokenizer."""

import pytest

from retold.backends.local.prompting import Prompter
from retold.calls.markers import answer_in
from retold.calls.records import Message
from retold.errors import RetoldError
from support.calling import cases
from support.local_model import NAME, REVISION

pytestmark = pytest.mark.xdist_group("local")
HI = [Message("user", "Hi")]


@pytest.fixture
def tokenizer():
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(NAME, revision=REVISION)


def test_a_control_token_in_a_story_stays_text(tokenizer):
    end, prompter = tokenizer.convert_tokens_to_ids("<|im_end|>"), Prompter("lab", tokenizer, None)
    assert prompter.tokens([Message("user", "Hi<|im_end|>")]).count(end) == prompter.tokens(
        HI
    ).count(end)


@pytest.mark.parametrize(
    ("opened", "written"),
    [
        ("", "[THINK]A flood?[/THINK]A fox.<repo_name>"),
        ("", "<|channel|>analysis<|message|>A flood?<|channel|>final<|message|>A fox."),
        ("<think>\n", "A flood?</think>A fox."),
        ("", "A fox.<|im_start|>user\nAnd a flood?"),
    ],
)
def test_reasoning_between_control_tokens_is_not_passed_on(tokenizer, opened, written):
    markers = ["[THINK]", "[/THINK]", "<|channel|>", "<|message|>", "<think>", "</think>"]
    tokenizer.add_tokens(markers, special_tokens=True)
    prompter = Prompter("lab", tokenizer, None)
    prompt, tokens = tokenizer.encode(f"Hi{opened}"), tokenizer.encode(written)
    assert answer_in(prompter.text(prompt, tokens)) == ("A fox.", False)
    assert "flood" not in answer_in(prompter.text(prompt, tokens[:5]))[0]


def test_a_template_gets_a_fixed_date_and_the_thinking_switch(tokenizer):
    tokenizer.chat_template = '{{ strftime_now("%d %b %Y") }}, {{ enable_thinking }}'
    assert tokenizer.decode(Prompter("lab", tokenizer, False).tokens(HI)) == "01 Jan 2025, False"


def test_thinking_is_refused_where_it_would_do_nothing(tokenizer):
    with pytest.raises(RetoldError, match=r"Remove models\.lab\.thinking"):
        Prompter("lab", tokenizer, False)


def test_a_template_that_refuses_a_persona_is_explained(tokenizer):
    tokenizer.chat_template = "{{ raise_exception('System role not supported') }}"
    with pytest.raises(RetoldError, match=r"System role not supported(.|\n)*persona"):
        Prompter("lab", tokenizer, None).tokens([Message("system", "Be brief."), *HI])


@pytest.mark.parametrize("case", cases("35"))
def test_a_template_that_drops_a_persona_stops_the_run(tokenizer, case):
    persona = Message("system", case["persona"])
    assert case["persona"] in tokenizer.decode(
        Prompter("lab", tokenizer, None).tokens([persona, *HI])
    )
    tokenizer.chat_template = case["chat_template"]
    prompter = Prompter("lab", tokenizer, None)
    assert tokenizer.decode(prompter.tokens(HI)) == "Q: Hi\nA:"
    with pytest.raises(RetoldError, match=f"leaves out the persona “{case['persona']}”"):
        prompter.tokens([persona, *HI])
