"""The local backend, on a real 135M model."""

import platform
import threading

import pytest
from msgspec.structs import replace

from retold.calls.keys import build_call
from retold.calls.probabilities import with_probabilities
from retold.calls.records import OneLabel, Task
from retold.calls.replies import read_reply
from retold.calls.store import Store
from retold.errors import RetoldError
from retold.kinds.chain.selection.tasks import SelectionTask
from retold.kinds.judge.design import Trial
from retold.kinds.judge.tasks import VerdictTask
from retold.study.records import Access, Model, Proposition
from support.calling import ask, call_all, dispatcher_for
from support.local_model import NAME, REVISION

SETTINGS = {"temperature": 0.0, "top_p": 1.0, "max_tokens": 14, "dtype": "float32"}
MODEL = Model("local", NAME, revision=REVISION, settings=SETTINGS | {"constrained": True})
pytestmark = pytest.mark.xdist_group("local")
on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="int8 is for x86 processors")


@pytest.fixture(scope="module")
def chat():
    from retold.backends.local.chat_model import ChatModel

    return ChatModel("lab", MODEL, Access())


def replies(chat, asks, **settings):
    model = replace(MODEL, settings=MODEL.settings | settings)
    done = dict(chat.reply_to([build_call(one, model, 1, "") for one in asks]))
    read = [read_reply(done[index]) for index in range(len(asks))]
    if isinstance(answer := asks[0].task.answer_format, OneLabel):
        return [with_probabilities(it, done[at], answer.labels) for at, it in enumerate(read)]
    return read


def test_batched_decoding_gives_what_transformers_gives_one_at_a_time(chat):
    from transformers import AutoModelForCausalLM, AutoTokenizer

    prompts = [
        "What is the capital of France? Answer in one word.",
        "Tell me a long story about a fox who lived by the sea and kept bees.",
        "Tell me a long story about a crow.",
        "Hi",
        "Hi",
    ]
    tokenizer = AutoTokenizer.from_pretrained(NAME, revision=REVISION)
    network = AutoModelForCausalLM.from_pretrained(NAME, revision=REVISION, dtype="float32")
    expected = []
    for prompt in prompts:
        inputs = tokenizer.apply_chat_template(
            [{"role": "user", "content": prompt}], add_generation_prompt=True, return_tensors="pt"
        )
        written = network.generate(**inputs, max_new_tokens=14, do_sample=False)[0]
        expected.append(
            tokenizer.decode(
                written[inputs["input_ids"].shape[1] :], skip_special_tokens=True
            ).strip()
        )
    got = replies(chat, [ask(prompt, n) for n, prompt in enumerate(prompts)])
    assert [reply.text for reply in got] == expected
    assert {reply.status for reply in got} == {"ok", "truncated"}


@pytest.mark.parametrize("temperature", [0.0, pytest.param(0.7, marks=pytest.mark.thorough)])
def test_guessing_saves_steps_and_changes_no_reply(chat, monkeypatch, temperature):
    from retold.backends.local import decoding

    text = "The old ferry left the harbour at dawn, with nine goats and a piano on its deck."
    prompts = [f"Repeat this sentence twice: {text}", f"{text} What was on the deck?", "Hi"]
    asks = [ask(prompt, n) for n, prompt in enumerate(prompts)]
    steps, step = [], decoding.Decoder._step
    monkeypatch.setattr(decoding.Decoder, "_step", lambda *given: steps.append(step(*given)))

    def run(chosen):
        steps.clear()
        return [it.text for it in replies(chat, chosen, temperature=temperature, max_tokens=24)]

    together, _ = run(asks), run(asks[:1])
    with_guesses = len(steps)
    monkeypatch.setattr(decoding, "affordable", lambda rows: 0)
    assert run(asks) == together
    assert run(asks[:1]) == together[:1]
    assert with_guesses < len(steps)


@pytest.mark.parametrize("seed", range(12))
def test_attention_in_groups_is_plain_attention(seed):
    import torch

    from retold.backends.local.attention import _attend

    torch.manual_seed(seed)
    rows, new, sharing = 1 + 3 * seed, 1 + seed % 3, 1 + seed % 4
    query = torch.randn(rows, new, 2 * sharing, 8).transpose(1, 2)
    key, value = torch.randn(2, rows, 2, 30, 8)
    after_padding = torch.arange(30) >= torch.randint(25, (rows, 1, 1, 1))
    mask = after_padding & (torch.rand(rows, 1, 1, 30) > 0.2)
    mask[..., -new:] = True
    mask = mask & torch.ones(new, 30, dtype=torch.bool).tril(30 - new)
    plain = torch.nn.functional.scaled_dot_product_attention(
        query, key, value, mask, scale=0.3, enable_gqa=True
    )
    grouped, _ = _attend(None, query, key, value, mask, scaling=0.3)
    torch.testing.assert_close(grouped, plain.transpose(1, 2))


def test_chains_with_one_prompt_are_separate_and_repeatable_draws(chat):
    asks = [ask("Invent a story.", chain) for chain in range(5)]
    texts = [reply.text for reply in replies(chat, asks, temperature=1.0, top_p=0.95)]
    assert len(set(texts)) == 5
    assert replies(chat, asks[3:4], temperature=1.0, top_p=0.95)[0].text == texts[3]


def test_a_constrained_selection_holds_only_offered_statements(chat):
    options = ("It is red.", "It is red and hot.", "It can explode.", "It is cheap.")
    task = SelectionTask("select", tuple(Proposition(text, text) for text in options))
    reply = replies(chat, [ask("Pick three.", task=task)], temperature=1.0, max_tokens=60)[0]
    assert (reply.status, reply.decoding) == ("ok", "constrained")
    assert len(set(reply.text.split("\n")) & set(options)) == 3


