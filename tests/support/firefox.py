"""The system's Firefox, over WebDriver BiDi. Playwright can drive only its own build of it."""

import json
import re
import shutil
import subprocess
import time
from contextlib import contextmanager
from itertools import count

import pytest

# It has no reason to reach any server.
PREFERENCES = {"network.dns.disabled": True, "network.proxy.type": 0, "fission.autostart": False}


class Tab:
    """The few methods of Playwright's `Page` that tests for both browsers use."""

    def __init__(self, socket):
        self.socket, self.numbers, self.troubles = socket, count(), []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])
        self.context = self.send("browsingContext.create", type="tab")["context"]

    def send(self, method, **params):
        number = next(self.numbers)
        self.socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (message := json.loads(self.socket.recv(timeout=120))).get("id") != number:
            self.troubles.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def goto(self, url):
        self.send("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def go_back(self):
        self.send("browsingContext.traverseHistory", context=self.context, delta=-1)

    def set_viewport_size(self, size):
        self.send("browsingContext.setViewport", context=self.context, viewport=size)

    def evaluate(self, function):
        source = f"(async () => JSON.stringify((await ({function})()) ?? null))()"
        target = {"context": self.context}
        done = self.send("script.evaluate", expression=source, target=target, awaitPromise=True)
        assert done["type"] == "success", done["exceptionDetails"]["text"]
        return json.loads(done["result"]["value"])


@contextmanager
def firefox_tab(profile):
    """It fails if a page logs anything."""
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("Firefox is not on PATH")
    connect = pytest.importorskip("websockets.sync.client").connect
    lines = (f'user_pref("{name}", {json.dumps(it)});\n' for name, it in PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    command = [program, "--headless", "--profile", profile, "--remote-debugging-port=0"]
    with (log := profile / "log").open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output)
    try:
        while not (address := re.search(r"listening on (ws://\S+)\n", log.read_text())):
            assert process.poll() is None, log.read_text()
            time.sleep(0.2)
        with connect(f"{address[1]}/session", max_size=None, proxy=None) as socket:
            yield (tab := Tab(socket))
            assert tab.troubles == []
    finally:
        process.terminate()
        process.wait()
