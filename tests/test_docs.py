"""The docs are run, or checked against what they describe."""

import re

import pytest

from retold.api import TABLE_NAMES
from retold.paths import BUNDLE
from support.cli_reference import cli_reference
from support.manual import blocks, shell

PAGES = [
    *sorted(BUNDLE.glob("*.md")),
    BUNDLE / "config/README.md",
    *sorted(BUNDLE.glob("docs/*.md")),
]


@pytest.mark.thorough
def test_the_preregistration_walk_through_runs(tmp_path):
    script = "".join(blocks("docs/preregistration.md", "sh"))
    # With no R to be found, the same commands run in half the time.
    printed = shell(script, tmp_path, R_HOME=str(tmp_path / "no R"))
    for said in (
        "kept as pilot data",
        "after data existed",
        "are exploratory",
        "Verified",
        "The replication",
    ):
        assert said in printed


def test_the_command_reference_is_current():
    message = "Run: ./run python tests/support/cli_reference.py > docs/commands.md"
    assert (BUNDLE / "docs/commands.md").read_text() == cli_reference(), message


def test_every_table_is_described():
    page = (BUNDLE / "docs/outputs.md").read_text()
    assert [name for name in TABLE_NAMES if f"`{name}`" not in page] == []


def test_the_front_page_leads_to_every_other():
    linked = set(re.findall(r"\]\(([\w-]+\.md)", (BUNDLE / "docs/README.md").read_text()))
    assert linked | {"README.md"} == {page.name for page in BUNDLE.glob("docs/*.md")}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)", page.read_text()):
        headings = re.findall(r"^#+ (.*)", (page.parent / (name or page.name)).read_text(), re.M)
        assert anchor in [re.sub(r"[^\w -]", "", it.lower()).replace(" ", "-") for it in headings]