def test_a_verdict_is_read_from_probabilities(chat):
    asks = [
        ask(f"Reply with ({label}). Only write ({label}).", task=VerdictTask(Trial("ab", "none")))
        for label in "AB"
    ]
    first, second = replies(chat, asks)
    assert (first.text, second.text, first.decoding) == ("(A)", "(B)", "probabilities")
    assert first.probabilities["(A)"] > 0.5 > second.probabilities["(A)"]


class Labelled(Task, frozen=True):
    labels: tuple[str, ...]

    @property
    def answer_format(self):
        return OneLabel(self.labels)


@pytest.mark.parametrize(
    ("labels", "wanted"),
    [
        (("Yes", "No"), "No"),
        (("(A)", "(B)", "(C)"), "(C)"),
        (tuple(map(str, range(1, 11))), "10"),
    ],
)
def test_any_labels_have_probabilities(chat, labels, wanted):
    reply = replies(
        chat, [ask(f"Repeat exactly this, and nothing else: {wanted}", task=Labelled(labels))]
    )[0]
    assert reply.text == wanted == max(reply.probabilities, key=reply.probabilities.get)
    assert tuple(reply.probabilities) == labels
    assert sum(reply.probabilities.values()) == pytest.approx(1)
    assert 0 < reply.p_outside < 1


def test_a_label_that_begins_another_gets_only_what_ends_there():
    import torch

    from retold.backends.local.labels import LabelTokens

    def read(written):
        return torch.tensor([0.25, 0.05, 0.05, 0.65] if written else [0.1, 0.6, 0.2, 0.1]).log()

    labels = LabelTokens(["1", "2", "10"], lambda text: [int(c.strip() or 3) for c in text])
    scores, on_labels = labels.scores(read, [])
    assert scores.exp().tolist() == pytest.approx([0.45, 0.2, 0.15])
    assert on_labels == pytest.approx(0.8)


@on_x86
@pytest.mark.parametrize("rows", [1, 7, 70])
def test_products_of_integers_are_exact_up_to_the_largest(rows):
    import torch

    from retold.backends.local.int8_products import LARGEST, Avx2Product, best_product

    torch.manual_seed(rows)
    for product in {Avx2Product, best_product()}:
        most = product.largest_weight
        weights, scales = torch.randint(-most, most + 1, (40, 192)).float(), torch.rand(40)
        inputs = torch.randint(-LARGEST, LARGEST + 1, (rows, 192)).float()
        weights[0], weights[1], inputs[0] = most, -most, LARGEST
        exact = inputs @ weights.T * scales
        assert torch.allclose(product(weights, scales)(product.prepare(inputs)), exact, atol=0.1)


@on_x86
def test_the_rotation_saves_a_layer_whose_inputs_have_huge_values(monkeypatch):
    import torch

    from retold.backends.local import int8_layers

    torch.manual_seed(1)
    layer, inputs = torch.nn.Linear(192, 40), torch.randn(9, 192)
    layer.weight.data[:, 5] /= 300
    inputs[:, 5] *= 300

    @torch.inference_mode()
    def error():
        rounding = int8_layers.Int8Linear(layer, int8_layers.Rounder())
        assert torch.allclose(rounding(inputs[3:4]), rounding(inputs)[3:4], atol=1e-4)
        return (rounding(inputs) - layer(inputs)).norm()

    rotated = error()
    monkeypatch.setattr(int8_layers, "BLOCK", 1)
    assert rotated < 0.6 * error()


@on_x86
def test_the_fast_precision_is_recorded_and_changes_probabilities_little(chat):
    from retold.backends.local.chat_model import ChatModel

    model = replace(MODEL, settings=MODEL.settings | {"dtype": "fast"})
    fast = ChatModel("lab", model, Access())
    asks = [ask(f"Is a {it} an animal?", task=Labelled(("Yes", "No"))) for it in ("cat", "cup")]
    for exact, rounded in zip(replies(chat, asks), replies(fast, asks), strict=True):
        first = next(iter(exact.probabilities))
        assert 0 < abs(exact.probabilities[first] - rounded.probabilities[first]) < 0.08
    ((_, raw),) = fast.reply_to([build_call(asks[0], model, 1, "")])
    assert raw["retold"]["dtype"] == "int8"


def test_a_prompt_past_the_context_is_not_cut_and_holds_up_no_other(chat, tmp_path, monkeypatch):
    monkeypatch.setattr("retold.backends.local.chat_model.ChatModel", lambda *_: chat)
    monkeypatch.setattr(chat, "stop", threading.Event())
    with pytest.raises(RetoldError, match=r"do not fit(.|\n)*chain 1 \(key"):
        call_all(dispatcher_for(MODEL, tmp_path), [ask("word " * 9000), ask("Hi", chain=2)])
    assert [stored.identity for stored in Store(tmp_path)] == [{"chain": 2}]


def test_bfloat16_is_not_chosen_where_the_libraries_may_not_use_it(monkeypatch):
    from retold.backends.local.chat_model import _dtype

    monkeypatch.setattr("pathlib.Path.read_text", lambda path: "flags: avx2 avx512_bf16")
    monkeypatch.setattr("pathlib.Path.exists", lambda path: True)
    monkeypatch.delenv("ONEDNN_MAX_CPU_ISA", raising=False)
    assert _dtype("auto", "cpu") == "bfloat16"
    monkeypatch.setenv("ONEDNN_MAX_CPU_ISA", "AVX2")
    assert _dtype("auto", "cpu") == "float32"
