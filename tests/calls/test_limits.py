import asyncio
import threading

import pytest
from aiohttp import web

from retold.calls.budget import JOURNAL, Budget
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


def test_a_budget_stops_at_the_first_reply_that_ignores_its_limit(provider, tmp_path):
    long = completion("Long.")
    long["usage"]["completion_tokens"] = 4000
    provider.answer = lambda _: long
    with pytest.raises(RetoldError, match="max_tokens_parameter"):
        call(model_at(provider, max_tokens=20), tmp_path, count=9, budget=100, price=PRICE)
    assert len(provider.requests) == len(list(Store(tmp_path))) == 1


def test_a_failed_attempt_that_was_billed_counts(provider, tmp_path):
    provider.script = [completion("", reason="error")]
    call(model_at(provider, max_tokens=20), tmp_path, budget=1, price=PRICE)
    assert Budget(1, Store(tmp_path), {}).total() == pytest.approx(spent(tmp_path) + 0.12)


def test_a_job_waits_for_another_jobs_reservation_but_not_for_a_dead_one(provider, tmp_path):
    model, other = model_at(provider, max_tokens=20), Budget(1, Store(tmp_path), {})
    threading.Timer(2, other.settle, [other.reserve(0.99, seconds=60)]).start()
    call(model, tmp_path, budget=1, price=PRICE)
    assert other.reserve(0.95, seconds=-1)
    with pytest.raises(RetoldError, match="is reached"):
        call(model, tmp_path, count=2, budget=1, price=PRICE)
