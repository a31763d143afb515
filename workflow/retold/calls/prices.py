"""What a call costs. An unknown price is None, never 0."""

import json
from collections.abc import Mapping
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from retold.calls.records import RawReply, Request, Usage
from retold.calls.replies import token_limit
from retold.calls.usage import cache_writes, mapping, reported_cost
from retold.study.records import Access, Model, Price, RunSettings

FREE = Price(0, 0)
# For the tokens that a chat template adds to each message.
TEMPLATE_TOKENS = 32
# Times the standard price, for a model whose own are not in the table.
TIERS = {"priority": 2.0, "flex": 0.5, "batches": 0.5}
BATCH = "batches"
CACHE_WRITE = 1.25


def price_of(model: Model, access: Access) -> Price | None:
    if not model.hosted:
        return FREE
    # A server of your own may use a well-known name at any price.
    if access.price or is_own_server(model):
        return access.price
    entry = listing(model)
    if "input_cost_per_token" not in entry or "output_cost_per_token" not in entry:
        return None
    return Price(entry["input_cost_per_token"] * 1e6, entry["output_cost_per_token"] * 1e6)


def prices_of(models: Mapping[str, Model], run_settings: RunSettings) -> dict[str, Price | None]:
    """By the provider's model name, which is what a stored reply records."""
    return {
        model.model: price_of(model, run_settings.access[name]) for name, model in models.items()
    }


def is_own_server(model: Model) -> bool:
    """Whether the table's prices and dates do not hold. An Azure deployment names its model."""
    return bool(model.base_url) and not _parameters(model).get("base_model")


def listing(model: Model | Request) -> dict[str, Any]:
    """The model's entry in litellm's table, or nothing."""
    name = model.model
    if base := _parameters(model).get("base_model"):
        name = str(base) if "/" in str(base) else f"{name.partition('/')[0]}/{base}"
    provider, _, bare_name = name.partition("/")
    entry = _table().get(name) or _table().get(bare_name, {})
    return entry if name in _table() or entry.get("litellm_provider") == provider else {}


def abilities(model: Model) -> dict[str, Any]:
    """The entry of the same model from whichever provider, since a router does not change it."""
    name = model.model.rpartition("/")[2].partition(":")[0]
    spellings = (name, name.replace(".", "-"), f"gemini/{name}")
    return next(filter(None, map(_table().get, spellings)), {}) | listing(model)


def price_at_tier(price: Price, model: Model | Request, served: object = None) -> Price:
    """At the service tier that a reply says it was `served` by, or else the one asked for."""
    tier = str(served or _parameters(model).get("service_tier"))

    def times(cost: str) -> float:
        entry = listing(model) if tier in TIERS else {}
        own = entry.get(f"{cost}_{tier}")
        # xAI's discount for batches is less than half, and differs by model.
        usual = 1.0 if entry.get("litellm_provider") == "xai" and tier == BATCH else TIERS.get(tier)
        return float(own / entry[cost]) if own and entry.get(cost) else usual or 1.0

    return Price(
        price.input * times("input_cost_per_token"), price.output * times("output_cost_per_token")
    )


def is_offered_at_flex(model: Model) -> bool:
    """A model that the table does not know may be."""
    entry = {} if is_own_server(model) else listing(model)
    return not entry or "input_cost_per_token_flex" in entry


def billed(raw: RawReply, usage: Usage, request: Request, price: Price | None) -> float | None:
    """What the provider says that a reply cost, or else its tokens at their tier's price."""
    # A cost of 0 may be only a router's own fee.
    if (reported := reported_cost(raw)) or price is None:
        return reported
    own = mapping(raw.get("retold"))
    served = raw.get("service_tier") or own.get("service_tier")
    price = price_at_tier(price, request, BATCH if own.get("batch") else served)
    cost = cost_of(usage, price)
    return cost and cost + cache_writes(raw) * price.input * (CACHE_WRITE - 1) / 1e6


def cost_of(usage: Usage, price: Price | None) -> float | None:
    if price == FREE:
        return 0.0
    if price is None or usage.prompt_tokens is None or usage.completion_tokens is None:
        return None
    return (usage.prompt_tokens * price.input + usage.completion_tokens * price.output) / 1e6


def worst_cost(request: Request, price: Price, in_batch: bool = False) -> float:
    """No tokeniser makes more tokens than the text has bytes."""
    read = sum(len(message.content.encode()) + TEMPLATE_TOKENS for message in request.messages)
    if shape := request.settings.get("response_format"):
        read += len(json.dumps(shape))
    # A provider may answer a call for the cheaper tier at the standard one.
    prices = [price, price_at_tier(price, request)]
    if in_batch:
        prices = [price_at_tier(price, request, BATCH)]
    most = Usage(read, token_limit(request) or 0)
    return max(cost_of(most, it) or 0.0 for it in prices)


def _parameters(model: Model | Request) -> dict[str, Any]:
    """A request has them among its settings."""
    return mapping(model.settings.get("parameters", model.settings))


@cache
def _table() -> dict[str, dict[str, Any]]:
    # The file is read directly, since importing litellm takes seconds.
    spec = find_spec("litellm")
    if spec is None or spec.origin is None:
        return {}
    path = Path(spec.origin).with_name("model_prices_and_context_window_backup.json")
    return json.loads(path.read_bytes()) if path.is_file() else {}
