import errno
import json
import os
import random
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from retold.calls.keys import build_call
from retold.calls.store import Store
from retold.errors import RetoldError
from retold.study.records import Model
from support.calling import ask, call, model_at

MODEL = Model("openai", "m", base_url="http://127.0.0.1:1/v1", settings={"temperature": 1.0})


@pytest.fixture
def stored(provider, tmp_path):
    return call(model_at(provider), tmp_path)[0]


def test_a_file_is_plain_json_with_all_that_was_sent_and_received(stored, tmp_path):
    written = json.loads(Store(tmp_path).path(stored.key).read_text())
    assert written["format"] == 3
    assert written["request"]["messages"] == [{"role": "user", "content": "Hello."}]
    assert written["raw"]["id"] == "loopback"
    assert written["reply"]["answered_by"] == "loopback-1"


def test_any_changed_or_lost_byte_is_noticed(stored, tmp_path):
    path, rng = Store(tmp_path).path(stored.key), random.Random(1)
    content = path.read_bytes()
    for at in [0, *rng.sample(range(len(content)), 100)]:
        for damaged in (content[:at], content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]):
            path.write_bytes(damaged)
            with pytest.raises(RetoldError, match=f"{stored.key}.json.*damaged"):
                Store(tmp_path).get(stored.key)


def test_a_damaged_reply_is_not_redrawn(stored, provider, tmp_path):
    Store(tmp_path).path(stored.key).write_text("{")
    with pytest.raises(RetoldError, match="damaged"):
        call(model_at(provider), tmp_path)
    assert len(provider.requests) == 1


def test_windows_line_endings_are_not_damage(stored, tmp_path):
    path = Store(tmp_path).path(stored.key)
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert Store(tmp_path).get(stored.key) == stored


@pytest.mark.parametrize("hard_links", [True, False])
def test_the_first_writer_wins_and_the_loser_is_kept_aside(
    stored, tmp_path, monkeypatch, hard_links
):
    def refuse(*_):
        raise OSError(errno.EPERM, "no links here")

    if not hard_links:
        monkeypatch.setattr(os, "link", refuse)
    store = Store(tmp_path / "other")
    rival = replace(stored, reply=replace(stored.reply, text="Another draw."))
    assert store.put(stored) == store.put(rival) == stored
    assert (list(store), list(store.spares())) == ([stored], [rival])


def test_nothing_is_paid_for_on_a_full_disk(provider, tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    with pytest.raises(OSError, match="No space"):
        call(model_at(provider), tmp_path, count=5)
    assert not provider.requests


def test_the_key_covers_all_that_can_change_a_reply():
    calls = [
        build_call(ask("Hi"), MODEL, 1, ""),
        build_call(ask("Hi", chain=2), MODEL, 1, ""),
        build_call(ask("Ho"), MODEL, 1, ""),
        build_call(ask("Hi"), MODEL, 1, "confirmatory-1"),
        build_call(replace(ask("Hi"), temperature=0.5), MODEL, 1, ""),
        build_call(ask("Hi"), replace(MODEL, model="n"), 1, ""),
        build_call(ask("Hi"), replace(MODEL, backend="litellm"), 1, ""),
        build_call(ask("Hi"), replace(MODEL, base_url="http://127.0.0.1:2/v1"), 1, ""),
        build_call(
            ask("Hi"), replace(MODEL, settings={"temperature": 1.0, "max_tokens": 9}), 1, ""
        ),
    ]
    assert len({made.key for made in calls}) == len(calls)
    assert build_call(replace(ask("Hi"), model="alias"), MODEL, 2, "").key == calls[0].key


@pytest.mark.parametrize("version", [1, 2, 3])
def test_replies_stored_in_each_format_are_still_found(version):
    """If this fails, a change to the keys would make every user pay for their study again."""
    store = Store(Path(__file__).parent.parent / "samples" / f"responses-{version}")
    assert store.get(build_call(ask("Hi"), MODEL, 1, "").key).reply.text == "Hello there."


def test_a_stored_list_of_kept_replies_is_still_followed():
    store = Store(Path(__file__).parent.parent / "samples/responses-3")
    assert store.reply_to(build_call(ask("Hi", chain=2), MODEL, 1, "")).identity == {"chain": 1}
