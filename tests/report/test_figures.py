import re
from xml.etree import ElementTree

import pandas as pd
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from retold.kinds.chain.design import Contrast
from retold.kinds.chain.report import figures as retention
from retold.kinds.chain.report.line_styles import side_pens
from retold.kinds.chain.report.survival import survival_maps
from retold.report.figures import gallery
from retold.report.figures.gallery import Painter, pictures
from retold.report.figures.plots import IntervalPlot, Mark, PlotRow, file_name, pen
from retold.report.figures.steps import step_pages
from support.manual import blocks

SEEDED = settings(derandomize=True, database=None, deadline=None)


def words_in(svg):
    return [node.text for node in ElementTree.fromstring(svg).iterfind(".//{*}text")]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name[0] != "."}


@pytest.mark.thorough
def test_another_process_writes_the_same_bytes(finished, tmp_path):
    finished.build(tmp_path)
    for folder in ("figures", "exports"):
        assert contents(tmp_path / folder) == contents(finished.results / folder)
    assert (tmp_path / "report.html").read_bytes() == (
        finished.results / "report.html"
    ).read_bytes()


def test_every_figure_is_in_every_format_and_marked_if_it_is_simulated(finished):
    files = contents(finished.results / "figures")
    names = {name.rpartition(".")[0] for name in files}
    assert names >= {"findings", "forest", "panels", "levels", "categories-people"}
    assert names >= {"stories-threat-threat_vs_neutral", "judge-judging-planted"}
    for name in names:
        marked = name != "categories-people"
        assert files[f"{name}.png"].startswith(b"\x89PNG")
        assert files[f"{name}.pdf"].startswith(b"%PDF")
        assert (b"INCLUDES SIMULATED DATA" in files[f"{name}.csv"]) == marked
        words = words_in(files[f"{name}.svg"])
        assert ("INCLUDES SIMULATED DATA (planted, plain)" in words) == marked


def test_conditions_share_a_row_and_a_third_side_shares_a_panel(finished):
    mood, (_, threat) = next(
        retention.panels(finished.only("mood", "people", "threat").kind("mood"))
    ).rows
    assert len({panel.subtitle for panel in mood}) == 4
    assert [series.label for series in threat.series] == ["threat", "neutral", "negative"]


@pytest.mark.filterwarnings("error::UserWarning")
def test_labels_stay_text_in_any_script(caplog):
    labels = ["$\\frac{$ and $x$", "<b>&amp;", "_否定的 नकारात्मक سلبي", "bell\x07"]
    lines = [PlotRow("", label, [Mark(pen(0), 1, 0, 2)]) for label in labels]
    (picture,) = pictures(IntervalPlot("plot", "", lines, "x"), "", Painter())
    assert set(words_in(picture.svg)) >= {*labels[:3], "bell\ufffd"}
    assert caplog.text == ""


@SEEDED
@given(st.lists(st.tuples(st.text("aA-_./人", min_size=1), st.text(min_size=1)), unique=True))
def test_file_names_are_safe_and_distinct(names):
    files = [file_name("judge", *parts) for parts in names]
    assert len(set(files)) == len(names)
    assert all(re.fullmatch(r"judge[a-z0-9_-]{1,90}", name) for name in files)


def test_survival_map_gives_the_share_of_chains(finished):
    (survival,) = survival_maps(finished.only("people").kind("people"))
    ((block,),) = survival.parts
    shares = {it.text: [step[it.id] for step in block.shares] for it in survival.propositions}
    assert shares["A wasp stung Ada."] == [1, 1]
    assert shares["The choir won gold."] == pytest.approx([2 / 3, 1 / 3])


def test_imported_panels_draw_the_authors_means_and_sds(imported):
    plot = next(retention.panels(imported.run().kinds[0]))
    assert [len(row) for row in plot.rows] == [3, 3]
    assert "The codes are those of “published”." in plot.caption
    counts = pd.read_csv(imported.results.parent / "resources/counts-published.csv")
    own = counts.query("story == 'bebbington' and tag == 'negative'")
    by_step = (own["count"] / own["total"]).groupby(own["step"])
    data = pd.read_csv(imported.results / "figures/panels.csv")
    drawn = data.query("panel == 'B' and series == 'negative'")
    assert list(drawn["mean"]) == pytest.approx(list(by_step.mean()))
    assert list(drawn["sd"]) == pytest.approx(list(by_step.std()))
    assert "is the authors' own" in (imported.results / "exports/published.md").read_text()


