"""Uses the page of `retold open` without a browser, and starts its server as a user does."""

import html
import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import partial
from html.parser import HTMLParser
from io import BytesIO
from urllib.parse import urlencode, urljoin
from urllib.request import ProxyHandler, Request, build_opener

from werkzeug.datastructures import MultiDict
from werkzeug.test import Client

from retold.app.guard import Guard
from retold.app.server import create_app
from retold.app.studies import Studies

ORIGIN = "http://127.0.0.1:8737"


class Page(HTMLParser):
    """A page as it was when it was opened. Its forms can be sent later, as from an old tab."""

    def __init__(self, site, url, source, status=200):
        super().__init__()
        self.site, self.url, self.source, self.status, self.forms = site, url, source, status, []
        self.text = " ".join(html.unescape(re.sub(r"<[^>]*>", "", source)).split())
        self.invalid, self._tag, self._name = [], None, None
        self.feed(source)

    def handle_starttag(self, tag, attrs):
        given, self._tag = dict(attrs), tag
        self._name = given.get("name", self._name)
        if "aria-invalid" in given:
            self.invalid.append(given.get("name"))
        if tag == "form":
            self.forms.append((given.get("action", self.url), MultiDict()))
        elif tag == "input" and "name" in given and given.get("type") != "file":
            if given.get("type") not in ("checkbox", "radio") or "checked" in given:
                self.forms[-1][1].add(self._name, given.get("value", ""))
        elif tag in ("textarea", "select"):
            self.forms[-1][1].add(self._name, "")
        elif tag == "option" and "selected" in given:
            self.forms[-1][1][self._name] = given["value"]

    def handle_data(self, data):
        if self._tag == "textarea":
            values = self.forms[-1][1].getlist(self._name)
            self.forms[-1][1].setlist(self._name, [*values[:-1], data.removeprefix("\n")])

    def handle_endtag(self, tag):
        self._tag = None

    def send(self, do, values=None, **named):
        """Presses the button of the first form with that action."""
        url, fields = next(it for it in self.forms if it[1].get("do") == do)
        fields = fields.copy()
        for name, value in {**(values or {}), **named}.items():
            if isinstance(value, os.PathLike):
                value = BytesIO(value.read_bytes()), value.name
            fields.setlist(name, value if isinstance(value, list) else [value])
        return self.site.open(urljoin(self.url, url), fields)


class Site:
    """In this process, behind the same guard."""

    def __init__(self, root):
        self.studies = Studies(root)
        self.app = create_app(self.studies)
        self.guard = Guard(self.app)
        self.client = Client(self.guard)
        self.client.open = partial(self._request, self.client.open)
        self.home = f"{ORIGIN}/{self.guard.token}/"
        self.study = f"{self.home}study/{root.name}/"

    def _request(self, send, url, **options):
        return send(url.removeprefix(ORIGIN), base_url=ORIGIN, **options)

    def open(self, url, data=None):
        got = self.client.open(
            urljoin(self.study, url),
            method="POST" if data else "GET",
            data=data,
            headers={"Origin": ORIGIN} if data else {},
        )
        if got.location:
            return self.open(urljoin(ORIGIN, got.location))
        assert got.status_code != 500
        return Page(self, urljoin(self.study, url), got.text, got.status_code)


class Served:
    """A server in a process of its own."""

    def __init__(self, process, name):
        self.process, self.printed = process, [process.stdout.readline() for _ in range(3)]
        self.home = self.printed[-1].strip()
        self.origin, self.study = self.home.rsplit("/", 2)[0], f"{self.home}study/{name}/"

    def open(self, url, data=None):
        body = data and urlencode([*data.items(multi=True)]).encode()
        request = Request(urljoin(self.study, url), body, {"Origin": self.origin})
        with build_opener(ProxyHandler({})).open(request) as got:
            return Page(self, got.url, got.read().decode())


@contextmanager
def served(folder, environment):
    # With -u, it is a process of its own even where commands start warm.
    command = [sys.executable, "-u", "-m", "retold", "open", folder, "--port", "0", "--no-browser"]
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        try:
            yield Served(process, folder.name)
        finally:
            process.kill()


def until(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return found
