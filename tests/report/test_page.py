"""The report in a real browser."""

import re
import shutil
import subprocess

import pandas as pd
import pytest

from retold.collecting.rows import DOUBTFUL
from retold.kinds.chain.report.reader import ChainReader
from retold.registration.records import AmendmentNote, Registration


@pytest.mark.parametrize("width", [1400, 390])
def test_page_fits_the_screen_and_shows_every_figure(finished, visit, width):
    page = visit(finished.results, width)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    drawn = page.eval_on_selector_all("img", "all => all.filter(it => it.naturalWidth).length")
    assert drawn == len(list((finished.results / "figures").glob("*.svg"))) > 5
    assert page.locator("h2").first.inner_text() == "What was found"
    assert "SIMULATED" in page.inner_text(".banner")
    assert "Nothing was preregistered" in page.inner_text("#findings")
    links = page.eval_on_selector_all("a", "all => all.map(it => it.getAttribute('href'))")
    assert all(page.locator(link).count() == 1 for link in set(links))


def test_the_first_screen_has_the_findings_and_the_next_step(finished, visit):
    page = visit(finished.results)
    figure, sentences = (page.locator(it).first.bounding_box() for it in ("figure", ".glance li"))
    assert figure["y"] < 450 and figure["y"] < sentences["y"]
    assert page.locator("figure").first.get_attribute("id") == "figure-findings"
    for part in ("#summary .lead", "#next li"):
        box = page.locator(part).first.bounding_box()
        assert box["y"] + box["height"] < 900
    assert "Unchecked" in page.inner_text(".glance li") and "p =" not in page.inner_text(
        ".glance li > p"
    )
    assert page.locator(".glance > li").count() == page.locator("#findings .finding").count()


def test_each_term_is_explained_once_and_where_it_first_appears(finished, visit):
    page = visit(finished.results)
    terms = page.locator(".terms dt").all_inner_texts()
    assert len(terms) == len(set(terms))
    sections = [it.lower() for it in page.locator("section").all_inner_texts()]
    for term in ("provisional", "coder", "proposition", "adjusted p", "interval", "token"):
        first = next(n for n, text in enumerate(sections) if re.search(rf"\b{term}", text))
        assert term in page.locator("section").nth(first).locator(".terms dt").all_inner_texts()
    unclear = r"\(decides\)|paper singular|(?<!/)\blevels\b|\bfocal\b|deposit|at least [-+−]?\d"
    assert not re.findall(unclear, " ".join(sections[:-1]))


def test_a_phone_hides_nothing_without_a_hint(finished, visit):
    page = visit(finished.results, 390)
    page.evaluate("document.querySelectorAll('details').forEach((it) => (it.open = true))")
    page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
    boxes = page.eval_on_selector_all(
        ".scroll, .columns",
        "all => all.map((it) => [it.scrollWidth > it.clientWidth + 1, "
        "it.previousElementSibling.matches('.hint:not([hidden])')])",
    )
    assert all(wide == hinted for wide, hinted in boxes) and [True, True] in boxes
    scales = page.eval_on_selector_all("img", "all => all.map((it) => it.width / it.naturalWidth)")
    assert min(scales) >= 1

    # A tablet keeps a table's grid, and its first column and header stay in view.
    page.set_viewport_size({"width": 710, "height": 900})
    box = page.locator(".scroll:has(#table-effects)")
    box.evaluate("(it) => { it.style.width = '300px'; it.scrollTo(300, 600); }")
    corner, frame = page.locator("#table-effects th").first.bounding_box(), box.bounding_box()
    assert box.evaluate("(it) => [it.scrollLeft, it.scrollTop]") == [300, 600]
    assert abs(corner["x"] - frame["x"]) < 3 and abs(corner["y"] - frame["y"]) < 3


def test_a_crossed_study_prints_every_condition_at_full_size(finished, visit, tmp_path):
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not on PATH")
    visit(finished.only("crossed").sketch(tmp_path)).pdf(path=tmp_path / "a4.pdf", format="A4")

    def read(*options):
        return subprocess.check_output(["pdftotext", *options, tmp_path / "a4.pdf", "-"], text=True)

    text = read("-raw")
    survival = text[text.index("Which propositions survived") : text.index("Read the chains")]
    cells = finished.tables["conditions"].query("experiment == 'crossed'")
    assert len(cells) == 6
    for cell in cells.itertuples():
        assert f"{cell.model},{cell.condition}coder:" in "".join(survival.split())
    codes = finished.tables["codes"].query("experiment == 'crossed' and proposition == 'p1'")
    shares = codes.groupby(["model", "condition", "step"])["present"].mean()
    printed = " ".join(re.findall(r"A wasp stung Ada\.\s+negative((?:\s+\d+){15})", survival))
    assert sorted(map(int, printed.split())) == sorted(round(100 * it) for it in shares)
    # A page that is too wide is shrunk as a whole, and its words with it.
    sizes = re.findall(r'yMin="([\d.]+)" xMax="[\d.]+" yMax="([\d.]+)">wasp<', read("-bbox"))
    assert min(float(bottom) - float(top) for top, bottom in sizes) > 7


