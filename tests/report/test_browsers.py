"""A locked study's report, with people's codes and invalid replies, in Chromium and Firefox."""

import json

import pytest

from support.browsing import one_computer
from support.firefox import firefox_tab

HELPERS = """
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const one = (selector) => document.querySelector(selector);
const pause = (ms = 50) => new Promise((done) => setTimeout(done, ms));
const choose = (selector, words) => {
  const menu = one(selector);
  menu.selectedIndex = [...menu.options].findIndex((it) => it.text.includes(words));
  if (menu.selectedIndex < 0) throw new Error(`${selector} does not offer ${words}`);
  menu.dispatchEvent(new Event("change"));
};
"""


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def tab(request, several, tmp_path_factory):
    if request.param == "firefox":
        with firefox_tab(tmp_path_factory.mktemp("firefox")) as tab:
            yield tab
    else:
        with one_computer(request.getfixturevalue("browser")) as open_tab:
            yield open_tab(several.results / "report.html")


@pytest.fixture
def ask(tab, several):
    """Runs a function's body in a fresh copy of the page."""
    tab.set_viewport_size({"width": 1400, "height": 900})
    tab.goto((several.results / "report.html").as_uri())
    return lambda body: tab.evaluate(f"async () => {{ {HELPERS} {body} }}")


def test_ids_are_unique_and_every_link_leads_to_its_place(ask):
    ids = ask("return all('[id]').map((it) => it.id)")
    assert len(ids) == len(set(ids)) > 50
    assert set(ask("return all('a').map((it) => it.hash.slice(1))")) <= set(ids)
    reached = ask("""
        const found = [];
        for (const link of all("nav a")) {
          link.click();
          while (!one(`${link.hash}:target`)) await pause();
          const heading = one(":target > h2"), top = heading.getBoundingClientRect().top;
          found.push([link.textContent, heading.textContent, top >= 0 && top < innerHeight]);
        }
        return found;
    """)
    assert all(link == heading and seen for link, heading, seen in reached), reached
    titles = [link for link, *_ in reached]
    assert titles == ask("return all('h2').map((it) => it.textContent)")
    assert {"Read the chains", "Read the answers", "Preregistration"} <= set(titles)


def test_a_warning_leads_to_a_section_that_speaks_of_it(ask):
    links = ask("return all('#cautions a').map((it) => [it.textContent, one(it.hash).textContent])")
    assert len(links) >= 2 and all(title in section for title, section in links)


def test_the_lock_the_codes_and_the_invalid_replies_are_shown(ask, several):
    said = ask("return Object.fromEntries(all('section').map((it) => [it.id, it.textContent]))")
    assert several.context.registration.digest in said["preregistration"]
    assert "Confirmatory hypotheses" in said["findings"] and "ann, bo" in said["coding"]
    assert "corrected by people's sample" in said["findings"]
    assert "no answer was declared" in said["exclusions"]
    shown = ask("""
        choose("#answers-filter", "invalid");
        return [1, 2].map(() => (one("#answers-next").click(), one("#answers-view").textContent));
    """)
    assert all("Invalid: no answer was declared" in it for it in shown)


def test_after_back_the_menus_name_what_the_text_shows(ask, tab, several):
    ask("""
        choose("#chains-story", "theo-b"); choose("#chains-model", "plain");
        choose("#chains-chain", "3"); one("#answers-next").click();
    """)
    tab.goto("about:blank")
    tab.go_back()
    story, model, number, text, item, answers = ask("""
        while (!one("#chains-view article")) await pause();
        await pause(300);
        const menus = ["story", "model", "chain"].map((it) => one(`#chains-${it}`).value);
        const texts = [all("#chains-view article")[1], one("#answers-view")];
        return [...menus, texts[0].textContent, one("#answers-item").value, texts[1].textContent];
    """)
    first = several.tables["responses"].query(
        f"story == '{story.split(': ')[-1]}' and model == '{model}' and chain == {number} "
        "and step == 1"
    )
    assert first["text"].item() in text and f"Item {item.removeprefix('i')} as a gain" in answers


def test_an_untagged_proposition_is_marked_once_it_is_followed(ask, several):
    untagged = next(
        it for it in several.context.study.stories["ravi-a"].propositions if not it.tags
    )
    marked = ask(f"""
        choose("#chains-story", "ravi-a"); choose("#chains-follow", {json.dumps(untagged.text)});
        const mark = one("#chains-view article mark.followed");
        return [mark.textContent, getComputedStyle(mark).outlineStyle];
    """)
    assert marked == [untagged.text, "solid"]


def test_on_a_phone_a_rows_name_and_its_numbers_are_in_view_together(ask, tab):
    tab.set_viewport_size({"width": 390, "height": 844})
    found = ask("""
        all("details").forEach((it) => (it.open = true));
        await pause(300);
        const rows = all("table[id^=table-] tbody tr, #figure-findings img, #figure-forest img");
        const outside = (it) => it.getBoundingClientRect().right > innerWidth;
        const hidden = rows.filter((it) => [it, ...it.children].some(outside));
        const title = getComputedStyle(one("#table-reliability td.number"), "::before");
        return [rows.length > 50, hidden.map((it) => it.closest("[id]").id), title.display];
    """)
    assert found == [True, [], "block"]
