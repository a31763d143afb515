"""A reply that has arrived is stored, though the machine is short of files or of space."""

import errno
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from retold.calls import pending_writes as keeping
from retold.calls.store import Store
from retold.errors import RetoldError
from support.calling import call, cases, model_at

CALLER = """
import sys, pathlib, types
from support.calling import call, model_at
model = model_at(types.SimpleNamespace(url=sys.argv[1]))
call(model, pathlib.Path(sys.argv[2]), int(sys.argv[3]), concurrency=int(sys.argv[4]))
"""


@pytest.mark.parametrize(("case", "hard"), list(zip(cases("16"), [True, False], strict=True)))
def test_the_limit_on_open_files_loses_no_reply(provider, tmp_path, case, hard):
    def few_files():
        soft = case["soft_limit_on_open_files"]
        most = soft if hard else resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (soft, most))

    provider.latency = lambda: 1
    given = (provider.url, tmp_path, case["chains"], case["concurrency"])
    command = [sys.executable, "-c", CALLER, *map(str, given)]
    tests = Path(__file__).parents[1]
    done = subprocess.run(command, cwd=tests, preexec_fn=few_files, capture_output=True, check=True)
    assert len(list(Store(tmp_path).keys())) == len(provider.requests) == case["chains"]
    assert (b"ulimit -n" in done.stderr) == hard


@pytest.fixture
def failing_writes(monkeypatch, tmp_path):
    """Each entry fails one write."""
    faults, put = [], Store.put

    def failing(store, stored):
        if faults:
            raise OSError(faults.pop(), "No room")
        return put(store, stored)

    monkeypatch.setattr(Store, "put", failing)
    monkeypatch.setattr(keeping, "PAUSE", 0.01)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return faults


def test_a_write_that_fails_for_a_moment_is_made_again(provider, tmp_path, failing_writes):
    failing_writes += [errno.EMFILE, errno.EIO, errno.ENOSPC]
    call(model_at(provider), tmp_path, count=9)
    assert len(list(Store(tmp_path))) == len(provider.requests) == 9
    assert not list(tmp_path.rglob("*.gz"))


def test_a_reply_waits_elsewhere_while_its_disk_is_full(provider, tmp_path, failing_writes):
    store = tmp_path / "store"
    store.mkdir()
    (store / "waiting").write_text("Nothing can be written here either.")
    failing_writes += [errno.EDQUOT] * 100
    provider.script = ["Paid for."]
    with pytest.raises(RetoldError, match=r"safe in .*retold-waiting"):
        call(model_at(provider), store, count=9)
    assert len(provider.requests) == 1
    failing_writes.clear()
    assert call(model_at(provider), store, count=9)[0].reply.text == "Paid for."
    assert len(provider.requests) == 9