def test_no_printed_page_ends_with_a_heading(finished, visit, tmp_path):
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not on PATH")
    page = visit(finished.results)
    # A card's note and a table's own headings say no more than a heading does.
    chosen = "h2, h3, h4, summary, .finding > .note, .paper, tr.heading, thead"
    end = "(it.querySelector('tr:last-child > :last-child') ?? it)"
    page.eval_on_selector_all(chosen, f"all => all.forEach((it) => {end}.append(' ¶'))")
    page.pdf(path=tmp_path / "a4.pdf", format="A4")
    text = subprocess.check_output(["pdftotext", "-raw", tmp_path / "a4.pdf", "-"], text=True)
    pages = text.split("\f")
    assert len(pages) > 20 and [it[-80:] for it in pages if it.strip().endswith("¶")] == []


def test_no_table_is_wider_than_a_printed_page(finished, visit):
    # A4 less its margins.
    page = visit(finished.results, 688)
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") <= 688


def test_policy_allows_only_the_page_itself(finished, visit):
    page = visit(finished.results)
    policy = page.get_attribute("meta[http-equiv=Content-Security-Policy]", "content")
    assert policy.startswith("default-src 'none'") and "unsafe" not in policy
    assert page.evaluate("getComputedStyle(document.querySelector('.page')).display") == "grid"


def test_markup_in_replies_and_questions_is_text(finished, visit):
    page = visit(finished.results)
    page.select_option("#chains-story", "people: day")
    for part in ("header", "#chains-view", "#verdicts-view", "#table-models", "blockquote"):
        assert finished.markup in page.text_content(part)
    assert page.evaluate("window.ran") is None


def test_chain_reader_highlights_the_coded_evidence(finished, visit):
    page = visit(finished.results)
    page.select_option("#chains-story", "people: day")
    page.select_option("#chains-coder", "lexical")
    page.click("#chains-next")
    assert page.locator("#chains-view h4").all_inner_texts() == ["Original", "Step 1", "Step 2"]
    assert page.locator("#chains-legend button").all_inner_texts() == ["1 negative", "2 positive"]
    last = page.locator("#chains-view article").last
    # The emoji before it is one character in Python, and two in JavaScript.
    assert last.locator("mark[data-tags='2']").all_inner_texts() == ["Neighbours baked a cake."]
    assert last.locator("mark[data-tags='1']").count() == 5
    assert "The choir won gold." in last.locator("details").last.text_content()

    last.locator("mark[data-tags='2']").click()
    assert page.locator("mark.followed").all_inner_texts() == ["Neighbours baked a cake."] * 3
    page.click("#chains-legend button >> text=negative")
    assert last.locator("mark").count() == 1

    page.select_option("#chains-coder", "ann")
    assert "Kept: 6 of 12 coded" in last.inner_text()


def test_following_a_proposition_finds_it_and_says_where_it_was_lost(finished, visit):
    page = visit(finished.results, 390)
    page.set_viewport_size({"width": 390, "height": 240})
    page.select_option("#chains-story", "people: day")
    page.select_option("#chains-coder", "lexical")
    page.click("#chains-next")
    page.select_option("#chains-follow", "The choir won gold. [positive]")
    page.click("#chains-legend button >> text=positive")
    assert "It was lost at step 2." in page.inner_text("#chains-followed")
    assert page.locator("#chains-view .fate").all_inner_texts() == ["", "kept", "lost"]
    assert page.locator("mark[data-tags='2']").all_inner_texts() == ["The choir won gold."] * 2
    step = page.locator("#chains-view article").nth(1)
    frame, mark = step.bounding_box(), step.locator("mark.followed").bounding_box()
    assert step.evaluate("(it) => it.scrollTop") > 0
    assert frame["y"] < mark["y"] < frame["y"] + frame["height"] - mark["height"]
    assert 0 < page.locator(".fate.lost").bounding_box()["x"] < 390


def test_a_doubtful_reply_can_be_found_even_in_a_sample(finished, visit, tmp_path, monkeypatch):
    monkeypatch.setattr(ChainReader, "most_units", 1)
    where = "model == 'plain' and condition == 'retell' and chain == 4 and step == 2"
    flagged = finished.only("mood").with_values("responses", where, warning=DOUBTFUL)
    key = flagged.tables["responses"].query(where)["key"].item()
    page = visit(flagged.sketch(tmp_path))
    assert "Read the 1 doubtful reply" in page.inner_text("#next")
    assert key in page.text_content("#table-doubtful")
    page.select_option("#chains-filter", "With a flagged reply (1)")
    assert page.input_value("#chains-chain") == "4"
    assert key in page.locator("#chains-view article").nth(2).text_content()


