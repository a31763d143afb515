"""Each provider's page has a config, which is run against a server that imitates it."""

import pytest
import yaml

from retold import api
from retold.calls.prices import cost_of, price_of
from retold.calls.records import Usage
from retold.study.load import load_study
from retold.study.records import Access
from support.batch_provider import BatchProvider, run_to_end
from support.manual import blocks
from support.study import Study, chain

TEXT = "A wasp stung Ada. The choir won gold."
GEMINI = {
    "candidates": [{"content": {"parts": [{"text": TEXT}]}, "finishReason": "STOP"}],
    "usageMetadata": {"promptTokenCount": 100, "candidatesTokenCount": 20, "totalTokenCount": 120},
}
OLLAMA = {"message": {"role": "assistant", "content": TEXT}, "done": True, "done_reason": "stop"}
# What each server answers, and something that it must have been sent.
PAGES = {
    "openai": (TEXT, "'max_completion_tokens': 1000"),
    "azure": (TEXT, "'model': 'my-deployment'"),
    "anthropic": (TEXT, "'model': 'claude-haiku-4-5'"),
    "gemini": (GEMINI, "flex"),
    "openrouter": (TEXT, "'require_parameters': True"),
    "ollama": (OLLAMA, "'num_ctx': 8192"),
}


@pytest.mark.parametrize("page", PAGES)
def test_a_providers_page_has_a_config_that_runs(tmp_path, monkeypatch, page):
    [(name, entry)] = yaml.safe_load(blocks(f"docs/{page}.md", "yaml")[0])["models"].items()
    answer, sent = PAGES[page]
    monkeypatch.setenv(entry.get("api_key_env", "OPENAI_API_KEY"), "sk-a-key-of-the-lab")
    with BatchProvider(lambda _: answer) as provider:
        monkeypatch.setenv("OLLAMA_API_BASE", provider.root)
        address = provider.root if page in ("azure", "anthropic", "ollama") else provider.url
        models = {name: entry | {"moved_to": address}}
        study = Study(tmp_path, models, {"mood": chain(chains=2, steps=1)}, budget=1)
        assert [it.problem for it in api.connect(tmp_path)] == [None]
        responses = run_to_end(study)
        assert [(it.text, it.problem) for it in responses] == [(TEXT, None)] * 2
        if entry.get("flex"):
            price = price_of(load_study(tmp_path).study.models[name], Access())
            assert responses[0].cost == pytest.approx(cost_of(Usage(100, 20), price) / 2)
        assert sent in repr(provider.requests)
        assert provider.sizes == ([2] if entry.get("batch") else [])
