"""What `retold check` says about a hosted model, and how calls treat a proxy."""

import pytest
from click.testing import CliRunner

from retold.cli.running import check
from retold.errors import RetoldError
from support.calling import call, cases, model_at
from support.provider import Provider
from support.study import Study, hosted


@pytest.fixture
def proxy(monkeypatch):
    for name in ("all", "http", "https", "no"):
        monkeypatch.delenv(f"{name}_proxy", raising=False)
        monkeypatch.delenv(f"{name.upper()}_PROXY", raising=False)
    with Provider(lambda _: "By proxy.") as server:
        yield server


def checked(folder, lab):
    Study(folder, {"lab": lab})
    return CliRunner().invoke(check, ["--directory", str(folder)], catch_exceptions=False).output


def test_one_seed_for_all_chains_is_warned_of(provider, tmp_path):
    [case] = cases("21")
    one_seed = hosted(provider, **case["model"], seed_per_call=False)
    assert "copies of each other" in checked(tmp_path / "a", one_seed)
    assert "copies" not in checked(tmp_path / "c", hosted(provider, **case["model"]))
    assert "copies" not in checked(tmp_path / "b", hosted(provider, parameters={"user": "seed"}))


def test_ollamas_other_route_is_refused(provider, tmp_path):
    with pytest.raises(RetoldError, match=r"config.yaml:\d+: .*Write ollama_chat/qwen"):
        checked(tmp_path, hosted(provider, backend="litellm", model="ollama/qwen"))


@pytest.mark.parametrize("case", cases("19"))
def test_a_proxy_that_is_not_needed_is_no_fault(model, proxy, tmp_path, monkeypatch, case):
    for name, value in case["env"].items():
        monkeypatch.setenv(name, value.format(port=proxy.root.rpartition(":")[2]))
    assert call(model, tmp_path)[0].reply.text == "Hello."
    assert not proxy.requests


@pytest.mark.parametrize("backend", ["openai", "litellm"])
def test_an_unusable_proxy_is_named_without_its_password(
    provider, proxy, tmp_path, monkeypatch, backend
):
    monkeypatch.setenv("all_proxy", proxy.root.replace("http://", "socks://me:hunter2@"))
    with pytest.raises(RetoldError) as error:
        call(model_at(provider, backend), tmp_path)
    for said in (str(error.value), checked(tmp_path, hosted(provider, backend=backend))):
        assert "all_proxy" in said
        assert "hunter2" not in said


def test_a_usable_proxy_is_used(model, proxy, tmp_path, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", proxy.root)
    monkeypatch.setenv("ALL_PROXY", proxy.root.replace("http", "socks5"))
    assert call(model, tmp_path)[0].reply.text == "By proxy."


def test_a_server_that_moved_keeps_its_replies(model, provider, proxy, tmp_path):
    call(model, tmp_path)
    texts = [it.reply.text for it in call(model, tmp_path, count=2, moved_to=proxy.url)]
    assert (texts, len(provider.requests)) == (["Hello.", "By proxy."], 1)
