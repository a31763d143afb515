"""Somebody who uses the page of `retold open` in a real browser, by keyboard, at 1280 × 720.

With RETOLD_SCREENS set to a folder, each screen is saved there as a picture.
"""

import os
from contextlib import contextmanager
from pathlib import Path

import pytest

from support.browsing import chromium, press, save

KEY = "pasted-key-0123456789abcdef"
FINISHED = "The run is finished"
UNLABELLED = """() => [...document.querySelectorAll("input:not([type=hidden]), select, textarea")]
    .filter((it) => !it.labels.length && !it.ariaLabel).map((it) => it.name)"""
NEXT_KEY = """(it) => it === document.activeElement ? "" :
    document.activeElement.matches(".grid textarea") && !it.closest(".grid") ? "Escape" : "Tab"
"""
TOO_WIDE = "document.documentElement.scrollWidth > innerWidth"


class User:
    """Has no mouse."""

    def __init__(self, context, server, downloads):
        self.page, self.downloads, self.troubles = context.new_page(), downloads, []
        self.page.on("pageerror", lambda it: self.troubles.append(it))
        self.page.on(
            "console", lambda it: "422" in it.text or self.troubles.append((it.text, it.location))
        )
        self.page.on(
            "request", lambda it: it.url.startswith(server.home) or self.troubles.append(it.url)
        )
        # Listening only once a key is pressed could be too late.
        self.page.on("filechooser", lambda _: None)
        self.page.goto(server.home)

    def reach(self, target):
        target = target.first.element_handle()
        for _ in range(80):
            if not (key := target.evaluate(NEXT_KEY)):
                return
            self.page.keyboard.press(key)
        pytest.fail("The keyboard cannot reach it.")

    def press(self, text):
        self.reach(self.page.locator("a, button, summary").filter(has_text=text, visible=True))
        self.page.keyboard.press("Enter")

    def go(self, text, label=None):
        with self.page.expect_navigation():
            if label:
                self.reach(self.page.get_by_label(label))
                self.page.keyboard.press("Enter")
            else:
                self.press(text)

    def type(self, label, text):
        self.reach(self.page.get_by_label(label).filter(visible=True))
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.insert_text(text)

    def pick(self, label, start):
        self.reach(self.page.get_by_label(label, exact=False).filter(visible=True))
        self.page.keyboard.type(start)

    def tick(self, group, name):
        self.reach(self.page.get_by_role("group", name=group, exact=True).get_by_label(name))
        self.page.keyboard.press("Space")

    def upload(self, label, path):
        self.reach(self.page.get_by_label(label))
        with self.page.expect_file_chooser() as choosing:
            self.page.keyboard.press("Space")
        choosing.value.set_files(path)

    def download(self, text):
        with self.page.expect_download() as saving:
            self.press(text)
        saving.value.save_as(path := self.downloads / saving.value.suggested_filename)
        self.page.reload()
        return path

    def sees(self, text, screen=None):
        found = self.page.get_by_text(text).first
        failure = self.page.get_by_text("ended early")
        found.or_(failure).first.wait_for(timeout=600_000 if text == FINISHED else None)
        assert found.is_visible(), self.page.inner_text("main")
        assert KEY not in self.page.content()
        assert (self.page.evaluate(UNLABELLED), self.page.evaluate(TOO_WIDE)) == ([], False)
        if screen and (folder := os.environ.get("RETOLD_SCREENS")):
            self.page.screenshot(path=Path(folder, f"{screen}.png"), full_page=True)

    def use_model(self, provider):
        self.go("", "Change gpt")
        self.type("Model", "loopback")
        self.type("The server's address", provider.url)
        self.type("tokens read", "1")
        self.type("tokens written", "2")
        self.sees("Longest reply", "model")
        self.go("Save")
        self.type("Key for gpt", KEY)
        self.go("Try it")
        self.sees("It is ready")

    def lock_and_run(self, name):
        self.go("Next: Cost and power")
        self.sees("The exact prompts", f"{name}-preview")
        self.go("Next: Preregister")
        self.sees("Read the plan below", f"{name}-plan")
        self.go("Lock this plan")
        self.sees("The study is locked", f"{name}-locked")
        self.go("Next: Run")
        self.sees("Calls and cost", f"{name}-run")
        self.go("Run the study")
        self.sees("Stopping loses nothing", f"{name}-running")
        self.sees(FINISHED, f"{name}-finished")

    def check_by_hand(self, name, code):
        self.go("Next: Check by hand")
        self.type("Who codes", "ann")
        self.type("Decisions" if name == "chain" else "Replies", "20")
        self.go("Draw the sample")
        self.sees("Bring the codes back", f"{name}-check")
        with self.page.context.expect_page() as opening:
            self.press("Code it here")
        opening.value.wait_for_selector("#name:focus")
        press(opening.value, "Enter")
        while opening.value.text_content("#number").startswith("Practice"):
            press(opening.value, "ArrowRight")
        code(opening.value)
        self.upload("coders saved", save(opening.value, self.downloads))
        self.go("Import the codes")
        self.sees("20 new codes by ann", f"{name}-imported")
        self.go("Update the results")
        self.sees(FINISHED)
        self.go("See the results")
        self.sees("What was found", f"{name}-results")


@contextmanager
def visiting(server, downloads):
    with chromium() as browser:
        context = browser.new_context(viewport={"width": 1280, "height": 720})
        context.set_default_timeout(90_000)
        yield (user := User(context, server, downloads))
        context.close()
    assert not user.troubles, user.troubles