def test_pdfs_have_a_journals_widths_and_embedded_truetype(finished):
    widths = set()
    for path in (finished.results / "figures").glob("*.pdf"):
        content = path.read_bytes()
        width, height = re.search(rb"/MediaBox \[ 0 0 (\S+) (\S+) \]", content).groups()
        widths.add(round(float(width) / 72 * 25.4))
        assert float(height) / 72 * 25.4 < 235
        assert b"/FontFile2" in content and b"/Type3" not in content
    plot = next(retention.panels(finished.only("people").kind("people")))
    ((lone, _),) = step_pages(plot, "")
    assert (widths, round(lone.width * 25.4)) == ({174}, 85)


def test_a_tag_keeps_its_pen_on_either_side_of_a_contrast(finished):
    plots = (*retention.panels(finished.kind("mood")), *retention.stories(finished.kind("mood")))
    panels = [panel for plot in plots for row in plot.rows for panel in row]
    pens = {(series.label, series.pen) for panel in panels for series in panel.series}
    assert len(pens) == len({label for label, _ in pens}) == len({it.colour for _, it in pens}) == 4


@SEEDED
@given(st.lists(st.lists(st.sampled_from("abcde"), min_size=2, max_size=4, unique=True)))
def test_the_sides_of_a_panel_differ_in_grey(panels):
    filler = [Contrast((f"x{n}",), (f"y{n}",)) for n in range(len(panels))]
    own = [Contrast((a,), (b,), tuple((it,) for it in more)) for a, b, *more in panels]
    pens = side_pens(it for pair in zip(own, filler, strict=True) for it in pair)
    for tags in panels:
        assert len({pens[frozenset(tag)].marker for tag in tags}) == len(tags)


def test_only_a_figure_that_changed_is_painted_again(tmp_path, monkeypatch):
    def drawn(value):
        painter, lines = Painter(tmp_path), [PlotRow("", "a", [Mark(pen(0), value, 0, 2)])]
        (picture,) = pictures(IntervalPlot("plot", "", lines, "x"), "", painter)
        painter.forget_unused()
        return picture.files

    painted, paint = [], gallery.painted
    monkeypatch.setattr(gallery, "painted", lambda *it: painted.append(it) or paint(*it))
    first, again, changed = drawn(1), drawn(1), drawn(1.01)
    assert first == again != changed and len(painted) == 4
    # One drawing is for print, and one for phones.
    assert [it.write_bytes(b"damaged") for it in tmp_path.iterdir()] == [7, 7]
    assert drawn(1.01) == changed


def test_the_users_labels_replace_the_configs_names(finished, tmp_path):
    labels = yaml.safe_load(blocks("docs/manuscript.md", "yaml")[0])["labels"]
    finished.only("mood").with_context(labels=labels).sketch(tmp_path)
    shown = [" ".join(words_in(path.read_bytes())) for path in tmp_path.glob("figures/*.svg")]
    names = ("results", "captions", "hypotheses", "levels")
    shown += [(tmp_path / f"exports/{name}.md").read_text() for name in names]
    assert all(label in " ".join(shown[:-4]) for label in labels.values())
    assert (
        re.findall(r"(?i)(?<![\w-])(?:mood|negative|positive|summarize)\b", " ".join(shown)) == []
    )


def test_a_long_figure_keeps_every_row_and_its_last_pages_are_only_svg():
    lines = [PlotRow("", f"row {number}", [Mark(pen(0), 1, 0, 2)]) for number in range(110)]
    pages = list(pictures(IntervalPlot("plot", "", lines, "x"), "", Painter()))
    assert [len(page.files) for page in pages] == [3, 3, 3, 1]
    shown = [words for page in pages for words in words_in(page.svg) if words.startswith("row")]
    assert (
        shown == [row["label"] for page in pages for row in page.data] == [it.label for it in lines]
    )