def test_an_addition_is_underlined(finished, visit, tmp_path):
    place = {"experiment": "people", "model": "人々", "condition": "default", "story": "day"}
    texts = {"Mould ruined the bread.": 3, "A wasp stung Ada.": None}
    rows = [place | {"chain": 1, "step": 2, "text": it, "addition": n} for it, n in texts.items()]
    page = visit(finished.only("people").with_tables(sentences=rows).sketch(tmp_path))
    assert page.locator("#chains-view .addition").all_inner_texts() == ["Mould ruined the bread."]
    assert "provisional" in page.inner_text("#chains")


def test_words_that_carry_both_sides_take_the_colour_of_neither(finished, visit, tmp_path):
    shared = finished.only("people").with_values("codes", "present", evidence="A wasp stung Ada.")
    step = visit(shared.sketch(tmp_path)).locator("#chains-view article").nth(1)
    assert step.locator("mark.mixed[data-tags='1,2']").all_inner_texts() == ["A wasp stung Ada."]


def test_chain_reader_follows_a_selection(finished, visit):
    page = visit(finished.results)
    page.select_option("#chains-story", "threat: camp-stove")
    marks = [
        column.locator("mark").count() for column in page.locator("#chains-view article").all()
    ]
    assert marks == [8, 7, 6, 5, 4, 3]


def test_peoples_notes_stand_beside_their_disagreements(finished, visit, tmp_path):
    people = finished.only("people")
    codes = people.tables["codes"].astype(object)
    bo = codes.query("coder == 'ann' and chain == 1 and step == 1").iloc[:3].assign(coder="bo")
    bo = bo.assign(present=[True, True, False], note=[None, "easy", finished.markup])
    coders = [*people.run().rows("coders"), {"coder": "bo", "human": True, "source": "sheets"}]
    assert codes.loc[bo.index, "present"].all()
    page = visit(people.with_tables(codes=pd.concat([codes, bo]), coders=coders).sketch(tmp_path))
    assert page.locator("#table-disagreements td:last-child").all_text_contents() == [
        f"ann: present; bo: absent (“{finished.markup}”)",
        "ann: present; bo: present (“easy”)",
    ]


def test_printing_unfolds_the_tables(finished, visit):
    page = visit(finished.results)
    assert not page.is_visible("#table-judge-categories")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    assert page.is_visible("#table-judge-categories") and not page.is_visible("nav")


def test_a_sample_of_a_large_study_is_called_one(finished, visit, tmp_path, monkeypatch):
    monkeypatch.setattr("retold.report.reader.MOST_CHARACTERS", 1)
    page = visit(finished.only("people", "judging").sketch(tmp_path))
    assert "holds 1 of the 3 chains" in page.inner_text("#chains-sample")
    assert "holds 1 of the 8 " in page.inner_text("#verdicts-sample")


def test_locked_replication_with_real_data(finished, visit, tmp_path):
    amendment = AmendmentNote("2026-02-01T10:00:00", "Wrong <tag>", ("chains: 2 → 3",), True, "d2")
    lock = Registration("d1", "2026-01-01T09:00:00", True, "d0", (amendment,), ("numpy: 1 → 2",))
    real = finished.only("people").with_context(registration=lock)
    first = real.with_values("effects", "primary", estimate=0.123).tables["effects"]
    page = visit(real.sketch(tmp_path, first))
    assert page.locator(".banner").count() == 0
    assert "Confirmatory hypotheses" in page.inner_text("#stated")
    for words in ("Data came first", "Amended after data", "numpy: 1 → 2"):
        assert words in page.inner_text("#cautions")
    for words in ("Wrong <tag>", "chains: 2 → 3", "Data already existed", "in a registry"):
        assert words in page.inner_text("#preregistration")
    runs = page.locator("#table-replication tbody tr").all_inner_texts()
    assert ["First run" in row and "+12.3" in row for row in runs] == [True, False]


def test_the_registered_result_stands_before_the_exploratory_one(finished, visit, tmp_path):
    people = finished.only("people").with_context(registration=Registration("d1", "2026", False))
    noted = {"conclusion": "not_supported", "estimate": 0.02, "p_holm": 0.61, "source": "journal"}
    then = people.tables["effects"].query("primary")[
        ["experiment", "contrast", "model", "condition", "scale"]
    ]
    now = people.with_values("effects", "primary", exploratory=True, conclusion="supported")
    changed = now.with_tables(registered=then.assign(departure="chains were added", **noted))
    page = visit(changed.sketch(tmp_path))
    assert page.inner_text(".lead") == "1 test of hypotheses as registered: 1 not supported."
    for part in (".glance li", "#exploratory .registered", "#table-registered"):
        assert re.search(r"Not supported.*\+2\.0, adjusted p = \.610", page.inner_text(part))
    assert "Supported, in this story (exploratory" in page.inner_text("#table-registered")


def test_empty_tables_still_give_a_report(finished, visit, tmp_path):
    empty = finished.with_tables(**{name: [] for name in finished.tables})
    page = visit(empty.sketch(tmp_path))
    assert "No hypothesis was tested." in page.inner_text("#summary")
    assert (tmp_path / "figures").is_dir() and (tmp_path / "exports/methods.md").is_file()
