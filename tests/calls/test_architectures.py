"""The local decoder on tiny models with random weights, against reading each text whole."""

import random
import threading

import pytest

pytestmark = pytest.mark.xdist_group("local")
TINY = {
    "vocab_size": 64,
    "hidden_size": 32,
    "intermediate_size": 32,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "num_hidden_layers": 2,
    "pad_token_id": 0,
    "eos_token_id": 1,
    "initializer_range": 0.5,
}
SHARING = {
    "num_hidden_layers": 4,
    "num_kv_shared_layers": 2,
    "layer_types": ["sliding_attention", "full_attention"] * 2,
    "sliding_window": 8,
    "head_dim": 8,
    "vocab_size_per_layer_input": 64,
    "hidden_size_per_layer_input": 8,
}
LONGROPE = {
    "max_position_embeddings": 64,
    "original_max_position_embeddings": 16,
    "rope_parameters": {
        "rope_type": "longrope",
        "rope_theta": 100.0,
        "short_factor": [1.0] * 4,
        "long_factor": [9.0] * 4,
    },
}
MODELS = {
    "gemma3n_text": SHARING | {"laurel_rank": 4, "activation_sparsity_pattern": [0.0] * 4},
    "gemma4_text": SHARING,
    "phi3": LONGROPE,
}


def network_of(kind, **settings):
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM

    torch.manual_seed(1)
    return AutoModelForCausalLM.from_config(AutoConfig.for_model(kind, **TINY | settings)).eval()


@pytest.mark.parametrize("kind", MODELS)
def test_a_reply_does_not_depend_on_its_batch(kind):
    import torch

    from retold.backends.local.decoding import Decoder, Generation

    network, opening = network_of(kind, **MODELS[kind]), random.Random(1).choices(range(2, 9), k=30)
    # They stay short, grow long, and begin long, and each begins like the others.
    prompts, expected = [opening[:length] for length in (3, 12, 15, 16, 17, 30)], []
    for prompt in prompts:
        text = list(prompt)
        for _ in range(10):
            with torch.no_grad():
                text.append(int(network(torch.tensor([text])).logits[0, -1].argmax()))
        expected.append(text)
    decoder = Decoder(network, 48, threading.Event(), int8=False)
    rows = [Generation(0, it, 10, 0, 1, set(), random.Random()) for it in prompts]
    assert len(list(decoder.generate(rows))) == len(rows)
    assert [row.tokens for row in rows] == expected
    assert len({tuple(row.written) for row in rows}) > 1


def test_a_recurrent_model_is_refused_with_the_true_reason():
    from retold.backends.local.decoding import Decoder

    network = network_of("lfm2", layer_types=["conv", "full_attention"])
    with pytest.raises(ValueError, match="LinearAttentionLayer"):
        Decoder(network, 48, threading.Event(), int8=False)
