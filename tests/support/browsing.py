"""A real browser with no network, and a person who codes in it by keyboard."""

import shutil
from contextlib import contextmanager

import pytest

from support.pair_samples import careful

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@contextmanager
def chromium():
    if not (program := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET)
        yield browser
        browser.close()


@contextmanager
def one_computer(browser):
    """Opens files in tabs. It fails if a page logs anything or asks for another file."""
    context, troubles = browser.new_context(offline=True), []

    def open_tab(path, width=1366, height=650):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": height})
        page.on("console", lambda message: troubles.append(message.text))
        page.on("pageerror", troubles.append)
        page.on("request", lambda it: it.url == path.as_uri() or troubles.append(it.url))
        page.goto(path.as_uri())
        return page

    yield open_tab
    context.close()
    assert troubles == []


def press(page, *keys):
    for key in keys:
        (page.keyboard.type if len(key) == 1 else page.keyboard.press)(key)
    return page


def read(page):
    """Takes as long over a decision as the quickest person would."""
    page.wait_for_timeout(450)
    return page


def code_by_keyboard(page, count, person=careful):
    shown = "() => ['reply', 'statement'].map((id) => document.getElementById(id).textContent)"
    for _ in range(count):
        present, resolution = person(*page.evaluate(shown))
        # The page ignores an answer that comes too soon, and reading would take minutes.
        page.evaluate("() => { answeredAt = -Infinity; }")
        press(page, "y" if present else "n")
        if present and resolution:
            press(page, str(1 + ["negative", "positive", "neither"].index(resolution)))


def save(page, folder):
    with page.expect_download() as saving:
        press(page, "s")
    path = folder / saving.value.suggested_filename
    assert not path.exists(), "The browser would rename this file."
    saving.value.save_as(path)
    return path
