import asyncio

import pytest
from aiohttp import web

from retold.calls.budget import JOURNAL
from retold.calls.prices import price_of
from retold.calls.running import run_units
from retold.calls.store import Store
from retold.errors import RetoldError
from retold.study.records import Access, Model, Price
from support.calling import ask, call, call_all, dispatcher_for, model_at
from support.provider import completion

PRICE = Price(input=1000, output=1000)


def test_concurrency_is_reached_and_not_passed(provider, tmp_path):
    provider.latency = lambda: 0.5
    call(model_at(provider), tmp_path, count=25, concurrency=6)
    assert provider.most_active == 6


@pytest.mark.parametrize(
    "limit", [{"requests_per_minute": 1200}, {"tokens_per_minute": 1200 * 100}]
)
def test_calls_are_paced(provider, tmp_path, limit):
    call(model_at(provider, max_tokens=100), tmp_path, count=42, **limit)
    # 40 gaps of 0.05 s, less what a busy machine may delay the first of them.
    assert provider.times[-1] - provider.times[1] >= 1.3


def test_a_slow_reply_holds_up_only_its_own_chain(provider, tmp_path):
    async def after_all_the_others(request):
        for _ in range(1500):
            if provider.prompts.count("Step 2.") == 4:
                return web.json_response(completion("The others finished."))
            await asyncio.sleep(0.02)
        return web.json_response(completion("The others were held up."))

    provider.script = ["First.", after_all_the_others]

    def chain(number):
        async def steps(asker):
            return [(await asker.ask(ask(f"Step {step}.", number))).reply.text for step in range(3)]

        return steps

    texts = run_units(
        [chain(n) for n in range(5)], dispatcher_for(model_at(provider), tmp_path), ""
    )
    assert "The others finished." in {text for steps in texts for text in steps}


def spent(folder):
    return sum(stored.cost for stored in Store(folder))


def test_a_budget_holds_across_reruns_and_can_be_raised(provider, tmp_path):
    model = model_at(provider, max_tokens=20)
    for _ in range(2):
        with pytest.raises(RetoldError, match=r"budget of \$0.31 is reached"):
            call(model, tmp_path, count=40, budget=0.31, price=PRICE, concurrency=16)
        # A call costs 0.022 and reserves 0.058, so less than one reservation is left over.
        assert 0.31 - 0.058 < spent(tmp_path) <= 0.31
        (tmp_path / JOURNAL).unlink()
    call(model, tmp_path, count=40, budget=5, price=PRICE)
    assert len(provider.requests) == 40


def test_a_budget_counts_replies_drawn_before_it_was_set(provider, tmp_path):
    model = model_at(provider, max_tokens=20)
    call(model, tmp_path, count=20)
    with pytest.raises(RetoldError, match="budget"):
        call_all(dispatcher_for(model, tmp_path, budget=0.3, price=PRICE), [ask("New.")])
    assert len(provider.requests) == 20


def test_prices_come_from_the_config_or_the_table_and_are_never_guessed():
    assert price_of(Model("openai", "gpt-5.4-mini"), Access()).output > 0
    assert price_of(Model("litellm", "anthropic/claude-haiku-4-5"), Access()).input > 0
    assert price_of(Model("openai", "no-such-model"), Access()) is None
    own_server = Model("openai", "gpt-5.4-mini", base_url="http://127.0.0.1:1/v1")
    assert price_of(own_server, Access()) is None
    assert price_of(own_server, Access(price=PRICE)) == PRICE
